"""Look-back windows and their targets, from tables given extra gaps."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from skts._utils.jit import compile_cached
from skts._utils.types import Flags, Floats
from skts.imputation._forecast._network import INPUTS_PER_CHANNEL, NO_READING, describe
from skts.imputation._forecast._profile import Profile, Series
from skts.imputation._gaps import draw_practice_gaps
from skts.imputation._limits import find_wild
from skts.imputation._scaling import Channels

_STEPS = (100, 300, 1000, 3000)  # few choices, since each is compiled anew
_ROWS_PER_STEP = 2
_ROWS_PER_ROUND = 30_000
_LEAST_ROWS = 24  # very short series cost more than their rows
_PASSES_PER_ROUND = 2
_GAP_INTENSITY = 0.3  # hides an eighth of the cells, as most forecasts follow a reading
_AT_LIMIT = 0.002  # of a range: a reading this near a floor or ceiling rests on it


def training_readings(readings: Floats, is_kept: Flags) -> Floats:
    """Blank a series' held-out rows and its wild readings.

    A column whose readings begin in the held-out rows keeps them, for its scale alone.
    """
    kept = np.where(is_kept[:, None], readings, np.nan)
    kept[find_wild(kept)] = np.nan
    return np.where(np.isnan(kept).all(axis=0), readings, kept)


def choose_steps(n_rows: int) -> int:
    """Return how many batches a table of this length is worth."""
    return max([_STEPS[0]] + [n for n in _STEPS if _ROWS_PER_STEP * n <= n_rows])


def practice(
    series: list[Series], rng: np.random.Generator, intensity: float
) -> Iterator[tuple[Series, Series]]:
    """Yield a round of random stretches, each also with fresh gaps."""
    n_rows = 0
    for i in rng.permutation(len(series)):
        readings, extras, profile = series[i]
        first = rng.integers(max(len(readings) - _ROWS_PER_ROUND, 0) + 1)
        rows = slice(first, first + _ROWS_PER_ROUND)
        whole = Series(readings[rows], extras[rows], profile)
        gaps = draw_practice_gaps(whole.readings.shape, rng, intensity)
        yield whole, whole._replace(readings=np.where(gaps, np.nan, whole.readings))
        n_rows += max(len(gaps), _LEAST_ROWS)
        if n_rows >= _ROWS_PER_ROUND:
            return


def batches(
    series: list[Series],
    model: dict[str, Any],
    batch_size: int,
    rng: np.random.Generator,
) -> Iterator[tuple[Channels, Channels]]:
    """Yield windows for ever, with new gaps after every few passes."""
    lookback = model["lookback"]
    while True:
        inputs, targets, starts, n_rows = [], [], [], 0
        for (readings, extras, profile), holed in practice(series, rng, _GAP_INTENSITY):
            truth, shown = map(profile.scaling.encode, (readings, holed.readings))
            X, y = _examples(truth, shown, extras, model, profile)
            inputs.append(np.pad(X, ((lookback - 1, 0), (0, 0))))
            targets.append(y)
            starts.append(n_rows + np.arange(len(X)))
            n_rows += len(inputs[-1])
        X, y, start = np.concat(inputs), np.concat(targets), np.concat(starts)
        for _ in range(_PASSES_PER_ROUND * len(y) // batch_size + 1):
            ends = rng.integers(len(y), size=batch_size)
            yield X[start[ends, None] + np.arange(lookback)], y[ends]


def _examples(
    truth: Channels,
    shown: Channels,
    extras: Channels,
    model: dict[str, Any],
    profile: Profile,
) -> tuple[Channels, Channels]:
    """Return each row's inputs, and the targets of a window that ends on it."""
    horizon, usual = model["horizon"], profile.moments[2]
    inputs, levels, sizes = _describe_rows(shown, profile.moments)
    ahead = np.full_like(truth, np.nan)
    ahead[:-horizon] = truth[horizon:]
    # Episodes and gaps have large errors, which must not drown out the others.
    weight = ~np.isnan(ahead) * np.sqrt(sizes / usual)
    # Forecasts are clipped at a floor. Aiming beyond a reading that rests there leaves
    # the median as it is, and makes the forecast land on the floor, not just near it.
    floor, ceiling = profile.limits
    ahead += sizes * (ahead > ceiling - _AT_LIMIT) - sizes * (ahead < floor + _AT_LIMIT)
    stacked = [np.nan_to_num(ahead - levels), weight, sizes]
    targets = np.stack(stacked, axis=-1, dtype=np.float32)[:, model["targets"]]
    return np.hstack([inputs, extras]), targets


@compile_cached
def _describe_rows(
    shown: Channels, moments: Channels
) -> tuple[Channels, Channels, Channels]:
    """Return each row's inputs, its last readings, and the changes to expect."""
    n_rows, n_channels = shown.shape
    inputs = np.empty((n_rows, INPUTS_PER_CHANNEL * n_channels), np.float32)
    levels, sizes = np.empty_like(shown), np.empty_like(shown)
    squares = np.zeros(n_channels, np.float32)
    for c in range(n_channels):
        level, age = moments[0, c], NO_READING
        for row in range(n_rows):
            change, age = shown[row, c] - shown[max(row - 1, 0), c], age + 1
            if not np.isnan(shown[row, c]):
                level, age = shown[row, c], 0
            levels[row, c] = level
            sizes[row, c] = describe(
                inputs[row], squares, moments, c, level, change, age
            )
    return inputs, levels, sizes
