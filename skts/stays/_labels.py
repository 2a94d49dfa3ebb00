"""Reading the user's labels, and telling which of the two means a stay."""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from skts.stays._events import Rules
from skts.stays._traces import Traces

_ENOUGH_EVENTS = 1000


def read_labels(y: Any, traces: Traces) -> tuple[NDArray[Any], NDArray[Any]]:
    """Return the labels of the complete rows, and the two classes."""
    y = column_or_1d(y, warn=True)
    if len(y) != traces.n_rows:
        raise ValueError(f"X has {traces.n_rows} rows, but y has {len(y)} labels.")
    if traces.kept is not None:
        y = y[traces.kept]
    assert_all_finite(y, input_name="y")
    if pd.isna(y).any():
        raise ValueError("y has missing labels. Label every event, or pass no y.")
    classes = np.sort(pd.unique(y) if y.dtype.kind in "Oiub" else np.unique(y))
    check_classification_targets(classes if len(classes) <= 2 else y)
    if len(classes) > 2:
        raise ValueError(
            f"Only binary classification is supported, and y has {len(classes)} "
            "classes. If it holds stay numbers, pass y >= 0."
        )
    if len(classes) < 2:
        raise ValueError(
            "y has only one class, and needs both stays and travel. Pass more of "
            "the trace, or no y."
        )
    return y, classes


def slower_class(traces: Traces, is_second: NDArray[np.bool_], rules: Rules) -> int:
    """Return 0 or 1: the class in which the device covers less ground.

    Speed is taken over ``min_duration``, as noise swamps it between neighbours.
    """
    speeds: tuple[list[float], list[float]] = ([], [])
    for part in traces.batch_slices():
        batch = traces.batch(part, rules.max_gap)
        classes = is_second[batch.rows]
        for first, stop in itertools.pairwise(batch.bounds):
            time, position, _ = (field[first:stop] for field in batch.events)
            half = rules.min_duration / 2
            before = np.maximum(np.searchsorted(time, time - half, "right") - 1, 0)
            after = np.minimum(np.searchsorted(time, time + half), len(time) - 1)
            distance = np.linalg.norm(position[after] - position[before], axis=1)
            speed = distance / np.maximum(time[after] - time[before], half)
            for index, seen in enumerate(speeds):
                seen.extend(speed[classes[first:stop] == index])
            if min(map(len, speeds)) >= _ENOUGH_EVENTS:
                return int(np.median(speeds[1]) < np.median(speeds[0]))
    return int(np.median(speeds[1]) < np.median(speeds[0]))
