"""Laying the rows of a table out on evenly spaced steps."""

import functools
import itertools
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skts._utils.memory import check_memory
from skts._utils.types import Flags, Floats, Integers
from skts.imputation._table._calendar import HOUR
from skts.imputation._table._rows import Rows, elapsed

# Readings further apart say nothing of each other, so longer absences are cut.
_LONGEST_ABSENCE = 1000
_SAME_MOMENT = 0.1  # of the spacing
_MOST_REPEATS = 0.2  # of the rows: a clock that hiccups repeats fewer


@dataclass(frozen=True)
class Grid:
    """Series after series, each in time order, with a step for each absent row."""

    step_of_row: Integers
    """-1 for an empty row that has no time."""
    shared: Integers
    """The rows that are on one step with others, which they complete or copy."""
    series: list[slice]
    ids: list[Hashable]
    """The name of each series; None in a table without ids."""
    weights: Floats
    """The sampling times that each step stands for: 1, except in a cut absence."""
    times: pd.Index | None
    """The time of each row."""
    spacing: float | None
    """In seconds, if the times are dates."""

    @property
    def n_steps(self) -> int:
        return self.series[-1].stop

    @functools.cached_property
    def is_as_given(self) -> bool:
        """Whether the rows are the steps, which spares moving them."""
        return np.array_equal(self.step_of_row, np.arange(self.n_steps))

    def spread(self, rows: Floats) -> Floats:
        """Move values from rows to steps, with NaN at absent rows."""
        if self.is_as_given:
            return rows.astype(float, order="C")
        steps = np.full((self.n_steps + 1, *rows.shape[1:]), np.nan)
        steps[self.step_of_row] = rows
        np.fmax.at(steps, self.step_of_row[self.shared], rows[self.shared])
        return steps[:-1]

    def gather(self, steps: NDArray, blank: object = np.nan) -> NDArray:
        """Move values from steps back to rows."""
        rows = steps[self.step_of_row]
        rows[self.step_of_row < 0] = blank
        return rows

    def row_of_steps(self) -> Integers:
        """Return one row for each step that has any."""
        rows = np.full(self.n_steps + 1, -1)
        rows[self.step_of_row] = np.arange(len(self.step_of_row))
        return rows[:-1][rows[:-1] >= 0]

    def gap_lengths(self, missing: Flags) -> Floats:
        """Return, for each missing cell, the sampling times in its whole gap."""
        lengths = np.zeros(missing.shape)
        for column, result in zip(missing.T, lengths.T, strict=True):
            breaks = ~column
            breaks[[steps.start for steps in self.series]] = True
            gap = np.cumsum(breaks)
            result[:] = np.bincount(gap, self.weights * column).round()[gap] * column
        return lengths

    def seconds_since(self, origin: pd.Timestamp) -> Floats:
        """Return the time of each step."""
        seconds = self.spread(elapsed(self.times, origin))
        known = np.flatnonzero(~np.isnan(seconds))
        return np.interp(np.arange(self.n_steps), known, seconds[known])


