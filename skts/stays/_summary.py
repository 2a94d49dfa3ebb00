"""From spans of events to stay numbers and the table of stays."""

from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np

from skts._input.times import SECONDS_PER_UNIT
from skts._utils.types import Floats, Integers
from skts.stays._detection._steps import Found
from skts.stays._traces._reading import Batch, Traces, pick_rows

Columns = dict[Hashable, Any]


class Stays(NamedTuple):
    """The stays of one batch, an entry each."""

    code: Integers
    number: Integers
    first_row: Integers
    last_row: Integers
    #: Seconds from the first event to the start, and from the last one to the end.
    to_start: Floats
    to_end: Floats
    centre: Floats
    spread: Floats
    n_events: Integers
    n_inside: Integers


def label_events(batch: Batch, spans: Integers) -> Integers:
    """Return each event's stay number, or -1."""
    values = np.full(2 * len(spans) + 1, -1)
    values[1::2] = _number(batch.trace_of(spans[:, 0]))
    return np.repeat(values, np.diff(spans.ravel(), prepend=0, append=batch.bounds[-1]))


def describe_stays(batch: Batch, found: Found, radius: float) -> Stays:
    """Measure each stay."""
    first, last = found.spans[:, 0], found.spans[:, 1] - 1
    trace = batch.trace_of(first)
    boxes = found.measure(radius)
    return Stays(
        code=batch.codes[trace],
        number=_number(trace),
        first_row=pick_rows(batch.rows, first),
        last_row=pick_rows(batch.rows, last),
        to_start=found.start - batch.events.time[first],
        to_end=found.end - batch.events.time[last],
        centre=boxes.centre,
        spread=np.sqrt(boxes.variance),
        n_events=last - first + 1,
        n_inside=boxes.n_inside,
    )


def tabulate_stays(traces: Traces, batches: list[Stays]) -> Columns:
    """Join the batches into one table in the input's terms, sorted by id and time."""
    if not batches:
        ints, floats = np.empty(0, np.intp), np.empty(0)
        centre = np.empty((0, traces.n_dimensions))
        where, when = (ints, ints, ints, ints), (floats, floats)
        batches = [Stays(*where, *when, centre, floats, ints, ints)]
    stays = join_batches(batches)
    start = times_after(traces, stays.first_row, stays.to_start)
    end = times_after(traces, stays.last_row, stays.to_end)
    duration = end - start
    if duration.dtype.kind != "m":
        duration = duration * float(SECONDS_PER_UNIT[traces.roles.time_unit or "s"])
    return {
        **{label: ids.take(stays.code) for label, ids in traces.ids.items()},
        "stay": stays.number,
        "start": start,
        "end": end,
        "duration": duration,
        **traces.to_input_units(stays.centre),
        "spread": stays.spread,
        "n_events": stays.n_events,
        "n_outliers": stays.n_events - stays.n_inside,
    }


def join_batches(batches: list[Any]) -> Any:
    """Join the stays or the trips of batches, and sort them by their trace's code."""
    fields = [np.concatenate(field) for field in zip(*batches, strict=True)]
    order = np.argsort(fields[0], kind="stable")
    return batches[0]._make(field.take(order, axis=0) for field in fields)


def times_after(traces: Traces, rows: Integers, seconds: Floats) -> Any:
    """Return the moments so long after some events, in the input's kind of time."""
    times = traces.times.array.take(rows)
    if not seconds.any():
        return times
    unit = times.unit if times.dtype.kind in "Mm" else traces.roles.time_unit
    ticks = seconds.round(6) / SECONDS_PER_UNIT[unit or "s"]
    if times.dtype.kind == "f":
        return times + ticks
    # Towards the event, so that a coarse clock never reaches the next one.
    ticks = ticks.round(3).astype(np.int64)
    return times + (ticks.view(f"m8[{unit}]") if times.dtype.kind in "Mm" else ticks)


def _number(trace: Integers) -> Integers:
    """Count from 0 within each run of a sorted array."""
    return np.arange(len(trace)) - np.searchsorted(trace, trace)
