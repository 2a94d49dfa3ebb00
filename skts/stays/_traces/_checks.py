"""Refusing traces that could be read, but probably not as the user means."""

import numpy as np

from skts._input.frames import is_unnamed
from skts._input.times import UNIX_SECONDS, as_clock
from skts._utils.types import Floats
from skts.stays._traces._events import Rules
from skts.stays._traces._mixing import IMPOSSIBLE_SPEED, UNLIKELY_SPEED, check_mixing
from skts.stays._traces._positions import ANGLES
from skts.stays._traces._reading import Batch, Traces
from skts.stays._traces._roles import Roles

_SAMPLE_EVENTS, _CLOCK_SAMPLE = 20_000, 1000
_FEWEST_STEPS, _MANY_STEPS = 5, 100
_USUAL_INTERVALS = (0.02, 4000.0)  # seconds, between the reports of a location sensor
_MOST_MINUTES = 20  # between reports that are timed in minutes
_DAY = 23 * 3600.0  # at its shortest
_SMALL_STEP = 0.1  # as metres, finer than any sensor; as degrees, 11 km
_MANY_ENDINGS = 20  # by chance all would be under 60 once in 27,000 times
_TIED = 0.9  # of the events
_SOME_TOO_FAST = 0.05  # of the steps, as wild fixes are
_FEW_DEGREES = 10  # as metres, smaller than any room
_NEAR_ZERO = 0.07  # degrees; as radians too, this is open sea


def check_ids(traces: Traces, given: Roles, fewest_rows: int = 3) -> None:
    """Raise if the column that was taken for the id only numbers the rows."""
    n_rows = len(traces.times)
    if given.id_column == "auto" and len(traces.codes) == n_rows >= fewest_rows:
        raise ValueError(
            f"Column {traces.roles.id_column!r} differs on every row, so it does not "
            "name traces. Set id_column to the column that does, or to None for a "
            "single trace."
        )


def check_batch(traces: Traces, batch: Batch, given: Roles, rules: Rules) -> None:
    """Raise if the events suggest that what ``given`` left open was guessed wrong."""
    if batch.codes[0] == traces.codes[0]:  # one sample speaks for the units of all
        if given.time_column == "auto":
            _check_time_column(traces, batch, rules)
        if given.units is None:
            is_angles = traces.roles.units in ANGLES
            (_check_degrees if is_angles else _check_metres)(traces, batch, rules)
        is_open = given.time_unit is None and not is_unnamed(traces.frame)
        is_elapsed = traces.ticks[0] < UNIX_SECONDS[0]
        if is_open and is_elapsed and traces.roles.time_unit == "s":
            _check_seconds(traces, batch, rules)
    if given.id_column == "auto":
        check_mixing(traces, batch, rules)


def _steps(batch: Batch, values: Floats) -> Floats:
    """Return the changes from one event to the next within a sample of the traces."""
    changes, starts = np.diff(values[:_SAMPLE_EVENTS], axis=0), batch.bounds[1:]
    is_within = np.ones(len(changes), dtype=bool)
    is_within[starts[starts <= len(changes)] - 1] = False
    return changes.compress(is_within, axis=0)


def _check_time_column(traces: Traces, batch: Batch, rules: Rules) -> None:
    time = batch.events.time[:_SAMPLE_EVENTS]
    # Counted against all events, so that many traces of a few events pass.
    if batch.ties.searchsorted(len(time)) < max(_TIED * len(time), _MANY_STEPS):
        return
    positive = (intervals := _steps(batch, time))[intervals > 0]
    # A fast logger with a clock in whole seconds has ties too, but its clock runs on.
    may_be_ids = is_unnamed(traces.frame) and time.max() < rules.min_duration
    if may_be_ids or (positive >= _DAY).all():
        raise ValueError(
            f"Nearly all events share their value in column {traces.times.name!r} with "
            "others, as if it held ids, or dates without the time of day. Set "
            "time_column to the column of times."
        )


