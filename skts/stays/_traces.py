"""A user's table as traces: checked once, then sorted batch by batch."""

import itertools
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils import check_array

from skts._memory import check_memory
from skts.stays._columns import Columns, is_unnamed
from skts.stays._earth import to_degrees, to_earth_centred
from skts.stays._events import Events, Flags, Floats, Integers
from skts.stays._jit import kernel
from skts.stays._values import count_ticks, read_numbers, read_times

METRES_PER_UNIT = {"metres": 1.0, "meters": 1.0, "m": 1.0, "km": 1e3, "feet": 0.3048}
_BATCH_EVENTS = 2**17  # small enough to stay in the processor's cache
_LARGEST_COORDINATE = 1e15  # beyond it, floats cannot tell metres apart


class Batch(NamedTuple):
    """Some whole traces, ready for the kernels."""

    events: Events
    #: For each event, its place among the complete rows.
    rows: Integers
    #: Where each trace starts among the events, and where the last one stops.
    bounds: Integers
    #: For each trace, its place in ``Traces.ids``.
    codes: Integers

    def trace_of(self, events: Integers) -> Integers:
        """Return the trace, counted within the batch, that holds each event."""
        return np.searchsorted(self.bounds, events, side="right") - 1


def as_frame(X: Any, *, min_columns: int = 2) -> pd.DataFrame:
    """Return any table or array as a pandas DataFrame, without copying."""
    if hasattr(X, "columns") and hasattr(X, "to_pandas"):  # Polars, Arrow
        X = X.to_pandas()
    if not isinstance(X, pd.DataFrame):
        X = pd.DataFrame(check_array(X, ensure_all_finite=False), copy=False)
    if len(X) == 0:
        raise ValueError("X has no rows: a trace needs at least one event.")
    if is_unnamed(X) and X.shape[1] + (X.index.dtype.kind in "Mm") < min_columns:
        raise ValueError(
            f"X has {X.shape[1]} feature(s), but at least {min_columns} are needed."
        )
    return X


def read_coordinates(
    position: list[pd.Series], units: str | None
) -> tuple[list[Floats], list[Flags]]:
    """Return checked coordinates, and a mask for each one that has blanks."""
    coordinates, blanks = [], []
    for axis, column in enumerate(position):
        values = read_numbers(column)
        low, high = values.min(), values.max()
        if np.isnan(low):
            blanks.append(np.isnan(values))
            low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        if units != "degrees":
            floor, ceiling = -_LARGEST_COORDINATE, _LARGEST_COORDINATE
            advice = ""
        elif axis == 0:
            floor, ceiling, advice = -90, 90, " Are latitude and longitude swapped?"
        else:
            floor, ceiling, advice = -180, 360, ""
        if low < floor or high > ceiling:
            raise ValueError(
                f"Column {column.name!r} holds {low if low < floor else high:g}, "
                f"outside the range from {floor:g} to {ceiling:g}.{advice} "
                "Mark an unknown position with NaN."
            )
        coordinates.append(values)
    return coordinates, blanks


