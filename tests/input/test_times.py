"""Times are read alike however they are spelled, or refused with the remedy."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from skts._input.times import check_clock_changes, find_time, landmarks, read_times

HOURS = pd.date_range("2024-05-01", periods=60, freq="h")
LAYOUTS = [
    *("%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M", "%Y/%m/%d %H:%M", "%Y:%m:%d %H:%M:%S"),
    *("%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%y %H:%M", "%y-%m-%d %H:%M"),
    *("%d %b %Y %H:%M", "%B %d, %Y %I:%M:%S %p", "%a, %d %b %Y %H:%M:%S"),
    *("%d-%b-%y %H:%M", "%d%b%Y %H:%M", "%Y%m%dT%H%M%S", "%Y%m%d %H:%M"),
    *("%a %b %d %H:%M:%S %Y", "%H:%M %d/%m/%Y", "%d/%m/%Y %Hh%M", "%d%b%Y:%H:%M:%S"),
    *("%Y年%m月%d日 %H:%M", "%Y-%m-%d_%H-%M-%S", "%B %d, %Y at %I:%M\u202f%p"),
    *("%Y%m%d%H", "%Y%m%d%H%M", "%Y%m%d%H%M%S", " %Y-%m-%d  %H:%M "),
]


def read(frame, time_column="auto", **options):
    frame = pd.DataFrame(frame)
    return read_times(frame, find_time(frame, time_column), **options)


def dates(frame, **options):
    return read(frame, **options).dates().tolist()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_text(layout):
    assert dates({"when": HOURS.strftime(layout), "a": 1.0}) == HOURS.tolist()


@given(
    st.dates(pd.Timestamp("1975").date(), pd.Timestamp("2060").date()),
    st.sampled_from([layout for layout in LAYOUTS if "%y" not in layout]),
    st.randoms(),
)
def test_any_start_spelling_and_order(start, layout, random):
    times = pd.date_range(start, periods=80, freq="h")[random.sample(range(80), 80)]
    assert dates({"time": times.strftime(layout)}) == times.tolist()


@pytest.mark.parametrize(
    "columns",
    [
        {"Date": HOURS.strftime("%d/%m/%Y"), "Time": HOURS.strftime("%H.%M.%S")},
        {"d": HOURS.normalize(), "t": HOURS.time},
        {"d": HOURS.date, "t": HOURS - HOURS.normalize()},
        {"date": HOURS.strftime("%Y%m%d").astype(int), "hour": HOURS.hour},
        {"date": HOURS.date, "hour": 100 * HOURS.hour},
        {"Year": 2024, "month": 5, "DAY": HOURS.day, " hour": HOURS.hour},
        {"year": 2024, "DoY": HOURS.day_of_year, "hour": HOURS.hour},
        {"start": HOURS, "end": HOURS + pd.Timedelta("1h")},
        {"time": HOURS, "uploaded": HOURS[::-1]},
        {"MESS_DATUM": HOURS.strftime("%Y%m%d%H").astype(int)},
        {"timestamp": HOURS.as_unit("s").asi8},
        {"ts": HOURS.as_unit("ns").asi8},
        {"time": HOURS.as_unit("ms").asi8.astype(str)},
        {"time": (45413 + np.arange(60) / 24).round(5)},
        {"time": HOURS.to_period("h")},
        {"time": pd.Categorical(HOURS)},
        pd.DataFrame({"time": HOURS}).convert_dtypes(dtype_backend="pyarrow"),
        pd.DataFrame({"a": 1}, HOURS),
    ],
)
def test_columns(columns):
    assert dates(columns) == HOURS.tolist()


def test_parts_under_any_names():
    parts = {"yr": 2024, "mo": 5, "dy": HOURS.day, "hr": HOURS.hour}
    assert dates(parts, time_column=list(parts)) == HOURS.tolist()


def test_spreadsheets_drop_midnight_and_loggers_write_24():
    text = ["13/05/2024 23:00", "14/05/2024", "", "NaT", "14/05/2024 24:00:00,5"]
    expected = ["2024-05-13 23:00", "2024-05-14", None, None, "2024-05-15 00:00:00.5"]
    assert dates({"time": text}) == [pd.Timestamp(time) for time in expected]


@pytest.mark.parametrize("zone", [" GMT+8", "+08:00", " +0800", " UTC+08"])
def test_plus_eight_is_east(zone):
    (time,) = dates({"time": ["2024-01-01 12:00" + zone]})
    assert (time, time.hour) == (pd.Timestamp("2024-01-01 04:00Z"), 12)


def test_offsets_that_change():
    times = read({"time": ["2024-03-31 01:50+01:00", "2024-03-31 03:10+02:00"]})
    assert np.diff(times.seconds()) == [1200]


@pytest.mark.parametrize(
    ("values", "remedy"),
    [
        (["01/02/2024 10:00", "01/02/2024 11:00"], "day or month first"),
        ([f"01/0{m}/2024 1{h}:00" for m in "123" for h in "01"], "day or month first"),
        (["13/01/2024", "01/13/2024"], "no one format"),
        (["2024-01-01", "soon"], "'soon' in column 'time', row 1"),
        (["2024-01-01 10:00Z", "2024-01-01 11:00"], "offset"),
        (["2024-01-01 10:00", "2024-01-01 11:00+01:00"], "offset"),
        (["10:00", "11:00"], "no date"),
        (["13/01/2024 10:75"], "no time of day"),
        ([1.7e9, 1.7e12], "time_unit"),
        ([0, np.inf], "infinite"),
    ],
)
def test_refusals(values, remedy):
    with pytest.raises(ValueError, match=remedy):
        read({"time": values})


def test_columns_that_disagree():
    with pytest.raises(ValueError, match=r"\['a', 'b'\].*time_column"):
        read({"a": HOURS, "b": HOURS[::-1]})


def test_a_known_order_settles_a_short_table():
    order = read({"time": ["13/01/2024"]}).date_order
    assert dates({"time": ["01/02/2024"]}, date_order=order)[0].month == 2
    assert read({"time": ["01/01/2024"]}).date_order is None


@pytest.mark.parametrize(
    ("label", "unit", "seconds"),
    [
        ("time", None, 2),
        ("time", "min", 120),
        ("minutes", None, 120),
        ("t", "ms", 0.002),
    ],
)
def test_units(label, unit, seconds):
    times = read({label: [0, 2]}, label, unit=unit)
    assert (times.seconds()[1], times.dates()) == (seconds, None)


@pytest.mark.parametrize("label", ["T", "TS", "response_time", "id"])
def test_readings_are_no_times(label):
    assert find_time(pd.DataFrame({label: [21.5, 22.0]})) == []


def test_landmarks_are_read_as_the_whole_is():
    frame = pd.DataFrame({"time": HOURS.strftime("%m/%d/%Y %H:%M")})
    assert dates(landmarks(frame, ["time"])) == HOURS[[0, 23, 24, 47, 48, 59]].tolist()


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("Europe/Berlin", "2024-10-26"),
        ("US/Pacific", "2019-11-02"),
        ("Europe/Berlin", "2024-03-30"),
        ("US/Pacific", "2019-03-09"),
    ],
)
def test_the_hour_that_summer_time_repeats_or_skips(zone, day, shuffled):
    times = pd.date_range(day, periods=400, freq="10min", tz=zone).to_series()
    times = times.sample(frac=1, random_state=0) if shuffled else times
    with pytest.raises(ValueError, match="tz_localize"):
        check_clock_changes(read({"time": times.dt.tz_localize(None).to_numpy()}))
    check_clock_changes(read({"time": times.dt.tz_convert(None).to_numpy()}))


def night(day, minutes):
    """Return sorted times, given in minutes from one hour before 02:00."""
    offsets = pd.to_timedelta(np.sort(minutes), unit="min")
    return read({"time": (pd.Timestamp(f"{day} 01:00") + offsets).to_numpy()})


def test_a_busy_hour_is_not_a_repeated_one():
    steady = np.r_[0.5:180:3, 62:120:3]  # 20, 40 and 20 rows
    rng = np.random.default_rng(0)
    erratic = 60 * (np.repeat([0, 1, 2], [20, 40, 20]) + rng.random(80))
    with pytest.raises(ValueError, match="twice through"):
        check_clock_changes(night("2024-10-27", steady))
    check_clock_changes(night("2024-10-27", erratic))
    check_clock_changes(night("2024-03-31", steady))  # in spring no hour comes twice


@pytest.mark.parametrize("step", [1, 7, 20, 30])
def test_a_steady_logger_shows_the_repeated_hour_even_when_sorted(step):
    minutes = np.arange(0.5, 240, step)
    with pytest.raises(ValueError, match="twice through"):
        check_clock_changes(night("2024-10-27", minutes - 60 * (minutes >= 120)))


def test_an_idle_hour_in_autumn_is_not_a_skipped_one():
    idle = np.r_[0.5:60:3, 120.5:180:3]
    with pytest.raises(ValueError, match="skips"):
        check_clock_changes(night("2024-03-31", idle))
    check_clock_changes(night("2024-10-27", idle))
