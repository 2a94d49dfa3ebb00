"""What phones do to a trace: they sleep, and they repeat the position of a mast."""

import itertools

import numpy as np

from skts._utils.types import Flags, Floats

_DOZING_SECONDS = (0.0, 240.0)  # from arrival to the last fix
_HEARTBEAT = 6 * 3600.0  # seconds, after which even a sleeping phone logs a fix
_WAKING_METRES = (100.0, 600.0)
_STALE_SECONDS = (300.0, 1800.0)
_MAST_METRES = (500.0, 1500.0)
_MAST_ACCURACY = (1.0, 3.0)  # over the distance to the mast


def draw_awake(
    rng: np.random.Generator, time: Floats, route: Floats, stays: Floats, share: float
) -> Flags:
    """Return which events a phone logs, if it sleeps through a share of its stays."""
    is_awake = np.ones(len(time), dtype=bool)
    along = np.append(0, np.linalg.norm(np.diff(route), axis=0).cumsum())
    # It is awake again for the next arrival, and for the last event.
    latest = np.searchsorted(time, np.append(stays[1:, 0], time[-1]))
    for (start, end), limit in zip(stays, latest, strict=False):
        if rng.random() < share:
            last_fix = start + rng.uniform(*_DOZING_SECONDS)
            first = np.searchsorted(time, last_fix, "right")
            left = along[np.searchsorted(time, end)]
            stop = np.searchsorted(along, left + rng.uniform(*_WAKING_METRES))
            is_awake[first : min(stop, limit)] = False
            is_awake[np.searchsorted(time, np.arange(start, end, _HEARTBEAT))] = True
    return is_awake


def repeat_masts(
    rng: np.random.Generator,
    time: Floats,
    position: Floats,
    accuracy: Floats,
    stays: Floats,
    share: float,
) -> None:
    """Hold the fixes at a mast for a while, in a share of the stays and trips."""
    bounds = np.unique([time[0], *stays.ravel(), time[-1]])
    for start, end in itertools.pairwise(bounds):
        if rng.random() < share:
            length = min(rng.uniform(*_STALE_SECONDS), 0.8 * (end - start))
            begin = rng.uniform(start, end - length)
            first, stop = np.searchsorted(time, [begin, begin + length])
            metres, way = rng.uniform(*_MAST_METRES), rng.normal(size=len(position))
            mast = position[:, first] + metres * way / np.linalg.norm(way)
            position[:, first:stop] = mast[:, None]
            accuracy[first:stop] = metres * rng.uniform(*_MAST_ACCURACY)
