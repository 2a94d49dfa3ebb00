import numpy as np
import pandas as pd
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.pipeline import make_pipeline

from skts._neural import Network, predict
from skts.datasets import make_station
from skts.imputation import ForecastImputer, ReadingCleaner, hide_gaps
from skts.imputation._forecast import _network as network
from skts.imputation._forecast._calibration import find_gap_weights, settle
from skts.imputation._forecast._profile import Profile, Series, learn_profile
from skts.imputation._forecast._training import _describe_rows
from skts.imputation._forecast._walk import Walk, walk

STATION = make_station(5000, random_state=0)
PAST, LIVE = STATION[:4000], STATION[4000:]
GAPPY = hide_gaps(LIVE[:150], fraction=0.4, random_state=0)[0]


def tiny(**params):
    return ForecastImputer(
        lookback=4, units=4, steps=20, batch_size=8, random_state=0, **params
    )


@pytest.fixture(scope="module")
def imputer():
    settings = {"lookback": 6, "units": 24, "steps": 600, "learning_rate": 0.01}
    return ForecastImputer(**settings, random_state=0).fit(PAST)


@pytest.mark.parametrize("method", ["transform", "predict", "validate"])
@pytest.mark.parametrize("row", [1, 40, 111])
def test_no_output_depends_on_a_later_row(imputer, method, row):
    changed = GAPPY.copy()
    changed.iloc[row:] = -5 * LIVE.to_numpy()[row:150]
    before, after = (getattr(imputer, method)(X) for X in (GAPPY, changed))
    assert_array_equal(before[:row], after[:row])
    assert not before[row:].equals(after[row:])


def test_horizon_is_how_far_back_a_forecast_is_made():
    imputer = tiny(horizon=3).fit(PAST[:200])
    changed = GAPPY.copy()
    changed.iloc[50] = 1000
    differs = (imputer.predict(GAPPY) != imputer.predict(changed)).any(axis=1)
    assert differs.to_numpy().argmax() == 53


def test_forecasts_beat_carrying_forward(imputer):
    plain = LIVE.drop(columns="wind_dir")
    ours = (imputer.predict(LIVE)[plain.columns] - plain)[1:].abs().mean()
    assert (ours / plain.diff().abs().mean()).mean() < 0.9


def test_evaluation_is_on_the_last_fifth(imputer):
    errors = (imputer.predict(PAST) - PAST)["O3"][3200:]
    carried = PAST["O3"].diff()[3200:]
    expected = [f(e) for e in (errors, carried) for f in (mae, rmse)]
    assert_allclose(imputer.evaluation_.loc["O3"], expected)


def mae(errors):
    return errors.abs().mean()


def rmse(errors):
    return np.sqrt((errors**2).mean())


def test_validate_finds_spikes_at_its_false_alarm_rate(imputer):
    assert 0.005 < imputer.validate(LIVE).to_numpy().mean() < 0.02
    spiked, rows = LIVE.copy(), np.arange(50, 1000, 50)
    spiked.iloc[rows, 0] += LIVE["temperature"].std()
    flags = imputer.validate(spiked)["temperature"].to_numpy()
    assert flags[rows].all()
    assert flags[rows + 1].mean() < 0.2
    assert not imputer.validate(GAPPY).to_numpy()[GAPPY.isna()].any()


@pytest.mark.parametrize("spike", [4, 15, 999])
def test_a_flagged_reading_is_not_carried_into_a_gap(imputer, spike):
    spiked, blank = LIVE[:300].copy(), LIVE[:300].copy()
    spiked.iloc[200, 0] += spike
    spiked.iloc[201:211, 0] = blank.iloc[200:211, 0] = nan
    assert imputer.validate(spiked).iloc[200, 0]
    assert_allclose(imputer.transform(spiked)[201:], imputer.transform(blank)[201:])


@pytest.mark.parametrize(
    ("fault", "first"),
    [(lambda x: 9999, 0), (lambda x: -200, 200), (lambda x: x + 500, 200)],
)
def test_a_run_of_bad_readings_is_flagged_whole_and_fills_nothing(
    imputer, fault, first
):
    bad, blank = LIVE[:400].copy(), LIVE[:400].copy()
    run = slice(first, first + 100)
    bad.iloc[run, 0] = fault(bad.iloc[run, 0])
    bad.iloc[run.stop : run.stop + 5, 0] = blank.iloc[first : run.stop + 5, 0] = nan
    flags = imputer.validate(bad)["temperature"].to_numpy()
    assert flags[run].all() and flags[run.stop :].mean() < 0.04
    after = slice(run.stop, run.stop + 5)
    assert_allclose(imputer.transform(bad)[after], imputer.transform(blank)[after])


