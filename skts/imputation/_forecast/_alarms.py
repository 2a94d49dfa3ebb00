"""Judging each reading as it arrives, by its forecast and the readings before it.

A reading is flagged if its error is large beside recent errors. If it also jumps
as far as its column hardly ever does, so are the readings after it. That run ends when
they jump back, or have lasted long enough to be the new level.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skts._utils.jit import compile_cached
from skts._utils.types import Floats
from skts.imputation._forecast._profile import Profile

# Recent errors are averaged with a half-life of 12 rows. They are in usual errors, and
# bounded so that one spike does not hide the next, nor a calm spell flag everything.
_FORGETTING = 1 - 0.5 ** (1 / 12)
_LARGEST_COUNTED, _LEAST_EXPECTED = 15.0, 0.1
_LEAST_ERROR = 1e-6  # of the range, so that a constant column has a usual error
# True jumps thin out about as fast as this power of their size, so a run must last
# that much longer to be believed.
_JUMP_TAIL = 4
_SHORTEST_RUN, _LONGEST_RUN, _LONGEST_FROZEN_RUN = 8, 120, 1000  # readings
_WILD_JUMP = 5.0  # in largest jumps
_RECORD_MARGIN = 0.1  # of the range seen in fit, on either side of it
_FARTHEST = 2.5  # from the middle of the range seen in fit, in such ranges

_MONITOR = np.dtype(
    [
        ("is_angle", bool),
        ("may_repeat", bool),
        ("usual_error", float),
        ("largest_jump", float),
        ("tolerance", float),
        ("recent_error", float),
        ("last_row", int),  # of the latest reading
        ("trusted_row", int),  # of the latest that was not flagged
        ("run_length", int),
        ("run_jump", float),  # the one that began the run, in largest jumps
    ],
    align=True,
)


def start_monitors(profile: Profile, tolerance: Floats) -> NDArray[np.void]:
    """Return a record for each column, with its limits, in scores, and its memory."""
    period = profile.scaling.period
    monitors = np.zeros(len(period), dtype=_MONITOR)
    monitors["is_angle"], monitors["may_repeat"] = period > 0, profile.may_repeat
    monitors["usual_error"] = profile.usual_error / profile.score_unit + _LEAST_ERROR
    monitors["largest_jump"] = np.where(period, np.inf, profile.largest_jump)
    monitors["tolerance"], monitors["recent_error"] = tolerance, 1
    monitors["last_row"] = monitors["trusted_row"] = -1
    return monitors


@compile_cached
def judge(
    monitor: Any, scores: Floats, row: int, forecast: float, lead: float
) -> float:
    """Return the standardised residual of a reading, which is infinite in a run.

    Errors are larger in an episode than in calm weather, and after a gap, when the
    forecast was made ``lead`` horizons ahead. Allowing for both keeps the rate of
    false alarms steady through the seasons.
    """
    score, last, trusted = scores[row], monitor.last_row, monitor.trusted_row
    if _is_in_run(monitor, scores, row):
        residual = np.inf
    elif trusted < 0 or np.isinf(lead):
        residual = 0.0
    else:
        error = _distance(monitor, score, forecast) / np.sqrt(lead)
        if trusted != last:  # a flagged reading may have been right, or wrong
            for earlier in (last, trusted):
                step = _distance(monitor, score, scores[earlier])
                error = min(error, step / np.sqrt(row - earlier))
        error /= monitor.usual_error
        residual = error / (monitor.recent_error + _LEAST_EXPECTED)
        counted = min(error, _LARGEST_COUNTED)
        monitor.recent_error += _FORGETTING * (counted - monitor.recent_error)
    monitor.last_row = row
    if residual > monitor.tolerance:
        monitor.run_length += 1
    else:
        monitor.trusted_row, monitor.run_length = row, 0
    return residual


@compile_cached
def is_wild(monitor: Any) -> bool:
    """Tell whether the latest reading is beyond belief, not merely suspect."""
    return monitor.run_jump > _WILD_JUMP


@compile_cached
def _is_in_run(monitor: Any, scores: Floats, row: int) -> bool:
    """Tell whether a reading continues a run, or else begins one."""
    score, last = scores[row], scores[monitor.last_row]
    # An episode may end more abruptly than any before, but not leave the range so.
    is_record = abs(score - 0.5) > 0.5 + _RECORD_MARGIN
    limit = monitor.largest_jump * (
        1.0 if is_record else max(monitor.recent_error, 1.0)
    )
    is_far = abs(score - 0.5) > _FARTHEST + limit
    if monitor.last_row < 0:
        monitor.run_jump = np.inf if is_far else 0.0
        return is_far
    step = abs(score - last)
    if monitor.run_length:
        if step == 0 and (is_far or not monitor.may_repeat):
            if monitor.run_length < _LONGEST_FROZEN_RUN:
                return True
        elif monitor.trusted_row >= 0:
            trusted = scores[monitor.trusted_row]
            detour = abs(score - trusted)
            came_back = step > limit / 2 and detour < abs(last - trusted) / 2
            patience = min(_SHORTEST_RUN * monitor.run_jump**_JUMP_TAIL, _LONGEST_RUN)
            lasts = monitor.run_jump > 1 and monitor.run_length < patience
            if lasts and detour > limit and (is_far or not came_back):
                return True
            if detour <= limit or came_back:
                step = 0.0
    if abs(last - 0.5) > _FARTHEST + limit and not is_far:
        step = 0.0  # a return to the usual range needs no proof
    allowed = min(limit * np.sqrt(row - monitor.last_row), limit + _FARTHEST)
    monitor.run_jump = step / allowed
    if monitor.run_jump > 1:
        monitor.run_length = 0
    return monitor.run_jump > 1


@compile_cached
def _distance(monitor: Any, first: float, second: float) -> float:
    if monitor.is_angle:
        return abs((first - second + np.pi) % (2 * np.pi) - np.pi)
    return abs(first - second)
