"""Reading whose each row is."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skts._input.roles import get_column
from skts._utils.types import Integers

TEXT = pd.Series([""]).dtype  # what pandas gives text by default; Dask gives another
_EXACT_FLOATS = 2**53
_SHORTEST_RUNS = 4  # rows on average, below which listing runs saves nothing


class Ids(NamedTuple):
    """The series that rows belong to, numbered in the order of their ids."""

    #: Where each run of rows with the same ids starts, and where the last one stops.
    #: None if the runs are so short that each row counts as one.
    bounds: Integers | None
    #: The series of each run, or -1 where an id is blank.
    series: Integers
    #: For each column of ids, its value for each series.
    names: dict[Hashable, Any]

    def by_row(self) -> Integers:
        """Return the series of each row."""
        if self.bounds is None:
            return self.series
        return np.repeat(self.series, np.diff(self.bounds))

    def of(self, rows: Integers) -> Integers:
        """Return the series of some rows, which are sorted."""
        if self.bounds is None:
            return self.series[rows]
        return np.repeat(self.series, np.diff(rows.searchsorted(self.bounds)))


def rank_ids(cells: Any) -> tuple[Integers, Any]:
    """Return each cell's place among the sorted ids, or -1 if blank, and those ids.

    Ids that differ only in the spaces around them, or as 1 and "1" do, are one.
    """
    codes, names = pd.factorize(cells, size_hint=1024)
    ranks, names = pd.factorize(names, sort=True)
    if (ranks[1:] < ranks[:-1]).any():
        codes = np.append(ranks, -1).take(codes)
    if names.dtype.kind not in "OU":
        return codes, names
    text = np.array([str(name).strip() for name in names.tolist()], dtype=object)
    are_distinct = len(set(text)) == len(text)
    if are_distinct and "" not in text:
        return codes, names
    spelled = pd.Series(names) if are_distinct else pd.Series(text, dtype=object)
    ranks, names = pd.factorize(_cells(spelled.mask(text == "")), sort=True)
    return np.append(ranks, -1)[codes], names


def join_ids(
    ranked: Mapping[Hashable, tuple[Integers, Any]],
) -> tuple[Integers, dict[Hashable, Any]]:
    """Return the series that ranked columns name together, and the ids of each."""
    for label, (_, own) in ranked.items():
        if own.dtype.kind == "f" and (abs(own) > _EXACT_FLOATS).any():
            raise ValueError(
                f"The ids in column {label!r} are floats too long to be exact, so some "
                "may have merged. Read the id_column with dtype='Int64' or 'str'."
            )
    (label, (series, own)), *others = ranked.items()
    names = {label: own}
    for label, (codes, own) in others:
        known, pairs = (series >= 0) & (codes >= 0), series * len(own) + codes
        series = np.full(len(codes), -1)
        series[known], pairs = pd.factorize(pairs[known], sort=True)
        names = {key: earlier.take(pairs // len(own)) for key, earlier in names.items()}
        names[label] = own.take(pairs % len(own))
    return series, names


def read_ids(
    frame: pd.DataFrame, labels: list[Hashable], rows: Integers | None = None
) -> Ids:
    """Read the ids of all the rows, or of ``rows``. With no labels there is one."""
    columns = [get_column(frame, label, "id_column") for label in labels]
    columns = [column if rows is None else column.take(rows) for column in columns]
    n_rows = len(frame if rows is None else rows)
    bounds: Integers | None = np.array([0, n_rows])
    series = np.array([0])
    names = dict(zip(labels, map(_cells, columns), strict=True))
    if labels and n_rows:
        bounds = _find_runs(columns)
        starts = slice(None) if bounds is None else bounds[:-1]
        series, names = join_ids({k: rank_ids(v[starts]) for k, v in names.items()})
    return Ids(bounds, series, {k: _with_usual_type(v) for k, v in names.items()})


def _find_runs(columns: list[pd.Series]) -> Integers | None:
    """Bound the runs of equal ids, as comparing rows is far quicker than hashing."""
    changes = np.zeros(len(columns[0]) + 1, dtype=bool)
    changes[[0, -1]] = True
    for column in columns:
        cells = _cells(column)
        if column.hasnans:  # which do not compare
            return None
        changes[1:-1] |= np.asarray(cells[1:] != cells[:-1], dtype=bool)
    are_short = np.count_nonzero(changes) * _SHORTEST_RUNS > len(changes)
    return None if are_short else np.flatnonzero(changes)


def _cells(column: pd.Series) -> Any:
    return column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array


def _with_usual_type(names: Any) -> Any:
    if names.dtype == object:
        return pd.Series(names).infer_objects().array
    return names.astype(TEXT) if pd.api.types.is_string_dtype(names.dtype) else names
