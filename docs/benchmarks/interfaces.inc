Every interface
---------------

.. code-block:: console

   $ python benchmarks/interfaces.py results.csv

This times every public name on generated data that no setting was tuned on. It takes
about ten minutes, or can be run in pieces by adding names. Networks get only 20
training steps (``CNNClassifier`` one epoch), and so do Keras and SAITS beside them, so
their rows show what surrounds training. The sizes are:

- 10, 100 and 1,000 series of 160 steps, encoded at size 32;
- station tables of 200, 2,000 and 20,000 rows and 8 columns;
- 2, 10 and 100 traces of a day, at a fix a minute.

The table has the time to fit and use each estimator at the three sizes, the time for one
series or row once fitted, and the growth of peak memory at the largest size. A call that
takes over 0.1 s is timed once, so it includes any tracing for a new shape.

.. csv-table::
   :header-rows: 1
   :delim: |

   Name | Milliseconds | Peer | Its time over ours | One row, ms | MiB (peer)
   PiecewiseAggregate | 0.013 / 0.018 / 0.075 | pyts | 4.8 / 4.1 / 2.7 | 0.013 | 0 (0)
   RecurrencePlot | 0.038 / 0.11 / 0.82 | pyts | 3.2 / 1.8 / 8.3 | 0.024 | 8 (15)
   GramianAngularField | 0.081 / 0.15 / 0.88 | pyts | 5.6 / 4.3 / 3.6 | 0.032 | 8 (8)
   MarkovTransitionField | 0.071 / 0.31 / 3.3 | pyts | 7.5 / 14 / 12 | 0.036 | 8 (8)
   ImageUnion | 0.29 / 0.62 / 4.9 | pyts | 3.9 / 8.8 / 11 | 0.069 | 17 (33)
   Spectrogram | 0.085 / 0.5 / 4.9 | SciPy | 2.1 / 2.3 / 7.3 | 0.041 | 8 (50)
   Scalogram | 0.59 / 5.6 / 57 | PyWavelets | 4.7 / 3.8 / 8.1 | 0.16 | 8 (173)
   SeriesInterpolator | 0.072 / 0.094 / 0.32 | pandas | 4.8 / 22 / 61 | 0.056 | 1 (2)
   ImagingFeatures | 28 / 140 / 1,300 | MiniRocket | 0.91 / 0.27 / 0.13 | 3.6 | 158 (83)
   ImagingClassifier | 46 / 290 / 3,700 | MiniRocket | 25 / 4.2 / 0.77 | 4.2 | 175 (315)
   ImagingRegressor | 45 / 270 / 3,300 | MiniRocket | 25 / 4.4 / 0.81 | 3.5 | 176 (294)
   CNNClassifier | 76 / 650 / 1,100 | Keras | 8.4 / 1.2 / 1.2 | 0.54 | 98 (63)
   ReadingCleaner | 2.1 / 2.7 / 5.3 |  |  | 0.6 | 0
   AutoregressiveImputer | 110 / 310 / 1,000 | IterativeImputer | 0.48 / 0.26 / 0.29 | 0.95 | 81 (1)
   LSTMImputer | 820 / 1,500 / 2,700 | SAITS | 1 / 0.58 / 0.43 | 0.94 | 139 (60)
   ForecastImputer | 190 / 350 / 1,900 |  |  | 0.89 | 31
   ColdDeckImputer | 5.4 / 31 / 400 | KNNImputer | 0.66 / 1.7 / 31 | 1 | 18 (2179)
   correlogram | 11 / 17 / 62 | pandas | 18 / 14 / 7.3 |  | 1 (0)
   LocalProjection | 0.55 / 0.76 / 4.1 | pyproj | 1.1 / 1.7 / 2.3 | 0.27 | 1 (0)
   QuickBoxClassifier | 1.5 / 1.6 / 5.3 | fastmob | 2.2 / 2.8 / 2.7 | 0.76 | 0 (0)
   MetricBoxClassifier | 1.4 / 1.7 / 5.8 | fastmob | 2.4 / 2.6 / 2.5 | 0.78 | 0 (0)
   BoundingBoxClassifier | 1.5 / 2.3 / 10 | fastmob | 2.1 / 1.9 / 1.3 | 0.79 | 3 (0)
   OptimalStayClassifier | 1.7 / 3.5 / 21 | fastmob | 2 / 1.2 / 0.7 | 0.85 | 8 (0)
   ChangePointStayClassifier | 3.8 / 14 / 150 | fastmob | 0.87 / 0.29 / 0.099 | 0.77 | 0 (0)
   DBSCANStayClassifier | 15 / 66 / 650 | fastmob | 0.27 / 0.083 / 0.025 | 0.79 | 8 (0)
   GaussianProcessStayClassifier | 26 / 120 / 1,100 | fastmob | 0.14 / 0.038 / 0.013 | 0.79 | 0 (0)
   WaveNetStayClassifier | 150 / 170 / 480 | fastmob | 0.023 / 0.023 / 0.029 | 0.76 | 24 (2)
   YOLOStayClassifier | 150 / 190 / 700 | fastmob | 0.023 / 0.024 / 0.02 | 0.75 | 25 (2)
   SktimeClassifier | 2.3 / 5.2 / 270 | unwrapped | 0.72 / 0.84 / 0.97 | 0.8 | 7 (7)
   SktimeImputer | 5.5 / 5.6 / 12 | unwrapped | 0.29 / 0.33 / 0.4 | 2 | 0 (0)
   compare | 21 / 21 / 26 | cross_validate | 0.56 / 0.57 / 0.62 |  | 0 (0)

