"""Boxes: spans of events around a centre, and the moves that they can make."""

import math
from typing import Any, NamedTuple

import numpy as np

from skts._utils.jit import helper, kernel, reduction
from skts._utils.types import Floats, Integers
from skts.stays._traces._events import Events, Rules, blend_row, copy_row, distance2

#: How many events in a row must fall outside a box to show that the device left.
PATIENCE = 3
#: A mean shift has nearly always converged after so many steps.
MOST_SHIFTS = 5
#: A change to this share of a box's events would hardly move its centre.
NEGLIGIBLE = 0.1
_N_PROBES = 5  # events, of which two may be outliers
_CLEARLY_MORE = 1.5  # times the events: another cluster, not the same one again
_FIRST_SAMPLE = 12  # events, which bring a centre close before all are averaged
# Once a centre rests on so many events, one in a stride (a power of two) steers it.
_STEADY_EVENTS, _STRIDE = 32, 8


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
def is_inside(position: Floats, i: int, boxes: Boxes, b: int, radius: float) -> bool:
    """Tell whether an event is within ``radius`` of a box's centre."""
    return distance2(position, i, boxes.centre, b) <= radius * radius


@helper
def move_box(boxes: Boxes, source: int, target: int) -> None:
    """Overwrite one box with another."""
    boxes.first[target], boxes.stop[target] = boxes.first[source], boxes.stop[source]
    boxes.variance[target] = boxes.variance[source]
    boxes.n_inside[target] = boxes.n_inside[source]
    copy_row(boxes.centre, source, boxes.centre, target)


@helper
def _bits(positive: float) -> int:
    """Return an integer that sorts as a float does, and whose minimum vectorises."""
    return int(np.float64(positive).view(np.int64))


@reduction
def _sum_inside(
    position: Floats, centre: Floats, b: int, step: int, u: int, radius: float
) -> tuple[int, float, float, float, float, int]:
    """Count the events inside, and sum their squares and three axes of their offsets.

    Also return how close any square comes to that of the radius, as `_bits`.
    """
    n = squares = x = y = z = 0.0
    margin, top = np.iinfo(np.int64).max, position.shape[1] - 1
    if top == 2 and step == 1:  # most of the work, written so that it is vectorised
        flat, cx, cy, cz = position.flat, centre[b, 0], centre[b, 1], centre[b, 2]
        for i in range(len(position)):
            dx, dy, dz = flat[3 * i] - cx, flat[3 * i + 1] - cy, flat[3 * i + 2] - cz
            square = dx * dx + dy * dy + dz * dz
            margin = min(margin, _bits(abs(square - radius**2)))
            w = 1.0 if square <= radius**2 else 0.0
            n, squares = n + w, squares + w * square
            x, y, z = x + w * dx, y + w * dy, z + w * dz
    else:
        axes = (u, min(u + 1, top), min(u + 2, top))
        for i in range(0, len(position), step):
            square = distance2(position, i, centre, b)
            margin = min(margin, _bits(abs(square - radius**2)))
            if square <= radius**2:
                n, squares = n + 1, squares + square
                x += position[i, axes[0]] - centre[b, axes[0]]
                y += position[i, axes[1]] - centre[b, axes[1]]
                z += position[i, axes[2]] - centre[b, axes[2]]
    return int(n), squares, x, y, z, margin


@helper
def recentre(
    position: Floats,
    boxes: Boxes,
    b: int,
    sample: tuple[int, int, int],
    radius: float,
    shift: Floats,
) -> tuple[float, bool]:
    """Move a box to the mean of the events of ``range(*sample)`` inside it.

    Return the length of the move, and whether the same events are surely inside
    after it. ``shift`` is scratch space with an entry per dimension.
    """
    centre, part, top = boxes.centre, position[sample[0] : sample[1]], len(shift) - 1
    for u in range(0, len(shift), 3):  # three axes, whose sums stay in registers
        n_inside, squares, x, y, z, margin = _sum_inside(
            part, centre, b, sample[2], u, radius
        )
        shift[u], shift[min(u + 1, top)], shift[min(u + 2, top)] = x, y, z
    move2 = 0.0
    for axis in range(len(shift)):
        mean = shift[axis] / max(n_inside, 1)
        centre[b, axis] += mean
        move2 += mean * mean
    boxes.n_inside[b] = n_inside
    boxes.variance[b] = max(squares / max(n_inside, 1) - move2, 0.0)
    move = math.sqrt(move2)
    return move, margin >= _bits(move * (2 * radius + move))


