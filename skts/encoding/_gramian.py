"""Gramian angular fields."""

from typing import Any

import numpy as np
from sklearn.utils.validation import check_array, check_is_fitted

from skts._input.series import Panel
from skts._utils.estimators import StrOptions
from skts._utils.types import Floats
from skts.encoding._aggregate import extremes, is_flat, shrink, shrink_unequal
from skts.encoding._base import ImageEncoder, SizedEncoder, multiply_into


def rescale(series: Floats, low: Any, high: Any, bottom: float) -> Floats:
    """Map ``[low, high]`` onto ``[bottom, 1]``; an empty range goes to ``bottom``."""
    scaled = (series - low) / np.where(is_flat(low, high), np.inf, high - low)
    if bottom:
        scaled = bottom + (1 - bottom) * scaled
    return scaled


def draw_field(cosines: Floats, method: str, images: Floats) -> None:
    """Write ``cos(a + b)`` or ``sin(a - b)`` for each two angles of each series."""
    sines = np.sqrt(1 - cosines * cosines)
    left = (cosines, -sines) if method == "summation" else (sines, -cosines)
    multiply_into(images, np.stack(left, axis=2), np.stack([cosines, sines], axis=1))


class GramianAngularField(ImageEncoder):
    """Draw the sum or difference of every two values of a series, as angles.

    The series is shrunk, scaled, and read as the cosines of angles. Each channel
    gets its own image.

    Parameters
    ----------
    size : int, optional
        The width of the image. By default the series is not shrunk, and all
        series must have the same length.
    method : {"summation", "difference"}, default="summation"
        Whether pixel ``(i, j)`` is ``cos(a[i] + a[j])`` or ``sin(a[i] - a[j])``.
    feature_range : {(0, 1), (-1, 1)}, default=(0, 1)
        The range that values are scaled to. A constant goes to its lower end.
    scaling : {"series", "fit"}, default="series"
        Whether each series is scaled by its own extremes, or by each channel's
        extremes in ``fit``. The second keeps differences in level and amplitude,
        and clips values beyond those extremes.
    flatten : bool, default=False
        Whether to return one row per series, as ordinary classifiers need.
    data_format : {"channels_first", "channels_last"}, optional
        The order of the axes of ``X``. By default channels come before time, and
        :ref:`input that looks otherwise <input>` is refused.

    Attributes
    ----------
    data_min_, data_max_ : ndarray of shape (channels,)
        The extremes of the shrunk series. Only with ``scaling="fit"``.
    output_shape_ : tuple of int
        ``(channels, width, width)``.
    n_channels_in_ : int
        The number of channels seen in ``fit``.
    channel_names_in_ : list
        Their names, if they had any.
    n_features_in_ : int
        The length of the series seen in ``fit``, if they all had the same.

    References
    ----------
    Wang and Oates (2015), "Imaging time-series to improve classification and
    imputation".

    Examples
    --------
    >>> from skts.encoding import GramianAngularField
    >>> encoder = GramianAngularField()
    >>> images = encoder.fit_transform([[0, 5, 10]])
    >>> images[0, 0].round(2)
    array([[-1.  , -0.87,  0.  ],
           [-0.87, -0.5 ,  0.5 ],
           [ 0.  ,  0.5 ,  1.  ]])
    >>> encoder.inverse_transform(images)
    array([[0. , 0.5, 1. ]])
    """

    _parameter_constraints = {
        **SizedEncoder._parameter_constraints,
        "method": [StrOptions({"summation", "difference"})],
        "feature_range": [tuple, list],
        "scaling": [StrOptions({"series", "fit"})],
    }

    def __init__(
        self,
        size: int | None = None,
        *,
        method: str = "summation",
        feature_range: tuple[int, int] = (0, 1),
        scaling: str = "series",
        flatten: bool = False,
        data_format: str | None = None,
    ) -> None:
        self.size = size
        self.method = method
        self.feature_range = feature_range
        self.scaling = scaling
        self.flatten = flatten
        self.data_format = data_format

    def _fit(self, panel: Panel) -> tuple[int, ...]:
        if tuple(self.feature_range) not in [(0, 1), (-1, 1)]:
            raise ValueError(
                f"feature_range must be (0, 1) or (-1, 1), not {self.feature_range}."
            )
        shape = super()._fit(panel)
        if self.scaling == "fit":
            if panel.length is None:
                shrunk = shrink_unequal(panel, shape[-1])
            else:
                channels = np.asarray(panel.series).swapaxes(0, 1)
                shrunk = np.stack([shrink(x, shape[-1]) for x in channels], axis=1)
            self.data_min_ = shrunk.min(axis=(0, 2))
            self.data_max_ = shrunk.max(axis=(0, 2))
        return shape

    def _equalize(self, panel: Panel) -> Panel:
        return Panel(shrink_unequal(panel, self.output_shape_[-1]))

    def _cosines(self, series: Floats, channel: int) -> Floats:
        series = shrink(series, self.output_shape_[-1])
        if hasattr(self, "data_min_"):
            low, high = self.data_min_[channel], self.data_max_[channel]
            series = series.clip(low, high)
        else:
            low, high = extremes(series)
        return rescale(series, low, high, self.feature_range[0])

    def _draw(self, series: Floats, channel: int, images: Floats) -> None:
        draw_field(self._cosines(series, channel), self.method, images)

    def inverse_transform(self, X: Any) -> Floats:
        """Recover the shrunk, scaled series from summation fields on ``[0, 1]``.

        Parameters
        ----------
        X : array-like
            Images as ``transform`` returns them.

        Returns
        -------
        series : ndarray of shape (series, width) or (series, channels, width)
            Values from 0 to 1, not in the original units. There is a channel axis
            if there are several channels.
        """
        check_is_fitted(self)
        if self.method != "summation" or self.feature_range[0] != 0:
            raise ValueError(
                "Only method='summation' with feature_range=(0, 1) can be inverted: "
                "otherwise different series have the same image."
            )
        X = check_array(X, allow_nd=True, dtype=[np.float64, np.float32])
        shape = self.output_shape_
        if X[0].size != np.prod(shape) or (X.ndim > 2 and X.shape[-2:] != shape[-2:]):
            raise ValueError(f"Each image must have shape {shape}, not {X.shape[1:]}.")
        diagonals = X.reshape(len(X), *shape).diagonal(axis1=2, axis2=3)
        series = np.sqrt((diagonals.clip(-1, 1) + 1) / 2)
        return series[:, 0] if self.n_channels_in_ == 1 else series
