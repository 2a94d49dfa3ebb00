"""The readings on either side of each missing cell."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skts._utils.types import Floats

_FAR = 10**6


def rows_since_reading(values: Floats) -> NDArray[np.int32]:
    """Return how far back each cell's last reading is: 0 for a reading itself."""
    rows = np.arange(len(values), dtype=np.int32)[:, None]
    return rows - np.maximum.accumulate(np.where(np.isnan(values), -_FAR, rows))


def rows_until_reading(values: Floats) -> NDArray[np.int32]:
    """Return how far ahead each cell's next reading is."""
    return rows_since_reading(values[::-1])[::-1]


def carry_forward(values: NDArray[Any]) -> NDArray[Any]:
    """Repeat each column's last reading; cells before the first stay missing."""
    rows = np.arange(len(values))[:, None] - rows_since_reading(values)
    return np.take_along_axis(values, np.maximum(rows, 0), axis=0)


def interpolate(values: Floats) -> Floats:
    """Draw straight lines across gaps, level at the ends; 0 in an empty column."""
    filled = np.where(np.isnan(values), 0, values)
    for column, target in zip(values.T, filled.T, strict=True):
        missing = np.isnan(column)
        if not missing.all():
            known = np.flatnonzero(~missing)
            target[missing] = np.interp(np.flatnonzero(missing), known, column[known])
    return filled
