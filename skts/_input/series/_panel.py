"""The one form that estimators see series in."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from skts._utils.memory import check_memory
from skts._utils.types import Floats, Integers


@dataclass(slots=True)  # a frozen one takes three times as long to make
class Panel:
    """Series that share their channels, though perhaps not their length.

    ``series`` is a ``(series, channels, time)`` array if the lengths are equal,
    and otherwise a list of ``(channels, time)`` arrays. It may share memory with
    the user's input.
    """

    series: Floats | list[Floats]
    has_channel_axis: bool = True
    is_full_table: bool = False  # given as one array or table, with no padding
    channel_names: list[Any] | None = None
    ids: pd.Index | None = None  # of a long panel's series
    step_labels: list[Any] | None = None  # of a table with a row per series
    has_sure_axes: bool = False  # its form shows which axis is time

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
    def lengths(self) -> Integers:
        """The length of each series."""
        if self.length is not None:
            return np.full(len(self), self.length)
        return np.array([series.shape[1] for series in self.series])

    def blocks(self, most: int) -> Iterator[tuple[slice | Integers, Floats]]:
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
                yield rows, np.array([self.series[row] for row in rows])

    def without_padding(self) -> "Panel":
        """Drop trailing NaN, and refuse any other value that is not finite."""
        arrays = self.series if isinstance(self.series, list) else [self.series]
        if all(map(is_finite, arrays)):
            return self
        series = stack([_unpadded(x, row) for row, x in enumerate(self.series)])
        is_full = self.is_full_table and getattr(series, "size", 0) == np.size(
            self.series
        )
        return replace(self, series=series, is_full_table=is_full)

    def take(self, rows: Integers) -> "Panel":
        """Return a panel of the series with these row numbers."""
        if isinstance(self.series, list):
            return Panel([self.series[row] for row in rows])
        return Panel(self.series[rows])

    def map(self, function: Callable[[Floats], Floats], most: int) -> Floats:
        """Apply a function to each of :meth:`blocks`, and gather its rows in order."""
        return self.gather((rows, function(block)) for rows, block in self.blocks(most))

    def gather(self, results: Iterable[tuple[Any, Floats]]) -> Floats:
        """Put the result for each of :meth:`blocks` at its row numbers."""
        out = None
        for rows, result in results:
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


def stack(items: list[Floats]) -> Floats | list[Floats]:
    """Give series one type, and join them if they have one length."""
    if len({item.shape for item in items}) == 1:
        return np.array(items)
    dtype = np.result_type(*{item.dtype for item in items})
    return [item.astype(dtype, copy=False) for item in items]


def is_finite(array: Floats) -> bool:
    """Test in one pass with no temporary; huge values may fail as well."""
    flat = array.ravel(order="K")
    return bool(np.vdot(flat, flat) < np.inf)  # unlike dot, it warns of nothing


def _unpadded(series: Floats, row: int) -> Floats:
    if is_finite(series):
        return series
    (present,) = (series == series).any(axis=0).nonzero()
    if not present.size:
        raise ValueError(f"Series {row} has no values: it is empty or all NaN.")
    series = series[:, : present[-1] + 1]
    if not (is_known := np.isfinite(series)).all():
        step = is_known.all(axis=0).argmin()
        kind = "NaN" if np.isnan(series[:, step]).any() else "infinity"
        axes = " If the last two axes are swapped, set data_format='channels_last'."
        raise ValueError(
            f"Series {row} contains {kind} at step {step}. Only trailing NaN is read "
            "as padding: fill gaps first, with skts.preprocessing.SeriesInterpolator."
            + axes
            * (len(series) > series.shape[1])
        )
    return series
