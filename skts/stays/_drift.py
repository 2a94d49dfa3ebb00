"""The refinement step that tells stays from slow travel."""

import math

from skts.stays._boxes import Boxes, move_box
from skts.stays._events import Events, Floats, Rules, distance2, is_long_enough
from skts.stays._jit import helper, kernel

_RECEIVER_WANDER = 75.0  # metres that the fixes of a resting receiver can creep
_LONGEST_CROSSING = 10  # in min_duration: no travel takes longer to cross a box
_SLOWEST_TRAVEL = 0.4  # in radii per min_duration
_SHARE_OF_TRAVEL = 0.25  # of the speed around a box, that its drift must reach


@helper
def _fit_velocity(
    events: Events, boxes: Boxes, b: int, rules: Rules, velocity: Floats
) -> float:
    """Fit a line to a box's events, wild ones apart, and return its speed."""
    time, position, _ = events
    speed2 = 0.0
    for axis in range(position.shape[1]):
        n = t = tt = x = tx = 0.0
        for i in range(boxes.first[b], boxes.stop[b]):
            if distance2(position, i, boxes.centre, b) <= 4 * rules.radius**2:
                dt = time[i] - time[boxes.first[b]]
                dx = position[i, axis] - boxes.centre[b, axis]
                n, t, tt, x, tx = n + 1, t + dt, tt + dt * dt, x + dx, tx + dt * dx
        velocity[axis] = (n * tx - t * x) / (n * tt - t * t)
        speed2 += velocity[axis] ** 2
    return math.sqrt(speed2)


@helper
def _speed_beyond(
    events: Events, end: int, step: int, rules: Rules, velocity: Floats
) -> float:
    """Return the speed just outside one end of a box.

    It is negative if the device heads against ``velocity`` there, and infinite if
    there are no events to tell.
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
        return math.inf
    along = speed2 = drift2 = 0.0
    for axis in range(len(velocity)):
        beyond = (position[i, axis] - position[end, axis]) / (time[i] - time[end])
        along += beyond * velocity[axis]
        speed2 += beyond * beyond
        drift2 += velocity[axis] ** 2
    turns_back = along < -0.8 * math.sqrt(speed2 * drift2)
    return -math.sqrt(speed2) if turns_back else math.sqrt(speed2)


@helper
def _drifts(
    events: Events, boxes: Boxes, b: int, rules: Rules, velocity: Floats
) -> bool:
    """Tell whether a box only holds a stretch of slow travel."""
    first, last = boxes.first[b], boxes.stop[b] - 1
    duration = events.time[last] - events.time[first]
    if duration > _LONGEST_CROSSING * rules.min_duration:
        return False
    speed = _fit_velocity(events, boxes, b, rules, velocity)
    drift = speed * duration
    # With enough events to rule out noise, a drift past the radius needs less proof.
    crosses = drift > rules.radius * (1 + 12 / (last + 1 - first))
    if drift < _RECEIVER_WANDER and not crosses:
        return False

    # Travel carries on before and after the box, at a like speed.
    before = _speed_beyond(events, first, -1, rules, velocity)
    after = _speed_beyond(events, last, 1, rules, velocity)
    around = min(before, after)
    if crosses:
        return math.isinf(around) or speed > _SHARE_OF_TRAVEL / 2 * abs(around)
    slowest = _SLOWEST_TRAVEL * rules.radius / rules.min_duration
    needed = max(slowest, _SHARE_OF_TRAVEL * abs(around))
    if math.isinf(max(before, after)):
        needed *= 2  # nothing shows that the device passed through
    return around > -speed and speed > needed


@kernel
def discard(events: Events, boxes: Boxes, rules: Rules, scratch: Floats) -> int:
    """Drop boxes that are too short, or that drift like slow travel."""
    n_kept = 0
    for b in range(len(boxes.first)):
        is_long = is_long_enough(events.time, boxes.first[b], boxes.stop[b], rules)
        if is_long and not _drifts(events, boxes, b, rules, scratch):
            move_box(boxes, b, n_kept)
            n_kept += 1
    return n_kept
