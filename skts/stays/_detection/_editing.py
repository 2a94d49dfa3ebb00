"""Leaving events out of traces, and finding the way back to the original rows."""

from typing import Any

import numpy as np

from skts._utils.jit import helper, kernel
from skts._utils.types import Flags, Floats, Integers
from skts.stays._traces._events import Events


class Selection:
    """The events that remain of a batch, as each step sets some aside."""

    def __init__(self, events: Events) -> None:
        self.events = self.original = events
        #: The original rows of events that were given another's position.
        self.moved = np.empty(0, dtype=np.intp)
        # For each step, how many of the events it kept come before each it dropped.
        self._steps: list[Integers] = []
        # The events are copied once, behind a margin into which they can spread.
        self._buffer: Events | None = None
        self._margin = len(events.time) // 4

    def drop(self, rows: Integers, max_gap: float = np.inf) -> None:
        """Leave sorted rows out. A hole longer than ``max_gap`` parts neighbours."""
        if len(rows) == 0:
            return
        source = self.events
        if source is self.original:
            self._buffer = source.empty(self._margin + len(source.time))
            self.events = self._buffer.select(slice(self._margin, None))
        size = _close_up(source, rows, max_gap, self.events)
        self.events = self.events.select(slice(size))
        self._steps.append(rows - np.arange(len(rows)))

    def move(self, rows: Integers, positions: Floats) -> None:
        """Give some of the remaining events other positions."""
        if len(rows) == 0:
            return
        if self.events is self.original:
            self.events = Events._make(field.copy() for field in self.events)
        self.events.position[rows] = positions
        self.moved = self.origin(rows)

    def make_room(self, n_more: int) -> Events:
        """Return room for more events, which may overlap these and end with them."""
        size = len(self.events.time)
        if self._buffer is None or n_more > self._margin:
            return self.events.empty(size + n_more)
        return self._buffer.select(slice(self._margin - n_more, self._margin + size))

    def origin(self, rows: Integers) -> Integers:
        """Return the original row of each remaining one."""
        for n_kept_before in reversed(self._steps):
            rows = rows + n_kept_before.searchsorted(rows, side="right")
        return rows

    def is_aside(self) -> Flags:
        """Tell, for each original event, whether its own position goes unused."""
        flags = np.zeros(len(self.events.time), dtype=bool)
        for n_kept_before in reversed(self._steps):
            flags = np.insert(flags, n_kept_before, True)
        flags[self.moved] = True
        return flags


@helper
def _copy(source: Any, first: int, stop: int, target: Any, to: int) -> None:
    part, room = source[first:stop], target[to:]
    for k in range(len(part)):
        room[k] = part[k]


@helper
def copy_events(source: Events, first: Any, stop: Any, target: Events, to: Any) -> int:
    """Copy a range of events, front first, and return the row after the copies."""
    _copy(source.time, first, stop, target.time, to)
    _copy(source.joined, first, stop, target.joined, to)
    n = source.position.shape[1]  # copied as one run of numbers, which is vectorised
    part, room = source.position[first:stop].flat, target.position[to:].flat
    for k in range(n * (stop - first)):
        room[k] = part[k]
    return int(to + stop - first)


@kernel
def _close_up(source: Events, rows: Integers, max_gap: float, target: Events) -> int:
    size, is_joined = copy_events(source, 0, rows[0], target, 0), True
    for k, row in enumerate(rows):
        is_joined &= source.joined[row]
        stop = rows[k + 1] if k + 1 < len(rows) else len(source.time)
        if stop > row + 1:
            after, size = size, copy_events(source, row + 1, stop, target, size)
            if not is_joined or target.time[after] - target.time[after - 1] > max_gap:
                target.joined[after] = False
            is_joined = True
    return size
