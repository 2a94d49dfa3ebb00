"""sktime's imputers as scikit-learn estimators."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sktime.transformations.base import BaseTransformer

from skts.imputation import Table, TableImputer


class SktimeImputer(TableImputer):
    """Use an sktime imputer in a scikit-learn ``Pipeline`` or search.

    Tables are read as by the imputers of :mod:`skts.imputation`: sktime gets the
    readings in time order and evenly spaced, and the result has the input's rows,
    order and other columns. Only missing cells change. Read more in
    :ref:`comparing`.

    Parameters
    ----------
    estimator : sktime transformer
        One that fills missing values, such as ``Imputer``. It is cloned, never
        fitted itself. Search its parameters as ``estimator__name``.
    columns : list, optional
        The columns to fill. By default, all that hold readings.
    time_column, id_column : label, list of labels, "auto" or None, default="auto"
        The columns or index levels that give each row's time and series. See
        :ref:`input`.
    max_gap : int, str or timedelta, optional
        A longer gap stays missing, whole: a number of rows, or a duration such as
        ``"6h"``.
    bounds : (low, high) or dict, optional
        Limits for fills. A dict gives them by column, and either end may be None.

    Attributes
    ----------
    estimator_ : sktime transformer or None
        The fitted clone. sktime fits a model per station, so where a table holds
        several, this is None. Each of those, and any station with another id than
        in ``fit``, gets a clone fitted on the rows being filled.
    columns_ : list
        The columns that are filled.
    empty_columns_ : list
        The columns that had no reading in ``fit``. They stay missing.
    time_column_, id_column_ : label, list or None
        The columns that were recognised.
    n_features_in_ : int
        The number of columns in ``fit``.
    feature_names_in_ : ndarray of str
        The column names in ``fit``, if they were all strings.

    See Also
    --------
    to_sktime : The other direction.

    Examples
    --------
    >>> from sktime.transformations.impute import Imputer
    >>> from skts.comparison import SktimeImputer
    >>> imputer = SktimeImputer(Imputer(method="linear"))
    >>> imputer.fit_transform([[1.0], [float("nan")], [3.0]]).ravel()
    array([1., 2., 3.])
    """

    _parameter_constraints = {
        **TableImputer._parameter_constraints,
        "estimator": [BaseTransformer],
    }
    del _parameter_constraints["circular"]
    circular = "auto"  # so that score measures angles as it does for the others

    def __init__(
        self,
        estimator: BaseTransformer,
        *,
        columns: Sequence[Hashable] | None = None,
        time_column: Any = "auto",
        id_column: Any = "auto",
        max_gap: Any = None,
        bounds: Any = None,
    ) -> None:
        self.estimator = estimator
        self.columns = columns
        self.time_column = time_column
        self.id_column = id_column
        self.max_gap = max_gap
        self.bounds = bounds

    def _fit(self, table: Table) -> None:
        first, *others = self._stations(table)
        self.estimator_ = None if others else self.estimator.clone().fit(first)
        self._fitted_id_ = table.grid.ids[0]

    def _fill(self, table: Table) -> NDArray[np.float64]:
        fills = []
        for name, series in zip(table.grid.ids, self._stations(table), strict=True):
            fitted = self.estimator_ if name in (self._fitted_id_, None) else None
            fills.append(self._fill_series(series, fitted))
        return np.vstack(fills)

    def _stations(self, table: Table) -> Iterator[pd.DataFrame]:
        for steps in table.grid.series:
            index = self._index(table, steps.start, steps.stop - steps.start)
            yield pd.DataFrame(table.readings[steps], index, copy=True)

    def _index(self, table: Table, first_step: int, length: int) -> pd.Index:
        """Place a station on the clock of ``fit``, along which trends are learned."""
        times, spacing = table.grid.times, self.spacing_ or 1.0
        row = np.argmax(table.grid.step_of_row == first_step)
        start = (table.frame.index if times is None else times)[row]
        if self.origin_ is None:
            first = round(start / spacing) if pd.api.types.is_number(start) else 0
            return pd.RangeIndex(first, first + length)
        is_date = isinstance(start, pd.Timestamp)
        if not is_date or bool(start.tz) != bool(self.origin_.tz):
            raise ValueError(
                f"The table in fit began at {self.origin_}, and this one begins at "
                f"{start}. Both need dates, and both a time zone or neither."
            )
        step = pd.Timedelta(seconds=spacing)
        start = self.origin_ + round((start - self.origin_) / step) * step
        # In UTC, since pandas 2 would take a step of a day for one on the local clock.
        in_utc = start.tz_convert(None) if start.tz else start
        even = pd.date_range(in_utc, periods=length, freq=step)
        return even.tz_localize("UTC").tz_convert(start.tz) if start.tz else even

    def _fill_series(self, series: pd.DataFrame, fitted: Any) -> NDArray[np.float64]:
        if fitted is None:
            series = series.loc[:, series.notna().any()]
            fitted = self.estimator.clone().fit(series)
        filled = fitted.transform(series)
        if filled.shape != series.shape:
            raise ValueError(
                f"estimator must keep every row and column, but {self.estimator} "
                f"turned the shape {series.shape} into {filled.shape}."
            )
        steps = np.full((len(self.columns_), len(series)), np.nan)
        steps[series.columns] = filled.to_numpy().T
        return steps.T
