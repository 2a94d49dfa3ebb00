"""What all encoders share: validation, the output array and its names."""

import contextlib
import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skts._input.series import Panel, SeriesEstimator, is_finite, validate_series
from skts._utils.estimators import COUNT, fit_method
from skts._utils.memory import check_memory
from skts._utils.types import Floats

# Work is cut into pieces of about this many values, which stay in the CPU's cache.
CACHED_VALUES = 2**15
_NAME_BYTES = 100  # a string and its place in a list and in an array
_WHOLE = [(slice(None), slice(None))]


class BaseEncoder(TransformerMixin, SeriesEstimator):
    """A transformer that maps each series to an array of one fixed shape."""

    flatten: bool
    #: Whether any NaN or infinity in the series shows in the output.
    _keeps_nan = False

    _parameter_constraints = {
        **SeriesEstimator._parameter_constraints,
        "flatten": ["boolean"],
    }

    @abstractmethod
    def _fit(self, panel: Panel) -> tuple[int, ...]:
        """Learn what there is to learn, and return the shape of one output."""

    @abstractmethod
    def _encode(self, panel: Panel, out: Floats) -> None:
        """Write each series' output into its row of ``out``."""

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the series and settle the shape of the output.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series, as ``(series, time)`` or ``(series, channels, time)``.
        y : array-like, optional
            Only checked for being left in ``X``, or in another order.

        Returns
        -------
        self : object
            The fitted encoder.
        """
        self._fit_and_read(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit, and encode the same series.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series, as ``(series, time)`` or ``(series, channels, time)``.
        y : array-like, optional
            Only checked for being left in ``X``, or in another order.

        Returns
        -------
        encoded : ndarray of shape (series, *output_shape_)
            As ``transform`` returns it.
        """
        return self._read_and_transform(self._fit_and_read, X, y)

    @fit_method
    def _fit_and_read(self, X: Any, y: Any, allow_nan: bool = False) -> Panel:
        panel = validate_series(self, X, y, reset=True, allow_nan=allow_nan)
        self.output_shape_ = self._fit(panel)
        return panel

    def transform(self, X: Any) -> Floats:
        """Encode each series.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series with the channels seen in ``fit``.

        Returns
        -------
        encoded : ndarray of shape (series, *output_shape_)
            With ``flatten``, one row per series. float32 input stays float32.
        """
        return self._read_and_transform(self._validate_fitted, X)

    def _read_and_transform(
        self, read: Callable[..., Panel], X: Any, *y: Any
    ) -> Floats:
        if self._keeps_nan and type(X) is np.ndarray and X.size > CACHED_VALUES:
            # A finite output spares a pass over X. Any fault shows again below.
            with contextlib.suppress(ValueError), np.errstate(invalid="ignore"):
                if is_finite(encoded := self._transform(read(X, *y, allow_nan=True))):
                    return encoded
        return self._transform(read(X, *y))

    def _transform(self, panel: Panel) -> Floats:
        shape, dtype = (len(panel), *self.output_shape_), panel.dtype
        check_memory(
            math.prod(shape) * dtype.itemsize,
            "The encoded series",
            "Set a lower size, or transform fewer series at a time.",
        )
        out = np.empty(shape, dtype)
        self._encode(panel, out)
        return out.reshape(len(out), -1) if self.flatten else out

    def _validate_fitted(self, X: Any, allow_nan: bool = False) -> Panel:
        if not hasattr(self, "output_shape_"):  # far cheaper than the full check
            check_is_fitted(self)
        return validate_series(self, X, reset=False, allow_nan=allow_nan)

    def _gives_table(self) -> bool:
        return self.flatten

    @available_if(lambda self: self._gives_table())
    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name the columns of 2-D output by their position before flattening.

        Parameters
        ----------
        input_features : array-like of str, optional
            Only checked against the names seen in ``fit``.

        Returns
        -------
        names : ndarray of str
            Such as ``recurrenceplot_0_2_1``, for channel 0, row 2, column 1.
        """
        self._check_input_features(input_features)
        n_names = math.prod(self.output_shape_)
        check_memory(
            _NAME_BYTES * n_names, f"{n_names:,} column names", "Set a lower size."
        )
        prefix = type(self).__name__.lower()
        positions = np.ndindex(self.output_shape_)
        names = ["_".join([prefix, *map(str, position)]) for position in positions]
        return np.array(names, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class SizedEncoder(BaseEncoder):
    """An encoder that shrinks series to ``size``, or else needs equal lengths."""

    size: int | None

    _parameter_constraints = {
        **BaseEncoder._parameter_constraints,
        "size": [COUNT, None],
    }

    def _width(self, panel: Panel, lost: int = 0) -> int:
        """Return ``size``, or else the common length less the ``lost`` steps."""
        if self.size is not None:
            return int(self.size)
        if panel.length is None:
            lengths = panel.lengths
            raise ValueError(
                f"The series have lengths from {lengths.min()} to {lengths.max()}. "
                f"Set size, so that {type(self).__name__} can bring them to one."
            )
        return panel.length - lost

    def _check_width(self, panel: Panel, lost: int = 0) -> None:
        if self._width(panel, lost) == self.output_shape_[-1]:
            return
        fitted_length = getattr(self, "n_features_in_", panel.length)
        if self.size is not None or panel.length == fitted_length:
            raise NotFittedError(f"{self!r} had another size in fit. Fit again.")
        raise ValueError(
            f"The series have length {panel.length}, but {type(self).__name__} was "
            f"fitted on length {fitted_length}. Set size and fit again to allow any."
        )


class ImageEncoder(SizedEncoder):
    """An encoder that draws one square image per channel."""

    @abstractmethod
    def _draw(self, series: Floats, channel: int, images: Floats) -> None:
        """Draw the rows of ``series`` into ``images``."""

    @property
    def _lost_steps(self) -> int:
        """How much narrower than its series a full-size image is."""
        return 0

    def _equalize(self, panel: Panel) -> Panel:
        """Bring unequal series to one length, if drawing would do so anyway."""
        return panel

    def _fit(self, panel: Panel) -> tuple[int, ...]:
        width = self._width(panel, self._lost_steps)
        return panel.n_channels, width, width

    def _encode(self, panel: Panel, out: Floats) -> None:
        self._check_width(panel, self._lost_steps)
        if panel.length is None:
            panel = self._equalize(panel)
        # Scratch space is a few copies of a shrunk block; keep it small beside out.
        block_values = min(max(out.size // 64, CACHED_VALUES // 4), CACHED_VALUES)
        most = max(block_values // out.shape[-1], 1)
        for rows, block in panel.blocks(most):
            images = out[rows]
            for channel in range(block.shape[1]):
                self._draw(block[:, channel], channel, images[:, channel])
            if not isinstance(rows, slice):
                out[rows] = images


def pieces(n_rows: int, row_values: int) -> Iterator[slice]:
    """Cut rows into runs that stay in cache."""
    most = max(CACHED_VALUES // row_values, 1)
    return (slice(start, start + most) for start in range(0, n_rows, most))


def tiles(images: Floats) -> Iterable[tuple[slice, slice]]:
    """Cut a stack of images into (images, rows) pieces that stay in cache."""
    if images.size <= CACHED_VALUES:
        return _WHOLE
    n_images, height, width = images.shape
    n_rows = max(CACHED_VALUES // width, 1)
    n_whole = max(n_rows // height, 1)
    return (
        (slice(first, first + n_whole), slice(top, top + n_rows))
        for first in range(0, n_images, n_whole)
        for top in range(0, height, n_rows)
    )


def multiply_into(images: Floats, left: Floats, right: Floats) -> None:
    """Write the products of thin ``left`` and flat ``right`` matrices."""
    left = left.astype(images.dtype, copy=False)
    right = right.astype(images.dtype, copy=False)
    for some, rows in tiles(images):
        np.matmul(left[some, rows], right[some], out=images[some, rows])
