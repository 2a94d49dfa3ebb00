"""The trips between, before and after the stays of a trace."""

from typing import NamedTuple

import numpy as np

from skts._utils.jit import kernel
from skts._utils.types import Flags, Floats, Integers
from skts.stays._detection._steps import Found
from skts.stays._summary import Columns, join_batches, times_after
from skts.stays._traces._events import Events, distance
from skts.stays._traces._reading import Batch, Traces, pick_rows


class Trips(NamedTuple):
    """The trips of one batch, an entry each."""

    code: Integers
    origin: Integers
    destination: Integers
    #: The events next to the start and the end, and the seconds from each to it.
    first_row: Integers
    last_row: Integers
    to_start: Floats
    to_end: Floats
    seconds: Floats
    length: Floats
    unobserved: Floats


def describe_trips(batch: Batch, found: Found, silence: float) -> Trips:
    """Measure what the stays leave; an interval above ``silence`` is unobserved."""
    time, heads, tails = batch.events.time, batch.bounds[:-1], batch.bounds[1:] - 1
    places = np.searchsorted(found.spans[:, 0], batch.bounds)  # each trace's stays
    trace = np.repeat(np.arange(len(heads)), np.diff(places) + 1)
    destination = np.arange(len(trace)) - trace - places[trace]
    origin = destination - 1
    destination[places[1:] + np.arange(len(heads))] = -1

    first, last = heads[trace], tails[trace]
    first[origin >= 0] = found.spans[:, 1] - 1
    last[destination >= 0] = found.spans[:, 0]
    start, end = time[first], time[last]
    start[origin >= 0], end[destination >= 0] = found.end, found.start
    length, unobserved = np.zeros((2, len(trace)))
    limits = np.column_stack([heads[trace], first, last, tails[trace]])
    _follow(
        batch.events, found.is_aside, limits, start, end, silence, length, unobserved
    )
    trips = Trips(
        code=batch.codes[trace],
        origin=origin,
        destination=destination,
        first_row=pick_rows(batch.rows, first),
        last_row=pick_rows(batch.rows, last),
        to_start=start - time[first],
        to_end=end - time[last],
        seconds=end - start,
        length=length,
        unobserved=unobserved,
    )
    # A trace that begins or ends in a stay has no trip there.
    is_trip = (start < end) | (np.minimum(origin, destination) >= 0)
    return Trips(*(field[is_trip] for field in trips))


@kernel
def _follow(
    events: Events,
    is_aside: Flags,
    limits: Integers,
    start: Floats,
    end: Floats,
    silence: float,
    length: Floats,
    unobserved: Floats,
) -> None:
    """Add up each trip's steps and silences, over the fixes that were believed."""
    time, position, _ = events
    for trip in range(len(start)):
        head, first, last, tail = limits[trip]
        while is_aside[first] and first > head:
            first -= 1
        while is_aside[last] and last < tail:
            last += 1
        previous, seen = -1, start[trip]
        for i in range(first, last + 1):
            if not is_aside[i]:
                if previous >= 0:
                    length[trip] += distance(position, i, previous)
                previous = i
            if not is_aside[i] or i == last:
                now = min(max(time[i], seen), end[trip])
                unobserved[trip] += (now - seen) * (now - seen > silence)
                seen = now


def tabulate_trips(traces: Traces, batches: list[Trips]) -> Columns:
    """Join the batches into one table in the input's terms, sorted by id and time."""
    batches = batches or [Trips._make([np.empty(0, np.intp)] * 5 + [np.empty(0)] * 5)]
    trips = join_batches(batches)
    start = times_after(traces, trips.first_row, trips.to_start)
    end = times_after(traces, trips.last_row, trips.to_end)
    duration, unobserved = trips.seconds, trips.unobserved
    if start.dtype.kind in "Mm":
        duration = end - start
        ticks = np.rint(unobserved * traces.ticks_per_second).astype(duration.dtype)
        unobserved = np.minimum(ticks, duration.to_numpy())  # both were rounded
    return {
        **{label: ids.take(trips.code) for label, ids in traces.ids.items()},
        "start": start,
        "end": end,
        "duration": duration,
        "origin": trips.origin,
        "destination": trips.destination,
        "length": trips.length,
        "unobserved": unobserved,
    }
