"""sktime's estimators inside scikit-learn."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import Pipeline, make_pipeline
from sktime.classification.distance_based import KNeighborsTimeSeriesClassifier
from sktime.classification.feature_based import SummaryClassifier
from sktime.datatypes import convert_to
from sktime.transformations.dropna import DropNA
from sktime.transformations.impute import Imputer
from sktime.transformations.padder import PaddingTransformer

from skts.comparison import SktimeClassifier, SktimeImputer
from skts.encoding import RecurrencePlot
from skts.imputation import ReadingCleaner

nan = np.nan


def nearest(n_neighbors=1):
    return KNeighborsTimeSeriesClassifier(n_neighbors, distance="euclidean")


def linear():
    return SktimeImputer(Imputer(method="linear"))


def hours(*numbers):
    return pd.Timestamp("2024-03-01") + pd.to_timedelta(numbers, unit="h")


@pytest.fixture
def ramps():
    y = np.array(["up", "down"] * 6)
    slopes = np.where(y == "up", 1.0, -1.0)[:, None]
    return slopes * np.arange(8) + np.random.default_rng(0).normal(size=(12, 8)), y


def test_probabilities_are_sktimes_own(ramps):
    X, y = ramps
    expected = nearest(9).fit(X, y).predict_proba(X)
    assert 0 < expected[0, 0] < 1
    assert_array_equal(
        SktimeClassifier(nearest(9)).fit(X, y).predict_proba(X), expected
    )


def read_only(X):
    X = np.asfortranarray(X, dtype=np.float32)
    X.flags.writeable = False
    return X


@pytest.mark.parametrize(
    "form",
    [
        pd.DataFrame,
        pl.DataFrame,
        np.ndarray.tolist,
        read_only,
        lambda X: X.round().astype(int),
        lambda X: pd.DataFrame(X).astype("Float64"),
        lambda X: pd.DataFrame(X).astype("double[pyarrow]"),
        *[
            lambda X, mtype=mtype: convert_to(X[:, None], mtype, as_scitype="Panel")
            for mtype in ["numpy3D", "nested_univ", "pd-multiindex", "df-list"]
        ],
    ],
)
def test_classifier_takes_every_form_of_series(ramps, form):
    X, y = ramps
    model = SktimeClassifier(nearest()).fit(form(X[:6]), pd.Series(y[:6]))
    assert_array_equal(model.predict(form(X[6:])), y[6:])


def test_unequal_lengths_reach_a_classifier_that_takes_them(ramps):
    X, y = ramps
    ragged = [row[: 5 + i % 4] for i, row in enumerate(X)]
    model = SktimeClassifier(PaddingTransformer(8) * nearest()).fit(ragged[:6], y[:6])
    assert_array_equal(model.predict(ragged[6:]), y[6:])


def test_another_length_is_refused_by_a_classifier_that_needs_one(ramps):
    X, y = ramps
    model = SktimeClassifier(SummaryClassifier(estimator=LogisticRegression()))
    with pytest.raises(ValueError, match=r"fitted on, 8\. Got the lengths \[5\]"):
        model.fit(X, y).predict(list(X[:, :5]))


def test_one_search_holds_both_libraries_and_nested_parameters(ramps):
    steps = [
        ("encode", RecurrencePlot(4, flatten=True)),
        ("model", LogisticRegression()),
    ]
    theirs = {
        "encode": ["passthrough"],
        "model": [SktimeClassifier(nearest())],
        "model__estimator__n_neighbors": [1, 6],
    }
    search = GridSearchCV(Pipeline(steps), [{}, theirs], cv=2, scoring="roc_auc")
    scores = search.fit(*ramps).cv_results_["mean_test_score"]
    # With all six training series as neighbours, every vote is a tie.
    assert scores[1:].tolist() == [1.0, 0.5]


@pytest.mark.parametrize("method", ["drift", "linear", "ffill", "mean", "nearest"])
@pytest.mark.parametrize("dated", [False, True])
def test_fills_are_sktimes_own(method, dated):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(30, 2)).cumsum(axis=0), columns=["a", "b"])
    if dated:
        table.index = pd.date_range("2024-03-01", periods=30, freq="h")
    table = table.mask(rng.random(table.shape) < 0.2)
    pd.testing.assert_frame_equal(
        SktimeImputer(Imputer(method)).fit_transform(table),
        Imputer(method).fit_transform(table),
    )


@pytest.mark.parametrize("spacing", ["10min", "h", "D", "7D"])
@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_a_trend_carries_on_into_a_later_table(spacing, zone):
    times = pd.date_range("2024-03-20", periods=20, freq=spacing, tz=zone)
    table = pd.DataFrame({"time": times, "a": np.arange(20.0)})
    later = table[15:].assign(a=[15, nan, 17, nan, 19])
    imputer = SktimeImputer(Imputer("drift")).fit(table[:10])
    assert_allclose(imputer.transform(later)["a"], [15, 16, 17, 18, 19])


def test_a_trend_carries_on_along_numbered_rows():
    table = pd.DataFrame({"a": [0, 1, 2, 3, 4, nan, 6]})
    imputer = SktimeImputer(Imputer("drift")).fit(table[:3])
    assert_allclose(imputer.transform(table[4:])["a"], [4, 5, 6])


@pytest.mark.parametrize("index", [range(3), hours(0, 1, 2).tz_localize("UTC")])
def test_times_of_another_kind_than_in_fit_are_refused(index):
    table = pd.DataFrame({"a": [1, nan, 3]}, hours(0, 1, 2))
    with pytest.raises(ValueError, match="dates|time zone"):
        linear().fit(table).transform(table.set_axis(index))


def test_rows_are_filled_in_time_order_and_absent_rows_count():
    table = pd.DataFrame(
        {"time": hours(4, 1, 0, 5, 6), "site": "Oslo", "ozone": [40, nan, 0, 50, 60]},
        index=list("vwxyz"),
    )
    expected = table.assign(ozone=[40.0, 10, 0, 50, 60])
    pd.testing.assert_frame_equal(linear().fit_transform(table), expected)


def test_stations_do_not_fill_each_other():
    index = pd.MultiIndex.from_product([["north", "south"], hours(0, 1, 2)])
    table = pd.DataFrame(
        {"a": [1, 2, nan, nan, 20, 30], "b": [nan] * 3 + [1, nan, 3]}, index
    )
    filled = linear().fit_transform(table)
    assert_array_equal(filled["a"], [1, 2, 2, 20, 20, 30])
    assert_array_equal(filled["b"], [nan, nan, nan, 1, 2, 3])


def test_a_column_with_no_reading_is_kept_with_a_warning():
    with pytest.warns(UserWarning, match=r"\[1\] have no reading"):
        filled = SktimeImputer(Imputer()).fit_transform(
            [[1, nan], [1, nan], [nan, nan]]
        )
    assert_allclose(filled, [[1, nan]] * 3)


@pytest.mark.parametrize(
    "form",
    [
        pl.from_pandas,
        lambda table: table.astype("Int64"),
        lambda table: table.astype("double[pyarrow]"),
        read_only,
    ],
)
def test_imputer_returns_the_kind_of_table_it_got(form):
    table = form(pd.DataFrame({"a": [2, nan, 6]}))
    filled = linear().fit_transform(table)
    assert type(filled) is type(table)
    assert_array_equal(np.ravel(filled), [2, 4, 6])


def test_raw_export_is_refused_until_it_is_cleaned():
    table = pd.DataFrame({"ozone": ["2", "No data", "6"]})
    with pytest.raises(ValueError, match="No data"):
        linear().fit(table)
    filled = make_pipeline(ReadingCleaner(), linear()).fit_transform(table)
    assert filled["ozone"].tolist() == [2, 4, 6]


def test_a_transformer_that_drops_rows_is_refused():
    with pytest.raises(ValueError, match="keep every row"):
        SktimeImputer(DropNA()).fit_transform([[1.0], [nan], [3.0]])


def test_search_ranks_methods_by_hidden_gaps():
    ramp = np.arange(300.0)[:, None]
    grid = {"estimator__method": ["mean", "linear"]}
    search = GridSearchCV(SktimeImputer(Imputer()), grid, cv=TimeSeriesSplit(2))
    assert search.fit(ramp).best_params_ == {"estimator__method": "linear"}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.floats(-1e150, 1e150) | st.just(nan), max_size=12))
def test_readings_come_back_bit_for_bit(cells):
    column = np.array([0.1, *cells])
    filled = linear().fit_transform(column[:, None]).ravel()
    assert np.isfinite(filled).all()
    assert_array_equal(filled[~np.isnan(column)], column[~np.isnan(column)])
