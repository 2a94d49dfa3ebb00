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
Traces of a day              15.2     42.5   39.8    21.3      5.3
A fix every 10 s, 2% wild    15.8     79.4   77.0    30.4      14.2
Ids as text                  14.8     38.0   35.1    20.6      5.4
Ids interleaved, by time     10.2     22.4   22.1    15.9      5.4
Rows shuffled                8.3      14.5   13.3    10.2      4.3
Ten traces of a million      15.5     28.9   24.6    14.8      4.0
One trace                    12.7     26.9   23.1    12.7      3.7
Only the first 1,000 events  0.47     0.76   0.79    0.80      0.43
===========================  =======  =====  ======  ========  =======

trackintel manages 0.051 on the first 100,000 events of the first row. Once the kernels
are cached, a new process gives its first result 0.4 s after the import.
