"""Tables as users bring them give the clean result, or an error with the cause."""

import datetime
import io

import geopandas
import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from skts._input.frames import as_frame
from skts.datasets import make_traces
from skts.stays import QuickBoxClassifier


def labels(X, **params):
    return QuickBoxClassifier(**params).fit(X).label_stays(X)


def find(X, **params):
    return QuickBoxClassifier(**params).fit(X).find_stays(X)


def spelled(pattern):
    return lambda X: X.assign(time=X["time"].dt.strftime(pattern))


def counted(unit):
    return lambda X: X.assign(time=X["time"].dt.as_unit(unit).astype("int64"))


def points(X, crs):
    geometry = geopandas.points_from_xy(X["lon"], X["lat"], crs=4326)
    return geopandas.GeoDataFrame(X[["time"]], geometry=geometry).to_crs(crs)


def saved(X, **options):
    return io.StringIO(X.to_csv(index=False, **options))


SAME_TRACE = {
    "other names": lambda X: X.set_axis(["tracked_at", "latitude", "lng"], axis=1),
    "untidy names": lambda X: X.set_axis(
        ["\ufeffTIME", " Lát ", "Longitude\xa0"], axis=1
    ),
    "longer names": lambda X: X.set_axis(["when", "gps-lat", "Long (deg)"], axis=1),
    "digits of a date": lambda X: spelled("%Y%m%d%H%M%S")(X).astype(float),
    "x and y beside points in feet": lambda X: points(X, 2285).assign(
        x=lambda X: X.geometry.x, y=lambda X: X.geometry.y
    ),
    "reordered": lambda X: X[["lon", "time", "lat"]],
    "unused columns": lambda X: X.assign(note="a", x=np.inf, y=None),
    "time as index": lambda X: X.set_index("time").rename_axis(None),
    "id and time as index": lambda X: X.assign(uid="a").set_index(["uid", "time"]),
    "row numbers called id": lambda X: X.assign(user_id=7).rename_axis("id"),
    "nullable": lambda X: X.convert_dtypes(),
    "arrow": lambda X: X.assign(id="a").convert_dtypes(dtype_backend="pyarrow"),
    "objects": lambda X: X.astype(object),
    "categories": lambda X: X.assign(id="a").astype("category"),
    "polars": polars.from_pandas,
    "longitude to 360": lambda X: X.assign(lon=X["lon"] % 360),
    "points in degrees": lambda X: points(X, 4326),
    "points in Web Mercator": lambda X: points(X, 3857),
    "points in feet": lambda X: points(X, 2285),
    "elapsed time": lambda X: X.assign(time=X["time"] - X["time"][0]),
    "epoch s": counted("s"),
    "epoch ms": counted("ms"),
    "epoch us": counted("us"),
    "epoch ns": counted("ns"),
    "epoch ms as floats": lambda X: counted("ms")(X).astype(float),
    "epoch ms as text": lambda X: counted("ms")(X).astype(str),
    "ISO": spelled("%Y-%m-%dT%H:%M:%SZ"),
    "padded": spelled("  %Y-%m-%d %H:%M:%S "),
    "day first": spelled("%d.%m.%Y %H:%M:%S"),
    "month first": spelled("%m/%d/%Y %I:%M:%S %p"),
    "two-digit year": spelled("%m/%d/%y %H:%M:%S"),
    "month name": spelled("%d %b %Y %H:%M:%S"),
    "compact": spelled("%Y%m%dT%H%M%S"),
    "padded ids": lambda X: X.assign(id=np.where(X.index % 3, "a", "a ")),
    "typeset minus": lambda X: X.assign(
        lon=X["lon"].astype(str).str.replace("-", "\u2212")
    ),
    "decimal commas": lambda X: pd.read_csv(saved(X, sep=";", decimal=","), sep=";"),
}


