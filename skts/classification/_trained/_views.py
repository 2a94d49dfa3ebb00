"""The stack of small images that ImagingClassifier's network sees."""

import functools

import numpy as np
from scipy.special import expit

from skts._utils.types import Floats
from skts.encoding import GramianAngularField, RecurrencePlot, aggregate

IMAGES_PER_CHANNEL = 8
# Distances are drawn this many times larger and averaged down, to keep texture.
_OVERSAMPLING = 3
_LARGEST_SIGNAL = 50
_FLAT = 1e-6  # a spread that is only float32's rounding
# These bring images of standard scores to about zero mean and unit spread.
_SIGNED_GAIN, _FIELD_GAIN, _FIELD_SHIFT = 0.7, 3, 1.5

_VALUE, _SLOPE, _DEPARTURE, _ROUGHNESS = range(4)


def signals(series: Floats, size: int) -> Floats:
    """Return (series, channels, 4, width): value, slope, value again and roughness.

    The second copy of the value becomes the departure once the mean series is
    taken from it; see :func:`signal_scaling`.
    """
    width = size * _OVERSAMPLING
    padded = np.pad(series, [(0, 0), (0, 0), (1, 1)], mode="edge")
    steps = np.diff(padded)
    value = aggregate(series, width)
    slope = aggregate(steps[..., 1:] + steps[..., :-1], width)
    roughness = aggregate(np.abs(steps[..., :-1]), width)
    return np.stack([value, slope, value, roughness], axis=2)


def signal_scaling(training_signals: Floats) -> tuple[Floats, Floats]:
    """Return what to subtract from signals, and what to divide them by."""
    by_step = training_signals.mean(axis=0, dtype=np.float64)
    centre = np.broadcast_to(by_step.mean(axis=-1, keepdims=True), by_step.shape).copy()
    centre[:, _DEPARTURE] = by_step[:, _DEPARTURE]
    centre = centre.astype(np.float32)
    variance = np.square(training_signals - centre).mean(axis=0, dtype=np.float64)
    spread = np.sqrt(variance.mean(axis=-1, keepdims=True))
    return centre, np.where(spread > _FLAT, spread, 1).astype(np.float32)


@functools.lru_cache(maxsize=8)
def _encoders(size: int) -> tuple[RecurrencePlot, RecurrencePlot, GramianAngularField]:
    """Return encoders that take any rows of signals; the field's range is 0 to 1."""
    unit_range = np.repeat([[0.0], [1.0]], size * _OVERSAMPLING, axis=1)
    return (
        RecurrencePlot(size, signed=True).fit(unit_range),
        RecurrencePlot().fit(unit_range),
        GramianAngularField(size, scaling="fit").fit(unit_range),
    )


def draw_views(scaled: Floats) -> Floats:
    """Draw scaled signals as channels-last images with values of about unit size."""
    n_series, width = len(scaled), scaled.shape[-1]
    scaled = scaled.clip(-_LARGEST_SIGNAL, _LARGEST_SIGNAL)
    size = width // _OVERSAMPLING
    signed, distance, field = _encoders(size)

    def rows(*kinds: int) -> Floats:
        return scaled[:, :, kinds].reshape(-1, width)

    shrink = aggregate(np.eye(width, dtype=np.float32), size)
    texture = distance.transform(rows(_VALUE, _SLOPE)).reshape(-1, width) @ shrink
    fields = field.transform(expit(rows(_VALUE, _DEPARTURE, _ROUGHNESS)))
    images = [
        signed.transform(rows(_VALUE, _SLOPE, _DEPARTURE)) * _SIGNED_GAIN,
        shrink.T @ texture.reshape(-1, width, size) - 1,
        fields * _FIELD_GAIN + _FIELD_SHIFT,
    ]
    stacks = [stack.reshape(n_series, -1, size, size) for stack in images]
    return np.moveaxis(np.concatenate(stacks, axis=1), 1, -1)
