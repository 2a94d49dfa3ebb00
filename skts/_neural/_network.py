"""A description of a network that can be compared, and so cached."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skts._neural._keras import standard_keras

Weights = list[NDArray[Any]]

#: The initializer of a kernel that :func:`reseed` draws or trained weights replace.
PLACEHOLDER = "ones"


@dataclass(frozen=True, init=False)
class Network:
    """A builder and its settings.

    ``builder(keras, **settings)`` is a module-level function that returns
    a Keras model with one input and one output. Its kernels start at zero or as a
    ``PLACEHOLDER`` and its random layers have seeds, or Keras would draw from
    Python's global generator.
    """

    builder: Callable[..., Any]
    settings: tuple[tuple[str, Hashable], ...]

    def __init__(self, builder: Callable[..., Any], **settings: Hashable) -> None:
        object.__setattr__(self, "builder", builder)
        object.__setattr__(self, "settings", tuple(sorted(settings.items())))

    def build(self) -> Any:
        """Return a new, untrained Keras model."""
        with standard_keras() as keras:
            return self.builder(keras, **dict(self.settings))


def reseed(model: Any, seed: int) -> None:
    """Draw new kernels and dropout seeds with NumPy, alike on every backend.

    The draws are Glorot's and orthogonal, and kernels that start at zero stay so.
    Building anew is no way to do it: TensorFlow never frees a variable's memory.
    """
    rng = np.random.default_rng(seed)
    for variable in model.variables:
        shape = tuple(variable.shape)
        if variable.name == "seed_generator_state":
            variable.assign([int(rng.integers(2**30)), 0])
        elif variable.name == "recurrent_kernel":
            q, r = np.linalg.qr(rng.normal(size=shape[::-1]))
            variable.assign((q * np.sign(r.diagonal())).T)
        elif variable.name == "kernel" and variable.numpy().any():
            limit = np.sqrt(6 / (np.prod(shape[:-2]) * sum(shape[-2:])))
            variable.assign(rng.uniform(-limit, limit, shape))
