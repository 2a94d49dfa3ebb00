"""Finding the columns that hold the time of each row."""

import re
from collections.abc import Collection, Hashable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from skts._input.numbers import as_text, read_numbers
from skts._input.roles import ambiguous, as_labels, get_column, index_labels, words
from skts._input.times import _text, _units
from skts._input.times._reading import DAY_OF_YEAR, as_typed, read_time_column

_NAME = re.compile(
    r"(date|time|date ?time|time ?stamp|epoch|unix( ?time)?)"
    r"( (utc|local|[mun]?s|min|start|begin|end))?"
)
_CLOCK_PARTS = ("hour", "minute", "second")
_PARTS = {name: name for name in ("year", "month", "day", *_CLOCK_PARTS)}
_PARTS |= dict.fromkeys(DAY_OF_YEAR, "day of year")
# These may as well be a heart rate, rain or a wind, so their values must fit too.
_SHORT_PARTS = {
    **dict.fromkeys(("yr", "yy", "yyyy"), ("year", range(1800, 2200))),
    **dict.fromkeys(("mo", "mon", "mm"), ("month", range(1, 13))),
    **dict.fromkeys(("dy", "dd"), ("day", range(1, 32))),
    **dict.fromkeys(("hr", "hh", "hour ending"), ("hour", range(25))),
    **dict.fromkeys(("mn", "mi"), ("minute", range(60))),
}
_SAMPLE = 100  # rows from the top, and as many from all over
_SMALLEST_DATE = 19_000_101


def time_roles(frame: pd.DataFrame, names: Collection[str] = ()) -> dict[Hashable, str]:
    """Say what each column or level of the index that tells the time holds.

    That is a "stamp" (a date with its time of day), a "date", a "clock", a "number",
    or a part such as "year". ``names`` are a job's own names for the time.
    """
    columns = list(frame.items())
    if not isinstance(frame.index, pd.RangeIndex) or frame.index.name is not None:
        levels = (label for label in index_labels(frame) if label not in frame.columns)
        columns[:0] = [(label, get_column(frame, label, "")) for label in levels]
    roles = ((label, _role(column, names)) for label, column in columns)
    return {label: role for label, role in roles if role}


def tells_time(column: pd.Series) -> bool:
    """Tell whether `time_roles` would give a column a role."""
    return _role(column, ()) is not None


def find_time(
    frame: pd.DataFrame, time_column: Any = "auto", names: Collection[str] = ()
) -> list[Hashable]:
    """Return the labels to give ``read_times``, or none if the rows have no time."""
    if not (isinstance(time_column, str) and time_column == "auto"):
        return as_labels(time_column)
    roles = time_roles(frame, names) | dict(_short_parts(frame))

    def having(*wanted: str) -> list[Hashable]:
        found = [label for role in wanted for label in roles if roles[label] == role]
        named = [label for label in found if is_time_name(label, names)]
        indexed = [label for label in found if label not in frame.columns]
        return named or indexed or found

    if stamps := having("stamp"):
        is_chosen = is_time_name(stamps[0], names) or stamps[0] not in frame.columns
        return [_finest(frame, stamps if is_chosen else stamps + having("number"))]
    if dates := having("date"):
        day = [_finest(frame, dates)]
    else:
        by_month = having("month") and having("day")
        parts = ["month", "day"] if by_month else ["day of year"]
        day = [label for part in ("year", *parts) for label in having(part)[:1]]
        day = day if len(day) > len(parts) else []
    if not day:
        clocks = having("clock")
        elapsed = [x for x in clocks if get_column(frame, x, "").dtype.kind == "m"]
        named = [label for label in clocks if is_time_name(label, names)]
        numbers = having("number") or elapsed or named
        if numbers:
            return [_finest(frame, numbers)]
        coarse = having("year") and having("year")[:1] + having("month")[:1]
        return coarse if coarse and _differ_by_row(frame, coarse) else []
    if clock := having("clock")[:1]:
        return day + clock
    if having("hour"):
        return day + [having(part)[0] for part in _CLOCK_PARTS if having(part)]
    if (numbers := having("number")) and _spells_clock(frame, numbers[0]):
        return day + numbers[:1]
    return [_finest(frame, day + numbers)] if dates else day


