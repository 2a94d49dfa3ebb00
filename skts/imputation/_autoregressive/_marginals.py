"""Giving draws the distribution that the readings have.

A fill plus a typical error passes a high threshold more often than readings do, and
lies between the values that an instrument can report.
"""

import numpy as np
from scipy.special import ndtr

from skts._utils.types import Floats, Integers

_LEVELS = ndtr(np.linspace(-3, 3, 25))  # dense in the tails, where thresholds lie
_HALFWAY = 200  # the cells at which half of a difference is believed
_ROUNDING = 1e-3  # of scores in single precision, generously
_READINGS_PER_VALUE = 4  # with fewer, the values seen are not all that can occur


def fit_mapping(drawn: Floats, truth: Floats, group: Integers, n_groups: int) -> Floats:
    """Return the quantiles of each group's draws, and those that they should have."""
    mapping = np.zeros((n_groups, 2, len(_LEVELS)))
    for k in np.unique(group):
        cells = group == k
        own, true = (np.quantile(a[..., cells], _LEVELS) for a in (drawn, truth))
        mapping[k] = own, own + (true - own) * cells.sum() / (cells.sum() + _HALFWAY)
    return mapping


def map_errors(
    mapping: Floats, group: Integers, fills: Floats, errors: Floats
) -> Floats:
    """Return errors whose draws are quantile-mapped, all in scores.

    No draw moves by more than its own error, so a cell that its neighbours pin down
    stays put. Nor does one whose fill is beyond what the mapping has seen.
    """
    shifts = np.zeros_like(errors)
    for k in np.unique(group):
        own, wanted = mapping[k]
        seen = (fills > wanted[0] - _ROUNDING) & (fills < wanted[-1] + _ROUNDING)
        cells = seen & (group == k)
        shifts[:, cells] = np.interp(fills[cells] + errors[:, cells], own, wanted - own)
    return errors + np.clip(shifts, -np.abs(errors), np.abs(errors))


def round_to_reported(draws: Floats, readings: Floats) -> None:
    """Move draws to the nearest reading, in each column that repeats a set of values.

    Draws beyond the readings stay as they are.
    """
    for j, column in enumerate(readings.T):
        gaps = np.isnan(column)
        values = np.unique(column[~gaps])
        if 0 < _READINGS_PER_VALUE * len(values) <= (~gaps).sum():
            drawn = draws[:, gaps, j]
            nearest = values[np.searchsorted(values[:-1] + np.diff(values) / 2, drawn)]
            is_beyond = (drawn < values[0]) | (drawn > values[-1])
            draws[:, gaps, j] = np.where(is_beyond, drawn, nearest)
