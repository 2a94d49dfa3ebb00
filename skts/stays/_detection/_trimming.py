"""The refinement step that finds where a stay really begins and ends."""

import math

from skts._utils.jit import helper, kernel
from skts._utils.types import Floats
from skts.stays._boxes._moves import NEGLIGIBLE, Boxes, recentre
from skts.stays._traces._events import Events, Rules, distance2, is_long_enough

_RECEIVER_NOISE = 10.0  # metres: fixes that agree better than this do so by luck
_LEAST_SCATTER = 1 / 12  # in radii: a place is never taken for tighter than this
_SLACK_FACTORS = (1.5, 3.0)  # in scatters; the second if the first leaves too little
_CORE_SAMPLE = 32  # events: a sample of this size shows a stay's scatter
_HOPELESS = 4  # in slacks: so far below the best cut, no later one will be better
_MOST_ROUNDS = 3  # each measures the scatter again, without the events cut off


@helper
def _centre_on_core(
    position: Floats,
    boxes: Boxes,
    b: int,
    first: int,
    last: int,
    rules: Rules,
    shift: Floats,
) -> float:
    """Centre a box on the middle half of some events, and return their scatter.

    The middle is free of arrival and departure.
    """
    size = last + 1 - first
    margin = size // 4 if size >= 8 else 0
    core = (first + margin, last + 1 - margin, size // _CORE_SAMPLE + 1)
    recentre(position, boxes, b, core, rules.radius, shift)
    n = boxes.n_inside[b]
    # A few events often agree by chance, so their scatter is rounded up.
    return math.sqrt(boxes.variance[b] * (n + 4) / (n - 1)) if n >= 3 else rules.radius


@helper
def _trim_end(
    events: Events,
    boxes: Boxes,
    b: int,
    end: int,
    limit: int,
    slack: float,
    rules: Rules,
) -> int:
    """Return the event, from ``end`` to ``limit``, at which a stay best ends.

    The events cut off lie, on average, over ``slack`` along the way out.
    """
    time, position, joined = events
    step = 1 if limit > end else -1
    beyond = end - step
    if not (0 <= beyond < len(time) and joined[max(end, beyond)]):
        beyond = end
    reach2 = distance2(position, beyond, boxes.centre, b)
    best, gain, best_gain = end, 0.0, 0.0
    for i in range(end, limit, step):
        # A departure is brief: past that, as across a silence, the device was here.
        if abs(time[i + step] - time[end]) > rules.min_duration:
            break
        if gain < best_gain - _HOPELESS * slack:
            break
        # The law of cosines gives how far the event lies towards the one beyond.
        along = reach2 + distance2(position, i, boxes.centre, b)
        along -= distance2(position, i, position, beyond)
        gain += along / (2 * math.sqrt(reach2)) - slack
        if gain > best_gain:
            best, best_gain = i + step, gain
    return best


@kernel
def trim(events: Events, boxes: Boxes, rules: Rules, scratch: Floats) -> int:
    """Give arrival and departure back to travel, judging by the stay's own noise."""
    radius = rules.radius
    least_scatter = max(_LEAST_SCATTER * radius, min(_RECEIVER_NOISE, radius / 2))
    for b in range(len(boxes.first)):
        start, end = boxes.first[b], boxes.stop[b] - 1
        first, last = start, end
        for _ in range(_MOST_ROUNDS if end - start >= 3 else 0):
            size = last - first
            scatter = _centre_on_core(
                events.position, boxes, b, first, last, rules, scratch
            )
            middle = (first + last) // 2
            # Only events that are clearly on the move may cost a box its life.
            for factor in _SLACK_FACTORS:
                slack = factor * max(scatter, least_scatter)
                first = _trim_end(events, boxes, b, start, middle, slack, rules)
                last = _trim_end(events, boxes, b, end, middle, slack, rules)
                if is_long_enough(events.time, first, last + 1, rules):
                    break
            if size - (last - first) < NEGLIGIBLE * size:
                break
        boxes.first[b], boxes.stop[b] = first, last + 1
    return len(boxes.first)
