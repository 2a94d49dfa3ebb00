"""Telling the forms of a collection apart, and bringing each to a Panel."""

import operator
from typing import Any

import numpy as np
import pandas as pd

from skts._input.frames import as_frame, check_header
from skts._input.series._long import is_time, order_rows, sortable, time_level
from skts._input.series._panel import Panel, stack
from skts._input.series._values import as_floats, column_labels, unwrap
from skts._input.times import is_time_name
from skts._utils.types import Floats

_PANDAS = (pd.Series, pd.DataFrame)


def read_series(
    X: Any, data_format: str | None = None, *, allow_nan: bool = False
) -> Panel:
    """Read an array, a table, a list of series or an sktime panel.

    With ``allow_nan``, no value is checked and padding stays.
    """
    if isinstance(X, Panel):
        return X
    if type(X) is np.ndarray and X.ndim > 1:
        panel = _read_array(X, data_format)
    else:
        panel = _read_any(unwrap(X), data_format, allow_nan)
    return panel if allow_nan else panel.without_padding()


def _read_any(X: Any, data_format: str | None, allow_nan: bool) -> Panel:
    if isinstance(X, _PANDAS) and X.size:
        if _is_sequence(X.iat[(0,) * X.ndim]):
            return _read_nested(X) if X.ndim == 2 else _read_list(X, data_format)
        if X.shape[1:] == (1,) and not str(X.columns[0]).isidentifier():
            check_header(X)
        if (level := time_level(X.index)) is not None:
            return _read_long(pd.DataFrame(X), level, data_format, allow_nan)
    is_flat = isinstance(X, list | tuple | np.ndarray) and getattr(X, "ndim", 1) == 1
    if is_flat and len(X) and _is_sequence(X[0]):
        return _read_list(X, data_format)
    panel = _read_array(X, data_format)
    panel.step_labels = column_labels(X)
    return panel


def _is_sequence(item: Any) -> bool:
    return hasattr(item, "__len__") and not isinstance(item, (str, bytes, dict))


def _read_array(X: Any, data_format: str | None) -> Panel:
    array = as_floats(X)
    if array.ndim > 3 or not array.size:
        raise ValueError(
            "Series must be (series, time) or (series, channels, time), and not "
            f"empty, but X has shape {array.shape}."
        )
    if array.ndim == 2:
        return Panel(array[:, None], has_channel_axis=False, is_full_table=True)
    array = array.mT if data_format == "channels_last" else array
    return Panel(array, is_full_table=True)


def _read_long(
    frame: pd.DataFrame, level: int, data_format: str | None, allow_nan: bool
) -> Panel:
    rows, lengths, ids = order_rows(
        frame.index, level, as_given=data_format is not None, allow_nan=allow_nan
    )
    values = as_floats(frame)[rows].T
    if values.shape[1] > len(frame):
        values[:, rows < 0] = np.nan
    if lengths.min() == lengths.max():
        series = values.reshape(len(values), len(ids), -1).swapaxes(0, 1)
    else:
        series = np.split(values, np.cumsum(lengths)[:-1], axis=1)
    # Rows numbered (subject, trial) may as well be whole series.
    is_sure = lengths.max() >= len(values) or is_time(frame.index.levels[-1])
    return Panel(series, channel_names=_names(frame), ids=ids, has_sure_axes=is_sure)


def _read_nested(frame: pd.DataFrame) -> Panel:
    items = []
    for row, cells in enumerate(frame.to_numpy()):
        channels = [_read_item(cell, row) for cell in cells]
        if len({channel.shape for channel in channels}) > 1:
            raise ValueError(f"The channels of series {row} differ in length.")
        items.append(np.array(channels))
    return _from_items(items, _names(frame), has_sure_axes=True)


