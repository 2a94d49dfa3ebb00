"""Holding a device in place through the silences in which it evidently rested.

A phone stops logging when it stops moving, and wakes some way down the road. Its
last fix is repeated until it must have left, so that any method sees the stay.
"""

import math
from typing import NamedTuple

import numpy as np

from skts._utils.jit import helper, kernel
from skts._utils.types import Flags, Floats, Integers
from skts.stays._detection._editing import Selection, copy_events
from skts.stays._traces._events import Events, Rules, copy_row, distance, distance2

# The pace beside a silence is measured over so many seconds, or until the device has
# covered the radius. If that takes longer than the second figure, it is at rest.
_WINDOW, _LONGEST_WINDOW = 300.0, 1200.0
_MOST_EVENTS = 4000  # in a window, so that a clock that stands still costs no more
_WALK, RIDE = 1.0, 3.0  # metres a second; noise can fake the first, not the second
_SAME_SPOT = 50.0  # metres, by which two fixes of a resting receiver may differ

# Two signs show rest. The silence is crossed this many times more slowly than the
# travel beside it, as a tunnel or a flight is not; by the second figure, plainly so.
_SLOWER, _PLAINLY_SLOWER = 2.5, 5.0
# And it is out of character, as a sparse logger's is not: so many times longer than
# three in four of the intervals around it, or by the last figure than half of them.
_ODD_FACTOR, _STRANGE_FACTOR, _UNIQUE_FACTOR = 2.5, 8.0, 40.0
_USUAL, _ODD, _STRANGE, _UNIQUE = range(4)
_N_NEIGHBOURS = 24  # events on each side
_GLANCE = 4  # events on each side, which show at once that there was no ride

# A phone wakes within so many metres, or farther if it averaged no more than this pace,
# or within so many seconds of travel from where it was seen to stop.
_NEARBY, _CREEPING, _WAKING_TIME = 5000.0, 0.5, 600.0
_DETOUR = 1.25  # the length of a route, over that of the straight line


class Holds(NamedTuple):
    """Silences that were spent at rest, an entry each."""

    #: The event after the silence.
    after: Integers
    #: The event to repeat: the one before it, or that one if the device arrived.
    source: Integers
    n_copies: Integers
    seconds: Floats

    def origin(self, rows: Integers) -> Integers:
        """Return, for rows that count copies, the same event or the next real one."""
        n_before = np.append(0, np.cumsum(self.n_copies))
        hold = np.searchsorted(self.after + n_before[1:], rows, side="right")
        limit = np.append(self.after, np.iinfo(np.intp).max)
        return np.minimum(rows - n_before[hold], limit[hold])


def hold_silences(kept: Selection, rules: Rules) -> tuple[Events, Holds]:
    """Return the events, with copies of a fix spread over each rest in silence."""
    events = kept.events
    is_silent = events.joined.copy()
    _flag_silences(events.time, min(_WINDOW, rules.min_duration / 2), is_silent)
    silences = np.flatnonzero(is_silent)
    after, source, n_copies = np.empty((3, len(silences)), dtype=np.intp)
    holds = Holds(after, source, n_copies, np.empty(len(silences)))
    if len(silences) == 0:
        return events, holds
    n_holds = _find_holds(events, events.stretches(), silences, rules, holds)
    holds = Holds._make(field[:n_holds] for field in holds)
    if n_holds == 0:
        return events, holds
    filled = kept.make_room(holds.n_copies.sum())
    _fill(events, holds, filled)
    return filled, holds


@kernel
def _flag_silences(time: Floats, shortest: float, is_silent: Flags) -> None:
    for i in range(len(time) - 1):
        is_silent[i + 1] &= time[i + 1] - time[i] >= shortest


@helper
def look_beside(
    events: Events, end: int, step: int, radius: float
) -> tuple[int, float]:
    """Return an event before or after ``end``, and the pace to it, or 0 at rest."""
    time, position, joined = events
    i, square, seconds = end, 0.0, 0.0
    while 0 <= i + step < len(time) and joined[max(i, i + step)]:
        # The next interval may be another silence, which would dilute the pace.
        has_pace = seconds > 0 and square > radius**2
        if has_pace and max(seconds, abs(time[i + step] - time[i])) >= _WINDOW:
            break
        if seconds >= _LONGEST_WINDOW or abs(i - end) >= _MOST_EVENTS:
            break
        i += step
        square = distance2(position, i, position, end)
        seconds = abs(time[i] - time[end])
    # Over less than the window, noise would pass for speed.
    return i, math.sqrt(square) / max(seconds, _WINDOW) if square > radius**2 else 0.0


