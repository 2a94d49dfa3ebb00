"""Traces for a network to learn from when it is given no labels.

Unlike the realistic days of `skts.datasets.make_traces`, these are drawn in the
units of the rules and crowd their edges: stays barely long enough, pauses barely
too short, and trips barely wider than the radius.
"""

from typing import NamedTuple

import numpy as np

from skts._utils.types import Floats, Integers
from skts.stays._reference._steps import linked_runs, to_steps
from skts.stays._traces._events import Rules

_UNIT_RULES = Rules(min_duration=1.0, radius=1.0, min_points=2, max_gap=np.inf)


class TrainingTrace(NamedTuple):
    """The steps of a trace, and ``(first, stop)`` for each of its true stays."""

    time: Floats
    position: Floats
    spans: Integers


def draw_training_trace(rng: np.random.Generator, n_halts: int = 8) -> TrainingTrace:
    """Draw halts joined by straight trips, at a random rate and level of noise."""

    def log_uniform(low: float, high: float, size: int | None = n_halts) -> Floats:
        return np.exp(rng.uniform(np.log(low), np.log(high), size))

    interval, n_axes = log_uniform(0.03, 2, None), rng.integers(1, 3)
    halts = log_uniform(0.1, 10 + 30 * float(interval))
    lengths, headings = log_uniform(1.2, 30), rng.normal(size=(n_halts, n_axes))
    headings *= (lengths / np.linalg.norm(headings, axis=1))[:, None]
    knots = np.cumsum(np.column_stack([lengths / log_uniform(1.5, 40), halts]))
    places = np.repeat(np.cumsum(headings, axis=0), 2, axis=0)

    start = rng.uniform(0, knots[1])
    time = np.sort(rng.uniform(start, knots[-1], 2 + int(knots[-1] / interval)))
    leg = np.searchsorted(knots, time)  # odd for a halt, even for a trip
    position = np.column_stack([np.interp(time, knots, axis) for axis in places.T])
    noise = rng.uniform(0.02, 0.7, len(knots)) * rng.uniform(0.2, 1) / np.sqrt(n_axes)
    position += noise[leg, None] * rng.normal(size=position.shape)

    steps = to_steps(time - time[0], position, _UNIT_RULES)
    leg = leg[(steps.bounds[:-1] + steps.bounds[1:]) // 2]
    spans = linked_runs((np.diff(leg) == 0) & (leg[1:] % 2 == 1))
    is_stay = halts[leg[spans[:, 0]] // 2] >= 1
    return TrainingTrace(steps.time, steps.position, spans[is_stay])
