import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline

from skts.datasets import make_traces
from skts.stays import (
    LocalProjection,
    QuickBoxClassifier,
    make_stay_scorer,
    score_stays,
)

# Trace "a" has two touching stays that were merged; "b" has one, cut short.
IDS = list("aaaaaabbbb")
TIMES = [0, 10, 40, 50, 60, 100, 0, 10, 20, 30]
TRUE = [0, 0, 0, 1, 1, -1, 0, 0, 0, 0]
PREDICTED = [0, 0, 0, 0, 0, 0, -1, 0, 0, 0]


@pytest.mark.parametrize("times", [TIMES, pd.to_datetime(TIMES, unit="s")])
def test_worked_example(times):
    scores = score_stays(TRUE, PREDICTED, ids=IDS, times=times)
    expected = {
        "count_match": 1 / 2,
        "segment_precision": (40 + 20) / (100 + 20),
        "segment_recall": (40 + 10 + 20) / (40 + 10 + 30),
        "segment_precision_by_events": (3 + 3) / (6 + 3),
        "segment_recall_by_events": (3 + 2 + 3) / (3 + 2 + 4),
    }
    assert scores[list(expected)].to_dict() == pytest.approx(expected)


def test_split_by_count():
    scores = score_stays(TRUE, PREDICTED, ids=IDS, times=TIMES, split_by_count=True)
    assert scores.loc["segment_precision"].to_dict() == pytest.approx(
        {"all": 60 / 120, "right_count": 20 / 20, "wrong_count": 40 / 100}
    )
    assert score_stays(TRUE, TRUE, split_by_count=True)["wrong_count"].isna().all()


def test_event_scores_equal_scikit_learns():
    true, predicted = np.random.default_rng(0).integers(-1, 2, (2, 200))
    scores = score_stays(true, predicted)
    for name in "accuracy", "precision", "recall", "f1":
        expected = getattr(metrics, f"{name}_score")(true >= 0, predicted >= 0)
        assert scores[name] == pytest.approx(expected)
    assert scores["travel_f1"] == pytest.approx(
        metrics.f1_score(true < 0, predicted < 0)
    )
    assert np.isnan(scores["segment_recall"])


def test_no_stays_at_all():
    scores = score_stays([-1, -1], [-1, -1], times=[0, 1])
    assert scores[["count_match", "travel_f1", "segment_recall"]].tolist() == [1, 1, 0]


def test_bad_input_is_refused():
    with pytest.raises(ValueError, match="equal lengths"):
        score_stays(TRUE, PREDICTED, ids=IDS[1:])
    with pytest.raises(ValueError, match="stay numbers"):
        score_stays([True, False], [0, -1])
    with pytest.raises(ValueError, match="metric must be"):
        make_stay_scorer("auc")
    with pytest.raises(ValueError, match="Set stay_column"):
        make_stay_scorer()(QuickBoxClassifier(), pd.DataFrame({"t": [0], "x": [0]}))


def test_scorer_tunes_a_pipeline():
    traces = make_traces(6, stays=3, random_state=0).rename(columns={"stay": "truth"})
    scorer = pickle.loads(pickle.dumps(make_stay_scorer(stay_column="truth")))
    search = GridSearchCV(
        make_pipeline(LocalProjection(), QuickBoxClassifier()),
        {"quickboxclassifier__radius": [50_000, 250]},
        scoring=scorer,
        cv=GroupKFold(2),
    ).fit(traces, groups=traces["id"])
    assert search.cv_results_["mean_test_score"].tolist() == [0, 1]
    assert scorer(search, traces) == 1
