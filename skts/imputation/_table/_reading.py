"""The one reader of station tables, the value that it returns, and the one writer."""

import functools
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skts._input.frames import as_frame, foreign_frame, with_columns
from skts._input.numbers import read_numbers
from skts._utils.memory import check_memory
from skts._utils.types import Floats
from skts.imputation._table._calendar import N_WAVES, waves
from skts.imputation._table._cells import read_clean
from skts.imputation._table._columns import reading_columns
from skts.imputation._table._grid import Grid, lay_out
from skts.imputation._table._rows import Rows, read_rows

TABLE_CONSTRAINTS: dict[str, list[Any]] = {
    "columns": ["array-like", None],
    "time_column": [str, Integral, list, tuple, None],
    "id_column": [str, Integral, list, tuple, None],
}
# Readings, their place on the time grid, masks and the result are all held at once.
_WORKING_BYTES_PER_CELL = 64


@dataclass(frozen=True)
class Table:
    """An input, with its readings and calendar laid out step by step."""

    source: Any
    frame: pd.DataFrame
    columns: list[Hashable]
    rows: Rows
    grid: Grid
    readings: Floats
    origin: pd.Timestamp | None = None
    cycles: Floats = field(default_factory=lambda: np.zeros(N_WAVES // 2))

    @functools.cached_property
    def waves(self) -> NDArray[np.float32]:
        """The calendar at each step."""
        if self.origin is None or not self.cycles.any():
            return waves(np.zeros(self.grid.n_steps), self.cycles)
        return waves(self.grid.seconds_since(self.origin), self.cycles)

    def write(self, columns: Sequence[Hashable], steps: Floats) -> Any:
        """Return the input with ``steps`` in place of ``columns``."""
        arrays = dict(zip(columns, map(self.grid.gather, steps.T), strict=True))
        return write_readings(self.source, self.frame, arrays)

    def write_marks(
        self, columns: Sequence[Hashable], steps: NDArray[Any], blank: Any
    ) -> Any:
        """Return a table of the input's shape: ``steps`` in ``columns``, else blank."""
        marks = np.full(self.frame.shape, blank, dtype=steps.dtype)
        places = self.frame.columns.get_indexer(columns)
        marks[:, places] = self.grid.gather(steps, blank)
        return write_cells(self.source, marks)


def read_table(
    X: Any,
    columns: Sequence[Hashable] | None = None,
    time_column: Any = "auto",
    id_column: Any = "auto",
    *,
    date_order: str | None = None,
    spacing: float | None = None,
) -> Table:
    """Find the readings, times and series of a table, and lay it out.

    ``date_order`` and ``spacing`` are those of the table that was fitted, if any.
    """
    rows = read_rows(view_table(X), time_column, id_column, date_order)
    numbers = {k: read_clean(v) for k, v in reading_columns(rows, columns).items()}
    rows = rows.split(numbers)
    if columns is None:  # an id that the data showed is no reading after all
        numbers = {k: v for k, v in numbers.items() if k not in rows.id_columns}
    return replace(tabulate(numbers, rows, spacing), source=X)


def tabulate(
    numbers: Mapping[Hashable, Floats],
    rows: Rows,
    spacing: float | None = None,
) -> Table:
    """Lay out what has been read, unless its rows are still several series mixed."""
    readings = np.array(list(numbers.values())).T
    grid = lay_out(rows, readings, spacing)
    is_open = rows.time_columns and not rows.is_one_series
    if is_open and rows.sort(numbers, grid.row_of_steps()).are_mixed():
        raise ValueError(
            "Rows alternate between levels, repeat their times or cover one period "
            "twice, as when several stations are mixed. Set id_column to the column "
            "that tells them apart, or to None if this is one series."
        )
    frame = rows.frame
    return Table(frame, frame, list(numbers), rows, grid, grid.spread(readings))


def view_table(X: Any, estimator: Any = None) -> pd.DataFrame:
    """View a table as a frame, if its labels are distinct and it can be worked on."""
    frame = as_frame(X, estimator)
    if frame.columns.has_duplicates:
        repeated = list(frame.columns[frame.columns.duplicated()].unique())
        raise ValueError(
            f"The column names {repeated} are repeated. To put stations side by "
            "side, tell their columns apart, as with add_suffix."
        )
    check_memory(
        _WORKING_BYTES_PER_CELL * frame.size,
        f"Working on {len(frame):,} rows of {frame.shape[1]:,} columns",
        "Split the table by time or by station.",
    )
    return frame


def write_readings(
    X: Any, frame: pd.DataFrame, readings: Mapping[Hashable, Floats]
) -> Any:
    """Return ``X`` with new readings in some columns of ``frame``, which views it.

    A column keeps its type where that can hold them, and an array becomes floats.
    """
    own = _own_labels(X)
    if own is None and set(frame.dtypes) == {np.dtype(float)}:
        array = frame.to_numpy(copy=True)
        for label, values in readings.items():
            array[:, frame.columns.get_loc(label)] = values
        return array
    changed = {}
    for label, values in readings.items():
        column, place = frame[label], frame.columns.get_loc(label)
        dtype = column.dtype
        if dtype.kind in "iuf" and (own is not None or dtype.kind == "f"):
            before = read_numbers(column)
            if ((before == values) | (np.isnan(before) & np.isnan(values))).all():
                continue
        if (dtype := float_type(dtype)) != np.float64:
            values = pd.Series(values).astype(dtype).array
        changed[place if own is None else own[place]] = values
    return with_columns(X, changed)


def float_type(dtype: Any) -> Any:
    """Return the type that a column has once its readings are changed."""
    if dtype.kind == "f" and dtype != np.float16:
        return dtype
    if dtype.kind in "iu" and not isinstance(dtype, np.dtype):
        return pd.Series([], dtype=dtype).mul(0.5).dtype  # nullable stays nullable
    return np.dtype(float)


def write_cells(X: Any, cells: NDArray[Any], names: NDArray[Any] | None = None) -> Any:
    """Return other cells, or the ``names`` they number, in a table just like ``X``."""
    if (own := _own_labels(X)) is None:
        return cells if names is None else names[cells]
    columns = list(cells.T)
    if names is not None:  # pandas takes from its own text far faster than it converts
        columns = list(map(pd.Series(names).array.take, columns))
    if not isinstance(X, pd.DataFrame):
        return with_columns(X, dict(zip(own, columns, strict=True)))
    result = pd.DataFrame(dict(enumerate(columns)), X.index, copy=False)
    return result.set_axis(X.columns, axis=1)


def _own_labels(X: Any) -> Sequence[Hashable] | None:
    if isinstance(X, pd.DataFrame | pd.Series):
        return X.columns if X.ndim > 1 else X.to_frame().columns
    return getattr(foreign_frame(X), "columns", None)
