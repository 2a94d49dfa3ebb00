"""Dask DataFrames: bringing each series' rows together, to work on them in pandas."""

import sys
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from skts._input.roles import get_column, words
from skts._input.times import find_time, landmarks

_KEY, _ROW, _INDEX = "_skts_key", "_skts_row", "_skts_index"
_WIDENED = {("i", "f"), ("u", "f")}
_ROWS_PER_PARTITION = 2**40  # more than any holds, so rows get numbers in one pass


def is_dask_frame(X: Any) -> bool:
    """Tell whether X is a Dask DataFrame, without importing Dask."""
    dataframe = sys.modules.get("dask.dataframe")
    return dataframe is not None and isinstance(X, dataframe.DataFrame)


def no_rows(frame: Any) -> pd.DataFrame:
    """Return an empty pandas frame with the columns and types, computing nothing."""
    from dask.dataframe.utils import make_meta

    return make_meta(frame)


def first_rows(frame: Any) -> pd.DataFrame:
    """Compute the first partition that has any rows."""
    partitions = (partition.compute() for partition in frame.partitions)
    return next(filter(len, partitions), no_rows(frame))


def time_sample(
    frame: Any, time_column: Any, names: Sequence[str] = ()
) -> pd.DataFrame:
    """Return rows whose times are read as the whole table's would be.

    One partition may not show whether days or months come first, or that offsets
    from UTC differ. So dates in text take a pass over the table, and numbers one
    partition. For typed times nothing is computed, and no rows come back.
    """
    rows = no_rows(frame)
    labels = find_time(rows, time_column, names)
    if labels and get_column(rows, labels[0], "time_column").dtype.kind in "Mm":
        return rows
    rows = first_rows(frame)
    labels = find_time(rows, time_column, names)
    if not labels or get_column(rows, labels[0], "time_column").dtype.kind in "iuf":
        return rows
    return frame.map_partitions(landmarks, labels, meta=no_rows(frame)).compute()


def map_series(
    frame: Any,
    ids: Sequence[Hashable],
    function: Callable[[pd.DataFrame], pd.DataFrame],
    empty: pd.DataFrame,
) -> Any:
    """Apply ``function`` to partitions that each hold whole series, lazily.

    With no ``ids``, all rows are one series. ``empty`` has the result's columns and
    types, which every partition is given. Rows arrive in no particular order.
    """
    if ids:
        # Numbers have one spelling, and so need no key to be sent along.
        keys = [
            k for k, dtype in frame.dtypes.items() if k in ids and dtype.kind in "iuf"
        ]
        if others := [label for label in ids if label not in keys]:
            keyed = _add_key(no_rows(frame), others)
            frame = frame.map_partitions(_add_key, others, meta=keyed)
            keys.append(_KEY)
        frame = frame.clear_divisions().shuffle(keys)
    else:
        frame = frame.repartition(npartitions=1)
    options = {"meta": empty, "enforce_metadata": False, "clear_divisions": True}
    return frame.map_partitions(_apply, function, empty.dtypes.to_dict(), **options)


def transform_series(
    frame: Any,
    ids: Sequence[Hashable],
    function: Callable[[pd.DataFrame], pd.DataFrame],
    empty: pd.DataFrame,
) -> Any:
    """Do as `map_series`, for a ``function`` that returns a row for each row.

    It gets the rows in their order, and the result has the index, the order and the
    partitions of ``frame``.
    """

    def transform(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.sort_values(_ROW)
        result = function(rows.drop(columns=_ROW))
        return result.assign(**{_ROW: rows[_ROW].to_numpy(), _INDEX: rows.index})

    def restore(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows.sort_index().set_index(_INDEX)
        return rows.rename_axis(empty.index.name)

    numbered = frame.map_partitions(_number_rows, meta=_number_rows(no_rows(frame)))
    wider = _number_rows(empty).assign(**{_INDEX: empty.index})
    starts = [k * _ROWS_PER_PARTITION for k in range(frame.npartitions + 1)]
    result = map_series(numbered, ids, transform, wider).set_index(
        _ROW, divisions=starts
    )
    options = {"meta": empty, "enforce_metadata": False, "clear_divisions": True}
    return result.map_partitions(restore, **options)


def _add_key(rows: pd.DataFrame, ids: Sequence[Hashable]) -> pd.DataFrame:
    """Hash the ids. Those that differ only in spelling may be one, so keep together."""
    key = np.zeros(len(rows), dtype=np.uint64)
    for label in ids:
        codes, names = pd.factorize(get_column(rows, label, "id_column"))
        text = np.array([words(name) for name in names], dtype=object)
        key = 31 * key + pd.util.hash_array(np.append(text, ""))[codes]
    return rows.assign(**{_KEY: key.astype(np.uint32)})


def _number_rows(rows: pd.DataFrame, partition_info: Any = None) -> pd.DataFrame:
    start = partition_info["number"] * _ROWS_PER_PARTITION if partition_info else 0
    return rows.assign(**{_ROW: start + np.arange(len(rows))})


def _apply(
    rows: pd.DataFrame, function: Callable[..., pd.DataFrame], dtypes: dict[Any, Any]
) -> pd.DataFrame:
    if len(rows) and len(result := function(rows.drop(columns=_KEY, errors="ignore"))):
        # Categories that Dask does not know beforehand must not be cast away.
        known = {k: dtype for k, dtype in dtypes.items() if dtype.name != "category"}
        # Nor must integers: as in pandas, they last until they meet floats.
        exact = [k for k in known if (result[k].dtype.kind, known[k].kind) in _WIDENED]
        return result.astype({k: known[k] for k in known if k not in exact})
    return pd.DataFrame(columns=list(dtypes), index=rows.index[:0]).astype(dtypes)
