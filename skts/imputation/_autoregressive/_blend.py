"""Weighing straight lines, the linear model and the network against each other."""

from collections.abc import Sequence

import numpy as np

from skts._utils.types import Floats
from skts.imputation._autoregressive._practice import RESERVED_ROWS
from skts.imputation._autoregressive._stacking import Practice
from skts.imputation._scaling import Channels

_WEIGHTS = np.linspace(0, 1, 11)
# The standard errors that a gain must exceed: more if few stretches estimate them.
_MARGIN, _MARGIN_IF_FEW, _FEW_STRETCHES = 1.5, 2, 60
# The most that each stage may count in short, medium and long gaps and in outages. A
# network recalls the readings around and beside a reserved stretch, which flatters it.
_CEILINGS = np.array([[1, 1, 1, 1], [0.85, 0.75, 0.65, 0.6]])


def choose_weights(practices: Sequence[Practice], terms: Sequence[Channels]) -> Floats:
    """Return the weight of each term after the first, in each kind of gap.

    A correction counts only as far as its gain on the reserved readings exceeds
    chance. That is judged over whole stretches, since their cells err together.
    """
    records, ceilings = [], _CEILINGS[: len(terms[0]) - 1]
    for practice, own in zip(practices, terms, strict=True):
        piece = practice.piece
        rows, channels = cells = np.nonzero(practice.hidden & piece.reserved)
        record = (
            piece.values[cells],
            own[0][cells],
            own[1:, rows, channels] * ceilings[:, practice.draft.gap_kind[cells]],
            piece.profile.channel_range()[:, channels],
            practice.importance()[cells],
            (piece.start + rows) // RESERVED_ROWS * piece.values.shape[1] + channels,
        )
        records.append(record)
    truth, fill, corrections, extremes, importance, stretch = (
        np.concatenate(part, axis=-1) for part in zip(*records, strict=True)
    )
    margin = _MARGIN if len(np.unique(stretch)) > _FEW_STRETCHES else _MARGIN_IF_FEW
    weights = []
    for correction in corrections:
        fills = np.clip(fill + _WEIGHTS[:, None] * correction, *extremes)
        errors = importance * np.abs(truth - fills)
        gains = np.array([np.bincount(stretch, errors[0] - row) for row in errors])
        scores = gains.sum(axis=1) - margin * np.linalg.norm(gains, axis=1)
        weights.append(_WEIGHTS[scores.argmax()])
        fill = fill + weights[-1] * correction
    return np.array(weights)[:, None] * ceilings
