"""Reading what stations write in a cell."""

import re
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skts._input.numbers import quote, read_numbers
from skts._utils.types import Flags, Floats, Integers

NUMBER, BLANK, STATUS, BELOW, ABOVE, BEARING, UNREADABLE = range(7)
_SENTINELS = [-999, -9999]

BLANKS = {"", "nan", "na", "n/a", "#n/a", "<na>", "null"}
STATUSES = {
    *("nodata", "none", "n/m", "-", "--", "---"),
    *("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity"),
    *("#div/0!", "#value!", "#ref!", "#num!", "#name?"),
    *("invld", "down", "calib", "zero", "span", "purge", "alarm", "failpwr", "<samp"),
}
_NOT_DETECTED = {"nd", "ldl", "bdl"}
_POINTS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw"
BEARINGS = {point: 22.5 * i for i, point in enumerate(_POINTS.split())}
_NUMBER = re.compile(r"([<>]=?|[≤≥])?\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?)")


def spelling(text: str) -> str:
    """Drop the letter case and spaces, which never change what a word means."""
    return "".join(text.casefold().split())


def read_cell(cell: Any, decimal: str = ".") -> tuple[int, float]:
    """Return a cell's kind and the number in it, which may be NaN."""
    if not isinstance(cell, str):
        return NUMBER, float(cell)
    word = spelling(cell)
    if word in BLANKS:
        return BLANK, np.nan
    if word in STATUSES:
        return STATUS, np.nan
    if word in _NOT_DETECTED:
        return BELOW, np.nan
    if word in BEARINGS:
        return BEARING, BEARINGS[word]
    text = cell.strip().lower().replace("\N{MINUS SIGN}", "-")
    if decimal == ",":
        text = text.translate(str.maketrans(",.", ".,"))
    if match := _NUMBER.fullmatch(text):
        sign, number = match.groups()
        kind = NUMBER if not sign else BELOW if sign[0] in "<≤" else ABOVE
        return kind, float(number)
    return UNREADABLE, np.nan


def read_column(
    column: pd.Series, decimal: str = "."
) -> tuple[NDArray[np.int8], Floats]:
    """Return the kind of each cell, and its number."""
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported, in column {column.name!r}.")
    if column.dtype.kind in "iufb":
        numbers = read_numbers(column).copy()
        return np.isnan(numbers) * np.int8(BLANK), numbers
    codes, cells = distinct(column)
    read = [read_cell(cell, decimal) for cell in cells] + [(BLANK, np.nan)]
    kinds = np.array([kind for kind, _ in read], dtype=np.int8)[codes]
    numbers = np.array([number for _, number in read])[codes]
    kinds[(kinds == NUMBER) & np.isnan(numbers)] = BLANK
    return kinds, numbers


def is_plain(kinds: NDArray[np.int8]) -> Flags:
    """Tell which cells hold a reading that is neither missing nor censored."""
    return (kinds == NUMBER) | (kinds == BEARING)


def read_clean(column: pd.Series) -> Floats:
    """Return a column that must hold only finite numbers and blanks."""
    kinds, numbers = read_column(column)
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)
    if kinds.max() <= BLANK and low > max(_SENTINELS) and high < np.inf:
        return numbers
    refused = (kinds > BLANK) | np.isinf(numbers)
    # Among readings of its own size, -999 is just a reading.
    if (marked := np.isin(numbers, _SENTINELS)).any() and not (
        numbers[~marked] < -500
    ).any():
        refused |= marked
    for row in np.flatnonzero(refused)[:1]:
        raise ValueError(
            f"Found {quote(column, row)}, which is no plain reading. Put a "
            "ReadingCleaner first, or leave the column out of `columns`."
        )
    return numbers


def distinct(column: pd.Series) -> tuple[Integers, list[Any]]:
    """Return each cell's code, -1 if it is null, and the distinct cells."""
    try:
        codes, cells = pd.factorize(column)
    except TypeError as error:
        raise TypeError(
            f"Column {column.name!r} holds containers; each argument must be a "
            "string or a number."
        ) from error
    return codes, cells.tolist()
