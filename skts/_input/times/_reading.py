"""From the columns that hold the time to one plain value."""

import re
from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skts._input.numbers import as_text, quote, read_numbers
from skts._input.roles import get_column, words
from skts._input.times import _text, _units
from skts._utils.types import Floats

DAY_OF_YEAR = ("doy", "day of year", "dayofyear", "yday", "jday", "julian day")
_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")
_LAST_YEAR = 9999


class Times(NamedTuple):
    """The time of each row, which may be missing."""

    #: Datetimes, timedeltas, or numbers as they were given: int64 or float64.
    values: pd.Series
    #: A key of ``SECONDS_PER_UNIT``: of the numbers, or the others' resolution.
    unit: str
    #: "dmy", "mdy" or "ymd", if text showed it. ``fit`` keeps it for later calls.
    date_order: str | None = None

    def ticks(self) -> tuple[NDArray[Any], float]:
        """Return plain numbers, without a copy, and how many make a second."""
        seconds = _units.SECONDS_PER_UNIT[self.unit]
        is_typed = self.values.dtype.kind in "Mm"
        ticks = self.values.array.asi8 if is_typed else self.values.to_numpy()
        return (ticks * seconds, 1) if seconds > 1 else (ticks, round(1 / seconds))

    def seconds(self) -> Floats:
        """Return seconds since 1970, or since the clock's own zero; NaN if missing."""
        ticks, per_second = self.ticks()
        return np.where(pd.isna(self.values.array), np.nan, ticks / per_second)

    def dates(self) -> pd.DatetimeIndex | None:
        """Return the times as dates, Unix times included, or None if they are not."""
        if self.values.dtype.kind == "M":
            return pd.DatetimeIndex(self.values)
        seconds, (earliest, latest) = self.seconds(), _units.UNIX_SECONDS
        is_odd = (seconds < earliest) | (seconds > latest)
        if self.values.dtype.kind == "m" or is_odd.any():
            return None
        return pd.DatetimeIndex(pd.to_datetime(self.values, unit=self.unit))


def read_times(
    frame: pd.DataFrame,
    labels: Sequence[Hashable],
    unit: str | None = None,
    date_order: str | None = None,
) -> Times:
    """Read one column, or join the parts that several hold.

    The parts are a date, or a year with a day of the year or a month and a day. Then
    may follow a time of day, or the hour, the minute and the second.
    """
    first, *others = (get_column(frame, label, "time_column") for label in labels)
    if not others:
        return read_time_column(first, unit, date_order)
    if _is_date_text(first := as_typed(first)):
        clock = _join_clock(others, unit)
        first, date_order = _text.parse_dates(_as_time_text(first), date_order, clock)
        days = pd.DatetimeIndex(first)
    else:
        times = read_time_column(first)
        if (days := times.dates()) is None:
            days, others = _from_year(times.values, others)
        clock = _join_clock(others, unit) + np.zeros(len(frame))
    values = pd.Series(days + _text.as_timedelta(clock), first.index, name=first.name)
    return Times(values, values.array.unit, date_order)


def read_time_column(
    column: pd.Series, unit: str | None = None, date_order: str | None = None
) -> Times:
    """Read datetimes, periods, timedeltas, text or numbers."""
    column, order = as_typed(column), None
    if _is_date_text(column):
        column, order = _text.parse_dates(_as_time_text(column), date_order)
    if column.dtype.kind in "Mm":
        return Times(column, column.array.unit, order)
    is_exact = column.dtype.kind in "iu" and not column.hasnans
    numbers = column.to_numpy(np.int64) if is_exact else read_numbers(column)
    column = pd.Series(numbers, column.index, name=column.name, copy=False)
    if not len(numbers):
        return Times(column, unit or "s")
    low, high = float(np.fmin.reduce(numbers)), float(np.fmax.reduce(numbers))
    if np.isinf([low, high]).any():
        raise ValueError(f"Column {column.name!r} holds an infinite time.")
    if unit is not None or np.isnan(low):
        return Times(column, unit or "s")
    if (dates := _units.as_dates(column, low, high)) is not None:
        return Times(dates, dates.array.unit)
    return Times(column, _units.guess_unit(numbers, low, high, column.name))


