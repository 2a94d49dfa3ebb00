"""Scores against stays that are given as intervals of time."""

from typing import Any

import numpy as np
import pandas as pd

from skts._input.ids import read_ids
from skts._input.roles import get_column
from skts._input.times import Times, to_seconds
from skts._utils.types import Duration, Floats, Integers
from skts.stays._scoring._events import ratio
from skts.stays._traces._intervals import Intervals, read_intervals

DIARY_METRICS = ("precision", "recall", "f1", "stay_time", "pure_time")


def score_stay_times(
    true: Any,
    found: Any,
    *,
    min_duration: Duration = 600,
    id_column: Any = "auto",
    time_unit: str | None = None,
) -> pd.Series:
    """Compare found stays with a diary, as intervals of time.

    Unlike :func:`score_stays`, this sees the time that a phone slept through.

    Parameters
    ----------
    true, found : DataFrame
        A row per stay, with ``start``, ``end`` and, for several traces, an id.
        trackintel's ``started_at`` and ``finished_at`` do as well.
    min_duration : float, str or timedelta, default=600
        The shortest true stay that must be found.
    id_column : str, list or None, default="auto"
        The column that tells traces apart, if it has no :ref:`usual name
        <trace_input>`.
    time_unit : str, default=None
        The unit of times that are numbers, as in :class:`QuickBoxClassifier`.

    Returns
    -------
    Series
        ``precision``, ``recall`` and ``f1`` count stays. A true and a found one
        match if they share half of their union. A found stay that matches none, but
        covers most of a true one shorter than ``min_duration``, counts neither way.
        ``stay_time`` is the share of true time that lies in found stays, and
        ``pure_time`` the converse. A ratio with nothing to count is 0.

    Examples
    --------
    >>> import pandas as pd
    >>> from skts.stays import score_stay_times
    >>> diary = pd.DataFrame({"start": [0, 5000], "end": [3000, 6000]})
    >>> found = pd.DataFrame({"start": [0], "end": [2000]})
    >>> score_stay_times(diary, found).round(2).to_dict()
    {'precision': 1.0, 'recall': 0.5, 'f1': 0.67, 'stay_time': 0.5, 'pure_time': 1.0}
    """
    shortest = to_seconds(min_duration, "min_duration")
    found = read_intervals(found, id_column, time_unit)
    true = read_diary(true, found.id_columns, id_column, time_unit)
    check_clocks(true.starts, found.starts)
    traces = match_traces(true.frame, true.id_columns, found.frame, found.id_columns)
    return score_intervals(
        (traces[0], true.start, true.end), (traces[1], found.start, found.end), shortest
    )


def read_diary(
    diary: Any, ids: list[Any], id_column: Any, time_unit: str | None
) -> Intervals:
    """Read true stays, by the found stays' own ``ids`` if it has those columns."""
    names = getattr(diary, "column_names", getattr(diary, "columns", ()))
    has_ids = ids and {*ids} <= {*names}
    return read_intervals(diary, ids if has_ids else id_column, time_unit)


def check_clocks(true: Times, found: Times) -> None:
    """Refuse to compare times that have a zone, or a date, with times that do not."""

    def clock(times: Times) -> str:
        if (dates := times.dates()) is None:
            return "elapsed times"
        is_local = times.values.dtype.kind == "M" and dates.tz is None
        return "dates with no zone" if is_local else "dates with a zone"

    if len(true.values) and len(found.values) and clock(true) != clock(found):
        raise ValueError(
            f"The true stays have {clock(true)}, and the others {clock(found)}. Put "
            "them on one clock, with pandas.to_datetime or tz_localize."
        )


def match_traces(
    true: pd.DataFrame, true_ids: list[Any], found: pd.DataFrame, found_ids: list[Any]
) -> list[Integers]:
    """Give the traces of two tables the same numbers."""
    if len(true_ids) != len(found_ids):
        traces = [read_ids(*x).by_row() for x in ((true, true_ids), (found, found_ids))]
        if any(trace.any() for trace in traces):
            raise ValueError(
                f"The true stays have the ids {true_ids}, and the others {found_ids}. "
                "Give both the same, or set id_column."
            )
        return traces
    ids = {}
    for k, (a, b) in enumerate(zip(true_ids, found_ids, strict=True)):
        pair = get_column(true, a, "id_column"), get_column(found, b, "id_column")
        ids[k] = pd.concat([*filter(len, pair)] or pair, ignore_index=True)
    both = pd.DataFrame(ids, pd.RangeIndex(len(true) + len(found)), copy=False)
    return np.split(read_ids(both, list(ids)).by_row(), [len(true)])


def score_intervals(
    true: tuple[Integers, Floats, Floats],
    found: tuple[Integers, Floats, Floats],
    shortest: float,
) -> pd.Series:
    """Score stays that are each a trace, a start and an end."""
    # Complex numbers sort by their real part, the trace, and then by time.
    start, end = true[0] + 1j * true[1], true[0] + 1j * true[2]
    first, last = found[0] + 1j * found[1], found[0] + 1j * found[2]
    order = np.argsort(first, kind="stable")
    first, last = first[order], last[order]
    low = np.searchsorted(np.maximum.accumulate(last), start, side="right")
    counts = np.maximum(np.searchsorted(first, end) - low, 0)
    # Each true stay, paired with each found one that may overlap it.
    t = np.repeat(np.arange(len(start)), counts)
    f = np.arange(len(t)) + (low + counts - np.cumsum(counts))[t]

    length, found_length = (end - start).imag, (last - first).imag
    shared = (np.minimum(end[t], last[f]) - np.maximum(start[t], first[f])).imag.clip(0)
    is_long = length >= shortest
    matches = is_long[t] & (2 * shared >= length[t] + found_length[f] - shared)
    is_right, is_excused = np.zeros((2, len(first)), dtype=bool)
    is_right[f[matches]] = True
    is_excused[f[~is_long[t] & (2 * shared > length[t])]] = True
    precision = ratio(is_right.sum(), (is_right | ~is_excused).sum())
    recall = ratio((np.bincount(t[matches]) > 0).sum(), is_long.sum())
    f1 = ratio(2 * precision * recall, precision + recall)
    times = (ratio(shared.sum(), whole.sum()) for whole in (length, found_length))
    return pd.Series([precision, recall, f1, *times], DIARY_METRICS, float)
