Comparing and scaling out
-------------------------

.. _stay_ranking:

Every stay classifier, ranked
~~~~~~~~~~~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/comparison_stays.py three_stays.npz any_stays.npz \
         any_stays_sparse.npz --diary staga_excerpt.csv

The three files hold 500 one-day traces each, drawn with the generator of
``m-salewski/stay_classification``. A fourth set is 200 traces in degrees from
:func:`~skts.datasets.make_traces`, with 2% wild fixes and silences. Every classifier
is at its defaults, and the networks learn from their own generated traces with seed 0.

.. csv-table::
   :header-rows: 1

   Classifier, Count match, Unrefined, Segment precision, Segment recall, Travel F1, Diary, Events/s
   Optimal, .982, .877, .990, .998, .928, .933, 2.4 M
   Bounding Box, .977, .931, .990, .998, .927, .918, 5.3 M
   Metric Box, .974, .945, .990, .998, .927, .898, 10 M
   Quick Box, .972, .882, .990, .997, .927, .898, 11 M
   YOLO-style, .966, .930, .990, .997, .925, .810, 110 k
   Gaussian process, .965, .732, .988, .996, .912, .881, 59 k
   WaveNet-style, .963, .889, .990, .997, .925, .811, 180 k
   Change points, .962, .891, .990, .998, .925, .869, 650 k
   DBSCAN, .952, .475, .988, .993, .914, .869, 98 k
   Piecewise linear, .922, .760, .990, .996, .916, .823, 29 k

Count match, segment precision and recall (weighted by duration) and travel F1 are means
over the four sets. "Unrefined" is count match with every refinement step off but the
removal of wild fixes: the shared steps account for much of each score, and their
constants were chosen with these data in view. "Diary" is event F1 at 120 s and 50 m on
697 real fixes that Spang et al. labelled (``RGreinacher/Stop-Go-Classifier``). Speed is
that of ``label_stays`` over the four sets, after a first call.

.. _dask_benchmark:

100 million events on Dask
~~~~~~~~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/comparison_dask.py scratch_folder

:class:`~skts.stays.QuickBoxClassifier` finds 275,081 stays in 100,649,483 generated
events, 3.0 GiB as a pandas table. They lie in 50 Parquet files split by time, so every
trace is spread over all of them. The cluster is two one-thread workers on the same
machine, capped at 2 GiB each. In the last run they have 3 GiB, one is killed after 60% of
the tasks, and Dask starts another. Times include reading the files, and the workers' CPU
time includes their start.

.. list-table::
   :header-rows: 1

   * - Run
     - CPU s
     - Wall s
     - Peak GiB of a worker
     - Table of stays
   * - pandas, one process
     - 24
     - 23
     -
     -
   * - Dask
     - 52
     - 27
     - 1.39
     - identical
   * - Dask, a worker killed
     - 86
     - 49
     - 2.35
     - identical

Where the table fits in memory, pandas is the faster: Dask pays for moving rows between
workers, and a death makes it move them all again. Workers of 2 GiB do not recover from
that: they run out of memory in turn, until the cluster stalls.

.. _stations_on_dask:

A network of stations on Dask
~~~~~~~~~~~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/imputation_dask.py scratch_folder

``ReadingCleaner`` and ``AutoregressiveImputer`` repair a year of 800 generated stations:
7 million rows, 2.1 GiB as a pandas table, most of it a column of text. The 64 Parquet files
are split by time, so every station is spread over all of them. Two workers of 1 GiB each
take 86 s (154 CPU seconds) and peak at 915 MiB, and every value equals pandas's. Nearly
all of that time goes on moving rows: scaled up from eight stations, pandas would take 12 s.