def landmarks(rows: pd.DataFrame, labels: Sequence[Hashable]) -> pd.DataFrame:
    """Return a few rows whose times are read as those of all the rows are.

    For dates in text they are the first and the last of each date and offset.
    """
    column, *clock = (get_column(rows, label, "time_column") for label in labels)
    if not _is_date_text(column := as_typed(column)):
        return rows[column.notna().to_numpy()].iloc[:: max(len(rows) // 100, 1)]
    codes, _, parts = _text.split_stamps(_as_time_text(column))
    seconds = _join_clock(clock, None) if clock else _text.clock_of(column, parts)
    keys = [codes, pd.factorize(parts["offset"])[0]]
    days = pd.Series(np.nan_to_num(seconds)).groupby(keys)
    return rows.iloc[np.union1d(days.idxmin(), days.idxmax())]


def as_typed(column: pd.Series) -> pd.Series:
    """Give datetimes and timedeltas the NumPy types that the rest expects."""
    dtype = column.dtype
    if isinstance(dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(dtype, pd.ArrowDtype) and dtype.kind in "Mm":
        typed = column.array.__arrow_array__().to_pandas(date_as_object=False)
        return typed.set_axis(column.index).rename(column.name)
    if isinstance(dtype, pd.CategoricalDtype):
        column = column.astype(object)
    return column.infer_objects() if column.dtype == object else column


def _as_time_text(column: pd.Series) -> pd.Series:
    text = as_text(column)
    return text.mask(text.isin(["NaT", "nan", "NaN", "None"]))  # as astype(str) writes


def _is_date_text(column: pd.Series) -> bool:
    if column.dtype.kind in "Mmiufbc":
        return False
    text = _as_time_text(column.iloc[:10]).dropna()
    text = text if len(text) else _as_time_text(column).dropna()
    return len(text) > 0 and not _NUMBER.fullmatch(text.iloc[0])


def _join_clock(parts: list[pd.Series], unit: str | None) -> Any:
    """Add up a time of day, or an hour, a minute and a second."""
    finer = zip(parts[1:], [60, 1], strict=False)
    seconds = sum(scale * read_numbers(part) for part, scale in finer)
    return seconds + _read_clock(parts[0], unit) if parts else 0.0


def _read_clock(column: pd.Series, unit: str | None) -> Floats:
    column = as_typed(column)
    if column.dtype.kind == "m":
        return column.dt.total_seconds().to_numpy()
    if _is_date_text(column):
        return _text.parse_clock(_as_time_text(column))
    numbers = read_numbers(column)
    if unit is None:
        return _units.seconds_of_day(numbers)
    return numbers * _units.SECONDS_PER_UNIT[unit]


def _from_year(
    year: pd.Series, others: list[pd.Series]
) -> tuple[pd.DatetimeIndex, list[pd.Series]]:
    """Return the dates, and the columns that are left for the time of day."""
    if year.dtype.kind == "m" or not (year.dropna().between(1000, _LAST_YEAR)).all():
        raise ValueError(
            f"time_column lists several columns, so the first, {year.name!r}, must "
            "hold dates or years of four digits."
        )
    name, second = words(others[0].name), read_numbers(others[0])
    has_day = len(others) > 1 and not (name in DAY_OF_YEAR or (second > 12).any())
    by_month = has_day or name.startswith("m")
    month, day = second if by_month else 1, read_numbers(others[1]) if has_day else 1
    parts = pd.DataFrame({"year": year.to_numpy(), "month": month, "day": day})
    days = pd.DatetimeIndex(pd.to_datetime(parts, errors="coerce"))
    if (wrong := days.isna() & parts.notna().all(axis=1).to_numpy()).any():
        raise ValueError(
            f"There is no such day as {quote(others[has_day], wrong.argmax())}."
        )
    if by_month:
        return days, others[2:]
    return days + _text.as_timedelta(86400 * (second - 1)), others[1:]