def test_a_run_beyond_the_record_is_flagged_in_an_erratic_column(imputer):
    bad = LIVE[:400].copy()
    bad.iloc[200:220, 4] += 1.5 * PAST["SO2"].max()
    assert imputer.validate(bad).iloc[200:220, 4].all()


def test_a_sensor_frozen_at_a_plausible_value_is_flagged_throughout(imputer):
    bad = LIVE[:400].copy()
    bad.iloc[200:350, 0] = bad.iloc[199, 0] - 6
    assert imputer.validate(bad).iloc[200:350, 0].all()


@pytest.mark.parametrize(("shift", "n_rows"), [(3, 10), (30, 121), (1000, 121)])
def test_a_lasting_shift_becomes_the_new_level(imputer, shift, n_rows):
    moved = LIVE[:500].copy()
    moved.iloc[200:, 0] += shift
    truth, moved.iloc[400:402, 0] = moved.iloc[400:402, 0].copy(), nan
    flags = imputer.validate(moved)["temperature"].to_numpy()
    assert flags[200] and flags[200 + n_rows :].mean() < 0.1
    assert_allclose(imputer.transform(moved).iloc[400:402, 0], truth, atol=5)


def test_a_wild_reading_disturbs_only_the_fills_beside_it(imputer):
    holed = hide_gaps(LIVE, random_state=0)[0]
    wild = holed.copy()
    wild.iloc[np.flatnonzero(holed["temperature"].notna())[30], 0] = 4321.5
    moved = (imputer.transform(wild) - imputer.transform(holed)).abs() / LIVE.std()
    assert moved[100:].max(axis=None) < 0.01


@pytest.mark.parametrize("n_rows", [1, 30])
def test_wild_readings_in_fit_count_as_missing(n_rows):
    wild, blank = PAST[:300].copy(), PAST[:300].copy()
    wild.iloc[100 : 100 + n_rows, 0], blank.iloc[100 : 100 + n_rows, 0] = 9999, nan
    fitted = tiny().fit(wild)
    assert fitted.predict(GAPPY).equals(tiny().fit(blank).predict(GAPPY))
    assert fitted.validate(wild).iloc[100 : 100 + n_rows, 0].all()


def test_nothing_is_learned_from_the_held_out_rows():
    first = PAST[:200].assign(alarm=False)
    second = pd.concat([first[:160], (3 * PAST[160:200] - 50).assign(alarm=True)])
    first, second = (tiny().fit(X) for X in (first, second))
    assert_array_equal(first.ranges_, second.ranges_)
    assert_array_equal(first.tolerance_, second.tolerance_)
    X = GAPPY.assign(alarm=False)
    assert first.predict(X).equals(second.predict(X))
    assert not first.evaluation_.equals(second.evaluation_)


def test_a_column_that_begins_in_the_held_out_rows_is_carried_forward():
    X = PAST[:100].assign(late=[nan] * 90 + [5000.5, 5001, 5002, nan, nan] * 2)
    assert tiny().fit_transform(X)["late"].iloc[[93, 94, 98]].tolist() == [5002] * 3


def test_erratic_columns_are_no_worse_than_carried_and_dry_hours_stay_dry():
    rng = np.random.default_rng(0)
    X = PAST[:1500].assign(
        walk=rng.standard_t(3, 1500).cumsum(),
        steps=(rng.normal(size=1500) * (rng.random(1500) < 0.1)).cumsum().round(),
        rain=rng.exponential(size=1500) * np.repeat(rng.random(500) < 0.08, 3),
    )
    imputer = tiny().set_params(steps=100).fit(X)
    errors = imputer.evaluation_.loc[["walk", "steps", "rain"]]
    assert (errors["mae"] <= errors["carry_mae"]).all()
    holed = hide_gaps(X, random_state=0)[0]
    rain = imputer.transform(holed)["rain"][holed["rain"].isna()]
    assert rain.min() == 0 and (rain > 0).mean() < 0.15


def test_moves_that_do_harm_deep_in_a_gap_are_scaled_back():
    """Forecasts swing twice as far as the first column, and against the second."""
    readings = np.tile([[1.0, 1.0], [-2, -2]], (5, 1))
    profile = Profile(**learn_profile(readings, np.zeros(2), 1))
    unknown = np.full_like(readings, nan)
    walked = Walk(readings * [2, -1], unknown, 0 * readings, unknown)
    weights = find_gap_weights([Series(readings, None, profile)], walked)
    assert weights.tolist() == [0.5, 0]
    settled = settle(walked, np.zeros(2), weights, np.zeros(2))
    assert_allclose(settled, readings * [1, 0])


