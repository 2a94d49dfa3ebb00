"""The small network of Hatami, Gavet and Debayle."""

import math
from typing import Any

import numpy as np

from skts._neural import Network, Optimizer, compiles_with_xla, reseed
from skts._utils.memory import check_memory


def build_cnn(
    keras: Any,
    *,
    image_shape: tuple[int, int, int],
    n_classes: int,
    filters: tuple[int, ...],
    kernel_size: int,
    pool_size: int,
    dropout: float,
    dense_units: int,
    dense_dropout: float,
) -> Any:
    """Map channels-last images to logits, narrowing kernels that do not fit."""
    layers, rng = keras.layers, np.random.default_rng(0)

    def glorot() -> Any:  # no placeholder, since users may clone the exported model
        return keras.initializers.GlorotUniform(int(rng.integers(2**30)))

    def drop(rate: float) -> Any:
        return layers.Dropout(rate, seed=int(rng.integers(2**30)))

    x = images = keras.Input(image_shape)
    for count in filters:
        kernel = [min(kernel_size, side) for side in x.shape[1:3]]
        x = layers.Conv2D(count, kernel, kernel_initializer=glorot())(x)
        # ReLU and the maximum commute, and pooling first leaves ReLU less to do.
        x = layers.MaxPooling2D([min(pool_size, side) for side in x.shape[1:3]])(x)
        x = drop(dropout)(layers.ReLU()(x))
    x = layers.Flatten()(x)
    x = layers.Dense(dense_units, "relu", kernel_initializer=glorot())(x)
    x = drop(dense_dropout)(x)
    logits = layers.Dense(n_classes, kernel_initializer=glorot())(x)
    return keras.Model(images, logits)


def compile_cnn(keras: Any, network: Network, learning_rate: float, seed: int) -> Any:
    """Return the network ready for Keras's ``fit``, with the weights of ``train``."""
    model = network.build()  # with Keras's own dropout, so that callbacks can save it
    reseed(model, seed)
    model.compile(
        Optimizer(learning_rate).build(),
        keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        metrics=["accuracy"],
        jit_compile=compiles_with_xla(),
    )
    return model


def check_cnn_memory(settings: dict[str, Any], batch_size: int) -> None:
    """Refuse now what TensorFlow would fail on with a traceback of its own."""
    *sides, _ = settings["image_shape"]
    activations = 0
    for count in settings["filters"]:
        sides = [max(side - settings["kernel_size"] + 1, 1) for side in sides]
        activations += math.prod(sides) * count
        sides = [max(side // settings["pool_size"], 1) for side in sides]
    dense = math.prod(sides) * settings["filters"][-1] * settings["dense_units"]
    # Weights come with gradients, Adam's two moments, and copies of all three.
    values = 8 * dense + 3 * activations * batch_size
    check_memory(
        4 * values + 8 * settings["n_classes"] ** 2,
        "Training on images of {} by {} pixels".format(*settings["image_shape"]),
        "Use smaller images, or a lower batch_size or dense_units.",
    )
