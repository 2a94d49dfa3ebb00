"""Boxes: spans of events around a centre, and the moves that they can make."""

from typing import Any, NamedTuple

import numpy as np

from skts.stays._events import Events, Floats, Integers, copy_row, distance2
from skts.stays._jit import helper, kernel

#: How many events in a row must fall outside a box to show that the device left.
PATIENCE = 3
_N_PROBES = 5


class Boxes(NamedTuple):
    """Candidate stays in order of time. Kernels change them in place."""

    first: Integers
    #: One past the last event.
    stop: Integers
    #: The mean of the events inside, that is, within the radius.
    centre: Floats
    #: Their mean squared distance from it.
    variance: Floats
    n_inside: Integers

    @classmethod
    def empty(cls, size: int, n_dimensions: int) -> "Boxes":
        """Make room for boxes; untouched room takes no memory."""
        first, stop, n_inside = np.empty((3, size), dtype=np.intp)
        return cls(
            first, stop, np.empty((size, n_dimensions)), np.empty(size), n_inside
        )

    def select(self, index: Any) -> "Boxes":
        """Return the boxes that an index, a slice or a mask picks."""
        return Boxes(*(field[index] for field in self))

    def spans(self) -> Integers:
        """Return a ``(first, stop)`` row for each box."""
        return np.column_stack([self.first, self.stop])


@helper
def move_box(boxes: Boxes, source: int, target: int) -> None:
    """Overwrite one box with another."""
    boxes.first[target], boxes.stop[target] = boxes.first[source], boxes.stop[source]
    boxes.variance[target] = boxes.variance[source]
    boxes.n_inside[target] = boxes.n_inside[source]
    copy_row(boxes.centre, source, boxes.centre, target)


@helper
def recentre(
    position: Floats, boxes: Boxes, b: int, radius: float, shift: Floats
) -> float:
    """Move a box to the mean of the events inside, and return the squared move.

    ``shift`` is scratch space with an entry per dimension.
    """
    centre = boxes.centre
    for axis in range(len(shift)):
        shift[axis] = 0.0
    n_inside, squares = 0, 0.0
    for i in range(boxes.first[b], boxes.stop[b]):
        square = distance2(position, i, centre, b)
        inside = square <= radius * radius
        n_inside += inside
        squares += inside * square
        for axis in range(len(shift)):
            shift[axis] += inside * (position[i, axis] - centre[b, axis])
    moved = 0.0
    for axis in range(len(shift)):
        mean = shift[axis] / max(n_inside, 1)
        centre[b, axis] += mean
        moved += mean * mean
    boxes.n_inside[b] = n_inside
    boxes.variance[b] = max(squares / max(n_inside, 1) - moved, 0.0)
    return moved


@helper
def last_inside(
    events: Events, boxes: Boxes, b: int, start: int, limit: int, radius: float
) -> int:
    """Walk from ``start`` to ``limit``, either way, until the device has left a box.

    Return the last event that was inside, or ``start``.
    """
    step = 1 if limit > start else -1
    last = i = start
    while i != limit and abs(i - last) < PATIENCE and events.joined[max(i, i + step)]:
        i += step
        if distance2(events.position, i, boxes.centre, b) <= radius * radius:
            last = i
    return last


def grow_boxes(events: Events, radius: float, patience: int) -> Boxes:
    """Cover the events in one forward pass, with boxes of two events or more."""
    boxes = Boxes.empty(len(events.time) // 2 + 1, events.position.shape[1])
    return boxes.select(slice(_grow(events, boxes, radius, patience)))


@kernel
def _grow(events: Events, boxes: Boxes, radius: float, patience: int) -> int:
    _, position, joined = events
    centre = boxes.centre
    b = first = 0
    while first < len(joined):
        copy_row(position, first, centre, b)
        n_inside, squares = 1, 0.0
        stop = i = first + 1
        while i < len(joined) and joined[i] and i - stop < patience:
            square = distance2(position, i, centre, b)
            if square <= radius * radius:
                n_inside += 1
                weight = 1.0 / n_inside
                squares += square * (1 - weight)
                for axis in range(centre.shape[1]):
                    centre[b, axis] += weight * (position[i, axis] - centre[b, axis])
                stop = i + 1
            i += 1
        if n_inside > 1:
            boxes.first[b], boxes.stop[b] = first, stop
            boxes.n_inside[b], boxes.variance[b] = n_inside, squares / n_inside
            b += 1
        first = stop
    return b


def measure_boxes(events: Events, spans: Integers, radius: float) -> Boxes:
    """Put a box around each span, centred so that outliers do not move it."""
    n_dimensions = events.position.shape[1]
    boxes = Boxes.empty(len(spans), n_dimensions)
    boxes.first[:], boxes.stop[:] = spans.T
    _measure(events.position, boxes, float(radius), np.empty(n_dimensions))
    return boxes


@kernel
def _measure(position: Floats, boxes: Boxes, radius: float, scratch: Floats) -> None:
    for b in range(len(boxes.first)):
        # Start from the most central of a few events, which is no outlier.
        first, size = boxes.first[b], boxes.stop[b] - boxes.first[b]
        least = np.inf
        for probe in range(_N_PROBES):
            i = first + size * (2 * probe + 1) // (2 * _N_PROBES)
            total = 0.0
            for other in range(_N_PROBES):
                j = first + size * (2 * other + 1) // (2 * _N_PROBES)
                total += min(distance2(position, i, position, j), 4 * radius * radius)
            if total < least:
                least = total
                copy_row(position, i, boxes.centre, b)
        for _ in range(10):
            moved = recentre(position, boxes, b, radius, scratch)
            if boxes.n_inside[b] == size or moved < (radius / 50) ** 2:
                break
