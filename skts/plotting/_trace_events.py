"""Traces in the form that the stay plots and the map draw."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skts._input.times import read_time_column, to_seconds
from skts.stays import Traces, find_places, trace_timeline

#: A table as plain columns, on which small steps cost far less than in a frame.
Columns = dict[Any, Any]


class Timeline(NamedTuple):
    """What a classifier makes of some traces.

    Each table has the column ``trace``, a number. Stays, trips and silences have
    ``first`` and ``last``, their ends in seconds.
    """

    #: As from `list_events`: those that were believed, and the others.
    events: Columns
    aside: Columns
    #: With ``place`` and ``role``, and ``held``, the seconds in its silences.
    stays: Columns
    trips: Columns
    places: Columns
    #: The silences that stays hold, and the others; with the ``event`` before each.
    held: Columns
    unobserved: Columns


def list_events(traces: Traces) -> Columns:
    """Return the complete rows by trace and time.

    The columns are the coordinates by number, ``row``, ``trace``, and ``time`` in
    seconds.
    """
    if len(traces.times) == 0:
        raise ValueError("No row of X has both a time and a position.")
    rows, trace = traces.in_order()
    ordered = traces.select(rows)
    time = in_seconds(ordered.times, traces)
    axes = enumerate(ordered.coordinates.values())
    return {"row": rows, "trace": trace, "time": time, **dict(axes)}


def in_seconds(times: Any, traces: Traces) -> Any:
    """Read times that are of the traces' kind."""
    return read_time_column(pd.Series(times), traces.roles.time_unit).seconds()


def select(table: Columns, rows: Any) -> Columns:
    """Return some rows of a table."""
    return {label: column[rows] for label, column in table.items()}


def find_timeline(
    classifier: Any, traces: Traces, most_stays: float = np.inf
) -> Timeline:
    """Find the stays, trips, places and silences of traces."""
    events, roles = list_events(traces), traces.roles
    numbered = dataclasses.replace(traces, ids={"trace": np.arange(len(traces.codes))})
    stays, trips, is_aside = trace_timeline(classifier, numbered)
    if (n_stays := len(stays["stay"])) > most_stays:
        raise ValueError(
            f"X has {n_stays:,} stays, and a map holds {most_stays:,}. "
            "Pass fewer traces."
        )
    units = {"time_unit": roles.time_unit, "units": roles.units}
    visits, found = find_places(
        pd.DataFrame(stays, copy=False), classifier.radius, id_column="trace", **units
    )
    places = {label: column.to_numpy() for label, column in found.items()}
    stays["place"] = visits["place"].to_numpy()
    firsts = places["trace"].searchsorted(stays["trace"])  # of each trace's places
    stays["role"] = places["role"][firsts + stays["place"]]
    for table in stays, trips:
        table["first"] = in_seconds(table["start"], traces)
        table["last"] = in_seconds(table["end"], traces)

    is_aside = is_aside[events["row"]]
    events, aside = select(events, ~is_aside), select(events, is_aside)
    silences = _find_silences(events, stays, to_seconds(classifier.min_duration, ""))
    held = select(silences, is_held := silences["stay"] >= 0)
    stays["held"] = np.bincount(held["stay"], held["last"] - held["first"], n_stays)
    unobserved = select(silences, ~is_held)
    return Timeline(events, aside, stays, trips, places, held, unobserved)


def moments(table: Columns, column: str) -> Any:
    """Pair each time with its trace, as complex numbers, which sort by both."""
    return table["trace"] + 1j * table[column]


def _find_silences(events: Columns, stays: Columns, shortest: float) -> Columns:
    """Cut long intervals at the ends of stays. What a held one leaves is travel."""
    times = moments(events, "time")
    steps = np.diff(times)
    event = np.flatnonzero((steps.real == 0) & (steps.imag > shortest))
    before, after = times[event], times[event + 1]
    starts, ends = (np.append(moments(stays, x), np.inf) for x in ("first", "last"))
    stay = np.searchsorted(ends, before, side="right")
    pieces: list[Any] = [
        (np.maximum(before, starts[k]), np.minimum(after, ends[k]), k, event)
        for k in (stay, np.minimum(stay + 1, len(ends) - 1))  # one ends, one begins
    ]
    is_open = starts[stay] >= after
    pieces.append([x[is_open] for x in (before, after, np.full_like(stay, -1), event)])
    start, end, stay, event = map(np.concatenate, zip(*pieces, strict=True))
    silences = {"first": start.imag, "last": end.imag, "stay": stay, "event": event}
    return select({"trace": events["trace"][event], **silences}, start < end)


def wrap_near(longitudes: Any, middle: Any) -> Any:
    """Shift longitudes by whole turns, so that none jumps at the antimeridian."""
    return longitudes - 360 * np.round((longitudes - middle) / 360)
