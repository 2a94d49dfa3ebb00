"""The level, scale and limits of one series."""

from dataclasses import asdict, dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from skts._utils.types import Flags, Floats, Integers
from skts.imputation._limits import band, find_limits
from skts.imputation._scaling import Channels, Scaling, Statistics

# More readings than this outside the range of fit are a new regime, not chance.
_STRAY_SHARE, _STRAY_COUNT = 0.05, 2
_SLIGHT = 0.1  # the quantile of departures from an extreme that counts as the least
_SNAP_SHARE = 0.7  # of that departure
# A record is seldom beaten by more than this share of the range, unless it is of few.
_RECORD_MARGIN, _RECORD_READINGS = 0.05, 2
_SLOTS = 48  # the parts that a day is cut into
# A slot is idle if it is this unlikely to have stayed on the floor by chance.
_IDLE_CHANCE = 1e-4


@dataclass(frozen=True)
class Profile(Scaling):
    """A scaling, with what bounds each column. Nothing bounds an angle."""

    low: Floats
    high: Floats
    """The extremes of the readings, which bound fills."""
    floor: Floats
    ceiling: Floats
    """The limits that bound intervals and draws."""
    snap: Floats
    """The values below and above which an estimate is taken to lie on an extreme."""
    idle: Floats
    """Bounds for each slot of the day, in a column that always rests on its floor in
    some slot, as solar power does at night; otherwise NaN. Idle slots have both."""

    def widen(self, readings: Floats, waves: Channels) -> Self:
        """Take in more readings, and drop the limits that they break."""
        low = np.fmin(self.low, np.fmin.reduce(readings))
        high = np.fmax(self.high, np.fmax.reduce(readings))
        width = np.where(self.period > 0, 0, band(self.low, self.high))
        below = np.where(low >= 0, 0, -np.inf)
        floor = np.where(low >= self.floor - width, np.minimum(low, self.floor), below)
        ceiling = np.where(high <= self.ceiling + width, self.ceiling, np.inf)
        idle = self.idle
        if self.idles.any():
            top = _extremes_by_slot(readings, waves)[1]
            # A slot that the readings outgrow is of another season, so it is let go.
            idle = np.where(top > idle[1] + width, np.nan, idle)
        ceiling = np.maximum(ceiling, high)
        snap = np.where([low == self.low, high == self.high], self.snap, np.nan)
        return replace(
            self, low=low, high=high, floor=floor, ceiling=ceiling, snap=snap, idle=idle
        )

    def is_unfamiliar(self, readings: Floats) -> bool:
        """Tell whether a column often leaves its range."""
        outside = ((readings < self.low) | (readings > self.high)).sum(axis=0)
        allowed = _STRAY_SHARE * (~np.isnan(readings)).sum(axis=0) + _STRAY_COUNT
        return bool((outside > allowed).any())

    def clip(
        self, readings: Floats, waves: Channels, low: Floats, high: Floats
    ) -> Floats:
        """Keep readings between ``low`` and ``high``, and in their slot's bounds."""
        readings = np.where(readings < self.snap[0], self.low, readings)
        readings = np.where(readings > self.snap[1], self.high, readings)
        readings = np.clip(readings, low, high)
        if not self.idles.any():
            return readings
        least, most = self.idle.take(_slot(waves), axis=1)
        return np.fmin(np.fmax(readings, least), most)

    @property
    def idles(self) -> Flags:
        """Whether each column has an idle slot."""
        return ~np.isnan(self.idle[0]).all(axis=0)

    def is_idle(self, waves: Channels) -> Flags:
        """Mark the cells that lie in an idle slot."""
        return ~np.isnan(self.idle[0])[_slot(waves)]

    def channel_range(self) -> Channels:
        """Return the extremes as channels."""
        ends = self.encode(np.where(self.period > 0, 0, [self.low, self.high]))
        is_angle = self.period[self.column_of_channel] > 0
        return np.where(is_angle, np.array([[-np.inf], [np.inf]], "f4"), ends)

    def resting(self, channels: Floats) -> NDArray[np.int8]:
        """Return -1 on or under a floor that readings rest on, 1 at a ceiling, or 0."""
        is_limit = np.array([self.low == self.floor, self.high == self.ceiling])
        is_limit = is_limit[:, self.column_of_channel]
        low, high = np.where(is_limit, self.channel_range(), np.nan)
        return (channels >= high).astype(np.int8) - (channels <= low)


def describe(readings: Floats, period: Floats) -> Statistics:
    """Return the fields of a series' profile, other than ``idle``."""
    low, high = np.fmin.reduce(readings), np.fmax.reduce(readings)
    floor, ceiling = find_limits(readings)
    count = (~np.isnan(readings)).sum(axis=0)
    margin = np.maximum(_RECORD_MARGIN, _RECORD_READINGS / count) * (high - low)
    floor, ceiling = np.maximum(floor, low - margin), np.minimum(ceiling, high + margin)
    snap = [
        low + _snap_distance(readings - low),
        high - _snap_distance(high - readings),
    ]
    is_angle = period > 0
    return {
        **asdict(Scaling.standard(readings, period)),
        "low": np.where(is_angle, -np.inf, low),
        "high": np.where(is_angle, np.inf, high),
        "floor": np.where(is_angle, -np.inf, floor),
        "ceiling": np.where(is_angle, np.inf, ceiling),
        "snap": np.where(is_angle, np.nan, snap),
    }


def _snap_distance(distances: Floats) -> Floats:
    """Return most of a slight departure from an extreme that most readings lie on.

    Rain is either none or measurable: an estimate of less means none.
    """
    result = np.full(distances.shape[1], np.nan)
    off = distances > 0
    for j in np.flatnonzero(off.any(axis=0) & (off.sum(0) < (distances == 0).sum(0))):
        result[j] = np.quantile(distances[off[:, j], j], _SLIGHT, method="lower")
    return _SNAP_SHARE * result


def find_idle(statistics: Statistics, readings: Floats, waves: Channels) -> Floats:
    """Return the ``idle`` field of a profile."""
    low, seen = statistics["low"], ~np.isnan(readings)
    edge = np.where(statistics["period"] > 0, 0, low) + band(low, statistics["high"])
    share = (readings <= edge).sum(axis=0) / np.maximum(seen.sum(axis=0), 1)
    count = np.zeros((_SLOTS, readings.shape[1]))
    np.add.at(count, _slot(waves), seen.astype(float))
    extremes = _extremes_by_slot(readings, waves)
    is_idle = (extremes[1] <= edge) & (share**count < _IDLE_CHANCE)
    # By day such a column has a ceiling of its own at each hour, as under a clear sky.
    peak = extremes[1] + (extremes[1] - edge) * _RECORD_READINGS / np.maximum(count, 1)
    active = np.where(is_idle.any(axis=0), peak, np.nan)
    return np.where(is_idle, extremes, [np.full_like(active, np.nan), active])


def _slot(waves: Channels) -> Integers:
    # The small shift keeps rounding from moving a time across a slot's edge.
    turns = np.arctan2(waves[:, 0], waves[:, 1]) / (2 * np.pi)
    return np.floor(turns * _SLOTS + 1e-3).astype(np.intp) % _SLOTS


def _extremes_by_slot(readings: Floats, waves: Channels) -> Floats:
    slot = _slot(waves)
    extremes = np.full((2, _SLOTS, readings.shape[1]), np.nan)
    for i in np.unique(slot):
        rows = readings[slot == i]
        extremes[:, i] = np.fmin.reduce(rows), np.fmax.reduce(rows)
    return extremes
