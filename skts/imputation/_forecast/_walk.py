"""Walking forward through a series: forecasting, judging and filling each row."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skts._neural import Weights
from skts._utils.jit import compile_cached
from skts._utils.types import Flags, Floats, Integers
from skts.imputation._forecast._alarms import is_wild, judge, start_monitors
from skts.imputation._forecast._network import (
    LARGEST_CHANGE,
    NO_READING,
    RunningLSTM,
    describe,
)
from skts.imputation._forecast._profile import BASELINE_RATE, Profile, Series, carried
from skts.imputation._scaling import Channels
from skts.imputation._table._angles import difference

Records = NDArray[np.void]

_RECENT_ROWS = 2  # a reading this old is still hard to beat in an erratic column

_TRACK = np.dtype(
    [
        ("column", int),
        ("cosine", int),  # the second channel of an angle, or -1
        ("output", int),  # the network's, or -1 if the channel is not forecast
        ("lowest", float),  # of the trusted readings, in fit and since
        ("highest", float),
        ("floor", float),
        ("ceiling", float),
        ("baseline", float),
        ("baseline_weight", float),
        ("lowest_baseline", float),  # in fit
        ("highest_baseline", float),
    ],
    align=True,
)


class Walk(NamedTuple):
    """What a walk finds at each cell."""

    forecasts: Floats
    residuals: Floats
    """Standardised; NaN where there is no reading."""
    starts: Floats
    """The reading that the forecast was made from, or NaN if there was none."""
    strengths: Floats
    """How far the forecast lies from it, in the sizes of recent changes; NaN if the
    reading was long ago."""


def walk(
    series: Series, weights: Weights, model: dict[str, Any], tolerance: Floats
) -> Walk:
    """Forecast and judge the rows of one series in turn."""
    readings, extras, profile = series
    scaling, horizon, n_rows = profile.scaling, model["horizon"], len(readings)
    values, scores = scaling.encode(readings), scaling.to_scores(readings).T.copy()
    monitors, tracks = start_monitors(profile, tolerance), _start_tracks(profile, model)
    network = RunningLSTM(weights, model["lookback"], model["activation"])
    ahead = np.full((n_rows + horizon, len(tracks)), profile.moments[0], dtype=float)
    # The row of the reading that each forecast starts from, and the change to expect.
    sources, sizes = np.full(ahead.shape, -1), np.ones(ahead.shape)
    residuals = np.full(readings.shape, np.nan)
    inputs, squares = np.zeros(len(weights[0]), "f4"), np.zeros(len(tracks), "f4")
    before_gap = np.zeros(values.shape, dtype=bool)
    before_gap[:-horizon] = np.isnan(values[horizon:]) & model["withholds"]
    for row in range(n_rows):
        _judge_row(row, horizon, scores, ahead, sources, monitors, tracks, residuals)
        _show_row(
            row, horizon, model["feedback"], values, before_gap, extras,
            profile.moments, monitors, tracks, ahead, sources, sizes, squares, inputs,
        )  # fmt: skip
        _add_changes(row + horizon, network.advance(inputs), sizes, tracks, ahead)

    forecasts, earlier = scaling.decode(ahead[:n_rows]), carried(readings, horizon)
    low = np.fmin(np.fmin.accumulate(earlier), profile.low)
    high = np.fmax(np.fmax.accumulate(earlier), profile.high)
    bounded = np.fmin(np.fmax(forecasts, low), high)
    forecasts = np.where(scaling.period, forecasts, bounded)
    cells = slice(n_rows), slice(readings.shape[1])
    ages = np.arange(n_rows)[:, None] - horizon - sources[cells]
    starts = np.take_along_axis(readings, sources[cells], axis=0)
    starts[sources[cells] < 0] = np.nan
    moves = difference(forecasts, starts, scaling.period) / profile.score_unit
    strengths = np.where(ages > _RECENT_ROWS, np.nan, np.abs(moves) / sizes[cells])
    return Walk(forecasts, residuals, starts, strengths)


def _start_tracks(profile: Profile, model: dict[str, Any]) -> Records:
    """Return a record for each channel, of what its next forecast is made from."""
    column, angles = profile.scaling.column_of_channel, profile.scaling.angles
    tracks = np.zeros(len(column), dtype=_TRACK)
    tracks["column"] = column
    tracks["cosine"] = tracks["output"] = -1
    tracks["cosine"][angles] = np.arange(len(column) - len(angles), len(column))
    tracks["output"][model["targets"]] = np.arange(len(model["targets"]))
    tracks["floor"], tracks["ceiling"] = profile.limits
    tracks["lowest_baseline"], tracks["highest_baseline"] = profile.baselines
    tracks["baseline"] = profile.moments[0]
    tracks["lowest"], tracks["highest"] = np.where(
        np.isin(column, angles), [[-np.inf], [np.inf]], [[0], [1]]
    )
    return tracks


@compile_cached
def _judge_row(
    row: int,
    horizon: int,
    scores: Floats,
    ahead: Floats,
    sources: Integers,
    monitors: Records,
    tracks: Records,
    residuals: Floats,
) -> None:
    """Write the residual of each reading in a row."""
    for j in range(len(monitors)):
        if not np.isnan(scores[j, row]):
            forecast = ahead[row, j]
            if monitors[j].is_angle:
                forecast = np.arctan2(forecast, ahead[row, tracks[j].cosine])
            # With nothing before it, a reading is not judged by its forecast.
            lead = (row - sources[row, j]) / horizon if sources[row, j] >= 0 else np.inf
            residuals[row, j] = judge(monitors[j], scores[j], row, forecast, lead)


@compile_cached
def _show_row(
    row: int,
    horizon: int,
    feedback: bool,
    values: Channels,
    before_gap: Flags,
    extras: Channels,
    moments: Channels,
    monitors: Records,
    tracks: Records,
    ahead: Floats,
    sources: Integers,
    sizes: Floats,
    squares: Channels,
    inputs: Channels,
) -> None:
    """Write the network's inputs, and start the next forecasts at the last readings.

    Most flagged readings are true jumps, which the next reading bears out. So one is
    withheld only if it is wild, or if the forecast made from it would fill a gap.
    """
    inputs[len(inputs) - extras.shape[1] :] = extras[row]
    target = row + horizon
    for c in range(len(tracks)):
        track = tracks[c]
        monitor, before = monitors[track.column], sources[target - 1, c]
        is_wary = before_gap[row, c] or is_wild(monitor)
        source = monitor.trusted_row if is_wary else monitor.last_row
        sources[target, c] = source
        last = level = values[source, c] if source >= 0 else moments[0, c]
        change, age = np.nan, row - source if source >= 0 else NO_READING
        if source == row and before == row - 1:
            change = last - values[max(before, 0), c]
        if feedback and source < row and track.output >= 0:
            level = ahead[row, c]
            if monitor.is_angle:
                level = min(max(level, -1), 1)
        if monitor.trusted_row == row:
            _remember(track, last)
        # In a new season the network would pull every forecast back to the old one.
        level -= max(track.baseline - track.highest_baseline, 0)
        level += max(track.lowest_baseline - track.baseline, 0)
        sizes[target, c] = describe(inputs, squares, moments, c, level, change, age)
        ahead[target, c] = last


@compile_cached
def _remember(track: Any, value: float) -> None:
    track.lowest = max(min(track.lowest, value), track.floor)
    track.highest = min(max(track.highest, value), track.ceiling)
    track.baseline_weight = 1 + (1 - BASELINE_RATE) * track.baseline_weight
    track.baseline += (value - track.baseline) / track.baseline_weight


@compile_cached
def _add_changes(
    row: int, outputs: Channels, sizes: Floats, tracks: Records, ahead: Floats
) -> None:
    for c in range(len(tracks)):
        track, last = tracks[c], ahead[row, c]
        if track.output >= 0:
            change = outputs[track.output] * sizes[row, c]
            forecast = last + LARGEST_CHANGE * np.tanh(change / LARGEST_CHANGE)
            lowest, highest = min(track.lowest, last), max(track.highest, last)
            ahead[row, c] = min(max(forecast, lowest), highest)
