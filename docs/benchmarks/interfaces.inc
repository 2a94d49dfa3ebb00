Every interface
---------------

.. code-block:: console

   $ python benchmarks/interfaces.py results.csv

This times every public name on generated data that no setting was tuned on. It takes
about a quarter of an hour, or can be run in pieces by adding names. Networks get only 20
training steps (``CNNClassifier`` one epoch), and so do Keras and SAITS beside them, so
their rows show what surrounds training. The sizes are:

- 10, 100 and 1,000 series of 160 steps, encoded at size 32;
- station tables of 200, 2,000 and 20,000 rows and 8 columns;
- 2, 10 and 100 traces of a day, at a fix a minute.

The table has the time to fit and use each estimator at the three sizes, the first call
after import with numba's cache warm, the time for one series or row once fitted, and the
growth of peak memory at the largest size. A call that takes over 0.1 s is timed once, so
it includes any tracing for a new shape.

=============================  ====================  ==============  ====================  ========  ===========  ==========
Name                           Milliseconds          Peer            Its time over ours    First, s  One row, ms  MiB (peer)
=============================  ====================  ==============  ====================  ========  ===========  ==========
PiecewiseAggregate             0.035 / 0.044 / 0.11  pyts            1.6 / 1.5 / 1.6       0.0019    0.008        0 (0)
RecurrencePlot                 0.074 / 0.14 / 0.74   pyts            1.4 / 1.1 / 7         0.0024    0.021        8 (16)
GramianAngularField            0.071 / 0.13 / 0.67   pyts            5.3 / 4.3 / 3.1       0.0023    0.025        8 (8)
MarkovTransitionField          0.095 / 0.3 / 2.6     pyts            4.9 / 11 / 13         0.0025    0.03         8 (9)
ImageUnion                     0.27 / 0.53 / 3.6     pyts            3.5 / 8 / 13          0.0035    0.056        16 (34)
CNNClassifier                  53 / 530 / 810        Keras           9.6 / 1.1 / 1.7       6         0.57         96 (55)
ImagingClassifier              320 / 680 / 5,400     MiniRocket      3 / 1.5 / 0.5         8         4            372 (316)
ReadingCleaner                 2.5 / 2.9 / 4.9                                             0.009     1.2          0
LSTMImputer                    570 / 1,300 / 5,900   SAITS           1.4 / 0.63 / 0.16     8.4       1.3          91 (46)
ForecastImputer                210 / 320 / 1,700                                           6.4       1.3          32
ColdDeckImputer                4.9 / 44 / 3,200      KNNImputer      0.64 / 1 / 3.7        0.021     2.5          426 (2181)
correlogram                    11 / 15 / 56          pandas          18 / 14 / 11          0.019                  1 (3)
LocalProjection                0.62 / 0.77 / 3.6     pyproj          0.82 / 1.3 / 1.9      0.082     0.25         6 (0)
QuickBoxClassifier             1.2 / 1.6 / 3.7       fastmob         2.4 / 2.3 / 3.3       0.073     0.58         3 (2)
MetricBoxClassifier            1.3 / 1.7 / 3.3       fastmob         1.7 / 1.7 / 3.8       0.086     0.57         3 (3)
BoundingBoxClassifier          1.4 / 2.1 / 12        fastmob         1.9 / 1.9 / 1.1       0.099     0.63         6 (3)
OptimalStayClassifier          2.4 / 3.9 / 18        fastmob         1 / 0.94 / 0.63       0.084     1            3 (2)
ChangePointStayClassifier      3.3 / 13 / 110        fastmob         0.93 / 0.36 / 0.11    0.09      0.59         3 (2)
DBSCANStayClassifier           15 / 66 / 670         fastmob         0.16 / 0.046 / 0.017  0.59      0.73         3 (2)
GaussianProcessStayClassifier  21 / 94 / 940         fastmob         0.12 / 0.034 / 0.012  0.12      0.6          3 (2)
WaveNetStayClassifier          140 / 160 / 410       fastmob         0.02 / 0.021 / 0.03   7.6       0.65         13 (2)
YOLOStayClassifier             120 / 170 / 600       fastmob         0.02 / 0.017 / 0.018  7.6       0.6          13 (2)
SktimeClassifier               1.8 / 4.1 / 200       unwrapped       0.94 / 1 / 1          0.89      0.81         16 (15)
SktimeImputer                  7.1 / 7.2 / 21        unwrapped       0.22 / 0.22 / 0.26    0.065     2.5          3 (0)
compare                        20 / 20 / 23          cross_validate  0.67 / 0.67 / 0.77    0.039                  0 (0)
=============================  ====================  ==============  ====================  ========  ===========  ==========

At the largest size, the other functions and ``to_sktime``'s wrappers take under 50 ms.
Plots take 60 to 130 ms with rendering, but ``plot_polar`` of 5,000 steps and
``map_stays`` take 400 ms.

Where a peer is faster:

- ``ImagingClassifier``, ``LSTMImputer`` and ``OptimalStayClassifier`` spend the time on
  accuracy; see the sections above. ``LSTMImputer`` solves an autoregression and
  calibrates its intervals however few steps it trains.
- The five reference stay methods are there to be compared with.
- ``SktimeImputer``, and on tiny tables ``ColdDeckImputer`` and ``LocalProjection``, read
  and check the table's times and columns, which their peers do not.
- ``compare`` adds under a millisecond to each fold, which shows only beside trivial models.

Two times grow faster than the input. ``ColdDeckImputer`` compares each gap with each
donor, so it is quadratic up to ``max_donors`` rows. The nearest-neighbour classifier
inside ``SktimeClassifier`` is quadratic too.

Ways of calling
~~~~~~~~~~~~~~~

Milliseconds at the largest size. "Long" is a ``(series, time)`` panel, and "Ragged" has 80
different lengths. A search makes four fits and scores on parts of the data. With two jobs
the time is summed over workers that have already started, so it shows their overhead and
not the wait. Lists of lists cost what NumPy takes to convert them.

=====================  =====  ======  ======  =====  =====  ======  ========  ======  ======
Name                   Array  pandas  Polars  Lists  Long   Ragged  Pipeline  Search  2 jobs
=====================  =====  ======  ======  =====  =====  ======  ========  ======  ======
RecurrencePlot         0.74   1.3     1.1     5.6    2.3    2.8     0.76      5.8     8.2
MarkovTransitionField  2.6    4       3.5     7.7    5.1    8.6     2.9       13      29
ImagingClassifier      5,400  5,900   5,300   5,400  5,700  5,800   5,200     9,700   10,000
ReadingCleaner         4.7    4.9     8.7     23                    5.4       21      61
LSTMImputer            5,800  5,900   6,200   5,500                 5,800     13,000  14,000
QuickBoxClassifier     4      3.7     7       71                    7.1       50      130
OptimalStayClassifier  17     18      21      85                    18        65      76
=====================  =====  ======  ======  =====  =====  ======  ========  ======  ======

Imports and repeated fits
~~~~~~~~~~~~~~~~~~~~~~~~~

Importing a package of skts takes 2.7 to 4.1 s, of which scikit-learn is 2.2 s. fastmob
takes 0.3 s, PyPOTS 15 s and pyts 20 s. A network's first call imports TensorFlow.

Memory is level over 50 fits of each of the six Keras estimators: the process holds 0.9 to
1.2 GiB, and no more after the last fit than after the first.