@pytest.mark.parametrize("variant", SAME_TRACE)
def test_same_trace_gives_the_same_stays(trace, variant):
    classifier = QuickBoxClassifier().fit(trace)
    expected = classifier.find_stays(trace)
    X = SAME_TRACE[variant](trace)
    stays = as_frame(find(X))
    assert len(stays) == 3
    columns = ["lat", "lon", "spread", "n_events"]
    assert_allclose(stays[columns], expected[columns], atol=1e-5)
    seconds = stays["duration"]
    if seconds.dtype.kind == "m":
        seconds = seconds.dt.total_seconds()
    assert_array_equal(seconds, expected["duration"].dt.total_seconds())
    # Columns that fit chose, and that are absent, are looked up afresh.
    assert_array_equal(classifier.label_stays(X), classifier.label_stays(trace))


def mixed_devices(X, shift):
    other = X.assign(lat=X["lat"] + shift, time=X["time"] + pd.Timedelta(seconds=20))
    return pd.concat([X.assign(phone=1), other.assign(phone=2)])


def in_minutes(X):
    return X.assign(time=(X["time"] - X["time"][0]) / pd.Timedelta(minutes=1))


REFUSED = {
    "no rows": lambda X: X[:0],
    "Set time_column": lambda X: X.drop(columns="time"),
    "radians.*units": lambda X: X.assign(
        lat=np.radians(X["lat"]), lon=np.radians(X["lon"] + 150)
    ),
    "km.*units": lambda X: X[["time"]].assign(x=75 * X["lon"], y=111 * X["lat"]),
    "count minutes.*time_unit": lambda X: in_minutes(X),
    "too long to be exact": lambda X: X.assign(id=8.9e18),
    "accuracy_column=None": lambda X: X.assign(accuracy="high"),
    r"\['id', 'uid'\].*id_column": lambda X: X.assign(id=0, uid=0),
    "No position.*position_columns": lambda X: X.drop(columns="lon"),
    "Rename them": lambda X: pd.concat([X, X["lat"]], axis=1),
    "differs on every row.*id_column": lambda X: X.assign(id=range(len(X))),
    "impossibly fast.*id_column": lambda X: mixed_devices(X, 2),
    "devices are mixed": lambda X: mixed_devices(X, 0.05),
    "look like degrees.*units": lambda X: X.set_axis(["time", "y", "x"], axis=1),
    "units='degrees'": lambda X: counted("s")(X).to_numpy(),
    "swapped": lambda X: X.set_axis(["time", "lon", "lat"], axis=1),
    "'lon' holds -999": lambda X: X.assign(lon=X["lon"].mask(X.index == 5, -999)),
    "'lat' holds inf": lambda X: X.assign(lat=X["lat"].mask(X.index == 5, np.inf)),
    r"holds 1e\+200": lambda X: X[["time"]].assign(x=1e200),
    "infinite time": lambda X: X.assign(time=np.inf),
    "'lat' must be numbers.*north": lambda X: X.assign(lat="north"),
    "decimals or thousands": lambda X: X[["time"]].assign(x="1,250"),
    "day or month first": spelled("01/02/2024 %H:%M:%S"),
    "no one format": lambda X: X.assign(time="soon"),
    "no date": spelled("%H:%M:%S"),
    "too large for seconds": lambda X: counted("s")(X).assign(
        time=lambda X: X["time"] * np.where(X.index == 9, 1000, 1)
    ),
    "count days": lambda X: X.assign(time=counted("s")(X)["time"] / 86400),
    "sep=';'": lambda X: pd.read_csv(saved(X, sep=";")),
    "must be points": lambda X: points(X, 4326).assign(
        geometry=shapely.box(0, 0, 1, 1)
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_doubtful_table_is_refused(trace, message):
    X = REFUSED[message](trace)
    with pytest.raises(ValueError, match=message):
        QuickBoxClassifier().fit(X)
    with pytest.raises(ValueError, match=message):
        QuickBoxClassifier().fit(trace).find_stays(X)


def test_long_traces_pasted_together_without_an_id_are_refused():
    time = np.arange(30_000) * 10.0
    X = np.column_stack([np.r_[time, time + 5], np.repeat([0, 50_000], len(time))])
    with pytest.raises(ValueError, match="devices are mixed"):
        labels(X)


def test_parameters_settle_each_doubt(trace):
    expected = labels(trace)
    renamed = trace.set_axis(["when", "north", "east"], axis=1).assign(ts=0)
    params = {"time_column": "when", "position_columns": ["north", "east"]}
    assert_array_equal(labels(renamed, units="degrees", **params), expected)
    for X in trace.set_axis(["time", "y", "x"], axis=1), counted("s")(trace).to_numpy():
        assert_array_equal(labels(X, units="degrees"), expected)
    numbered = trace.assign(id=range(len(trace)))
    assert_array_equal(labels(numbered, id_column=None), expected)
    both = mixed_devices(trace, 2)
    assert find(both, id_column="phone")["phone"].tolist() == [1, 1, 1, 2, 2, 2]
    elapsed = counted("ms")(trace).assign(time=lambda X: X["time"] - X["time"][0])
    assert_array_equal(labels(elapsed, time_unit="ms"), expected)


def test_units_that_were_doubted_give_the_same_centres(trace):
    trace["lon"] += 150
    expected = find(trace)[["lat", "lon"]]
    radians = trace.assign(lat=np.radians(trace["lat"]), lon=np.radians(trace["lon"]))
    east_first = trace.set_axis(["time", "location-lat", "location-long"], axis=1)
    for stays in (
        find(radians, units="radians"),
        find(in_minutes(trace), time_unit="min"),
        find(points(trace, 32635), units="metres"),
        find(east_first, position_columns=["location-long", "location-lat"]),
    ):
        assert_allclose(stays[["lat", "lon"]], expected, atol=1e-7, rtol=0)


def test_a_date_and_a_time_of_day_are_joined(trace):
    date = trace["time"].dt.normalize()
    for clock in trace["time"].dt.time, trace["time"] - date:
        assert_array_equal(
            find(trace.assign(date=date, time=clock))["end"], find(trace)["end"]
        )
    with pytest.raises(ValueError, match=r"\['time', 'ts'\].*time_column"):
        find(trace.assign(ts=trace["time"].to_numpy()[::-1]))


def test_fit_records_the_roles_and_later_calls_use_them(trace):
    X = spelled("%d/%m/%Y %H:%M:%S")(trace).assign(user="a", hAcc=5.0)
    classifier = QuickBoxClassifier().fit(X)
    assert (classifier.time_column_, classifier.date_order_) == ("time", "dmy")
    assert (classifier.position_columns_, classifier.units_) == (
        ["lat", "lon"],
        "degrees",
    )
    assert (classifier.id_column_, classifier.accuracy_column_) == ("user", "hAcc")
    later = spelled("02/03/2024 %H:%M:%S")(trace).assign(user="a", id=trace.index, ts=0)
    assert classifier.find_stays(later)["start"].dt.month.tolist() == [3] * 3
    assert QuickBoxClassifier().fit(counted("ms")(trace)).time_unit_ == "ms"


def test_local_times_that_repeat_an_autumn_hour():
    times = pd.date_range("2024-11-03 04:00", periods=240, freq="min", tz="UTC")
    X = pd.DataFrame({"time": times.tz_convert("America/New_York"), "x": 1000.0})
    assert find(X)["duration"].tolist() == [pd.Timedelta(minutes=239)]
    with pytest.raises(ValueError, match="tz_localize"):
        find(X.assign(time=X["time"].dt.tz_localize(None)))


def test_units_scale_the_centres_but_not_the_radius():
    X = make_traces(case="short_stay", coordinates="x", noise=0, random_state=0)
    assert_allclose(
        find(X.assign(x=X["x"] / 1000), units="km")["x"], [0, 2, 4], atol=0.01
    )


def test_offsets_that_change_with_summer_time():
    times = [
        "2024-03-31 01:40+01:00",
        "2024-03-31 01:55+01:00",
        "2024-03-31 03:10+02:00",
    ]
    stays = find(pd.DataFrame({"time": times, "x": 0}))
    assert stays["duration"].tolist() == [pd.Timedelta(minutes=30)]
    with pytest.raises(ValueError, match="lack the offset"):
        find(pd.DataFrame({"time": [*times, "2024-03-31 03:20"], "x": 0}))


@pytest.mark.parametrize("column", ["time", "lat", "lon", "id", None])
def test_incomplete_rows_take_no_part(trace, column):
    trace["id"] = "a"
    blank = trace.index % 10 == 3
    X = trace.copy()
    X.loc[blank, column or slice(None)] = None
    X = pd.read_csv(saved(X))
    classifier = QuickBoxClassifier().fit(X)
    with pytest.warns(UserWarning, match=f"{blank.sum()} of {len(X)} rows") as caught:
        result = classifier.label_stays(X)
    assert len(caught) == 1
    assert_array_equal(result[blank], -1)
    assert_array_equal(result[~blank], labels(trace[~blank]))


@pytest.mark.filterwarnings("ignore:.*take no part")
@pytest.mark.parametrize("n_complete", [0, 1])
def test_too_few_events_give_an_empty_table(box_classifier, trace, n_complete):
    trace["id"] = "a"
    classifier = box_classifier().fit(trace)
    X = trace.assign(lat=trace["lat"].where(trace.index < n_complete))
    assert not classifier.fit(X).predict(X).any()
    pd.testing.assert_frame_equal(
        classifier.find_stays(X), classifier.find_stays(trace)[:0]
    )


def test_arrays_of_any_layout():
    X = make_traces(coordinates="xy", random_state=0)[["time", "x", "y"]].round()
    expected, array = labels(X), X.to_numpy()
    frozen = array.copy()
    frozen.flags.writeable = False
    strided = np.repeat(array, 2, axis=0)[::2]
    for variant in frozen, strided, array.astype(np.int32), array.tolist():
        assert_array_equal(labels(variant), expected)
    unsigned = X.assign(time=X["time"].astype(np.uint32))[::-1]
    assert_array_equal(labels(unsigned), expected[::-1])


def test_table_keeps_ids_of_any_kind(trace):
    ids = ["b", 2, "a"]
    X = pd.concat(
        trace.assign(uid=pd.Series([i] * len(trace), dtype=object)) for i in ids
    )
    assert find(X)["uid"].tolist() == [2] * 3 + ["a"] * 3 + ["b"] * 3


@pytest.mark.parametrize(
    "duration",
    [
        "10min",
        "600",
        "00:10:00",
        datetime.timedelta(minutes=10),
        np.timedelta64(10, "m"),
    ],
)
def test_durations(duration):
    assert labels([[0, 0], [600, 0]], min_duration=duration).tolist() == [0, 0]
    assert labels([[0, 0], [599, 0]], min_duration=duration).tolist() == [-1, -1]


@pytest.mark.parametrize("duration", ["soon", "-1h", 0, np.nan, ""])
def test_bad_durations_are_refused(duration):
    with pytest.raises(ValueError, match="min_duration"):
        QuickBoxClassifier(min_duration=duration).fit([[0, 0]])


DAYS = make_traces(2, stays=3, random_state=0).drop(columns="stay")
SECONDS = (DAYS["time"] - DAYS["time"].min()).dt.total_seconds()
METRES = np.column_stack([SECONDS, 111e3 * DAYS["lat"], 68e3 * DAYS["lon"]])
ONE_DAY = (DAYS["id"] == 0).to_numpy()


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.column_stack([DAYS["id"], METRES]), "as if it held ids"),
        (DAYS.assign(time=DAYS["time"].dt.normalize()), "without the time of day"),
        (DAYS.assign(time=(1000 * SECONDS).astype(int)), "hours apart"),
        (
            np.column_stack([SECONDS, DAYS["lat"], DAYS["lon"], SECONDS % 9])[ONE_DAY],
            "look like degrees",
        ),
    ],
)
def test_columns_that_are_not_what_they_stand_for(X, message):
    with pytest.raises(ValueError, match=message):
        find(X)


