"""The fills of a stretch in the readings' units, with their intervals and draws."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from skts._utils.types import Flags, Floats, Integers
from skts.imputation._autoregressive._copula import Copula
from skts.imputation._autoregressive._draft import N_GAP_KINDS, Draft
from skts.imputation._autoregressive._intervals import distributions, error_at
from skts.imputation._autoregressive._marginals import fit_mapping, map_errors
from skts.imputation._autoregressive._profile import Profile
from skts.imputation._autoregressive._stacking import Practice
from skts.imputation._scaling import Channels
from skts.imputation._table._angles import difference

# Keeps the width finite where the possible directions cancel out.
_LEAST_LENGTH = 0.1
_OVERSHOOT = 0.5  # how far past the extremes a draw may lie, as a share of the range
_PRIOR_OUTPUT = 5  # draws a gain towards 1, as that many cells at full output would


@dataclass(frozen=True)
class Estimate:
    """Fills, and what their distributions depend on."""

    profile: Profile
    waves: Channels
    fills: Floats
    widths: Floats
    """Below and above, in scores."""
    gap_kind: Integers

    @classmethod
    def of(
        cls,
        profile: Profile,
        draft: Draft,
        channels: Channels,
        widths: Channels,
        rows: slice = slice(None),
    ) -> Self:
        """Turn some rows of filled channels, and their widths, into columns."""
        channels, widths, waves = channels[rows], widths[:, rows], draft.waves[rows]
        n_columns, angles = len(profile.period), profile.angles
        merged = widths[..., :n_columns].astype(float)
        # The shorter the mean of the possible directions, the less sure its angle.
        length = np.hypot(channels[:, angles], channels[:, n_columns:])
        blur = (widths[..., angles] + widths[..., n_columns:]).mean(axis=0)
        merged[..., angles] = blur / (length + _LEAST_LENGTH)
        fills = profile.clip(profile.decode(channels), waves, profile.low, profile.high)
        gap_kind = draft.gap_kind[rows, :n_columns]
        return cls(profile, waves, fills, merged + 1e-12, gap_kind)

    def scale_output(self, gains: Floats) -> Self:
        """Multiply what idling columns yield above their floor, by kind of gap."""
        profile, columns = self.profile, np.flatnonzero(self.profile.idles)
        if not len(columns):
            return self
        fills, low = self.fills.copy(), profile.low[columns]
        gain = gains[columns, self.gap_kind[:, columns]]
        fills[:, columns] = low + gain * (fills[:, columns] - low)
        fills = profile.clip(fills, self.waves, profile.low, profile.high)
        return replace(self, fills=fills)

    @cached_property
    def distributions(self) -> tuple[Integers, Floats]:
        """The number of each cell's distribution, and the units of its errors."""
        return distributions(self.profile, self.fills, self.widths, self.gap_kind)

    def errors_at(self, quantiles: Floats, cells: Any, levels: Floats) -> Floats:
        """Return the errors of some cells, at levels of their distributions."""
        group, units = self.distributions
        return error_at(quantiles, group[cells], levels, units[:, *cells])

    def errors(self, truth: Channels) -> Floats:
        """Return how far the truth lies from the fills, in widths."""
        profile = self.profile
        # Encoded as the truth is, so that two cells on a limit differ by exactly 0.
        fills = profile.merge(profile.encode(self.fills))
        turns = np.where(profile.period > 0, 2 * np.pi, 0)
        errors = difference(profile.merge(truth), fills, turns)
        return errors / np.where(errors < 0, *self.distributions[1])

    def interval(self, quantiles: Floats, coverage: float) -> list[Floats]:
        """Return the lower and upper bounds, which always enclose the fills."""
        profile, (group, units), ends = self.profile, self.distributions, []
        for side, extreme in (-1, np.minimum), (1, np.maximum):
            errors = error_at(quantiles, group, (1 + side * coverage) / 2, units)
            errors[:, profile.angles] = errors[:, profile.angles].clip(-np.pi, np.pi)
            end = self._move(errors, profile.floor, profile.ceiling)
            ends.append(extreme(end, self.fills))
        return ends

    def draws(
        self,
        quantiles: Floats,
        copula: Copula,
        mapping: Floats,
        missing: Flags,
        n_samples: int,
        rng: np.random.Generator,
    ) -> Iterator[Floats]:
        """Yield the fills with plausible errors added, in at least one missing cell."""
        profile, (column, row) = self.profile, np.nonzero(missing.T)
        margin = _OVERSHOOT * (profile.high - profile.low)
        low = np.maximum(profile.floor, profile.low - margin)
        high = np.minimum(profile.ceiling, profile.high + margin)
        cells, errors = (row, column), np.zeros_like(self.fills)
        kind, scores = self.gap_kind[cells], profile.to_scores(self.fills)[cells]
        drawn = self.errors_at(
            quantiles, cells, copula.draw(cells, kind, n_samples, rng)
        )
        for own in map_errors(mapping, column * N_GAP_KINDS + kind, scores, drawn):
            errors[cells] = own
            yield self._move(errors, low, high)

    def _move(self, errors: Floats, low: Floats, high: Floats) -> Floats:
        moved = self.profile.from_scores(self.profile.to_scores(self.fills) + errors)
        moved = np.where(errors == 0, self.fills, moved)  # free of rounding
        return self.profile.clip(moved, self.waves, low, high)


def match_marginals(
    practices: Sequence[Practice],
    estimates: Sequence[Estimate],
    quantiles: Floats,
    rng: np.random.Generator,
) -> Floats:
    """Return the mapping that spreads draws in practice gaps as the truth is spread."""
    records, n_columns = [], estimates[0].fills.shape[1]
    for practice, part in zip(practices, estimates, strict=True):
        cells = np.nonzero(practice.hidden[:, :n_columns] & (part.profile.period == 0))
        levels = rng.random(len(cells[0]))
        errors = part.errors_at(quantiles, cells, np.array([levels, 1 - levels]))
        drawn = part.profile.to_scores(part.fills)[cells] + errors
        group = cells[1] * N_GAP_KINDS + part.gap_kind[cells]
        records.append((drawn, practice.piece.values[cells], group))
    drawn, truth, group = map(np.hstack, zip(*records, strict=True))
    return fit_mapping(drawn, truth, group, n_columns * N_GAP_KINDS)


def balance(practices: Sequence[Practice], estimates: Sequence[Estimate]) -> Floats:
    """Return the gains at which the fills of idling columns add up to the truth.

    Such a column is reported as a total, and its medians overshoot: most days are
    clearer than the mean day.
    """
    totals = np.full(
        (2, estimates[0].fills.shape[1], N_GAP_KINDS), float(_PRIOR_OUTPUT)
    )
    for practice, part in zip(practices, estimates, strict=True):
        profile, truth = part.profile, part.profile.decode(practice.piece.values)
        for j in np.flatnonzero(profile.idles):
            rows, low, high = practice.hidden[:, j], profile.low[j], profile.high[j]
            for total, values in zip(totals[:, j], (truth, part.fills), strict=True):
                shares = (values[rows, j] - low) / (high - low)
                total += np.bincount(part.gap_kind[rows, j], shares, N_GAP_KINDS)
    return totals[0] / totals[1]
