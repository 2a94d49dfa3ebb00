import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.special import ndtri

from skts.datasets import make_station
from skts.imputation import AutoregressiveImputer, gap_error, hide_gaps
from skts.imputation._autoregressive import _imputer
from skts.imputation._autoregressive._copula import Copula
from skts.imputation._autoregressive._marginals import fit_mapping, map_errors
from skts.imputation._autoregressive._regression import Regression
from skts.imputation._autoregressive._smoother import Smoother
from skts.imputation._autoregressive._stacking import practise
from skts.imputation._table._calendar import N_WAVES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

TRUTH = make_station(4000, random_state=0)
TABLE, HIDDEN = hide_gaps(TRUTH, random_state=0)
PLAIN = TRUTH.columns.drop("wind_dir")


def make(**params):
    return AutoregressiveImputer(random_state=0, **params)


def error(filled):
    return gap_error(TRUTH, filled, HIDDEN).mean(axis=1)


@pytest.fixture(scope="module")
def imputer():
    return make().fit(TABLE)


# Fills


def test_a_hidden_peak_counts_no_more_than_a_lull():
    # Or the loss would be least above the median, and dry weeks would get showers.
    model, rng = make().fit(X := TABLE[:500]), np.random.default_rng(0)
    [piece] = model._learn_profiles(model._read(X), rng)
    stages = Smoother(**model._smoother_), Regression(**model._regression_)
    lull = practise(piece, *stages, rng, 1)
    peak = replace(lull, piece=replace(piece, values=piece.values + 3 * lull.hidden))
    assert piece.profile.bent.any()
    assert_array_equal(peak.importance(), lull.importance())


def test_beats_interpolation_in_every_pattern(imputer):
    ours, lines = error(imputer.transform(TABLE)), error(TABLE.interpolate().bfill())
    assert (ours < lines).all()
    assert ours.mean() < 0.6 * lines.mean()


def test_random_walks_get_about_straight_lines():
    ratios = []
    for seed in range(3):
        walks = np.random.default_rng(seed).normal(size=(600, 3)).cumsum(axis=0)
        X, hidden = hide_gaps(pd.DataFrame(walks), random_state=seed)
        ours, lines = (
            gap_error(pd.DataFrame(walks), filled, hidden).mean(axis=None)
            for filled in (make().fit_transform(X), X.interpolate().bfill())
        )
        ratios.append(ours / lines)
    assert np.mean(ratios) < 1.02


def test_a_column_that_is_a_curve_of_another():
    X = TRUTH[["temperature"]].assign(square=(TRUTH["temperature"] - 10) ** 2)
    holed = X.copy()
    holed.iloc[2000:2150, 1] = nan
    miss = (make().fit_transform(holed) - X).abs()["square"][2000:2150]
    assert miss.mean() < 0.15 * X["square"].std()


def test_a_neighbour_fills_a_long_gap():
    rng = np.random.default_rng(0)
    walk = rng.normal(size=400).cumsum()
    X = pd.DataFrame({"here": walk, "there": 2 * walk + rng.normal(0, 0.2, 400)})
    X.loc[150:250, "here"] = nan
    ours, lines = (
        (filled["here"] - walk).abs().sum()
        for filled in (make().fit_transform(X), X.interpolate())
    )
    assert ours < lines / 4


def test_a_wide_table_finds_each_columns_partner():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(400, 20))
    truth = np.hstack([noise, noise + 0.1 * rng.normal(size=noise.shape)])
    X = truth.copy()
    X[100:130, :5] = nan
    assert np.abs(make().fit_transform(X) - truth)[100:130, :5].mean() < 0.15


def test_pieces_of_a_long_series_join_up(imputer, monkeypatch):
    whole = imputer.transform(TABLE)[PLAIN]
    monkeypatch.setattr(_imputer, "_PIECE_ROWS", 300)
    moved = (imputer.transform(TABLE)[PLAIN] - whole).abs().where(TABLE.isna())
    assert (moved.mean() < 0.05 * whole.std()).all()


