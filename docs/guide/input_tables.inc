Station tables
--------------

A table has a row for each time. A single column (a ``Series``) or a 2-D array is one too.
The cleaner, the imputers, the gap tools and the plots all take ``columns``,
``time_column`` and ``id_column``. An estimator shows what it recognised in ``columns_``,
``time_column_`` and ``id_column_``, and later calls use that.

Rows
   Their order does not matter. Without times, they are evenly spaced in the order given.
   Absent rows count as a gap, but none are added: for that, call ``asfreq`` first. An
   empty row with no time stays empty.

   Rows that log one moment in parts, or that copy each other, are one step. Rows that
   share a time and disagree follow each other as logged, and the hour that ends summer
   time is gone through twice.

Columns
   These pass through, and the rest are readings:

   - times, ids, Booleans and text, also such text as ``1 Hr``;
   - row numbers: at least 20 whole numbers that count up by one, or fewer under a name
     such as ``No``;
   - flag codes: at most ten distinct whole numbers, in a column that has a name such as
     ``O3_qc`` or is mostly blank. A mostly blank column is read after all if its values
     come on a schedule, count up from zero or move step by step.

   ``columns`` overrides this. A column with no reading in ``fit`` stays missing, with a
   warning. A column of readings keeps its type, unless it is text or holds integers
   that change: then it becomes floats.

Angles
   Columns named like ``wd`` or ``wind_dir`` are angles, so that 0° lies between 350°
   and 10°. ``circular_`` lists them, and ``circular={"heading": 360}`` overrides it.

Several series
   Stations may be stacked, and so may the quantities of a long table of (time, quantity,
   value). The ids are the columns in ``id_column``, or else those with a name such as
   ``station``, ``site_id`` or ``parameter``, and the levels of the index beside the time.

   Any other column is added to them, whatever it is called, if it tells repeated times
   apart, if its values take turns with a series each, or if the readings leap where its
   value changes. With no such column, rows are refused if they alternate between levels
   or courses, share their times often or for eight hours on end, or lie in blocks that cover
   one period.
   ``id_column=None`` declares the table one series.

   No series' result depends on which others are in the batch.

>>> import pandas as pd
>>> from skts.imputation import ColdDeckImputer
>>> table = pd.DataFrame({
...     "when": pd.date_range("2024-05-01", periods=3, freq="h").repeat(2),
...     "logger": [101, 202] * 3,
...     "dust": [20, 200, None, 210, 21, 220],
... })
>>> imputer = ColdDeckImputer().fit(table)
>>> imputer.time_column_, imputer.id_column_, imputer.columns_
('when', 'logger', ['dust'])
