"""Bridging the numbers that files write for "missing", such as -9999."""

from typing import Any

import numpy as np

from skts._input.series import Panel, stack
from skts._utils.types import Floats

# 999, 999.9, 9999 and so on, as far as float32 tells them from their neighbours.
_NINES = (10.0 ** np.arange(3, 7)[:, None] - [1, 0.1]).astype(np.float32)
# Other markers are the largest 32-bit integer or beyond, as netCDF's 9.97e36 is.
_HUGE = 2**31 - 1
# A marker lies this many times the range of the channel's other values away from them.
_NINES_DISTANCE, _HUGE_DISTANCE = 3, 1000


def bridge_markers(panel: Panel) -> Panel:
    """Replace each channel's markers by a straight line between their neighbours."""
    (rows,) = panel.map(_has_suspects, len(panel)).nonzero()
    if not rows.size:
        return panel
    series = list(panel.series)
    for row in rows:
        series[row] = np.array([_bridge(channel) for channel in series[row]])
    return Panel(stack(series))


def _has_suspects(block: Floats) -> Any:
    sizes = np.abs([block.min(axis=2), block.max(axis=2)])
    return ((sizes >= _HUGE) | _is_nines(sizes)).any(axis=(0, 2))


def _is_nines(sizes: Floats) -> Any:
    return np.isin(np.minimum(sizes, _HUGE).astype(np.float32), _NINES)


def _bridge(values: Floats) -> Floats:
    for extreme in values.min(), values.max():
        (known,) = np.nonzero(values != extreme)
        is_nines = _is_nines(abs(extreme))
        if known.size and (is_nines or abs(extreme) >= _HUGE):
            others = values[known].astype(np.float64)
            ranges = _NINES_DISTANCE if is_nines else _HUGE_DISTANCE
            # Beside a constant, any other number is infinitely far, and may be a state.
            is_far = np.abs(others - extreme).min() / ranges > np.ptp(others)
            if is_far and (is_nines or np.ptp(others)):
                values = np.interp(np.arange(len(values)), known, others)
    return values
