"""Moving between readings and the channels that models work on."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skts._utils.types import Flags, Floats, Integers
from skts.imputation._table._angles import mean_angle, wrap

Channels = NDArray[np.float32]
Statistics = dict[str, NDArray[Any]]  # each with an entry for every column

_STRONG_SKEW = 0.5


def fit_by_series(
    learn: Callable[[Floats], Statistics], series: Mapping[Hashable, Floats]
) -> dict[Hashable, Statistics]:
    """Learn from each series by its id, and under ``None`` from all together."""
    pooled = learn(np.vstack(list(series.values())))
    own = {k: _own(learn, rows, pooled) for k, rows in series.items() if k is not None}
    return {None: pooled, **own}


def for_series(
    fitted: Mapping[Hashable, Statistics],
    name: Hashable,
    learn: Callable[[Floats], Statistics],
    readings: Floats,
) -> Statistics:
    """Return what ``fit`` learned of a series, or else what its readings show."""
    if len(fitted) == 1:  # there were no ids in fit
        return fitted[None]
    if name is not None and name in fitted:
        return fitted[name]
    return _own(learn, readings, fitted[None])


def _own(
    learn: Callable[[Floats], Statistics], readings: Floats, pooled: Statistics
) -> Statistics:
    empty = np.isnan(readings).all(axis=0)
    if empty.all():
        return pooled
    own = learn(np.where(empty, 0, readings))
    return {name: np.where(empty, pooled[name], own[name]) for name in own}


def spread(column: Floats, period: float | None = None) -> float:
    """Return the standard deviation, or the magnitude if the column is constant."""
    known = column[~np.isnan(column)]
    if period:
        known = wrap(known - mean_angle(known, period), period, -period / 2)
    # Squares of huge or tiny readings would leave the range of floats.
    magnitude = float(np.abs(known).max(initial=0)) or 1.0
    deviation = float(np.std(known / magnitude, ddof=1)) if len(known) > 1 else 0.0
    return magnitude * (deviation if deviation > 1e-14 else 1.0)


@dataclass(frozen=True)
class Scaling:
    """One channel for each column, then a second for each column of angles.

    An angle's channels are its sine and cosine. Any other is
    ``(bend((reading - pivot) / unit) - mean) / deviation``, where ``bend`` is
    ``arcsinh`` for a bent column and changes nothing otherwise.
    """

    period: Floats
    """0 unless the column holds angles."""
    bent: Flags
    pivot: Floats
    unit: Floats
    mean: Floats
    deviation: Floats

    @classmethod
    def standard(cls, readings: Floats, period: Floats, *, bend: bool = True) -> Self:
        """Standardise, after drawing in the long tail of a skewed column."""
        columns = [_standardise(column, bend) for column in readings.T]
        return cls(period, *map(np.array, zip(*columns, strict=True)))

    @classmethod
    def min_max(cls, readings: Floats, period: Floats) -> Self:
        """Bring each column into [0, 1]."""
        low, high = np.nanmin(readings, axis=0), np.nanmax(readings, axis=0)
        span = np.where(high > low, high - low, np.where(low == 0, 1, np.abs(low)))
        zeros = np.zeros(len(low))
        return cls(period, zeros > 0, low, span, zeros, zeros + 1)

    @property
    def angles(self) -> Integers:
        """The columns that hold angles."""
        return np.flatnonzero(self.period)

    @property
    def column_of_channel(self) -> Integers:
        return np.concatenate([np.arange(len(self.period)), self.angles])

    def to_scores(self, readings: Floats) -> Floats:
        """Scale each column; angles become radians."""
        scores = (readings - self.pivot) / self.unit
        scores[:, self.bent] = np.arcsinh(scores[:, self.bent])
        scores = (scores - self.mean) / self.deviation
        turns = readings[:, self.angles] / self.period[self.angles]
        scores[:, self.angles] = 2 * np.pi * turns
        return scores

    def from_scores(self, scores: Floats) -> Floats:
        """Undo :meth:`to_scores`."""
        readings = scores * self.deviation + self.mean
        readings[:, self.bent] = np.sinh(np.clip(readings[:, self.bent], -50, 50))
        readings = readings * self.unit + self.pivot
        turns = scores[:, self.angles] / (2 * np.pi)
        readings[:, self.angles] = turns * self.period[self.angles]
        return readings

    def encode(self, readings: Floats) -> Channels:
        """Return the channels."""
        # Wild readings must not overflow single precision when squared.
        scores = np.clip(self.to_scores(readings), -1e6, 1e6)
        cosines = np.cos(scores[:, self.angles])
        scores[:, self.angles] = np.sin(scores[:, self.angles])
        return np.hstack([scores, cosines]).astype(np.float32, order="C")

    def merge(self, channels: Floats) -> Floats:
        """Return the scores that channels stand for."""
        scores = channels[:, : len(self.period)].astype(float)
        cosines = channels[:, len(self.period) :]
        scores[:, self.angles] = np.arctan2(scores[:, self.angles], cosines)
        return scores

    def decode(self, channels: Floats) -> Floats:
        """Return the readings that channels stand for."""
        return self.from_scores(self.merge(channels))

    def slope(self, channels: Channels) -> Channels:
        """Return how fast each reading moves with its channel, relative to usual."""
        slope = np.ones_like(channels)
        for j in np.flatnonzero(self.bent & (self.period == 0)):
            bent = channels[:, j] * self.deviation[j] + self.mean[j]
            slope[:, j] = np.cosh(np.clip(bent, -4, 4)) / np.cosh(self.mean[j])
        return slope


def _standardise(column: Floats, bend: bool) -> tuple[bool, float, float, float, float]:
    known = column[~np.isnan(column)]
    pivot, unit = float(np.median(known)), spread(known)
    scores = (known - pivot) / unit
    skew = np.mean((scores - scores.mean()) ** 3)
    bent = bool(bend and abs(skew) > _STRONG_SKEW)
    if bent:
        low, high = np.quantile(scores, [0.01, 0.99])
        start = low if skew > 0 else high
        extent = np.abs(np.clip(scores, low, high) - start).mean() or 1.0
        pivot, unit = pivot + start * unit, extent * unit
        scores = np.arcsinh((known - pivot) / unit)
    return bent, pivot, unit, float(scores.mean()), spread(scores)
