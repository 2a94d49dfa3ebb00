"""Markers and stuck sensors are found from the data, and sound readings stay."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from skts.datasets import make_station
from skts.imputation import ReadingCleaner, hide_gaps

STATION = make_station(1000, random_state=0)
RANDOM = np.random.default_rng(0).random(1000)
SOUND = STATION.assign(
    pressure=(1003 + 2 * STATION["temperature"] - 10).round(),
    rain=np.where(RANDOM < 0.03, (50 * RANDOM).round(1), 0),
    flux=(150 * STATION["temperature"] - 900).round(),
    longitude=-99.9,
    valve=100.0 * (STATION["humidity"] > 80),
    voltage=np.where(STATION.index.day == 9, 0, 230 + RANDOM),
    fog=(STATION["humidity"] * 1.2).clip(upper=100),
    limited=STATION["SO2"].clip(lower=6),
    calm=(STATION["wind_speed"] - 2).clip(lower=0),
)
SOUND.iloc[[5, 6, 7], SOUND.columns.get_indexer(["rain", "flux"])] = [
    [99.9, -999],
    [46.4, -99],
    [46.4, 999],
]
SOUND.iloc[300:304, SOUND.columns.get_loc("rain")] = 750


def with_cells(column, rows, value, table=STATION):
    table = table.copy()
    table.iloc[rows, table.columns.get_loc(column)] = value
    return table


def test_sound_readings_stay_in_fit_and_in_any_later_batch():
    cleaner = ReadingCleaner(stuck="missing").fit(SOUND)
    assert cleaner.markers_ == {}
    for rows in slice(None), slice(5, 6), slice(6, 7), slice(190, 220):
        assert cleaner.transform(SOUND[rows]).equals(SOUND[rows])


@pytest.mark.parametrize(
    ("column", "marker", "count"),
    [
        ("O3", 9999, 1),
        ("O3", -999999, 1),
        ("O3", 888, 2),
        ("O3", 999.9, 900),
        ("O3", -200, 4),
        ("temperature", -200, 2),
        ("O3", 2000, 5),
        ("O3", 9.96921e36, 1),
        ("humidity", -1, 200),
        ("temperature", 99.9, 3),
        ("wind_dir", 990, 1),
        ("wind_dir", 400, 1),
    ],
)
@pytest.mark.parametrize("dtype", ["float64", "float32", "str"])
def test_markers_are_found_in_fit_or_first_met_later(column, marker, count, dtype):
    rows = np.argsort(RANDOM)[:count]
    X = with_cells(column, rows, marker).astype(dtype)
    cleaner = ReadingCleaner().fit(X)
    assert cleaner.markers_ == {column: [pytest.approx(marker)]}
    for fitted in cleaner, ReadingCleaner().fit(STATION):
        assert_array_equal(
            fitted.transform(X).isna(), with_cells(column, rows, np.nan).isna()
        )


def test_a_known_marker_is_caught_alone_and_in_other_columns():
    X = with_cells("NO2", [3], -200, with_cells("O3", range(50), -200))
    cleaner = ReadingCleaner().fit(X)
    assert cleaner.markers_ == {"NO2": [-200], "O3": [-200]}
    assert cleaner.transform(X[3:4]).isna().to_numpy().sum() == 2


def test_several_markers_and_a_wild_reading_in_one_column():
    X = with_cells("O3", range(8), [9999, 9999, 9999, 888, 888, -999, -9999, 4321.5])
    assert ReadingCleaner().fit(X).markers_ == {"O3": [-9999, -999, 888, 9999]}


def test_an_episode_may_climb_to_999():
    X = with_cells("PM2.5", range(7), [300, 520, 810, 999, 999, 760, 400])
    assert ReadingCleaner().fit(STATION).transform(X).equals(X)


def test_a_marker_in_one_quantity_is_a_reading_in_another():
    low = with_cells("O3", [3, 4], 999)["O3"]
    X = pd.concat({"O3": low, "p": SOUND["pressure"]}, names=["parameter"])
    assert (X["p"] == 999).any()
    cleaned = ReadingCleaner().fit_transform(X)
    assert_array_equal(np.flatnonzero(cleaned.isna()), [3, 4])


def test_a_state_far_below_the_readings_is_not_removed_unasked():
    is_charging = STATION.index.hour < 8
    X = STATION.assign(power=np.where(is_charging, -200, 40 * RANDOM))
    with pytest.raises(ValueError, match="'power'.*missing_values.*markers=None"):
        ReadingCleaner().fit(X)
    assert ReadingCleaner(markers=None).fit_transform(X).equals(X)
    logger_off = X.assign(O3=X["O3"].mask(is_charging, -200))
    assert ReadingCleaner().fit(logger_off).markers_ == {"O3": [-200], "power": [-200]}
    dead = with_cells("O3", slice(100, None), -200)
    assert ReadingCleaner().fit(dead).markers_ == {"O3": [-200]}


def test_full_speed_in_reverse_is_no_marker():
    speed = np.select([RANDOM < 0.1, RANDOM > 0.9], [-1500, 1500], 1500 * RANDOM)
    assert ReadingCleaner().fit(STATION.assign(speed=speed)).markers_ == {}


def test_markers_are_never_hidden_as_truth():
    X = with_cells("O3", slice(0, 1000, 2), 9999)
    assert (hide_gaps(X, random_state=0)[1]["O3"][::2] == "").all()


@pytest.mark.parametrize("column", ["NO2", "temperature", "wind_dir", "calm", "fog"])
def test_a_stuck_sensor_is_flagged_in_any_row_order(column):
    X = with_cells(column, slice(500, 596), SOUND[column].median() + 0.25, SOUND)
    expected = with_cells(column, slice(500, 596), np.nan, SOUND)
    shuffled = X.sample(frac=1, random_state=0)
    cleaner = ReadingCleaner().fit(shuffled)
    assert (cleaner.flags(shuffled).sort_index() == "stuck").equals(expected.isna())
    assert cleaner.transform(X).equals(X)
    assert ReadingCleaner(stuck="missing").fit_transform(X).equals(expected)


def test_a_live_batch_that_is_stuck_throughout():
    cleaner = ReadingCleaner(stuck="missing", add_indicator=True).fit(SOUND)
    cleaned = cleaner.transform(SOUND[:48].assign(NO2=31.0, rain=0.0, limited=6.0))
    assert cleaned.columns[cleaned.isna().any()].tolist() == ["NO2"]
    assert cleaned["NO2_missing"].all()
