"""Any table as pandas columns, and results back in the user's kind of table."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pyarrow as pa
from sklearn.utils import check_array

from skts._input.lazy import is_dask_frame
from skts._input.numbers import masked_as_nan

_SEPARATOR = re.compile(r"[;\t|,]")
_COPIES_ON_WRITE = not pd.__version__.startswith("2.")


def foreign_frame(X: Any) -> nw.DataFrame[Any] | None:
    """Return a Polars or Arrow table, or a column of one, in narwhals; else None."""
    if isinstance(X, np.ndarray | pd.DataFrame | pd.Series | list | tuple):
        return None
    if is_dask_frame(X):  # narwhals needs a plug-in to know it
        raise TypeError("This does not take a lazy table. Call compute() on it first.")
    table = nw.from_native(X, allow_series=True, pass_through=True)
    if isinstance(table, nw.LazyFrame):
        raise TypeError("This does not take a lazy table. Call collect() on it first.")
    if isinstance(table, nw.Series):
        return table.to_frame()
    return table if isinstance(table, nw.DataFrame) else None


def as_frame(X: Any, estimator: Any = None) -> pd.DataFrame:
    """View a table, a column or a 2-D array as a frame, not to be written to.

    An array's columns are labelled by position.
    """
    if isinstance(X, pd.Series):
        X = X.to_frame()
    elif (table := foreign_frame(X)) is not None:
        X = _to_pandas(table)
    elif not isinstance(X, pd.DataFrame):
        if isinstance(X, list | tuple) and np.asarray(X).dtype.kind == "U":
            X = np.array(X, dtype=object)  # or its numbers would become text
        array = check_array(
            masked_as_nan(X), dtype=None, ensure_all_finite=False, estimator=estimator
        )
        return pd.DataFrame(array, copy=False)
    if X.empty:
        raise ValueError(f"The table is empty: it has no rows or columns, {X.shape}.")
    check_header(X)
    return X


def _to_pandas(table: nw.DataFrame[Any]) -> pd.DataFrame:
    arrow = table.to_arrow()
    for k, kind in enumerate(arrow.schema.types):
        # pandas takes no unsigned codes from pyarrow 18.
        if pa.types.is_dictionary(kind):
            signed = pa.dictionary(pa.int32(), kind.value_type, kind.ordered)
            arrow = arrow.set_column(k, arrow.column_names[k], arrow[k].cast(signed))
    frame = arrow.to_pandas(
        ignore_metadata=True, date_as_object=False, split_blocks=True
    )
    for k, column in enumerate(arrow.columns):
        if column.null_count and pa.types.is_integer(column.type):  # floats round ids
            values, mask = column.fill_null(0).to_numpy(), column.is_null().to_numpy()
            frame.isetitem(k, pd.arrays.IntegerArray(values, mask))
    return frame


def check_header(frame: pd.DataFrame) -> None:
    """Refuse a file that was read with the wrong separator, or under a title."""
    first, *others = frame.columns.tolist()
    if not isinstance(first, str) or not all(map(_is_nameless, others)):
        return
    top = frame.iloc[:10]
    if not isinstance(top.index, pd.RangeIndex):  # where pandas puts surplus fields
        top = top.reset_index(allow_duplicates=True)
    cells = top.to_numpy(object)
    if not others:
        for mark in _SEPARATOR.findall(first):
            if any(mark in cell for cell in cells.flat if isinstance(cell, str)):
                raise ValueError(
                    f"The table has one column, {first[:60]!r}, whose name holds "
                    f"separators. Read the file with sep={mark!r}."
                )
    is_word = np.vectorize(_is_word)(cells)
    # A header is all words, and lies above rows that are not.
    for row in np.flatnonzero(is_word.mean(axis=1) > 0.5)[:1]:
        line = " ".join(map(str, cells[row]))
        is_wide = cells.shape[1] > 1 or _SEPARATOR.search(line)
        has_no_names = not any(top.columns[:-1].isin(frame.index.names))
        if is_wide and has_no_names and is_word[row + 1 :].all(axis=0).mean() < 0.5:
            raise ValueError(
                f"The header seems to be in row {row}, {line[:60]!r}, below the title "
                f"{first[:40]!r}. Read the file with header= or skiprows=."
            )


def _is_nameless(label: Hashable) -> bool:
    return label == "" or str(label).startswith(("Unnamed: ", "_duplicated_"))


def _is_word(cell: Any) -> bool:
    return isinstance(cell, str) and cell.lstrip()[:1].isalpha()


def is_unnamed(frame: pd.DataFrame) -> bool:
    """Tell whether a frame has only column numbers, and so is read as an array."""
    return frame.columns.dtype.kind in "iu"


def with_columns(X: Any, columns: Mapping[Hashable, Any]) -> Any:
    """Return a copy of ``X``, of its own kind, with columns replaced or added.

    The labels are those of ``as_frame(X)``. Other columns are never converted.
    """
    if (table := foreign_frame(X)) is not None:
        new = _in_backend(table, columns.items())
        result = table.with_columns(*new.iter_columns())
        is_column = nw.dependencies.is_into_series(X) and len(result.columns) == 1
        return (result[:, 0] if is_column else result).to_native()
    result, added = as_frame(X).copy(deep=not _COPIES_ON_WRITE), {}
    for label, values in columns.items():
        if label in result.columns:
            result.isetitem(result.columns.get_loc(label), values)
        else:
            added[label] = values
    if added:
        result = pd.concat([result, pd.DataFrame(added, result.index)], axis=1)
    elif isinstance(X, pd.Series):
        return result.iloc[:, 0].rename(X.name)
    is_pandas = isinstance(X, pd.DataFrame | pd.Series)
    return result if is_pandas else result.to_numpy(copy=True)


def like(X: Any, result: pd.DataFrame | dict[Hashable, Any]) -> Any:
    """Return a new table, or its columns, in Polars or Arrow if ``X`` is, or pandas."""
    if (table := foreign_frame(X)) is None:
        return pd.DataFrame(result, copy=False) if isinstance(result, dict) else result
    columns = result.items()
    if not isinstance(result, dict) and set(result.dtypes) == {np.dtype(float)}:
        # Rows of series may be long, and pandas is slow to hand out each column.
        columns = zip(result.columns.tolist(), result.to_numpy().T, strict=True)
    return _in_backend(table, columns).to_native()


def _in_backend(
    table: nw.DataFrame[Any], columns: Iterable[tuple[Hashable, Any]]
) -> nw.DataFrame[Any]:
    arrays = {str(label): _to_arrow(values) for label, values in columns}
    arrow = pa.Table.from_arrays(list(arrays.values()), list(arrays))
    return nw.from_arrow(arrow, backend=table.implementation)


def _to_arrow(values: Any) -> pa.Array:
    values = values.array if isinstance(values, pd.Series) else values
    if isinstance(values, pd.arrays.NumpyExtensionArray):
        values = np.asarray(values)
    return pa.array(values, from_pandas=True)
