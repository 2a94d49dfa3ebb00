"""Distances to short, dilated stretches drawn at random from the training series.

They follow the random dilated shapelet transform (Guillaume, Vrain and Elloumi, 2022).
"""

import math
from typing import Any

import numpy as np
from numpy import float32

from skts._input.series import Panel
from skts._utils.jit import helper, read_only, reducing_kernel
from skts._utils.types import Floats, Integers
from skts.features import _simd as simd

#: Channels, a dilation, whether to normalise, and (channels, points, shapelets).
Group = tuple[Integers, int, bool, Floats]

_POINTS = 11
_GROUP_SIZE = 4 * simd.LANES
_MOST_CHANNELS = 3
# One group in this many keeps level and amplitude.
_RAW_EVERY = 4
# Keeps rounding on a flat stretch from being normalised into a shape.
_FLAT = 1e-6
# Long series are compared so many windows at a time, which stay in cache.
_MOST_WINDOWS = 512


def draw_shapelets(panel: Panel, count: int, rng: np.random.Generator) -> list[Group]:
    """Draw shapelets, in groups that share channels and a dilation."""
    lengths = panel.lengths
    widest = max((np.median(lengths) - 1) / (_POINTS - 1), 1)
    groups = []
    for number, first in enumerate(range(0, count, _GROUP_SIZE)):
        dilation = int(widest ** (first / count))
        offsets = np.arange(_POINTS) * dilation
        channels = rng.permutation(panel.n_channels)[:_MOST_CHANNELS]
        rows = rng.integers(len(panel), size=min(_GROUP_SIZE, count - first))
        starts = rng.integers(np.maximum(lengths[rows] - offsets[-1], 1))
        points = [
            panel.series[row].take(start + offsets, axis=1, mode="clip")
            for row, start in zip(rows, starts, strict=True)
        ]
        shapelets = np.ascontiguousarray(np.stack(points, axis=-1)[channels])
        if is_normalized := number % _RAW_EVERY > 0:
            _normalize(shapelets, np.empty(len(rows), float32))
        groups.append((channels, dilation, is_normalized, shapelets))
    return groups


def shapelet_distances(series: Floats, groups: list[Group]) -> Floats:
    """Return each shapelet's distance to its nearest window in each series."""
    series, tables = read_only(series), []
    for channels, dilation, is_normalized, shapelets in groups:
        n_windows = max(series.shape[2] - (_POINTS - 1) * dilation, 1)
        width = math.ceil(min(n_windows, _MOST_WINDOWS) / simd.LANES) * simd.LANES
        count = shapelets.shape[2]
        if count < _GROUP_SIZE:
            shapelets = shapelets.take(range(_GROUP_SIZE), axis=2, mode="clip")
        least = np.full((len(series), _GROUP_SIZE), np.finfo(float32).max)
        windows = np.empty((len(channels), _POINTS, width), float32)
        group = read_only(channels), dilation, is_normalized, read_only(shapelets)
        _nearest(series, *group, n_windows, windows, np.zeros(width, float32), least)
        tables.append(least[:, :count])
    return np.sqrt(np.concatenate(tables, axis=1))


@reducing_kernel
def _nearest(
    series: Floats,
    channels: Integers,
    dilation: int,
    is_normalized: bool,
    shapelets: Floats,
    n_windows: int,
    windows: Floats,
    squares: Floats,
    least: Floats,
) -> None:
    """Lower ``least`` to each shapelet's least squared distance."""
    width, last = len(squares), series.shape[2] - 1
    for row in range(len(series)):
        for first in range(0, n_windows, width):
            for place, channel in enumerate(channels):
                for point in range(_POINTS):
                    # A series shorter than a window is continued by its last value.
                    values = series[row, channel, min(first + point * dilation, last) :]
                    for t in range(width):  # spare lanes repeat the first window
                        windows[place, point, t] = values[0]
                    for t in range(min(n_windows - first, width)):
                        windows[place, point, t] = values[t]
            if is_normalized:
                _normalize(windows, squares)
            _compare(windows, min(n_windows - first, width), shapelets, least[row])


@helper
def _compare(windows: Floats, count: int, shapelets: Floats, least: Floats) -> None:
    """Compare each of the first windows with a whole group, held in four vectors."""
    for t in range(count):
        a = b = c = d = simd.splat(0)
        for channel in range(len(windows)):
            for point in range(_POINTS):
                value = simd.load_splat(windows, (channel, point, t))
                a = _add_square(a, value - simd.load(shapelets, (channel, point, 0)))
                b = _add_square(b, value - simd.load(shapelets, (channel, point, 8)))
                c = _add_square(c, value - simd.load(shapelets, (channel, point, 16)))
                d = _add_square(d, value - simd.load(shapelets, (channel, point, 24)))
        for number, total in enumerate((a, b, c, d)):
            lanes = (number * simd.LANES,)
            simd.store(least, lanes, simd.minimum(total, simd.load(least, lanes)))


@helper
def _add_square(total: Any, gap: Any) -> Any:
    return total + gap * gap


@reducing_kernel
def _normalize(windows: Floats, squares: Floats) -> None:
    """Centre each channel of each window, and give the whole window unit length."""
    for t in range(len(squares)):
        squares[t] = _FLAT
    for channel in range(len(windows)):
        for t in range(len(squares)):
            total = float32(0)
            for point in range(_POINTS):
                total += windows[channel, point, t]
            for point in range(_POINTS):
                gap = windows[channel, point, t] - total / float32(_POINTS)
                windows[channel, point, t] = gap
                squares[t] += gap * gap
    for t in range(len(squares)):
        squares[t] = float32(1) / np.sqrt(squares[t])
    for channel in range(len(windows)):
        for point in range(_POINTS):
            for t in range(len(squares)):
                windows[channel, point, t] *= squares[t]
