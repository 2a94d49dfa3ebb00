"""The refinement step that tells stays from slow travel."""

import math

import numpy as np

from skts._utils.jit import helper, kernel
from skts._utils.types import Floats
from skts.stays._boxes._moves import Boxes, move_box
from skts.stays._traces._events import Events, Rules, distance2, is_long_enough

_RECEIVER_WANDER = 75.0  # metres that the fixes of a resting receiver can creep
_LONGEST_CROSSING = 10  # in min_duration: no travel takes longer to cross a box
_SLOWEST_TRAVEL = 0.45  # in radii per min_duration
_SHARE_OF_TRAVEL = 0.25  # of the speed around a box, that its drift must reach
_NOISY_DRIFT = 12  # in radii, over the number of events: the drift that noise can fake
# A line that explains this share of the scatter, at a walker's pace, is a walk.
_STEADY, _SLOWEST_WALK = 0.7, 0.375
_OPPOSED = -0.8  # the cosine below which travel runs against the drift
_SHARE_IN_TURN = 0.4  # of the speed beside a turn, that each half must keep up


@helper
def _fit_velocity(
    events: Events,
    boxes: Boxes,
    b: int,
    part: tuple[int, int],
    radius: float,
    velocity: Floats,
) -> tuple[float, float]:
    """Fit a line to part of a box, wild events apart; return its speed.

    Also return the share of the scatter that it explains.
    """
    time, position, _ = events
    top, centre = len(velocity) - 1, boxes.centre[b]
    speed2 = offset2 = squares = n = t = tt = 0.0
    for u in range(0, len(velocity), 3):  # three axes, whose sums stay in registers
        axes = (u, min(u + 1, top), min(u + 2, top))
        squares = n = t = tt = x = y = z = tx = ty = tz = 0.0
        for i in range(np.uintp(part[0]), np.uintp(part[1])):
            square = distance2(position, i, boxes.centre, b)
            if square <= (2 * radius) ** 2:
                dt, row = time[i] - time[part[0]], position[i]
                dx, dy, dz = (
                    row[u] - centre[u],
                    row[axes[1]] - centre[axes[1]],
                    row[axes[2]] - centre[axes[2]],
                )
                n, t, tt, squares = n + 1, t + dt, tt + dt * dt, squares + square
                x, y, z = x + dx, y + dy, z + dz
                tx, ty, tz = tx + dt * dx, ty + dt * dy, tz + dt * dz
        for k in range(min(3, len(velocity) - u)):
            total, moment = (x, y, z)[k], (tx, ty, tz)[k]
            velocity[u + k] = (n * moment - t * total) / (n * tt - t * t)
            speed2, offset2 = speed2 + velocity[u + k] ** 2, offset2 + total * total
    explained = speed2 * (tt - t * t / n)
    # A few events often line up by chance, so what they leave over is rounded up.
    left_over = (
        (1 - explained / (squares - offset2 / n)) * (n + 2) / (n - 2) if n > 2 else 1.0
    )
    return math.sqrt(speed2), 1 - left_over


@helper
def _look_beyond(
    events: Events, end: int, step: int, rules: Rules, velocity: Floats
) -> tuple[float, float]:
    """Return the speed just outside a box, and that of ``velocity`` the same way.

    The first is infinite if there are no events to tell.
    """
    time, position, joined = events
    i = end
    while (
        0 <= i + step < len(time)
        and joined[max(i, i + step)]
        and abs(time[i] - time[end]) < rules.min_duration / 2
    ):
        i += step
    if time[i] == time[end]:
        return math.inf, 0.0
    along = speed2 = 0.0
    for axis in range(len(velocity)):
        beyond = (position[i, axis] - position[end, axis]) / (time[i] - time[end])
        along += beyond * velocity[axis]
        speed2 += beyond * beyond
    return math.sqrt(speed2), along / math.sqrt(speed2)


@helper
def _passes_through(
    events: Events, boxes: Boxes, b: int, rules: Rules, velocity: Floats
) -> bool:
    """Tell whether a box holds a straight stretch of slow travel."""
    first, stop = boxes.first[b], boxes.stop[b]
    speed, share = _fit_velocity(
        events, boxes, b, (first, stop), rules.radius, velocity
    )
    drift = speed * (events.time[stop - 1] - events.time[first])
    slowest = _SLOWEST_TRAVEL * rules.radius / rules.min_duration
    if (
        drift > max(rules.radius, 2 * _RECEIVER_WANDER)
        and speed > max(_SLOWEST_WALK, 2 * slowest)
        and share > _STEADY
    ):
        return True  # however fast the rides before and after it
    # With enough events to rule out noise, a drift past the radius needs less proof.
    crosses = drift > rules.radius * (1 + _NOISY_DRIFT / (stop - first))
    if drift < _RECEIVER_WANDER and not crosses:
        return False

    # Travel carries on before and after the box, at a like speed.
    before, along_before = _look_beyond(events, first, -1, rules, velocity)
    after, along_after = _look_beyond(events, stop - 1, 1, rules, velocity)
    around = min(before, after)
    if crosses:
        return math.isinf(around) or speed > _SHARE_OF_TRAVEL / 2 * around
    if (along_before < _OPPOSED * speed and before > speed) or (
        along_after < _OPPOSED * speed and after > speed
    ):
        return False
    needed = max(slowest, _SHARE_OF_TRAVEL * around)
    if math.isinf(max(before, after)):
        needed *= 2  # nothing shows that the device passed through
    return speed > needed


@helper
def _turns_around(
    events: Events, boxes: Boxes, b: int, rules: Rules, velocity: Floats
) -> bool:
    """Tell whether each half of a box carries on the travel beside it."""
    time, first, stop = events.time, boxes.first[b], boxes.stop[b]
    middle = first
    while 2 * time[middle] < time[first] + time[stop - 1]:
        middle += 1
    slowest = _SLOWEST_TRAVEL * rules.radius / rules.min_duration
    slowest = max(slowest, 2 * _RECEIVER_WANDER / (time[stop - 1] - time[first]))
    for half, end, step in ((first, middle), first, -1), ((middle, stop), stop - 1, 1):
        _fit_velocity(events, boxes, b, half, rules.radius, velocity)
        beside, along = _look_beyond(events, end, step, rules, velocity)
        if not along > max(slowest, _SHARE_IN_TURN * beside):
            return False
    return True


@kernel
def discard(events: Events, boxes: Boxes, rules: Rules, scratch: Floats) -> int:
    """Drop boxes that are too short, or that drift like slow travel."""
    time = events.time
    n_kept = 0
    for b in range(len(boxes.first)):
        first, stop = boxes.first[b], boxes.stop[b]
        if not is_long_enough(time, first, stop, rules):
            continue
        if time[stop - 1] - time[first] <= _LONGEST_CROSSING * rules.min_duration and (
            _passes_through(events, boxes, b, rules, scratch)
            or _turns_around(events, boxes, b, rules, scratch)
        ):
            continue
        move_box(boxes, b, n_kept)
        n_kept += 1
    return n_kept
