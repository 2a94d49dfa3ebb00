"""A description of a network that can be compared, and so cached."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skts._neural._keras import load_keras

Weights = list[NDArray[Any]]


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
