"""The signs that a trace holds several devices: its jumps, its ties and its rows."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd

from skts._input.mixing import FEWEST_SIGNS, spare_columns, splitting_column
from skts._input.roles import as_labels, get_column
from skts._utils.jit import helper, kernel, read_only
from skts._utils.types import Flags, Floats, Integers
from skts.stays._traces._earth import EQUATORIAL_RADIUS
from skts.stays._traces._events import (
    JUMP,
    LEAST_LEAP,
    Events,
    Rules,
    distance2,
    fastest_speed,
)
from skts.stays._traces._positions import read_coordinates, to_metres
from skts.stays._traces._reading import Batch, Traces, pick_rows

#: Metres a second: faster than a car, and faster than an airliner.
UNLIKELY_SPEED, IMPOSSIBLE_SPEED = 50.0, 400.0

_SLOWEST_BOUNCE = 3600.0  # seconds; a device may well go to and fro more slowly
_MOST_WILD = 0.45  # of a trace's steps; real phones that flip to a mast have far fewer
_ENOUGH_TURNS = 40
_FEW, _MANY = 4, 32  # jumps, within which each of so many devices has its turn again
_NEAR = 0.25  # of a jump's length, from where an earlier one left
_MARGIN = 60  # events; a second device goes on, and a chance pattern does not
# In a table of more events, so many jumps with no sign excuse so many further events.
_FULLY_SCANNED, _PROBE, _SKIP = 10_000, 24, 200


class _Signs(NamedTuple):
    """What `_scan_jumps` fills in."""

    #: For each trace, the steps that no one device makes.
    n_wild: Floats
    #: For each jump, whether it is impossible, and yet no jump back follows at once.
    is_leap: Flags
    #: Room for the events that jumps left.
    left: Integers


def check_mixing(traces: Traces, batch: Batch, rules: Rules) -> None:
    """Raise if another column tells devices apart, or no one device could move so."""
    events, bounds, jumps = batch.events, batch.bounds, batch.jumps
    signs = _Signs(np.zeros(len(batch.codes)), np.zeros(len(jumps), bool), jumps.copy())
    accuracy = read_only(events.time[:0] if batch.accuracy is None else batch.accuracy)
    skip = _SKIP * (len(traces.times) > _FULLY_SCANNED)
    first, stop = _scan_jumps(events, accuracy, bounds, jumps, skip, signs)
    label = None
    if first < stop:
        turns = jumps[(first < jumps) & (jumps < stop)] - 1
        label = _device_column(traces, batch, turns, min(rules.radius, JUMP))
    if label is None and batch.codes[0] == traces.codes[0]:
        label = _companion_column(traces, batch)
    if label is None and signs.is_leap.any():
        label = _successor_column(traces, batch, jumps[signs.is_leap])
    most_wild = np.maximum(_MOST_WILD * (bounds[1:] - bounds[:-1]), FEWEST_SIGNS)
    if label is None and (signs.n_wild < most_wild).all():
        return
    ids = traces.roles.id_column
    both = [*as_labels(ids), label] if as_labels(ids) else label
    remedy = "" if label is None else f" (id_column={both!r}, it seems)"
    raise ValueError(
        "A trace overlaps itself, goes to and fro, or is impossibly fast, as when "
        f"several devices are mixed. Set id_column to what tells them apart{remedy}, "
        f"or to {ids!r} if they are one."
    )


def _companion_column(traces: Traces, batch: Batch) -> Hashable | None:
    """Find devices that were carried together, by their times or their rows' order."""
    time, _, joined = batch.events
    if len(batch.ties) > _MOST_WILD * len(time):
        return _device_column(traces, batch, batch.ties[:_ENOUGH_TURNS], np.inf)
    if isinstance(batch.rows, slice):
        return None
    ticks = traces.ticks[: len(time)]
    n_files = np.count_nonzero(ticks[1:] < ticks[:-1])  # each starts the clock again
    if n_files > len(time) / FEWEST_SIGNS:
        return None
    turns = np.flatnonzero((np.diff(batch.rows) < 0) & joined[1:])
    return _device_column(traces, batch, turns[:_ENOUGH_TURNS], None)


def _successor_column(traces: Traces, batch: Batch, leaps: Integers) -> Hashable | None:
    """Find devices that follow one another, by the impossible jump to each new one."""
    rows = _input_rows(traces, batch, np.concatenate([leaps - 1, leaps]))
    for label, column in spare_columns(traces.frame, traces.roles.labels()):
        if column.dtype.kind not in "iuOU":
            continue
        before, after = pd.factorize(column.take(rows))[0].reshape(2, -1)
        for leap in leaps[before != after][:1]:
            events = _whole_trace(batch, leap)
            codes, names = pd.factorize(column.take(_input_rows(traces, batch, events)))
            firsts = events[1:][np.diff(codes) != 0]
            never_return = len(firsts) < min(len(names), len(events) / _MARGIN)
            if never_return and np.isin(firsts, leaps).mean() >= 0.5:
                return label
    return None


