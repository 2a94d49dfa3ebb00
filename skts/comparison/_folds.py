"""Folds that suit each job."""

from collections.abc import Collection
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    StratifiedGroupKFold,
    TimeSeriesSplit,
    check_cv,
)

from skts._input.frames import as_frame
from skts._input.times import find_time, read_times
from skts._utils.types import Integers
from skts.comparison._jobs import classifies, final_step, is_imputer, is_stay_classifier
from skts.stays import Traces, read_traces

Fold = tuple[Integers, Integers]


def make_folds(
    cv: Any, estimators: Collection[Any], X: Any, y: Any, groups: Any
) -> list[Fold]:
    """Follow ``cv``, or where it is only a number, choose folds for the job."""
    if not (cv is None or isinstance(cv, Integral)):
        return list(check_cv(cv).split(X, y, groups))
    n_folds = 5 if cv is None else int(cv)
    detectors = [final_step(one) for one in estimators if is_stay_classifier(one)]
    stratify = not detectors and any(map(classifies, estimators))
    if groups is not None:
        splitter = StratifiedGroupKFold if stratify else GroupKFold
        return list(splitter(n_folds).split(X, y, groups))
    if detectors:
        return _trace_folds(_read_traces(detectors, X), n_folds)
    if not stratify and any(map(is_imputer, estimators)):
        return _time_folds(X, n_folds)
    return list(check_cv(n_folds, y, classifier=stratify).split(X, y))


def _read_traces(detectors: list[Any], X: Any) -> Traces:
    """Read X as the first classifier that can; the others will report their error."""
    errors = []
    for detector in detectors:
        try:
            return read_traces(X, detector)
        except ValueError as error:
            errors.append(error)
    raise ValueError(f"X cannot be split into traces without groups or cv. {errors[0]}")


def _trace_folds(traces: Traces, n_folds: int) -> list[Fold]:
    """Keep traces whole, or if there are too few, cut them into runs of time."""
    rows, ids = traces.in_order()
    if not len(rows):
        raise ValueError("No row of X has both a time and a position.")
    if ids.max() + 1 >= n_folds:
        return _pick(rows, GroupKFold(n_folds).split(rows, groups=ids))
    return _pick(rows, KFold(n_folds).split(rows))


def _time_folds(X: Any, n_folds: int) -> list[Fold]:
    """Train on the past and test on what follows, at every station alike."""
    table = as_frame(X)
    labels = find_time(table)
    times = read_times(table, labels).values if labels else None
    moment = np.arange(len(table)) if times is None else pd.factorize(times, True)[0]
    return [
        (np.flatnonzero(np.isin(moment, train)), np.flatnonzero(np.isin(moment, test)))
        for train, test in TimeSeriesSplit(n_folds).split(np.arange(moment.max() + 1))
    ]


def _pick(rows: Integers, folds: Any) -> list[Fold]:
    return [(np.sort(rows[train]), np.sort(rows[test])) for train, test in folds]
