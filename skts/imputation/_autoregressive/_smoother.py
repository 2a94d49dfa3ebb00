"""The best linear fill: the conditional mean under a vector autoregression."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, cg

from skts._utils.types import Flags, Floats, Integers
from skts.imputation._neighbours import interpolate
from skts.imputation._scaling import Channels
from skts.imputation._table._calendar import DAY, with_seasons

_MOST_REGRESSORS = 400
_MOST_PARTNERS = 15  # the channels whose past one depends on, so that cost stays linear
_JITTER = 0.01  # keeps copies of a channel from making the covariance singular
_DRAW_SCALE = 0.7  # a model fitted to straight lines overstates the noise
_LEAST_NOISE = 1e-4
# Ridge penalties for a channel's own past, for other channels and for the calendar.
_PENALTIES = [
    (own, other, calendar)
    for own, other in itertools.product(
        [0.01, 1, 100, 1e5], [0.01, 1, 10, 100, 1e3, 1e5]
    )
    for calendar in (10, 1e4)
    if own <= other and (own >= 1 or other < 1)
]
_FIRST_PENALTIES: tuple[float, ...] = (1, 100, 10)


@dataclass(frozen=True)
class Smoother:
    """The model ``sum(x[t - lags[i]] @ filters[i]) = calendar[t] @ drift + noise``."""

    lags: Integers
    filters: Channels
    drift: Channels
    noise: Channels
    """The standard deviation of each channel's noise."""
    whitener: Channels
    """Makes the noise independent, with unit variance."""
    coupling: Channels
    """How the search for a fill moves channels together where most are missing."""
    iterations: int = field(default=20, kw_only=True)
    """Of that search: enough to learn from. Models saved with no count use it too."""

    @classmethod
    def fit(
        cls, pieces: Sequence[tuple[Channels, Channels]], spacing: float | None
    ) -> Self:
        """Learn from channels and calendar waves, first with lines in the gaps."""
        longest = max(len(values) for values, _ in pieces)
        lags = _choose_lags(longest, pieces[0][0].shape[1], spacing)
        filled = [interpolate(values) for values, _ in pieces]
        return cls._regress(pieces, filled, lags).refit(pieces)

    def refit(self, pieces: Sequence[tuple[Channels, Channels]]) -> Self:
        """Learn again with draws in the gaps, as means would be too easy to predict."""
        rng = np.random.default_rng(0)
        filled = [self.fill(*piece, rng) for piece in pieces]
        return self._regress(pieces, filled, self.lags[1:])

    @classmethod
    def _regress(
        cls,
        pieces: Sequence[tuple[Channels, Channels]],
        filled: Sequence[Floats],
        lags: Integers,
    ) -> Self:
        """Predict each change, so that shrinking leads to linear interpolation."""
        n_channels = filled[0].shape[1]
        # Regressors are the last level and the changes between successive lags.
        basis = np.eye(len(lags)) * -1 + np.eye(len(lags), k=-1)
        basis[0, 0] = 1
        designs, changes, observed = [], [], []
        for (values, waves), full in zip(pieces, filled, strict=True):
            rows = np.arange(min(lags[-1], len(full)), len(full))
            rows = rows[~np.isnan(values[rows]).all(axis=1)]
            past = basis @ full[rows[:, None] - lags]
            past = past.reshape(len(rows), len(lags) * n_channels)
            designs.append(np.hstack([past, with_seasons(waves)[rows]]))
            changes.append(full[rows] - full[rows - 1])
            observed.append(~np.isnan(values[rows]))
        design, change, seen = map(np.vstack, (designs, changes, observed))

        coefficients = _ridge(design, change, seen, len(lags))
        on_past, drift = np.split(coefficients, [len(lags) * n_channels])
        on_past = on_past.reshape(len(lags), n_channels, n_channels)
        filters = -np.tensordot(basis.T, on_past, axes=1)
        filters[0] -= np.eye(n_channels)
        filters = np.concatenate([np.eye(n_channels)[None], filters])
        noise, whitener = _noise(change - design @ coefficients, seen)
        unit = whitener / np.linalg.norm(whitener, axis=1, keepdims=True)
        arrays = filters, drift, noise, whitener, np.linalg.inv(unit @ unit.T)
        return cls(np.append(0, lags), *(a.astype(np.float32) for a in arrays))

    def fill(
        self, values: Channels, waves: Channels, rng: np.random.Generator | None = None
    ) -> Channels:
        """Return ``values`` with the missing cells' mean, or with ``rng`` a draw."""
        history, n_rows = self.lags[-1], len(values)
        # The rows before the first are unknowns too, tied loosely to its level.
        padded = np.pad(values, ((history, 0), (0, 0)), constant_values=np.nan)
        filled = np.ascontiguousarray(interpolate(padded), dtype=np.float32)
        channel, row = np.nonzero(np.isnan(padded).T)
        cells = row * values.shape[1] + channel
        tie = (row < history).astype(np.float32)
        starts = history - self.lags
        white = self.filters @ self.whitener

        def apply(filters: Channels, table: Channels) -> Channels:
            result = np.zeros(values.shape, dtype=np.float32)
            for start, matrix in zip(starts, filters, strict=True):
                _add_product(result, table[start : start + n_rows], matrix)
            return result

        def gradient(noise: Channels) -> Channels:
            result = np.zeros_like(filled)
            for start, matrix in zip(starts, white.mT.copy(), strict=True):
                _add_product(result[start : start + n_rows], noise, matrix)
            return result.ravel()[cells]

        def curvature(change: Channels) -> Channels:
            table = np.zeros_like(filled)
            table.ravel()[cells] = change
            return gradient(apply(white, table)) + tie * change

        noise = apply(self.filters, filled) - with_seasons(waves) @ self.drift
        # A season or a level that fit never saw shows as a steady bias.
        seen = ~np.isnan(values)
        noise -= (noise * seen).sum(axis=0) / (seen.sum(axis=0) + 24)
        noise = noise @ self.whitener
        if rng is not None:
            noise -= _DRAW_SCALE * rng.standard_normal(noise.shape, np.float32)
        change, _ = cg(
            LinearOperator((len(cells),) * 2, curvature, dtype=np.float32),
            -gradient(noise),
            M=_preconditioner(white, self.coupling, channel, row, tie),
            rtol=1e-7,
            atol=1e-6,
            maxiter=self.iterations,
        )
        filled.ravel()[cells] += change
        return filled[history:]


