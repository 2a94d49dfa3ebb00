"""The partition of a trace into places and legs that costs least.

A place is a run of events around one point: a stay if it is long enough, and
otherwise a pause or a turn. A leg joins two places, along the line that fits its
own events and the nearest event of each. A piece costs the negative logarithm of
its likelihood, with a variance of its own, and each place adds a penalty.
"""

import math
from typing import NamedTuple

import numpy as np

from skts._utils.jit import helper, kernel
from skts._utils.types import Floats, Integers
from skts.stays._traces._events import Events, Rules, is_long_enough

STAY_PENALTY = 5.0
#: For a place too short to be a stay.
PAUSE_PENALTY = 8.0
#: The variance expected of a piece, in squared radii, and its weight in events.
PRIOR_VARIANCE, PRIOR_EVENTS = 0.16, 3.0
#: Added to each variance, so that scatter far below the radius decides nothing.
VARIANCE_FLOOR = 0.01
#: A place has at most this variance.
LARGEST_VARIANCE = 0.6
#: A leg covers the radius, and at least this many radii per ``min_duration``.
SLOWEST_LEG = 0.25
#: The most steps between allowed cuts that a piece spans, which keeps time linear.
LONGEST_PIECE = 48

_PLACE, _LEG = 0, 1


class _Sums(NamedTuple):
    """Sums of powers of time and position, a row per set of events."""

    t: Floats
    tt: Floats
    xx: Floats
    x: Floats
    tx: Floats


def partition_places(events: Events, cuts: Integers, rules: Rules) -> Integers:
    """Return a ``(first, stop)`` row for each place of the cheapest partition."""
    n_cuts, n_dimensions = len(cuts), events.position.shape[1]
    sums = _Sums(*np.zeros((3, n_cuts)), *np.zeros((2, n_cuts, n_dimensions)))
    cost = np.full((n_cuts, 2), np.inf)
    start, places = np.zeros((2, n_cuts, 2), dtype=np.intp)
    _sum_steps(events, cuts, sums)
    _solve(events, cuts, rules, sums, cost, start)
    return places[_trace_back(cuts, cost, start, places) :]


@kernel
def _sum_steps(events: Events, cuts: Integers, sums: _Sums) -> None:
    """Sum the events from each cut to the next, measured from the first of them.

    Prefix sums over a whole trace would lose the precision that variances need.
    """
    time, position, _ = events
    for step in range(len(cuts) - 1):
        origin = cuts[step]
        for i in range(origin + 1, cuts[step + 1]):
            dt = time[i] - time[origin]
            sums.t[step] += dt
            sums.tt[step] += dt * dt
            for axis in range(position.shape[1]):
                dx = position[i, axis] - position[origin, axis]
                sums.xx[step] += dx * dx
                sums.x[step, axis] += dx
                sums.tx[step, axis] += dt * dx


@helper
def _add_step(
    events: Events, cuts: Integers, step: int, origin: int, sums: _Sums, row: int
) -> None:
    """Add a step's sums to a row that is measured from the event ``origin``."""
    time, position, _ = events
    first, n = cuts[step], cuts[step + 1] - cuts[step]
    dt = time[first] - time[origin]
    sums.t[row] += sums.t[step] + n * dt
    sums.tt[row] += sums.tt[step] + dt * (2 * sums.t[step] + n * dt)
    xx = sums.xx[step]
    for axis in range(position.shape[1]):
        dx = position[first, axis] - position[origin, axis]
        x = sums.x[step, axis] + n * dx
        xx += dx * (sums.x[step, axis] + x)
        sums.x[row, axis] += x
        sums.tx[row, axis] += sums.tx[step, axis] + dx * sums.t[step] + dt * x
    sums.xx[row] += xx


@helper
def _squares_about_mean(sums: _Sums, row: int, n: int) -> float:
    total = 0.0
    for axis in range(sums.x.shape[1]):
        total += sums.x[row, axis] ** 2
    return sums.xx[row] - total / n


@helper
def _squares_about_line(
    events: Events, first: int, stop: int, sums: _Sums, row: int
) -> tuple[float, float]:
    """Return a leg's squared residuals and squared length; ``stop`` is the origin."""
    time, position, _ = events
    share = 1 / (stop - first + 2)
    dt = time[first - 1] - time[stop]
    t = sums.t[row] + dt
    length2 = x2 = covariance2 = 0.0
    for axis in range(position.shape[1]):
        dx = position[first - 1, axis] - position[stop, axis]
        x = sums.x[row, axis] + dx
        length2 += dx * dx
        x2 += x * x
        covariance2 += (sums.tx[row, axis] + dt * dx - t * x * share) ** 2
    explained = x2 * share + covariance2 / (sums.tt[row] + dt * dt - t * t * share)
    return sums.xx[row] + length2 - explained, length2


@helper
def _misfit(squares: float, n_free: int) -> float:
    """Return the cost of residuals, given in radii, with so many degrees of freedom."""
    n = n_free + PRIOR_EVENTS
    variance = (max(squares, 0.0) + PRIOR_EVENTS * PRIOR_VARIANCE) / n + VARIANCE_FLOOR
    return n / 2 * math.log(variance * (1 / (PRIOR_VARIANCE + VARIANCE_FLOOR)))


@kernel
def _solve(
    events: Events,
    cuts: Integers,
    rules: Rules,
    sums: _Sums,
    cost: Floats,
    start: Integers,
) -> None:
    """Find, for each cut, the cheapest way to end a place there and to end a leg."""
    time, position, joined = events
    unit = 1 / rules.radius**2
    piece = len(cuts) - 1  # the spare row
    for end in range(1, len(cuts)):
        stop = cuts[end]
        goes_on = stop < len(time) and joined[stop]
        sums.t[piece] = sums.tt[piece] = sums.xx[piece] = 0.0
        for axis in range(position.shape[1]):
            sums.x[piece, axis] = sums.tx[piece, axis] = 0.0

        for begin in range(end - 1, max(end - LONGEST_PIECE, 0) - 1, -1):
            first = cuts[begin]
            n = stop - first
            _add_step(events, cuts, begin, stop if goes_on else stop - 1, sums, piece)
            squares = unit * _squares_about_mean(sums, piece, n)
            if squares <= LARGEST_VARIANCE * n or begin == end - 1:
                is_stay = is_long_enough(time, first, stop, rules)
                total = _misfit(squares, n - 1) + (
                    STAY_PENALTY if is_stay else PAUSE_PENALTY
                )
                if joined[first]:
                    total += min(cost[begin, _PLACE], cost[begin, _LEG])
                if total < cost[end, _PLACE]:
                    cost[end, _PLACE], start[end, _PLACE] = total, begin
            if not joined[first]:
                break
            if goes_on:
                squares, length2 = _squares_about_line(events, first, stop, sums, piece)
                shortest = (
                    SLOWEST_LEG * (time[stop] - time[first - 1]) / rules.min_duration
                )
                if unit * length2 >= max(shortest**2, 1):
                    total = cost[begin, _PLACE] + _misfit(unit * squares, n)
                    if total < cost[end, _LEG]:
                        cost[end, _LEG], start[end, _LEG] = total, begin


@kernel
def _trace_back(cuts: Integers, cost: Floats, start: Integers, places: Integers) -> int:
    """Fill ``places`` from its end, and return the first row filled."""
    end, row = len(cuts) - 1, len(places)
    while end > 0:
        begin = start[end, _PLACE]
        row -= 1
        places[row, 0], places[row, 1] = cuts[begin], cuts[end]
        end = start[begin, _LEG] if cost[begin, _LEG] < cost[begin, _PLACE] else begin
    return row