def test_a_season_that_fit_never_saw(imputer):
    shift = pd.Series(0.0, TRUTH.columns)
    shift[["temperature", "O3"]] = 60, 500
    filled = imputer.transform(TABLE + shift) - shift
    assert error(filled).mean() < 0.75 * error(TABLE.interpolate().bfill()).mean()


def test_a_wild_reading_in_fit_counts_as_none():
    wild, absent = TABLE[:500].copy(), TABLE[:500].copy()
    wild.iloc[200, 0], absent.iloc[200, 0] = 4321.5, nan
    expected = make().fit_transform(absent).where(wild.isna(), wild)
    assert_frame_equal(make().fit_transform(wild), expected)


@pytest.mark.parametrize("seed", [0, 3, 4])
def test_losing_a_reading_leaves_distant_fills_alone(seed):
    truth = make_station(1500, random_state=seed)
    X = hide_gaps(truth, random_state=0)[0]
    model = make().fit(X)
    filled = model.transform(X)
    for row in X["temperature"].dropna().index[30:200:25]:
        fewer = X.copy()
        fewer.loc[row, "temperature"] = nan
        moved = (model.transform(fewer) - filled).abs() / truth.std()
        assert moved[PLAIN][600:].max(axis=None) < 0.01


def test_smoother_gives_the_gaussian_conditional_mean():
    """In x[t] = 0.8 x[t - 1] + noise, rows s and t correlate as 0.8 ** |s - t|."""
    values = np.zeros((400, 1), dtype=np.float32)
    values[200:208, 0] = [0.5, 1, nan, nan, nan, -1, nan, 0.3]
    one, drift = np.ones((1, 1), dtype=np.float32), np.zeros((23, 1), dtype=np.float32)
    filters = np.array([one, -0.8 * one])
    smoother = Smoother(np.arange(2), filters, drift, one[0], one, one)
    filled = smoother.fill(values, np.zeros((400, N_WAVES), dtype=np.float32))

    covariance = 0.8 ** np.abs(np.subtract.outer(range(400), range(400)))
    gap = np.isnan(values[:, 0])
    weights = np.linalg.solve(covariance[~gap][:, ~gap], values[~gap])
    assert_allclose(filled[gap], covariance[gap][:, ~gap] @ weights, atol=0.01)
    assert_array_equal(filled[~gap], values[~gap])


