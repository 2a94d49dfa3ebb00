"""The autoregression's fill, with the terms that later stages correct it by."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.ndimage import uniform_filter1d

from skts._utils.types import Flags, Floats, Integers
from skts.imputation._autoregressive._regression import Regression
from skts.imputation._autoregressive._smoother import Smoother
from skts.imputation._neighbours import (
    interpolate,
    rows_since_reading,
    rows_until_reading,
)
from skts.imputation._scaling import Channels

N_GAP_KINDS = 4  # short, medium, long, and outages of every column
_MEDIUM, _OUTAGE = 1, 3
_GAP_LENGTHS = [3, 96]  # the rows from which a gap is medium, and long
MEMORY = 12  # the depth in rows at which a gap's edges have lost their hold
_SATURATION = 0.3  # the error variance that a fill tends to in a long gap
_NEARBY_ROWS = 73
EXTENT = 4  # in deviations: no term is believed beyond this
_USUAL_STEP, _LEAST_STEP = 0.7, 0.05  # between readings, in one-step errors


@dataclass(frozen=True)
class Draft:
    """The autoregression's fill of a stretch, and what might improve it."""

    values: Channels
    waves: Channels
    line: Channels
    fill: Channels
    noise: Channels
    """The deviation of each channel's one-step error."""
    depth: Channels
    """Roughly the rows to the nearest reading; 0 at a reading."""
    size: Channels
    """The error to expect if the channel were a random walk."""
    gap_kind: Integers
    terms: Channels
    """Directions in which to move the fill, of shape (terms, rows, channels)."""
    residual: Channels
    """What the regression leaves of the fill."""
    roughness: Channels
    """How much the readings nearby vary, on a log scale."""

    @classmethod
    def of(
        cls,
        values: Channels,
        waves: Channels,
        smoother: Smoother,
        regression: Regression,
        folds: Integers | int = 0,
    ) -> Self:
        """Fill ``values``, and compare the fill with lines and the regression."""
        line, seen = interpolate(values), ~np.isnan(values)
        # Deep in a gap, a model fitted to few rows can run away.
        low = np.minimum(line.min(axis=0), -EXTENT)
        high = np.maximum(line.max(axis=0), EXTENT)
        fill = np.clip(smoother.fill(values, waves), low, high)
        since = rows_since_reading(values).astype(np.float32)
        until = rows_until_reading(values).astype(np.float32)
        depth = since * until / np.maximum(since + until, 1)
        variance = depth * smoother.noise**2  # of a random walk pinned at both ends
        size = 2 * np.sqrt(variance / (1 + variance / _SATURATION))
        gap_kind = np.digitize(since + until - 1, _GAP_LENGTHS)
        if values.shape[1] > 1:
            gap_kind[~seen.any(axis=1, keepdims=True) & (gap_kind == _MEDIUM)] = _OUTAGE

        residual = fill - regression.predict(fill, waves, folds)
        far = np.sqrt(depth / (depth + MEMORY))
        terms = [
            # Towards the straight line: near the edges, and throughout.
            (line - fill) * np.exp(-depth / MEMORY),
            line - fill,
            # Towards the regression: meeting the edges, the level nearby, or as it is.
            interpolate(np.where(seen, residual, np.nan)) - residual,
            far * (_mean_nearby(residual, seen) - residual),
            far * -residual,
            # A stretch and a shift, as the median is not the mean.
            far * fill,
            far,
        ]
        steps = np.abs(np.diff(fill, axis=0, prepend=fill[:1])) / smoother.noise
        excess = _mean_nearby(steps - _USUAL_STEP, seen, _NEARBY_ROWS // 3)
        roughness = np.log(excess + _USUAL_STEP + _LEAST_STEP)
        terms = np.clip(terms, -EXTENT, EXTENT)
        return cls(
            values, waves, line, fill, smoother.noise, depth, size, gap_kind, terms,
            np.clip(residual, -EXTENT, EXTENT), roughness,
        )  # fmt: skip

    def width_terms(self, fill: Channels, cells: Any) -> Channels:
        """Return what the log of the error's size is linear in, at some cells."""
        rows, kind = cells[0], self.gap_kind[cells]
        level = np.clip(fill[cells], -3, 3)
        terms = [
            *(kind == np.arange(N_GAP_KINDS)[:, None]),
            np.log1p(np.minimum(self.depth[cells], 4 * MEMORY)) / 2,
            np.log(self.size[cells]) + 1,
            level,
            level**2 / 3,
            np.clip(self.roughness[cells], -2, 2) * np.exp(-self.depth[cells] / MEMORY),
            np.tanh(np.abs(self.terms[0][cells]) / self.size[cells]),
            np.isnan(self.values).mean(axis=1)[rows],
            *self.waves[rows, :2].T,
        ]
        return np.array(terms, dtype=np.float32).T


def _mean_nearby(values: Floats, seen: Flags, rows: int = _NEARBY_ROWS) -> Channels:
    """Average the cells seen around each row, with one more that is 0."""
    total, count = (
        uniform_filter1d(a, rows, axis=0, output=np.float32, mode="constant")
        for a in (values * seen, seen)
    )
    return total / (count + 1 / rows)
