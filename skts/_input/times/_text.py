"""Times written as text: a date in one format, a time of day, and an offset."""

import datetime
import re
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from skts._input.numbers import quote
from skts._utils.types import Flags, Floats, Integers

_CLOCK = (
    r"(?P<hour>\d\d?)(?:[:.]?(?P<minute>\d\d))?"
    r"(?:[:.]?(?P<second>\d\d(?:[.,]\d+)?))?\s?(?P<half>[ap]\.?m\.?)?"
    r"\s?(?P<zone>z|utc|gmt)?\s?(?P<offset>[+-]\d\d?(?::?\d\d)?)?"
)
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    r"\d{4}[-/.:]\d\d?[-/.:]\d\d?|\d\d?[-/]\d\d?[-/]\d{2,4}|\d\d?\. ?\d\d?\. ?\d{2,4}"
    rf"|\d{{8}}|\d{{4}}-\d\d|\d{{1,4}}[a-z]{{0,2}}[-/. ]*{_MONTH}[-/, ]*\d{{1,4}}"
    rf"|{_MONTH}[-/ ]+(?:\d\d?[a-z]{{0,2}}[-/, ]+\d{{2,4}}|\d{{4}})"
)
_STAMP = rf"(?i)^(?:[a-z]+,? )??(?P<date>{_DATE})(?:(?:[\s_,]+|t){_CLOCK})?$"
# Other ways to write a time, and how each becomes one that _STAMP reads.
_RESPELLINGS = [
    ("[\xa0\u202f]| at ", " "),
    (r"(\d+)[年년] ?(\d+)[月월] ?(\d+)[日일] ?", r"\1-\2-\3 "),
    (r"(\d{4}):(\d\d:\d\d:\d\d\b)", r"\1 \2"),
    (r"([ _T]\d\d?)h(\d\d)$", r"\1:\2"),
    (r"(\d[ _T]\d\d)-(\d\d)-(\d\d)$", r"\1:\2:\3"),
    (r"([+-]\d{4}) [A-Z]+$", r"\1"),
    (
        r"^(.* |)(\d\d?:[\d:]+(?: ?[AaPp][Mm])?(?: UTC)?),? ((?:.*\w\W)?\d{4})$",
        r"\1\3 \2",
    ),
]
TIME_OF_DAY = re.compile(rf"(?i)^(?=\d\d?(:\d\d|\.\d\d\.\d\d)){_CLOCK}$")
_ISO = re.compile(r"\d{4}-\d\d-\d\d([ T][\d:.]+(?P<offset>Z|[+-]\d\d:\d\d)?)?")

_ORDERS = ("dmy", "mdy", "ymd")
_UNBROKEN = 6 * 3600  # seconds across midnight; a night's pause is longer


def parse_dates(
    text: pd.Series, order: str | None, clock: Floats | float = 0.0
) -> tuple[pd.Series, str | None]:
    """Turn stripped text into datetimes, and tell the order of day, month and year.

    ``order`` settles dates that can be read in several ways. So may ``clock``, the
    seconds since midnight that another column holds.
    """
    first = text.iloc[text.notna().argmax()]
    if (iso := _ISO.fullmatch(first)) and _share_offset(text, iso["offset"]):
        times = pd.to_datetime(text, format="ISO8601", errors="coerce")
        if times.count() == text.count():
            return times, None
    if TIME_OF_DAY.match(first) and not match_stamp(first):
        _refuse(text, text.notna(), "have no date")
    codes, dates, parts = split_stamps(text)
    seconds = np.nan_to_num(clock_of(text, parts))
    days, order = _read_dates(text, codes, dates, seconds + clock, order)
    times = days.take(codes, fill_value=pd.NaT, allow_fill=True) + as_timedelta(seconds)
    return pd.Series(_in_zone(text, times, parts), text.index, name=text.name), order


def parse_clock(text: pd.Series) -> Floats:
    """Return the seconds since midnight of stripped text such as ``1:30 PM``."""
    parts = _extract(text, rf"(?i)^{_CLOCK}$")
    _refuse_any(text, parts["hour"].isna() & text.notna(), "are no time of day")
    return clock_of(text, parts)


def as_timedelta(seconds: Floats) -> pd.TimedeltaIndex:
    """Convert to the microsecond, the resolution that pandas gives text."""
    return pd.TimedeltaIndex(np.rint(seconds * 1e6).astype("m8[us]"))


def match_stamp(cell: str) -> re.Match[str] | None:
    """Split one cell into the parts of a time, if it is one."""
    for pattern, replacement in _RESPELLINGS:
        cell = re.sub(pattern, replacement, cell)
    return re.match(_STAMP, cell.strip())


def split_stamps(text: pd.Series) -> tuple[Integers, list[str], pd.DataFrame]:
    """Return the number of each row's date, the distinct dates, and all the parts."""
    first, plain = text.iloc[text.notna().argmax()], text
    for pattern, replacement in _RESPELLINGS:
        if re.search(pattern, first):
            plain = plain.str.replace(pattern, replacement, regex=True).str.strip()
    parts = _extract(plain, _STAMP)
    _refuse_any(text, parts["date"].isna() & text.notna(), "follow no one format")
    codes, dates = pd.factorize(parts["date"])
    return codes, dates.tolist(), parts


