"""However a table is written, it is read alike, or refused with the cause."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline

from skts.datasets import make_station
from skts.imputation import (
    ColdDeckImputer,
    ReadingCleaner,
    correlogram,
    hide_gaps,
    read_table,
)

COMPLETE = make_station(120, start="2020-03-01", random_state=0).drop(
    pd.date_range("2020-03-02", periods=5, freq="h")
)
TABLE = hide_gaps(COMPLETE, random_state=0)[0]
TIMES, NAMES = TABLE.index, list(TABLE)
BARE = TABLE.reset_index(drop=True)
HOURS = (TIMES - TIMES[0]) // pd.Timedelta("1h")


def fill(X):
    return make_pipeline(ReadingCleaner(), ColdDeckImputer()).fit_transform(X)


EXPECTED = fill(TABLE)
STACK_EXPECTED = fill(pd.concat({"a": TABLE, "b": TABLE})).to_numpy()


def with_text(layout):
    return BARE.assign(when=TIMES.strftime(layout))


SAME_TIMES = {
    "column": TABLE.reset_index(),
    "periods": TABLE.to_period("h"),
    "zone": TABLE.tz_localize("Asia/Shanghai"),
    "clock change": TABLE.shift(25, "D").tz_localize("UTC").tz_convert("Europe/Rome"),
    "parts": BARE.assign(year=2020, Month=3, DAY=TIMES.day, **{" hour": TIMES.hour}),
    "day of year": BARE.assign(Year=2020, DoY=TIMES.day_of_year, Hour=TIMES.hour),
    "start and end digits": BARE.assign(
        TIMESTAMP_START=TIMES.strftime("%Y%m%d%H%M").astype(int),
        TIMESTAMP_END=TIMES.shift(1, "h").strftime("%Y%m%d%H%M").astype(int),
    ),
    "clock change at midnight": TABLE.shift(187, "D")
    .tz_localize("UTC")
    .tz_convert("America/Santiago"),
    "date and hour": BARE.assign(date=TIMES.date, hour=TIMES.hour + 1),
    "date and clock": BARE.assign(
        Date=TIMES.strftime("%d/%m/%Y"), Time=TIMES.strftime("%H.%M.%S")
    ),
    "short names": BARE.assign(YEAR=2020, MO=3, DY=TIMES.day, HR=TIMES.hour),
    "date and digits": BARE.assign(date=TIMES.date, time=100 * TIMES.hour),
    "time objects": BARE.assign(d=TIMES.normalize(), t=TIMES.time),
    "start and end": BARE.assign(start=TIMES, end=TIMES + pd.Timedelta("1h")),
    "text index": TABLE.set_axis(TIMES.astype(str)),
    "iso": with_text("%Y-%m-%dT%H:%M:%SZ"),
    "offset": with_text("%Y-%m-%d %H:%M+08:00"),
    "day first": with_text("%d.%m.%Y %H:%M"),
    "short year": with_text("%d/%m/%y %H:%M"),
    "month first": with_text("%m/%d/%Y %I:%M %p"),
    "month name": with_text("%d %b %Y %H:%M"),
    "compact": BARE.assign(date=TIMES.strftime("%Y%m%d%H").astype(int)),
    "epoch seconds": BARE.assign(timestamp=TIMES.as_unit("s").asi8),
    "epoch milliseconds": BARE.assign(time_ms=TIMES.as_unit("ms").asi8),
    "spreadsheet days": BARE.assign(
        time=((TIMES - pd.Timestamp("1899-12-30")) / pd.Timedelta("1D")).round(5)
    ),
    "arrow": TABLE.reset_index().convert_dtypes(dtype_backend="pyarrow"),
    "nullable": TABLE.convert_dtypes(),
    "text cells": TABLE.astype(str),
    "row numbers": TABLE.assign(Zeile=np.arange(len(TABLE))),
}


@pytest.mark.parametrize("name", SAME_TIMES)
def test_spellings_give_the_same_fills(name):
    X = SAME_TIMES[name]
    order = np.random.default_rng(0).permutation(len(X))
    filled = fill(X.iloc[order])
    assert_array_equal(filled[NAMES], EXPECTED.iloc[order])
    pd.testing.assert_frame_equal(
        filled.drop(columns=NAMES), X.iloc[order].drop(columns=NAMES)
    )


KINDS = {
    "pandas": lambda X: X,
    "nullable": pd.DataFrame.convert_dtypes,
    "polars": pl.from_pandas,
    "arrow": lambda X: pa.Table.from_pandas(X, preserve_index=False),
}


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    spelling=st.sampled_from(
        [k for k, X in SAME_TIMES.items() if X.index.equals(BARE.index)]
    ),
    kind=st.sampled_from(list(KINDS)),
    seed=st.integers(0, 99),
    sites=st.sampled_from([("a", "b"), (7, 8)]),
)
def test_any_frame_row_order_and_spelling_gives_the_same_fills(
    spelling, kind, seed, sites
):
    one = SAME_TIMES[spelling]
    both = pd.concat([one.assign(k=site) for site in sites], ignore_index=True)
    order = np.random.default_rng(seed).permutation(len(both))
    X = KINDS[kind](both.iloc[order])
    filled = fill(X)
    assert type(filled) is type(X)
    readings = np.column_stack([np.asarray(filled[name], float) for name in NAMES])
    assert_array_equal(readings, STACK_EXPECTED[order])
    for name in set(both) - set(NAMES):
        assert filled[name].equals(X[name])


def test_a_single_column_comes_back_as_one():
    assert fill(TABLE["O3"]).equals(fill(TABLE[["O3"]])["O3"])
    assert fill(pl.Series("a", [2.0, None, 2.0])).to_list() == [2, 2, 2]


def test_what_is_not_changed_keeps_its_type():
    X = pl.DataFrame({"a": [1, None, 1], "b": [4, 9, 2], "c": [None, 1.5, 1.5]})
    X = X.cast({"b": pl.UInt8, "c": pl.Float32})
    assert fill(X).dtypes == [pl.Float64, pl.UInt8, pl.Float32]
    X = pd.DataFrame({"a": [1, None, 1], "b": [4, 9, 2]}, dtype="Int64")
    assert fill(X).dtypes.tolist() == ["Float64", "Int64"]


def test_later_calls_read_as_fit_did():
    X = with_text("%d/%m/%Y %H:%M").assign(sent=TIMES[::-1])
    imputer = ColdDeckImputer(time_column="when").fit(X)
    assert (imputer.time_column_, imputer.id_column_) == ("when", None)
    expected = ColdDeckImputer().fit(TABLE).transform(TABLE[:9])
    assert_array_equal(imputer.transform(X[:9])[NAMES], expected)


@pytest.mark.parametrize("lag", ["0s", "2s"])
def test_an_hour_logged_as_two_rows_is_one_step(lag):
    weather, gases = TABLE.iloc[:, :4], TABLE.iloc[:, 4:].shift(freq=lag)
    X = pd.concat([weather.assign(kind="weather"), gases.assign(kind="gases")])
    assert_array_equal(read_table(X).readings, TABLE.asfreq("h"))
    assert read_table(X).grid.spacing == 3600


@pytest.mark.parametrize("lag", ["0s", "2s"])
def test_fit_transform_lays_rows_out_as_transform_does(lag):
    parts = [TABLE.iloc[:, :4], TABLE.iloc[:, 4:].shift(freq=lag), COMPLETE[50:51] + 1]
    X = pd.concat(parts).assign(dead=np.nan)
    with pytest.warns(UserWarning, match="dead"):
        imputer = ColdDeckImputer()
        assert imputer.fit_transform(X).equals(imputer.transform(X))


def test_overlapping_downloads_and_empty_rows_change_no_spacing():
    X = pd.concat([TABLE[:80], TABLE[30:]])
    assert_array_equal(read_table(X).readings, TABLE.asfreq("h"))
    assert read_table(TABLE.asfreq("min")).grid.spacing == 60


@pytest.mark.parametrize("step", [1, -1])
def test_the_repeated_autumn_hour_is_gone_through_twice(step):
    times = pd.date_range("2024-10-27", periods=24, freq="15min", tz="Europe/Berlin")
    X = pd.DataFrame({"a": np.arange(24.0)}, times.tz_localize(None))
    assert_array_equal(read_table(X[::step]).readings.ravel(), X["a"])


SPARSE_CODES = np.where(HOURS % 17 == 3, 7 + HOURS % 2, np.nan)


@pytest.mark.parametrize(
    "cells",
    [
        {"Q": SPARSE_CODES},
        {"O3_qc": np.where(HOURS == 5, np.nan, HOURS % 5 == 0)},
        {"tags": [None, *[["a"]] * (len(TABLE) - 1)]},
        {"averaging": "1 Hr", "attributes": ",,4,0900"},
        {"remark": np.repeat(["fine", "None", "filter changed", "2", ""], 23)},
        {"verdict": np.where(HOURS == 3, "Calib", None)},
    ],
)
def test_codes_and_text_beside_readings_pass_through(cells):
    X = TABLE.assign(**cells)
    pd.testing.assert_frame_equal(fill(X), EXPECTED.assign(**cells))


def sparse(rows, values):
    table = make_station(600, random_state=0)[["O3"]].assign(snow=np.nan)
    table.iloc[rows, 1] = values
    return table.sample(frac=1, random_state=0)


SCATTERED = np.sort(np.random.default_rng(0).choice(600, 60, replace=False))
DRAWS = np.random.default_rng(0).integers(5, size=60)


@pytest.mark.parametrize(
    ("rows", "values", "is_reading"),
    [
        (np.arange(60) * 6, DRAWS + 2, True),
        (SCATTERED, DRAWS, True),
        (np.arange(60), np.abs(np.arange(60) // 3 % 10 - 5) + 1, True),
        (SCATTERED, DRAWS + 1, False),
        (SCATTERED, 2**DRAWS, False),
        (np.arange(60), np.repeat([1, 2, 3], 20), False),
    ],
)
def test_sparse_whole_numbers_are_readings_if_they_behave_so(rows, values, is_reading):
    assert ("snow" in ReadingCleaner().fit(sparse(rows, values)).columns_) == is_reading


@pytest.mark.parametrize("per_year", [1, 12])
def test_years_or_their_months_order_the_rows(per_year):
    steps = np.array([3, 0, 14, 1])
    X = pd.DataFrame({"year": 1990 + steps // per_year, "flow": steps + 0.5})
    X = X.assign(month=steps % 12 + 1) if per_year > 1 else X
    readings = read_table(X).readings.ravel()
    assert_array_equal(np.flatnonzero(~np.isnan(readings)), [0, 1, 3, 14])
    assert_array_equal(readings[steps], X["flow"])


def test_absent_rows_are_gaps():
    assert_array_equal(fill(TABLE.asfreq("h")).loc[TIMES].iloc[:20], EXPECTED.iloc[:20])
    assert ColdDeckImputer().fit(TABLE).spacing_ == 3600
    assert len(ColdDeckImputer(context=1).fit(TABLE).deck_) == 120 + 2


def test_polars_in_polars_out():
    X = pl.from_pandas(TABLE.reset_index()).with_columns(day=pl.col("time").dt.date())
    filled = fill(X)
    assert filled.schema == X.schema
    assert_array_equal(filled[NAMES].to_numpy(), EXPECTED)


def test_arrays_of_any_layout():
    array = np.repeat(BARE.to_numpy(), 2, axis=1)[:, ::2]
    array.flags.writeable = False
    expected = fill(array.copy())
    assert expected.dtype == float and not np.isnan(expected).any()
    for X in (
        array,
        array.tolist(),
        np.ma.masked_equal(np.nan_to_num(array, nan=-1), -1),
    ):
        assert_array_equal(fill(X), expected)


def test_a_file_with_semicolons_commas_padding_and_empty_rows():
    text = (
        TABLE.add_prefix(" é ").to_csv(sep=";", decimal=",") + ";" * len(NAMES) + "\n"
    )
    filled = fill(pd.read_csv(io.StringIO(text), sep=";", decimal=","))
    assert_allclose(filled.iloc[:-1, 1:], EXPECTED)
    assert filled.iloc[-1].isna().all()
    with pytest.raises(ValueError, match="decimal=','"):
        fill(pd.read_csv(io.StringIO(text), sep=";"))
    with pytest.raises(ValueError, match="sep="):
        fill(pd.read_csv(io.StringIO(TABLE.to_csv(sep=";"))))
    with pytest.raises(ValueError, match="skiprows="):
        text = TABLE.assign(site="Elm").to_csv()
        fill(pd.read_csv(io.StringIO(f"Report{',' * 9}\n{text}")))


def test_a_repeated_hour_keeps_both_readings():
    X = pd.concat([TABLE, COMPLETE.iloc[[50]] + 1])
    filled = fill(X)
    assert filled.notna().all(axis=None)
    pd.testing.assert_frame_equal(filled.where(X.notna()), X)


@pytest.mark.parametrize(
    "stack",
    [
        lambda X: X,
        lambda X: X.swaplevel(),
        lambda X: X.reset_index(),
        lambda X: X.reset_index("time"),
        lambda X: (
            X.reset_index()
            .set_index(["station", np.tile(HOURS, 2)])
            .drop(columns="time")
        ),
    ],
)
def test_stations_are_separate_series(stack):
    X = stack(pd.concat({"a": TABLE, "b": TABLE + 1}, names=["station"]))
    assert len(ColdDeckImputer(context=1).fit(X).deck_) == 2 * 120 + 3


def unreadable_time():
    X = TABLE.reset_index().astype({"time": str})
    X.loc[3, "time"] = "soon"
    return X


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (TABLE.iloc[:0], "empty"),
        (TABLE.T, "Transpose"),
        (TABLE * np.nan, "Every reading is missing"),
        (TABLE.replace(TABLE.iloc[0, 0], np.inf), "'inf' in column 'temperature'"),
        (TABLE.fillna(-999), "'-999.0' in column 'temperature'.*ReadingCleaner"),
        (TABLE.assign(wind_dir="NNE"), "'NNE' in column 'wind_dir'.*ReadingCleaner"),
        (pd.concat([TABLE, TABLE], axis=1), "are repeated"),
        (pd.concat([TABLE, TABLE + 1]), "repeat the time"),
        (TABLE.set_axis(TIMES.normalize()), "repeat the time"),
        (TABLE.set_axis(TIMES.where(HOURS != 2)), "Row 2 .* no time"),
        (unreadable_time(), "'soon' in column 'time', row 3"),
        (with_text("%d/%m/%Y %H:%M").iloc[:9], "day or month first"),
        (BARE.assign(a=TIMES, b=TIMES[::-1]), "time_column"),
    ],
)
def test_refusals_in_fit(X, cause):
    with pytest.raises(ValueError, match=cause):
        ColdDeckImputer().fit(X)


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (TABLE.iloc[:, ::-1], "same order"),
        (TABLE.rename(columns=str.upper), "unseen at fit"),
        (BARE, "had dates in fit"),
        (TABLE.tz_localize("UTC"), "time zone"),
        (make_station(50, spacing="10min"), "600 apart, but were 3600"),
    ],
)
def test_refusals_after_fit(X, cause):
    with pytest.raises(ValueError, match=cause):
        ColdDeckImputer().fit(TABLE).transform(X)


def test_reordered_columns_are_refused_when_labels_are_numbers():
    X = pd.DataFrame(BARE.to_numpy())
    with pytest.raises(ValueError, match="in fit"):
        ColdDeckImputer().fit(X).transform(X.iloc[:, ::-1])


@pytest.mark.parametrize(
    ("name", "found"),
    [
        *[
            (name, True)
            for name in ["wd", "WD", "wind_dir", "WindDirection", "wd_Wanliu"]
        ],
        *[
            (name, False)
            for name in ["wind_speed", "wd_std", "crowd", "direct_radiation"]
        ],
    ],
)
def test_directions_are_found_by_name(name, found):
    imputer = ColdDeckImputer().fit(pd.DataFrame({name: [10.0, 350]}))
    assert imputer.circular_ == ({name: 360} if found else {})


def test_radians_are_not_taken_for_degrees():
    X = np.radians(COMPLETE[["wind_dir"]])
    assert ColdDeckImputer().fit(X).circular_ == {"wind_dir": 2 * np.pi}


@pytest.mark.parametrize(
    "name", ["NO", "no", "no_ppb", "NO2", "no2", "No2_ppb", "TS", "TS_1", "HR", "mm"]
)
def test_readings_named_like_row_numbers_or_times_are_filled(name):
    X = pd.DataFrame({name: [4, 1, np.nan, 3, 2]})
    assert ColdDeckImputer().fit_transform(X)[name].notna().all()


@pytest.mark.parametrize("work", [ColdDeckImputer().fit, correlogram, hide_gaps])
def test_a_table_too_large_for_memory_is_refused_at_once(work):
    endless = np.broadcast_to(1.0, (10**10, 10))
    with pytest.raises(MemoryError, match="10,000,000,000 rows.*limit here"):
        work(endless)
