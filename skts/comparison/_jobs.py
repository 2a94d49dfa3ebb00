"""Telling which job an estimator does, through pipelines and searches."""

from typing import Any

from sklearn.base import BaseEstimator, is_classifier
from sklearn.model_selection._search import BaseSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from skts.stays._base import BaseStayClassifier


def is_search(estimator: Any) -> bool:
    """Tell whether the estimator is a search, with folds of its own."""
    return isinstance(estimator, BaseSearchCV)


def final_step(estimator: Any) -> Any:
    """Return the estimator that gives the output."""
    if is_search(estimator):
        return final_step(estimator.estimator)
    if isinstance(estimator, Pipeline) and estimator.steps:
        return final_step(estimator.steps[-1][1])
    return estimator


def classifies(estimator: Any) -> bool:
    """Tell whether the estimator is a classifier, without raising if it is nothing."""
    step = final_step(estimator)
    return isinstance(step, BaseEstimator) and is_classifier(step)


def is_stay_classifier(estimator: Any) -> bool:
    """Tell whether the estimator's rows are the events of traces."""
    return isinstance(final_step(estimator), BaseStayClassifier)


def is_imputer(estimator: Any) -> bool:
    """Tell whether the estimator transforms tables that have gaps."""
    step = final_step(estimator)
    return (
        isinstance(step, BaseEstimator)
        and hasattr(step, "transform")
        and not is_classifier(step)
        and get_tags(step).input_tags.allow_nan
    )