def test_a_turn_to_the_opposite_side_is_judged_around_the_circle():
    """From 0, a forecast of 170 is only 20 from 190."""
    readings, forecasts = np.array([[[190.0], [190], [10]], [[170], [170], [10]]])
    profile = Profile(**learn_profile(readings, np.array([360.0]), 1))
    unknown = np.full_like(readings, nan)
    walked = Walk(forecasts, unknown, 0 * readings, unknown)
    assert find_gap_weights([Series(readings, None, profile)], walked) == 1


def test_a_new_season_is_not_pulled_back_to_the_old_one(imputer):
    warm = LIVE.assign(temperature=LIVE["temperature"] + 40)
    holed = warm.copy()
    holed.iloc[np.arange(1000) % 100 > 70, 0] = nan
    errors = (imputer.transform(holed) - warm)["temperature"]
    assert mae(errors) < mae((holed.ffill() - warm)["temperature"])


def test_max_gap_and_bounds():
    X = PAST[:100].copy()
    X.iloc[40:42, 0] = X.iloc[60:63, 0] = nan
    imputer = tiny(max_gap="2h", bounds={"temperature": (50, None)}).fit(X)
    assert_array_equal(
        imputer.transform(X)["temperature"][X["temperature"].isna()],
        [50, 50, nan, nan, nan],
    )
    assert (imputer.predict(X)["temperature"] == 50).all()


def test_gaps_get_their_forecasts(imputer):
    assert imputer.transform(GAPPY).equals(GAPPY.fillna(imputer.predict(GAPPY)))


@pytest.mark.parametrize(
    ("activation", "feedback"), [("tanh", False), ("sigmoid", True)]
)
def test_the_walk_equals_keras_called_row_by_row(activation, feedback):
    rng = np.random.default_rng(0)
    sizes = {"lookback": 3, "n_inputs": 9, "n_outputs": 2, "units": 4}
    keras = Network(network.build, **sizes, activation=activation, dropout=0.5)
    shapes = [(9, 16), (4, 16), (16,), (4, 2), (2,)]
    weights = [rng.normal(size=shape).astype("f4") for shape in shapes]
    model = {"lookback": 3, "horizon": 1, "activation": activation}
    model |= {"targets": np.arange(2), "feedback": feedback, "withholds": True}
    seen = np.linspace([-1, -1], [0, 0], 60) ** [1, 3]
    profile = Profile(**learn_profile(seen, np.zeros(2), 1))
    values = rng.uniform(0.45, 0.55, (12, 2)).astype("f4")
    values[[3, 4, 5, 9], 0] = values[[0, 5], 1] = nan
    extras = rng.normal(size=(12, 1)).astype("f4")

    mean, deviation, _ = profile.moments
    expected, window = [mean], np.zeros((3, 9))
    inputs, levels, sizes = _describe_rows(values, profile.moments)
    for row, features in enumerate(np.hstack([inputs, extras])):
        if feedback:
            level = np.where(np.isnan(values[row]), expected[-1], values[row])
            features[:2] = np.arcsinh((level - mean) / deviation)
        window = np.vstack([window[1:], features])
        outputs = predict(keras, weights, window[None])[0]
        expected.append(
            np.clip(levels[row] + 2 * np.tanh(outputs * sizes[row] / 2), 0, 1)
        )
    profile.largest_jump[:] = np.inf
    profile.baselines[:] = [[0], [1]]
    series = Series(values.astype(float) - 1, extras, profile)
    walked = walk(series, weights, model, np.full(2, 1e9))
    assert_allclose(walked.forecasts + 1, expected[:-1], atol=1e-5)


def test_one_target():
    filled = tiny(target="O3").fit_transform(GAPPY)
    assert filled["O3"].notna().all()
    pd.testing.assert_frame_equal(filled.drop(columns="O3"), GAPPY.drop(columns="O3"))
    with pytest.raises(ValueError, match="target"):
        tiny(target="o3").fit(GAPPY)


def test_the_cleaners_indicators_are_inputs():
    cleaner = ReadingCleaner(
        add_indicator=True, valid_range={"O3": (0, GAPPY["O3"].median())}
    )
    imputer = make_pipeline(cleaner, tiny()).fit(GAPPY)[-1]
    assert "O3_outlier" in imputer.indicator_columns_
    table = cleaner.transform(GAPPY)
    unmarked = imputer.predict(table.assign(O3_outlier=False))
    assert not imputer.predict(table)["O3"].equals(unmarked["O3"])


def test_the_smallest_floats():
    X = np.array([[0, 0, 0, 5e-324, 0, 0, nan, 0, 0, 0]]).T
    assert 0 <= tiny().fit_transform(X)[6, 0] <= 5e-324
