"""Finding the runs of one value that show a sensor to be stuck."""

from collections.abc import Collection

import numpy as np

from skts._utils.types import Flags, Floats, Integers

_SHORTEST = 12  # readings
# A stuck run is this many times as long as all but a hundredth of its column's runs,
_BEYOND_USUAL = 8
# and as the third longest at its own value, which may be a limit of the instrument.
_BEYOND_OWN = 4
_NEAR_FLOOR = 0.03  # of the range: detection limits vary from year to year
_NEARLY_ALL = 0.99
_SATURATED = 100  # per cent


def find_stuck(
    readings: Floats, longest: float = np.nan, resting: Collection[float] = ()
) -> tuple[Flags, float, list[float]]:
    """Mark the stuck readings among those of one series and column, in time order.

    Also return the length beyond which a run is suspect, and the values on which the
    column rests soundly, such as zero rain or a detection limit. Pass both back, so
    that a short batch is judged by what ``fit`` saw.
    """
    if not len(readings):
        return np.zeros(0, dtype=bool), longest, list(resting)
    # Only runs of two or more are listed, since they are few.
    repeats = np.concatenate([[False], readings[1:] == readings[:-1], [False]])
    starts, lasts = (repeats[1:] != repeats[:-1]).nonzero()[0].reshape(-1, 2).T
    values, lengths = readings[starts], lasts - starts + 1
    lowest, highest = readings.min(), readings.max()
    sound = {floor := min([lowest, *resting]), *resting}
    at_top = np.count_nonzero(readings == highest)
    if highest == _SATURATED or at_top > lengths[values == highest].max(initial=1):
        sound.add(highest)
    if np.isnan(longest):
        inner = lengths[(values > lowest) & (values < highest)]
        usual = _usual_length(inner, len(readings) - lengths.sum())
        longest = max(_SHORTEST, _BEYOND_USUAL * usual)
    stuck = np.zeros(len(readings), dtype=bool)
    suspects = sorted(set(values[lengths > longest]))
    top = np.quantile(readings, _NEARLY_ALL) if suspects else highest
    for value in suspects:
        own = np.sort(lengths[values == value])
        is_low = value - floor <= _NEAR_FLOOR * (top - floor)
        is_usual = len(own) > 2 and own[-1] <= _BEYOND_OWN * own[-3]
        if value in (0, *sound) or is_low or is_usual:
            sound.add(value)
            continue
        for run in np.flatnonzero((values == value) & (lengths > longest)):
            stuck[starts[run] : lasts[run] + 1] = True
    return stuck, longest, sorted(map(float, sound))


def _usual_length(lengths: Integers, n_single: int) -> int:
    """Return the length that nearly all runs keep to; never the longest of several."""
    rank = int(_NEARLY_ALL * (len(lengths) + n_single - 1)) - n_single
    return int(np.sort(lengths)[rank]) if 0 <= rank < len(lengths) - 1 else 1
