"""Telling the columns that hold readings from those that pass through."""

import functools
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from skts._input.frames import is_unnamed
from skts._input.mixing import FEWEST_SIGNS, holds_scalars
from skts._input.numbers import read_numbers
from skts._input.roles import list_columns, words
from skts._input.times import tells_time
from skts._utils.types import Floats
from skts.imputation._table import _cells
from skts.imputation._table._rows import Rows

_DIRECTION = re.compile(
    r"\b(wd|wdir|wdr|cbwd|drct|direction|wind ?(dir[a-z]*|deg[a-z]*|bearing|from))\b"
)
_FLAG = re.compile(r"\b(flags?|qc|qa|qual|quality|status|missing|censored|outlier)\b")
_DERIVED = re.compile(r"\b(std|sd|sigma|sin|cos)\b")
_COUNTER = re.compile(r"((no|nr|id|index|row|record|unnamed)( .*)?)?")
# A number with a mark or a unit beside it, other than a site code such as 1001A.
_MARKED_NUMBER = re.compile(r"(?!\d{4,}[a-z]$)[^\w,]{0,2}\d[\d.,]*(\D{1,8}[23]?)?")
_GROUPED_NUMBER = re.compile(r"[<>]?[-+]?\d[\d.,']*")
# No quantity takes so many whole values in a row, each as often as the last.
_SURE_COUNT = 20
# A column with more distinct values holds no codes.
_MOST_CODES = 10
# Codes mark the exceptions, so most of their column is blank.
_SPARSE = 0.2
_FEWEST_VALUES = 3  # of a quantity; two may be "suspect" and "invalid"
_ON_SCHEDULE = 0.75  # of the intervals between readings
_UNLIKELY = 0.01  # the chance that codes in any order move by one so often


def check_labels(
    parameter: str, labels: Iterable[Hashable], known: Iterable[Hashable]
) -> None:
    """Refuse a parameter that names a column outside ``known``."""
    known = list(known)
    if unknown := [label for label in labels if label not in known]:
        raise ValueError(f"{parameter} names {unknown}, but the choices are {known}.")


def for_column(setting: Any, label: Hashable) -> Any:
    """Return a column's part of a parameter that a dict may give by column."""
    return setting.get(label) if isinstance(setting, Mapping) else setting


def read_ranges(parameter: str, setting: Any, labels: list[Hashable]) -> Floats:
    """Return the (low, high) that a parameter gives each column, infinite if none."""
    ranges = np.tile([-np.inf, np.inf], (len(labels), 1))
    for j, label in enumerate(labels):
        if (stated := for_column(setting, label)) is None:
            continue
        try:
            low, high = stated
            ranges[j] = (
                -np.inf if low is None else low,
                np.inf if high is None else high,
            )
        except (TypeError, ValueError):
            ranges[j] = np.nan
        if not ranges[j, 0] <= ranges[j, 1]:
            raise ValueError(
                f"{parameter} must be (low, high), but is {stated!r} for {label!r}."
            )
    return ranges


@functools.lru_cache(maxsize=4096)
def names_a_direction(label: Hashable) -> bool:
    """Tell whether a label is a conventional name for wind direction."""
    name = words(label)
    return bool(_DIRECTION.search(name)) and not (
        _FLAG.search(name) or _DERIVED.search(name)
    )


def holds_bearings(column: pd.Series) -> bool:
    """Tell whether N means north in this column, and not "no"."""
    if names_a_direction(column.name) or column.dtype.kind in "iufb":
        return names_a_direction(column.name)
    cells = {_cells.spelling(str(cell)) for cell in _cells.distinct(column)[1]}
    points = cells - _cells.BLANKS - _cells.STATUSES
    return points <= _cells.BEARINGS.keys() and len(points) > 2


def reading_columns(
    rows: Rows,
    columns: Sequence[Hashable] | None,
    taken: Collection[Hashable] = (),
    is_explained: Callable[[pd.Series], bool] = lambda column: False,
) -> dict[Hashable, pd.Series]:
    """Return ``columns``, or else those with no role that look like readings."""
    frame, taken = rows.frame, [*rows.time_columns, *rows.id_columns, *taken]
    if columns is not None:
        check_labels("columns", chosen := list(columns), frame.columns.tolist())
        found = {label: column for label, column in frame.items() if label in chosen}
    else:
        found = {
            label: column
            for label, column in frame.items()
            if label not in taken
            and (_holds_numbers(column) or is_explained(column))
            and not tells_time(column)
        }
        if not is_unnamed(frame):
            found = {k: v for k, v in found.items() if _measures(v, rows)} or found
    if not found:
        raise ValueError(
            f"No column holds readings. {list_columns(frame)} Name them in `columns`, "
            "or check the separator and header that the file was read with."
        )
    return found


