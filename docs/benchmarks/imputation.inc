Station tables
--------------

The data are the last two years (17,544 hours, 12 columns) of stations in "Beijing
Multi-Site Air Quality" (Song Chen, 2017, UCI no. 501). Times are CPU seconds on one
thread. The defaults were chosen with these stations and tables in view, so the figures
are somewhat optimistic.

Filling gaps
~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/imputation_accuracy.py Aotizhongxin.csv --peers
   $ python benchmarks/imputation_accuracy.py Aotizhongxin.csv --neighbours Wanliu.csv Guanyuan.csv
   $ python benchmarks/imputation_pypots.py Aotizhongxin.csv SAITS --seconds 320
   $ python benchmarks/imputation_pypots.py Aotizhongxin.csv BRITS --seconds 360

:func:`~skts.imputation.hide_gaps` hides about 4% of the readings in each pattern, the
same for every method. The figures are mean absolute errors in standard deviations, over
the ten columns other than rain and wind direction.

================================  ======  ======  =======  =====  ====  =====
Method                            Points  Blocks  Outages  Weeks  Mean  CPU s
================================  ======  ======  =======  =====  ====  =====
``LSTMImputer``                   .086    .196    .222     .208   .178  71
``LSTMImputer``, two neighbours   .046    .088    .086     .106   .082  145
PyPOTS BRITS, twice our time      .131    .324    .379     .323   .289  143
PyPOTS SAITS, twice our time      .125    .379    .361     .444   .327  143
PyPOTS SAITS, levelled off        .111    .343    .362     .379   .299  321
Linear interpolation              .103    .447    .322     .705   .394  0.04
``ColdDeckImputer``               .160    .496    .382     .559   .399  3.3
sktime ``Imputer()``              .751    .759    .718     .846   .769  2.2
``ForecastImputer`` (past only)   .136    .457    .331     .652   .394  10
Carrying forward (past only)      .155    .564    .421     .848   .497  0.01
================================  ======  ======  =======  =====  ====  =====

The rows with neighbours and with SAITS levelled off come from runs of their own. The
PyPOTS models have width 64 and windows of 48 rows, and train in their own way, whereas
``LSTMImputer`` trains on gaps of the kinds that it is scored on. BRITS gets no better in
361 seconds. The neighbours keep only their real gaps, and some of
their weather readings are copies of this station's.

Share of hidden readings inside the 90% intervals:

===================  ======  ======  =======  =====
Table                Points  Blocks  Outages  Weeks
===================  ======  ======  =======  =====
One station          .895    .868    .905     .896
With two neighbours  .923    .886    .884     .875
===================  ======  ======  =======  =====

On Dingling, ``examples/imputation/beijing_station.py`` gives a mean error of .184, against
.384 for linear interpolation.

Small and large tables
~~~~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/imputation_small.py Wanliu.csv
   $ python benchmarks/imputation_scale.py LSTMImputer 1000000

Mean error over four draws. For a random walk, linear interpolation is the best possible
fill.

==========================  ===============  ======  =====
Table                       ``LSTMImputer``  Linear  CPU s
==========================  ===============  ======  =====
200 rows                    .221             .249    2.0
200 rows, one column        .092             .095    1.5
A ramp                      .000             .000    1.5
Three random walks          .179             .169    1.6
10-minute rows, simulated   .129             .148    2.0
Daily means                 .384             .535    2.3
==========================  ===============  ======  =====

A million simulated rows of 12 columns take 81 s to fit and 18 s to fill. The process
peaks at 1.8 GiB, TensorFlow and the table included.

Forecasts and alarms
~~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/imputation_forecast.py Aotizhongxin.csv

``ForecastImputer`` is fitted on the first 80% of a station and run on the rest, at about
40,000 rows a second. Errors of one-hour forecasts are relative to carrying forward.

=======================================  ==================  ==================
Mean over columns (and range)            Aotizhongxin        Dingling
=======================================  ==================  ==================
Root mean squared error                  .89 (.63 to .98)    .89 (.62 to .97)
Mean absolute error                      .91 (.63 to 1.15)   .94 (.62 to 1.40)
False alarms, at a stated 1%             1.1% (0.2 to 2.1)   1.1% (0.2 to 1.9)
Spikes of 3 standard deviations found    99% (97 to 100)     99% (92 to 100)
=======================================  ==================  ==================

Carrying forward has the lower absolute error for rain, and for CO at Dingling (1.02).
Wind direction gets no spikes.
