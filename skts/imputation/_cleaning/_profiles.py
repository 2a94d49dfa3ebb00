"""What is usual in one column of one series, by which later batches are judged."""

from typing import TypedDict

import numpy as np

from skts._utils.types import Floats
from skts.imputation._cleaning._export import Tally
from skts.imputation._cleaning._stuck import find_stuck

_SKETCH = 21  # distinct readings: enough to keep a column's range and its shape


class Profile(TypedDict):
    """The plain data that ``fit`` keeps."""

    #: A few of the distinct readings, from the lowest to the highest.
    levels: Floats
    #: The smallest positive reading.
    limit: float
    #: Where outliers begin.
    highest: float
    #: The last two results of `find_stuck`.
    longest: float
    resting: list[float]


def describe(
    tally: Tally, low: float, high: float, outlier_factor: float | None
) -> Profile:
    """Describe readings, of which those from low to high are valid."""
    readings, levels, _ = tally
    valid = levels[levels.searchsorted(low) : levels.searchsorted(high, "right")]
    if outlier_factor is not None and len(valid):
        mean = readings[(readings >= low) & (readings <= high)].mean()
        high = np.clip(outlier_factor * mean, low, high)
    _, longest, resting = find_stuck(readings)
    size = min(len(levels), _SKETCH)
    return Profile(
        levels=levels[np.arange(size) * (len(levels) - 1) // max(size - 1, 1)],
        limit=next(iter(valid[valid.searchsorted(0, "right") :]), np.nan),
        highest=high,
        longest=longest,
        resting=resting,
    )


def for_strangers(profiles: list[Profile]) -> list[Profile]:
    """Keep what also serves a series that ``fit`` has not seen: not its runs."""
    return [profile | {"longest": np.nan, "resting": []} for profile in profiles]
