Stays
-----

Real phones
~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/stays_accuracy.py FOLDER

``phones.csv`` is 31 phone-days on one route by train, bus and e-bike, with 99 stays that
the traveller logged, from Shankari et al. (2020), MobilityNet (BSD-3-Clause). Every
method looks for 10 minutes within 250 m, and is scored by
:func:`~skts.stays.score_stay_times`. "Desks" counts the 25 traces of phones that never
moved in which a method finds exactly one stay.

==============================  =========  ======  ====  ===============  =====
Method                          Precision  Recall  F1    Stay time found  Desks
==============================  =========  ======  ====  ===============  =====
Quick, Metric or Bounding Box   .948       .919    .933  .954             25
Optimal                         .948       .919    .933  .955             25
fastmob or trackintel           .732       .909    .811  .975             21
Those, without coarse fixes     .641       .919    .755  .985             25
Quick, ``hold_silences=False``  .921       .707    .800  .761             25
==============================  =========  ======  ====  ===============  =====

The peers find more of the stay time because they run each stay on to the next fix
elsewhere: .865 of the time in their stays is true, against .930. They read no accuracy,
so the fourth row removes the fixes worse than 250 m for them. Seven of the eight stays
that skts misses lie in silences of seven hours that span several places.

The rules for silences and coarse fixes were chosen with this route in view, and its
phones travelled together, so expect less elsewhere. F1 with less to go on:

=====================  ===========  ============  =========  =========
Method                 No accuracy  Fix a minute  2 minutes  5 minutes
=====================  ===========  ============  =========  =========
Quick Box              .920         .928          .912       .856
Metric Box             .920         .928          .917       .856
Bounding Box           .920         .928          .917       .866
Optimal                .920         .928          .917       .838
fastmob or trackintel  .811         .807          .809       .740
=====================  ===========  ============  =========  =========

Generated traces and a diary
~~~~~~~~~~~~~~~~~~~~~~~~~~~~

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
Quick Box     .956         .980       .952              1.000
Metric Box    .954         .982       .958              1.000
Bounding Box  .962         .982       .964              1.000
Optimal       .976         .990       .964              1.000
============  ===========  =========  ================  ===========

In 2.2% of the sparse traces, two successive stays are closer than the radius. The other
scores depend on the shared refinement, and differ by at most .004 between the four
classifiers. These are Quick Box's, with segments weighted by duration:

=================  ===========  =========  ================  ===========
Score              three_stays  any_stays  any_stays_sparse  make_traces
=================  ===========  =========  ================  ===========
Segment precision  .978         .993       .988              .999
Segment recall     .996         .999       .995              1.000
F1 of travel       .900         .943       .899              .970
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
Bounding Box  .840  .918  .928  .933   .855   .810   .790
Optimal       .853  .933  .935  .905   .854   .813   .786
============  ====  ====  ====  =====  =====  =====  =====

Speed
~~~~~

.. code-block:: console

   $ python benchmarks/stays_speed.py FOLDER

Millions of events a second, from a pandas table of 10 million events in degrees to the
table of stays, ``fit`` included. Each figure is the best of three runs, or one run for
Optimal. The first three rows are ``phones.csv``, ``any_stays`` and traces from
``make_traces``, repeated under new ids; the rest rearrange the second.

===========================  =======  =====  =====  ======  ========  =======
Table                        fastmob  Quick  Ratio  Metric  Bounding  Optimal
===========================  =======  =====  =====  ======  ========  =======
Real phones, with accuracy   15.5     22.7   1.5    22.7    10.2      1.1
Traces of a day              13.5     23.8   1.8    22.6    13.8      4.4
A fix every 10 s, 2% wild    15.5     60.1   3.9    59.9    23.8      12.4
Ids as text                  12.7     21.7   1.7
Ids interleaved, by time     8.7      16.2   1.9
Rows shuffled                7.1      12.6   1.8
Ten traces of a million      13.9     17.2   1.2
One trace                    11.0     17.0   1.5
Only the first 1,000 events  0.34     0.45   1.3
===========================  =======  =====  =====  ======  ========  =======

trackintel manages 0.039 on the first 100,000 events of the second row. Once the kernels
are cached, a new process gives its first result 0.3 s after the import.
