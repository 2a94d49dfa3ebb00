"""Several series in one table are told apart or refused, and one is left whole."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sktime.transformations.impute import Imputer

from skts.comparison import SktimeImputer
from skts.datasets import make_station
from skts.imputation import ReadingCleaner, gap_error, hide_gaps, read_table

TIMES = pd.date_range("2024-01-01", periods=120, freq="h")
NOISE = np.random.default_rng(0).normal(size=(3, 120))
STATION = make_station(400, random_state=0)


def linear(**parameters):
    return SktimeImputer(Imputer(method="linear"), **parameters)


def stack(names, offset, levels=(20, 200, 60), every=1):
    """Return stations, of which the later ones log at ``every`` of the times."""
    parts = [
        pd.DataFrame(
            {
                "time": TIMES + k * pd.Timedelta(offset),
                "who": name,
                "dust": level + noise,
            }
        ).iloc[:: every if k else 1]
        for k, (name, level, noise) in enumerate(
            zip(names, levels, NOISE, strict=False)
        )
    ]
    table = pd.concat(parts, ignore_index=True)
    table.loc[[50, 51, 90], "dust"] = np.nan
    return table


@pytest.mark.parametrize("names", [["n", "s"], [101, 202], [1, 2, 3], [51.5, 48.1]])
@pytest.mark.parametrize("offset", ["0min", "7s", "20min", "60h", "120h"])
@pytest.mark.parametrize("every", [1, 6])
def test_stations_are_told_apart_under_any_name(names, offset, every):
    table = stack(names, offset, every=every).assign(station="one for all")
    shuffled = table.sample(frac=1, random_state=0)
    imputer = linear().fit(shuffled)
    assert (imputer.id_column_, imputer.columns_) == (["station", "who"], ["dust"])
    assert imputer.spacing_ == 3600
    filled = imputer.transform(shuffled).sort_index()
    assert_allclose(filled["dust"][:120], table["dust"][:120].interpolate())
    assert filled["who"].equals(table["who"])


@pytest.mark.parametrize("names", ["abc", [4, 5, 6]])
@pytest.mark.parametrize("clocks", ["7min", "20min", "random"])
def test_neighbours_that_share_their_weather(names, clocks):
    rng = np.random.default_rng(0)
    parts = []
    for k, name in enumerate(names):
        late = rng.uniform(0, 60, 400) if clocks == "random" else k * int(clocks[:-3])
        times = STATION.index + pd.to_timedelta(late, "min")
        heat = STATION["temperature"].to_numpy() + 0.4 * k + rng.normal(0, 0.1, 400)
        parts.append(pd.DataFrame({"time": times, "who": name, "heat": heat}))
    assert read_table(pd.concat(parts)).grid.ids == list(names)


@pytest.mark.parametrize("names", [str, lambda name: len(str(name))])
def test_a_long_table_of_several_stations(names):
    wide = pd.concat({10: STATION, 200: STATION + 1}, names=["who"])
    long = wide[["O3", "NO2", "humidity"]].melt(var_name="what", ignore_index=False)
    table = read_table(long.assign(what=long["what"].map(names)).reset_index())
    assert (table.rows.id_columns, len(table.grid.ids)) == (["what", "who"], 6)


def test_named_stations_at_one_level_that_take_turns():
    assert linear().fit(stack("ns", "30min", (20, 20))).id_column_ == "who"


@pytest.mark.parametrize("offset", ["0min", "30min"])
def test_stations_with_no_label_are_refused_unless_declared_one(offset):
    table = stack("ns", offset).drop(columns="who")
    with pytest.raises(ValueError, match="id_column"):
        linear().fit(table)
    assert linear(id_column=None).fit_transform(table)["dust"].notna().all()


def in_time_order(table):
    return table.sort_values("time", kind="stable")


TWINS = stack("ns", "30min", (20, 20))
UNLABELLED = {
    "two files": TWINS,
    "a rare second file": stack("ns", "0min", (20, 20), every=6),
    "a brief overlap": in_time_order(stack("ns", "105h", (20, 20))),
    "their own courses": in_time_order(
        TWINS.assign(dust=np.sin(np.r_[:120, 40:160] / 9) + NOISE[:2].ravel() / 9)
    ),
}


@pytest.mark.parametrize("name", UNLABELLED)
def test_stations_at_one_level_with_no_label_are_refused(name):
    table = UNLABELLED[name].drop(columns="who")
    with pytest.raises(ValueError, match="id_column"):
        read_table(table)
    assert read_table(table, id_column=None).grid.ids == [None]


def test_an_id_that_was_constant_in_fit_still_tells_series_apart():
    table = stack([101, 202], "30min")
    filled = linear().fit(table[:120]).transform(table)
    assert_allclose(filled["dust"][:120], table["dust"][:120].interpolate())


def test_a_series_is_filled_alike_in_any_company():
    table = stack("nse", "0min").rename(columns={"who": "site"})
    imputer = SktimeImputer(Imputer(method="mean")).fit(table[:40])
    assert imputer.transform(table)[:120].equals(imputer.transform(table[:120]))


def test_padding_or_a_slip_makes_no_second_id():
    table = stack("ns", "0min")
    table.loc[::2, "who"] += " "
    table.loc[7, "who"] = "N."
    assert read_table(table).grid.ids == ["n", "s"]


HOUR, RANDOM = STATION.index.hour, np.random.default_rng(0).random(400)
ONE_SERIES = {
    "status": STATION.assign(
        NO2=STATION["NO2"].mask(RANDOM < 0.05, 5000),
        check=np.where(RANDOM < 0.05, "rejected", "good"),
    )[["NO2", "check"]],
    "day and night": STATION.assign(light=np.where(HOUR.isin(range(7, 19)), "d", "n")),
    "hour of day": STATION.assign(h=HOUR, wave=np.sin(HOUR)),
    "quarter of an hour": make_station(400, spacing="15min", random_state=0).assign(
        q=np.arange(400) % 4
    ),
    "months with no dates": pd.DataFrame(
        {
            "m": pd.date_range("2000", periods=400, freq="MS").month_name(),
            "x": np.sin(np.arange(400) * np.pi / 6) + RANDOM / 99,
        }
    ),
    "daily weather": pd.DataFrame(
        {
            "sky": np.where(RANDOM > 0.5, "sun", "cloud"),
            "x": STATION["O3"].to_numpy() + 9 * RANDOM,
        },
        pd.date_range("2024", periods=400),
    ),
    "weekday": STATION.assign(weekday=STATION.index.day_name()),
    "whole readings": STATION.round().astype(int),
    "coarse twins": pd.DataFrame(
        {"a": (RANDOM * 9).round(), "b": RANDOM * 2}, STATION.index
    ),
    "operators": STATION.assign(by=np.repeat(["Ann", "Bo"], 200)),
    "row id": STATION.assign(id=np.arange(400)),
    "rows sent late": pd.concat([STATION[RANDOM > 0.2], STATION[RANDOM <= 0.2]]),
    "halves of a random split": pd.concat(
        [STATION[RANDOM > 0.5], STATION[RANDOM <= 0.5]]
    ),
    "a clock that hiccups": STATION.set_axis(
        STATION.index[np.arange(400) - (RANDOM < 0.05)]
    ),
    "a switch": pd.DataFrame({"on": np.arange(400) % 2.0}, STATION.index),
    "a sensor's counts": STATION.assign(sensor=STATION["NO2"].round()),
}


@pytest.mark.parametrize("name", ONE_SERIES)
def test_one_series_stays_whole(name):
    assert read_table(ONE_SERIES[name]).grid.ids == [None]


def test_the_cleaner_leaves_a_numeric_id_alone():
    table = stack([101, 9999], "0min")
    cleaner = ReadingCleaner().fit(table)
    assert (cleaner.time_column_, cleaner.id_column_) == ("time", "who")
    assert cleaner.transform(table).equals(table)


def test_errors_are_in_each_series_own_deviations():
    truth = pd.DataFrame({"site": list("aaabbb"), "x": [0, 2, 4, 0, 200, 400]})
    filled = truth.assign(x=[0, 3, 4, 0, 300, 400])
    hidden = [["", "points" * (row % 3 == 1)] for row in range(6)]
    assert gap_error(truth, filled, hidden).squeeze() == 0.5


def test_gaps_are_hidden_within_series():
    table = stack([101, 202], "0min").dropna()
    holed, hidden = hide_gaps(table, "blocks", id_column="who", random_state=0)
    assert holed["who"].equals(table["who"])
    assert len(np.flatnonzero(np.diff(hidden["dust"] != ""))) <= 6
    assert linear(id_column="who").fit(table).score(table) < -0.5
