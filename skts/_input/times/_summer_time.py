"""The hours that local clocks repeat and skip, as summer time ends and begins."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from skts._input.times._reading import Times
from skts._utils.types import Flags, Floats, Integers

# Between them, they change their clocks at the same local hours as nearly all others.
_ZONES = (
    *("Europe/London", "Europe/Berlin", "Europe/Athens", "Africa/Cairo"),
    *("America/New_York", "America/Mexico_City", "America/Santiago"),
    *("America/Sao_Paulo", "Australia/Sydney", "Asia/Jerusalem"),
)
_HOUR = np.timedelta64(1, "h")
_NIGHT_HOURS = np.arange(-1, 4) * _HOUR
_SAMPLE, _BLOCK, _STRIDE = 1000, 2**15, 11  # rows
_FEWEST_ROWS = 4  # of a series, in that hour
_CROWD = 10  # series, whose rows together come at a steady rate
_LATE, _LATEST = 5, 0.25  # usual intervals and hours, by which a silence may be longer


def check_clock_changes(
    times: Times, series_of: Callable[[Integers], Integers] = np.zeros_like
) -> None:
    """Refuse times with no zone that repeat or skip such an hour.

    ``series_of`` tells whose some rows are.
    """
    dtype = times.values.dtype
    if not isinstance(dtype, np.dtype) or dtype.kind != "M":
        return
    clock = times.values.to_numpy()
    if not (clock[:_SAMPLE] > clock[:_SAMPLE].astype("M8[h]")).any():
        return  # hourly rows are in the right order as they stand
    for start, rows, hours in _rows_near_changes(clock):
        is_empty = not ((hours >= 0) & (hours < 1)).any()
        is_seen = _is_skipped if is_empty else _is_doubled
        # Spring can only skip an hour, and autumn only repeat one.
        rules = (True, "NaT") if is_empty else ("NaT", "shift_forward")
        if is_seen(hours, series_of(rows)) and _are_undefined([start], *rules)[0]:
            change = "skips" if is_empty else "goes twice through"
            raise ValueError(
                f"Column {times.values.name!r} {change} the hour from "
                f"{pd.Timestamp(start)}, as local clocks do for summer time. "
                "Give the times their zone with tz_localize(zone, ambiguous='infer'), "
                "or with tz_localize('UTC') if they are right."
            )


def _rows_near_changes(clock: Any) -> Iterator[tuple[Any, Integers, Floats]]:
    """Yield each hour that some zone changes, the rows near it, and their hours."""
    sample = clock[:: len(clock) // _SAMPLE + 1]
    years = np.unique(sample.astype("M8[Y]"))
    starts = np.concatenate([_changed_hours(str(year)) for year in years])
    if not len(starts):
        return
    # A table of the hours spares a pass over the rows for each change of clocks.
    origin = starts[0] - 2 * _HOUR
    places = (starts - origin) // _HOUR
    is_near = np.zeros(places[-1] + 3, dtype=bool)
    is_near[places[:, None] + [-1, 0, 1]] = True
    zero, one = np.array([origin, origin + _HOUR], clock.dtype).view(np.int64)
    ticks, step = clock.view(np.int64), one - zero

    def are_near(some: Integers) -> Flags:
        return is_near.take((some - zero) // step, mode="clip")

    # A glance at every few rows of a large table rules most of them out.
    is_large = len(ticks) > _BLOCK * _STRIDE
    if is_large and not are_near(ticks[::_STRIDE]).any():
        return
    blocks = np.split(ticks, range(_BLOCK, len(ticks), _BLOCK))
    rows = np.flatnonzero(np.concatenate([*map(are_near, blocks)]))
    hours = (ticks[rows] - zero) / step
    busy = np.bincount(hours.astype(int), minlength=len(is_near))
    for k in np.flatnonzero(busy[places] + busy[places - 1] >= _FEWEST_ROWS):
        is_close = (hours >= places[k] - 1) & (hours < places[k] + 2)
        yield starts[k], rows[is_close], hours[is_close] - places[k]


@functools.cache
def _changed_hours(year: str) -> Any:
    if not re.fullmatch(r"(19|20)\d\d", year):  # a missing or a stray date
        return np.empty(0, "M8[h]")
    days = np.arange(np.datetime64(year), np.datetime64(year) + 1, dtype="M8[D]")
    hours = (days[:, None] + _NIGHT_HOURS).ravel()
    return hours[_are_undefined(hours, "NaT", "NaT")]


def _are_undefined(hours: Any, ambiguous: Any, nonexistent: str) -> Flags:
    """Mark the hours that some zone cannot place, by these rules of ``tz_localize``."""
    local = pd.DatetimeIndex(hours)
    times = (local.tz_localize(zone, ambiguous, nonexistent) for zone in _ZONES)
    return np.any([one.isna() for one in times], axis=0)


def _is_skipped(hours: Floats, owners: Integers) -> bool:
    """Tell whether loggers that were running miss just that hour, and no more."""
    order = np.lexsort([hours, owners])
    steps = np.diff(hours[order])[np.diff(owners[order]) == 0]
    across, usual = steps[steps >= 1], steps[(steps > 0) & (steps < 1)]
    if not len(across) or len(usual) < 2 * _FEWEST_ROWS:
        return False
    return bool(np.median(across) - 1 < min(_LATE * usual.mean(), _LATEST))


def _is_doubled(hours: Floats, owners: Integers) -> bool:
    """Judge the rows from an hour before to an hour after, timed from its start."""
    before, after = np.count_nonzero(hours < 0), np.count_nonzero(hours >= 1)
    during = len(hours) - before - after
    if (owners[1:] < owners[:-1]).any():
        order = np.argsort(owners, kind="stable")
        hours, owners = hours[order], owners[order]
    same = owners[1:] == owners[:-1]
    n_series = len(owners) - np.count_nonzero(same)
    if during < _FEWEST_ROWS * n_series:
        return False
    # In any order, there are twice the usual rows; from erratic loggers, by chance too.
    is_level = abs(before - after) <= before / 10
    is_twice = is_level and abs(during - 2 * before) <= before / 5
    if is_twice and (n_series >= _CROWD or _is_steady(hours, owners)):
        return True
    # In the order logged, the clock steps back once, across most of the hour.
    back = np.flatnonzero(same & (hours[1:] < hours[:-1]))
    earlier, later = hours[back + 1], hours[back]
    is_fold = (later - earlier > 0.5) & (earlier >= 0) & (later < 1)
    return bool(len(back) < 2 * is_fold.sum())


def _is_steady(hours: Floats, owners: Integers) -> bool:
    """Tell whether, outside the hour, most intervals are about as long as the last."""
    outside = (hours < 0) | (hours >= 1)
    closed_up = (hours - (hours >= 1))[outside]
    steps = np.diff(closed_up[np.lexsort([closed_up, owners[outside]])])
    is_alike = np.abs(np.diff(steps)) < steps[1:] / 3
    return bool(2 * is_alike.sum() > len(is_alike))