class Traces:
    """The complete rows of a table, grouped by trace.

    Rows that arrive grouped, as most do, are never copied as a whole.
    """

    def __init__(self, columns: Columns, time_unit: str | None) -> None:
        self.columns = columns
        self.n_rows = len(columns.time)
        self.times = read_times(columns.time)
        self.coordinates, blanks = read_coordinates(columns.position, columns.units)
        ids = columns.id
        blanks += [
            column.isna().to_numpy()
            for column in (self.times, ids)
            if column is not None and column.hasnans
        ]
        #: The input's row for each complete row, or None if all are complete.
        self.kept: Integers | None = None
        if blanks:
            self.kept = np.flatnonzero(~np.logical_or.reduce(blanks))
            self.times = self.times.take(self.kept)
            self.coordinates = [values[self.kept] for values in self.coordinates]
            ids = None if ids is None else ids.take(self.kept)
        self.n_events = len(self.times)
        self.n_dimensions = len(self.coordinates) + (columns.units == "degrees")
        self.ticks, self.ticks_per_second = count_ticks(self.times, time_unit)
        self.ids, self._codes, self._bounds, self._order = _group(ids, self.n_events)
        check_memory(
            np.diff(self._bounds).max() * (80 + 24 * len(self.coordinates)),
            "Finding the stays of the longest trace",
            "Split it in time, at a long silence or a journey.",
        )

    def input_rows(self, rows: Integers) -> Integers:
        """Map places among the complete rows to rows of the input."""
        return rows if self.kept is None else self.kept[rows]

    def batch_slices(self) -> list[slice]:
        """Split the traces into runs of about equal numbers of events."""
        marks = np.arange(0, self.n_events, _BATCH_EVENTS)
        cuts = np.searchsorted(self._bounds, np.append(marks, self.n_events))
        return [slice(*pair) for pair in itertools.pairwise(np.unique(cuts))]

    def batch(self, traces: slice, max_gap: float, limit: int | None = None) -> Batch:
        """Sort and convert some traces, or only their first ``limit`` rows."""
        bounds = self._bounds[traces.start : traces.stop + 1]
        if limit is not None:
            bounds = np.unique(np.minimum(bounds, bounds[0] + limit))
        source: Any = slice(bounds[0], bounds[-1])
        if self._order is None:
            rows = np.arange(source.start, source.stop)
        else:
            rows = source = self._order[source].copy()
        bounds = bounds - bounds[0]
        ticks = self.ticks[source]
        if (order := _sort_by_time(ticks, bounds)) is not None:
            ticks = ticks[order]
            rows = source = rows[order]

        origins = np.repeat(ticks[bounds[:-1]], np.diff(bounds))
        time = np.subtract(ticks, origins, out=origins) / self.ticks_per_second
        joined = np.empty(len(time), dtype=bool)
        joined[1:] = time[1:] - time[:-1] <= max_gap
        joined[bounds[:-1]] = False
        coordinates = np.array([values[source] for values in self.coordinates])
        _break_ties(time, joined, coordinates, rows)
        events = Events(time, self._to_metres(coordinates), joined)
        return Batch(events, rows, bounds, self._codes[traces])

    def to_input_units(self, metres: Floats) -> dict[Any, Floats]:
        """Turn positions that the kernels use into named columns."""
        if self.columns.units == "degrees":
            return dict(zip(("lat", "lon"), to_degrees(metres), strict=True))
        names = [column.name for column in self.columns.position]
        if all(isinstance(name, int | np.integer) for name in names):
            numbered = [f"x{axis}" for axis in range(len(names))]
            names = list("xyz"[: len(names)]) if len(names) <= 3 else numbered
        scale = METRES_PER_UNIT[self.columns.units or "m"]
        return dict(zip(names, metres.T / scale, strict=True))

    def _to_metres(self, coordinates: Floats) -> Floats:
        if self.columns.units == "degrees":
            return to_earth_centred(coordinates)
        scale = METRES_PER_UNIT[self.columns.units or "m"]
        return np.multiply(coordinates.T, scale, order="C")


def _group(
    ids: pd.Series | None, n_events: int
) -> tuple[Any, Integers, Integers, Integers | None]:
    """Return the sorted ids, each trace's code and bounds, and the rows' order."""
    if ids is None or n_events == 0:
        distinct = None if ids is None else ids.array
        return distinct, np.array([0]), np.array([0, n_events]), None
    values = ids.to_numpy() if isinstance(ids.dtype, np.dtype) else ids.array
    changes = np.flatnonzero(np.asarray(values[1:] != values[:-1], dtype=bool)) + 1
    runs = np.concatenate([[0], changes, [n_events]])
    codes, distinct = pd.factorize(values.take(runs[:-1]), sort=True)
    if len(distinct) == len(codes):
        return distinct, codes, runs, None

    check_memory(24 * n_events, "Sorting the rows", "Pass fewer traces at a time.")
    codes = np.repeat(codes, np.diff(runs))
    bounds = np.append(0, np.cumsum(np.bincount(codes)))
    order = np.empty(n_events, dtype=np.intp)
    _deal_rows(codes, bounds.copy(), order)
    return distinct, np.arange(len(distinct)), bounds, order


@kernel
def _deal_rows(codes: Integers, free: Integers, order: Integers) -> None:
    # A counting sort: linear, where NumPy's stable sort of wide integers is not.
    for row in range(len(codes)):
        order[free[codes[row]]] = row
        free[codes[row]] += 1


def _sort_by_time(ticks: Any, bounds: Integers) -> Integers | None:
    """Return the order that sorts each trace, or None if they are sorted."""
    backwards = ticks[1:] < ticks[:-1]
    backwards[bounds[1:-1] - 1] = False
    if not backwards.any():
        return None
    by_time = np.argsort(ticks)
    trace = np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))
    by_trace = np.empty_like(by_time)
    _deal_rows(trace[by_time], bounds.copy(), by_trace)
    return by_time[by_trace]


@kernel
def _break_ties(time: Floats, joined: Flags, columns: Floats, rows: Integers) -> None:
    """Order events of equal time by position, so that row order never matters."""
    last_axis = len(columns) - 1
    first = 0
    while first < len(time):
        stop = first + 1
        while stop < len(time) and time[stop] == time[first] and joined[stop]:
            stop += 1
        # Shell's sort: insertion sort for a few events, not quadratic for many.
        gap = stop - first
        while gap > 1:
            gap = max(gap * 5 // 11, 1)
            for i in range(first + gap, stop):
                j = i - gap
                while j >= first:
                    axis = 0
                    while (
                        axis < last_axis and columns[axis, j] == columns[axis, j + gap]
                    ):
                        axis += 1
                    if columns[axis, j] <= columns[axis, j + gap]:
                        break
                    for axis in range(len(columns)):
                        held = columns[axis, j]
                        columns[axis, j] = columns[axis, j + gap]
                        columns[axis, j + gap] = held
                    rows[j], rows[j + gap] = rows[j + gap], rows[j]
                    j -= gap
        first = stop