def lay_out(rows: Rows, readings: Floats, spacing: float | None) -> Grid:
    """Give each moment a step, ``spacing`` apart or as the times suggest."""
    timeless = np.flatnonzero(np.isnan(rows.clock))
    for row in timeless[~np.isnan(readings[timeless]).all(axis=1)][:1]:
        raise ValueError(f"Row {row} has readings but no time in {rows.time_columns}.")
    if not len(order := rows.timed):
        raise ValueError(f"No row has a time in {rows.time_columns}.")
    starts = np.diff(rows.series[order]) != 0
    intervals = np.where(starts, np.nan, np.diff(rows.clock[order]))
    tolerance = _tolerance(intervals, readings, order, rows.clock, spacing)
    if (joins := intervals <= tolerance).any():
        order = _unfold_hours(order, intervals, rows.clock, readings)
        intervals = np.where(starts, np.nan, np.diff(rows.clock[order]))
        joins = _agreeing(np.abs(intervals) <= tolerance, readings[order])
        repeats = np.count_nonzero((intervals == 0) & ~joins)
        if repeats > max(_MOST_REPEATS * len(order), 2) and not rows.is_one_series:
            raise ValueError(
                f"{repeats:,} of {len(order):,} rows repeat the time of another. If "
                "they are several series, set id_column to the columns that tell them "
                "apart, or else to None; if the time of day is in a column of its "
                "own, add it to time_column."
            )
        first = np.maximum.accumulate(np.arange(len(order)) * np.append(True, ~joins))
        intervals = np.where(starts, np.nan, np.diff(rows.clock[order][first]))
    spacing = None if rows.times is None else _check_spacing(intervals, spacing)
    lapses = np.fmax(np.rint(intervals / (spacing or 1)), 1) * ~joins
    strides = np.minimum(lapses, _LONGEST_ABSENCE)
    steps = np.append(0, np.cumsum(strides)).astype(np.intp)
    check_memory(
        32.0 * steps[-1] * readings.shape[1],
        f"A table of {steps[-1] + 1:,} steps, absent rows included,",
        "Resample it to a longer spacing, or split it.",
    )
    step_of_row = np.full(len(readings), -1)
    step_of_row[order] = steps
    weights = np.ones(steps[-1] + 1)
    for i in np.flatnonzero(lapses > strides):
        weights[steps[i] + 1 : steps[i + 1]] = (lapses[i] - 1) / (strides[i] - 1)
    firsts = np.append(True, starts)
    edges = [*steps[firsts].tolist(), len(weights)]
    return Grid(
        step_of_row,
        np.concatenate([order[:-1][joins], order[1:][joins]]),
        [slice(*pair) for pair in itertools.pairwise(edges)],
        [rows.ids[k] for k in rows.series[order[firsts]]],
        weights,
        rows.times,
        spacing,
    )


def _tolerance(
    intervals: Floats,
    readings: Floats,
    order: Integers,
    clock: Floats,
    spacing: float | None,
) -> float:
    """Return how near two rows must be to be one moment, logged in parts."""
    if spacing is not None or not len(lengths := np.sort(intervals[intervals > 0])):
        return _SAME_MOMENT * (spacing or 0)
    # Most of the time passes in the long intervals between such moments.
    long = lengths[np.searchsorted(np.cumsum(lengths), lengths.sum() / 2)]
    if lengths[0] > _SAME_MOMENT * long:
        return 0.0
    own = [np.diff(clock[order[~np.isnan(column[order])]]) for column in readings.T]
    return _SAME_MOMENT * min(long, _usual(np.concatenate(own)) or 0)


def _unfold_hours(
    order: Integers, intervals: Floats, clock: Floats, readings: Floats
) -> Integers:
    """Put the two passes through the hour that ends summer time one after the other."""
    order, ties = order.copy(), np.flatnonzero(intervals == 0)
    runs = np.split(ties, np.flatnonzero(np.diff(ties) != 2) + 1)
    for run in (run for run in runs if len(run) > 1):
        first, second = order[run], order[run + 1]
        differ = np.abs(readings[first] - readings[second]) > 0
        if differ.any() and HOUR / 2 <= clock[first[-1]] - clock[first[0]] < HOUR:
            order[run[0] : run[-1] + 2] = np.concatenate([first, second])
    return order


def _agreeing(joins: Flags, readings: Floats) -> Flags:
    """Keep the joins of those moments whose rows contradict each other nowhere."""
    firsts = np.flatnonzero(np.append(True, ~joins))
    differ = np.fmax.reduceat(readings, firsts) > np.fmin.reduceat(readings, firsts)
    return joins & ~differ[np.cumsum(~joins)].any(axis=1)


def _usual(intervals: Floats) -> float | None:
    """Return the lower quartile: absences raise the median, and a few are short."""
    intervals = np.sort(intervals[intervals > 0])
    return float(intervals[(len(intervals) - 1) // 4]) if len(intervals) else None


def _check_spacing(intervals: Floats, expected: float | None) -> float | None:
    if expected is None:
        return _usual(intervals)
    intervals = intervals[intervals > 0]
    if len(intervals) > 3 and np.median(intervals) < expected / 1.9:
        raise ValueError(
            f"Rows are about {_usual(intervals):g} apart, but were {expected:g} apart "
            "in fit (in seconds, for dates). Resample the table, or fit again."
        )
    return expected
