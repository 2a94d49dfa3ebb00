"""Reading durations, and columns of times and coordinates."""

import contextlib
import datetime
import warnings
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from skts.stays._events import Floats

Duration = float | str | datetime.timedelta | np.timedelta64

TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
_EPOCH_SECONDS = (6.3e8, 4.1e9)  # 1990 to 2100
_LARGEST_SECONDS = 1e11  # 3,000 years


def to_seconds(duration: Duration, name: str) -> float:
    """Read a positive duration given in seconds, as a timedelta or as text."""
    try:
        if isinstance(duration, datetime.timedelta | np.timedelta64) or (
            isinstance(duration, str) and any(c.isalpha() or c == ":" for c in duration)
        ):
            seconds = pd.Timedelta(duration).total_seconds()
        else:
            seconds = float(duration)
    except ValueError:
        seconds = np.nan
    if not seconds > 0:
        raise ValueError(
            f"The {name!r} parameter must be a positive duration, such as 600 or "
            f"'10min'. Got {duration!r} instead."
        )
    return seconds


def read_numbers(column: pd.Series) -> Floats:
    """Return a column as floats, with NaN where it is blank."""
    if column.dtype.kind in "mMc":
        raise ValueError(f"Column {column.name!r} holds {column.dtype}, not reals.")
    if column.dtype == np.float64:
        return column.to_numpy()
    if column.dtype.kind not in "iufb":
        column = _with_decimal_points(_as_text(column))
    try:
        return column.to_numpy(dtype=np.float64, na_value=np.nan)
    except ValueError as error:
        raise ValueError(f"Column {column.name!r} must be numbers: {error}") from None


def read_times(column: pd.Series) -> pd.Series:
    """Return a column as NumPy numbers, datetimes or timedeltas."""
    if isinstance(column.dtype, pd.ArrowDtype) and column.dtype.kind in "Mm":
        column = column.array.__arrow_array__().to_pandas().rename(column.name)
    if column.dtype.kind in "Mm":
        return column
    if column.dtype.kind in "iu" and not column.hasnans:
        return column.astype(np.int64)
    if column.dtype.kind not in "iufbc":
        column = column.astype(object) if column.dtype == "category" else column
        column = column.infer_objects()
        if column.dtype.kind in "Mm":
            return column
        text = _as_text(column)
        if not text.dropna().head(1).str.fullmatch(r"[-+]?[\d.,]+([eE].*)?").all():
            return _parse_dates(text)
    return pd.Series(read_numbers(column), name=column.name, copy=False)


def count_ticks(times: pd.Series, unit: str | None) -> tuple[Any, int]:
    """Return complete times as plain numbers, and how many make a second."""
    if times.dtype.kind in "Mm":
        return times.array.asi8, TICKS_PER_SECOND[times.array.unit]
    ticks = times.to_numpy()
    largest = max(abs(float(ticks.max(initial=0))), abs(float(ticks.min(initial=0))))
    if np.isinf(largest):
        raise ValueError(f"Column {times.name!r} holds an infinite time.")
    if unit is not None or largest < _LARGEST_SECONDS:
        return ticks, TICKS_PER_SECOND[unit or "s"]
    for per_second in TICKS_PER_SECOND.values():
        if _EPOCH_SECONDS[0] < largest / per_second < _EPOCH_SECONDS[1]:
            return ticks, per_second
    raise ValueError(
        f"Times in column {times.name!r} reach {largest:.3g}, too large for seconds "
        "and no recent date in a finer unit. Set time_unit, or convert them with "
        "pandas.to_datetime."
    )


def _as_text(column: pd.Series) -> pd.Series:
    text = column.astype("string").str.strip()
    return text.mask(text == "")


def _with_decimal_points(text: pd.Series) -> pd.Series:
    has_comma = text.str.contains(",", regex=False, na=False)
    if not has_comma.any():
        return text
    could_be_thousands = text[has_comma].str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+")
    if could_be_thousands.all() or text.str.contains(".", regex=False).any():
        raise ValueError(
            f"In column {text.name!r}, the comma in {text[has_comma].iloc[0]!r} could "
            "mark decimals or thousands. Read the file with decimal= or thousands=."
        )
    return text.str.replace(",", ".", regex=False)


def _parse_dates(text: pd.Series) -> pd.Series:
    """Parse with one format for all rows, unless day and month are in doubt."""
    example = text.dropna().iloc[0]
    if (dates := _parse_with(text, "ISO8601")) is not None:
        return dates
    with warnings.catch_warnings(action="ignore"):  # that dayfirst does not apply
        formats = {guess_datetime_format(example, dayfirst=d) for d in (False, True)}
    readings = [
        dates
        for pattern in formats
        if pattern and not pattern.startswith(("%Y-%d", "%Y/%d", "%Y.%d"))
        if (dates := _parse_with(text, pattern)) is not None
    ]
    if readings and readings[0].equals(readings[-1]):
        return readings[0]
    problem = "could be day or month first" if readings else "follow no one format"
    raise ValueError(
        f"The times in column {text.name!r}, such as {example!r}, {problem}. "
        "Convert them with pandas.to_datetime(..., format=...)."
    )


def _parse_with(text: pd.Series, pattern: str) -> pd.Series | None:
    with contextlib.suppress(ValueError):
        return pd.to_datetime(text, format=pattern)
    # Offsets change with summer time. UTC is right only if each row has one.
    if text.dropna().str.contains(r":\d\d.*(?:Z|UTC|[+-]\d\d:?\d*)$").all():
        with contextlib.suppress(ValueError):
            return pd.to_datetime(text, format=pattern, utc=True)
    return None
