"""Making batches for the network, by hiding readings that the table has."""

from collections.abc import Iterator, Sequence

import numpy as np

from skts.imputation._autoregressive._practice import Piece, pick
from skts.imputation._autoregressive._regression import Regression
from skts.imputation._autoregressive._smoother import Smoother
from skts.imputation._autoregressive._stacking import Practice, Stack, aim, practise
from skts.imputation._lstm._network import describe_cells
from skts.imputation._scaling import Channels

_CELLS_PER_ROUND = 2**18
_STEPS_PER_ROUND = 40
_INTENSITIES = (0.8, 1.6)  # a third to a half of the readings: fewer teach less
_ANGLE_IMPORTANCE = 0.5  # an angle has two channels
_LOSS_SCALE = 5  # brings the mean loss to about 1


def batches(
    pieces: Sequence[Piece],
    smoother: Smoother,
    regression: Regression,
    stack: Stack,
    shape: tuple[int, int],
    rng: np.random.Generator,
) -> Iterator[tuple[Channels, Channels]]:
    """Yield windows of features and targets for ever, with new gaps now and then."""
    batch_size, window = shape
    margins = ((window // 2, window - window // 2), (0, 0), (0, 0))
    while True:
        features, targets, starts, n_rows = [], [], [], 0
        for piece in pick(pieces, rng, _CELLS_PER_ROUND):
            intensity = rng.uniform(*_INTENSITIES)
            practice = practise(piece, smoother, regression, rng, intensity)
            cells, target = _example(practice, stack)
            features.append(np.pad(cells, margins))
            targets.append(np.pad(target, margins))
            starts.append(n_rows + np.arange(len(cells) + 1))
            n_rows += len(features[-1])
        X, y = np.concatenate(features), np.concatenate(targets)
        start = np.concatenate(starts)
        # Up to four passes over these gaps, before they can be learned by heart.
        n_steps = np.clip(4 * len(start) // (batch_size * window), 2, _STEPS_PER_ROUND)
        for _ in range(n_steps):
            rows = rng.choice(start, (batch_size, 1)) + np.arange(window)
            yield X[rows], y[rows]


def _example(practice: Practice, stack: Stack) -> tuple[Channels, Channels]:
    """Return the features of a practice, and the targets that the loss takes."""
    piece, draft, profile = practice.piece, practice.draft, practice.piece.profile
    fill, widths = stack.apply(draft)
    is_angle = profile.period[profile.column_of_channel] > 0
    weight = practice.importance() * np.where(is_angle, _ANGLE_IMPORTANCE, 1)
    targets = [
        np.nan_to_num(aim(piece, draft) - fill),
        _LOSS_SCALE * weight * (practice.hidden & ~piece.reserved),
        profile.resting(piece.values),
        # On a limit most errors are 0, and their 5% tail says nothing of the rest.
        *widths * (profile.resting(fill) == 0),
    ]
    stacked = np.stack(targets, axis=-1, dtype=np.float32)
    return describe_cells(draft, fill, widths), stacked
