"""Reading recordings with a label per step, from a table or from arrays."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skts._input.frames import as_frame, is_unnamed
from skts._input.labels import read_labels
from skts._input.mixing import splitting_column
from skts._input.numbers import read_numbers
from skts._input.roles import as_labels, get_column, recognise
from skts._input.series import as_floats
from skts._input.times import find_time, read_times, time_roles
from skts._utils.types import Floats, Integers

_ID_NAMES = frozenset(
    f"{name}{suffix}"
    for name in ("recording", "subject", "participant", "patient", "user")
    for suffix in ("", " id")
) | {"id"}
_SAMPLE = 5000  # rows, in which recordings that take turns show
_FEWEST_RISES = 20  # in a row, to be a clock and no chance
_REMEDY = "Name it in id_column or time_column, or list the channels in columns."


class Recordings(NamedTuple):
    """Steps in order, recording after recording."""

    values: Floats  # (channels, steps)
    labels: NDArray[Any] | None  # which may be missing
    recording: Integers
    groups: NDArray[Any]  # of each recording
    rows: Integers  # where each step stood in its table or array
    seconds: Floats | None = None


class Roles(NamedTuple):
    """What the user says about a table's columns."""

    id_column: Any
    time_column: Any
    time_unit: str | None
    columns: Any


def read_recordings(X: Any, y: Any, length: int, roles: Roles) -> Recordings:
    """Read one table, or a list of tables or arrays."""
    is_list = isinstance(X, list | tuple) and len(X) > 0 and np.ndim(X[0]) > 0
    is_array = isinstance(X, np.ndarray) and X.ndim > 1
    if is_array and (X.ndim > 2 or (np.shape(y) == X.shape and X.shape[1] > 1)):
        return _from_arrays(X, y)
    if is_array and np.shape(y) == X.shape[1:] != X.shape[:1]:
        return _from_arrays([X], [y])
    if is_list and not hasattr(X[0], "columns"):
        return _from_arrays(X, y)
    if not is_list:
        is_bare = isinstance(X, np.ndarray | list | tuple) and np.ndim(X) == 1
        frame = as_frame(np.reshape(X, (-1, 1)) if is_bare else X)
        parts = np.zeros(len(frame), np.intp)
    else:
        frames = [as_frame(frame) for frame in X]
        if any(set(frame.columns) != set(frames[0].columns) for frame in frames):
            raise ValueError("The recordings must all have the same columns.")
        frame, lengths = pd.concat(frames), [len(frame) for frame in frames]
        parts = np.repeat(np.arange(len(frames)), lengths)
        y = y if np.isscalar(y) else _join_labels(y, lengths)
    return _from_table(frame, y, parts, length, roles)


def _from_arrays(X: Any, y: Any) -> Recordings:
    items = [np.atleast_2d(as_floats(x, ensure_2d=False)) for x in X]
    # The labels tell which axis is time.
    if hasattr(y, "__len__") and len(y) == len(items):
        pairs = zip(items, map(np.shape, y), strict=True)
        items = [
            x.T if x.shape[:1] == shape != x.shape[1:] else x for x, shape in pairs
        ]
    if len({x.shape[:-1] for x in items}) > 1 or items[0].ndim > 2:
        raise ValueError(
            "Each recording must be (time,) or (channels, time), with the same "
            f"channels, but the shapes are {[x.shape for x in items[:10]]}."
        )
    lengths = [x.shape[1] for x in items]
    numbers = np.arange(len(items))
    return Recordings(
        np.concatenate(items, axis=1),
        _join_labels(y, lengths),
        np.repeat(numbers, lengths),
        numbers,
        np.concatenate([np.arange(n_steps) for n_steps in lengths]),
    )


def _join_labels(y: Any, lengths: list[int]) -> NDArray[Any] | None:
    """Join each recording's labels, or repeat its one label."""
    if y is None:
        return None
    if np.isscalar(y) or len(y) != len(lengths):
        raise ValueError(f"y must have an item for each of {len(lengths)} recordings.")
    parts = []
    for number, (labels, n_steps) in enumerate(zip(y, lengths, strict=True)):
        parts.append(_as_cells(labels if np.ndim(labels) else [labels] * n_steps))
        if parts[-1].shape != (n_steps,):
            raise ValueError(
                f"Recording {number} has {n_steps} steps, but {len(labels)} labels."
            )
    # NumPy would spell a NaN among strings "nan".
    is_mixed = len({part.dtype.kind for part in parts}) > 1
    return np.concatenate(parts, dtype=object if is_mixed else None)


def _as_cells(labels: Any) -> NDArray[Any]:
    if isinstance(labels, list | tuple):
        labels = pd.Series(labels)
    if isinstance(labels, pd.Series) and labels.hasnans and labels.dtype.kind in "iub":
        return labels.to_numpy(object)
    return np.asarray(labels)