At the largest size, ``sample`` takes 330 ms for ten draws, ``make_traces`` 42 ms and
``cut_windows`` 33 ms for 200,000 steps. The other functions and ``to_sktime``'s wrappers
take under 20 ms. Plots and the map take 60 to 170 ms with rendering, but ``plot_polar`` of
5,000 steps takes 440 ms.

Where a peer is faster:

- The imaging estimators, ``AutoregressiveImputer``, ``LSTMImputer`` and
  ``OptimalStayClassifier`` spend the time on accuracy; see the sections above. The two
  imputers practise on hidden readings to calibrate their intervals, however few steps a
  network trains.
- ``CNNClassifier``'s one epoch is mostly tracing, as Keras's is.
- The five reference stay methods are there to be compared with.
- ``SktimeImputer``, and on tiny tables ``ColdDeckImputer``, read and check the table's times
  and columns, which their peers do not.
- ``compare`` adds about 10 ms to the call, which shows only beside trivial models.

Ways of calling
~~~~~~~~~~~~~~~

Milliseconds at the largest size. "Long" is a ``(series, time)`` panel, and "Ragged" has 80
different lengths. A search makes four fits and scores on parts of the data. With two jobs
the time is summed over workers that have already started, so it shows their overhead and
not the wait. Lists of lists cost what NumPy takes to convert them.

.. csv-table::
   :header-rows: 1
   :delim: |

   Name | Array | pandas | Polars | Lists | Long | Ragged | Pipeline | Search | 2 jobs
   RecurrencePlot | 0.82 | 1.9 | 1.5 | 7.4 | 3.5 | 4.1 | 1.1 | 9.3 | 20
   SeriesInterpolator | 0.32 | 1.1 | 5.2 | 12 | 17 | 4.1 | 0.49 | 6.7 | 31
   ImagingClassifier | 3,700 | 3,700 | 3,400 | 3,400 | 3,400 | 3,700 | 3,500 | 6,900 | 6,800
   ReadingCleaner | 3.7 | 5.3 | 7.8 | 50 |  |  | 5.5 | 23 | 56
   AutoregressiveImputer | 840 | 1,000 | 980 | 810 |  |  | 970 | 2,800 | 3,000
   QuickBoxClassifier | 6 | 5.3 | 7.8 | 170 |  |  | 8 | 36 | 92
   OptimalStayClassifier | 20 | 21 | 23 | 190 |  |  | 23 | 70 | 120

Imports and repeated fits
~~~~~~~~~~~~~~~~~~~~~~~~~

Importing a package of skts takes 1.2 to 1.8 s, of which scikit-learn takes 0.95. fastmob
takes 0.19 s, PyPOTS 8.6 s and pyts 24 s. A network's first call imports TensorFlow.

Over 50 fits of each of the five estimators that train a network, the process holds 1.1 to
1.4 GiB, and no more after the last fit than after the first.
