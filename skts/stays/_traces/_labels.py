"""Telling which of the user's two labels means a stay."""

from typing import Any

import numpy as np

from skts._input.labels import read_labels
from skts._utils.types import Flags, Floats
from skts.stays._traces._events import Events, Rules
from skts.stays._traces._reading import Traces

_ENOUGH_EVENTS = 1000


def read_stay_labels(
    y: Any, traces: Traces, stay_label: Any, rules: Rules
) -> tuple[Any, Any, Flags]:
    """Return the two classes, the stays' class, and which complete rows have it."""
    classes, codes = read_labels(y, len(traces.frame), traces.kept)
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
    names = classes.tolist()
    if stay_label is None:
        is_binary = names == [0, 1]
        stay_label = names[1 if is_binary else _slower_class(traces, codes == 1, rules)]
    if stay_label not in names:
        raise ValueError(
            f"stay_label is {stay_label!r}, but the labels in y are {names}."
        )
    return classes, stay_label, codes == names.index(stay_label)


def _slower_class(traces: Traces, is_second: Flags, rules: Rules) -> int:
    """Return 0 or 1: the class in which the device covers less ground."""
    speeds = [np.empty(0), np.empty(0)]
    for some in traces.batch_slices():
        batch = traces.batch(some, rules)
        speed, classes = _speeds(batch.events, rules), is_second[batch.rows]
        speeds = [np.append(seen, speed[classes == k]) for k, seen in enumerate(speeds)]
        if min(map(len, speeds)) >= _ENOUGH_EVENTS:
            break
    return int(np.median(speeds[1]) < np.median(speeds[0]))


def _speeds(events: Events, rules: Rules) -> Floats:
    """Take speed over ``min_duration``, as noise swamps it between neighbours."""
    time, position, joined = events
    bounds = events.stretches()
    stretch = np.cumsum(~joined) - 1
    clock = np.cumsum(np.diff(time, prepend=0) * joined)  # runs on across traces
    half = rules.min_duration / 2
    before = np.searchsorted(clock, clock - half, side="right") - 1
    after = np.searchsorted(clock, clock + half)
    before = np.maximum(before, bounds[stretch])
    after = np.minimum(after, bounds[stretch + 1] - 1)
    distance = np.linalg.norm(position[after] - position[before], axis=1)
    return distance / np.maximum(time[after] - time[before], half)