def test_an_id_is_the_same_as_a_number_and_as_text():
    mixed = DAYS["id"].astype(object).mask(DAYS.index % 2 == 0, DAYS["id"].astype(str))
    assert len(find(DAYS.assign(id=mixed))) == 6


@pytest.mark.filterwarnings("ignore:.*no time, position or id")
def test_masked_values_and_empty_ids_are_missing():
    is_blank = DAYS.index % 300 < 15
    blanked = np.where(is_blank[:, None], np.nan, METRES)[ONE_DAY]
    masked = np.ma.masked_equal(np.nan_to_num(blanked, nan=-9), -9)
    assert_array_equal(labels(masked), labels(blanked))
    ids = DAYS["id"].astype(str)
    assert_array_equal(
        labels(DAYS.assign(id=ids.mask(is_blank, ""))),
        labels(DAYS.assign(id=ids.mask(is_blank))),
    )


@pytest.mark.parametrize(
    ("ids", "seconds"),
    [
        pytest.param(np.arange(600) // 3, 0, id="many devices, one moment"),
        pytest.param(0, np.arange(600) // 20, id="a fast logger for half a minute"),
    ],
)
def test_brief_traces_with_tied_times_have_no_stays(ids, seconds):
    time = pd.Timestamp("2024-05-01") + pd.to_timedelta(seconds + np.zeros(600), "s")
    assert find(pd.DataFrame({"id": ids, "time": time, "lat": 52, "lon": 13})).empty


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    kind=st.sampled_from([pd.DataFrame, polars.from_pandas, pyarrow.table]),
    spelling=st.sampled_from(
        ["epoch s", "epoch ms", "ISO", "day first", "month name", "reordered"]
    ),
    seed=st.integers(0, 99),
)
def test_any_kind_order_and_spelling_gives_the_same_stays(kind, spelling, seed):
    time = DAYS["time"].dt.tz_localize(None).dt.floor("s") + pd.Timedelta(days=14)
    tidy = DAYS.assign(time=time)
    order = np.random.default_rng(seed).permutation(len(tidy))
    X = SAME_TRACE[spelling](tidy).assign(id=tidy["id"]).iloc[order]
    X = kind(X.reset_index(drop=True))
    stays, columns = find(X), ["id", "stay", "lat", "lon", "n_events"]
    assert type(stays) is type(X)
    pd.testing.assert_frame_equal(as_frame(stays)[columns], find(tidy)[columns])
    assert_array_equal(labels(X), labels(tidy)[order])


@pytest.mark.filterwarnings("ignore:.*no time, position or id")
def test_long_ids_beside_a_null_stay_apart():
    ids = [None, *(DAYS["id"][1:] + 89 * 10**17)]
    X = polars.from_pandas(DAYS).with_columns(id=polars.Series(ids))
    assert find(X)["id"].to_list() == [ids[1]] * 3 + [ids[-1]] * 3


@pytest.mark.parametrize("kind", [int, str])
def test_a_clock_in_digits_is_no_count_of_seconds(kind):
    X = make_traces(stays=4, random_state=0)
    time = X["time"].dt.tz_localize(None).dt.floor("s")
    parts = X.assign(date=time.dt.date, time=time.dt.strftime("%H%M%S").astype(kind))
    found, expected = (
        QuickBoxClassifier().fit(table).find_stays(table)
        for table in (parts, X.assign(time=time))
    )
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    with pytest.raises(ValueError, match="digits of a clock"):
        QuickBoxClassifier().fit(parts.drop(columns="date"))