def _holds_numbers(column: pd.Series) -> bool:
    if column.dtype.kind in "bMm":
        return False
    if column.dtype.kind in "iufc":
        return True
    if isinstance(column.name, str) and not holds_scalars(column):
        return False
    if holds_bearings(column):
        return True
    codes, cells = _cells.distinct(column)
    kinds = np.array([_kind(cell) for cell in cells], dtype=str)
    counts = np.bincount(codes[codes >= 0], minlength=len(cells))
    # A few such cells, over and over, are labels such as "1 Hr".
    are_many = (kinds == "marked").sum() > min(_MOST_CODES, len(column) / 2)
    if are_many or "number" in kinds:
        kinds[kinds == "marked"] = "number"
    number, word = kinds == "number", np.isin(kinds, ["word", "marked"])
    if not (number | word).any():  # a sensor that was down, unless it is a flag
        return not 0 < counts[kinds == "status"].sum() <= len(column) / 2
    return number.sum() >= word.sum() or counts[number].sum() > counts[word].sum() / 2


def _kind(cell: Any) -> str:
    if not isinstance(cell, str):
        is_number = hasattr(cell, "__float__") and not isinstance(cell, bool)
        return "number" if is_number else "word"
    kind, text = _cells.read_cell(cell)[0], _cells.spelling(cell)
    if kind in (_cells.BLANK, _cells.STATUS):
        return "blank" if kind == _cells.BLANK else "status"
    if kind < _cells.BEARING or _GROUPED_NUMBER.fullmatch(text):
        return "number"
    return "marked" if _MARKED_NUMBER.fullmatch(text) else "word"


def _measures(column: pd.Series, rows: Rows) -> bool:
    """Tell readings from the whole numbers that count rows or qualify readings."""
    if column.dtype.kind not in "iuf":
        return True
    values, name = read_numbers(column), words(column.name)
    is_counter, is_flag = bool(_COUNTER.fullmatch(name)), bool(_FLAG.search(name))
    if (is_counter or column.dtype.kind != "f") and _counts_rows(values, is_counter):
        return False
    is_sparse = np.count_nonzero(is_known := ~np.isnan(values)) < _SPARSE * len(values)
    if not (is_flag or is_sparse) or (values[is_known] % 1).any():
        return True
    n_codes = len(np.unique(values[is_known]))
    if is_flag or n_codes > _MOST_CODES:
        return n_codes > _MOST_CODES
    return n_codes == is_known.sum() or _is_quantity(values[rows.order])


def _counts_rows(values: Floats, is_named: bool) -> bool:
    """Tell whether values number the rows, perhaps afresh for each station."""
    numbers, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(numbers) < _SURE_COUNT:
        return bool(is_named and len(numbers) > 1 and (np.diff(values) == 1).all())
    by_ones = np.median(np.diff(numbers)) == 1 and (np.diff(counts) <= 0).all()
    return bool(by_ones and (is_named or counts.sum() == len(values)))


def _is_quantity(values: Floats) -> bool:
    """Tell whether a few whole numbers, in time order, behave as codes never do.

    A quantity is read on a schedule, counts up from zero, or moves step by step.
    """
    rows = np.flatnonzero(~np.isnan(values))
    levels, counts = np.unique(values[rows], return_counts=True)
    if len(levels) < _FEWEST_VALUES or len(rows) < FEWEST_SIGNS:
        return False
    usual = np.median(intervals := np.diff(rows))
    if usual > 1 and np.mean(intervals == usual) >= _ON_SCHEDULE:
        return True
    if np.array_equal(levels[: _FEWEST_VALUES + 1], range(_FEWEST_VALUES + 1)):
        return True
    moves = np.abs(np.diff(values[rows]))
    pairs = np.outer(counts, counts) * (levels != levels[:, None])
    chance = pairs[np.abs(levels - levels[:, None]) == 1].sum() / pairs.sum()
    by_one, n_moves = np.count_nonzero(moves == 1), np.count_nonzero(moves)
    return bool(bdtrc(by_one - 1, n_moves, chance) < _UNLIKELY)
