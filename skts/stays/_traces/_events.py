"""What every stay method works on: sorted events, and the rules of a stay."""

import math
from typing import Any, NamedTuple

import numpy as np

from skts._utils.jit import helper, kernel
from skts._utils.types import Flags, Floats, Integers

#: Metres. A longer step than the first is more than noise, and than the second surely.
JUMP, LEAST_LEAP = 500.0, 1000.0
# Mean speeds in metres a second. A flight needs time: so much more for each second.
_FASTEST_GROUND, FASTEST_FLIGHT, _TAKE_OFF = 60.0, 350.0, 0.2


class Events(NamedTuple):
    """Whole traces laid end to end, each sorted by time."""

    #: Seconds since the first event of the trace.
    time: Floats
    #: Metres, a row per event.
    position: Floats
    #: False at the start of a trace and after a silence longer than ``max_gap``.
    joined: Flags

    def empty(self, size: int) -> "Events":
        """Make room for events like these."""
        return Events._make(np.empty((size, *a.shape[1:]), a.dtype) for a in self)

    def select(self, part: slice) -> "Events":
        """Return a view of some events."""
        return Events(self.time[part], self.position[part], self.joined[part])

    def stretches(self) -> Integers:
        """Return the bounds of the stretches within which events are joined."""
        return np.append(np.flatnonzero(~self.joined), len(self.joined))


class Rules(NamedTuple):
    """The definition of a stay, in seconds and metres."""

    min_duration: float
    radius: float
    min_points: int
    max_gap: float
    hold_silences: bool = False


@helper
def distance2(a: Floats, i: Any, b: Floats, j: Any) -> float:
    """Return the squared distance between the rows ``a[i]`` and ``b[j]``."""
    return _distance2(a, np.uintp(i), b, np.uintp(j))


@helper
def _distance2(a: Floats, i: Any, b: Floats, j: Any) -> float:
    # Unsigned indices spare numba its test for negative ones.
    if a.shape[1] == 3:  # degrees; twice as fast as the loop
        x, y, z = a[i, 0] - b[j, 0], a[i, 1] - b[j, 1], a[i, 2] - b[j, 2]
        return x * x + y * y + z * z
    total = 0.0
    for axis in range(a.shape[1]):
        step = a[i, axis] - b[j, axis]
        total += step * step
    return total


@helper
def distance(position: Floats, i: int, j: int) -> float:
    """Return the distance between two events."""
    return math.sqrt(distance2(position, i, position, j))


@helper
def fastest_speed(seconds: float) -> float:
    """Return the highest mean speed that any vehicle has over so long."""
    return max(_FASTEST_GROUND, min(_TAKE_OFF * seconds, FASTEST_FLIGHT))


def find_jumps(events: Events, rules: Rules) -> Integers:
    """Return the events that lie further from the one before than noise explains."""
    is_jump = events.joined.copy()
    _flag_jumps(events.position, min(rules.radius, JUMP), is_jump)
    return np.flatnonzero(is_jump)


@kernel
def _flag_jumps(position: Floats, metres: float, is_jump: Flags) -> None:
    flags = is_jump[1:]
    for i in range(len(flags)):
        flags[i] &= distance2(position, i, position, i + 1) > metres**2


@helper
def copy_row(source: Floats, i: int, target: Floats, j: int) -> None:
    """Set ``target[j]`` to ``source[i]``."""
    if source.shape[1] == 3:
        x, y, z = source[i, 0], source[i, 1], source[i, 2]
        target[j, 0], target[j, 1], target[j, 2] = x, y, z
        return
    for axis in range(source.shape[1]):
        target[j, axis] = source[i, axis]


@helper
def blend_row(source: Floats, i: int, target: Floats, j: int, weight: float) -> None:
    """Move ``target[j]`` a share of the way to ``source[i]``."""
    for axis in range(source.shape[1]):
        target[j, axis] += weight * (source[i, axis] - target[j, axis])


@helper
def is_long_enough(time: Floats, first: int, stop: int, rules: Rules) -> bool:
    """Tell whether a span has the duration and the events that a stay needs."""
    return (
        stop - first >= rules.min_points
        and time[stop - 1] - time[first] >= rules.min_duration
    )


def admit_spans(events: Events, spans: Integers, rules: Rules) -> Integers:
    """Make any method's ``(first, stop)`` rows keep the promises of a stay.

    Spans come out in order, apart and long enough, and events with the same
    time are all in or all out.
    """
    spans = spans[np.argsort(spans[:, 0], kind="stable")]
    return spans[: _admit(events, spans, rules)]


@kernel
def _admit(events: Events, spans: Integers, rules: Rules) -> int:
    time, _, joined = events
    n_admitted = taken = 0
    for row in range(len(spans)):
        first, stop = max(spans[row, 0], taken), spans[row, 1]
        if first >= stop:
            continue
        while joined[first] and time[first - 1] == time[first]:
            first -= 1
        while stop < len(time) and joined[stop] and time[stop] == time[stop - 1]:
            stop += 1
        if is_long_enough(time, first, stop, rules):
            spans[n_admitted, 0], spans[n_admitted, 1] = first, stop
            n_admitted += 1
            taken = stop
    return n_admitted
