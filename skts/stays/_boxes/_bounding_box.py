"""Bounding Box."""

import math

import numpy as np

from skts._utils.jit import helper, kernel
from skts._utils.types import Flags, Floats, Integers
from skts.stays._base import BaseStayClassifier
from skts.stays._boxes._moves import MOST_SHIFTS, Boxes, last_inside, recentre
from skts.stays._traces._events import Events, Rules, copy_row, distance2

_N_AXES, _CELL_BITS = 3, 20  # a cell's number holds its place along each axis
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D  # odd, with well mixed bits
_SETTLED = 1 / 8  # in radii: after a smaller move, a box keeps its events


class BoundingBoxClassifier(BaseStayClassifier):
    """Find stays by cutting out the most visited places first.

    Positions are binned in cells as wide as ``radius``. From the fullest cell
    down, each visit is centred, extended until the device leaves, and claimed. It
    follows Salewski's Bounding Box; see the :ref:`user guide <stays>`.

    Parameters
    ----------
    min_duration, radius, min_points, max_gap, hold_silences, refine
        What counts as a stay, as in :class:`QuickBoxClassifier`.
    time_column, position_columns, id_column, accuracy_column
        The columns to read, as in :class:`QuickBoxClassifier`.
    time_unit, units, stay_label
        How to read them, likewise.
    n_jobs : int, default=None
        Number of threads that share the traces. -1 uses every core.

    Attributes
    ----------
    classes_, stay_label_, n_features_in_, feature_names_in_
        As in :class:`QuickBoxClassifier`.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.stays import BoundingBoxClassifier
    >>> trace = make_traces(case="out_and_back", coordinates="x", random_state=0)
    >>> stays = BoundingBoxClassifier().fit(trace).find_stays(trace)
    >>> (stays["x"] / 1000).abs().round(1).tolist()
    [0.0, 0.0]
    """

    def _propose(self, events: Events, rules: Rules) -> Boxes:
        return cut_boxes(events, rules)


def cut_boxes(events: Events, rules: Rules) -> Boxes:
    """Bin the positions, and cut boxes out of the trace from the fullest bin down."""
    n_events, n_dimensions = events.position.shape
    stretches = events.stretches()
    cell = np.zeros(n_events, dtype=np.intp)
    axes = np.empty((_N_AXES, n_dimensions))
    _bin(events.position, stretches, rules.radius, axes, np.empty(n_events), cell)

    # A bin's events form a chain in order of time, which starts at its head.
    following, size = np.full(n_events, -1), np.zeros(n_events, dtype=np.intp)
    table = np.empty(2 * np.diff(stretches).max() + 1, dtype=np.intp)
    _chain(cell, stretches, table, following, size)
    heads = np.flatnonzero(size)
    heads = heads[np.argsort(-size[heads], kind="stable")]

    boxes = Boxes.empty(n_events // 2 + 2, n_dimensions)
    is_free = np.ones(n_events, dtype=bool)
    unclaimed = events._replace(joined=events.joined.copy())
    scratch = np.empty(n_dimensions)
    n_boxes = _claim(unclaimed, heads, following, rules, is_free, boxes, scratch)
    return boxes.select(np.argsort(boxes.first[:n_boxes]))


@helper
def _along(position: Floats, i: int, origin: int, axes: Floats, k: int) -> float:
    total = 0.0
    for axis in range(position.shape[1]):
        total += (position[i, axis] - position[origin, axis]) * axes[k, axis]
    return total


@kernel
def _bin(
    position: Floats,
    stretches: Integers,
    radius: float,
    axes: Floats,
    residual: Floats,
    cell: Integers,
) -> None:
    """Give each event the number of its cell, in a grid that turns with the trace.

    Each axis points to the event farthest from the earlier axes, so that the same
    trace falls into the same cells anywhere on Earth.
    """
    for s in range(len(stretches) - 1):
        origin, stop = stretches[s], stretches[s + 1]
        for i in range(origin, stop):
            residual[i] = distance2(position, i, position, origin)
        for k in range(_N_AXES):
            farthest, largest = -1, radius * radius
            for i in range(origin, stop):
                if residual[i] > largest:
                    farthest, largest = i, residual[i]
            if farthest < 0:
                break
            for axis in range(position.shape[1]):
                axes[k, axis] = position[farthest, axis] - position[origin, axis]
                for earlier in range(k):
                    share = _along(position, farthest, origin, axes, earlier)
                    axes[k, axis] -= share * axes[earlier, axis]
                axes[k, axis] /= math.sqrt(largest)
            for i in range(origin, stop):
                offset = _along(position, i, origin, axes, k)
                residual[i] -= offset * offset
                cell[i] = (cell[i] << _CELL_BITS) + math.floor(offset / radius + 0.5)


@kernel
def _chain(
    cell: Integers,
    stretches: Integers,
    table: Integers,
    following: Integers,
    size: Integers,
) -> None:
    """Link each event to the next in its cell, and give each head the cell's size."""
    for s in range(len(stretches) - 1):
        first, stop = stretches[s], stretches[s + 1]
        n_slots = 2 * (stop - first) + 1
        for slot in range(n_slots):
            table[slot] = -1
        slot = 0
        for i in range(stop - 1, first - 1, -1):
            if i == stop - 1 or cell[i] != cell[i + 1]:
                slot = (cell[i] * _HASH_MULTIPLIER >> 16) % n_slots
                while table[slot] >= 0 and cell[table[slot]] != cell[i]:
                    slot = (slot + 1) % n_slots
            size[i] = 1
            head = table[slot]
            if head >= 0:
                following[i], size[i], size[head] = head, size[head] + 1, 0
            table[slot] = i


@kernel
def _claim(
    events: Events,
    heads: Integers,
    following: Integers,
    rules: Rules,
    is_free: Flags,
    boxes: Boxes,
    scratch: Floats,
) -> int:
    """Cut out each visit to each cell, and return the number of boxes."""
    time, position, joined = events
    b, home = 0, len(boxes.first) - 1  # the spare box holds the cell's centre
    for head in heads:
        for axis in range(len(scratch)):
            scratch[axis] = 0.0
        n_free, i = 0, head
        while i >= 0:
            if is_free[i]:
                n_free += 1
                for axis in range(position.shape[1]):
                    scratch[axis] += position[i, axis]
            i = following[i]
        for axis in range(position.shape[1]):
            boxes.centre[home, axis] = scratch[axis] / n_free

        tried, i = -1, head
        while i >= 0:
            if is_free[i] and i > tried:
                copy_row(boxes.centre, home, boxes.centre, b)
                for _ in range(MOST_SHIFTS - 1):
                    first = last_inside(events, boxes, b, i, 0, rules)
                    last = last_inside(events, boxes, b, i, len(time) - 1, rules)
                    boxes.first[b], boxes.stop[b] = first, last + 1
                    visit = (first, last + 1, 1)
                    move, _ = recentre(position, boxes, b, visit, rules.radius, scratch)
                    if move < _SETTLED * rules.radius:
                        break
                tried = last
                if boxes.n_inside[b] > 1:
                    # A claimed span is a wall that later boxes cannot cross.
                    for j in range(first, last + 1):
                        is_free[j] = False
                    joined[first] = False
                    if last + 1 < len(time):
                        joined[last + 1] = False
                    b += 1
            i = following[i]
    return b
