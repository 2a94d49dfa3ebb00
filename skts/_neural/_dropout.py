"""Dropout whose masks are the same on every backend, and cheap to draw."""

import functools
from typing import Any

import numpy as np

from skts._neural._keras import load_keras

# Odd multipliers that spread each bit over the others, as signed 32-bit numbers.
_MIXERS = (-1640531535, -2048144789, -1028477387)


def use_portable_dropout(model: Any) -> None:
    """Make a model's dropout layers draw their masks here, and not in the backend."""
    for layer in model.layers:
        if isinstance(layer, load_keras().layers.Dropout) and layer.rate:
            layer.call = functools.partial(_drop, layer)


def _drop(layer: Any, inputs: Any, training: bool = False) -> Any:
    """Mask by multiply-shift hashing: a new key per sample, a fixed one per unit."""
    if not training:
        return inputs
    ops = load_keras().ops
    seed, step = ops.unstack(ops.cast(layer.seed_generator.next(), "int32"))
    keys = ops.arange(ops.shape(inputs)[0], dtype="int32")
    for offset, mixer in zip((seed, step, seed), _MIXERS, strict=True):
        keys = (keys + offset) * mixer
        keys = ops.bitwise_xor(keys, ops.right_shift(keys, 15))
    keys = ops.reshape(2 * keys + 1, (-1, *[1] * (len(inputs.shape) - 1)))
    rng = np.random.default_rng(layer.seed)
    units = rng.integers(-(2**31), 2**31, inputs.shape[1:], dtype=np.int32) | 1
    is_kept = keys * units >= np.int32(2**32 * layer.rate - 2**31)
    return inputs * (ops.cast(is_kept, inputs.dtype) / (1 - layer.rate))