@helper
def _strangeness(near: Floats, silence: float) -> int:
    """Tell how far a silence is out of character for the times around it."""
    n = n_odd = n_strange = n_unique = -1  # the silence itself is among them
    for k in range(len(near) - 1):
        interval = near[k + 1] - near[k]
        n += interval > 0
        n_odd += interval > silence / _ODD_FACTOR
        n_strange += interval > silence / _STRANGE_FACTOR
        n_unique += interval > silence / _UNIQUE_FACTOR
    if n == 0:
        return _USUAL
    if 2 * n_unique <= n:
        return _UNIQUE
    return (4 * n_odd <= n) + (4 * n_strange <= n)


@helper
def _needed_strangeness(
    silence: float, metres: float, arriving: float, leaving: float
) -> int:
    """Ask less of a silence's length, the more the pace across it shows rest."""
    pace, has_stopped = max(arriving, leaving), arriving < _WALK
    slower = (pace or _WALK) * silence / metres
    farthest = max(_NEARBY, _CREEPING * silence, has_stopped * _WAKING_TIME * leaving)
    if slower < _SLOWER or metres > farthest:
        return _UNIQUE + 1
    if pace > RIDE and slower > _PLAINLY_SLOWER:
        return _ODD
    return _STRANGE if leaving else _UNIQUE


@helper
def _hold(
    events: Events, after: int, strangeness: int, rules: Rules, holds: Holds, h: int
) -> bool:
    """Tell whether the device rested in a silence, and if so fill in a hold."""
    time, position, _ = events
    before = after - 1
    silence, metres = time[after] - time[before], distance(position, before, after)
    earlier, arriving = look_beside(events, before, -1, rules.radius)
    later, leaving = look_beside(events, after, 1, rules.radius)
    # A box needs no help to span a silence inside a stay, or at the same spot.
    if (
        max(arriving, leaving) < _WALK
        and distance(position, earlier, later) < rules.radius
    ):
        return False
    if metres < _SAME_SPOT and (
        silence < _WINDOW or min(arriving, leaving) < _WALK / 2
    ):
        return False
    if strangeness < _needed_strangeness(silence, metres, arriving, leaving):
        return False

    # A ride that is lost from view, and next seen at rest, ended in the silence.
    is_arrival = (
        leaving == 0
        and time[later] - time[after] >= _WINDOW
        and arriving > RIDE
        and distance(position, before - 1, before)
        > RIDE * (time[before] - time[before - 1])
    )
    speed = arriving if is_arrival else max(leaving, _WALK)
    holds.after[h], holds.source[h] = after, after if is_arrival else before
    holds.n_copies[h] = later - earlier  # enough to outweigh the way in and out
    holds.seconds[h] = silence - max(_DETOUR * metres / speed, 1.0)
    return bool(holds.seconds[h] > 0)


@kernel
def _find_holds(
    events: Events, stretches: Integers, silences: Integers, rules: Rules, holds: Holds
) -> int:
    time, position, _ = events
    n_holds = s = 0
    for after in silences:
        while stretches[s + 1] <= after:
            s += 1
        first, stop = stretches[s], stretches[s + 1]
        # A sparse logger has odd silences all the time, but seldom beside a ride.
        earlier, later = max(after - 1 - _GLANCE, first), min(after + _GLANCE, stop - 1)
        moved = max(
            distance2(position, earlier, position, after - 1),
            distance2(position, after, position, later),
        )
        near = time[
            max(after - _N_NEIGHBOURS - 1, first) : min(after + _N_NEIGHBOURS, stop)
        ]
        strangeness = _strangeness(near, time[after] - time[after - 1])
        if strangeness + (moved > (RIDE * _WINDOW / 2) ** 2) > _ODD:
            n_holds += _hold(events, after, strangeness, rules, holds, n_holds)
    return n_holds


@kernel
def _fill(events: Events, holds: Holds, filled: Events) -> None:
    first = size = 0
    for h, after in enumerate(holds.after):
        size = copy_events(events, first, after, filled, size)
        is_arrival, n_copies = holds.source[h] == after, holds.n_copies[h]
        # The event before has moved, and its old row may be written over.
        source, row = (events, after) if is_arrival else (filled, size - 1)
        for k in range(n_copies):
            share = k / n_copies - 1 if is_arrival else (k + 1) / n_copies
            # Whole seconds, which the user's clock can show.
            filled.time[size] = source.time[row] + int(share * holds.seconds[h])
            filled.joined[size] = True
            copy_row(source.position, row, filled.position, size)
            size += 1
        first = after
    copy_events(events, first, len(events.time), filled, size)
