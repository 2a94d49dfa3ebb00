"""What a series' readings show of where readings can lie."""

import numpy as np
from scipy.ndimage import median_filter

from skts._utils.types import Flags, Floats

# A spike is wild at this multiple of the largest step that two spikes cannot account
# for. Heavy tails, such as rain's, thin out more gradually.
_WILD_RATIO, _STEP_RANK = 4, 5
# Many spikes hide each other from that rule, but not from a high quantile.
_GROSS_RATIO, _STEP_QUANTILE = 50, 0.95
_FEW_STEPS = 50  # fewer say little about the tail, and so raise the ratio
# One repeated value is a marker if it lies this many ranges from all the others.
_VOID_RATIO, _LEAST_LEVELS, _MOST_ISOLATED = 8, 20, 0.2

_BAND = 0.01  # the share of a column's range that counts as being at its end
_LEAST_VISITS = 5
_PERCENTAGE = (90, 100)  # the highest reading of a share that can saturate


def find_wild(readings: Floats) -> Flags:
    """Mark brief spikes that dwarf their column's steps, and runs of a marker."""
    wild = np.zeros(readings.shape, dtype=bool)
    for column, marks in zip(readings.T, wild.T, strict=True):
        seen = ~np.isnan(column)
        known = column[seen]
        steps = np.sort(np.abs(np.diff(known)))
        steps = steps[steps > 0]
        if len(steps) <= _STEP_RANK:
            continue
        limit = min(
            _WILD_RATIO * (1 + _FEW_STEPS / len(steps)) * steps[-_STEP_RANK],
            _GROSS_RATIO * steps[int(_STEP_QUANTILE * len(steps))],
        )
        if steps[-1] > limit:
            marks[seen] = np.abs(known - median_filter(known, 5, mode="mirror")) > limit
            marks[seen] |= _is_isolated(known) | _is_isolated(-known)
    return wild


def _is_isolated(known: Floats) -> Flags:
    """Mark the highest value, if it is rare and far from a range of other values."""
    is_top = known == known.max()
    rest = np.unique(known[~is_top])
    if len(rest) < _LEAST_LEVELS or is_top.mean() > _MOST_ISOLATED:
        return np.zeros_like(is_top)
    return is_top & (known.max() - rest[-1] > _VOID_RATIO * (rest[-1] - rest[0]))


def find_limits(readings: Floats) -> tuple[Floats, Floats]:
    """Return each column's floor and ceiling, infinite where it has none.

    A limit is an extreme that the readings keep coming back to and pile up against.
    Failing that, amounts stay at or above 0, and percentages at or below 100.
    """
    low, high = np.fmin.reduce(readings), np.fmax.reduce(readings)
    floor = np.where(low >= 0, 0, -np.inf)
    is_share = (low >= 0) & (high >= _PERCENTAGE[0]) & (high <= _PERCENTAGE[1])
    ceiling = np.where(is_share, _PERCENTAGE[1], np.inf)
    width = band(low, high)
    return (
        np.where(_piles_up(readings - low, width), low, floor),
        np.where(_piles_up(high - readings, width), high, ceiling),
    )


def band(low: Floats, high: Floats) -> Floats:
    """Return how near to an extreme a reading must be to rest on it."""
    return _BAND * high - _BAND * low


def _piles_up(distance: Floats, width: Floats) -> Flags:
    at, near = distance <= width, distance <= 2 * width
    visits = (at[1:] & (distance[:-1] > width)).sum(axis=0)
    count = at.sum(axis=0)
    mostly = 2 * count > (distance >= 0).sum(axis=0)
    return mostly | ((visits >= _LEAST_VISITS) & (2 * count > near.sum(axis=0)))
