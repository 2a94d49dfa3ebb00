"""The one reader of traces: checked once, then sorted batch by batch."""

import dataclasses
import itertools
import warnings
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from skts._input.frames import as_frame
from skts._input.ids import read_ids
from skts._input.numbers import read_numbers
from skts._input.roles import as_labels, get_column
from skts._input.times import check_clock_changes, read_times
from skts._utils.jit import read_only
from skts._utils.memory import check_memory
from skts._utils.types import Floats, Integers
from skts.stays._traces._events import Events, Rules, find_jumps
from skts.stays._traces._ordering import (
    break_ties,
    group_rows,
    measure_times,
    scatter,
    sort_by_time,
)
from skts.stays._traces._positions import (
    ANGLES,
    from_metres,
    read_coordinates,
    to_metres,
)
from skts.stays._traces._roles import Roles, find_roles

Rows = slice | Integers

_BATCH_EVENTS = 2**17  # small enough to stay in the processor's cache


class Batch(NamedTuple):
    """Some whole traces, ready for the kernels."""

    events: Events
    #: For each event, its place among the complete rows.
    rows: Rows
    #: Where each trace starts among the events, and where the last one stops.
    bounds: Integers
    #: For each trace, its place in `Traces.ids`.
    codes: Integers
    #: In metres for each event, if a column gives it.
    accuracy: Floats | None
    #: The events whose time the next one has, and those of `find_jumps`.
    ties: Integers
    jumps: Integers

    def trace_of(self, events: Integers) -> Integers:
        """Return the trace, counted within the batch, that holds each event."""
        return np.searchsorted(self.bounds, events, side="right") - 1


@dataclasses.dataclass(frozen=True)
class Traces:
    """The complete rows of a table, grouped by trace."""

    frame: pd.DataFrame
    roles: Roles
    #: The input's row for each complete row, or None if all are complete.
    kept: Integers | None
    #: Of each complete row, as in the input.
    times: pd.Series
    #: The complete rows in groups, or None if they came so and were not copied.
    order: Integers | None
    #: Where each trace starts in that order, and where the last one stops.
    bounds: Integers
    #: For each column of ids, its value for each trace, sorted.
    ids: dict[Hashable, Any]
    #: Each trace's place among the ids.
    codes: Integers
    #: These three are in that order too.
    ticks: Any
    coordinates: dict[Hashable, Floats]
    accuracy: Floats | None
    ticks_per_second: float

    @property
    def n_dimensions(self) -> int:
        """The width of ``Events.position``."""
        return len(self.coordinates) + (self.roles.units in ANGLES)

    def warn_of_blanks(self) -> None:
        """Count the rows that are not complete, if there are any."""
        if n_blank := len(self.frame) - len(self.times):
            warnings.warn(
                f"{n_blank} of {len(self.frame)} rows have no time, position or id. "
                "They take no part and are labelled as travel.",
                stacklevel=4,
            )

    def without_events(self) -> "Traces":
        """Return traces whose results have the same columns and types, and no rows."""
        return dataclasses.replace(self, bounds=self.bounds[:1])

    def input_rows(self, rows: Rows) -> Rows:
        """Map places among the complete rows to rows of the input."""
        return rows if self.kept is None else self.kept[rows]

    def in_order(self) -> tuple[Integers, Integers]:
        """Return the input's complete rows by trace and time, and each one's trace."""
        order = sort_by_time(self.ticks, self.bounds)
        rows = self.input_rows(order if self.order is None else self.order[order])
        return np.asarray(rows), np.repeat(self.codes, np.diff(self.bounds))

    def select(self, rows: Integers) -> "Traces":
        """Read only some rows of the input, in the same way."""
        return read_roles(self.frame.iloc[rows], self.roles)

    def to_input_units(self, metres: Floats) -> dict[Hashable, Floats]:
        """Turn positions that the kernels use into columns of a result."""
        axes = from_metres(metres, self.roles.units)
        return dict(zip(self.coordinates, axes, strict=True))

    def batch_slices(self) -> list[slice]:
        """Split the traces into runs of about equal numbers of events."""
        marks = [*range(0, self.bounds[-1], _BATCH_EVENTS), self.bounds[-1]]
        cuts = np.unique(np.searchsorted(self.bounds, marks))
        return [slice(*pair) for pair in itertools.pairwise(cuts)]

    def batch(self, traces: slice, rules: Rules) -> Batch:
        """Sort some traces, and convert them to seconds and metres."""
        bounds = self.bounds[traces.start : traces.stop + 1]
        rows: Rows = slice(bounds[0], bounds[-1])
        bounds = bounds - bounds[0]
        time, joined = np.empty(bounds[-1]), np.empty(bounds[-1], dtype=bool)
        clock = (bounds, float(self.ticks_per_second), rules.max_gap, time, joined)
        if not measure_times(read_only(self.ticks[rows]), *clock):
            rows = pick_rows(rows, sort_by_time(self.ticks[rows], bounds))
            measure_times(read_only(self.ticks[rows]), *clock)
        coordinates = [values[rows] for values in self.coordinates.values()]
        events = Events(time, to_metres(coordinates, self.roles.units), joined)
        accuracy = None if self.accuracy is None else self.accuracy[rows].copy()
        ties, jumps = break_ties(events, accuracy), find_jumps(events, rules)
        rows = rows if self.order is None else self.order[rows]
        return Batch(events, rows, bounds, self.codes[traces], accuracy, ties, jumps)


