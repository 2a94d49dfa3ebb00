"""Scaling tables of features, so that each has its share of the variance."""

import math

import numpy as np
from scipy.optimize import nnls

from skts._utils.jit import kernel, read_only
from skts._utils.types import Floats

#: The mean, gain and limit of each column.
Columns = dict[str, Floats]

_COLUMN_KEYS = ("mean", "gain", "limit")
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


def standardize_tables(tables: dict[str, Floats]) -> dict[str, Columns]:
    """Give each table's varying columns equal variances that sum to 1, in place."""
    return {name: _standardize(table) for name, table in tables.items()}


def _standardize(table: Floats) -> Columns:
    mean = table.mean(axis=0, dtype=np.float64).astype(np.float32)
    table -= mean
    spread = np.sqrt(np.einsum("ij,ij->j", table, table) / len(table))
    varies = spread > _RELATIVE_ROUNDING * np.abs(mean) + _ABSOLUTE_ROUNDING
    unit = varies / np.sqrt(max(varies.sum(), 1), dtype=np.float32)
    gain, limit = unit / np.where(varies, spread, 1), _LARGEST_SCORE * unit
    table *= gain
    table.clip(-limit, limit, out=table)
    return {"mean": mean, "gain": gain, "limit": limit}


def apply_shares(
    tables: dict[str, Floats], scalings: dict[str, Columns], shares: dict[str, float]
) -> Columns:
    """Scale standardised tables in place; return what does the same to new rows."""
    for name, scaling in scalings.items():
        for values in (tables[name], scaling["gain"], scaling["limit"]):
            values *= math.sqrt(shares[name])
    return {
        key: np.concatenate([scaling[key] for scaling in scalings.values()])
        for key in _COLUMN_KEYS
    }


def scale_columns(features: Floats, columns: Columns) -> Floats:
    """Scale features in place, as those in ``fit`` were."""
    _scale(features, *(read_only(columns[key]) for key in _COLUMN_KEYS))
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
