"""Telling from the data that rows hold several series, whatever columns are called.

Rows come sorted by the series known so far, and then by time. ``values`` has a column
per quantity or coordinate, on one scale, and may hold NaN. What counts as evidence
beyond these signs, such as a calendar or a speed, is each job's own.
"""

import functools
from collections.abc import Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from skts._input.roles import get_column, index_labels
from skts._utils.types import Flags, Floats, Integers

FEWEST_SIGNS = 8  # fewer may be chance
ROWS_PER_SERIES = 3  # a column with more values than this allows is a measurement
NEARER = 0.8  # the share of switches; in one series it is a half or less
_FEWEST_RESUMED = 0.25  # of the rarer labels' rows; a state, such as a mode, lasts long
_SOME_REPEATS, _REPEATS_LEFT = 0.25, 0.1  # of the switches, and then of those repeats


@dataclass(frozen=True)
class Split:
    """A label for each row, which may tell series apart."""

    codes: Integers
    time: Floats
    series: Integers

    @functools.cached_property
    def n_labels(self) -> int:
        return int(self.codes.max()) + 1

    @functools.cached_property
    def groups(self) -> Integers:
        """The series that the rows would fall into."""
        groups = self.series * self.n_labels + self.codes
        return groups.astype(np.min_scalar_type(groups.max()))  # for a radix sort

    @functools.cached_property
    def switches(self) -> Flags:
        """For each step from row to row, whether the label changes within a series."""
        return (np.diff(self.series) == 0) & (np.diff(self.codes) != 0)

    @functools.cached_property
    def successions(self) -> tuple[Integers, Integers]:
        """The rows that continue a group, and for each the group's row before it."""
        order = np.argsort(self.groups, kind="stable")
        continues = np.diff(self.groups[order]) == 0
        return order[1:][continues], order[:-1][continues]

    def count_repeats(self) -> int:
        """Count the rows that still have the time of another in their group."""
        rows, previous = self.successions
        return int(np.sum(self.time[rows] == self.time[previous]))

    def takes_turns(self, values: Floats, noise: float = 0.0) -> float:
        """Return the evidence that the labels are series taking turns, or else 0.

        Where such a label resumes, either the time repeats, or the row is nearer to
        the last one with its own label than to the row before. In one series, the row
        before is the nearest. Steps within ``noise`` are no evidence.
        """
        rows, previous = self.successions
        rows, previous = rows[resumes := rows - previous > 1], previous[resumes]
        if len(rows) < max(FEWEST_SIGNS, _FEWEST_RESUMED * self._count_minority()):
            return 0.0
        own = distances(values[rows], values[previous])
        other = distances(values[rows], values[rows - 1])
        nearer = np.count_nonzero((own < other) & (other > noise))
        evidence = nearer / max(int(np.sum(own + other > 0)), FEWEST_SIGNS)
        n_repeats = np.count_nonzero(repeats(self.time, self.series))
        if n_repeats > _SOME_REPEATS * len(rows):
            evidence += self.count_repeats() < _REPEATS_LEFT * n_repeats
        return evidence if evidence >= NEARER else 0.0

    def _count_minority(self) -> int:
        """Count the rows that lack the commonest label of their series."""
        groups, counts = np.unique(self.groups, return_counts=True)
        series = groups.astype(int) // self.n_labels
        starts = np.flatnonzero(np.diff(series, prepend=-1))
        return len(self.codes) - int(np.maximum.reduceat(counts, starts).sum())


def splitting_column(
    values: Floats,
    time: Floats,
    series: Integers,
    candidates: Mapping[Hashable, Any],
    noise: float = 0.0,
) -> Hashable | None:
    """Return the candidate whose values most surely take turns as series do, if any."""
    evidence: dict[Hashable, float] = {None: 0.0}
    for label, column in candidates.items():
        codes, names = pd.factorize(column, use_na_sentinel=False)
        if 1 < len(names) <= len(codes) / ROWS_PER_SERIES:
            evidence[label] = Split(codes, time, series).takes_turns(values, noise)
    return max(evidence, key=evidence.__getitem__)


def spare_columns(
    frame: pd.DataFrame, used: Collection[Hashable]
) -> Iterator[tuple[Hashable, pd.Series]]:
    """Yield the columns and index levels that have no role, and could hold ids."""
    labels = frame.columns.drop_duplicates(keep=False).tolist()
    if frame.index.names != [None] or frame.index.dtype.kind != "i":
        labels += index_labels(frame)
    for label in dict.fromkeys(labels):
        if label not in used:
            column = get_column(frame, label, "id_column")
            if column.dtype.kind != "O" or holds_scalars(column):
                yield label, column


def holds_scalars(column: pd.Series) -> bool:
    """Tell plain cells from lists, records and shapes."""
    return pd.api.types.is_scalar(column.iloc[column.notna().argmax()])


def repeats(time: Floats, series: Integers) -> Flags:
    """Tell, for each step from row to row, whether a series' clock stands still."""
    return (time[1:] == time[:-1]) & (series[1:] == series[:-1])


def distances(first: Floats, second: Floats) -> Floats:
    """Measure rows apart, over the columns that both have; NaN if there are none."""
    squares = np.square(first - second)
    known = ~np.isnan(squares)
    with np.errstate(invalid="ignore"):
        return np.sqrt(squares.sum(-1, where=known) * known.shape[-1] / known.sum(-1))
