"""Using the accuracy that a device reports for its fixes."""

import math

import numpy as np

from skts._utils.jit import helper, kernel, read_only
from skts._utils.types import Floats, Integers
from skts.stays._traces._events import Events, Rules, distance

_ALWAYS_PRECISE = 100.0  # metres: Wi-Fi, the best there is indoors
_ERROR = 2.0  # in accuracies: phones report a radius that holds two fixes in three
_VAGUEST = 2000.0  # metres: a fix that far off no longer shows that the device is near
_VEHICLE = 15.0  # metres a second
_LONGEST_LAPSE = 1800.0  # seconds, beyond those of travel, that precise fixes may lapse
_IDLE, _KEPT = -1, -2  # in place of the precise fix that a coarse one is counted at


def judge_coarse(
    events: Events, accuracy: Floats, rules: Rules
) -> tuple[Integers, Integers, Integers]:
    """Say what becomes of the fixes whose accuracy is worse than the radius.

    Returns
    -------
    idle : ndarray of int
        The fixes that add nothing to the precise ones around them.
    rows, sources : ndarray of int
        The fixes that show the device to be still, or already, at a precise fix,
        and that fix. All others are the best there is, and count as they stand.
    """
    coarse = np.flatnonzero(accuracy > max(rules.radius, _ALWAYS_PRECISE))
    sources = np.full(len(coarse), _IDLE)
    _judge_runs(events, read_only(accuracy), coarse, sources)
    return coarse[sources == _IDLE], coarse[sources >= 0], sources[sources >= 0]


@helper
def _metres(position: Floats, i: int, j: int) -> float:
    return distance(position, i, j) if j >= 0 else math.inf


@kernel
def _judge_runs(
    events: Events, accuracy: Floats, coarse: Integers, sources: Integers
) -> None:
    time, position, joined = events
    k = 0
    while k < len(coarse):
        first, n = coarse[k], 1
        while k + n < len(coarse) and coarse[k + n] == first + n and joined[first + n]:
            n += 1
        stop = first + n
        before = first - 1 if joined[first] else -1
        after = stop if stop < len(time) and joined[stop] else -1
        is_enclosed = before >= 0 and after >= 0
        spare = time[max(after, stop - 1)] - time[first - joined[first]]
        if is_enclosed:
            spare -= _metres(position, before, after) / _VEHICLE
        is_lapse = spare <= _LONGEST_LAPSE and max(before, after) >= 0
        for i in range(first, first if is_lapse and is_enclosed else stop):
            back, ahead = _metres(position, i, before), _metres(position, i, after)
            error = _ERROR * accuracy[i]
            if min(back, ahead) <= min(error, _VAGUEST) and max(back, ahead) > error:
                sources[k + i - first] = before if back < ahead else after
            elif not is_lapse and min(back, ahead) >= error:
                sources[k + i - first] = _KEPT
        k += n
