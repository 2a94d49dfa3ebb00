"""The steps that turn any method's boxes into stays.

Each step changes the boxes in place, packs those that remain at the front, and
returns their number.
"""

from collections.abc import Collection

import numpy as np

from skts._utils.jit import helper, kernel
from skts._utils.types import Floats
from skts.stays._boxes._moves import (
    MOST_SHIFTS,
    NEGLIGIBLE,
    PATIENCE,
    Boxes,
    is_inside,
    last_inside,
    move_box,
    recentre,
)
from skts.stays._detection._drift import discard
from skts.stays._detection._trimming import trim
from skts.stays._traces._events import (
    Events,
    Rules,
    blend_row,
    distance2,
    is_long_enough,
)

_FASTEST_TRIP = 60.0  # metres a second; fixes beyond its reach are wild
_NOISE_VARIANCES = 6  # in two dimensions, noise leaves one fix in 400 farther out
_MOST_STRAY_BOXES = 2  # that a few stray events may form between two parts of a stay


@kernel
def settle(events: Events, boxes: Boxes, rules: Rules, scratch: Floats) -> int:
    """Extend or trim the ends of each box and shift its centre, until stable."""
    time, position, _ = events
    radius = rules.radius
    n_kept = 0
    for b in range(len(boxes.first)):
        if n_kept and boxes.stop[b] <= boxes.stop[n_kept - 1]:
            continue
        earliest = min(boxes.first[n_kept - 1] + 1, boxes.first[b]) if n_kept else 0
        for _ in range(MOST_SHIFTS):
            first, last = boxes.first[b], boxes.stop[b] - 1
            while first < last and not is_inside(position, first, boxes, b, radius):
                first += 1
            while last > first and not is_inside(position, last, boxes, b, radius):
                last -= 1
            first = last_inside(events, boxes, b, first, earliest, rules)
            last = last_inside(events, boxes, b, last, len(time) - 1, rules)
            change = abs(first - boxes.first[b]) + abs(last + 1 - boxes.stop[b])
            boxes.first[b], boxes.stop[b] = first, last + 1
            if change <= NEGLIGIBLE * (last - first):
                break
            if time[last] - time[first] < rules.min_duration / 2:
                break
            recentre(position, boxes, b, (first, last + 1, 1), radius, scratch)
        if is_long_enough(time, boxes.first[b], boxes.stop[b], rules):
            move_box(boxes, b, n_kept)
            n_kept += 1
    return n_kept


@helper
def _shows_trip(events: Events, boxes: Boxes, a: int, b: int, rules: Rules) -> bool:
    """Tell whether the device really left between two boxes at the same place."""
    time, position, joined = events
    larger = a if boxes.n_inside[a] >= boxes.n_inside[b] else b
    reach = max(rules.radius**2, _NOISE_VARIANCES * boxes.variance[larger])
    # A trip is a run of events that lie beyond the noise, yet within a vehicle's
    # reach, and nearer to each other than to the place, which wild fixes seldom are.
    n_away, before = 0, 0.0
    for i in range(boxes.stop[a], boxes.first[b] + 1):
        if not joined[i]:
            return True
        away = distance2(position, i, boxes.centre, larger)
        spare = min(time[i] - time[boxes.stop[a] - 1], time[boxes.first[b]] - time[i])
        if away <= reach or away > (2 * rules.radius + _FASTEST_TRIP * spare) ** 2:
            n_away = 0
        elif n_away and distance2(position, i, position, i - 1) < max(away, before):
            n_away += 1
            if n_away >= PATIENCE or time[i] - time[i - 1] >= rules.min_duration:
                return True
        else:
            n_away = 1
        before = away
    return False


@helper
def _flank_a_stay(time: Floats, boxes: Boxes, a: int, b: int, rules: Rules) -> bool:
    """Tell whether two boxes are only the way to and from a stay between them."""
    found = False
    for k in range(a, b + 1):
        if is_long_enough(time, boxes.first[k], boxes.stop[k], rules):
            if k in (a, b):
                return False
            found = True
    return found


@kernel
def merge(events: Events, boxes: Boxes, rules: Rules, scratch: Floats) -> int:
    """Join neighbours at the same place, unless there was a trip between them."""
    centre = boxes.centre
    n_kept = 0
    for source in range(len(boxes.first)):
        b = n_kept
        move_box(boxes, source, b)
        a = b - 1
        while a >= max(b - 1 - _MOST_STRAY_BOXES, 0):
            apart = distance2(centre, a, centre, b)
            if (
                apart > rules.radius**2
                or _shows_trip(events, boxes, a, b, rules)
                or _flank_a_stay(events.time, boxes, a, b, rules)
            ):
                a -= 1
                continue
            n_inside = boxes.n_inside[a] + boxes.n_inside[b]
            share = boxes.n_inside[b] / n_inside
            blend_row(centre, b, centre, a, share)
            boxes.variance[a] += share * (
                boxes.variance[b] - boxes.variance[a] + (1 - share) * apart
            )
            boxes.n_inside[a] = n_inside
            boxes.stop[a] = max(boxes.stop[a], boxes.stop[b])
            a, b = a - 1, a
        n_kept = b + 1
    return n_kept


@kernel
def separate(events: Events, boxes: Boxes, rules: Rules, scratch: Floats) -> int:
    """Cut each overlap where that leaves events nearest to their own centre."""
    position = events.position
    for b in range(1, len(boxes.first)):
        a = b - 1
        if boxes.first[b] >= boxes.stop[a]:
            continue
        cut = max(boxes.first[b], boxes.first[a])
        gain = best = 0.0
        for i in range(cut, min(boxes.stop[a], boxes.stop[b])):
            gain += distance2(position, i, boxes.centre, b)
            gain -= distance2(position, i, boxes.centre, a)
            if gain > best:
                best, cut = gain, i + 1
        boxes.stop[a] = boxes.first[b] = cut
    return len(boxes.first)


# Merging first spares settle from extending each fragment over the same events.
_SEQUENCE = (
    ("merge", merge),
    ("settle", settle),
    ("merge", merge),
    ("separate", separate),
    ("trim", trim),
    ("discard", discard),
)
STEPS = ("despike", "settle", "merge", "separate", "trim", "discard")


def refine_boxes(
    events: Events, boxes: Boxes, rules: Rules, steps: Collection[str]
) -> Boxes:
    """Apply the chosen steps."""
    scratch = np.empty(events.position.shape[1])
    for name, step in _SEQUENCE:
        if name in steps:
            boxes = boxes.select(slice(step(events, boxes, rules, scratch)))
    return boxes
