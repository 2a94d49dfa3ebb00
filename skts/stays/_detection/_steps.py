"""The order of the shared steps, around the one in which classifiers differ."""

from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from skts._utils.jit import kernel
from skts._utils.types import Flags, Floats, Integers
from skts.stays._boxes._moves import Boxes
from skts.stays._detection._centres import count_inside, cut_far_ends, measure_stays
from skts.stays._detection._coarse import judge_coarse
from skts.stays._detection._editing import Selection
from skts.stays._detection._false_fixes import (
    find_null_island,
    find_spikes,
    find_unreachable,
    long_jumps,
)
from skts.stays._detection._refinement import STEPS, refine_boxes
from skts.stays._detection._silences import hold_silences
from skts.stays._traces._events import Events, Rules, admit_spans, find_jumps
from skts.stays._traces._reading import Batch


class Found(NamedTuple):
    """The stays of a batch, in order."""

    #: A ``(first, stop)`` row for each: the events from its start to its end.
    spans: Integers
    #: On the clock of `Events.time`. Either may fall in a silence.
    start: Floats
    end: Floats
    #: The events as the method saw them, and the stays' spans among those.
    seen: Events
    seen_spans: Integers
    kept: Selection
    #: For each stay, whether its events may differ from the original ones.
    is_edited: Flags

    @property
    def is_aside(self) -> Flags:
        """For each event, whether its position was set aside as false or coarse."""
        return self.kept.is_aside()

    def measure(self, radius: float) -> Boxes:
        """Return each stay's centre, and how many of the batch's events are near."""
        boxes = measure_stays(self.seen, self.seen_spans, float(radius))
        if self.is_edited.any():
            original = self.kept.original.position
            which = np.flatnonzero(self.is_edited)
            count_inside(original, self.spans, which, boxes, float(radius))
        return boxes


def choose_steps(refine: bool | Collection[str]) -> Collection[str]:
    """Return the names of the steps that the ``refine`` parameter asks for."""
    if not isinstance(refine, Collection):
        return STEPS if refine else ()
    if unknown := sorted(set(refine) - set(STEPS), key=str):
        raise ValueError(
            f"The 'refine' parameter must name steps among {STEPS}. "
            f"Got {unknown} instead."
        )
    return refine


def detect_stays(
    batch: Batch,
    propose: Callable[[Events, Rules], Boxes],
    rules: Rules,
    steps: Collection[str],
) -> Found:
    """Clean the events, ask a method for stays among them, and refine those."""
    kept = _set_aside(batch, rules, "despike" in steps)
    seen, holds = kept.events, None
    if rules.hold_silences:
        seen, holds = hold_silences(kept, rules)
    spans = np.empty((0, 2), dtype=np.intp)
    if len(seen.time):
        spans = refine_boxes(seen, propose(seen, rules), rules, steps).spans()
    spans = cut_far_ends(seen, admit_spans(seen, spans, rules), rules)

    ends = spans - np.array([0, 1], dtype=np.intp)
    start, end = seen.time[ends].T.copy()
    real = ends if holds is None else holds.origin(ends)
    rows = kept.origin(real)
    _span_times(batch.events, start, end, rows)
    n_seen, n_real, n_events = (a[:, 1] - a[:, 0] for a in (spans, real, rows))
    is_edited = (n_seen != n_events) | (n_real != n_seen - 1) | (len(kept.moved) > 0)
    enough = n_events >= rules.min_points
    rows, start, end, spans = rows[enough], start[enough], end[enough], spans[enough]
    return Found(rows, start, end, seen, spans, kept, is_edited[enough])


def _set_aside(batch: Batch, rules: Rules, despike: bool) -> Selection:
    events, accuracy = batch.events, batch.accuracy
    kept = Selection(events)
    void = find_null_island(events)
    kept.drop(void, rules.max_gap)
    if accuracy is not None:
        accuracy = np.delete(accuracy, void) if len(void) else accuracy
        idle, rows, sources = judge_coarse(kept.events, accuracy, rules)
        positions = kept.events.position[sources]
        kept.drop(idle)
        kept.move(rows - idle.searchsorted(rows), positions)
    jumps = batch.jumps if kept.events is events else find_jumps(kept.events, rules)
    jumps = long_jumps(kept.events, jumps, rules)
    if despike and len(jumps):
        spikes = find_spikes(kept.events, jumps, rules)
        kept.drop(spikes)
        jumps -= spikes.searchsorted(jumps)
    kept.drop(find_unreachable(kept.events, jumps, rules), rules.max_gap)
    return kept


@kernel
def _span_times(events: Events, start: Floats, end: Floats, rows: Integers) -> None:
    """Turn the rows of events near each start and end into the span between them."""
    time, _, joined = events
    for s in range(len(rows)):
        first, last = rows[s, 0], rows[s, 1]
        while joined[first] and time[first - 1] >= start[s]:
            first -= 1
        while last + 1 < len(time) and joined[last + 1] and time[last + 1] <= end[s]:
            last += 1
        while time[last] > end[s]:
            last -= 1
        rows[s, 0], rows[s, 1] = first, last + 1
