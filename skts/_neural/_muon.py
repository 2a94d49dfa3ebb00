"""The Muon optimizer (Jordan et al., 2024), as one computation for all weights.

Keras's own orthogonalises each matrix apart, and tracing that takes longer than
training a small network. Here matrices are cut into tiles, which go in one batch.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skts._neural._keras import load_keras

_TILE = 32
_MOMENTUM = 0.95
# This polynomial draws singular values towards 1, a factor of 3.4 at a time.
_QUINTIC, _ITERATIONS = (3.4445, -4.775, 2.0315), 3
_LEAST_NORM = 1e-7  # keeps a tile of zeros finite
_UPDATE_RMS = 0.2  # as Adam's, so that its rates carry over (Liu et al., 2025)


@functools.cache
def tiled_muon() -> Any:
    """Return the optimizer's class, which needs Keras to be defined."""
    keras = load_keras()
    ops = keras.ops

    class TiledMuon(keras.optimizers.Optimizer):  # type: ignore[name-defined]
        def build(self, variables: Sequence[Any]) -> None:
            super().build(variables)
            self.tiles, self.sides = _tile([tuple(v.shape) for v in variables])
            # In a plain attribute, Keras would take them for the optimizer's own.
            self.targets = lambda: variables
            self.momentum = self.add_variable((*self.tiles.shape, _TILE))

        def apply(self, grads: Sequence[Any], trainable_variables: Any = None) -> None:
            strips = [_to_strips(ops, g) for g in [*grads, ops.zeros(_TILE)]]
            gradient = ops.take(ops.concatenate(strips), self.tiles, axis=0)
            momentum = _MOMENTUM * self.momentum + gradient
            self.momentum.assign(momentum)

            rate = self.learning_rate
            update = _orthogonalise(ops, gradient + _MOMENTUM * momentum)
            update *= rate * (_UPDATE_RMS * np.sqrt(self.sides)[:, None, None])
            places = np.argsort(self.tiles, axis=None)
            update = ops.take(ops.reshape(update, (-1, _TILE)), places, axis=0)
            parts = ops.split(update, np.cumsum([s.shape[0] for s in strips[:-1]]))

            kept = 1 - rate * (self.weight_decay or 0.0)
            variables = trainable_variables or self.targets()
            for variable, part in zip(variables, parts[:-1], strict=True):
                value = variable * kept if len(variable.shape) > 1 else variable
                variable.assign(value - _from_strips(ops, part, variable.shape))
            self.iterations.assign_add(1)

    return TiledMuon


def _to_strips(ops: Any, x: Any) -> Any:
    """Cut the rows of an array into strips as wide as a tile, padded with zeros."""
    if spare := -x.shape[-1] % _TILE:
        x = ops.pad(x, [(0, 0)] * (len(x.shape) - 1) + [(0, spare)])
    return ops.reshape(x, (-1, _TILE))


def _from_strips(ops: Any, strips: Any, shape: Sequence[int]) -> Any:
    x = ops.reshape(strips, (*shape[:-1], -1))
    return x[..., : shape[-1]] if shape[-1] % _TILE else x


def _tile(shapes: Sequence[tuple[int, ...]]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the strips in each tile, and its longer side without the padding.

    Strips are numbered through all arrays, and one more, of zeros, fills tiles up.
    """
    counts = [(math.prod(shape[:-1]), -(-shape[-1] // _TILE)) for shape in shapes]
    blank, start, tiles, sides = sum(map(math.prod, counts)), 0, [], []
    for shape, count in zip(shapes, counts, strict=True):
        strips = start + np.arange(math.prod(count)).reshape(count)
        start += strips.size
        for i, column in enumerate(strips.T if len(shape) > 1 else strips):
            for rows in np.split(column, range(_TILE, len(column), _TILE)):
                tiles.append([*rows, *[blank] * (_TILE - len(rows))])
                sides.append(max(len(rows), min(shape[-1] - i * _TILE, _TILE)))
    return np.array(tiles), np.array(sides, dtype=np.float32)


def _orthogonalise(ops: Any, x: Any) -> Any:
    """Bring each matrix near to its polar factor, by Newton-Schulz iteration."""
    a, b, c = _QUINTIC
    x = x / (ops.sqrt(ops.sum(x * x, axis=(1, 2), keepdims=True)) + _LEAST_NORM)
    for _ in range(_ITERATIONS):
        gram = x @ ops.swapaxes(x, 1, 2)
        x = a * x + (b * gram + c * (gram @ gram)) @ x
    return x
