"""Correcting the autoregression's fill, and predicting the size of its error.

Both are linear in a few terms of each cell, with weights for each channel that are
learned on practice gaps and shrunk towards those of all channels together.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from skts._utils.types import Flags, Floats, Integers
from skts.imputation._autoregressive._draft import Draft
from skts.imputation._autoregressive._practice import Piece, hide
from skts.imputation._autoregressive._regression import Regression
from skts.imputation._autoregressive._smoother import Smoother
from skts.imputation._scaling import Channels

# Cells of one gap say much the same, so only every so many are learned from.
_STRIDES = np.array([3, 6, 12, 4])
# The shrinkage of each kind of gap, as a number of cells.
_PRIOR_CELLS = np.array([20, 40, 80, 30])
_PRIOR_WIDTH_CELLS = 3
_LEAST_ERROR = 0.02  # caps the importance of the easiest cells
_IMPORTANCE_POWER = 0.7  # 1 would give all gaps an equal say, 0 only the long ones
_ITERATIONS = 6
_SMOOTHING = 0.1  # errors under this share of the usual one count as squared
_LOG_WIDTHS = (-7, 4)  # how far a width may be from that of a random walk
_LARGEST_RATIO, _DAMPING = 30, 0.7  # keep a few huge errors from derailing the widths
_CHANCE_PER_TERM = 1.5  # more than 1, as cells are not independent
_MARGIN = 0.1  # how far past a limit to aim, as a share of the expected error
_WIDTH_PER_ERROR = 6  # the 5% tail of a Laplace error, over its mean positive part


@dataclass(frozen=True)
class Practice:
    """A piece with some readings hidden, and the draft that fills them."""

    piece: Piece
    hidden: Flags
    draft: Draft

    def importance(self) -> Floats:
        """Count errors in the readings' units, with short gaps not drowned out."""
        # At the fill: the slope at the truth would favour peaks, and invent showers.
        slope = self.piece.profile.slope(self.draft.fill)
        return (slope / (self.draft.size + _LEAST_ERROR)) ** _IMPORTANCE_POWER


def practise(
    piece: Piece,
    smoother: Smoother,
    regression: Regression,
    rng: np.random.Generator,
    intensity: float,
) -> Practice:
    """Hide fresh gaps in a piece, and draft their fills."""
    values, hidden = hide(piece, rng, intensity)
    draft = Draft.of(values, piece.waves, smoother, regression, piece.folds)
    return Practice(piece, hidden, draft)


@dataclass(frozen=True)
class Stack:
    """The weights of a draft's terms."""

    fill_weights: Channels
    """Of shape (channels, kinds of gap, terms)."""
    width_weights: Channels
    """Of shape (2, channels, terms), for the errors below and above."""

    @classmethod
    def fit(cls, practices: Sequence[Practice], rng: np.random.Generator) -> Self:
        """Learn from the hidden readings that are not reserved."""
        chosen, records = [], []
        for practice in practices:
            piece, draft = practice.piece, practice.draft
            rows, channels = np.nonzero(practice.hidden & ~piece.reserved)
            keep = rng.random(len(rows)) * _STRIDES[draft.gap_kind[rows, channels]] < 1
            cells = rows[keep], channels[keep]
            chosen.append(cells)
            record = (
                cells[1],
                draft.gap_kind[cells],
                draft.terms[:, *cells].T,
                (aim(piece, draft) - draft.fill)[cells],
                piece.profile.resting(piece.values)[cells],
                piece.profile.slope(draft.fill)[cells],
            )
            records.append(record)
        channel, kind, *data = map(np.concatenate, zip(*records, strict=True))
        n_channels = practices[0].hidden.shape[1]
        by_kind = [
            _by_channel(
                _median_fit,
                channel[kind == k],
                n_channels,
                prior,
                *(a[kind == k] for a in data),
            )
            for k, prior in enumerate(_PRIOR_CELLS)
        ]
        fill_weights = np.stack(by_kind, axis=1)

        examples = []
        for practice, cells in zip(practices, chosen, strict=True):
            piece, draft = practice.piece, practice.draft
            fill = _correct(draft, fill_weights)
            error = piece.values - np.clip(fill, *piece.profile.channel_range())
            error = _WIDTH_PER_ERROR * error[cells] / draft.size[cells]
            examples.append((draft.width_terms(fill, cells), error))
        terms, error = map(np.concatenate, zip(*examples, strict=True))
        width_weights = [
            _by_channel(
                _log_mean_fit,
                channel,
                n_channels,
                _PRIOR_WIDTH_CELLS,
                terms,
                side.clip(0),
            )
            for side in (-error, error)
        ]
        return cls(fill_weights, np.array(width_weights))

    def apply(self, draft: Draft) -> tuple[Channels, Channels]:
        """Return the fill, which may pass a limit, and its widths below and above."""
        fill = _correct(draft, self.fill_weights)
        rows, channels = cells = np.nonzero(draft.depth)
        weights = self.width_weights[:, channels]
        logs = np.einsum("sct,ct->sc", weights, draft.width_terms(fill, cells))
        widths = np.zeros((2, *fill.shape), dtype=np.float32)
        widths[:, rows, channels] = draft.size[cells] * np.exp(
            np.clip(logs, *_LOG_WIDTHS)
        )
        return fill, widths


