"""Keeping the centre of a stay near its ends."""

import numpy as np

from skts._utils.jit import kernel
from skts._utils.types import Flags, Floats, Integers
from skts.stays._boxes._moves import Boxes, is_inside, measure_boxes, recentre
from skts.stays._traces._events import Events, Rules

_FARTHEST_END = 2.0  # in radii from the centre


def cut_far_ends(events: Events, spans: Integers, rules: Rules) -> Integers:
    """Shorten the spans whose ends no one centre is near; drop those left too short."""
    time, position, _ = events
    apart = _are_far(position[spans[:, 0]], position[spans[:, 1] - 1], rules.radius)
    if not apart.any():
        return spans
    boxes = measure_boxes(events, spans[apart], rules.radius)
    _cut(position, boxes, rules.radius)
    spans[apart] = boxes.spans()
    return spans[time[spans[:, 1] - 1] - time[spans[:, 0]] >= rules.min_duration]


def measure_stays(events: Events, spans: Integers, radius: float) -> Boxes:
    """Centre each stay on most of its events, unless they are far from its ends."""
    boxes = measure_boxes(events, spans, radius)
    ends = events.position[np.array([boxes.first, boxes.stop - 1])]
    astray = np.flatnonzero(_are_far(ends, boxes.centre, radius).any(axis=0))
    if len(astray):
        boxes.centre[astray] = ends[:, astray].mean(axis=0)
        _recentre(events.position, boxes, astray, radius, np.empty(ends.shape[2]))
    return boxes


def _are_far(a: Floats, b: Floats, radius: float) -> Flags:
    return np.asarray(np.square(a - b).sum(axis=-1) > (_FARTHEST_END * radius) ** 2)


@kernel
def _cut(position: Floats, boxes: Boxes, radius: float) -> None:
    for b in range(len(boxes.first)):
        first, last = boxes.first[b], boxes.stop[b] - 1
        if not is_inside(position, first, boxes, b, _FARTHEST_END * radius):
            while first < last and not is_inside(position, first, boxes, b, radius):
                first += 1
        if not is_inside(position, last, boxes, b, _FARTHEST_END * radius):
            while first < last and not is_inside(position, last, boxes, b, radius):
                last -= 1
        boxes.first[b], boxes.stop[b] = first, last + 1


@kernel
def _recentre(
    position: Floats, boxes: Boxes, which: Integers, radius: float, scratch: Floats
) -> None:
    for b in which:
        recentre(
            position, boxes, b, (boxes.first[b], boxes.stop[b], 1), radius, scratch
        )


@kernel
def count_inside(
    position: Floats, spans: Integers, which: Integers, boxes: Boxes, radius: float
) -> None:
    """Count, in place of some boxes' own events, those of their spans inside."""
    for b in which:
        part, n_inside = position[spans[b, 0] : spans[b, 1]], 0
        for i in range(len(part)):
            n_inside += is_inside(part, i, boxes, b, radius)
        boxes.n_inside[b] = n_inside
