"""The distribution of errors, measured on readings that no model learned from.

An error is counted in units of the width predicted on its side. Its distribution
depends on the column, on whether the fill rests on a limit, and on the kind of gap.

Rain is different: in a wider interval it is likelier, but no heavier. So where a fill
lies on the extreme that most readings do, the width only chooses the distribution.
"""

import numpy as np

from skts._utils.types import Floats, Integers
from skts.imputation._autoregressive._draft import N_GAP_KINDS
from skts.imputation._autoregressive._profile import Profile

_LEVELS = np.linspace(0, 1, 401)
_N_STATES = 3  # on the floor, free, on the ceiling
_WIDTH_CLASSES = (0.1, 0.4, 1.5)  # as many classes as kinds of gap
# The widest side away from that extreme, in ranges: few showers fit widths badly.
_WIDEST = 0.25
_ENOUGH, _BARELY_ENOUGH = 200, 20
_HALFWAY = 1000  # the errors at which a column counts as much as its group
# With nothing to measure, take the widths as the 90% interval of a Laplace error.
_LAPLACE = np.sign(0.5 - _LEVELS) * np.log10(1.001 - np.abs(2 * _LEVELS - 1)).clip(
    max=0
)


def distributions(
    profile: Profile, fills: Floats, widths: Floats, gap_kind: Integers
) -> tuple[Integers, Floats]:
    """Return the number of each cell's distribution, and the units of its errors."""
    column = np.arange(fills.shape[1])
    resting = profile.resting(profile.encode(fills))[:, column]
    is_usual = ~np.isnan(np.where(resting < 0, *profile.snap)) & (resting != 0)
    width_class = np.digitize(np.where(resting > 0, *widths), _WIDTH_CLASSES)
    kind = np.where(is_usual, width_class, gap_kind)
    group = (column * _N_STATES + resting + 1) * N_GAP_KINDS + kind
    extent = np.diff(profile.channel_range()[:, column], axis=0)
    widest = np.where(np.isnan(profile.snap[::-1, None]), np.inf, _WIDEST * extent)
    return group, np.where(is_usual, 1, np.minimum(widths, widest))


def calibrate(errors: Floats, group: Integers, period: Floats) -> Floats:
    """Return each group's quantiles, pooling groups until there are errors enough."""
    shape = len(period), _N_STATES, N_GAP_KINDS
    column, state, gap = np.unravel_index(np.arange(np.prod(shape)), shape)
    # Free columns err alike, but how often one leaves its limit is its own affair.
    family = np.where(state == 1, period[column] > 0, 2 + column) * _N_STATES + state
    quantiles = np.tile(_LAPLACE, (len(column), 1))
    for key, enough in [
        (family, _BARELY_ENOUGH),
        (family * N_GAP_KINDS + gap, _ENOUGH),
    ]:
        keys = key[group]
        for k in np.flatnonzero(np.bincount(keys) >= enough):
            # Weibull's positions are those at which a new error is covered as stated.
            own = np.quantile(errors[keys == k], _LEVELS, method="weibull")
            quantiles[key == k] = own
    # Each column has a shape of its own, which few errors show only in part.
    for j in range(len(period)):
        free = (column == j) & (state == 1)
        if (count := free[group].sum()) >= _ENOUGH:
            own = np.quantile(errors[free[group]], _LEVELS, method="weibull")
            quantiles[free] += (own - quantiles[free]) * count / (count + _HALFWAY)
    return quantiles


def error_at(
    quantiles: Floats, group: Integers, level: Floats | float, widths: Floats
) -> Floats:
    """Return each cell's error at a level of its distribution."""
    place = np.asarray(level) * (quantiles.shape[1] - 1)
    below = np.minimum(place.astype(np.intp), quantiles.shape[1] - 2)
    low, high = quantiles[group, below], quantiles[group, below + 1]
    error = low + (place - below) * (high - low)
    return error * np.where(error < 0, widths[0], widths[1])
