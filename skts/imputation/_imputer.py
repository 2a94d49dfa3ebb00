"""What the imputers share: reading a table onto even steps, and writing it back."""

import datetime
import warnings
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from skts._input.lazy import is_dask_frame
from skts._input.times import to_seconds
from skts._utils.estimators import COUNT, StrOptions, fit_method
from skts._utils.types import Floats
from skts.imputation._base import TableTransformer
from skts.imputation._scoring import make_gap_scorer
from skts.imputation._table._angles import find_periods, wrap
from skts.imputation._table._calendar import N_WAVES, usable_cycles
from skts.imputation._table._columns import check_labels, read_ranges
from skts.imputation._table._grid import Grid
from skts.imputation._table._reading import (
    TABLE_CONSTRAINTS,
    Table,
    float_type,
    read_table,
)


class TableImputer(TableTransformer):
    """An imputer of tables that have a row for each time."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **TABLE_CONSTRAINTS,
        "max_gap": [np.timedelta64, datetime.timedelta, str, COUNT, None],
        "bounds": [tuple, list, Mapping, None],
        "circular": [StrOptions({"auto"}), Mapping, None],
    }

    circular: str | Mapping[Hashable, float] | None
    max_gap: Any = None
    bounds: Any = None

    def _fit(self, table: Table) -> None:
        """Learn from a table."""
        raise NotImplementedError

    def _fill(self, table: Table) -> Floats:
        """Estimate the filled columns at each step, from each series alone."""
        raise NotImplementedError

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the readings of a table, which may have gaps.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            A row for each time, with NaN where a reading is missing.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted imputer.
        """
        self._read_and_fit(X)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Any:
        """Learn from a table and fill its gaps, reading it once.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            A row for each time, with NaN where a reading is missing.
        y : None
            Ignored.

        Returns
        -------
        DataFrame or ndarray
            The same kind of table, with the same rows in the same order.
        """
        table = self._read_and_fit(X)
        return self._write(table, self._fill(table))

    def transform(self, X: Any) -> Any:
        """Fill the gaps of a table.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            A table with the columns seen in ``fit``. A Dask DataFrame is filled
            lazily, series by series.

        Returns
        -------
        DataFrame or ndarray
            The same kind of table, with the same rows in the same order.
        """
        if is_dask_frame(X):
            return self._transform_lazily(X)
        table = self._read(X)
        return self._write(table, self._fill(table))

    def score(self, X: Any, y: Any = None) -> float:
        """Hide a fixed set of gaps, fill them, and return the negated error.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_rows, n_columns)
            A table, best one that ``fit`` has not seen.
        y : None
            Ignored.

        Returns
        -------
        float
            The result of :func:`make_gap_scorer` at its defaults.
        """
        frame = self._check_table(X, reset=False)
        return make_gap_scorer(circular=self.circular_)(self, frame)

    @property
    def _filled_columns(self) -> list[Hashable]:
        return self.columns_

    @property
    def _periods(self) -> Floats:
        return np.array([self.circular_.get(label, 0.0) for label in self.columns_])

    @fit_method
    def _read_and_fit(self, X: Any) -> Table:
        frame = self._check_table(X, reset=True)
        table = read_table(frame, self.columns, self.time_column, self.id_column)
        self._record_roles(table.rows)
        table = self._learn_columns(table)
        self._learn_times(table)
        self._longest_gap()  # so that a mistake in either shows at once
        self._limits(self.columns_)
        table = replace(table, source=X, origin=self.origin_, cycles=self.cycles_)
        self._fit(table)
        return table

    def _read(self, X: Any) -> Table:
        """Lay a table out as the one in ``fit`` was."""
        frame = self._check_table(X, reset=False)
        table = read_table(
            frame,
            self.columns_,
            *self._recall_roles(frame),
            date_order=self._date_order_,
            spacing=self.spacing_,
        )
        self._check_dates(table.grid)
        return replace(table, source=X, origin=self.origin_, cycles=self.cycles_)

    def _write(self, table: Table, estimates: Floats) -> Any:
        """Return the input with ``estimates`` in its gaps."""
        places = [self.columns_.index(label) for label in self._filled_columns]
        filled = table.readings[:, places]
        missing = np.isnan(filled)
        if (longest := self._longest_gap()) < np.inf:
            missing &= table.grid.gap_lengths(missing) <= longest
        np.copyto(filled, self._clip(estimates), where=missing)
        return table.write(self._filled_columns, filled)

    def _clip(self, estimates: Floats) -> Floats:
        """Bring estimates of the filled columns within ``bounds``."""
        if self.bounds is None:
            return estimates
        return np.clip(estimates, *self._limits(self._filled_columns).T)

    def _limits(self, labels: list[Hashable]) -> Floats:
        limits = read_ranges("bounds", self.bounds, labels)
        if isinstance(self.bounds, Mapping):
            check_labels("bounds", self.bounds, self.columns_ + self.empty_columns_)
        else:  # one range for all is not meant for a wind's direction
            limits[[label in self.circular_ for label in labels]] = -np.inf, np.inf
        return limits

    def _longest_gap(self) -> float:
        """Return ``max_gap`` in steps."""
        if self.max_gap is None:
            return np.inf
        if not isinstance(self.max_gap, str | datetime.timedelta | np.timedelta64):
            return self.max_gap
        seconds = to_seconds(self.max_gap, "max_gap")
        if self.origin_ is None or self.spacing_ is None:
            raise ValueError(
                "max_gap is a duration, but the rows in fit had no dates to measure "
                "it by. Give it as a number of rows."
            )
        # To the nearest tenth of a step, as times jitter and months differ.
        return round(seconds / self.spacing_, 1)

    def _output_types(self, empty: pd.DataFrame) -> pd.DataFrame:
        types = empty.dtypes[self._filled_columns]
        # NumPy's integers hold no gap.
        gappy = types[
            [t.kind not in "iu" or not isinstance(t, np.dtype) for t in types]
        ]
        return empty.astype({label: float_type(t) for label, t in gappy.items()})

    def _learn_columns(self, table: Table) -> Table:
        """Return the table without the columns that have no reading."""
        labels, rows = table.columns, table.readings
        by_column = rows.T.copy()  # along which reducing is several times as fast
        ranges = np.column_stack([f.reduce(by_column, 1) for f in (np.fmin, np.fmax)])
        empty = np.isnan(ranges[:, 0])
        if empty.all():
            raise ValueError("Every reading is missing, so there is nothing to learn.")
        self.circular_ = find_periods(self.circular, labels, rows)
        self.columns_ = [labels[j] for j in np.flatnonzero(~empty)]
        self.empty_columns_ = [labels[j] for j in np.flatnonzero(empty)]
        if self.empty_columns_:
            warnings.warn(
                f"The columns {self.empty_columns_} have no readings, and will stay "
                "missing.",
                stacklevel=5,
            )
            rows = rows[:, ~empty]
        self.ranges_ = ranges[~empty]
        return replace(table, columns=self.columns_, readings=rows)

    def _learn_times(self, table: Table) -> None:
        grid = table.grid
        self.spacing_, self.origin_ = grid.spacing, None
        self.cycles_: Floats = np.zeros(N_WAVES // 2)
        if isinstance(grid.times, pd.DatetimeIndex):
            self.origin_ = grid.times.min()
            if self.spacing_:
                self.cycles_ = usable_cycles(table.rows.clock, self.spacing_)

    def _check_dates(self, grid: Grid) -> None:
        if self.origin_ is None or not self.cycles_.any():
            return
        if not isinstance(grid.times, pd.DatetimeIndex):
            raise ValueError("The table had dates in fit, and this one has none.")
        if (grid.times.tz is None) != (self.origin_.tz is None):
            raise ValueError(
                f"The time zone is {grid.times.tz}, but was {self.origin_.tz} in fit. "
                "Use tz_localize so that both tables have one, or neither."
            )

    def _wrap_angles(self, fills: Floats) -> Floats:
        """Put angles in [0, period), or about 0 if the readings were signed."""
        for j in np.flatnonzero(periods := self._periods):
            start = -periods[j] / 2 if self.ranges_[j, 0] < 0 else 0.0
            fills[:, j] = wrap(fills[:, j], periods[j], start)
        return fills
