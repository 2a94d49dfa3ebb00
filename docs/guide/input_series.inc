Collections of series
---------------------

The encoders, ``SeriesInterpolator`` and the estimators that classify or regress series
take any of these forms.

.. list-table::
   :header-rows: 1

   * - Form
     - Lengths after ``fit``
   * - Array or table, ``(series, time)`` or ``(series, channels, time)``
     - The width and column names that it had in ``fit``
   * - The same, with trailing NaN as padding (the UCR archive's form)
     - Any
   * - List of ``(time,)`` or ``(channels, time)`` arrays
     - Any
   * - List of frames, with a row per step and a column per channel
     - Any
   * - Nested table, with a series or list in each cell
     - Any
   * - Long panel: a row per step, indexed by one or more ids and the time
     - Any

One series is a batch of one: ``x.reshape(1, -1)``. Named channels are matched by name.
Steps count as evenly spaced. Where a frame's index or one of its columns holds the time,
by its type or its name, it puts the rows in order and is no channel.

The series of a long panel keep the order in which they first appear. scikit-learn would
split such a panel by rows, so give a search a list:
``[rows.droplevel(0) for _, rows in X.groupby(level=0, sort=False)]``.

NaN inside a series is refused, with the series and the step named. So is a long panel's
series that skips a time that others have. :class:`~skts.preprocessing.SeriesInterpolator`
fills both, and also markers such as -9999. The imaging estimators bridge the usual markers
themselves, and the encoders draw every number as it is.

Input that could be misread is refused too:

- arrays that look like Keras's ``(series, time, channels)``, or images with their
  channels last;
- a column that is no step: it counts the rows, equals ``y``, or has a name that breaks the
  run of the others, such as ``Unnamed: 0`` or ``species`` beside ``t0`` to ``t99``;
- numbered columns out of order, as after sorting ``t1, t2, t10`` as text;
- a channel that equals ``y``, or that is called an id or an index and behaves as one;
- a long panel with two rows for one time, or whose rows may be whole series.

``data_format`` settles each of them. With ``"channels_first"`` or ``"channels_last"``,
arrays are read in that order of axes, and every row and column of numbers in a table is
taken as it stands.

>>> import numpy as np
>>> from skts.encoding import PiecewiseAggregate
>>> for_keras = np.arange(40.0).reshape(1, 40, 1)
>>> PiecewiseAggregate(2, data_format="channels_last").fit_transform(for_keras)
array([[[ 9.5, 29.5]]])

A long panel whose series are shuffled among each other leaves the order of the labels
unclear. Pass ``X.sort_index()``, and labels in that order.