def _from_table(
    frame: pd.DataFrame, y: Any, parts: Integers, length: int, roles: Roles
) -> Recordings:
    """Read a row per step; ``parts`` number the tables that the rows came from."""
    id_column, time_column, time_unit, columns = roles
    label_columns = [y] if np.isscalar(y) else []
    if label_columns:
        y = get_column(frame, y, "y")
    elif isinstance(y, pd.Series) and y.name in frame and frame[y.name].equals(y):
        label_columns = [y.name]
    _check_labels(y, frame)
    unlabelled = frame.drop(columns=label_columns, errors="ignore")
    ids = _id_columns(unlabelled, id_column)
    recording, groups = _number_recordings(frame, ids, parts)

    others = unlabelled.drop(columns=ids, errors="ignore")
    if is_unnamed(frame) and isinstance(frame.index, pd.RangeIndex):
        time_column = None if time_column == "auto" else time_column
    times = find_time(others, time_column, {"timepoints"})
    seconds = read_times(frame, times, time_unit).seconds() if times else None
    order = _order(recording, seconds)
    clocks = {*times, *([] if is_unnamed(frame) else time_roles(others))}
    channels = as_labels(columns) or [x for x in others if x not in clocks]
    if not channels:
        raise ValueError("X has no column of values. Name them in columns.")
    values = np.array([_read_channel(frame, label)[order] for label in channels])
    recordings = Recordings(
        values,
        None if y is None else _as_cells(y).reshape(-1)[order],
        recording[order],
        groups,
        (np.arange(len(frame)) - parts.searchsorted(parts))[order],
        None if seconds is None else seconds[order],
    )
    if columns is None and len(channels) > 1 and not is_unnamed(frame):
        _check_channels(recordings, channels, length)
    return recordings


def _check_labels(y: Any, frame: pd.DataFrame) -> None:
    if y is not None and np.size(y) != len(frame):
        raise ValueError(
            f"X has {len(frame)} rows of steps, but y has {np.size(y)} labels."
        )
    if isinstance(y, pd.Series) and not y.index.equals(frame.index):
        is_same_set = y.index.is_unique and y.index.isin(frame.index).all()
        if is_same_set and not isinstance(y.index, pd.RangeIndex):
            raise ValueError(
                "y has the index of X in another order. Pass y.loc[X.index], or "
                "y.to_numpy() if its order is right."
            )


def _id_columns(frame: pd.DataFrame, id_column: Any) -> list[Hashable]:
    if not (isinstance(id_column, str) and id_column == "auto"):
        return as_labels(id_column)
    if (label := recognise(frame, _ID_NAMES, "id_column")) is not None:
        return [label]
    levels = enumerate(frame.index.names[:-1])  # as in a long panel
    return [f"level_{k}" if name is None else name for k, name in levels]


def _number_recordings(
    frame: pd.DataFrame, ids: list[Hashable], parts: Integers
) -> tuple[Integers, NDArray[Any]]:
    """Return the recording of each row, and the group of each recording."""
    keys = [get_column(frame, label, "id_column") for label in ids]
    for key in keys:
        if key.hasnans:
            raise ValueError(f"Row {key.isna().argmax()} has no {key.name!r}.")
    arrays = [key.to_numpy() for key in keys] + [parts]
    recording = pd.Series(parts).groupby(arrays).ngroup().to_numpy()
    rows = np.empty(recording.max() + 1, np.intp)
    rows[recording] = np.arange(len(recording))
    return recording, arrays[0][rows]


def _order(recording: Integers, seconds: Floats | None) -> Integers:
    if seconds is None:
        return np.argsort(recording, kind="stable")
    if np.isnan(seconds).any():
        raise ValueError(
            f"Row {np.isnan(seconds).argmax()} has no time. Drop it, or set "
            "time_column=None to take the rows in their order."
        )
    order = np.lexsort([seconds, recording])
    is_repeat = (np.diff(seconds[order]) == 0) & (np.diff(recording[order]) == 0)
    if is_repeat.any():
        raise ValueError(
            f"Row {order[is_repeat.argmax() + 1]} has the time of an earlier row. If "
            "they are of different recordings, set id_column. If the clock is coarse, "
            "set time_column=None to take the rows in their order."
        )
    return order


def _read_channel(frame: pd.DataFrame, label: Hashable) -> Floats:
    column = get_column(frame, label, "columns")
    try:
        return column.to_numpy() if column.dtype == np.float32 else read_numbers(column)
    except ValueError as error:
        raise ValueError(f"{error} {_REMEDY}") from None


def _check_channels(steps: Recordings, names: list[Hashable], length: int) -> None:
    """Refuse a column that would give the recording or the label away."""
    whole, follows = {}, np.diff(steps.recording) == 0
    for name, values in zip(names, steps.values, strict=True):
        changes = np.diff(values)
        if np.count_nonzero(follows) >= _FEWEST_RISES and (changes > 0)[follows].all():
            raise ValueError(f"Column {name!r} rises as a clock does. {_REMEDY}")
        if (values[:_SAMPLE] % 1 == 0).all():
            whole[name] = values[:_SAMPLE]
            if 0 < np.count_nonzero(changes) < len(values) / length:
                raise ValueError(
                    f"Column {name!r} lasts for whole windows, as an id or a label "
                    f"does. {_REMEDY}"
                )
    measured = steps.values[[name not in whole for name in names], :_SAMPLE].T
    if whole and measured.size:
        spread = pd.DataFrame(measured).std().replace(0, 1).to_numpy()
        time = (
            np.arange(_SAMPLE, dtype=float) if steps.seconds is None else steps.seconds
        )
        name = splitting_column(
            measured / spread, time[: len(measured)], steps.recording[:_SAMPLE], whole
        )
        if name is not None:
            raise ValueError(f"The values of column {name!r} take turns. {_REMEDY}")


def number_labels(labels: NDArray[Any]) -> tuple[NDArray[Any], Integers]:
    """Return the classes and each step's class number, which is -1 if it has none."""
    codes, seen = pd.factorize(labels)
    is_blank = [isinstance(label, str) and not label.strip() for label in seen]
    (rows,) = np.nonzero(~np.append(is_blank, True).astype(bool)[codes])
    if not len(rows):
        raise ValueError("No step has a label.")
    numbers = np.full(len(labels), -1)
    classes, numbers[rows] = read_labels(labels, len(labels), rows)
    return classes, numbers
