"""Telling home and work from the local hours that are spent at each place."""

import datetime
from typing import Any

import numpy as np

from skts._input.times import Times
from skts._utils.types import Floats, Integers
from skts.stays._traces._intervals import Intervals

_DAY, _HOUR = np.divmod(np.arange(7 * 24), 24)  # of each hour in a week, from Monday
_IS_NIGHT = (_HOUR >= 22) | (_HOUR < 6)
_IS_WORKING = (_HOUR >= 9) & (_HOUR < 17) & (_DAY < 5)
_FIRST_MONDAY = 4 * 24  # hours after the start of 1970
_FEWEST_HOURS = 3.0  # less is an evening out, or an errand
_LEAST_WORK = 1 / 6  # of the working hours in stays: a day a week, but not a daily gym


def find_home_and_work(
    stays: Intervals,
    place: Integers,
    trace: Integers,
    longitude: Floats | None,
    tz: Any,
) -> Any:
    """Return "home", "work" or None for each place, given each stay's and its trace."""
    roles = np.full(len(trace), None)
    if not len(trace) or (offset := _utc_offset(stays.starts, longitude, tz)) is None:
        return roles
    start, end = ((t + offset) / 3600 - _FIRST_MONDAY for t in (stays.start, stays.end))
    night, working = (
        np.bincount(place, _hours_until(end, hours) - _hours_until(start, hours))
        for hours in (_IS_NIGHT, _IS_WORKING)
    )
    home = _longest(trace, night)
    roles[home] = "home"
    working[working < _LEAST_WORK * np.bincount(trace, working)[trace]] = 0
    working[home] = 0
    roles[_longest(trace, working)] = "work"
    return roles


def _utc_offset(starts: Times, longitude: Floats | None, tz: Any) -> Any:
    """Return the seconds to add for local time, or None if the times are no dates."""
    if (dates := starts.dates()) is None:
        return None
    if dates.tz is None:
        if starts.values.dtype.kind == "M":
            return 0
        dates = dates.tz_localize(datetime.UTC)  # Unix times
    if tz is None and str(dates.tz) in ("UTC", "Etc/UTC") and longitude is not None:
        return 86400 * ((longitude / 360 + 0.5) % 1 - 0.5)  # by the sun
    local = dates if tz is None else dates.tz_convert(tz)
    return (local.tz_localize(None) - dates.tz_convert(None)).total_seconds().to_numpy()


def _hours_until(hours: Floats, counts: Any) -> Floats:
    """Count the chosen hours of the week that lie between a Monday and each time."""
    so_far = np.append(0, np.cumsum(counts))
    weeks, rest = np.divmod(hours, len(counts))
    return weeks * so_far[-1] + np.interp(rest, np.arange(len(so_far)), so_far)


def _longest(trace: Integers, hours: Any) -> Integers:
    """Return each trace's place with the most hours, if they are enough."""
    hours = hours.round(6)  # so that the earlier of two equal places wins
    order = np.lexsort([-hours, trace])
    best = order[np.diff(trace[order], prepend=-1) > 0]
    return best[hours[best] >= _FEWEST_HOURS]
