"""Piecewise aggregate approximation."""

import functools
import math
from typing import Any

import numpy as np

from skts._input.series import Panel
from skts._utils.types import Flags, Floats, Integers
from skts.encoding._base import SizedEncoder, pieces

# Up to this many products, a dense matrix is as fast as the loop, and needs no numba.
_MOST_DENSE_PRODUCTS = 2**17
_FEWEST_ROWS = 8  # reading the matrix costs as much as multiplying so many rows
# One column of weights has no zeros, and is faster until the series outgrow the cache.
_MOST_CACHED_VALUES = 2**21
_ROUNDING = 64 * np.finfo(np.float64).eps  # of a mean of many samples


@functools.lru_cache(maxsize=32)
def overlaps(length: int, size: int) -> tuple[Integers, Integers, Floats]:
    """Return each (sample, part) that overlap, and the share of the part covered."""
    # On a ruler of length * size ticks, every boundary is a whole number.
    inner = np.arange(size) * length
    cuts = np.concatenate([np.arange(length + 1) * size, inner[inner % size != 0]])
    cuts.sort(kind="stable")
    return cuts[:-1] // size, cuts[:-1] // length, np.diff(cuts) / length


@functools.lru_cache(maxsize=32)
def _weights(length: int, size: int, dtype: np.dtype) -> Floats:
    samples, parts, shares = overlaps(length, size)
    weights = np.zeros((length, size), dtype)
    weights[samples, parts] = shares
    return weights


@functools.lru_cache(maxsize=32)
def _sparse_weights(length: int, size: int) -> tuple[Any, Any, Floats]:
    samples, parts, shares = overlaps(length, size)
    starts = parts.searchsorted(np.arange(size + 1))
    return samples.astype(np.uint64), starts.astype(np.uint64), shares


def aggregate(series: Floats, size: int, out: Floats | None = None) -> Floats:
    """Return the means of ``size`` equal parts of the last axis.

    ``out`` must be contiguous. Without it, series of that length are not copied.
    """
    length = series.shape[-1]
    if length == size:
        return series if out is None else np.positive(series, out=out)
    if out is None:
        out = np.empty((*series.shape[:-1], size), series.dtype)
    # The weights repeat this many times along the series, so one period will do.
    repeats = math.gcd(length, size)
    period, parts = length // repeats, size // repeats
    is_cheap = parts * max(series.size, _FEWEST_ROWS * period) <= _MOST_DENSE_PRODUCTS
    if is_cheap or (parts == 1 and series.size <= _MOST_CACHED_VALUES):
        weights = _weights(period, parts, series.dtype)
        np.matmul(series.reshape(-1, period), weights, out=out.reshape(-1, parts))
    else:
        from skts.encoding._kernels import sum_overlaps

        rows = np.ascontiguousarray(series).reshape(-1, length)
        sum_overlaps(rows, *_sparse_weights(length, size), out.reshape(-1, size))
    return out


def shrink(series: Floats, size: int) -> Floats:
    """Aggregate rows in float64, without a full-length copy of them all."""
    if series.shape[1] == size:
        return series.astype(np.float64, copy=False)
    shrunk = np.empty((len(series), size))
    for some in pieces(*series.shape):
        shrunk[some] = aggregate(series[some].astype(np.float64, copy=False), size)
    return shrunk


def shrink_unequal(panel: Panel, size: int) -> Floats:
    """Aggregate series of many lengths in float64, with no weights for each length."""
    lengths = panel.lengths
    shrunk = np.empty((len(panel), panel.n_channels, size))
    for some in pieces(len(panel), max(int(lengths.mean()) // 4, 4 * size)):
        # The last part ends on these spare values, which it gives no weight.
        parts = [*panel.series[some], np.zeros((panel.n_channels, 2))]
        values = np.concatenate(parts, axis=1)
        # On a ruler of size ticks to a sample, a part is as wide as its series is long.
        widths = np.repeat(lengths[some], size)
        samples, ticks = np.divmod(np.append(0, widths.cumsum()), size)
        first, last = samples[:-1], samples[1:]
        bounds = np.column_stack([first + 1, last]).ravel()
        whole = np.add.reduceat(values, bounds, axis=1)[:, ::2] * (last > first + 1)
        means = whole * (size / widths)
        means += values[:, first] * np.minimum((size - ticks[:-1]) / widths, 1)
        means += values[:, last] * (ticks[1:] * (last > first) / widths)
        shrunk[some] = means.reshape(panel.n_channels, -1, size).swapaxes(0, 1)
    return shrunk


def is_flat(low: Floats, high: Floats) -> Flags:
    """Tell whether a shrunk series' range is only what rounding left."""
    return high - low <= _ROUNDING * np.abs(high)


def extremes(series: Floats) -> Floats:
    """Return each row's least and greatest value, as two columns."""
    # For short rows, this is several times faster than min and max.
    ends = np.array([series.argmin(axis=1), series.argmax(axis=1)])
    return series[np.arange(len(series)), ends][..., None]


class PiecewiseAggregate(SizedEncoder):
    """Shrink series to the means of equal parts.

    A sample that straddles two parts counts towards both, in proportion, so no
    tail is dropped. Series shorter than ``size`` are stretched by the same rule.

    Parameters
    ----------
    size : int, optional
        The number of parts. By default the series are unchanged, and must have
        equal lengths.
    flatten : bool, default=False
        Whether to put the channels of a series side by side in one row.
    data_format : {"channels_first", "channels_last"}, optional
        The order of the axes of ``X``. By default channels come before time, and
        :ref:`input that looks otherwise <input>` is refused.

    Attributes
    ----------
    output_shape_ : tuple of int
        ``(size,)``, or ``(channels, size)`` if the input has a channel axis.
    n_channels_in_ : int
        The number of channels seen in ``fit``.
    channel_names_in_ : list
        Their names, if they had any.
    n_features_in_ : int
        The length of the series seen in ``fit``, if they all had the same.

    References
    ----------
    Keogh, Chakrabarti, Pazzani and Mehrotra (2001), "Dimensionality reduction for
    fast similarity search in large time series databases".

    Examples
    --------
    >>> from skts.encoding import PiecewiseAggregate
    >>> PiecewiseAggregate(3).fit_transform([[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]])
    array([[1.2, 4.5, 7.8]])
    """

    _keeps_nan = True

    def __init__(
        self,
        size: int | None = None,
        *,
        flatten: bool = False,
        data_format: str | None = None,
    ) -> None:
        self.size = size
        self.flatten = flatten
        self.data_format = data_format

    def _fit(self, panel: Panel) -> tuple[int, ...]:
        size = self._width(panel)
        return (panel.n_channels, size) if panel.has_channel_axis else (size,)

    def _encode(self, panel: Panel, out: Floats) -> None:
        self._check_width(panel)
        size = out.shape[-1]
        out = out.reshape(len(out), panel.n_channels, size)
        if panel.length is None:
            out[:] = shrink_unequal(panel, size)
            return
        # Other layouts are copied, so they go in pieces.
        series = np.asarray(panel.series)
        is_in_order = series.flags.c_contiguous
        for some in [slice(None)] if is_in_order else pieces(len(out), series[0].size):
            aggregate(series[some], size, out[some])

    def _gives_table(self) -> bool:
        return self.flatten or len(getattr(self, "output_shape_", ())) < 2
