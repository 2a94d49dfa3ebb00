"""The dynamic programme against brute force."""

import functools
import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skts.stays._optimal import _partition as model
from skts.stays._optimal._cuts import allowed_cuts
from skts.stays._traces._events import Events, Rules

RULES = Rules(min_duration=600.0, radius=250.0, min_points=2, max_gap=np.inf)


def misfit(residuals, n_free):
    squares = np.sum(residuals**2) / RULES.radius**2
    n = n_free + model.PRIOR_EVENTS
    variance = (squares + model.PRIOR_EVENTS * model.PRIOR_VARIANCE) / n
    floor = model.VARIANCE_FLOOR
    return n / 2 * np.log((variance + floor) / (model.PRIOR_VARIANCE + floor))


def cost_function(time, position, cuts):
    """Return the cost of a list of places, with each piece fitted by NumPy."""

    @functools.cache
    def place(first, stop):
        residuals = position[first:stop] - position[first:stop].mean(axis=0)
        variance = np.sum(residuals**2) / (stop - first) / RULES.radius**2
        can_be_cut = any(first < cut < stop for cut in cuts)
        if variance > model.LARGEST_VARIANCE and can_be_cut:
            return np.inf
        is_stay = time[stop - 1] - time[first] >= RULES.min_duration
        penalty = model.STAY_PENALTY if is_stay else model.PAUSE_PENALTY
        return misfit(residuals, stop - first - 1) + penalty

    @functools.cache
    def leg(first, stop):
        if first == stop:
            return 0.0
        t, x = time[first - 1 : stop + 1], position[first - 1 : stop + 1]
        shortest = max(model.SLOWEST_LEG * np.ptp(t) / RULES.min_duration, 1)
        if np.linalg.norm(x[-1] - x[0]) < shortest * RULES.radius:
            return np.inf
        slope, offset = np.polyfit(t, x, 1)
        return misfit(x - offset - np.outer(t, slope), stop - first)

    return lambda places: (
        sum(place(*span) for span in places)
        + sum(leg(a[1], b[0]) for a, b in itertools.pairwise(places))
    )


def every_partition(cuts):
    """Yield each list of places that starts at the first cut and ends at the last."""
    yield [(cuts[0], cuts[-1])]
    for stop, first in itertools.combinations_with_replacement(
        range(1, len(cuts) - 1), 2
    ):
        for rest in every_partition(cuts[first:]):
            yield [(cuts[0], cuts[stop]), *rest]


@given(seed=st.integers(0, 10**6), n=st.integers(1, 10), n_dimensions=st.integers(1, 3))
def test_no_partition_is_cheaper(seed, n, n_dimensions):
    rng = np.random.default_rng(seed)
    time = np.cumsum(rng.choice([0.0, 100, 400, 900], n))
    moves = rng.normal(0, 700, n_dimensions) * (rng.random((n, 1)) < 0.5)
    position = 6e6 + moves.cumsum(axis=0) + rng.normal(0, 60, (n, n_dimensions))
    events = Events(time, position, np.arange(n) > 0)
    cuts = [0, *(np.flatnonzero(np.diff(time)) + 1), n]

    found = model.partition_places(events, allowed_cuts(events, RULES), RULES)
    cost = cost_function(time, position, cuts)
    least = min(map(cost, every_partition(cuts)))
    assert (found[0, 0], found[-1, 1]) == (0, n)
    assert cost(list(map(tuple, found))) == pytest.approx(least)


def test_long_rest_needs_few_cuts():
    n = 100_000
    position = np.random.default_rng(0).normal(0, 30, (n, 2))
    events = Events(np.arange(n) * 10.0, position, np.arange(n) > 0)
    cuts = allowed_cuts(events, RULES)
    assert len(cuts) < 100
    assert model.partition_places(events, cuts, RULES).tolist() == [[0, n]]
