"""Statistics of random, dilated filters that run along the series.

The filters and their statistics follow MiniRocket (Dempster, Schmidt and Webb,
2021), MultiRocket (Tan et al., 2022) and Hydra (Dempster, Schmidt and Webb, 2023).
"""

import itertools
from typing import Any

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from skts._input.series import Panel
from skts._utils.jit import helper, kernel, read_only
from skts._utils.types import Floats, Integers
from skts.features import _simd as simd

Filters = dict[str, NDArray[Any]]

_TAPS = 9
_REACH = _TAPS // 2
_GROUP_SIZE = simd.LANES
_LEVELS = 3
_MOST_MIXED_CHANNELS = 4
# A response is often exactly a level, as on a flat stretch; keep rounding out of it.
_ABOVE_ROUNDING = 1e-5
# Below every level, but finite, so that its product with zero is zero.
_FAR_BELOW = -1e30
_TABLES = ("share", "excess", "position", "crossings", "wins")


def draw_filters(panel: Panel, n_groups: int, rng: np.random.Generator) -> Filters:
    """Draw groups of filters, and levels from their responses to the panel.

    A group shares a dilation and a mix of channels. Odd groups read the slope.
    """
    raised_taps = np.array(list(itertools.combinations(range(_TAPS), 3)))
    patterns = np.full((len(raised_taps), _TAPS), -1, float32)
    np.put_along_axis(patterns, raised_taps, 2, axis=1)
    weights = patterns[rng.random((n_groups, len(patterns))).argsort()[:, :_GROUP_SIZE]]
    widest = max((np.median(panel.lengths) - 2) / (_TAPS - 1), 1)
    dilations = (widest ** np.linspace(0, 1, n_groups)).astype(np.intp)

    n_mixed = rng.integers(_MOST_MIXED_CHANNELS, size=(n_groups, 1)) + 1
    is_mixed = rng.random((n_groups, panel.n_channels)).argsort() < n_mixed
    mixes = (is_mixed * rng.choice([-1, 1], is_mixed.shape)).astype(float32)

    levels = np.empty((n_groups, _GROUP_SIZE, _LEVELS), float32)
    shares = (np.arange(_LEVELS) + rng.random(levels.shape)) / _LEVELS
    members, fixed = np.arange(_GROUP_SIZE), (read_only(mixes), _lanes_last(weights))
    rows = rng.integers(len(panel), size=(n_groups, _LEVELS))
    for (group, level), row in np.ndenumerate(rows):
        series = read_only(panel.series[row])
        length, dilation = series.shape[1], int(dilations[group])
        signal, responses = _scratch(length, dilation)
        _respond(series, *fixed, group, dilation, signal, responses)
        ranks = (shares[group, :, level] * length).astype(np.intp)
        levels[group, :, level] = np.sort(responses, axis=0)[ranks, members]
    return {
        "mixes": mixes,
        "weights": weights,
        "dilations": dilations,
        "levels": levels + _ABOVE_ROUNDING,
    }


def filter_statistics(
    series: Floats, filters: Filters, *, complete: bool = True
) -> dict[str, Floats]:
    """Return five tables of statistics of float32 (series, channels, time).

    Unless ``complete``, return only the share and the excess, which is faster.
    """
    n_groups = len(filters["weights"])
    pooled = np.empty((4, len(series), n_groups, _GROUP_SIZE, _LEVELS), float32)
    wins = np.empty((len(series), n_groups, 2, _GROUP_SIZE), float32)
    _summarize(
        read_only(series),
        read_only(filters["mixes"]),
        _lanes_last(filters["weights"]),
        read_only(filters["dilations"]),
        _lanes_last(filters["levels"]),
        *_scratch(series.shape[2], filters["dilations"].max()),
        np.zeros((4, _LEVELS, _GROUP_SIZE), float32),
        pooled,
        wins,
        complete,
    )
    tables = [table.reshape(len(series), -1) for table in (*pooled, wins)]
    return dict(zip(_TABLES, tables if complete else tables[:2], strict=False))


def _lanes_last(values: Floats) -> Floats:
    return read_only(values.swapaxes(1, 2))


def _scratch(length: int, dilation: int) -> tuple[Floats, Floats]:
    """Return room for one padded signal, and for a group's responses to it."""
    return (
        np.empty(length + 2 * _REACH * dilation, float32),
        np.empty((length, _GROUP_SIZE), float32),
    )


