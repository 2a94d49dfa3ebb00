"""Our estimators inside sktime."""

import numpy as np
import pandas as pd
import pytest
from estimators import make, series
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sktime.benchmarking.classification import ClassificationBenchmark
from sktime.datatypes import convert_to
from sktime.forecasting.naive import NaiveForecaster
from sktime.transformations.difference import Differencer
from sktime.transformations.impute import Imputer
from sktime.utils.estimator_checks import check_estimator

from skts.comparison import (
    ClassifierForSktime,
    ImputerForSktime,
    SktimeImputer,
    to_sktime,
)
from skts.encoding import RecurrencePlot
from skts.imputation import ReadingCleaner
from skts.stays import QuickBoxClassifier


def pixels():
    return make_pipeline(RecurrencePlot(8, flatten=True), LogisticRegression())


def assert_passes_sktimes_checks(estimator):
    results = check_estimator(estimator, verbose=False)
    assert len(results) > 30
    assert {name: one for name, one in results.items() if one != "PASSED"} == {}


@pytest.mark.parametrize("kind", [ClassifierForSktime, ImputerForSktime])
def test_sktimes_checks_of_the_class(kind):
    assert_passes_sktimes_checks(kind)


@pytest.mark.parametrize(
    "estimator", [make("ImagingClassifier", network_weight=0), make("ColdDeckImputer")]
)
def test_sktimes_checks_of_each_job(estimator):
    assert_passes_sktimes_checks(to_sktime(estimator))


@pytest.mark.parametrize("name", ["LSTMImputer", "ForecastImputer"])
def test_networks_fill_each_of_sktimes_forms_of_data(name):
    """scikit-learn's checks cover what sktime's others would, with fewer fits."""
    results = check_estimator(
        to_sktime(make(name)), tests_to_run="test_fit_transform_output", verbose=False
    )
    assert set(results.values()) == {"PASSED"}


def test_classifier_ends_an_sktime_pipeline():
    X, y = series()
    pipeline = (Differencer() * to_sktime(pixels())).fit(X[:, None], y)
    changes = np.diff(X, prepend=X[:, :1])
    expected = pixels().fit(changes, y).predict_proba(changes)
    assert_allclose(pipeline.predict_proba(X[:, None]), expected, atol=1e-6)


@pytest.mark.parametrize("mtype", ["df-list", "pd-multiindex", "nested_univ"])
def test_lengths_may_differ_within_a_panel_and_from_fit(mtype):
    X, y = series()
    for train, test in [([*X[:6], *X[6:, :20]], X[:, :22]), (X, X[:, :22])]:
        panels = [
            convert_to([pd.DataFrame(row) for row in rows], mtype, as_scitype="Panel")
            for rows in (train, test)
        ]
        assert_allclose(
            to_sktime(pixels()).fit(panels[0], y).predict_proba(panels[1]),
            pixels().fit(list(train), y).predict_proba(list(test)),
        )


def test_sktimes_benchmark_scores_a_search_as_scikit_learn_does():
    X, y = series()
    search = GridSearchCV(pixels(), {"logisticregression__C": [1e-9, 1e-8]}, cv=2)
    benchmark = ClassificationBenchmark()
    benchmark.add_estimator(to_sktime(search))
    panel = convert_to(X[:, None], "nested_univ", as_scitype="Panel")
    benchmark.add_task(lambda: (panel, y), KFold(4), [accuracy_score])
    expected = cross_val_score(search, X, y, cv=KFold(4)).mean()
    assert benchmark.run()["accuracy_score_mean"].item() == pytest.approx(expected)


def test_imputer_starts_a_forecasting_pipeline():
    readings = pd.Series(
        [2, -999, 4, 9.0], pd.period_range("2024", periods=4, freq="M")
    )
    imputer = to_sktime(make_pipeline(ReadingCleaner(), SimpleImputer()))
    forecast = (imputer * NaiveForecaster("mean")).fit(readings).predict(1)
    assert forecast.to_dict() == {pd.Period("2024-05"): 5}


def test_imputer_fills_other_series_than_it_was_fitted_on():
    imputer = to_sktime(SktimeImputer(Imputer("linear"))).fit(np.ones((3, 1, 4)))
    filled = imputer.transform(
        np.array([[[1, np.nan, 3, np.nan]], [[9, 8, np.nan, 6]]])
    )
    assert_array_equal(filled[:, 0], [[1, 2, 3, 3], [9, 8, 7, 6]])


@pytest.mark.parametrize(
    "estimator",
    [QuickBoxClassifier(), RecurrencePlot(), LinearRegression(), Imputer(), None],
)
def test_other_estimators_are_refused(estimator):
    with pytest.raises(TypeError, match="classifies series or fills tables"):
        to_sktime(estimator)