def _short_parts(frame: pd.DataFrame) -> Iterator[tuple[Hashable, str]]:
    for label in frame.columns.tolist():
        if words(label) in _SHORT_PARTS:
            part, values = _SHORT_PARTS[words(label)]
            if _sample(get_column(frame, label, "")).isin(values).all():
                yield label, part


def _differ_by_row(frame: pd.DataFrame, labels: list[Hashable]) -> bool:
    columns = [get_column(frame, label, "time_column") for label in labels]
    return pd.MultiIndex.from_arrays(columns).is_unique


def _spells_clock(frame: pd.DataFrame, label: Hashable) -> bool:
    column = _sample(get_column(frame, label, "time_column"))
    numbers = read_numbers(pd.to_numeric(column, errors="coerce"))
    return bool((numbers >= 100).any()) and _units.as_clock(numbers) is not None


def _sample(column: pd.Series) -> pd.Series:
    if (n_rows := len(column)) <= 2 * _SAMPLE:
        return column
    return column.iloc[np.r_[:_SAMPLE, _SAMPLE : n_rows : n_rows // _SAMPLE | 1]]


def is_time_name(label: Hashable, names: Collection[str] = ()) -> bool:
    """Tell whether a label is a conventional name for the time, or among ``names``."""
    return words(label) in names or bool(_NAME.fullmatch(words(label)))


def _role(column: pd.Series, names: Collection[str]) -> str | None:
    name, is_named = words(column.name), is_time_name(column.name, names)
    if name in _PARTS and column.dtype.kind in "iuf":
        return _PARTS[name]
    if column.dtype.kind in "iuf":
        return _role_of_numbers(column, is_named)
    if column.dtype.kind in "bc" or column.dtype.name == "geometry":
        return None
    sample = as_typed(_sample(column))
    if sample.dtype.kind == "M":
        return _role_of_dates(sample)
    if sample.dtype.kind == "m":
        return "clock"
    cells = [str(cell).strip() for cell in sample.dropna().tolist()]
    cells = [cell for cell in cells if cell]
    head = cells[:5]  # not the first alone, which may be a row of units
    if any(map(_text.TIME_OF_DAY.match, head)) and not name.startswith("da"):
        return "clock"
    if any(not cell.isdigit() and _text.match_stamp(cell) for cell in head):
        stamps = filter(None, map(_text.match_stamp, cells))
        clocks = (
            stamp["hour"] and int(stamp["hour"] + (stamp["minute"] or ""))
            for stamp in stamps
        )
        return "stamp" if any(clocks) else "date"
    if any(cell.isdigit() for cell in head) and name not in _PARTS:
        numbers = pd.to_numeric(as_text(sample), errors="coerce").astype(float)
        return _role_of_numbers(numbers, is_named)
    return _PARTS.get(name, "number" if is_named else None)


def _role_of_numbers(column: pd.Series, is_named: bool) -> str | None:
    """Take digits that spell dates under any name, but Unix times only if likely."""
    if not is_named and not _first_number(column) >= _SMALLEST_DATE:
        return None
    try:
        times = read_time_column(_sample(column))
    except ValueError:  # which reading the whole column reports, if it is chosen
        return "number" if is_named else None
    if times.values.dtype.kind == "M" and (is_named or times.values.nunique() > 1):
        return _role_of_dates(times.values)
    is_likely = re.search(r"time|date|\bts?\b", words(column.name))
    return "number" if is_named or (is_likely and times.dates() is not None) else None


def _first_number(column: pd.Series) -> float:
    return max([0, *(x for x in column.values[:5].tolist() if x is not pd.NA)])


def _role_of_dates(dates: pd.Series) -> str:
    wall = dates.array.tz_localize(None).to_numpy()
    return "stamp" if (wall > wall.astype("M8[D]")).any() else "date"


def _finest(frame: pd.DataFrame, labels: list[Hashable]) -> Hashable:
    """Choose among columns, such as a start and an end, that tell the same story."""
    if len(labels) == 1:
        return labels[0]
    columns = [get_column(frame, label, "time_column") for label in labels]
    times = pd.DataFrame(
        {k: read_time_column(column).seconds() for k, column in enumerate(columns)}
    )
    finest = times.nunique().argmax()
    if (times.dropna().sort_values([finest, *times]).diff() < 0).any(axis=None):
        raise ambiguous(labels, "time_column")
    return labels[finest]
