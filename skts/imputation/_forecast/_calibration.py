"""Settings that are read off a walk through the training rows."""

import numpy as np

from skts._utils.types import Floats
from skts.imputation._forecast._profile import Series
from skts.imputation._forecast._walk import Walk
from skts.imputation._table._angles import difference

FIRST_TOLERANCE = 5.0  # about what 1% of standardised residuals exceed
_ROUNDING = 1.001  # a residual at the tolerance is within it on every processor
# A network looks better on its training rows than it is, so each move that it
# forecasts must gain this share of its own length: more if it had few moves to learn.
_OPTIMISM = 0.15
_AMPLE_ROWS = 8000
_WEIGHTS = np.linspace(0, 1, 11)
_STANDARD_ERRORS = 3  # by which the gain must stand clear of chance


def find_tolerance(residuals: Floats, false_alarm_rate: float) -> float:
    """Return what a column's residuals exceed at this rate, runs included."""
    sound = residuals[np.isfinite(residuals)]
    if len(sound) * false_alarm_rate < 1:
        return _ROUNDING * sound.max(initial=FIRST_TOLERANCE)
    in_runs = np.isinf(residuals).sum() / len(sound)
    rate = max(false_alarm_rate - in_runs, false_alarm_rate / 2)
    return _ROUNDING * float(np.quantile(sound, 1 - rate, method="higher"))


def find_dead_zones(series: list[Series], walked: Walk) -> Floats:
    """Return the strength up to which each column's moves are no better than none.

    A coarse or erratic column most often stays as it is, so that any small move loses
    to carrying forward.
    """
    readings, usual, periods = _stack(series)
    changes = difference(readings, walked.starts, periods) / usual
    moves = difference(walked.forecasts, walked.starts, periods) / usual
    return np.array(list(map(_dead_zone, changes.T, moves.T, walked.strengths.T)))


def find_gap_weights(series: list[Series], walked: Walk) -> Floats:
    """Return the share of each column's moves to keep deep in a gap.

    ``walked`` went through these series with readings hidden. The network swings too
    far in a column that gave it few gaps to learn from.
    """
    readings, usual, periods = _stack(series)
    readings[~np.isnan(walked.strengths)] = np.nan
    moves, totals = difference(walked.forecasts, walked.starts, periods), []
    for weight in _WEIGHTS:
        errors = difference(readings, walked.starts + weight * moves, periods)
        totals.append(np.nansum(np.abs(errors) / usual, axis=0))
    return _WEIGHTS[np.argmin(totals, axis=0)]


def settle(
    walked: Walk, dead_zones: Floats, gap_weights: Floats, periods: Floats
) -> Floats:
    """Return the forecasts, drawn back to the last reading where it does as well.

    A zone's edge is a ramp, so that a slight change of it moves no forecast far.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.maximum(2 * walked.strengths / dead_zones - 1.5, 0)
        share = np.where(np.isnan(walked.strengths), gap_weights, share)
        moves = difference(walked.forecasts, walked.starts, periods)
        is_drawn = (share < 1) & ~np.isnan(moves)
        return np.where(is_drawn, walked.starts + share * moves, walked.forecasts)


def _stack(series: list[Series]) -> tuple[Floats, Floats, Floats]:
    """Return all the readings, the usual error at each, and the columns' periods."""
    readings = np.vstack([part.readings for part in series])
    usual = np.vstack([np.broadcast_to(p.usual_error, r.shape) for r, _, p in series])
    return readings, np.where(usual > 0, usual, 1), series[0].profile.scaling.period


def _dead_zone(changes: Floats, moves: Floats, strengths: Floats) -> float:
    known = ~np.isnan(changes + moves + strengths)
    if not changes[known].any():
        return np.inf
    optimism = _OPTIMISM / np.sqrt(np.mean(changes[known] != 0))
    optimism *= max(_AMPLE_ROWS / known.sum(), 1) ** (1 / 3)
    gains = np.abs(changes) - np.abs(changes - moves) - optimism * np.abs(moves)
    order = np.argsort(-strengths[known])
    gains, strengths = gains[known][order], np.append(strengths[known][order], 0)
    sure = np.cumsum(gains) - _STANDARD_ERRORS * np.sqrt(np.cumsum(gains**2))
    return strengths[sure.argmax() + 1] if sure.max(initial=0) > 0 else np.inf