def aim(piece: Piece, draft: Draft) -> Channels:
    """Return the readings, those on a limit moved past it: a near miss is not dry."""
    return piece.values + _MARGIN * draft.size * piece.profile.resting(piece.values)


def _correct(draft: Draft, weights: Channels) -> Channels:
    rows, channels = cells = np.nonzero(draft.depth)
    fill, chosen = draft.fill.copy(), weights[channels, draft.gap_kind[cells]]
    fill[cells] += np.einsum("tc,ct->c", draft.terms[:, rows, channels], chosen)
    return fill


def _by_channel(
    fit: Callable[..., NDArray[Any]],
    channel: Integers,
    n_channels: int,
    prior_cells: float,
    *data: NDArray[Any],
) -> Channels:
    """Fit all channels together, then each alone with that result as its prior."""
    pooled = fit(np.zeros(data[0].shape[1]), prior_cells, *data)
    order = np.argsort(channel, kind="stable")
    groups = np.split(order, np.searchsorted(channel[order], range(1, n_channels)))
    weights = [fit(pooled, prior_cells, *(a[rows] for a in data)) for rows in groups]
    return np.array(weights, dtype=np.float32)


def _median_fit(
    prior: Floats,
    prior_cells: float,
    terms: Channels,
    target: Channels,
    resting: NDArray[np.int8],
    importance: Channels,
) -> Floats:
    """Minimise the absolute error, in which passing a limit is free (Powell, 1984)."""
    if not target.any():
        return prior
    typical = np.abs(target).mean() + 1e-9
    ridge = np.diag(prior_cells * ((terms**2).mean(axis=0) + 1e-6) / typical)
    weights, chance = prior, _CHANCE_PER_TERM * len(prior)
    for _ in range(_ITERATIONS):
        fitted = terms @ weights.astype(np.float32)
        error = target - fitted
        # A fill beyond the limit costs nothing, and so is hardly held in place.
        beyond = error * resting < 0
        error[beyond] = 0
        hold = np.where(
            beyond, 0.5 / typical, 1 / np.maximum(np.abs(error), _SMOOTHING * typical)
        )
        weighted = terms.T * (importance * hold)
        gradient = weighted @ error + ridge @ (prior - weights)
        weights = weights + np.linalg.solve(weighted @ terms + ridge, gradient)
    # As James and Stein do, keep only as much as chance cannot account for.
    before, after = (target - terms @ w for w in (prior, weights))
    before, after = (
        np.abs(e) * (e * resting >= 0) @ importance for e in (before, after)
    )
    chi_square = 2 * len(target) * (1 - after / (before + 1e-12))
    return prior + (weights - prior) * (1 - chance / max(chi_square, chance))


def _log_mean_fit(
    prior: Floats, prior_cells: float, terms: Channels, target: Channels
) -> Floats:
    """Model the mean of a target that is not negative, with a log link."""
    ridge = prior_cells * np.eye(len(prior))
    weights, inverse = prior, np.linalg.inv(terms.T @ terms + ridge)
    for _ in range(2 * _ITERATIONS):
        ratio = target * np.exp(
            -np.clip(terms @ weights.astype(np.float32), *_LOG_WIDTHS)
        )
        gradient = terms.T @ (np.minimum(ratio, _LARGEST_RATIO) - 1) + ridge @ (
            prior - weights
        )
        weights = weights + _DAMPING * inverse @ gradient
    return weights
