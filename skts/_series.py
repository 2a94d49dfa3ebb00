"""Validation of collections of series, in every form that users hold them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import check_array, validate_data

from skts._memory import check_memory

Floats = NDArray[np.floating]

_FLOATS = (np.float64, np.float32)
_SEQUENCES = (np.ndarray, pd.Series, pd.DataFrame, list, tuple)


@dataclass(frozen=True)
class Panel:
    """Finite series that share their channels, though perhaps not their length.

    ``series`` is a ``(series, channels, time)`` array if the lengths are equal,
    and otherwise a list of ``(channels, time)`` arrays. It may share memory with
    the user's input.
    """

    series: Floats | list[Floats]
    has_channel_axis: bool = True
    is_full_table: bool = False  # given as one array or table, with no padding

    def __len__(self) -> int:
        return len(self.series)

    @property
    def n_channels(self) -> int:
        """The number of channels of each series."""
        return len(self.series[0])

    @property
    def dtype(self) -> np.dtype:
        """Either float32 or float64."""
        return self.series[0].dtype

    @property
    def length(self) -> int | None:
        """The length that all series have, or None if they differ."""
        return None if isinstance(self.series, list) else self.series.shape[2]

    @property
    def lengths(self) -> NDArray[np.intp]:
        """The length of each series."""
        if self.length is not None:
            return np.full(len(self), self.length)
        return np.array([series.shape[1] for series in self.series])

    def blocks(self, most: int) -> Iterator[tuple[slice | NDArray[np.intp], Floats]]:
        """Yield row numbers and 3-D arrays of up to ``most`` series of one length."""
        if not isinstance(self.series, list):
            for start in range(0, len(self), most):
                yield slice(start, start + most), self.series[start : start + most]
            return
        lengths = self.lengths
        order = np.argsort(lengths, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(lengths[order])) + 1):
            for start in range(0, len(group), most):
                rows = group[start : start + most]
                yield rows, np.stack([self.series[row] for row in rows])

    def take(self, rows: NDArray[np.intp]) -> "Panel":
        """Return a panel of the series with these row numbers."""
        if isinstance(self.series, list):
            return Panel([self.series[row] for row in rows])
        return Panel(self.series[rows])

    def map(self, function: Callable[[Floats], Floats], most: int) -> Floats:
        """Apply a function to each of :meth:`blocks`, and gather its rows in order."""
        out = None
        for rows, block in self.blocks(most):
            result = function(block)
            if out is None:
                shape = (len(self), *result.shape[1:])
                check_memory(
                    len(self) * result[0].nbytes,
                    f"Working on {len(self):,} series",
                    "Use fewer series at a time.",
                )
                out = np.empty(shape, result.dtype)
            out[rows] = result
        assert out is not None  # a panel is never empty
        return out


def validate_series(estimator: Any, X: Any, *, reset: bool) -> Panel:
    """Read ``X``, and record (``reset``) or check its form on the estimator.

    Tables keep the width and column names that they had in ``fit``. Series in
    lists, in sktime panels or padded with NaN may have any length.
    """
    panel = read_series(X)
    if panel.is_full_table:
        _check_width(estimator, X, panel, reset)
    elif reset and panel.length is not None:
        estimator.n_features_in_ = panel.length
    if reset:
        estimator.n_channels_in_ = panel.n_channels
    elif panel.n_channels != estimator.n_channels_in_:
        raise ValueError(
            f"X has {panel.n_channels} channels, but {type(estimator).__name__} was "
            f"fitted on {estimator.n_channels_in_}. A 3-D array is read as "
            "(series, channels, time)."
        )
    return panel


def _check_width(estimator: Any, X: Any, panel: Panel, reset: bool) -> None:
    unchanged = (
        isinstance(X, np.ndarray)
        and getattr(estimator, "n_features_in_", None) == panel.length
        and not hasattr(estimator, "feature_names_in_")
    )
    if not unchanged:  # scikit-learn's check takes longer than encoding a series
        table = np.asarray(panel.series)[:, 0] if panel.has_channel_axis else X
        validate_data(estimator, table, reset=reset, skip_check_array=True)


def read_series(X: Any) -> Panel:
    """Read an array, a table, a list of series or an sktime panel."""
    if not _holds_separate_series(X):
        array = _as_floats(X)
        if array.ndim > 3:
            raise ValueError(
                "Series must be (series, time) or (series, channels, time), but X "
                f"has shape {array.shape}."
            )
        return _from_array(
            array if array.ndim == 3 else array[:, None], array.ndim == 3
        )

    items = [_as_floats(item, ensure_2d=False) for item in _separate_series(X)]
    for row, item in enumerate(items):
        if item.ndim > 2 or item.shape[:-1] != items[0].shape[:-1]:
            raise ValueError(
                "Each series must be (time,) or (channels, time), with the same "
                f"channels: series 0 has shape {items[0].shape}"
                + (f" and series {row} has {item.shape}." if row else ".")
            )
    return _from_list([np.atleast_2d(item) for item in items], items[0].ndim == 2)


def _holds_separate_series(X: Any) -> bool:
    if isinstance(X, pd.DataFrame):
        return X.size > 0 and (_is_long(X) or isinstance(X.iat[0, 0], _SEQUENCES))
    if isinstance(X, list | tuple | pd.Series) or (
        isinstance(X, np.ndarray) and X.ndim == 1
    ):
        return isinstance(next(iter(X), None), _SEQUENCES)
    return False


def _is_long(X: pd.DataFrame) -> bool:
    """Tell whether rows are time steps, indexed by (series, time)."""
    return X.index.nlevels == 2 and not pd.api.types.is_string_dtype(X.index.levels[1])


def _separate_series(X: Any) -> Iterator[Any]:
    """Yield each series as ``(time,)`` or ``(channels, time)``."""
    if not isinstance(X, pd.DataFrame):
        yield from (item.T if isinstance(item, pd.DataFrame) else item for item in X)
    elif _is_long(X):
        for _, rows in X.groupby(level=0, sort=False):
            yield rows.sort_index(level=1).to_numpy(na_value=np.nan).T
    else:
        for row, channels in enumerate(X.to_numpy()):
            if len({len(channel) for channel in channels}) > 1:
                raise ValueError(f"The channels of series {row} differ in length.")
            yield np.array([np.asarray(channel) for channel in channels])


def _as_floats(X: Any, ensure_2d: bool = True) -> Floats:
    if type(X) is np.ndarray and X.dtype in _FLOATS and X.size and X.ndim > ensure_2d:
        return X
    if np.ma.isMaskedArray(X):  # check_array would uncover the masked values
        X = np.where(np.ma.getmaskarray(X), np.nan, X.data)
    if isinstance(X, pd.DataFrame):
        for name, dtype in X.dtypes.items():
            if dtype.kind in "mM":
                raise ValueError(f"Column {name!r} holds times, not a series' values.")
    return check_array(
        X,
        dtype=_FLOATS,
        ensure_2d=ensure_2d,
        allow_nd=True,
        ensure_all_finite=False,
        input_name="X",
    )


def _from_array(array: Floats, has_channel_axis: bool) -> Panel:
    if array.shape[2] == 0 or array.shape[1] == 0:
        raise ValueError(f"X has shape {array.shape}, so its series are empty.")
    # One fast pass with no temporary; an overflow only leads to the full check.
    flat = array.ravel(order="K")
    with np.errstate(all="ignore"):
        if np.isfinite(flat @ flat):
            return Panel(array, has_channel_axis, is_full_table=True)
    panel = _from_list(list(array), has_channel_axis)
    return replace(panel, is_full_table=bool((panel.lengths == array.shape[2]).all()))


def _from_list(items: list[Floats], has_channel_axis: bool) -> Panel:
    items = [_without_padding(item, row) for row, item in enumerate(items)]
    if len({item.shape for item in items}) == 1:
        return Panel(np.stack(items), has_channel_axis)
    dtype = np.result_type(*{item.dtype for item in items})
    return Panel([item.astype(dtype, copy=False) for item in items], has_channel_axis)


def _without_padding(series: Floats, row: int) -> Floats:
    if series.size and np.isfinite(series).all():
        return series
    present = np.flatnonzero(~np.isnan(series).all(axis=0))
    if not present.size:
        raise ValueError(f"Series {row} has no values: it is empty or all NaN.")
    series = series[:, : present[-1] + 1]
    if (bad := np.flatnonzero(~np.isfinite(series).all(axis=0))).size:
        kind = "NaN" if np.isnan(series[:, bad[0]]).any() else "infinity"
        raise ValueError(
            f"Series {row} contains {kind} at step {bad[0]}. Only trailing NaN is "
            "read as padding: fill gaps first, for example with skts.imputation."
        )
    return series