def closest(table: Floats, column: Integers, count: int) -> Integers:
    """Rank other columns' channels by partial correlation; -1 where there is none."""
    centred = table - table.sum(axis=0) / max(len(table), 1)
    covariance = centred.T @ centred / max(len(table), 1)
    precision = np.linalg.inv(covariance + _JITTER * np.eye(len(column)))
    closeness = np.abs(precision) / np.sqrt(np.diag(precision))
    is_own = column[:, None] == column
    order = np.argsort(np.where(is_own, 1, -closeness), axis=1)
    order[np.take_along_axis(is_own, order, axis=1)] = -1
    return order[:, : min(count, len(column) - 1)]


def _add_product(total: Channels, left: Channels, right: Channels) -> None:
    """Do ``total += left @ right`` with no temporary array, at twice the speed."""
    linalg.blas.sgemm(1, right.T, left.T, 1, total.T, overwrite_c=True)


def _choose_lags(n_rows: int, n_channels: int, spacing: float | None) -> Integers:
    """Take recent rows and the same time yesterday, as far as the table allows."""
    cycle = round(DAY / spacing) if spacing else 24
    cycle = 7 if cycle == 1 else cycle if 2 < cycle < 300 else 48
    by_merit = dict.fromkeys([1, 2, cycle, 3, 5, 9, 16, cycle + 1, cycle - 1])
    lags = [lag for lag in by_merit if lag <= max(n_rows // 6, 1)]
    return np.sort(lags[: max(_MOST_REGRESSORS // n_channels, 1)])


def _ridge(
    design: Floats,
    targets: Floats,
    seen: Flags,
    n_lags: int,
) -> Floats:
    """Regress each target where it was seen, with the likeliest penalties."""
    n_channels = targets.shape[1]
    size = np.sqrt((design**2).sum(axis=0) / max(len(design), 1)) + _LEAST_NOISE
    design = design / size
    whole_gram, moments = design.T @ design, design.T @ (targets * seen)
    owner = np.full(
        design.shape[1], -1
    )  # each regressor's channel; -1 for the calendar
    owner[: n_lags * n_channels] = np.tile(np.arange(n_channels), n_lags)
    partners = closest(design[:, :n_channels], np.arange(n_channels), _MOST_PARTNERS)
    coefficients = np.zeros((design.shape[1], n_channels))
    for j in np.flatnonzero(seen.sum(axis=0) > 1):
        group = np.select([owner == j, owner >= 0], [0, 1], 2)
        group[n_lags * n_channels] = 0  # the constant
        used = np.flatnonzero(np.isin(owner, np.r_[-1, j, partners[j]]))
        unseen, target = design[np.ix_(~seen[:, j], used)], targets[seen[:, j], j]
        gram = whole_gram[np.ix_(used, used)] - unseen.T @ unseen
        total = (target.astype(float) ** 2).sum()
        solution = _likeliest(gram, moments[used, j], total, len(target), group[used])
        coefficients[used, j] = solution / size[used]
    return coefficients


def _likeliest(
    gram: Floats,
    moment: Floats,
    total: float,
    count: int,
    group: Integers,
) -> Floats:
    """Solve a ridge, choosing each group's penalty in turn by marginal likelihood."""

    @functools.cache
    def solve(penalties: tuple[float, ...]) -> tuple[float, Floats]:
        penalty = np.array(penalties)[group]
        factor, solution, failed = linalg.lapack.dposv(gram + np.diag(penalty), moment)
        if failed:
            return np.inf, np.zeros(len(moment))
        # Minus twice the log marginal likelihood, up to a constant.
        cost = count * np.log(max(total - moment @ solution, 1e-12))
        cost += 2 * np.log(np.diag(factor)).sum() - np.log(penalty).sum()
        return cost, solution

    best, last = _FIRST_PENALTIES, None
    while best != last:
        last = best
        for i in 1, 0, 2:
            rivals = [
                p for p in _PENALTIES if p[:i] + p[i + 1 :] == best[:i] + best[i + 1 :]
            ]
            best = min([best, *rivals], key=lambda p: solve(p)[0])
    return solve(best)[1]


def _noise(residuals: Floats, seen: Flags) -> tuple[Floats, Floats]:
    """Return the noise's standard deviations, and a matrix that whitens it."""
    count = seen.sum(axis=0)
    variance = (residuals**2 * seen).sum(axis=0) / np.maximum(count, 1)
    deviation = np.where(count > 1, np.sqrt(variance) + _LEAST_NOISE, 1.0)
    unit = residuals / (np.linalg.norm(residuals, axis=0) + _LEAST_NOISE)
    correlation = unit.T @ unit
    # Few rows make channels look related by chance: shrink by that share.
    pairs = correlation[np.triu_indices(len(count), 1)] ** 2
    chance = ((1 - pairs) ** 2).sum() / max(len(unit), 1) / (pairs.sum() + 1e-12)
    correlation *= 1 - np.clip(chance + (len(count) / (len(unit) + 1)) ** 2, 1e-3, 1)
    np.fill_diagonal(correlation, 1)
    whitener = np.linalg.cholesky(np.linalg.inv(correlation))
    return deviation, whitener / deviation[:, None]


def _preconditioner(
    white: Channels,
    coupling: Channels,
    channel: Integers,
    row: Integers,
    tie: Channels,
) -> LinearOperator:
    """Solve as if each channel were a random walk, which is tridiagonal.

    In an outage the walks' steps are coupled. Otherwise the solver would barely move
    channels that are nearly copies of each other.
    """
    stiffness = (white[0].astype(float) ** 2).sum(axis=1)[channel]
    pull = (white.sum(axis=0) ** 2).sum(axis=1)[channel]
    adjacent = (np.diff(row) == 1) & (np.diff(channel) == 0)
    # One spare unknown, as LAPACK's wrapper refuses a system of one.
    diagonal, band, _ = linalg.lapack.dpttrf(
        np.append(2 * stiffness + pull + tie, 1),
        np.append(-stiffness[1:] * adjacent, 0),
    )
    factor = np.array([diagonal[:-1], band], dtype=np.float32, order="F")
    scale = factor[0] ** -0.5
    is_outage = 2 * np.bincount(row) > len(coupling)
    coupled = np.flatnonzero(is_outage[row] & (tie == 0))
    places = (np.cumsum(is_outage)[row[coupled]] - 1) * len(coupling) + channel[coupled]
    block = np.zeros((is_outage.sum(), len(coupling)), dtype=np.float32)

    def solve(residual: Channels) -> Channels:
        steps = scale * linalg.lapack.stbtrs(factor, residual, "L", "N", "U")[0]
        block.ravel()[places] = steps[coupled]
        steps[coupled] = (block @ coupling).ravel()[places]
        return linalg.lapack.stbtrs(factor, scale * steps, "L", "T", "U")[0]

    return LinearOperator((len(row),) * 2, solve, dtype=np.float32)