def _check_degrees(traces: Traces, batch: Batch, rules: Rules) -> None:
    labels, (time, position, _) = traces.roles.position_columns, batch.events
    lat, lon = (values[:_SAMPLE_EVENTS] for values in traces.coordinates.values())
    has_crs = len(labels) == 1
    if has_crs or np.abs(lat).max() > np.pi / 2 or np.abs(lon).max() > 2 * np.pi:
        return
    steps = np.degrees(_lengths(_steps(batch, position)))
    too_fast = steps > IMPOSSIBLE_SPEED * _steps(batch, time)
    is_off_zero = np.median(np.hypot(lat, lon)) > _NEAR_ZERO
    if steps.any() and is_off_zero and too_fast.mean() < _SOME_TOO_FAST:
        raise ValueError(
            f"Columns {labels} look like radians: as degrees, they lie in the "
            "Gulf of Guinea. Set units='radians' or units='degrees'."
        )


def _check_metres(traces: Traces, batch: Batch, rules: Rules) -> None:
    time, position, _ = batch.events
    if position.shape[1] not in (2, 3) or time.max() < rules.min_duration:
        return
    axes = position.T[:2]  # without the altitude
    steps = np.sqrt(sum(_steps(batch, axis) ** 2 for axis in axes))
    n_moves = np.count_nonzero(steps)
    creeps = np.count_nonzero(steps >= _SMALL_STEP) < n_moves / 2
    sizes = [np.abs(axis[:_SAMPLE_EVENTS]).max() for axis in axes]
    may_be_degrees = n_moves > 0 and min(sizes) <= 90 and max(sizes) <= 360
    if not (creeps or may_be_degrees):
        return
    low, high = (f.reduceat(axes, batch.bounds[:-1], 1) for f in (np.fmin, np.fmax))
    extent = np.median((high - low).max(axis=0))
    # A flight covers many degrees, but still in small steps.
    if (creeps or extent < _FEW_DEGREES) if may_be_degrees else extent < rules.radius:
        raise ValueError(
            f"Columns {traces.roles.position_columns} look like degrees, radians or "
            "km, and read as metres they would all be one stay. Set units='degrees' "
            "(latitude first, unless they are called x and y), 'radians', 'km' or "
            "'metres'."
        )


def _check_seconds(traces: Traces, batch: Batch, rules: Rules) -> None:
    intervals, moves = (_steps(batch, values) for values in batch.events[:2])
    positive = intervals[intervals > 0]
    if len(positive) < _FEWEST_STEPS:
        return
    usual = np.median(positive)
    if _skips_as_clocks_do(traces.ticks[:_CLOCK_SAMPLE]):
        raise ValueError(
            f"The times in column {traces.times.name!r} look like the digits of a "
            "clock, such as 133005. List a column of dates before it in time_column, "
            "or set time_unit='s' if they are seconds."
        )
    if usual < _USUAL_INTERVALS[0]:
        problem = "are too close together, as if they count days or hours"
    elif usual > _USUAL_INTERVALS[1] and len(positive) >= _MANY_STEPS:
        problem = "are hours apart"
    elif usual <= _MOST_MINUTES and _races(intervals, moves, rules.radius):
        problem = "make most travel faster than a car, as if they count minutes"
    else:
        return
    raise ValueError(
        f"Read as seconds, the times in column {traces.times.name!r} {problem}. Set "
        "time_unit to 'D', 'h', 'min', 'ms', 'us' or 'ns', or to 's' if that is right."
    )


def _skips_as_clocks_do(ticks: Floats) -> bool:
    """Tell whether the last two digits stay under 60, from hundred to hundred."""
    if as_clock(ticks) is None:
        return False
    hundreds, rest = (len(np.unique(part)) for part in np.divmod(ticks // 1, 100))
    return hundreds >= _FEWEST_STEPS and rest >= _MANY_ENDINGS


def _races(intervals: Floats, moves: Floats, radius: float) -> bool:
    """Judge speed between the medians of blocks, which noise and wild fixes spare."""
    # Ten seconds, in which no noise passes for such a speed, or ten blocks at least.
    size = max(_FEWEST_STEPS, int(min(10 / intervals.mean(), len(moves) / 10)))
    path = np.cumsum(np.column_stack([intervals, moves]), axis=0)
    blocks = path[: len(path) // size * size].reshape(-1, size, path.shape[1])
    path = np.median(blocks, axis=1)
    legs = np.diff(np.median([path[:-2], path[1:-1], path[2:]], axis=0), axis=0)
    seconds, metres = legs[:, 0], _lengths(legs[:, 1:])
    metres[metres < radius / 2] = 0
    raced = metres[metres > UNLIKELY_SPEED * seconds].sum()
    return bool(raced > max(metres.sum() / 2, 2 * radius))


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
