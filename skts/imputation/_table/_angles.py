"""Readings that go round, such as wind direction."""

from collections.abc import Hashable, Mapping
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from skts._utils.types import Floats
from skts.imputation._table._columns import check_labels, names_a_direction


def find_periods(
    circular: str | Mapping[Hashable, float] | None,
    columns: list[Hashable],
    readings: Floats,
) -> dict[Hashable, float]:
    """Return the period of each column that holds angles."""
    if circular == "auto":
        return {
            label: _full_turn(column[~np.isnan(column)])
            for label, column in zip(columns, readings.T, strict=True)
            if names_a_direction(label)
        }
    periods = dict(circular) if isinstance(circular, Mapping) else {}
    check_labels("circular", periods, columns)
    for label, period in periods.items():
        if not isinstance(period, Real) or not 0 < float(period) < np.inf:
            raise ValueError(
                f"circular must give {label!r} a positive period, not {period!r}."
            )
    return {label: float(period) for label, period in periods.items()}


def _full_turn(angles: Floats) -> float:
    in_radians = len(np.unique(angles)) > 10 and np.abs(angles).max() < 6.3
    return 2 * np.pi if in_radians else 360.0


def wrap(angles: NDArray, period: float, start: float = 0.0) -> Floats:
    """Bring angles into ``[start, start + period)``."""
    # Twice, because a tiny negative angle rounds up to a whole period.
    return (angles - start) % period % period + start


def mean_angle(angles: Floats, period: float) -> float:
    """Return the direction of the mean of unit vectors, ignoring NaN."""
    turn = 2 * np.pi / period
    return float(np.angle(np.nansum(np.exp(1j * turn * angles))) / turn)


def difference(
    first: Floats,
    second: Floats,
    periods: Floats,
) -> Floats:
    """Subtract tables, the short way round in columns whose period is not 0."""
    result = first - second
    for j in np.flatnonzero(periods):
        result[:, j] = wrap(result[:, j], periods[j], -periods[j] / 2)
    return result
