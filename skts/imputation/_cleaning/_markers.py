"""Telling the numbers that mark a missing reading from the readings around them."""

import functools
import itertools
import math
import re
from collections.abc import Collection

import numpy as np

from skts._utils.types import Floats, Integers

# Rows of nines, eights or sevens, the ends of integer types, and formats' fill values.
_FORM = re.compile(
    r"99+(\.9+)?|888+(\.8+)?|777+(\.7+)?|[5-8]999+|999+[78]"
    r"|3276[78]|65535|214748364[78]|4294967295|1e\+[23]0|9\.9\d*e\+3[67]|3\.40\d*e\+38"
)
# A column has a few markers at most, so only its outermost values are examined.
_MOST_MARKERS = 6
# Fewer distinct values may be the states of a switch, which lie far apart.
_FEWEST_LEVELS = 10
# A high value that fills more of a column is a state, such as a motor's full speed.
_LARGEST_SHARE = 0.25
# One 99.9 may be a downpour, and nothing but 999 a steady pressure, or -99 a longitude.
_SMALLEST_IF_SINGLE, _SMALLEST_IF_ALONE = 700, 5000
_NEAREST = 0.5  # the least void above the readings, in units of their size
_FULL_TURN = 360
_LONE_MARKER = -9  # down to it, a whole negative number is a conventional marker too
_FEWEST_VISITS = _SHORTEST_VISIT = 3  # to a state, and in readings


def find_markers(
    levels: Floats,
    counts: Integers,
    known: Collection[float],
    is_angle: bool,
) -> list[float]:
    """Return the markers among a column's sorted distinct values.

    A marker lies far outside the rest, with nothing in between, and has a marker's
    form or repeats exactly. ``known`` are markers that were met elsewhere.
    """
    if is_angle:
        beyond = levels[np.abs(levels) > _FULL_TURN].tolist()
        # Many such values are no markers: some vanes count to 540.
        if len(beyond) <= max(_MOST_MARKERS, len(levels) / 10):
            negative = find_markers(levels, counts, known, False)
            return sorted({*beyond, *(value for value in negative if value < 0)})
    ends = dict(enumerate(levels[:_MOST_MARKERS].tolist()))
    ends = {i: value for i, value in ends.items() if value < 0}
    top = levels[-_MOST_MARKERS - 1 :].tolist()
    if len(top) <= _MOST_MARKERS or any(
        b > (1 + _NEAREST) * a for a, b in itertools.pairwise(top)
    ):
        ends |= dict(enumerate(top, len(levels) - len(top)))
    formed = [i for i, value in ends.items() if value in known or _has_form(value)]
    if not formed and all(counts[i] < 2 for i in ends):
        return []
    plain, most = np.delete(levels, formed), _LARGEST_SHARE * counts.sum()
    markers = []
    for i, value in ends.items():
        count = math.inf if value in known else int(counts[i])
        if i in formed:
            found = _is_marker_with_form(value, count, plain)
        elif value < 0:
            # A drive at full speed in reverse also runs at full speed forward.
            is_mirrored = value == -levels[-1] < _LONE_MARKER and counts[-1] > 2
            found = not is_mirrored and _is_low_marker(value, count, plain)
        else:
            # Among dry hours, even a repeated downpour is real.
            is_possible = 2 < count <= most and counts[levels == 0].sum() <= most
            found = is_possible and _is_high_marker(value, count, plain)
        if found:
            markers.append(value)
    return sorted(markers)


def may_be_state(value: float, readings: Floats) -> bool:
    """Tell whether readings dwell at a value time and again, as a machine's do.

    A marker comes singly, or for most of its rows in one long outage.
    """
    if value >= _LONE_MARKER or _has_form(value):
        return False
    edges = np.flatnonzero(np.diff(readings == value, prepend=False, append=False))
    visits = edges[1::2] - edges[::2]
    return bool(
        visits.sum() > max(_LARGEST_SHARE * len(readings), 2 * visits.max(initial=0))
        and len(visits) >= _FEWEST_VISITS
        and np.median(visits) >= _SHORTEST_VISIT
    )


def may_hold_markers(numbers: Floats, usual: Floats, is_angle: bool) -> bool:
    """Tell quickly whether any number lies far enough from the usual ones to be new."""
    if not len(usual):
        return True
    top = _FULL_TURN if is_angle else usual[-1] + _NEAREST * abs(usual[-1])
    return bool(
        np.fmin.reduce(numbers) < min(usual[0], 0) or np.fmax.reduce(numbers) > top
    )


@functools.lru_cache(maxsize=4096)
def _has_form(value: float) -> bool:
    # Seven digits, since single precision has no more.
    whole = value.is_integer() and abs(value) < 1e15
    return bool(_FORM.fullmatch(format(abs(value), ".0f" if whole else ".7g")))


def _is_marker_with_form(value: float, count: float, plain: Floats) -> bool:
    if not len(plain):
        return value <= -999 or value > _SMALLEST_IF_ALONE or count == math.inf
    if value < 0:
        return not ((plain < value / 2) & (plain > value * 2)).any()
    if count < 2 and value < _SMALLEST_IF_SINGLE:
        return False
    # The more often it repeats, the less far out it need lie.
    return _isolation(value, plain) > max(2 / math.sqrt(count or 1), _NEAREST)


def _is_low_marker(value: float, count: float, plain: Floats) -> bool:
    if count < 2 or len(plain) <= 2:
        return False
    # Nearer will do the more it repeats, and the finer the readings are.
    least_void = max(3 / math.sqrt(count), 0.1) + (_FEWEST_LEVELS / len(plain)) ** 2
    return _isolation(value, plain) > least_void


def _is_high_marker(value: float, count: float, plain: Floats) -> bool:
    least_void = max(8 / math.sqrt(count), 2)  # peaks are real more often than dips
    return len(plain) >= _FEWEST_LEVELS and _isolation(value, plain) > least_void


def _isolation(value: float, plain: Floats) -> float:
    """Return the void between a value and those nearer 0, in units of their size."""
    if value < 0:
        value, plain = -value, -plain[::-1]
    inner = plain[: np.searchsorted(plain, value)]
    beyond = plain[np.searchsorted(plain, value, "right") :]
    if not len(inner) or len(beyond) > len(inner):
        return 0.0
    nearest, farthest = float(inner[-1]), float(inner[len(inner) // 20])
    void = value - nearest
    if len(beyond) and float(beyond[0]) - value < void / 2:
        return 0.0
    size = max(nearest, nearest - farthest)
    return void / size if size else math.inf
