"""What the reference methods share: thinned, scaled traces in, proposals out."""

import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from skts._utils.types import Flags, Floats, Integers
from skts.stays._boxes._moves import Boxes, measure_boxes
from skts.stays._traces._events import Events, Rules

_STEPS_PER_DURATION = 10


class Steps(NamedTuple):
    """A trace with at most ten events per ``min_duration``, in units of the rules.

    One set of defaults then serves every sampling rate, ``radius`` and
    ``min_duration``, and a fix each second costs no more than one each minute.
    """

    #: In units of ``min_duration``, strictly increasing.
    time: Floats
    #: In units of ``radius``.
    position: Floats
    #: Where each step starts among the events, and where the last one stops.
    bounds: Integers


def to_steps(time: Floats, position: Floats, rules: Rules) -> Steps:
    """Average the events that share a tenth of ``min_duration``."""
    time, position = time / rules.min_duration, position / rules.radius
    # Off the round numbers, where rounding would decide the bin of regular events.
    bins = np.floor(time * _STEPS_PER_DURATION + 1e-4)
    bounds = np.append(np.flatnonzero(np.diff(bins, prepend=-1)), len(time))
    sums = np.add.reduceat(np.column_stack([time, position]), bounds[:-1])
    means = sums / np.diff(bounds)[:, None]
    return Steps(means[:, 0], means[:, 1:], bounds)


def linked_runs(is_linked: Flags) -> Integers:
    """Return ``(first, stop)`` for each run of steps, given each step's link ahead."""
    edges = np.flatnonzero(np.diff(is_linked, prepend=False, append=False))
    return edges.reshape(-1, 2) + np.array([0, 1])


def split_into_steps(events: Events, rules: Rules) -> Iterator[Steps]:
    """Yield each stretch of joined events that could hold a stay, from its origin."""
    for first, stop in itertools.pairwise(events.stretches()):
        time, position = events.time[first:stop], events.position[first:stop]
        if len(time) >= rules.min_points and time[-1] - time[0] >= rules.min_duration:
            steps = to_steps(time - time[0], position - position[0], rules)
            yield steps._replace(bounds=first + steps.bounds)


def propose_on_steps(
    events: Events, rules: Rules, find_spans: Callable[[Floats, Floats], Integers]
) -> Boxes:
    """Box the sorted ``(first, stop)`` rows that a method finds among the `Steps`."""
    spans = [np.empty((0, 2), dtype=np.intp)]
    for time, position, bounds in split_into_steps(events, rules):
        spans.append(bounds[find_spans(time, position)])
    return measure_boxes(events, np.concatenate(spans), rules.radius)
