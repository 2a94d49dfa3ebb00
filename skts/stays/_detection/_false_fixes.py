"""Finding the fixes that cannot be where the device was."""

import numpy as np

from skts._utils.jit import helper, kernel
from skts._utils.types import Floats, Integers
from skts.stays._detection._silences import RIDE, look_beside
from skts.stays._traces._earth import EQUATORIAL_RADIUS
from skts.stays._traces._events import (
    FASTEST_FLIGHT,
    LEAST_LEAP,
    Events,
    Rules,
    distance,
    distance2,
    fastest_speed,
)

_LONGEST_SPIKE = 3  # events
_LEAST_LEAP_RADII = 4  # noise explains any less
_SPEEDING_UP = 3.0  # times the speed of the step before or after, which is possible too
_JOURNEY = 30.0  # metres a second: nobody goes somewhere for less time than that takes
_MOST_SPOTS = 4  # between which one run of false fixes hops


def find_null_island(events: Events) -> Integers:
    """Find latitude 0, longitude 0, which is how loggers write "no position"."""
    position = events.position
    if not _reaches_null_island(position):
        return np.empty(0, dtype=np.intp)
    return np.flatnonzero((position == [EQUATORIAL_RADIUS, 0, 0]).all(axis=1))


def long_jumps(events: Events, jumps: Integers, rules: Rules) -> Integers:
    """Keep the jumps of more than two radii, which alone can lead to a false fix."""
    kept = np.empty_like(jumps)
    return kept[: _keep_longer(events.position, jumps, 2 * rules.radius, kept)]


def find_spikes(events: Events, jumps: Integers, rules: Rules) -> Integers:
    """Find up to a few fixes in a row that jump far off the path and straight back."""
    rows = np.empty(len(events.time), dtype=np.intp)
    return rows[: _find_spikes(events, jumps, rules, rows)]


def find_unreachable(events: Events, jumps: Integers, rules: Rules) -> Integers:
    """Find, at each jump that is impossible, the run of fixes that is to blame."""
    noise = max(LEAST_LEAP, _LEAST_LEAP_RADII * rules.radius)
    rows = np.empty(len(events.time), dtype=np.intp)
    # Two steps, since the second is slow to compile and tidy traces never need it.
    jumps = jumps[: _keep_impossible(events, jumps, noise)]
    return rows[: _blame_all(events, jumps, noise, rules, rows) if len(jumps) else 0]


@kernel
def _reaches_null_island(position: Floats) -> bool:
    n, flat = 0, position.flat
    for i in range(position.size if position.shape[1] == 3 else 0):
        n += flat[i] == EQUATORIAL_RADIUS
    return n > 0


@kernel
def _keep_longer(position: Floats, jumps: Integers, least: float, out: Integers) -> int:
    n = 0
    for after in jumps:
        out[n] = after
        n += distance2(position, after - 1, position, after) > least**2
    return n


@helper
def _is_spike(events: Events, first: int, after: int, rules: Rules) -> bool:
    time, position, _ = events
    direct = distance2(position, first - 1, position, after)
    detour = max((2 * rules.radius) ** 2, 2 * direct)
    for i in range(first, after):
        away = min(
            distance2(position, i, position, first - 1),
            distance2(position, i, position, after),
        )
        if away <= detour:
            return False
        # Events that agree with each other could be a stay or a trip.
        agrees = i > first and distance2(position, i, position, i - 1) < away
        if agrees and (
            after - first > 2 or time[i] - time[i - 1] >= rules.min_duration
        ):
            return False
    return True


@kernel
def _find_spikes(events: Events, jumps: Integers, rules: Rules, rows: Integers) -> int:
    n = resume = 0
    for k in range(len(jumps)):
        first = jumps[k]
        # The way back is a jump too.
        for after in jumps[k + 1 : k + 1 + _LONGEST_SPIKE]:
            if first <= resume or after > first + _LONGEST_SPIKE:
                break
            if (
                events.joined[first + 1]
                and events.joined[after - 1]
                and _is_spike(events, first, after, rules)
            ):
                for i in range(first, after):
                    rows[n] = i
                    n += 1
                resume = after
    return n


