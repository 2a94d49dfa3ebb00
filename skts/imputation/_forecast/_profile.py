"""The level, scale and pace of one series."""

from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from skts._utils.types import Flags, Floats, Integers
from skts.imputation._limits import find_limits
from skts.imputation._neighbours import carry_forward
from skts.imputation._scaling import Channels, Scaling, Statistics
from skts.imputation._table._angles import difference

# Shares of a column's range that keep a constant one from dividing by zero.
_LEAST_DEVIATION, _LEAST_CHANGE = 1e-3, 1e-5
# A column's largest jump is set beyond nearly all of those seen, and further
# while these are few.
_JUMP_QUANTILE, _JUMP_MARGIN, _FEW_JUMPS = 0.99, 1.6, 50
_LONGEST_CHANCE_REPEAT = 8  # rows; a column that stays put for longer may do so again
#: The weight of the newest reading in a baseline, the mean of the last few days.
BASELINE_RATE = 0.01
#: The entries of a column that has shown no reading yet: nothing is unusual for it.
UNKNOWN = {
    "low": np.nan,
    "high": np.nan,
    "floor": -np.inf,
    "ceiling": np.inf,
    "largest_jump": np.inf,
    "usual_error": np.inf,
}


def learn_profile(readings: Floats, periods: Floats, horizon: int) -> Statistics:
    """Return the arguments of :class:`Profile`, each with an entry per column."""
    scaling = Scaling.min_max(readings, periods)
    values = scaling.encode(readings)
    changes = values - carried(values, horizon)
    moments = np.zeros((3, 2 * len(periods)), dtype=np.float32)
    moments[:, _slots(scaling)] = (
        np.nanmean(values, axis=0),
        np.nanstd(values, axis=0) + _LEAST_DEVIATION,
        np.maximum(np.sqrt(_mean(changes**2)), _LEAST_CHANGE),
    )
    errors = np.abs(difference(readings, carried(readings, horizon), periods))
    floor, ceiling = find_limits(readings)
    jumps = np.abs(values - carried(values, 1)).T[: len(periods)]
    baseline = (
        pd.DataFrame(values[:, : len(periods)])
        .ewm(alpha=BASELINE_RATE, ignore_na=True)
        .mean()
        .to_numpy()
    )
    return {
        **asdict(scaling),
        "low": np.nanmin(readings, axis=0),
        "high": np.nanmax(readings, axis=0),
        "baselines": np.stack([np.nanmin(baseline, 0), np.nanmax(baseline, 0)]),
        "floor": floor,
        "ceiling": ceiling,
        "largest_jump": np.array([_largest(column[column > 0]) for column in jumps]),
        "may_repeat": np.array(
            [_longest_repeat(column) > _LONGEST_CHANCE_REPEAT for column in jumps]
        ),
        "usual_error": _mean(errors / scaling.unit) * scaling.unit,
        "moments": moments.reshape(3, 2, -1),  # an angle has two channels
    }


class Profile:
    """How a series is scaled, its range, and how much it usually moves."""

    def __init__(
        self,
        low: Floats,
        high: Floats,
        baselines: Floats,
        floor: Floats,
        ceiling: Floats,
        largest_jump: Floats,
        may_repeat: Flags,
        usual_error: Floats,
        moments: Channels,
        **scaling: Any,
    ) -> None:
        self.low, self.high, self.usual_error = low, high, usual_error
        self.largest_jump, self.may_repeat = largest_jump, may_repeat
        self.scaling = Scaling(**scaling)
        period = self.scaling.period
        #: The change of reading that moves a score by 1.
        self.score_unit = np.where(period, period / (2 * np.pi), self.scaling.unit)
        #: The mean, the deviation and the usual change of each channel.
        self.moments = moments.reshape(3, -1).take(_slots(self.scaling), axis=1)
        limits = (np.stack([floor, ceiling]) - self.scaling.pivot) / self.scaling.unit
        #: Each channel's floor and ceiling, and its lowest and highest baseline.
        self.limits, self.baselines = np.where(
            period, [[-np.inf], [np.inf]], [limits, baselines]
        )[..., self.scaling.column_of_channel]


class Series(NamedTuple):
    """One series, with the network's other inputs and what is known of it."""

    readings: Floats
    extras: Channels
    profile: Profile


def carried(values: NDArray[Any], horizon: int) -> NDArray[Any]:
    """Forecast each row by the last reading at least ``horizon`` rows before it."""
    forecasts = np.full_like(values, np.nan)
    forecasts[horizon:] = carry_forward(values)[:-horizon]
    return forecasts


def _largest(jumps: Channels) -> float:
    seen = float(np.quantile(jumps, _JUMP_QUANTILE)) if len(jumps) else 1.0
    return seen * _JUMP_MARGIN * (1 + _FEW_JUMPS / max(len(jumps), 1))


def _longest_repeat(jumps: Channels) -> int:
    moves = np.flatnonzero(jumps[~np.isnan(jumps)])
    return np.diff(moves, prepend=-1, append=np.sum(~np.isnan(jumps))).max()


def _slots(scaling: Scaling) -> Integers:
    n_columns = len(scaling.period)
    return np.append(np.arange(n_columns), n_columns + scaling.angles)


def _mean(values: NDArray[Any]) -> NDArray[Any]:
    """Return the mean of each column's known values, or 1 if it has none."""
    return np.ma.masked_invalid(values).mean(axis=0).filled(1)
