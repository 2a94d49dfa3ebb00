"""How errors move together, along a gap and across columns.

The normal score of an error is a sum of first-order autoregressions, from white noise
to a slow drift, which start afresh in each gap.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lapack
from scipy.optimize import nnls
from scipy.special import ndtri
from scipy.stats import rankdata

from skts._utils.types import Flags, Floats, Integers
from skts.imputation._autoregressive._draft import N_GAP_KINDS

_PERSISTENCE = np.array([0, 0.7, 0.92, 0.99])
_LAGS = np.array([1, 2, 4, 8, 16, 32])
_PRIOR_PAIRS = 200
# Large errors last longer than the usual ones, and they decide the range of a sum.
_TAIL_POWER = 0.7


@dataclass(frozen=True)
class Copula:
    """A Gaussian copula for the missing cells of a table."""

    shares: Floats
    """Each autoregression's share of the variance, by column and kind of gap."""
    mixing: Floats
    """Turns independent noise into noise that is correlated across columns."""

    @classmethod
    def fit(cls, tables: Sequence[tuple[Floats, Integers]]) -> Self:
        """Learn from standardised errors, NaN outside gaps, and their kinds of gap."""
        errors, kind = (np.vstack(part) for part in zip(*tables, strict=True))
        n_columns = errors.shape[1]
        column, row = np.nonzero(~np.isnan(errors.T))
        group = column * N_GAP_KINDS + kind[row, column]
        scores = _normal_scores(errors[row, column], column)
        gap = np.cumsum(_starts(column, row))

        products, count = np.zeros((2, len(_LAGS), n_columns * N_GAP_KINDS))
        for i, lag in enumerate(_LAGS):
            first = np.flatnonzero(gap[lag:] == gap[:-lag])
            before, after = scores[first], scores[first + lag]
            products[i] = np.bincount(group[first], before * after, count.shape[1])
            count[i] = np.bincount(
                group[first], (before**2 + after**2) / 2, count.shape[1]
            )
        shape = len(_LAGS), n_columns, N_GAP_KINDS
        products, count = products.reshape(shape), count.reshape(shape)
        pooled = products.sum(axis=1, keepdims=True) / (
            count.sum(axis=1, keepdims=True) + 1
        )
        correlation = (products + _PRIOR_PAIRS * pooled) / (count + _PRIOR_PAIRS)
        correlation = correlation.clip(0) ** _TAIL_POWER
        weight = np.sqrt(count.sum(axis=1) / (count.sum(axis=1) + _PRIOR_PAIRS))
        shares = np.zeros((n_columns, N_GAP_KINDS, len(_PERSISTENCE)))
        curves = _PERSISTENCE[1:] ** _LAGS[:, None]
        for j, k in np.ndindex(n_columns, N_GAP_KINDS):
            share = nnls(weight[:, [k]] * curves, weight[:, k] * correlation[:, j, k])[
                0
            ]
            shares[j, k] = [max(1 - share.sum(), 0), *share]
        shares /= shares.sum(axis=2, keepdims=True)

        table = np.zeros(errors.shape, dtype=np.float32)
        table[row, column] = scores
        seen = (table != 0).astype(np.float32)
        power = (table**2).T @ seen + _PRIOR_PAIRS
        across = table.T @ table / np.sqrt(power * power.T)
        np.fill_diagonal(across, 1)
        # Pairs are measured on different rows, and so need not be consistent.
        eigenvalues, vectors = np.linalg.eigh(across.astype(float))
        # The symmetric root, since the signs of eigenvectors differ between machines.
        mixing = vectors * np.sqrt(eigenvalues.clip(1e-6)) @ vectors.T
        return cls(shares, mixing / np.linalg.norm(mixing, axis=1, keepdims=True))

    def draw(
        self,
        cells: tuple[Integers, Integers],
        kind: Integers,
        n_samples: int,
        rng: np.random.Generator,
    ) -> Floats:
        """Return levels between 0 and 1 for cells that are in order of column and row.

        Each cell's draws fall in different equal parts of that range, in the order of
        their scores (Schefzik et al., 2013), so that few draws span it well.
        """
        row, column = cells
        rows, place = np.unique(row, return_inverse=True)
        carried = _PERSISTENCE[:, None] * ~_starts(column, row)
        band = np.array(
            [np.ones(carried.size), -np.roll(carried.ravel(), -1)], order="F"
        )
        fresh, amplitude = np.sqrt(1 - carried**2), np.sqrt(self.shares[column, kind]).T
        scores = np.empty((len(row), n_samples))
        mixing = self.mixing.astype(np.float32)
        for score in scores.T:
            shape = len(_PERSISTENCE), len(mixing), len(rows)
            noise = (mixing @ rng.standard_normal(shape, np.float32))[:, column, place]
            paths, _ = lapack.dtbtrs(band, (fresh * noise).ravel(), "L", diag="U")
            score[:] = (amplitude * paths.reshape(amplitude.shape)).sum(axis=0)
        levels = np.empty_like(scores)
        np.put_along_axis(levels, scores.argsort(axis=1), np.arange(n_samples), axis=1)
        return (levels.T + rng.random(levels.T.shape)) / n_samples


def _starts(column: Integers, row: Integers) -> Flags:
    """Mark the first cell of each gap."""
    return (np.diff(column, prepend=-1) != 0) | (np.diff(row, prepend=-2) != 1)


def _normal_scores(errors: Floats, column: Integers) -> Floats:
    parts = np.split(errors, np.flatnonzero(np.diff(column)) + 1)
    return np.concatenate([ndtri(rankdata(part) / (len(part) + 1)) for part in parts])
