Station tables
--------------

:func:`~skts.imputation.hide_gaps` hides about 4% of the readings in each of four patterns,
the same for every method. Errors are mean absolute errors in standard deviations, and times
are CPU seconds to fit and fill. The defaults were chosen with these tables in view, so the
figures are somewhat optimistic.

Eight tables, beside boosting
~~~~~~~~~~~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/imputation_tables.py TABLE.csv [TABLE.csv ...]

The tables are hourly roadside air (from the package openair), 104 days of solar power by
the quarter hour (pvanalytics, NREL's data), hourly airport weather (nycflights13), UCI's
"Air Quality" (no. 360), and four stations of "Beijing Multi-Site Air Quality" (Song Chen,
2017, UCI no. 501). At most the last year of each is used. LightGBM is untuned: a model of the
median for each column, on the edges of the gap, the other columns and the date.

Each cell gives the error, and in brackets the time, as means over three seeds, each with
its own gaps.

.. csv-table::
   :header-rows: 1

   Table, ``LSTMImputer``, ``AutoregressiveImputer``, LightGBM, Straight lines
   London air, .263 (29), .274 (0.8), .344 (2.5), .543
   Solar power, .073 (25), .079 (0.4), .132 (0.7), .437
   JFK weather, .201 (29), .207 (0.7), .283 (2.1), .380
   UCI air, .148 (33), .152 (1.2), .242 (4.4), .548
   Aotizhongxin, .201 (32), .210 (1.0), .277 (4.2), .394
   Dingling, .203 (32), .214 (1.1), .280 (4.2), .404
   Guanyuan, .206 (32), .215 (1.1), .286 (4.2), .394
   Wanliu, .203 (31), .212 (1.0), .278 (4.2), .390

On the same gaps (``--gaps 0``), the seed moves the error on the first three tables by at most
1.4% for ``LSTMImputer``, and 5% for ``AutoregressiveImputer``.

Next are the intervals and 40 draws, over the hidden readings other than directions. Each pair
is ``LSTMImputer``, then ``AutoregressiveImputer``. The last three columns count the values
over their column's 95th percentile. The draws take under a second.

.. csv-table::
   :header-rows: 1

   Table, Readings in their 90% interval, Daily sums in their 90% range, True count, In the fills, In the draws
   London air, .90 / .89, .91 / .90, 527, 386 / 391, 506 / 505
   Solar power, .93 / .93, .90 / .90, 281, 235 / 245, 283 / 290
   JFK weather, .93 / .93, .92 / .92, 363, 346 / 343, 402 / 413
   UCI air, .90 / .92, .89 / .91, 703, 613 / 601, 700 / 729
   Aotizhongxin, .91 / .91, .91 / .90, 665, 551 / 536, 679 / 679
   Dingling, .90 / .90, .90 / .89, 691, 558 / 544, 661 / 648
   Guanyuan, .90 / .90, .90 / .89, 652, 561 / 524, 671 / 668
   Wanliu, .90 / .90, .91 / .90, 685, 584 / 562, 694 / 699

The solar energy in the gaps comes to .98 of the truth with ``LSTMImputer``, and .99 with
``AutoregressiveImputer``. One set of gaps gives from .95 to 1.03, as it holds only two or
three week-long gaps in a column.

A Beijing station, beside PyPOTS
~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/imputation_accuracy.py Aotizhongxin.csv --peers
   $ python benchmarks/imputation_accuracy.py Aotizhongxin.csv --neighbours Wanliu.csv Guanyuan.csv

This is the station's last two years (17,544 hours, 12 columns), with one seed. Errors are
over the ten columns other than rain and wind direction.

==========================================  ======  ======  =======  =====  ====  =====
Method                                      Points  Blocks  Outages  Weeks  Mean  CPU s
==========================================  ======  ======  =======  =====  ====  =====
``LSTMImputer``                             .086    .198    .219     .212   .179  84
``AutoregressiveImputer``                   .088    .220    .229     .231   .192  1.8
``AutoregressiveImputer``, two neighbours   .045    .079    .081     .093   .074  5.5
PyPOTS BRITS                                .131    .324    .379     .323   .289  169
PyPOTS SAITS                                .126    .362    .356     .422   .317  169
``ColdDeckImputer``                         .148    .459    .373     .556   .384  0.5
Linear interpolation                        .103    .447    .322     .705   .394  0.03
sktime ``Imputer()``                        .751    .759    .718     .846   .769  2.1
``ForecastImputer`` (past only)             .149    .371    .309     .493   .330  14
Carrying forward (past only)                .155    .564    .421     .848   .497  0.01
==========================================  ======  ======  =======  =====  ====  =====

The PyPOTS models have width 64 and windows of 48 rows, and get twice ``LSTMImputer``'s time.
Given longer, SAITS levels off at .299 (``benchmarks/imputation_pypots.py``). They train in
their own way, whereas ours train on gaps of the kinds that they are scored on. The
neighbours keep only their real gaps, and some of their weather readings are copies of this
station's.

Share of hidden readings inside their 90% intervals:

==========================================  ======  ======  =======  =====
Method                                      Points  Blocks  Outages  Weeks
==========================================  ======  ======  =======  =====
``LSTMImputer``                             .901    .871    .900     .890
``AutoregressiveImputer``                   .892    .864    .906     .915
``AutoregressiveImputer``, two neighbours   .932    .917    .925     .944
==========================================  ======  ======  =======  =====

Small and long tables
~~~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/imputation_small.py Aotizhongxin.csv
   $ python benchmarks/imputation_scale.py LSTMImputer 1000000

These are means over eight seeds. On a single tiny table, straight lines may well win.

.. csv-table::
   :header-rows: 1

   Table, ``LSTMImputer``, Straight lines, CPU s
   200 rows of the station, .233, .259, 1.0
   One column of those, .196, .198, 0.7
   The station's daily means, .345, .538, 3.1
   800 generated rows at ten minutes, .154, .173, 2.9
   Three random walks, .181, .179, 0.8
   A ramp, .003, .003, 0.7

A million generated rows of 12 columns:

.. csv-table::
   :header-rows: 1

   Imputer, "``fit``, s", "``transform``, s", Peak GiB
   ``LSTMImputer``, 94, 34, 2.3
   ``AutoregressiveImputer``, 4.6, 17, 1.1
