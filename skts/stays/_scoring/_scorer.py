"""Scorers for searches and comparisons."""

import functools
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from skts._input.frames import as_frame
from skts._input.ids import read_ids
from skts._input.roles import as_labels
from skts._input.times import read_times, to_seconds
from skts._utils.scorer import Scorer
from skts._utils.types import Duration
from skts._utils.wrappers import steps_of
from skts.stays._scoring._diary import (
    DIARY_METRICS,
    check_clocks,
    match_traces,
    read_diary,
    score_intervals,
)
from skts.stays._scoring._events import METRICS, score_cells, tabulate_events
from skts.stays._traces._intervals import read_intervals
from skts.stays._traces._roles import find_roles


def make_stay_scorer(
    metric: str | None = None,
    *,
    stay_column: Hashable = "stay",
    diary: Any = None,
    min_duration: Duration = 600,
) -> Callable[..., float]:
    """Make a ``scoring`` argument that scores stays, and not only events.

    Two stays can touch, so a binary ``y`` cannot count them. The scorer takes the
    true stays from a diary, or their numbers from a column of ``X``. Use it with
    ``GroupKFold`` over traces, or ``KFold`` along one sorted trace.

    Parameters
    ----------
    metric : str, default=None
        A score of :func:`score_stays`, by default "count_match". With a diary, one
        of :func:`score_stay_times`, by default "f1".
    stay_column : str, default="stay"
        The column of ``X`` that holds the true stay numbers, if there is no diary.
    diary : DataFrame, default=None
        The true stays, as for :func:`score_stay_times`. A fold is scored on the
        part that lies between the first and the last event of each of its traces.
    min_duration : float, str or timedelta, default=600
        The shortest stay of the diary that must be found.

    Returns
    -------
    callable
        ``scorer(estimator, X, y=None)``, for a stay classifier, or a pipeline or
        search that ends in one.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.stays import QuickBoxClassifier, make_stay_scorer
    >>> traces = make_traces(5, random_state=0)
    >>> make_stay_scorer("count_match")(QuickBoxClassifier().fit(traces), traces)
    1.0
    """
    metrics: tuple[str, ...]
    truth: dict[str, Any]
    if diary is None:
        metrics, default, truth = METRICS, "count_match", {"stay_column": stay_column}
    else:
        metrics, default = DIARY_METRICS, "f1"
        seconds = to_seconds(min_duration, "min_duration")
        truth = {"diary": diary, "min_duration": seconds}
    arguments = {"metric": metric or default, **truth}
    if arguments["metric"] not in metrics:
        raise ValueError(f"metric must be one of {metrics}. Got {metric!r} instead.")
    return Scorer(functools.partial(_score, **arguments), make_stay_scorer, arguments)


def _score(
    estimator: Any,
    X: Any,
    y: Any = None,
    *,
    metric: str,
    stay_column: Hashable = None,
    diary: Any = None,
    min_duration: float = 0,
) -> float:
    given = as_frame(X)
    if diary is None and stay_column not in given.columns:
        raise ValueError(
            f"X has no column {stay_column!r} of true stay numbers. Set stay_column, "
            "or give a diary."
        )
    *transformers, classifier = steps_of(estimator)
    if not hasattr(classifier, "label_stays"):
        raise TypeError(f"{type(classifier).__name__} is not a stay classifier.")
    for transformer in transformers:
        X = transformer.transform(X)
    events = as_frame(X) if transformers else given
    roles = find_roles(events, classifier)
    ids, labels = as_labels(roles.id_column), as_labels(roles.time_column)
    times = read_times(events, labels, roles.time_unit, roles.date_order)
    if diary is None:
        trace = read_ids(events, ids).by_row()
        predicted = classifier.label_stays(events)
        cells = tabulate_events(given[stay_column], predicted, trace, times.seconds())
        return float(score_cells(cells)[metric])

    unit = times.unit if times.values.dtype.kind in "if" else None
    true = read_diary(diary, ids, "auto", unit if times.dates() is None else None)
    found = read_intervals(classifier.find_stays(events), ids or None, unit)
    check_clocks(true.starts, times)
    true_trace, trace = match_traces(true.frame, true.id_columns, events, ids)
    span = pd.Series(times.seconds()).groupby(trace).agg(["min", "max"])
    first, last = span.reindex(true_trace).to_numpy().T
    start, end = np.maximum(true.start, first), np.minimum(true.end, last)
    inside = start < end
    part = true.frame[inside]
    true_trace, trace = match_traces(part, true.id_columns, found.frame, ids)
    stays = (true_trace, start[inside], end[inside]), (trace, found.start, found.end)
    return float(score_intervals(*stays, min_duration)[metric])
