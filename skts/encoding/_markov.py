"""Markov transition fields."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skts._utils.estimators import Interval
from skts._utils.types import Floats
from skts.encoding._aggregate import overlaps
from skts.encoding._base import (
    CACHED_VALUES,
    ImageEncoder,
    SizedEncoder,
    multiply_into,
    pieces,
)

Bins = NDArray[np.uint8]


def quantile_bins(series: Floats, n_bins: int) -> Bins:
    """Count, for each sample, the inner quantiles of its series that it exceeds."""
    # No sample lies between a quantile and the sample below it, so use that one.
    ranks = np.arange(1, n_bins) * (series.shape[1] - 1) // n_bins
    edges = np.sort(series).T[ranks]
    return (series > edges[:, :, None]).view(np.uint8).sum(axis=0, dtype=np.uint8)


def transition_matrices(bins: Bins, n_bins: int) -> Floats:
    """Return the probability of stepping from each bin to each, per series."""
    cells = bins[:, :-1] * np.uint16(n_bins) + bins[:, 1:]
    counts = _count_per_row(cells, n_bins**2).reshape(-1, n_bins, n_bins)
    return counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)


def bin_shares(bins: Bins, n_bins: int, size: int) -> Floats:
    """Return the share of each of ``size`` equal parts that lies in each bin."""
    samples, parts, shares = overlaps(bins.shape[1], size)
    if len(samples) > bins.shape[1]:
        bins = bins.take(samples, axis=1)
    weights = np.tile(shares, len(bins))
    totals = _count_per_row(bins + parts * n_bins, size * n_bins, weights)
    return totals.reshape(-1, size, n_bins)


def _count_per_row(
    cells: NDArray[np.integer], n_cells: int, weights: Floats | None = None
) -> NDArray[Any]:
    total = len(cells) * n_cells
    numbered = cells + np.arange(0, total, n_cells)[:, None]
    return np.bincount(numbered.ravel(), weights, total)


class MarkovTransitionField(ImageEncoder):
    """Draw how likely a series is to step between the levels of every two samples.

    Each series is cut into its own quantile bins and gets its own transition
    matrix; ``fit`` learns neither. Pixel ``(i, j)`` is the probability that a step
    from the bin of sample ``i`` lands in the bin of sample ``j``. Equal values
    share a bin. Each channel gets its own image.

    Parameters
    ----------
    size : int, optional
        The width of the image, which is the full field averaged over equal
        blocks. By default it is the length of the series, which must all have
        the same.
    n_bins : int, default=8
        The number of quantile bins, at most 255.
    flatten : bool, default=False
        Whether to return one row per series, as ordinary classifiers need.
    data_format : {"channels_first", "channels_last"}, optional
        The order of the axes of ``X``. By default channels come before time, and
        :ref:`input that looks otherwise <input>` is refused.

    Attributes
    ----------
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
    >>> from skts.encoding import MarkovTransitionField
    >>> MarkovTransitionField(n_bins=2).fit_transform([[1, 2, 3, 4]])[0, 0]
    array([[0.5, 0.5, 0.5, 0.5],
           [0.5, 0.5, 0.5, 0.5],
           [0. , 0. , 1. , 1. ],
           [0. , 0. , 1. , 1. ]])
    """

    _parameter_constraints = {
        **SizedEncoder._parameter_constraints,
        "n_bins": [Interval(Integral, 2, 255, closed="both")],
    }

    def __init__(
        self,
        size: int | None = None,
        *,
        n_bins: int = 8,
        flatten: bool = False,
        data_format: str | None = None,
    ) -> None:
        self.size = size
        self.n_bins = n_bins
        self.flatten = flatten
        self.data_format = data_format

    def _draw(self, series: Floats, channel: int, images: Floats) -> None:
        n_bins, size = int(self.n_bins), images.shape[-1]
        scratch = max(n_bins * max(size, n_bins), 4 * series.shape[1])
        for some in pieces(len(series), scratch):
            bins = quantile_bins(series[some], n_bins)
            shares = bin_shares(bins, n_bins, size)
            steps = shares @ transition_matrices(bins, n_bins)
            multiply_into(images[some], steps, shares.mT)

    def transition_matrices(self, X: Any) -> Floats:
        """Return the matrix behind each image.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series with the channels seen in ``fit``.

        Returns
        -------
        matrices : ndarray of shape (series, channels, n_bins, n_bins)
            The probability of stepping from the row's bin to the column's. The
            row of a bin that no step starts from is zero.
        """
        panel, n_bins = self._validate_fitted(X), int(self.n_bins)

        def matrices(block: Floats) -> Floats:
            bins = quantile_bins(block.reshape(-1, block.shape[2]), n_bins)
            shape = len(block), -1, n_bins, n_bins
            return transition_matrices(bins, n_bins).reshape(shape)

        return panel.map(matrices, max(CACHED_VALUES // panel.series[0].size, 1))
