Stays
-----

Accuracy
~~~~~~~~

.. code-block:: console

   $ python benchmarks/stays_accuracy.py FOLDER

``three_stays``, ``any_stays`` and ``any_stays_sparse`` each hold 500 one-dimensional
traces of a day, drawn with the generator of ``m-salewski/stay_classification`` (MIT).
The last column is 1,000 days in degrees from :func:`~skts.datasets.make_traces`, with
turning routes, 2% wild fixes and two silences each. All classifiers have their default
settings. The constants of the refinement steps were chosen with the first three sets
and the diary below in view, so those figures are somewhat optimistic.

Share of traces with the right number of stays:

============  ===========  =========  ================  ===========
Classifier    three_stays  any_stays  any_stays_sparse  make_traces
============  ===========  =========  ================  ===========
Quick Box     .956         .982       .952              1.000
Metric Box    .954         .984       .958              1.000
Bounding Box  .962         .984       .964              1.000
Optimal       .976         .992       .964              1.000
============  ===========  =========  ================  ===========

In 2.2% of the sparse traces, two successive stays are closer than the radius. The other
scores depend on the shared refinement, and differ by at most .004 between the four
classifiers. These are Quick Box's, with segments weighted by duration:

=================  ===========  =========  ================  ===========
Score              three_stays  any_stays  any_stays_sparse  make_traces
=================  ===========  =========  ================  ===========
Segment precision  .978         .993       .988              .999
Segment recall     .996         .999       .995              1.000
F1 of travel       .900         .943       .898              .972
=================  ===========  =========  ================  ===========

``staga_excerpt.csv`` is 697 real GPS fixes with 15 stops, most of them short, from
Spang et al. (``RGreinacher/Stop-Go-Classifier``, BSD-3-Clause), labelled by its authors.
Event F1 at ``min_duration=120`` is below, by radius. Calling every fix a stay scores
.751. One stop more or less moves a score by about .02.

============  ====  ====  ====  =====  =====  =====  =====
Classifier    25 m  50 m  75 m  100 m  150 m  200 m  250 m
============  ====  ====  ====  =====  =====  =====  =====
Quick Box     .876  .898  .884  .930   .871   .809   .784
Metric Box    .874  .898  .913  .930   .859   .808   .788
Bounding Box  .840  .918  .928  .933   .855   .810   .793
Optimal       .853  .933  .935  .905   .854   .813   .787
============  ====  ====  ====  =====  =====  =====  =====

Speed
~~~~~

.. code-block:: console

   $ python benchmarks/stays_speed.py FOLDER/any_stays.npz

Millions of events a second, from a pandas table of 10 million events in degrees to the
table of stays, ``fit`` included. Each figure is the best of three runs, or one run for
Optimal. The first row is ``any_stays`` repeated under new ids, the second is from
``make_traces``, and the rest rearrange the first.

===========================  =======  =====  ======  ========  =======
Table                        fastmob  Quick  Metric  Bounding  Optimal
===========================  =======  =====  ======  ========  =======
Traces of a day              14.6     41.0   37.5    20.3      5.1
A fix every 10 s, 2% wild    17.0     67.6   66.4    28.4      13.7
Ids as text                  14.0     34.6   32.2    19.4      5.1
Ids interleaved, by time     9.7      26.5   25.7    18.3      5.5
Rows shuffled                8.1      15.7   15.2    11.5      4.3
Ten traces of a million      15.2     28.4   24.4    14.1      3.9
One trace                    12.1     26.5   22.5    13.0      3.8
Only the first 1,000 events  0.46     0.73   0.79    0.76      0.45
===========================  =======  =====  ======  ========  =======

trackintel manages 0.046 on the first 100,000 events of the first row. Once the kernels
are cached, a new process gives its first result 0.4 s after the import.
