"""Times written as numbers: a count of some unit, or the digits of a date."""

from typing import Any

import pandas as pd
from numpy.typing import NDArray

from skts._input.roles import words
from skts._utils.types import Floats

SECONDS_PER_UNIT = {
    **{"D": 86400, "h": 3600, "min": 60, "s": 1},
    **{"ms": 1e-3, "us": 1e-6, "ns": 1e-9},
}
UNIX_SECONDS = (1e8, 9e9)  # 1973 to 2255: narrow enough to fit one unit only

_UNIT_NAMES = {"days": "D", "hours": "h", "minutes": "min", "min": "min", "ms": "ms"}
_LARGEST_SECONDS = 1e11  # 3,000 years
_COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_SPREADSHEET_DAYS = (25_569, 73_051)  # 1970 to 2100
_SAMPLE = 200


def as_dates(numbers: pd.Series, low: float, high: float) -> pd.Series | None:
    """Read numbers such as 2024050113, or a spreadsheet's days; None for others."""
    if _SPREADSHEET_DAYS[0] < low <= high < _SPREADSHEET_DAYS[1]:
        return _from_spreadsheet(numbers)
    digits = f"{low:.0f}"
    is_modern = "1900" <= digits[:4] <= f"{high:.0f}" < "2100"
    if len(digits) not in _COMPACT or not is_modern:
        return None
    for some in numbers.iloc[:_SAMPLE], numbers:  # most numbers fail at once
        if (some % 1 > 0).any():
            return None
        text = some.astype("Int64").astype("string")
        times = pd.to_datetime(text, format=_COMPACT[len(digits)], errors="coerce")
        if times.count() < some.count() or (text.str.len() != len(digits)).any():
            return None
    return times


def _from_spreadsheet(numbers: pd.Series) -> pd.Series | None:
    """Tell days since 1900 from seconds since midnight, which are round decimals."""
    is_round = (numbers - numbers.round(3)).abs().max() < 1e-6
    if is_round and not words(numbers.name).startswith("date"):
        return None
    for per_day, tolerance in (1440, 0.1), (86400, 0.01):
        ticks = (numbers * per_day).round()
        if (numbers * per_day - ticks).abs().max() < tolerance:
            seconds = (ticks - _SPREADSHEET_DAYS[0] * per_day) * (86400 // per_day)
            return pd.to_datetime(seconds, unit="s").dt.as_unit("us")
    return None


def guess_unit(numbers: NDArray[Any], low: float, high: float, label: Any) -> str:
    """Return the unit that the label states, or that fits every number."""
    if max(-low, high) < _LARGEST_SECONDS:
        return _UNIT_NAMES.get(words(label).rpartition(" ")[2], "s")
    if low == 0:  # which stands for a clock that was not set, in any unit
        low = numbers[numbers > 0].min()
    for unit, seconds in SECONDS_PER_UNIT.items():
        if UNIX_SECONDS[0] <= low * seconds and high * seconds < UNIX_SECONDS[1]:
            return unit
    raise ValueError(
        f"Times in column {label!r} run from {low:.4g} to {high:.4g}: too large for "
        "seconds, and not all recent dates in one finer unit. Mend the odd ones, set "
        "time_unit, or convert them with pandas.to_datetime."
    )


def seconds_of_day(numbers: Floats) -> Floats:
    """Read numbers beside a date: hours, a clock such as 1330, or else seconds."""
    if not (numbers > 24).any():
        return 3600 * numbers
    clock = as_clock(numbers)
    return numbers if clock is None else clock


def as_clock(numbers: Floats) -> Floats | None:
    """Return the seconds that digits such as 1330 or 133005 spell, if all do."""
    digits = numbers if (numbers > 2400).any() else 100 * numbers
    hours, minutes, seconds = digits // 10_000, digits // 100 % 100, digits % 100
    if ((digits < 0) | (hours > 24) | (minutes >= 60) | (seconds >= 60)).any():
        return None
    return 3600 * hours + 60 * minutes + seconds