@helper
def _is_impossible(events: Events, i: int, j: int, noise: float) -> bool:
    """Tell whether no vehicle gets from one event to a later one."""
    time, position, joined = events
    metres, seconds = distance(position, i, j) - noise, time[j] - time[i]
    if metres <= fastest_speed(seconds) * seconds:
        return False
    # A fast train or an aircraft is fast before or after the step too.
    for other in (i, j + 1):
        if other < len(time) and joined[other]:
            interval = time[other] - time[other - 1]
            speed = distance(position, other - 1, other) / interval
            if speed <= FASTEST_FLIGHT and metres < _SPEEDING_UP * speed * seconds:
                return False
    return True


@helper
def _end_of_spot(
    events: Events, start: int, limit: int, noise: float, pause: float
) -> int:
    """Walk towards ``limit`` while events are near ``start`` and never pause."""
    time, position, joined = events
    i, step = start, 1 if limit > start else -1
    while (
        i != limit
        and joined[max(i, i + step)]
        and abs(time[i + step] - time[i]) < pause
        and distance2(position, start, position, i + step) <= (noise / 2) ** 2
    ):
        i += step
    return i


@helper
def _end_of_false_run(events: Events, before: int, noise: float) -> tuple[int, bool]:
    """Follow the fixes after an impossible jump, while they could all be false.

    Return the last, or ``before`` if the device carried on from there, and
    whether the trace then picks up again where it could have been.
    """
    time, position, joined = events
    jump, last, found = distance(position, before, before + 1), before, before
    for _spot in range(_MOST_SPOTS):
        last = _end_of_spot(events, last + 1, len(time) - 1, noise, np.inf)
        if last + 1 == len(time) or not joined[last + 1]:
            if found == before and time[last] - time[before] < jump / _JOURNEY:
                return last, False
            break
        jumps_on = _is_impossible(events, last, last + 1, noise)
        if not _is_impossible(events, before, last + 1, noise):
            direct = distance(position, before, last + 1)
            if direct < jump / 2:
                return last, True
            if jumps_on and found == before and direct < jump:
                found = last
        if not jumps_on:
            break
    return found, found > before


@helper
def _blame(
    events: Events, after: int, earliest: int, noise: float, rules: Rules
) -> tuple[int, int]:
    """Return the span of the false fixes, on one side of an impossible jump."""
    time, position, joined = events
    before = after - 1
    jump = distance(position, before, after)
    last, picks_up = _end_of_false_run(events, before, noise)

    # The spot before the jump is in doubt if it was brief, and the device was at
    # the other side just before, or had given no fix, as with one that was cached.
    first = _end_of_spot(events, before, earliest, noise, rules.min_duration)
    seconds = time[before] - time[first]
    is_detour = (
        first > earliest
        and joined[first]
        and distance(position, first - 1, after) < jump / 2
    )
    is_cached = not joined[first] or (
        seconds < rules.min_duration <= time[first] - time[first - 1]
    )
    is_shorter = last == before or after - first < last - before
    is_in_doubt = seconds < jump / _JOURNEY and (
        is_detour or (is_cached and is_shorter)
    )
    # A run that the trace comes back from outweighs all but a spike.
    if is_in_doubt and not (picks_up and after - first > _LONGEST_SPIKE):
        return first, after
    if last > before:
        return after, last + 1

    # Or the position went stale on a ride, from when the device must have left.
    speed, stale = look_beside(events, after, 1, rules.radius)[1], after
    if speed > RIDE:
        left = time[after] - jump / max(speed, _JOURNEY / 2)
        while stale > first and time[stale - 1] > left:
            stale -= 1
    return stale, after


@kernel
def _keep_impossible(events: Events, jumps: Integers, noise: float) -> int:
    n = 0
    for after in jumps:
        if _is_impossible(events, after - 1, after, noise):
            jumps[n] = after
            n += 1
    return n


@kernel
def _blame_all(
    events: Events, jumps: Integers, noise: float, rules: Rules, rows: Integers
) -> int:
    n = settled = 0  # no run reaches back past the last jump that was settled
    for after in jumps:
        if after > settled:
            first, settled = _blame(events, after, settled, noise, rules)
            for i in range(first, settled):
                rows[n] = i
                n += 1
    return n
