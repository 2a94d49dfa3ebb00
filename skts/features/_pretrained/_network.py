"""Running the pretrained networks, with no deep-learning library."""

import functools
import itertools
from importlib import resources
from typing import Any

import numpy as np

from skts._utils.jit import helper, kernel, read_only
from skts._utils.types import Floats
from skts.encoding import aggregate
from skts.features import _simd as simd
from skts.features._pretrained._pictures import PICTURES

#: For each stage, the stride and the number of filters of its 3x3 convolutions.
STAGES = (((2, 16), (2, 32), (1, 32)), ((2, 64), (1, 64)), ((2, 128), (1, 128)))
# Longer series are averaged down: the networks were trained on far shorter ones.
_MOST_STEPS = 4096
# Keeps the square root's slope finite where a filter is silent.
_ROOT_OFFSET = 0.01
# Pictures are drawn and read for so many values at a time, to stay in cache.
_CHUNK_VALUES, _CHUNK_SERIES = 2**12, 16
_TILE_FILTERS = 2 * simd.LANES

#: Stages of layers. A layer is a stride, a matrix of taps by filters, and biases.
Stages = list[list[tuple[int, Floats, Floats]]]


@functools.cache
def load_networks() -> dict[str, Stages]:
    """Return the network for each kind of picture, from the package's own file."""
    networks: dict[str, Stages] = {}
    source = resources.files(__package__) / "weights.npz"
    with source.open("rb") as file, np.load(file) as saved:
        for picture in PICTURES:
            names = (f"{picture}_{layer}" for layer in itertools.count())
            matrices = (saved[name].astype(np.float32) for name in names)
            networks[picture] = [
                [
                    (stride, matrix[:-1], matrix[-1])
                    for (stride, _), matrix in zip(stage, matrices, strict=False)
                ]
                for stage in STAGES
            ]
    return networks


def picture_features(series: Floats, networks: dict[str, Stages]) -> dict[str, Floats]:
    """Return a table for each kind of picture of (series, channels, time)."""
    rows = series.reshape(-1, series.shape[2])
    rows = aggregate(rows, min(rows.shape[1], _MOST_STEPS))
    most = min(max(_CHUNK_VALUES // rows.shape[1], 1), _CHUNK_SERIES)
    chunks = np.split(rows, range(most, len(rows), most))
    tables = {}
    for picture, stages in networks.items():
        packed = [
            [(stride, pack(taps), biases) for stride, taps, biases in layers]
            for layers in stages
        ]
        summaries = [_read(PICTURES[picture](chunk), packed) for chunk in chunks]
        tables[picture] = np.concatenate(summaries).reshape(len(series), -1)
    return tables


def _read(pictures: Floats, stages: Stages) -> Floats:
    activations, summaries = np.pad(pictures, [(0, 0), (1, 1), (1, 1), (0, 0)]), []
    for layers in stages:
        for layer in layers:
            activations = convolve(activations, *layer)
        summaries.append(summarize(activations))
    return np.concatenate(summaries, axis=1)


def pack(taps: Floats) -> Floats:
    """Lay a layer's weights out as (tiles, 3 rows, 3 columns by depth, filters)."""
    tiles = taps.reshape(3, len(taps) // 3, -1, _TILE_FILTERS)
    return read_only(np.moveaxis(tiles, 2, 0))


def convolve(images: Floats, stride: int, tiles: Floats, biases: Floats) -> Floats:
    """Apply 3x3 filters and a ReLU, to and for images with a border of zeros."""
    sides = ((side - 2) // stride + 2 for side in images.shape[1:3])
    responses = np.zeros((len(images), *sides, len(biases)), np.float32)
    _convolve(images, stride, tiles, read_only(biases), responses)
    return responses


@kernel
def _convolve(
    images: Floats, stride: int, tiles: Floats, biases: Floats, responses: Floats
) -> None:
    """Work on four pixels and one tile of filters at a time, which fill the registers.

    The responses' width, without its border, is a multiple of four.
    """
    n_images, height, width, _ = responses.shape
    for tile in range(len(tiles)):
        taps, first = tiles[tile], tile * _TILE_FILTERS
        start = simd.load(biases, (first,)), simd.load(biases, (first + simd.LANES,))
        for image in range(n_images):
            for y in range(1, height - 1):
                for x in range(1, width - 1, 4):
                    a = b = c = d = start
                    left = (x - 1) * stride
                    for row in range(3):
                        line = images[image, (y - 1) * stride + row]
                        # Taps run on over the depth of three pixels.
                        for tap in range(taps.shape[1]):
                            a = _add_tap(a, line, left, taps, row, tap)
                            b = _add_tap(b, line, left + stride, taps, row, tap)
                            c = _add_tap(c, line, left + 2 * stride, taps, row, tap)
                            d = _add_tap(d, line, left + 3 * stride, taps, row, tap)
                    _rectify(a, responses[image, y, x], first)
                    _rectify(b, responses[image, y, x + 1], first)
                    _rectify(c, responses[image, y, x + 2], first)
                    _rectify(d, responses[image, y, x + 3], first)


@helper
def _add_tap(
    totals: Any, line: Floats, x: int, taps: Floats, row: int, tap: int
) -> Any:
    value = simd.load_splat(line, (x, tap))
    return (
        totals[0] + value * simd.load(taps, (row, tap, 0)),
        totals[1] + value * simd.load(taps, (row, tap, simd.LANES)),
    )


@helper
def _rectify(totals: Any, pixel: Floats, first: int) -> None:
    zero = simd.splat(0)
    simd.store(pixel, (first,), simd.maximum(totals[0], zero))
    simd.store(pixel, (first + simd.LANES,), simd.maximum(totals[1], zero))


def summarize(activations: Floats) -> Floats:
    """Return the root of each filter's maximum, then of its mean, within the border."""
    pooled = np.empty((len(activations), 2, activations.shape[3]), np.float32)
    _pool(activations, pooled)
    pooled[:, 1] /= (activations.shape[1] - 2) * (activations.shape[2] - 2)
    return np.sqrt(pooled.reshape(len(pooled), -1) + _ROOT_OFFSET)


@kernel
def _pool(activations: Floats, pooled: Floats) -> None:
    n_images, height, width, depth = activations.shape
    for image in range(n_images):
        for first in range(0, depth, simd.LANES):
            highest = total = simd.splat(0)
            for y in range(1, height - 1):
                for x in range(1, width - 1):
                    value = simd.load(activations, (image, y, x, first))
                    highest, total = simd.maximum(highest, value), total + value
            simd.store(pooled, (image, 0, first), highest)
            simd.store(pooled, (image, 1, first), total)
