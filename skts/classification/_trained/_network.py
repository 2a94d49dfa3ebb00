"""The network that learns from ImagingClassifier's images, and its training."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from skts._neural import PLACEHOLDER, Network, Optimizer, Weights, train
from skts._utils.types import Floats, Integers
from skts.classification._base import cross_entropy, shuffled_batches
from skts.classification._trained._views import draw_views

_DEFAULT_EPOCHS = 12
_DEFAULT_STEPS = (600, 6000)
_LABEL_SMOOTHING = 0.1
_WEIGHT_DECAY = 0.05
_STEPS_PER_WARMUP = 20
_MOMENTUM = 0.9  # Keras's 0.99 would not settle within a short training
# Neither a splice nor a blend outweighs the series itself, and half have no splice.
_LONGEST_SPLICE, _MOST_BLEND, _SPLICED_SHARE = 0.5, 0.4, 0.5
# Typical shifts of each end of a series, then of each of three waves along it.
_WARP = np.array([0.05, 0.05, 0.05, 0.05 / 2, 0.05 / 3])


def build_view_network(
    keras: Any,
    *,
    size: int,
    n_images: int,
    filters: tuple[int, ...],
    n_classes: int | None,
) -> Any:
    """Map images to logits or, with no classes, to a summary of each block."""
    layers, ops = keras.layers, keras.ops
    x = images = keras.Input((size, size, n_images))
    summaries = []
    for block, count in enumerate(filters, start=1):
        x = layers.Conv2D(
            count, 3, padding="same", use_bias=False, kernel_initializer=PLACEHOLDER
        )(x)
        if block < len(filters) and x.shape[1] > 1:
            x = layers.MaxPooling2D()(x)  # first, so that the rest has less to do
        x = layers.ReLU()(layers.BatchNormalization(momentum=_MOMENTUM)(x))
        summaries += [
            ops.mean(x, (1, 2)),
            ops.max(x, (1, 2)),
            ops.mean(ops.sign(x), (1, 2)),
        ]
    if n_classes is None:
        return keras.Model(images, ops.concatenate(summaries, axis=1))
    softmax_layer = layers.Dense(n_classes, kernel_initializer=PLACEHOLDER)
    return keras.Model(images, softmax_layer(ops.mean(x, (1, 2))))


def warp(signals: Floats, rng: np.random.Generator) -> Floats:
    """Bend the time axis of each series smoothly, by a random amount."""
    n_series, width = len(signals), signals.shape[-1]
    time = np.linspace(0, 1, width)
    shapes = [1 - time, time, *np.sin(np.pi * np.outer([1, 2, 3], time))]
    amounts = (
        rng.normal(size=(n_series, len(_WARP))) * _WARP * rng.random((n_series, 1))
    )
    steps = np.rint((time + amounts @ shapes).clip(0, 1) * (width - 1)).astype(np.intp)
    return np.take_along_axis(signals, steps[:, None, None], axis=-1)


def mix(
    signals: Floats, targets: Floats, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Splice in a stretch of one other series and blend in a second, labels too.

    These are CutMix (Yun et al., 2019) and mixup (Zhang et al., 2018).
    """
    start, length, is_spliced, blend = rng.random((4, len(signals), 1), np.float32)
    length *= _LONGEST_SPLICE * (is_spliced < _SPLICED_SHARE)
    time = np.linspace(0, 1, signals.shape[-1]) - start * (1 - length)
    splice = ((time >= 0) & (time < length)).astype(np.float32)
    for shift, share in enumerate([splice, _MOST_BLEND * blend**2], start=1):
        signals = signals + share[:, None, None] * (
            np.roll(signals, shift, 0) - signals
        )
        label_share = share.mean(axis=1, keepdims=True)
        targets = targets + label_share * (np.roll(targets, shift, 0) - targets)
    return signals, targets


def train_on_views(
    network: Network,
    signals: Floats,
    codes: Integers,
    *,
    steps: int | str,
    batch_size: int,
    learning_rate: float,
    rng: np.random.Generator,
    verbose: bool,
) -> tuple[Weights, Floats]:
    """Train on freshly distorted images; return the blocks' weights and the losses."""
    if steps == "auto":
        steps = np.clip(_DEFAULT_EPOCHS * len(codes) // batch_size, *_DEFAULT_STEPS)
    steps, n_classes = int(steps), codes.max() + 1
    targets = np.eye(n_classes) * (1 - _LABEL_SMOOTHING) + _LABEL_SMOOTHING / n_classes

    def batches() -> Iterator[tuple[Floats, Floats]]:
        for rows in shuffled_batches(np.arange(len(codes)), batch_size, rng):
            mixed, mixed_targets = mix(
                warp(signals[rows], rng), targets[codes[rows]], rng
            )
            yield draw_views(mixed), mixed_targets

    weights, losses = train(
        network,
        batches(),
        steps=steps,
        loss=cross_entropy,
        optimizer=Optimizer(
            learning_rate,
            weight_decay=_WEIGHT_DECAY,
            decay_steps=steps,
            warmup_steps=steps // _STEPS_PER_WARMUP,
        ),
        seed=int(rng.integers(2**31)),
        verbose=verbose,
        description="ImagingClassifier",
    )
    return weights[:-2], losses  # the ridge replaces the softmax layer