def _read_list(X: Any, data_format: str | None) -> Panel:
    first = unwrap(next(iter(X)))
    if not hasattr(first, "columns"):
        items = [_read_item(x, row) for row, x in enumerate(X)]
        is_turned = data_format == "channels_last"
        return _from_items([x.T for x in items] if is_turned else items)
    frames = list(X)
    if (time := _time_column(first, data_format)) is not None:
        frames = [
            _indexed(unwrap(frame), time, row) for row, frame in enumerate(frames)
        ]
        first = frames[0]
    names = _names(first)
    if not isinstance(first, pd.DataFrame) and _share_schema(frames):
        items = [_read_item(np.asarray(x), row).T for row, x in enumerate(frames)]
        return _from_items(items, names, has_sure_axes=True)
    items = [
        _read_item(frame, row)[channel_order(_names(frame), names, f"Series {row}")]
        for row, frame in enumerate(map(unwrap, frames))
    ]
    return _from_items(items, names, has_sure_axes=True)


def _share_schema(frames: list[Any]) -> bool:
    """Tell whether the first frame speaks for all, as narwhals is slow to wrap each."""
    # Polars lists names and types several times as fast as it builds a schema.
    parts = ("columns", "dtypes") if hasattr(frames[0], "dtypes") else ("schema",)
    if any(type(frame) is not type(frames[0]) for frame in frames):
        return False
    schemas = list(map(operator.attrgetter(*parts), frames))
    return schemas.count(schemas[0]) == len(frames)


def _time_column(frame: Any, data_format: str | None) -> Any:
    """Return the label of the column that orders one series' frame, if one does."""
    labels = column_labels(frame) or []
    found = [] if data_format else [x for x in labels if is_time_name(x)]
    if not found and isinstance(frame, pd.DataFrame) and frame.values.dtype == object:
        dtypes = zip(labels, frame.dtypes.to_numpy(), strict=True)
        found = [label for label, dtype in dtypes if dtype.kind in "mM"]
    return found[0] if len(found) == 1 and len(labels) > 1 else None


def _indexed(frame: Any, time: Any, row: int) -> pd.DataFrame:
    if time not in getattr(frame, "columns", ()):
        raise ValueError(f"Series {row} lacks the column {time!r} that series 0 has.")
    return as_frame(frame).set_index(time)


def _read_item(item: Any, row: int) -> Floats:
    """Return one series as ``(time,)`` or ``(channels, time)``."""
    if type(item) is not np.ndarray and not _is_sequence(item):
        raise ValueError(f"Series {row} is {item!r}, not a sequence of values.")
    if not len(item):
        raise ValueError(f"Series {row} has no values: it is empty or all NaN.")
    values = as_floats(item, ensure_2d=False)
    if type(item) is np.ndarray:
        return values
    if isinstance(item, _PANDAS) and is_time(item.index):
        values = values[_time_order(item.index, row)]
    return values.T if values.ndim > 1 and hasattr(item, "columns") else values


def _time_order(index: pd.Index, row: int) -> Any:
    try:
        times = sortable(index)
    except ValueError:
        # Only the order matters, so a bare clock or a doubtful date may well do.
        if not index.is_monotonic_increasing:
            raise
        times = index
    if times.hasnans:
        raise ValueError(f"Series {row} has a row with no time.")
    return (
        slice(None) if times.is_monotonic_increasing else times.argsort(kind="stable")
    )


def _names(frame: Any) -> list[Any] | None:
    is_numbered = (
        isinstance(frame, pd.DataFrame) and type(frame.columns) is pd.RangeIndex
    )
    return None if is_numbered else column_labels(frame)


def channel_order(names: list[Any] | None, known: list[Any] | None, who: str) -> Any:
    """Return the index that puts channels in the known order."""
    if names is None or known is None or names == known or len(known) == 1:
        return slice(None)
    if len(names) != len(set(known)) or set(names) != set(known):
        raise ValueError(f"{who} has the channels {names}, but should have {known}.")
    return [names.index(name) for name in known]


def _from_items(
    items: list[Floats], names: list[Any] | None = None, has_sure_axes: bool = False
) -> Panel:
    channels = items[0].shape[:-1]
    for row, item in enumerate(items):
        if item.ndim > 2 or item.shape[:-1] != channels:
            raise ValueError(
                "Each series must be (time,) or (channels, time), with the same "
                f"channels, but series 0 has shape {items[0].shape} and series {row} "
                f"has {item.shape}. For (time, channels), set "
                "data_format='channels_last'."
            )
    series = stack(items if channels else [x[None] for x in items])
    return Panel(series, bool(channels), False, names, has_sure_axes=has_sure_axes)
