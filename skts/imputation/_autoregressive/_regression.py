"""Each channel as a polynomial in the calendar and the others at the same time.

An autoregression is fitted to look one row ahead, and is linear. Deep in a gap, what
counts instead is how the levels of the columns go together.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import linalg

from skts._utils.types import Floats, Integers
from skts.imputation._autoregressive._practice import N_FOLDS, Piece
from skts.imputation._autoregressive._smoother import closest
from skts.imputation._scaling import Channels
from skts.imputation._table._calendar import with_seasons

# How many of the most related channels enter with each degree.
_LINEAR, _QUADRATIC, _CUBIC = 12, 6, 3
_DAY_AND_YEAR = [0, 1, 6, 7]  # the waves that multiply channels
# With the daily ones, these let each day of the week have a shape of its own.
_WEEKLY_HARMONICS = np.array([k for k in range(2, 21) if k % 7])
_EXTENT = 4  # beyond this many deviations, a polynomial is not to be believed
_FACTOR = 0.4  # shrinks each further degree more than the last
_PENALTIES = [1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1]  # for each row


@dataclass(frozen=True)
class Regression:
    """A polynomial for each channel, perhaps one for each fold."""

    predictors: Integers
    """For each channel, the others that it depends on, the closest first."""
    coefficients: Channels
    """Of shape (channels, folds, terms)."""

    @classmethod
    def fit(cls, pieces: Sequence[Piece], fills: Sequence[Channels]) -> Self:
        """Fit a polynomial without each fold, with the penalty that suits them best."""
        column = pieces[0].profile.column_of_channel
        predictors = closest(np.vstack(fills), column, _LINEAR)
        folds = np.concatenate([piece.folds for piece in pieces])
        order = np.argsort(folds, kind="stable")
        edges = np.searchsorted(folds[order], np.arange(1, N_FOLDS))
        waves = np.vstack([piece.waves for piece in pieces])[order]
        values = np.vstack([piece.values for piece in pieces])[order]
        inputs, calendar = _inputs(np.vstack(fills)[order]), _calendar(waves)
        coefficients = []
        for target, others in zip(values.T, predictors, strict=True):
            design = np.vstack([calendar, _monomials(inputs[others], waves), target])
            design[:, np.isnan(target)] = 0
            grams = [part @ part.T for part in np.split(design, edges, axis=1)]
            coefficients.append(_cross_fit(np.array(grams, dtype=float)))
        return cls(predictors, np.array(coefficients, dtype=np.float32))

    def merge_folds(self) -> Self:
        """Return the mean of the folds' polynomials, for rows that are in no fold."""
        return replace(self, coefficients=self.coefficients.mean(axis=1, keepdims=True))

    def predict(
        self, fill: Channels, waves: Channels, folds: Integers | int = 0
    ) -> Channels:
        """Return each channel as the others imply it."""
        inputs, calendar = _inputs(fill), _calendar(waves)
        result, rows = np.empty_like(fill), np.arange(len(fill))
        for j, others in enumerate(self.predictors):
            seasonal, own = np.split(self.coefficients[j], [len(calendar)], axis=1)
            by_fold = seasonal @ calendar + own @ _monomials(inputs[others], waves)
            result[:, j] = by_fold[folds, rows] if len(by_fold) > 1 else by_fold[0]
        return np.clip(result, -2 * _EXTENT, 2 * _EXTENT)


def _inputs(fill: Channels) -> Channels:
    """Return a row for each channel, and a last one of zeros."""
    inputs = np.zeros((fill.shape[1] + 1, len(fill)), dtype=np.float32)
    np.clip(fill.T, -_EXTENT, _EXTENT, out=inputs[:-1])
    return inputs


def _calendar(waves: Channels) -> Channels:
    week = np.tile(waves[:, 5] + 1j * waves[:, 4], (_WEEKLY_HARMONICS[-1], 1))
    for power, lower in zip(week[1:], week, strict=False):
        power *= lower
    week = _FACTOR * week[_WEEKLY_HARMONICS - 1]
    return np.vstack([with_seasons(waves).T, week.real, week.imag])


def _monomials(inputs: Channels, waves: Channels) -> Channels:
    factors = _FACTOR * np.vstack([inputs[:_QUADRATIC], waves.T[_DAY_AND_YEAR]])
    terms = [inputs]
    terms += [row * factors[i:] for i, row in enumerate(inputs[:_QUADRATIC])]
    strongest = factors[: min(_CUBIC, len(inputs))]
    for i, j in itertools.combinations_with_replacement(range(len(strongest)), 2):
        terms.append(inputs[i] * strongest[j] * strongest[j:])
    return np.vstack(terms)


def _cross_fit(grams: Floats) -> Floats:
    """Solve ridges from each fold's Gram matrix, whose last row is the target's."""
    rests = grams.sum(axis=0) - grams
    best, identity = np.inf, np.eye(grams.shape[1] - 1)
    for penalty in reversed(_PENALTIES):
        fitted = np.full(grams.shape[:2], -1.0)
        for rest, solution in zip(rests, fitted, strict=True):
            # The first term is the constant, and so counts the rows.
            gram = rest[:-1, :-1] + penalty * (rest[0, 0] + 1) * identity
            *_, solution[:-1], failed = linalg.lapack.dposv(gram, rest[-1, :-1])
            solution[:-1] *= not failed
        error = (fitted[:, None] @ grams @ fitted[..., None]).sum()
        if error >= best:
            break
        best, coefficients = error, fitted[:, :-1]
    return coefficients
