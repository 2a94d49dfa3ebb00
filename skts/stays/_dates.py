"""Reading dates written as text, without guessing between day and month."""

import contextlib
import re
import warnings
from typing import NoReturn

import pandas as pd

_YEAR_LAST = r"^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)\b,?"
_CLOCK = r"\d\d?:\d\d[\d:.]* ?([AaPp][Mm])?"
_ZONED = r":\d\d.*(?:Z|UTC|GMT|[+-]\d\d:?\d*)$"


def parse_dates(text: pd.Series) -> pd.Series:
    """Turn stripped text, which is not all missing, into datetimes."""
    written = text.dropna()
    if re.fullmatch(_CLOCK, written.iloc[0]):
        _refuse(text, "have no date")
    year_last = written.str.match(_YEAR_LAST)
    if not year_last.any():
        return _parse(text, text)
    if not year_last.all():
        _refuse(text, "follow no one format")

    parts = written.str.extract(_YEAR_LAST).astype(int)
    is_month = (parts[[0, 1]] <= 12).all()
    if not is_month.any():
        _refuse(text, "follow no one format")
    if is_month.all() and not parts[0].equals(parts[1]):
        _refuse(text, "could be day or month first")
    century = "20" if parts[2].max() < 100 else ""
    month_and_day = r"\1-\2" if is_month[0] else r"\2-\1"
    iso = text.str.replace(_YEAR_LAST, rf"{century}\3-{month_and_day}", regex=True)
    return _parse(iso, text)


def _parse(text: pd.Series, original: pd.Series) -> pd.Series:
    # From the fastest to the most lenient: None takes the first row's format.
    for pattern in ("ISO8601", None, "mixed"):
        with warnings.catch_warnings(action="ignore"):
            with contextlib.suppress(ValueError):
                return pd.to_datetime(text, format=pattern)
            # Offsets change with summer time. UTC is right only if each row has one.
            if text.dropna().str.contains(_ZONED).all():
                with contextlib.suppress(ValueError):
                    return pd.to_datetime(text, format=pattern, utc=True)
    _refuse(original, "follow no one format")


def _refuse(text: pd.Series, problem: str) -> NoReturn:
    raise ValueError(
        f"The times in column {text.name!r}, such as {text.dropna().iloc[0]!r}, "
        f"{problem}. Convert them with pandas.to_datetime(..., format=...)."
    )
