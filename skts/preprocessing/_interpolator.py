"""Filling gaps inside series."""

from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skts._input.frames import like
from skts._input.series import Panel, SeriesEstimator, validate_series
from skts._utils.estimators import Interval, StrOptions, fit_method
from skts._utils.memory import check_memory
from skts._utils.types import Floats, Integers


def interpolate(
    values: Floats, gaps: Integers, bounds: Integers, method: str
) -> Floats:
    """Return a value for each gap in rows that lie end to end, NaN in an empty row.

    ``gaps`` are rising positions, and row ``i`` is ``bounds[i]:bounds[i + 1]``.
    """
    rows = bounds.searchsorted(gaps, side="right") - 1
    (starts,) = np.nonzero((np.diff(gaps, prepend=-2) > 1) | (gaps == bounds[rows]))
    counts = np.diff(starts, append=len(gaps))
    before, after, rows = gaps[starts] - 1, gaps[starts] + counts, rows[starts]
    # A gap at an end of its row has one neighbour, which stands for both.
    has_before, has_after = before >= bounds[rows], after < bounds[rows + 1]
    before = np.where(has_before, before, after)
    after = np.where(has_after, after, before)
    left, right = (values.take(side, mode="clip") for side in (before, after))
    left[~(has_before | has_after)] = np.nan
    left, right = left.repeat(counts), right.repeat(counts)
    if method == "previous":
        return left
    spans = np.maximum(after - before, 1)
    share = (gaps - before.repeat(counts)) / spans.repeat(counts)
    if method == "nearest":
        return np.where((share > 0.5) & (left == left), right, left)
    return left + share * (right - left)


def _unpadded_lengths(panel: Panel) -> Integers:
    """Return each series' length without the steps at its end that are all NaN."""
    lengths = panel.lengths
    if isinstance(panel.series, list):
        last = np.array([series[:, -1] for series in panel.series])
    else:
        last = panel.series[..., -1]
    for row in np.flatnonzero(np.isnan(last).all(axis=1)):
        is_padding: Any = np.isnan(panel.series[row]).all(axis=0)
        lengths[row] -= is_padding[::-1].argmin()  # an empty series is all gap
    return lengths


