"""Reading images, as ``(samples, channels, height, width)``."""

from typing import Any

import numpy as np
from sklearn.utils.validation import assert_all_finite

from skts._input.series._validation import check_columns
from skts._input.series._values import as_floats
from skts._utils.types import Floats

_MOST_COLOURS = 4  # red, green, blue and opacity


def validate_images(estimator: Any, X: Any, *, reset: bool) -> Floats:
    """Read ``X``, and record (``reset``) or check its form on the estimator."""
    array = as_floats(X)
    if array.ndim > 4 or not array.size:
        raise ValueError(
            "Images must be (samples, channels, height, width), with at least one "
            f"pixel, but X has shape {array.shape}."
        )
    is_turned = estimator.data_format == "channels_last" and array.ndim == 4
    if reset:
        estimator._input_shape_ = array.shape[1:]
        estimator._has_channels_last_ = is_turned
    if is_turned:
        array = np.moveaxis(array, -1, 1)
    elif reset and estimator.data_format is None and _looks_channels_last(array.shape):
        raise ValueError(
            f"X has shape {array.shape}, which looks like images with their "
            "channels last. Set data_format to 'channels_last' or 'channels_first'."
        )
    assert_all_finite(array, input_name="X")
    if array.ndim == 2:
        check_columns(estimator, X, reset=reset)
    shape = (1,) * (4 - array.ndim) + array.shape[1:]
    if reset:
        estimator.image_shape_ = shape
    elif shape != estimator.image_shape_:
        raise ValueError(
            f"X has images of shape {shape}, but {type(estimator).__name__} was "
            f"fitted on {estimator.image_shape_}."
        )
    return array.reshape(len(array), *shape)


def _looks_channels_last(shape: tuple[int, ...]) -> bool:
    return len(shape) == 4 and shape[3] <= _MOST_COLOURS <= min(shape[1:3]) / 2
