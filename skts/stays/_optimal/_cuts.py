"""Where the optimal partition may cut a trace."""

import numpy as np

from skts._utils.jit import helper, kernel
from skts._utils.types import Flags, Floats, Integers
from skts.stays._traces._events import Events, Rules, blend_row, copy_row, distance2

#: Cuts are at least ``min_duration / RESOLUTION`` apart.
RESOLUTION = 40
# A block has so many events, and lasts this share of min_duration, to average noise.
_BLOCK_EVENTS, _BLOCK_DURATION = 8, 0.25
# At rest, its events are within so many radii of its mean, and that of the place's.
_CALM, _NEAR = 1.5, 0.5
_PLACE, _BLOCK = 0, 1  # rows of the scratch array of mean positions


def allowed_cuts(events: Events, rules: Rules) -> Integers:
    """Return the events before which a piece may start, and the number of events.

    That is every event, but for those that follow a cut very closely and those
    deep inside a stretch where the device plainly rests.
    """
    is_cut = np.ones(len(events.time) + 1, dtype=bool)
    _thin_cuts(events, rules, is_cut, np.empty((2, events.position.shape[1])))
    return np.flatnonzero(is_cut)


@helper
def _read_block(
    events: Events, first: int, rules: Rules, means: Floats
) -> tuple[int, bool]:
    """Average the next few events; return their end, and whether all are near."""
    time, position, joined = events
    stop = first + 1
    while stop < len(time) and joined[stop]:
        is_long = time[stop - 1] - time[first] >= _BLOCK_DURATION * rules.min_duration
        if is_long and stop - first >= _BLOCK_EVENTS:
            break
        stop += 1
    for axis in range(position.shape[1]):
        total = 0.0
        for i in range(first, stop):
            total += position[i, axis]
        means[_BLOCK, axis] = total / (stop - first)
    is_calm = True
    for i in range(first, stop):
        is_calm &= distance2(position, i, means, _BLOCK) <= (_CALM * rules.radius) ** 2
    return stop, is_calm


@kernel
def _thin_cuts(events: Events, rules: Rules, is_cut: Flags, means: Floats) -> None:
    time, _, joined = events
    latest = 0.0
    for i in range(len(time)):
        is_cut[i] = not joined[i] or time[i] - latest >= rules.min_duration / RESOLUTION
        if is_cut[i]:
            latest = time[i]

    first = previous = arrival = n_calm = 0
    while first < len(time):
        stop, is_calm = _read_block(events, first, rules, means)
        is_near = distance2(means, _PLACE, means, _BLOCK) <= (_NEAR * rules.radius) ** 2
        if n_calm and is_calm and is_near and joined[first]:
            n_calm += 1
            blend_row(means, _BLOCK, means, _PLACE, 1 / n_calm)
            # The previous block has rest on both sides, so no piece starts in it.
            if n_calm >= 3 and time[first] - time[arrival] > rules.min_duration:
                for i in range(previous + (n_calm == 3), first):
                    is_cut[i] = False
        else:
            n_calm, arrival = int(is_calm), first
            copy_row(means, _BLOCK, means, _PLACE)
        previous, first = first, stop
