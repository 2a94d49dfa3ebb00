"""Stays drawn against time."""

from collections.abc import Hashable
from typing import Any

import matplotlib.dates
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch
from numpy.typing import ArrayLike

from skts._input.times import SECONDS_PER_UNIT
from skts.plotting._trace_events import (
    Timeline,
    find_timeline,
    in_seconds,
    list_events,
    wrap_near,
)
from skts.stays import METRES_PER_UNIT, Traces, read_traces, trace_timeline

_METRES_PER_DEGREE = 111_320
_MOST_LABELS = 40  # more would overlap
_Style = dict[str, Any]
_HELD: _Style = {"facecolor": "none", "edgecolor": "0.4", "hatch": "//////", "lw": 0}
_TRIP: _Style = {"facecolor": "C2"}
_UNOBSERVED: _Style = {"facecolor": "0.8"}
_PLACE_NAME: _Style = {"size": "small", "ha": "center", "va": "top", "rotation": 90}
_LEGEND: _Style = {
    **{"loc": "lower right", "bbox_to_anchor": (1, 1), "borderaxespad": 0},
    **{"ncols": 3, "frameon": False, "fontsize": "small"},
}


def plot_stays(
    classifier: Any, X: Any, *, trace_id: Hashable = None, ax: Axes | None = None
) -> Axes:
    """Plot a trace's position against time, with a box around each stay.

    A box reaches ``radius`` either side of its centre. Longitude, or the first
    coordinate, is on the left axis, and latitude or the second on a twin axis.
    Its place is named above it. A strip below shows the trips, their unobserved parts,
    and the silences that stays hold. Fixes that were set aside are grey, and may lie
    outside the view.

    Parameters
    ----------
    classifier : fitted stay classifier
        Finds the stays.
    X : DataFrame or array-like of shape (n_events, 1 + n_dimensions)
        A row per event.
    trace_id : hashable, default=None
        The trace to draw, if there are several. By default, the first by id.
    ax : matplotlib Axes, default=None
        Where to draw. By default, a new figure.

    Returns
    -------
    ax : matplotlib Axes
        The axes of the first coordinate.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.plotting import plot_stays
    >>> from skts.stays import QuickBoxClassifier
    >>> trace = make_traces(random_state=0)
    >>> plot_stays(QuickBoxClassifier().fit(trace), trace).get_ylabel()
    'longitude'
    """
    traces, _, ax = _prepare(classifier, X, trace_id, ax)
    timeline, names = find_timeline(classifier, traces), list(traces.coordinates)
    stays, fixes = timeline.stays, (timeline.events, timeline.aside)
    start, end = _on_axis([stays["first"], stays["last"]], traces)
    is_degrees = traces.roles.units in ("degrees", "radians")
    for order, axis in enumerate([1, 0] if is_degrees else range(len(names))[:2]):
        name, centre = names[axis], stays[names[axis]]
        values = [some[axis] for some in fixes]
        if is_degrees:
            name = ("latitude", "longitude")[axis]
            reach = classifier.radius / _METRES_PER_DEGREE
        else:
            reach = classifier.radius / METRES_PER_UNIT[traces.roles.units or "m"]
        if is_degrees and axis == 1:
            reach /= np.cos(np.radians(np.median(traces.coordinates["lat"])))
            middle = np.concatenate(values)[0]
            centre, *values = (wrap_near(v, middle) for v in (centre, *values))

        side, colour = ax.twinx() if order else ax, f"C{order}"
        for some, shown, shade in zip(fixes, values, (colour, "0.7"), strict=True):
            time = _on_axis(some["time"], traces)
            side.plot(time, shown, ".", markersize=2.5, color=shade)
        style: _Style = {
            "align": "edge",
            "facecolor": (colour, 0.15),
            "edgecolor": colour,
        }
        side.bar(start, 2 * reach, end - start, centre - reach, **style)
        path = values[0] if len(values[0]) else values[1]
        margin = 1.5 * reach + 0.1 * np.ptp(path)
        side.set_ylim(path.min() - margin, path.max() + 2 * margin)
        side.set_ylabel(str(name), color=colour, parse_math=False)
        side.ticklabel_format(axis="y", useOffset=False)
    _annotate(ax, timeline, traces)
    return ax


