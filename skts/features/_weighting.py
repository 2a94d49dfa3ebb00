"""Scaling tables of features, so that each has its share of the variance."""

import math

import numpy as np
from scipy.optimize import nnls

from skts._utils.jit import kernel, read_only
from skts._utils.types import Floats

#: The mean, gain and limit of each column.
Columns = dict[str, Floats]

_LARGEST_SCORE = 6
# A column varies if it does so by more than float32's rounding.
_RELATIVE_ROUNDING, _ABSOLUTE_ROUNDING = 1e-5, 1e-7
# Times the root of the number of series: more of them make an error more telling.
_MERIT_POWER = 0.7
# No part is scaled down so far that float32 loses it.
_LEAST_MERIT = 1e-6


def split_tables(features: Floats, widths: dict[str, int]) -> dict[str, Floats]:
    """Return a view of each table, of those that lie side by side."""
    ends = np.cumsum(list(widths.values()))[:-1]
    return dict(zip(widths, np.split(features, ends, axis=1), strict=True))


def standardize_tables(features: Floats, widths: dict[str, int]) -> Columns:
    """Give each table's varying columns equal variances that sum to 1, in place."""
    shift, square = np.zeros((2, features.shape[1]))
    _add_moments(features, shift, square)
    mean = (features[0] + shift).astype(np.float32)
    spread = np.sqrt(np.maximum(square - shift**2, 0)).astype(np.float32)
    varies = spread > _RELATIVE_ROUNDING * np.abs(mean) + _ABSOLUTE_ROUNDING
    unit = varies.astype(np.float32)
    for table in split_tables(unit[None], widths).values():
        table /= math.sqrt(max(table.sum(), 1))
    gain = unit / np.where(varies, spread, 1)
    columns = {"mean": mean, "gain": gain, "limit": _LARGEST_SCORE * unit}
    scale_columns(features, columns)
    return columns


@kernel
def _add_moments(features: Floats, shift: Floats, square: Floats) -> None:
    """Average the differences from the first row, and their squares, in one pass."""
    per_row = 1 / len(features)
    for row in range(1, len(features)):
        for i in range(len(shift)):
            difference = np.float64(features[row, i]) - features[0, i]
            shift[i] += difference * per_row
            square[i] += difference * difference * per_row


def apply_shares(
    features: Floats, columns: Columns, widths: dict[str, int], shares: dict[str, float]
) -> None:
    """Give standardised tables these variances, and their ``columns`` likewise."""
    roots = np.sqrt([shares[name] for name in widths], dtype=np.float32)
    for values in features, columns["gain"], columns["limit"]:
        values *= roots.repeat(list(widths.values()))


def scale_columns(features: Floats, columns: Columns) -> Floats:
    """Scale features in place, as those in ``fit`` were."""
    _scale(features, *(read_only(columns[key]) for key in ("mean", "gain", "limit")))
    return features


@kernel
def _scale(features: Floats, mean: Floats, gain: Floats, limit: Floats) -> None:
    for row in range(len(features)):
        for i in range(len(mean)):
            score = (features[row, i] - mean[i]) * gain[i]
            features[row, i] = min(max(score, -limit[i]), limit[i])


def share_out(merits: dict[str, float], reserved: dict[str, float]) -> dict[str, float]:
    """Divide what is not reserved in proportion to the merits."""
    unit = (1 - sum(reserved.values())) / sum(merits.values())
    return {name: float(merit * unit) for name, merit in merits.items()} | reserved


def merits_from_residuals(residuals: Floats) -> Floats:
    """Divide 1 among tables, by their left-out (tables, series, targets) residuals.

    Half goes by how low a table's error is. The other half is its weight in the best
    blend (Breiman, 1996), which rewards what it knows that the others do not.
    """
    stacked = residuals.reshape(len(residuals), -1).T
    errors = np.sum(stacked**2, axis=0) + np.finfo(float).tiny
    alone = (errors.min() / errors) ** (_MERIT_POWER * math.sqrt(residuals.shape[1]))
    # Asking for a sum of 1 in one more row finds the best blend, up to a factor.
    system = np.vstack([stacked / math.sqrt(errors.max()), np.ones(len(errors))])
    blend, _ = nnls(system, np.append(np.zeros(len(stacked)), 1))
    return np.maximum((alone / alone.sum() + blend / blend.sum()) / 2, _LEAST_MERIT)
