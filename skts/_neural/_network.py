"""A description of a network that can be compared, and so cached."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skts._neural._keras import load_keras

Weights = list[NDArray[Any]]

_KERNELS = {"kernel": "kernel_initializer", "recurrent_kernel": "recurrent_initializer"}


class Seeds:
    """A source of seeds for one network, so that no global generator is used."""

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)

    def __call__(self) -> int:
        """Return a fresh seed, as for a dropout layer."""
        return int(self._rng.integers(2**30))

    def glorot(self) -> Any:
        """Return Keras's default kernel initializer, seeded."""
        return load_keras().initializers.GlorotUniform(self())

    def orthogonal(self) -> Any:
        """Return Keras's default recurrent initializer, seeded."""
        return load_keras().initializers.Orthogonal(seed=self())


@dataclass(frozen=True, init=False)
class Network:
    """A builder and its settings.

    ``builder(keras, seeds, **settings)`` is a module-level function that returns
    a Keras model with one input and one output. It seeds every initializer and
    random layer from ``seeds``.
    """

    builder: Callable[..., Any]
    settings: tuple[tuple[str, Hashable], ...]

    def __init__(self, builder: Callable[..., Any], **settings: Hashable) -> None:
        object.__setattr__(self, "builder", builder)
        object.__setattr__(self, "settings", tuple(sorted(settings.items())))

    def build(self, seed: int = 0) -> Any:
        """Return a new, untrained Keras model."""
        return self.builder(load_keras(), Seeds(seed), **dict(self.settings))


def reseed(model: Any, seed: int) -> None:
    """Give a model built with seed 0 the random state of one built with ``seed``.

    Building anew would be simpler, but TensorFlow never frees a variable's kernels.
    """
    layers = model._flatten_layers()  # unlike model.layers, this has recurrent cells
    old, new = Seeds(0), Seeds(seed)
    # No layer takes more than three seeds: two kernels and a generator.
    successor = {old(): new() for _ in range(3 * len(layers))}
    for layer in layers:
        for name, initializer_name in _KERNELS.items():
            used: Any = getattr(layer, initializer_name, None)
            if hasattr(layer, name) and hasattr(used, "seed"):
                kernel = getattr(layer, name)
                kernel.assign(type(used)(seed=successor[used.seed])(kernel.shape))
        if hasattr(layer, "seed_generator"):
            layer.seed_generator.state.assign([successor[layer.seed], 0])