def test_no_network_library_is_imported():
    code = (
        "import sys; from skts.imputation import AutoregressiveImputer as A;"
        "X = [[1], [float('nan')], [2]]; A().fit(X).sample(X);"
        "assert not {'keras', 'tensorflow'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


# Stacked series


def long_table(**scales):
    """Return rows of quantity, time and value, and the same with gaps."""
    wave = TRUTH["temperature"][:300].rename("value")
    truth = pd.concat({k: s * (wave + 150) for k, s in scales.items()}).to_frame()
    return truth, truth.mask((np.arange(len(truth)) % 30 // 4 == 3)[:, None])


def test_each_series_keeps_its_level_and_scale():
    imputer = make().fit(long_table(large=1000, small=1)[1])
    X = long_table(large=1000, small=1, unseen=0.001)[1]
    for result in imputer.transform(X), *imputer.transform_interval(X):
        assert_allclose(result.loc["large"], 1000 * result.loc["small"], rtol=1e-4)
        assert_allclose(result.loc["small"], 1000 * result.loc["unseen"], rtol=1e-4)
    alone = imputer.transform(X.loc[["unseen"]])
    assert_frame_equal(alone, imputer.transform(X).loc[["unseen"]])


def test_a_series_with_no_reading_gets_its_level_from_fit():
    truth, X = long_table(large=1000, small=1)
    filled = make().fit(X).transform(X * nan).loc["small", "value"]
    assert filled.between(*truth.loc["small", "value"].quantile([0, 1])).all()


# Intervals and draws


@pytest.mark.parametrize("coverage", [0.5, 0.9])
def test_intervals_cover_as_stated(imputer, coverage):
    lower, upper = imputer.transform_interval(TABLE, coverage)
    filled = imputer.transform(TABLE)
    assert ((lower <= filled) & (filled <= upper)).all(axis=None)
    assert lower.where(TABLE.notna()).equals(TABLE)
    assert upper.where(TABLE.notna()).equals(TABLE)
    inside = (lower <= TRUTH) & (upper >= TRUTH)
    inside["wind_dir"] = ((TRUTH - lower) % 360 <= upper - lower)["wind_dir"]
    assert inside.to_numpy()[HIDDEN != ""].mean() == pytest.approx(coverage, abs=0.05)


def test_intervals_widen_inside_a_gap(imputer):
    X = TRUTH[:200].copy()
    X.iloc[100:124] = nan
    lower, upper = imputer.transform_interval(X)
    width = (upper - lower).to_numpy()
    assert (width[112] > width[[100, 123]]).all()


def test_bad_arguments(imputer):
    with pytest.raises(ValueError, match="coverage"):
        imputer.transform_interval(TABLE, 90)
    with pytest.raises(ValueError, match="n_samples"):
        imputer.sample(TABLE, 0)
    with pytest.raises(MemoryError, match="n_samples"):
        imputer.sample(TABLE, 10**9)


def test_draws_are_complete_and_repeatable(imputer):
    first, second = imputer.sample(TABLE, 2, random_state=1)
    assert first.notna().all(axis=None) and not first.equals(second)
    assert first.where(TABLE.notna()).equals(TABLE)
    assert first["wind_dir"].between(0, 360).all()
    assert_frame_equal(imputer.sample(TABLE, 2, random_state=1)[0], first)
    assert_frame_equal(imputer.sample(TRUTH)[0], TRUTH)


def test_draws_give_ranges_of_daily_sums_and_counts_of_exceedances(imputer):
    draws = [draw[PLAIN] for draw in imputer.sample(TABLE, 60, random_state=0)]
    truth, hidden = TRUTH[PLAIN], TABLE[PLAIN].isna()
    sums = [draw.resample("D").sum() for draw in draws]
    low, high = np.quantile(sums, [0.05, 0.95], axis=0)
    inside = (low <= truth.resample("D").sum()) & (truth.resample("D").sum() <= high)
    has_gap = hidden.resample("D").sum().to_numpy() > 0
    assert inside.to_numpy()[has_gap].mean() == pytest.approx(0.9, abs=0.04)

    def count(table):
        return ((table > truth.quantile(0.95)) & hidden).to_numpy().sum()

    assert np.mean([count(d) for d in draws]) == pytest.approx(count(truth), rel=0.15)


def test_draws_take_the_values_that_the_instrument_reports():
    X = (TABLE[["temperature", "NO2"]][:1000] / 2).round() * 2
    for draw in make().fit(X).sample(X, 3, random_state=0):
        is_within = (draw > X.min()) & (draw < X.max())
        assert not (draw[is_within] % 2).any(axis=None)


def test_mapping_halves_draws_that_are_twice_too_wide():
    truth, group = ndtri(np.arange(1, 200_000) / 200_000), np.zeros(199_999, int)
    mapping = fit_mapping(2 * truth, truth, group, 1)
    fills, errors = np.array([0, 0, 2, 9.0]), np.array([[3, -1, 0.1, 1]])
    # The third may move only by its error, and the fourth is beyond the truth.
    mapped = map_errors(mapping, group[:4], fills, errors)
    assert_allclose(mapped, [[1.5, -0.5, 0, 1]], atol=0.01)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 1000), st.floats(-5, 5), st.floats(0.1, 10))
def test_mapping_keeps_each_draw_on_its_side_of_the_fill(seed, shift, scale):
    drawn, truth, fills, errors = np.random.default_rng(seed).normal(size=(4, 300))
    group = np.arange(300) % 2
    mapping = fit_mapping(drawn, shift + scale * truth, group, 3)
    ratios = map_errors(mapping, group, fills, errors[None]) / errors
    assert ((ratios >= 0) & (ratios <= 2)).all()


def test_drawn_showers_are_no_heavier_than_real_ones():
    rng = np.random.default_rng(0)
    is_wet = TRUTH["humidity"] + rng.normal(0, 3, len(TRUTH)) > 90
    amounts = rng.lognormal(size=len(TRUTH)).round(1) + 0.1
    truth = TRUTH[["humidity"]].assign(rain=is_wet * amounts)
    X = truth.mask(TABLE[["humidity", "NO2"]].isna().to_numpy())
    draws = make().fit(X).sample(X, 20, random_state=0)
    drawn = pd.concat(draw["rain"][X["rain"].isna()] for draw in draws)
    assert drawn[drawn > 0].mean() == pytest.approx(amounts.mean(), rel=0.4)


def test_copula_correlates_within_a_gap_and_across_columns():
    shares = np.tile([0.5, 0.5, 0, 0], (2, 4, 1))
    copula = Copula(shares, np.array([[1, 0], [0.6, 0.8]]))
    cells = np.array([0, 1, 2, 9, 0]), np.array([0, 0, 0, 0, 1])
    levels = copula.draw(cells, np.ones(5, int), 4000, np.random.default_rng(0))
    expected = [1, 0.5 * 0.7, 0.5 * 0.7**2, 0, 0.6]
    assert_allclose(np.corrcoef(ndtri(levels.T))[0], expected, atol=0.05)


def test_draws_do_not_depend_on_the_signs_of_eigenvectors(monkeypatch):
    eigh, X = np.linalg.eigh, TABLE[:300]
    expected = make().fit(X).sample(X, random_state=0)[0]
    monkeypatch.setattr(np.linalg, "eigh", lambda a: (eigh(a)[0], -eigh(a)[1]))
    assert_allclose(make().fit(X).sample(X, random_state=0)[0], expected)


# Limits


@pytest.fixture(scope="module")
def weather():
    """Return a table with floors and a ceiling, then its fills, intervals and draws."""
    rng, hour = np.random.default_rng(0), TRUTH.index.hour
    sun = np.sin((hour - 6) * np.pi / 12).to_numpy().round(9).clip(0)
    truth = pd.DataFrame(
        {
            "power": sun * (120 - TRUTH["humidity"]) * 50 - rng.random(len(sun)),
            "rain": (TRUTH["humidity"] - 88 + rng.normal(size=len(sun)))
            .clip(0)
            .round(1),
            "humidity": (TRUTH["humidity"] * 1.15).clip(upper=100),
        }
    )
    X = hide_gaps(truth, random_state=0)[0]
    imputer = make().fit(X)
    results = imputer.transform(X), *imputer.transform_interval(X, 0.99)
    return truth, X.isna(), [*results, *imputer.sample(X, 5, random_state=0)]


def test_floors_and_ceilings_hold(weather):
    for result in weather[2]:
        assert result["power"].between_time("19:00", "05:00").between(-1, 0).all()
        assert result["power"].min() >= -1
        assert result["rain"].min() == 0
        assert result["humidity"].max() == 100


def test_fills_of_an_idling_column_add_up():
    """Sparse clouds put the median output a quarter above the mean."""
    sun = np.sin((TRUTH.index.hour.to_numpy() - 6) * np.pi / 12).round(9).clip(0)
    clear = np.random.default_rng(0).random(len(sun)) < 0.75
    truth = pd.DataFrame({"power": sun * np.where(clear, 1, 0.2)}, TRUTH.index)
    X = hide_gaps(truth, fraction=0.3, random_state=0)[0]
    totals = [t[X.isna()].sum().sum() for t in (make().fit_transform(X), truth)]
    assert totals[0] == pytest.approx(totals[1], rel=0.06)


def test_dry_hours_stay_dry(weather):
    truth, hidden, (filled, _, _, *draws) = weather
    wet = [(t["rain"][hidden["rain"]] > 0).mean() for t in (truth, filled, *draws)]
    assert wet[1] < 2 * wet[0]
    # The hidden hours hold only a few showers, so the whole table says what is usual.
    assert np.mean(wet[2:]) == pytest.approx((truth["rain"] > 0).mean(), rel=0.3)


def test_bounds_and_max_gap_hold_for_intervals_and_draws():
    X = TRUTH[:300].copy()
    X.iloc[50:60], X.iloc[100:130] = nan, nan
    imputer = make(bounds={"NO2": (30, 31)}, max_gap="12h").fit(X)
    for result in *imputer.transform_interval(X), *imputer.sample(X, 2):
        assert result["NO2"][50:60].between(30, 31).all()
        assert result[100:130].isna().all(axis=None)