def _annotate(ax: Axes, timeline: Timeline, traces: Traces) -> None:
    """Draw the held silences, the trips and the places, and a legend of them."""
    by_time = ax.get_xaxis_transform()  # heights are shares of the axes
    keys, stays = [], timeline.stays
    for label, spans, style in (
        ("held silence", timeline.held, _HELD),
        ("trip", timeline.trips, _TRIP),
        ("unobserved", timeline.unobserved, _UNOBSERVED),
    ):
        start, end = _on_axis([spans["first"], spans["last"]], traces)
        if len(start):
            bars = np.c_[start, end - start]
            ax.broken_barh(bars, (0, 0.03), transform=by_time, **style)
            keys.append(Patch(label=label, **style))
    if keys:
        ax.legend(handles=keys, **_LEGEND)
    if len(stays["place"]) <= _MOST_LABELS:
        middles = _on_axis((stays["first"] + stays["last"]) / 2, traces)
        for x, place, role in zip(middles, stays["place"], stays["role"], strict=True):
            name = f"place {place}" if pd.isna(role) else role
            ax.text(x, 0.98, name, transform=by_time, **_PLACE_NAME)


def plot_stay_agreement(
    classifier: Any,
    X: Any,
    true: ArrayLike,
    *,
    trace_id: Hashable = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a trace's predicted stays below its true ones, as bars along time.

    Parameters
    ----------
    classifier : fitted stay classifier
        Finds the stays.
    X : DataFrame or array-like of shape (n_events, 1 + n_dimensions)
        A row per event.
    true : array-like of shape (n_events,)
        The true stay number of each row of ``X``, negative for travel.
    trace_id : hashable, default=None
        The trace to draw, if there are several. By default, the first by id.
    ax : matplotlib Axes, default=None
        Where to draw. By default, a new figure.

    Returns
    -------
    ax : matplotlib Axes
        The axes drawn on.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.plotting import plot_stay_agreement
    >>> from skts.stays import QuickBoxClassifier
    >>> trace = make_traces(stays=3, random_state=0)
    >>> ax = plot_stay_agreement(QuickBoxClassifier().fit(trace), trace, trace["stay"])
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['true (3)', 'predicted (3)']
    """
    numbers = np.asarray(true)
    if numbers.shape != (len(X),) or numbers.dtype.kind not in "iuf":
        raise ValueError("true must hold a stay number, or -1, for each row of X.")
    traces, rows, ax = _prepare(classifier, X, trace_id, ax)
    events, stays = list_events(traces), trace_timeline(classifier, traces)[0]
    numbers = numbers[rows[events["row"]]]
    truth = pd.Series(events["time"][numbers >= 0]).groupby(numbers[numbers >= 0])
    found = [in_seconds(stays[end], traces) for end in ("start", "end")]
    rows = {"true": [truth.min(), truth.max()], "predicted": found}
    for row, spans in enumerate(rows.values()):
        start, end = _on_axis(spans, traces)
        # The outline shows where two stays touch.
        ax.barh(row, end - start, 0.6, start, color=f"C{2 - 2 * row}", edgecolor="k")
    ax.set_yticks([0, 1], [f"{name} ({len(ends[0])})" for name, ends in rows.items()])
    ax.set_ylim(1.5, -0.5)
    return ax


def _prepare(
    classifier: Any, X: Any, trace_id: Hashable, ax: Axes | None
) -> tuple[Traces, Any, Axes]:
    """Return one trace, its rows in X, and axes whose time is labelled for it."""
    traces = read_traces(X, classifier)
    rows, trace = traces.in_order()
    names = [
        ids if len(ids) > 1 else ids[0]
        for ids in zip(*traces.ids.values(), strict=True)
    ]
    if not len(rows):
        raise ValueError("No row of X has both a time and a position.")
    if trace_id is not None and trace_id not in names:
        raise ValueError(f"X has no trace with the id {trace_id!r}.")
    code = 0 if trace_id is None else names.index(trace_id)

    if ax is None:
        _, ax = plt.subplots(figsize=(9, 4), layout="constrained")
    ax.set_xlabel("time")
    if traces.times.dtype.kind == "M":
        zone = traces.times.dt.tz
        locator = matplotlib.dates.AutoDateLocator(tz=zone)
        ax.xaxis.set_major_locator(locator)
        ax.xaxis.set_major_formatter(
            matplotlib.dates.ConciseDateFormatter(locator, zone)
        )
    if names:
        ax.set_title(f"trace {names[code]}", parse_math=False)
    rows = rows[trace == code]
    return traces.select(rows), rows, ax


def _on_axis(seconds: Any, traces: Traces) -> Any:
    """Turn seconds into matplotlib's dates, or back into the input's numbers."""
    if traces.times.dtype.kind == "M":
        epoch = matplotlib.dates.date2num(np.datetime64(0, "s"))
        return np.asarray(seconds) / matplotlib.dates.SEC_PER_DAY + epoch
    return np.asarray(seconds) / SECONDS_PER_UNIT[traces.roles.time_unit or "s"]