class SeriesInterpolator(TransformerMixin, SeriesEstimator):
    """Fill the gaps inside each series, from that series alone.

    Each channel is filled from its own values on either side of a gap, so nothing
    passes between series, or from a test fold to a training fold. A gap at an end
    takes the nearest value. Steps count as evenly spaced. Rows that one series of
    a long panel lacks are put in and filled.

    For one table of sensors with long gaps, see :mod:`skts.imputation`.

    Parameters
    ----------
    method : {"linear", "nearest", "previous"}, default="linear"
        Whether a gap gets a straight line, the nearer value, or the last value
        before it. The last two invent no values, so they suit states and counts.
    missing_values : float or list of float, optional
        Marks for "missing" besides NaN, such as -9999.
    trailing : {"padding", "fill"}, default="padding"
        Whether steps at the end where every channel is NaN stay so, to be read
        as padding, or are a gap. Choose "fill" if all series are equally long.
    fill_value : float, optional
        What a channel with no value at all gets. By default it is refused.
    data_format : {"channels_first", "channels_last"}, optional
        The order of the axes of ``X``, and of the output. By default channels come
        before time, and :ref:`input that looks otherwise <input>` is refused.

    Attributes
    ----------
    n_channels_in_ : int
        The number of channels seen in ``fit``.
    channel_names_in_ : list
        Their names, if they had any.
    n_features_in_ : int
        The length of the series seen in ``fit``, if they all had the same.

    Examples
    --------
    >>> from numpy import nan
    >>> from skts.preprocessing import SeriesInterpolator
    >>> SeriesInterpolator().fit_transform([[1, nan, nan, 4], [nan, 7, 9, nan]])
    array([[ 1.,  2.,  3.,  4.],
           [ 7.,  7.,  9., nan]])
    """

    _parameter_constraints = {
        **SeriesEstimator._parameter_constraints,
        "method": [StrOptions({"linear", "nearest", "previous"})],
        "missing_values": [Real, list, tuple, None],
        "trailing": [StrOptions({"padding", "fill"})],
        "fill_value": [Interval(Real, None, None, closed="neither"), None],
    }

    def __init__(
        self,
        method: str = "linear",
        *,
        missing_values: float | list[float] | None = None,
        trailing: str = "padding",
        fill_value: float | None = None,
        data_format: str | None = None,
    ) -> None:
        self.method = method
        self.missing_values = missing_values
        self.trailing = trailing
        self.fill_value = fill_value
        self.data_format = data_format

    @fit_method
    def fit(self, X: Any, y: Any = None) -> Self:
        """Record the form of the series. No value is learned.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series, as ``(series, time)`` or ``(series, channels, time)``.
        y : array-like, optional
            Only checked for being left in ``X``, or in another order.

        Returns
        -------
        self : object
            The fitted transformer.
        """
        panel = validate_series(self, X, y, reset=True, allow_nan=True)
        self._is_table_ = panel.is_full_table and not panel.has_channel_axis
        return self

    def transform(self, X: Any) -> Any:
        """Fill each series.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series with the channels seen in ``fit``.

        Returns
        -------
        filled : ndarray, table or list
            A table with a row per series comes back as one. Frames with a column
            per channel, nested and long ones included, give a list of pandas
            frames, with the steps numbered in time order. Anything else gives an
            array, or a list of arrays if the lengths differ.
        """
        check_is_fitted(self)
        panel = validate_series(self, X, reset=False, allow_nan=True)
        lengths = panel.lengths
        check_memory(
            3 * panel.dtype.itemsize * panel.n_channels * int(lengths.sum()),
            "A filled copy of the series",
            "Transform fewer series at a time.",
        )
        if isinstance(panel.series, list):
            values = np.concatenate(panel.series, axis=None)
            self._fill(values, panel)
            parts = np.split(values, panel.n_channels * lengths.cumsum()[:-1])
            filled: Any = [part.reshape(panel.n_channels, -1) for part in parts]
        else:
            filled = np.array(panel.series, order="C")
            self._fill(filled.reshape(-1), panel)
        return self._as_output(filled, panel, X)

    def _fill(self, values: Floats, panel: Panel) -> None:
        """Fill the panel's channels, which lie end to end in ``values``."""
        bounds = np.append(0, panel.lengths.repeat(panel.n_channels).cumsum())

        def place(position: int) -> str:
            row = bounds.searchsorted(position, side="right") - 1
            return "Series {}, channel {},".format(*divmod(row, panel.n_channels))

        if self.missing_values is not None:
            marks = np.array(self.missing_values, values.dtype)
            values[np.isin(values, marks)] = np.nan
        gaps = np.flatnonzero(~np.isfinite(values))
        if (is_infinite := np.isinf(values[gaps])).any():
            raise ValueError(
                f"{place(gaps[is_infinite.argmax()])} contains infinity. If that "
                "means missing, set missing_values=[np.inf, -np.inf]."
            )
        fills = interpolate(values, gaps, bounds, self.method)
        if (is_empty := np.isnan(fills)).any():
            if self.fill_value is None:
                raise ValueError(
                    f"{place(gaps[is_empty.argmax()])} has no value to fill from. "
                    "Drop that series, or set fill_value."
                )
            fills[is_empty] = self.fill_value
        if self.trailing == "padding":
            ends = bounds[:-1] + _unpadded_lengths(panel).repeat(panel.n_channels)
            fills[gaps >= ends[bounds.searchsorted(gaps, side="right") - 1]] = np.nan
        values[gaps] = fills

    def _as_output(self, filled: Any, panel: Panel, X: Any) -> Any:
        is_list = isinstance(filled, list)
        if panel.step_labels is not None:
            if isinstance(X, pd.DataFrame):
                return pd.DataFrame(filled[:, 0], X.index, X.columns, copy=False)
            return like(X, pd.DataFrame(filled[:, 0], columns=panel.step_labels))
        if not panel.has_channel_axis:
            return [series[0] for series in filled] if is_list else filled[:, 0]
        if panel.has_sure_axes or panel.ids is not None:
            names = panel.channel_names and pd.Index(panel.channel_names)
            return [pd.DataFrame(x.T, columns=names, copy=False) for x in filled]
        if self.data_format == "channels_last":
            return [series.T for series in filled] if is_list else filled.mT
        return filled

    @available_if(lambda self: getattr(self, "_is_table_", True))
    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Return the names of a table's columns, which are unchanged.

        Parameters
        ----------
        input_features : array-like of str, optional
            Checked against the names seen in ``fit``, or used if there were none.

        Returns
        -------
        names : ndarray of str
            One for each step.
        """
        return OneToOneFeatureMixin.get_feature_names_out(self, input_features)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
