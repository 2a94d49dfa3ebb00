"""The daily, weekly and yearly cycles, as sines and cosines."""

import numpy as np
from numpy.typing import NDArray

from skts._utils.types import Floats

HOUR, DAY = 3600.0, 86_400.0
_YEAR = 365.25 * DAY
_PERIODS = np.array([DAY, DAY / 2, 7 * DAY, _YEAR])
# How much of each a table must span to tell the cycle from a passing trend.
_SPANS = np.array([2 * DAY, 4 * DAY, 56 * DAY, 0.9 * _YEAR])
_STRAY = 0.02  # the share of times at each end that may be wrong
N_WAVES = 2 * len(_PERIODS)


def usable_cycles(seconds: Floats, spacing: float) -> Floats:
    """Return each cycle's period in seconds, or 0 if the table cannot show it."""
    times = np.unique(seconds[~np.isnan(seconds)])
    # A stray date lies outside the bulk of the times, and an absence shows nothing.
    bulk = np.ptp(np.quantile(times, [_STRAY, 1 - _STRAY])) / (1 - 2 * _STRAY)
    covered = np.minimum(np.diff(times), _SPANS[:, None] / 3).sum(axis=1)
    span = np.minimum(bulk, covered).round()
    return np.where((span >= _SPANS) & (2.5 * spacing <= _PERIODS), _PERIODS, 0.0)


def waves(seconds: Floats, cycles: Floats) -> NDArray[np.float32]:
    """Return a sine and a cosine for each cycle; zeros for one that is unused."""
    result = np.zeros((len(seconds), len(cycles), 2), dtype=np.float32)
    for i in np.flatnonzero(cycles):
        phase = 2 * np.pi * seconds / cycles[i]
        result[:, i, 0], result[:, i, 1] = np.sin(phase), np.cos(phase)
    return result.reshape(len(seconds), -1)


def with_seasons(waves: NDArray[np.float32]) -> NDArray[np.float32]:
    """Add a constant, higher harmonics, and a day whose shape follows the year."""
    rows = np.ascontiguousarray(waves.T)  # products along time are far quicker
    day, year = rows[:4], rows[-2:]
    seasonal = (day[:, None] * year).reshape(-1, len(waves))
    ones = np.ones_like(rows[:1])
    return np.vstack([ones, rows, seasonal, day * day[2], year * year[0]]).T