@helper
def last_inside(
    events: Events, boxes: Boxes, b: int, start: int, limit: int, rules: Rules
) -> int:
    """Walk from ``start`` to ``limit``, either way, until the device has left a box.

    Return the last event that was inside, or ``start``.
    """
    step = 1 if limit > start else -1
    last = i = start
    while i != limit and abs(i - last) < PATIENCE and events.joined[max(i, i + step)]:
        i += step
        if is_inside(events.position, i, boxes, b, rules.radius):
            last = i
        elif abs(events.time[i] - events.time[last + step]) >= rules.min_duration:
            break  # long enough for a stay elsewhere
    return last


def grow_boxes(events: Events, rules: Rules, patience: int) -> Boxes:
    """Cover the events in one forward pass, with boxes of two events or more."""
    boxes = Boxes.empty(len(events.time) // 2 + 1, events.position.shape[1])
    return boxes.select(slice(_grow(events, boxes, rules, patience)))


@kernel
def _grow(events: Events, boxes: Boxes, rules: Rules, patience: int) -> int:
    time, position, joined = events
    centre = boxes.centre
    flat: Any = position.flat
    # With three axes the centre lives in registers, which saves a third of the time.
    has_three = position.shape[1] == 3
    x = y = z = dx = dy = dz = square = 0.0
    b = first = 0
    while first < len(joined):
        if has_three:
            x, y, z = position[first, 0], position[first, 1], position[first, 2]
        else:
            copy_row(position, first, centre, b)
        n_inside, squares = 1, 0.0
        stop = i = first + 1
        while i < len(joined) and joined[np.uintp(i)] and i - stop < patience:
            if has_three:
                dx, dy, dz = flat[3 * i] - x, flat[3 * i + 1] - y, flat[3 * i + 2] - z
                square = dx * dx + dy * dy + dz * dz
            else:
                square = distance2(position, i, centre, b)
            if square <= rules.radius**2:
                n_inside += 1
                squares += square
                stride = 1 if n_inside <= _STEADY_EVENTS else _STRIDE
                if n_inside & (stride - 1) == 0:
                    weight = stride / n_inside
                    squares -= square * weight / stride
                    x, y, z = x + weight * dx, y + weight * dy, z + weight * dz
                    if not has_three:
                        blend_row(position, i, centre, b, weight)
                stop = i + 1
            elif time[i] - time[stop] >= rules.min_duration:
                break  # long enough for a stay elsewhere
            i += 1
        if n_inside > 1:
            if has_three:
                centre[b, 0], centre[b, 1], centre[b, 2] = x, y, z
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


@helper
def _probe(size: int, probe: int, skew: int) -> int:
    return min(size * (2 * probe + 1) // (2 * _N_PROBES) + skew * probe, size - 1)


@helper
def _centre_on_mode(
    position: Floats, boxes: Boxes, b: int, skew: int, radius: float, scratch: Floats
) -> None:
    """Start from the most central of a few events, which is no outlier, and shift."""
    first, size = boxes.first[b], boxes.stop[b] - boxes.first[b]
    least = np.inf
    for probe in range(_N_PROBES):
        i, total = first + _probe(size, probe, skew), 0.0
        for other in range(_N_PROBES):
            j = first + _probe(size, other, skew)
            total += min(distance2(position, i, position, j), 4 * radius * radius)
        if total < least:
            least = total
            copy_row(position, i, boxes.centre, b)
    # Two events can share a box and yet be twice the radius apart.
    reach = 2 * radius if size <= _N_PROBES else radius
    sample = (first, first + size, size // _FIRST_SAMPLE + 1)
    recentre(position, boxes, b, sample, reach, scratch)
    for _ in range(2 * MOST_SHIFTS):
        if recentre(position, boxes, b, (first, first + size, 1), radius, scratch)[1]:
            break


@kernel
def _measure(position: Floats, boxes: Boxes, radius: float, scratch: Floats) -> None:
    for b in range(len(boxes.first)):
        # Evenly spaced probes may all hit outliers that come at a regular interval.
        best = most = 0
        for attempt in range(_N_PROBES + 1):
            skew = attempt if attempt < _N_PROBES else best
            _centre_on_mode(position, boxes, b, skew, radius, scratch)
            if 2 * boxes.n_inside[b] >= boxes.stop[b] - boxes.first[b]:
                break
            if boxes.n_inside[b] > _CLEARLY_MORE * most:
                best, most = skew, boxes.n_inside[b]
