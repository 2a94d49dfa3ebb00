"""Scores against events that are labelled with their stays."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from skts._input.frames import as_frame, foreign_frame
from skts._input.ids import join_ids, rank_ids
from skts._input.times import read_time_column
from skts._utils.types import Flags
from skts.stays._scoring._cells import Cells

METRICS = (
    "count_match",
    "accuracy",
    "precision",
    "recall",
    "f1",
    "travel_f1",
    "segment_precision",
    "segment_recall",
    "segment_precision_by_events",
    "segment_recall_by_events",
)


def score_stays(
    true: ArrayLike,
    predicted: ArrayLike,
    *,
    ids: ArrayLike | None = None,
    times: ArrayLike | None = None,
    split_by_count: bool = False,
) -> pd.Series | pd.DataFrame:
    """Compare predicted stays with true ones.

    Parameters
    ----------
    true, predicted : array-like of shape (n_events,)
        Stay numbers, as from ``label_stays``: negative for travel, and otherwise
        shared by the events of one stay in a trace.
    ids : array-like of shape (n_events,), default=None
        The trace of each event, if there are several.
    times : array-like of shape (n_events,), default=None
        Without them, the two scores that are weighted by duration are NaN.
    split_by_count : bool, default=False
        Also score apart the traces with the right and the wrong number of stays.

    Returns
    -------
    Series, or DataFrame with columns "all", "right_count" and "wrong_count"
        ``count_match`` is the share of traces with the right number of stays.
        ``accuracy``, ``precision``, ``recall`` and ``f1`` are over events, with
        stays as the positive class; ``travel_f1`` takes travel as that.
        ``segment_precision`` is the share of each predicted stay that lies in
        the one true stay it overlaps most, averaged with durations as weights,
        so merging stays lowers it. ``segment_recall`` is the converse, which
        splitting lowers. Those that end in ``_by_events`` count events in place
        of time. A ratio with nothing to count is 0.

    Examples
    --------
    >>> from skts.stays import score_stays
    >>> scores = score_stays([0, 0, 0, -1, 1, 1], [0, 0, 0, 0, 0, 0])
    >>> scores[["count_match", "recall", "segment_precision_by_events"]].tolist()
    [0.0, 1.0, 0.5]
    """
    if ids is not None and len(column := pd.Series(ids)):
        if column.dtype.kind == "f" and foreign_frame(ids) is not None:
            column = as_frame(ids).iloc[:, 0]  # or nulls turn long ids into floats
        ids = join_ids({"ids": rank_ids(column)})[0]
    if times is not None:  # only ratios of durations are taken, so any unit will do
        times = read_time_column(pd.Series(times), "s").seconds()
    cells = tabulate_events(true, predicted, ids, times)
    if not split_by_count:
        return score_cells(cells)
    is_right = _has_right_count(cells)
    parts = {
        "all": cells,
        "right_count": cells.select(is_right),
        "wrong_count": cells.select(~is_right),
    }
    scores = {k: score_cells(part) for k, part in parts.items() if len(part.trace)}
    return pd.DataFrame(scores).reindex(columns=list(parts))


def tabulate_events(true: Any, predicted: Any, ids: Any, times: Any) -> Cells:
    """Cross true stay numbers with predicted ones; ids are numbers, times seconds."""
    given = {"true": true, "predicted": predicted, "ids": ids, "times": times}
    lengths = {name: len(x) for name, x in given.items() if x is not None}
    if len(set(lengths.values())) > 1 or lengths["true"] == 0:
        raise ValueError(f"Expected equal lengths, other than 0. Got {lengths}.")
    n_events = lengths["true"]
    trace = np.zeros(n_events, int) if ids is None else ids
    time = np.full(n_events, np.nan) if times is None else times
    numbers = _stay_numbers(true, "true"), _stay_numbers(predicted, "predicted")
    events = Cells(trace, *numbers, np.ones(n_events, int), time, time)
    # Joining neighbours first leaves little to sort.
    cells = events.join_runs("true", "predicted").join("true", "predicted")
    return cells.select(cells.trace >= 0)


def _stay_numbers(values: Any, name: str) -> Any:
    values = pd.Series(values)
    if values.dtype.kind not in "iuf":
        raise ValueError(
            f"{name} must hold stay numbers, with -1 for travel, as label_stays "
            f"gives. Got {values.dtype}."
        )
    return values.to_numpy(dtype=np.int64, na_value=-1)


def _has_right_count(cells: Cells) -> Flags:
    """Tell, for each cell, whether its trace has the right number of stays."""
    size = cells.trace.max(initial=0) + 1
    true, predicted = (
        np.bincount(cells.stays(side).trace, minlength=size)
        for side in ("true", "predicted")
    )
    return (true == predicted)[cells.trace]


def score_cells(cells: Cells) -> pd.Series:
    """Return each of the `METRICS`."""
    true, predicted, counts = cells.true >= 0, cells.predicted >= 0, cells.n_events
    n_stays = counts[true & predicted].sum()
    n_travels = counts[~true & ~predicted].sum()
    n_wrong = counts.sum() - n_stays - n_travels
    shared = cells.select(true & predicted)
    segments = {}
    for name, side in (("precision", "predicted"), ("recall", "true")):
        parts, whole = shared.sort(side), cells.stays(side)
        starts = parts.run_starts(side)
        segments[f"segment_{name}_by_events"] = ratio(
            np.maximum.reduceat(parts.n_events, starts).sum(), whole.n_events.sum()
        )
        if not np.isnan(cells.first).all():
            segments[f"segment_{name}"] = ratio(
                np.nansum(np.fmax.reduceat(parts.last - parts.first, starts)),
                np.nansum(whole.last - whole.first),
            )
    is_right = _has_right_count(cells)[cells.run_starts()]
    scores = {
        "count_match": ratio(is_right.sum(), len(is_right)),
        "accuracy": ratio(n_stays + n_travels, counts.sum()),
        "precision": ratio(n_stays, counts[predicted].sum()),
        "recall": ratio(n_stays, counts[true].sum()),
        "f1": ratio(2 * n_stays, 2 * n_stays + n_wrong),
        "travel_f1": ratio(2 * n_travels, 2 * n_travels + n_wrong),
        **segments,
    }
    return pd.Series([scores.get(name, np.nan) for name in METRICS], METRICS, float)


def ratio(part: float, whole: float) -> float:
    """Divide, and give 0 where there is nothing to count."""
    return part / whole if whole else 0.0
