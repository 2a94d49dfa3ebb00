"""Putting events in order: by trace, then time, then position."""

from typing import Any

import numpy as np

from skts._input.ids import Ids
from skts._utils.jit import helper, kernel, read_only
from skts._utils.memory import check_memory
from skts._utils.types import Flags, Floats, Integers
from skts.stays._traces._events import Events, distance2

_LONG_RUN = 16  # events of one time, too many for insertion alone


def group_rows(ids: Ids) -> tuple[Integers, Integers, Integers | None]:
    """Return each trace's code and bounds, and each row's place.

    The places are None if each trace's rows are together already.
    """
    if ids.bounds is not None and len(ids.series) == ids.series.max() + 1:
        return ids.series, ids.bounds, None
    codes = ids.by_row()
    check_memory(56 * len(codes), "Sorting the rows", "Pass fewer traces at a time.")
    places = np.empty(len(codes), dtype=np.intp)
    bounds = np.append(0, np.cumsum(np.bincount(codes)))
    _deal_rows(codes, bounds.copy(), places)
    return np.arange(len(bounds) - 1), bounds, places


def sort_by_time(ticks: Any, bounds: Integers) -> Integers:
    """Return the order that sorts each trace."""
    ticks, order = read_only(ticks), np.arange(len(ticks))
    # Often only a few rows are out of place.
    if _insert(ticks, bounds, order, len(ticks) // 4):
        return order
    # NumPy sorts numbers several times as fast as it finds their order. So each row's
    # number goes into the low bits of a rounded time, and insertion does the rest.
    row_bits = len(ticks).bit_length()
    _pack_keys(ticks, bounds, row_bits, 62 - row_bits - len(bounds).bit_length(), order)
    order.sort()
    order &= (1 << row_bits) - 1
    _insert(ticks, bounds, order, np.iinfo(np.intp).max)
    return order


@kernel
def _pack_keys(
    ticks: Any, bounds: Integers, row_bits: int, time_bits: int, keys: Integers
) -> None:
    for trace in range(len(bounds) - 1):
        first, stop = bounds[trace], bounds[trace + 1]
        part, room = ticks[first:stop], keys[first:stop]
        low, high = np.inf, -np.inf
        for tick in part:
            low, high = min(low, tick), max(high, tick)
        scale = (2.0**time_bits - 1) / (high - low) / 2 if high > low else 0.0
        for k in range(len(part)):
            rounded = (trace << time_bits) + int((part[k] - low) * scale)
            room[k] = (rounded << row_bits) + first + k


@kernel
def _insert(ticks: Any, bounds: Integers, order: Integers, most_moves: int) -> bool:
    """Sort each trace by insertion; give up if that takes too many moves."""
    for trace in range(len(bounds) - 1):
        rows = order[bounds[trace] : bounds[trace + 1]]
        for i in range(len(rows)):
            k, row = i, rows[i]
            while k > 0 and ticks[np.uintp(rows[k - 1])] > ticks[np.uintp(row)]:
                rows[k] = rows[k - 1]
                k -= 1
            rows[k] = row
            most_moves -= i - k
            if most_moves < 0:
                return False
    return True


def scatter(columns: list[Any], places: Integers) -> list[Any]:
    """Put the rows of 8-byte columns in their places; a first column numbers them.

    Whole rows are written at once, since each write misses the cache.
    """
    table = np.empty((len(places), 1 + len(columns)), dtype=np.int64)
    _scatter(tuple(read_only(c).view(np.int64) for c in columns), places, table)
    return [
        table[:, 0],
        *(table[:, 1 + k].view(c.dtype) for k, c in enumerate(columns)),
    ]


@kernel
def _scatter(columns: tuple[Any, ...], places: Integers, table: Any) -> None:
    for row in range(len(places)):
        place = np.uintp(places[row])
        table[place, 0] = row
        for k in range(len(columns)):
            table[place, 1 + k] = columns[k][row]


@kernel
def _deal_rows(codes: Integers, free: Integers, places: Integers) -> None:
    """Find each row's place by counting: linear, where a stable sort is not."""
    for row in range(len(codes)):
        places[row] = free[codes[row]]
        free[codes[row]] += 1


@kernel
def measure_times(
    ticks: Any,
    bounds: Integers,
    per_second: float,
    max_gap: float,
    time: Floats,
    joined: Flags,
) -> bool:
    """Fill in `Events.time` and `Events.joined`; give up if a trace is not sorted."""
    for trace in range(len(bounds) - 1):
        part = slice(bounds[trace], bounds[trace + 1])
        clock, seconds, follows = ticks[part], time[part], joined[part]
        origin, n_early = clock[0], 0
        for k in range(len(clock)):
            seconds[k] = (clock[k] - origin) / per_second
        follows[0] = False
        for k in range(len(clock) - 1):
            interval = seconds[k + 1] - seconds[k]
            follows[k + 1] = interval <= max_gap
            n_early += interval < 0
        if n_early:
            return False
    return True


def break_ties(events: Events, accuracy: Floats | None = None) -> Integers:
    """Order events of equal time by position, so that row order never matters.

    The nearest to the event before them comes first, as it would along a route.
    ``accuracy`` is reordered too. Return the events whose time the next one has.
    """
    time, position, joined = events
    ties = np.flatnonzero((time[1:] == time[:-1]) & joined[1:])
    if len(ties):
        _sort_ties(position, time[:0] if accuracy is None else accuracy, joined, ties)
    return ties


@helper
def _swap_if_farther(
    position: Floats, accuracy: Floats, i: int, j: int, previous: int
) -> bool:
    """Put two events in order, and tell whether they moved."""
    excess = 0.0
    if previous >= 0:
        excess = distance2(position, i, position, previous)
        excess -= distance2(position, j, position, previous)
    axis = position.shape[1]
    while excess == 0 and axis > 0:
        axis -= 1
        excess = position[i, axis] - position[j, axis]
    swaps = excess > 0
    # Chosen without a branch, which would be mispredicted half of the time.
    low, high = np.uintp(i + swaps * (j - i)), np.uintp(j - swaps * (j - i))
    for axis in range(position.shape[1]):
        position[i, axis], position[j, axis] = position[low, axis], position[high, axis]
    if len(accuracy):
        accuracy[i], accuracy[j] = accuracy[low], accuracy[high]
    return swaps


@kernel
def _sort_ties(
    position: Floats, accuracy: Floats, joined: Flags, ties: Integers
) -> None:
    """Sort each run of ``ties``, the events with the same time as the next one.

    With numpy.lexsort, find_stays takes twice as long if a sixth of the times tie.
    """
    first, last = 0, -2
    for k, tie in enumerate(ties):
        first, last = first if tie == last + 1 else tie, tie
        previous = first - 1 if joined[first] else -1
        # Shell's passes bring a long run near its order, so it is not quadratic.
        gap = size = 0
        is_long = ties[min(k + _LONG_RUN, len(ties) - 1)] == tie + _LONG_RUN
        if (tie == first) & is_long:
            while k + size < len(ties) and ties[k + size] == tie + size:
                size += 1
            gap = size // 5 | 1
        while gap > 1:
            for i in range(first, first + size + 1 - gap):
                while i >= first and _swap_if_farther(
                    position, accuracy, i, i + gap, previous
                ):
                    i -= gap
            gap = gap // 5 | 1
        i = tie
        while _swap_if_farther(position, accuracy, i, i + 1, previous) & (i > first):
            i -= 1
