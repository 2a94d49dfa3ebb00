"""Convolution and pooling of channels-last images that have a border of zeros."""

from typing import Any

import numpy as np

from skts._utils.jit import helper, kernel, read_only
from skts._utils.types import Floats
from skts.features import _simd as simd

# Two vectors of filters on four pixels keep the multipliers busy from registers.
_TILE_FILTERS, _TILE_PIXELS = 2 * simd.LANES, 4
# Keeps the square root's slope finite where a filter is silent.
_ROOT_OFFSET = 0.01


def pack(taps: Floats) -> Floats:
    """Lay a layer's weights out as (tiles, 3 rows, 3 columns by depth, filters)."""
    tiles = taps.reshape(3, len(taps) // 3, -1, _TILE_FILTERS)
    return read_only(np.moveaxis(tiles, 2, 0))


def convolve(images: Floats, stride: int, tiles: Floats, biases: Floats) -> Floats:
    """Apply 3x3 filters and a ReLU. The responses must divide into whole tiles."""
    sides = ((side - 2) // stride + 2 for side in images.shape[1:3])
    responses = np.zeros((len(images), *sides, len(biases)), np.float32)
    _convolve(images, stride, tiles, read_only(biases), responses)
    return responses


@kernel
def _convolve(
    images: Floats, stride: int, tiles: Floats, biases: Floats, responses: Floats
) -> None:
    n_images, height, width, _ = responses.shape
    for tile in range(len(tiles)):
        taps, first = tiles[tile], tile * _TILE_FILTERS
        start = simd.load(biases, (first,)), simd.load(biases, (first + simd.LANES,))
        for image in range(n_images):
            for y in range(1, height - 1):
                for x in range(1, width - 1, _TILE_PIXELS):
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