def as_table(X: Any, estimator: Any) -> pd.DataFrame:
    """View a table, or an array of numbers, as a frame."""
    is_objects = isinstance(X, np.ndarray) and X.dtype == object
    return as_frame(X.astype(float) if is_objects else X, estimator)


def read_traces(X: Any, classifier: Any) -> Traces:
    """Read a table or an array as a stay classifier does, fitted or not."""
    frame = as_table(X, classifier)
    return read_roles(frame, find_roles(frame, classifier))


def read_roles(frame: pd.DataFrame, roles: Roles) -> Traces:
    """Read the columns that have been found."""
    labels = as_labels(roles.time_column)
    times = read_times(frame, labels, roles.time_unit, roles.date_order)
    axes = roles.position_columns
    coordinates, has_blanks = read_coordinates(frame, axes, roles.units)
    ids = read_ids(frame, as_labels(roles.id_column))
    check_clock_changes(times, ids.of)
    ticks, per_second = times.ticks()
    columns = [ticks, *coordinates.values()]
    if roles.accuracy_column is not None:
        columns += [_read_accuracy(frame, roles.accuracy_column)]

    kept, values = None, times.values
    if has_blanks or pd.isna(values.array).any() or ids.series.min() < 0:
        is_blank = np.any([*map(pd.isna, [values, *coordinates.values()])], axis=0)
        kept = np.flatnonzero(~is_blank & (ids.by_row() >= 0))
        values, columns = values.take(kept), [column[kept] for column in columns]
        ids = read_ids(frame, list(ids.names), kept)
    codes, bounds, places = group_rows(ids)
    order = None
    if places is not None:
        order, *columns = scatter(columns, places)
    check_memory(
        np.diff(bounds).max() * (100 + 32 * (len(coordinates) + 1)),
        "Finding the stays of the longest trace",
        "Split it in time, at a long silence or a journey.",
    )
    return Traces(
        frame=frame,
        roles=roles._replace(
            time_unit=None if values.dtype.kind in "Mm" else times.unit,
            date_order=times.date_order,
        ),
        kept=kept,
        times=values,
        order=order,
        bounds=bounds,
        ids=ids.names,
        codes=codes,
        ticks=columns[0],
        coordinates=dict(zip(coordinates, columns[1:], strict=False)),
        accuracy=None if roles.accuracy_column is None else columns[-1],
        ticks_per_second=per_second,
    )


def _read_accuracy(frame: pd.DataFrame, label: Hashable) -> Floats:
    column = get_column(frame, label, "accuracy_column")
    try:
        return read_numbers(column)
    except ValueError as error:
        raise ValueError(f"{error} Set accuracy_column=None to ignore it.") from None


def pick_rows(rows: Rows, index: Integers) -> Integers:
    """Index into rows that may be given as a slice."""
    return rows.start + index if isinstance(rows, slice) else rows[index]