@kernel
def _summarize(
    series: Floats,
    mixes: Floats,
    weights: Floats,
    dilations: Integers,
    levels: Floats,
    signal: Floats,
    responses: Floats,
    totals: Floats,
    pooled: Floats,
    wins: Floats,
    is_complete: bool,
) -> None:
    length = series.shape[2]
    for row in range(len(series)):
        for group, dilation in enumerate(dilations):
            _respond(series[row], mixes, weights, group, dilation, signal, responses)
            if is_complete:
                _compete(responses, wins[row, group])
            # Half of the filters ignore the steps at which they overhang an end.
            overhang = min(_REACH * dilation, (length - 1) // 2)
            for t in range(overhang):
                for member in range(1, _GROUP_SIZE, 2):
                    responses[t, member] = responses[-1 - t, member] = _FAR_BELOW
            _tally(_add_sizes, responses, levels[group], totals[:2])
            if is_complete:
                _tally(_add_places, responses, levels[group], totals[2:])
            _pool(responses, levels[group], overhang, totals, pooled[:, row, group])


@kernel
def _respond(
    series: Floats,
    mixes: Floats,
    weights: Floats,
    group: int,
    dilation: int,
    signal: Floats,
    responses: Floats,
) -> None:
    """Write the response of each filter of a group at each step."""
    length = series.shape[1]
    for t in range(length + 2 * _REACH * dilation):
        signal[t] = 0
    mixed = signal[_REACH * dilation :]
    for channel, weight in enumerate(mixes[group]):
        if weight != 0:
            for t in range(length):
                mixed[t] += weight * series[channel, t]
    if group % 2:
        for t in range(length - 1):
            mixed[t] = mixed[t + 1] - mixed[t]
        mixed[length - 1] = 0

    rows = weights[group]
    taps = _three(rows, 0) + _three(rows, 3) + _three(rows, 6)  # into registers
    for t in range(length):
        total, step = simd.splat(0), t
        for tap in taps:
            total = total + tap * simd.load_splat(signal, (step,))
            step += dilation
        simd.store(responses, (t, 0), total)


@helper
def _three(rows: Floats, first: int) -> Any:
    """Return three rows as vectors."""
    return (
        simd.load(rows, (first, 0)),
        simd.load(rows, (first + 1, 0)),
        simd.load(rows, (first + 2, 0)),
    )


@helper
def _compete(responses: Floats, wins: Floats) -> None:
    """Total each filter's response where it is highest; count where it is lowest."""
    total = count = zero = simd.splat(0)
    for t in range(len(responses)):
        value = simd.load(responses, (t, 0))
        total = total + value * simd.equal(value, simd.highest_lane(value))
        count = count + simd.equal(value, simd.lowest_lane(value))
    simd.store(wins, (0, 0), simd.maximum(total, zero))
    simd.store(wins, (1, 0), count)
    for kind in range(2):
        for member in range(_GROUP_SIZE):
            wins[kind, member] = np.sqrt(wins[kind, member])


@helper
def _tally(add: Any, responses: Floats, levels: Floats, totals: Floats) -> None:
    """Write two totals for each level, which is as many as the registers hold."""
    first, second, third = _three(levels, 0)
    time = zero = simd.splat(0)
    low = middle = high = (zero, zero, zero)
    for t in range(len(responses)):
        value = simd.load(responses, (t, 0))
        low = add(low, first, value, time)
        middle = add(middle, second, value, time)
        high = add(high, third, value, time)
        time = time + simd.splat(1)
    for number, sums in enumerate((low, middle, high)):
        simd.store(totals, (0, number, 0), sums[0])
        simd.store(totals, (1, number, 0), sums[1])


@helper
def _add_sizes(sums: Any, level: Any, value: Any, time: Any) -> Any:
    """Count the steps above a level, and total their excess."""
    count, excess, unused = sums
    is_above = simd.greater(value, level)
    return count + is_above, excess + is_above * (value - level), unused


@helper
def _add_places(sums: Any, level: Any, value: Any, time: Any) -> Any:
    """Total the times of the steps above a level, and count those that follow one."""
    times, pairs, was_above = sums
    is_above = simd.greater(value, level)
    return times + is_above * time, pairs + is_above * was_above, is_above


@helper
def _pool(
    responses: Floats, levels: Floats, overhang: int, totals: Floats, pooled: Floats
) -> None:
    """Write how often, how far and where each level is passed, and its crossings."""
    for member in range(_GROUP_SIZE):
        margin = member % 2 * overhang
        per_step = float32(1) / float32(len(responses) - 2 * margin)
        first, last = responses[margin, member], responses[-1 - margin, member]
        for number in range(_LEVELS):
            count, excess, times, pairs = totals[:, number, member]
            # Each run above the level has two ends, unless they are the series' own.
            level = levels[number, member]
            ends = float32(first > level) + float32(last > level)
            per_count = float32(1) / max(count, float32(1))
            middle = (times * per_count - float32(margin)) * per_step
            pooled[0, member, number] = count * per_step
            pooled[1, member, number] = excess * per_count
            pooled[2, member, number] = middle if count else float32(0.5)
            pooled[3, member, number] = (float32(2) * (count - pairs) - ends) * per_step