def _device_column(
    traces: Traces, batch: Batch, steps: Integers, noise: float | None
) -> Hashable | None:
    """Return the spare column that splits the ends of some steps into devices, if any.

    They differ in position beyond ``noise``, or with None in where their rows lie.
    """
    if len(steps) < FEWEST_SIGNS:
        return None
    events, roles = np.union1d(steps, steps + 1), traces.roles
    rows, trace = _input_rows(traces, batch, events), batch.trace_of(events)
    sample = traces.frame.iloc[rows]
    if not (spare := dict(spare_columns(sample, roles.labels()))):
        return None
    if noise is None:
        places = np.c_[rows].astype(float)
        return splitting_column(
            places, events.astype(float), trace, spare, FEWEST_SIGNS
        )
    # Events of one time have swapped positions, so read those from the rows again.
    coordinates, _ = read_coordinates(sample, roles.position_columns, roles.units)
    position = to_metres(coordinates.values(), roles.units)
    label = splitting_column(position, batch.events.time[events], trace, spare, noise)
    if label is None:
        return None
    # Masts take turns as well, but each of them has a single position.
    events = _whole_trace(batch, events[0])
    names = get_column(traces.frame, label, "").take(_input_rows(traces, batch, events))
    n_positions = len(np.unique(batch.events.position[events], axis=0))
    return None if 2 < n_positions <= names.nunique(dropna=False) else label


def _input_rows(traces: Traces, batch: Batch, events: Integers) -> Integers:
    return np.asarray(traces.input_rows(pick_rows(batch.rows, events)))


def _whole_trace(batch: Batch, event: Integers) -> Integers:
    trace = int(batch.trace_of(event))
    return np.arange(batch.bounds[trace], batch.bounds[trace + 1])


@kernel
def _scan_jumps(
    events: Events,
    accuracy: Floats,
    bounds: Integers,
    jumps: Integers,
    skip: int,
    signs: _Signs,
) -> tuple[int, int]:
    """Return the span of events whose jumps most often land where earlier ones left.

    It is empty unless nearly all do, which noise and wild fixes never bring about.
    """
    time, position, _ = events
    best, first, stop, trace = FEWEST_SIGNS - 1, 0, 0, -1
    n_jumps = run = run_start = resume = n_calm = 0
    for k, i in enumerate(jumps):
        while i >= bounds[trace + 1]:
            trace += 1
            n_jumps = run = resume = n_calm = 0
        is_alone = (k == 0 or jumps[k - 1] < i - _FEW) and (
            k + 1 == len(jumps) or jumps[k + 1] > i + _FEW
        )
        if i < resume and not is_alone:
            continue
        step2, seconds = distance2(position, i, position, i - 1), time[i] - time[i - 1]
        if max(position[i, 0], position[i - 1, 0]) == EQUATORIAL_RADIUS:
            continue  # 0, 0 means no position
        if len(accuracy) and step2 < (2 * max(accuracy[i], accuracy[i - 1])) ** 2:
            continue
        reach = LEAST_LEAP + fastest_speed(seconds) * seconds
        signs.is_leap[k] = is_alone and step2 > reach**2

        signs.left[n_jumps], near2 = i - 1, step2 * _NEAR**2
        last2, nearest2 = _look_back(position, i, signs.left, n_jumps, step2)
        n_jumps += 1
        run_start = run_start if run else i - 1
        run = run + 1 if nearest2 < near2 else max(run - 2, 0)
        if best < run <= _ENOUGH_TURNS:
            best, first = run, max(run_start - _MARGIN, bounds[trace])
            stop = min(i + _MARGIN, bounds[trace + 1])

        n_wild, is_turn = 0, run >= FEWEST_SIGNS
        if step2 > JUMP**2:
            bounces = is_turn and last2 < near2 and seconds < _SLOWEST_BOUNCE
            n_wild = int(bounces or step2 > (IMPOSSIBLE_SPEED * seconds) ** 2)
            # A mast's position repeats exactly. That of a second device does not.
            if is_turn and 0 < nearest2 < near2:
                n_wild = 2 if step2 > (UNLIKELY_SPEED * seconds) ** 2 else n_wild
        signs.n_wild[trace] += n_wild
        n_calm = max(n_calm + (1 if run < 2 and not n_wild else -2), 0)
        if n_calm == _PROBE:
            resume, n_calm = i + skip, 0
    return first, stop


@helper
def _look_back(
    position: Floats, i: int, left: Integers, n_jumps: int, step2: float
) -> tuple[float, float]:
    """Return squared distances to where the last jump left, and the nearest one did."""
    last2 = nearest2 = distance2(position, i, position, left[max(n_jumps - 1, 0)])
    # With more than two devices, look further back, unless the path runs on.
    is_crowded = n_jumps >= _FEW and i - left[n_jumps - _FEW] < 1.5 * _FEW
    if step2 * _NEAR**2 <= last2 < (3 if is_crowded else 9) * step2:
        for k in range(max(n_jumps - (_MANY if is_crowded else _FEW), 0), n_jumps):
            nearest2 = min(nearest2, distance2(position, i, position, left[k]))
    return last2, nearest2
