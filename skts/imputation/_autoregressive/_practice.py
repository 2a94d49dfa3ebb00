"""Hiding readings that a table has, to learn from how they are filled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from skts._utils.types import Flags, Integers
from skts.imputation._autoregressive._profile import Profile
from skts.imputation._gaps import PATTERNS, draw_gaps, draw_practice_gaps
from skts.imputation._scaling import Channels

RESERVED_ROWS = 28
# Of a table's readings: enough to calibrate on, and little enough to spare.
_RESERVED_SHARES, _RESERVED_PER_COLUMN = (0.08, 0.2), 800
_LEAST_CELLS = 2**12  # very short series cost more than their cells
N_FOLDS = 4
_FOLD_ROWS = 240  # longer than most gaps, and short beside a season


@dataclass(frozen=True)
class Piece:
    """A stretch of one series."""

    profile: Profile
    start: int
    """Its first step in the table."""
    values: Channels
    waves: Channels
    reserved: Flags
    """Cells that are never a target in training, and so can measure its errors."""
    folds: Integers
    """Each row's fold, for models that are cheap enough to cross-fit."""


def make_piece(
    profile: Profile,
    start: int,
    values: Channels,
    waves: Channels,
    rng: np.random.Generator,
) -> Piece:
    """Set stretches of each column aside: a greater share of a smaller table."""
    n_rows = len(values)
    share = float(np.clip(_RESERVED_PER_COLUMN / n_rows, *_RESERVED_SHARES))
    length = int(np.clip(n_rows * share / 4, 1, RESERVED_ROWS))
    lengths = {**PATTERNS, "blocks": (length, length)}
    codes = draw_gaps((n_rows, len(profile.period)), {"blocks": share}, rng, lengths)
    blocks = np.arange(n_rows) // np.clip(n_rows // (3 * N_FOLDS), 1, _FOLD_ROWS)
    reserved = codes[:, profile.column_of_channel] > 0
    return Piece(profile, start, values, waves, reserved, blocks % N_FOLDS)


def pick(
    pieces: Sequence[Piece], rng: np.random.Generator, cells: int
) -> Iterator[Piece]:
    """Yield pieces at random, until they hold about ``cells`` or all are used."""
    for i in rng.permutation(len(pieces)):
        yield pieces[i]
        cells -= max(pieces[i].values.size, _LEAST_CELLS)
        if cells <= 0:
            return


def hide(
    piece: Piece, rng: np.random.Generator, intensity: float
) -> tuple[Channels, Flags]:
    """Return the piece's values with fresh gaps, and the cells to learn from."""
    profile, channels = piece.profile, piece.profile.column_of_channel
    gaps = draw_practice_gaps((len(piece.values), len(profile.period)), rng, intensity)
    hidden = (gaps & ~profile.is_idle(piece.waves))[:, channels]
    values = np.where(gaps[:, channels], np.nan, piece.values)
    return values, hidden & ~np.isnan(piece.values)