def _share_offset(text: pd.Series, offset: str | None) -> bool:
    """Tell whether pandas can read ISO text as it stands, which is fastest."""
    if offset:
        return text.str.endswith(offset).all()
    return not text.str.contains(r"^.{11,}[-+Z]").any()


def _extract(text: pd.Series, pattern: str) -> pd.DataFrame:
    """Do what ``str.extract`` does, ten times as fast."""
    groups = pc.extract_regex(pa.array(text), pattern)
    names = [field.name for field in groups.type]
    columns = map(pd.arrays.ArrowExtensionArray, groups.flatten())
    parts = pd.DataFrame(dict(zip(names, columns, strict=True)), index=text.index)
    return parts.mask(parts == "")


def clock_of(text: pd.Series, parts: pd.DataFrame) -> Floats:
    """Return the seconds since midnight, or NaN where no time of day is written."""
    hour, minute, second = (
        parts[name]
        .str.replace(",", ".")
        .astype("double[pyarrow]")
        .to_numpy(float, na_value=blank)
        for name, blank in [("hour", np.nan), ("minute", 0), ("second", 0)]
    )
    if (has_half := parts["half"].notna().to_numpy()).any():
        half = parts["half"].str.lower()
        is_pm = half.str.startswith("p").to_numpy(bool, na_value=False)
        hour = np.where(has_half, hour % 12 + 12 * is_pm, hour)
    _refuse_any(text, (hour > 24) | (minute > 59) | (second > 61), "are no time of day")
    return 3600 * hour + 60 * minute + second


def _read_dates(
    text: pd.Series,
    codes: Integers,
    dates: list[str],
    seconds: Floats,
    known_order: str | None,
) -> tuple[pd.DatetimeIndex, str | None]:
    fields = [re.findall(r"\d+|(?<![a-z])[a-z]{3}", d.lower()) for d in dates]
    spaced = [" ".join(date) for date in fields]
    readings = {
        order: pd.to_datetime(spaced, format=layout, errors="coerce")
        for order, layout in _formats(fields[0]).items()
    }
    valid = {order: days for order, days in readings.items() if not days.hasnans}
    if not valid:
        best = min(readings.values(), key=lambda days: days.isna().sum())
        _refuse(text, codes == best.isna().argmax(), "follow no one format")
    if known_order in valid:
        return valid[known_order], known_order
    if len(valid) > 1:
        clock = pd.Series(seconds[codes >= 0]).groupby(codes[codes >= 0])
        first, last = clock.min().to_numpy(), clock.max().to_numpy()
        scores = {o: _continuity(days, first, last) for o, days in valid.items()}
        valid = {o: valid[o] for o in valid if scores[o] == max(scores.values())}
    order, *rivals = valid
    # A short year is written first too seldom to raise a doubt.
    if "mdy" in rivals and not valid[order].equals(valid["mdy"]):
        _refuse(text, codes >= 0, "could be day or month first")
    return valid[order], None if "mdy" in rivals else order


def _formats(fields: list[str]) -> dict[str, str]:
    """Return the formats that a date with these fields could have, by their order."""
    if len(fields) == 1:
        return {"ymd": "%Y%m%d"}
    month = "%b" if any(field.isalpha() for field in fields) else "%m"
    if len(fields) == 2:
        return {"ymd": "%b %Y" if fields[0].isalpha() else "%Y %m"}
    year = "%Y" if 4 in (len(fields[0]), len(fields[2])) else "%y"
    code = {"d": "%d", "m": month, "y": year}
    return {order: " ".join(map(code.__getitem__, order)) for order in _ORDERS}


def _continuity(days: pd.DatetimeIndex, first: Floats, last: Floats) -> int:
    """Count the changes of date across which the record runs on."""
    order = days.argsort()
    midnights = days.as_unit("s").asi8[order]
    steps = np.diff(midnights) + first[order][1:] - last[order][:-1]
    if (first < last).any() or not len(steps):
        return int(np.sum(steps <= _UNBROKEN))
    return int(np.sum(steps <= 2 * np.median(steps)))


def _in_zone(
    text: pd.Series, times: pd.DatetimeIndex, parts: pd.DataFrame
) -> pd.DatetimeIndex:
    """Apply the offsets from UTC, and keep an offset that all rows share."""
    is_zoned = (parts["zone"].notna() | parts["offset"].notna()).to_numpy()
    if not is_zoned.any():
        return times
    _refuse_any(text, ~is_zoned & times.notna(), "lack the offset that others have")
    codes, written = pd.factorize(parts["offset"][is_zoned].fillna("+0"))
    offsets = np.zeros(len(times))
    offsets[is_zoned] = (distinct := np.array([*map(_offset, written)]))[codes]
    times = (times - as_timedelta(offsets)).tz_localize("UTC")
    if np.ptp(distinct):
        return times
    return times.tz_convert(datetime.timezone(datetime.timedelta(0, int(distinct[0]))))


def _offset(text: str) -> int:
    digits = text[1:].replace(":", "")
    hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
    return int(text[0] + "1") * (3600 * int(hours) + 60 * int(minutes))


def _refuse_any(text: pd.Series, wrong: Flags, problem: str) -> None:
    if wrong.any():
        _refuse(text, wrong, problem)


def _refuse(text: pd.Series, wrong: Flags, problem: str) -> NoReturn:
    raise ValueError(
        f"Times such as {quote(text, int(wrong.argmax()))}, {problem}. Convert them "
        "with pandas.to_datetime(..., format=...)."
    )
