Forecasts and alarms
~~~~~~~~~~~~~~~~~~~~

.. code-block:: console

   $ python benchmarks/imputation_forecast.py TABLE.csv [TABLE.csv ...]

``ForecastImputer`` is fitted once on each table, with gaps hidden. Forecasts one row
ahead and alarms are measured on the last 20% of the rows, from which it learns nothing,
and fills on all hidden cells. Errors are relative to carrying forward: the mean over
columns, and in brackets the worst column. The defaults were chosen with these tables in
view.

============  ============  ============  ==========  =================
Table         Forecast MAE  RMSE          Fills, MAE  False alarms (1%)
============  ============  ============  ==========  =================
Aotizhongxin  .89 (1.00)    .90 (1.00)    .70 (.82)   1.5% (3.7%)
Dingling      .90 (1.00)    .91 (1.00)    .73 (.92)   1.0% (1.8%)
London        .91 (1.00)    .91 (1.00)    .67 (.84)   1.1% (2.1%)
JFK           .91 (1.00)    .91 (1.00)    .70 (.95)   1.3% (3.9%)
Solar         .41 (.80)     .50 (.88)     .22 (.32)   0.9% (1.4%)
UCI           .77 (1.00)    .77 (1.01)    .68 (1.07)  1.1% (2.4%)
============  ============  ============  ==========  =================

Two of the 58 columns lose to carrying forward, both in the UCI table: the forecasts of
absolute humidity (MAE 1.001), and the fills of a sensor that stops after a tenth of the
rows.

Share of faulty readings that ``validate`` flags, when an offset of some standard
deviations is added to one reading or to a run of 24. Angles get no faults.

============  ===========  =========  ==========
Table         Spikes of 3  Runs of 5  Runs of 10
============  ===========  =========  ==========
Aotizhongxin  99%          83%        91%
Dingling      98%          78%        91%
London        99%          94%        100%
JFK           90%          72%        83%
Solar         96%          100%       100%
UCI           99%          84%        100%
============  ===========  =========  ==========

The runs that it misses are in erratic columns. Rain makes real jumps of ten standard
deviations, so only the first reading of such a run is flagged.
