"""Reading cells by what the user says they mean."""

import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skts._input.numbers import quote
from skts._utils.types import Flags, Floats
from skts.imputation._table import _cells
from skts.imputation._table._columns import check_labels, for_column

Cells = tuple[NDArray[np.int8], Floats]
_HEADER_ROWS = 3  # at most


@dataclass(frozen=True)
class Rules:
    """The parameters of :class:`ReadingCleaner` that give single cells a meaning."""

    missing_values: Any
    censored_values: Any
    replace: Mapping[Hashable, Any] | None
    status: Any
    zero_is_censored: bool
    decimal: str

    @classmethod
    def of(cls, cleaner: Any) -> Self:
        """Gather them from a cleaner."""
        return cls(*(getattr(cleaner, field.name) for field in fields(cls)))

    @property
    def verdicts(self) -> dict[Hashable, tuple[Hashable, Any]]:
        """The column that judges each column of readings, and its valid verdicts."""
        status = self.status or {}
        try:
            if not isinstance(status, Mapping):
                triples = status if isinstance(status[0], tuple | list) else [status]
                status = {label: rest for label, *rest in triples}
            return {label: (judge, valid) for label, (judge, valid) in status.items()}
        except (TypeError, ValueError):
            raise ValueError(
                "status must be {readings: (judging column, valid verdicts)}, but is "
                f"{self.status!r}."
            ) from None

    def check(self, frame: pd.DataFrame, labels: list[Hashable]) -> None:
        """Refuse rules for columns that are absent, or that hold no readings."""
        for name in "missing_values", "censored_values":
            if isinstance(setting := getattr(self, name), Mapping):
                check_labels(name, setting, labels)
        tables = (self.replace or {}).items()
        check_labels(
            "replace", [k for k, v in tables if isinstance(v, Mapping)], labels
        )
        check_labels("status", self.verdicts, labels)
        check_labels("status", [k for k, _ in self.verdicts.values()], frame.columns)

    def explain(self, column: pd.Series) -> bool:
        """Tell whether ``replace`` makes readings of text, such as NR for no rain."""
        if column.dtype.kind in "iufbcMm" or not (table := self._table(column.name)):
            return False
        return _matches(column, _cells.read_column(column), list(table)).mean() > 0.5

    def read(self, column: pd.Series, frame: pd.DataFrame, is_compass: bool) -> Cells:
        """Return the kind of each cell in a column, and its number or NaN."""
        label = column.name
        cells = kinds, numbers = _cells.read_column(column, self.decimal)
        zero = [0] if self.zero_is_censored else []
        low = _as_list(for_column(self.censored_values, label)) + zero
        missing = _as_list(for_column(self.missing_values, label))
        rules: list[tuple[list[Any], int, float]] = [
            ([cell], _cells.STATUS if np.isnan(number) else _cells.NUMBER, number)
            for cell, number in self._table(label).items()
        ]
        rules += [(low, _cells.BELOW, np.nan), (missing, _cells.STATUS, np.nan)]
        # Every rule sees the cells as they came, and the last that matches wins.
        found = [(_matches(column, cells, m), k, to) for m, k, to in rules if m]
        if (infinite := np.isinf(numbers)).any():
            found.append((infinite, _cells.STATUS, np.nan))
        if label in (verdicts := self.verdicts):
            judge, valid = frame[verdicts[label][0]], verdicts[label][1]
            valid = [None] if valid is None else _as_list(valid)
            is_valid = _matches(judge, _cells.read_column(judge), valid)
            found.append((~is_valid, _cells.STATUS, np.nan))
        for where, kind, number in found:
            kinds[where], numbers[where] = kind, number
        unread = kinds >= (_cells.UNREADABLE if is_compass else _cells.BEARING)
        if unread.any():
            raise ValueError(self._advise(column, int(unread.argmax())))
        return cells

    def _table(self, label: Hashable) -> dict[Any, float]:
        """Return the replacements for all columns, then those for this one."""
        given = self.replace or {}
        table = {k: v for k, v in given.items() if not isinstance(v, Mapping)}
        if isinstance(own := given.get(label), Mapping):
            table |= own
        try:
            return {
                cell: np.nan if to is None else float(to) for cell, to in table.items()
            }
        except (TypeError, ValueError):
            raise ValueError(f"replace must give numbers, but is {table!r}.") from None

    def _advise(self, column: pd.Series, row: int) -> str:
        text = str(column.iloc[row])
        other = "," if self.decimal == "." else "."
        advice = (
            f"If it marks a missing or rejected reading, add {text!r} or a pattern to "
            "missing_values; if a low one, to censored_values; if it stands for a "
            "number, to replace. If the column holds no readings, leave it out of "
            "`columns`."
        )
        if re.search(rf"\d[{other}]\d", text):
            advice = (
                f"If {other!r} is the decimal mark, set decimal={other!r}; if it "
                f"separates thousands, read the file with thousands={other!r}. {advice}"
            )
        if row < _HEADER_ROWS:
            advice += (
                " If the row is a header, read the file with header= or skiprows=."
            )
        return f"Cannot read {quote(column, row)}. {advice}"


def _as_list(marks: Any) -> list[Any]:
    if marks is None:
        return []
    return list(marks) if pd.api.types.is_list_like(marks) else [marks]


def _matches(column: pd.Series, cells: Cells, marks: list[Any]) -> Flags:
    """Find the cells that equal a mark, as a number or a word, or match a pattern."""
    kinds, numbers = cells
    patterns = [mark for mark in marks if isinstance(mark, re.Pattern)]
    read = [
        (_cells.BLANK, np.nan) if pd.isna(mark) else _cells.read_cell(mark)
        for mark in marks
        if mark not in patterns
    ]
    values = np.array([number for kind, number in read if kind == _cells.NUMBER])
    if column.dtype.name.lower() in ("float32", "float[pyarrow]"):
        values = values.astype(np.float32)  # in which -99.9 is another number
    found = np.isin(numbers, values) & np.isin(kinds, [_cells.NUMBER, _cells.BEARING])
    if any(kind == _cells.BLANK for kind, _ in read):
        found |= kinds == _cells.BLANK
    words = {_cells.spelling(mark) for mark in marks if isinstance(mark, str)}
    if (words or patterns) and column.dtype.kind not in "iuf":
        codes, distinct = _cells.distinct(column)
        named = [
            _cells.spelling(text) in words or any(p.search(text) for p in patterns)
            for text in (str(cell).strip() for cell in distinct)
        ]
        found |= np.array([*named, False])[codes]
    return found
