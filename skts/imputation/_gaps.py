"""Drawing artificial gaps of the kinds that stations have."""

from collections.abc import Mapping
from contextvars import ContextVar

import numpy as np
from numpy.typing import NDArray

from skts._utils.types import Flags

#: True while a scorer has its gaps filled, by an imputer at any depth of a pipeline.
#: One that keeps its training table must not look the hidden readings up in it.
SCORING = ContextVar("SCORING", default=False)

# The shortest and longest gap in rows. A cell's code is its pattern's place, from 1.
PATTERNS = {
    "points": (1, 1),
    "blocks": (6, 72),
    "outages": (3, 24),
    "weeks": (168, 168),
}
_CODES = {name: code for code, name in enumerate(PATTERNS, start=1)}
_PRACTICE = {
    "points": (1, 1),
    "blocks": (2, 72),
    "outages": (2, 24),
    "weeks": (96, 240),
}
# Far more than stations lose: each step then teaches more, and less is memorised.
_PRACTICE_SHARES = {"points": 0.1, "blocks": 0.14, "outages": 0.08, "weeks": 0.1}


def draw_gaps(
    shape: tuple[int, ...],
    shares: Mapping[str, float],
    rng: np.random.Generator,
    lengths: Mapping[str, tuple[int, int]] = PATTERNS,
) -> NDArray[np.int8]:
    """Return the code of the pattern that hides each cell, or 0.

    An outage takes whole rows. Other gaps take one column, and do not touch each
    other. A pattern whose gaps are too long for its share of the rows is left out.
    """
    n_rows, n_columns = shape
    budgets = {name: share * n_rows for name, share in shares.items()}
    whole_rows = {"outages": budgets.pop("outages", 0.0)}
    outage = _scatter(n_rows, whole_rows, lengths, rng) > 0
    codes = np.column_stack(
        [_scatter(n_rows, budgets, lengths, rng) for _ in range(n_columns)]
    )
    # A point that touches an outage would be a single missing cell no longer.
    near_outage = np.convolve(outage, [1, 1, 1])[1:-1] > 0
    codes[near_outage[:, None] & (codes == _CODES["points"])] = 0
    codes[outage[:, None] & (codes == 0)] = _CODES["outages"]
    return codes


def _scatter(
    n_rows: int,
    budgets: Mapping[str, float],
    lengths: Mapping[str, tuple[int, int]],
    rng: np.random.Generator,
) -> NDArray[np.int8]:
    """Shuffle gaps, and deal the free rows out at random between them."""
    sizes = [_sizes(budget, *lengths[name], rng) for name, budget in budgets.items()]
    size = np.concatenate([np.zeros(0, dtype=int), *sizes])
    code = np.repeat([_CODES[name] for name in budgets], [len(s) for s in sizes])
    order = rng.permutation(len(size))
    order = order[np.cumsum(size[order] + 1) <= n_rows]
    size, code = size[order], code[order]
    free = n_rows - size.sum()
    free_before = np.sort(rng.choice(free + 1, len(size), replace=False))

    runs = np.zeros((len(size) + 1, 2), dtype=int)
    runs[:, 0] = np.diff(free_before, prepend=0, append=free)
    runs[:-1, 1] = size
    labels = np.zeros(runs.shape, dtype=np.int8)
    labels[:-1, 1] = code
    return np.repeat(labels.ravel(), runs.ravel())


def _sizes(
    budget: float, shortest: int, longest: int, rng: np.random.Generator
) -> NDArray[np.int64]:
    """Draw gap lengths that add up to about ``budget`` rows."""
    if shortest == 1 and budget > 0:
        budget = max(budget, 1)
    longest = max(min(longest, int(budget)), shortest)
    sizes = rng.integers(shortest, longest + 1, size=int(budget / shortest) + 1)
    return sizes[np.cumsum(sizes) - sizes / 2 < budget]


def draw_practice_gaps(
    shape: tuple[int, ...], rng: np.random.Generator, intensity: float
) -> Flags:
    """Return gaps of all kinds and of any length that the table can hold."""
    n_rows, n_columns = shape
    longest = max(n_rows // 4, 1)
    lengths = {
        name: (min(low, longest // 2 + 1), min(high, longest))
        for name, (low, high) in _PRACTICE.items()
    }
    # Cut from a longer table, so that a short one sometimes gets a long gap.
    drawn = max(n_rows, 20 * lengths["weeks"][1])
    shares = {name: intensity * share for name, share in _PRACTICE_SHARES.items()}
    codes = draw_gaps((drawn, n_columns), shares, rng, lengths)
    start = rng.integers(drawn - n_rows + 1)
    return codes[start : start + n_rows] > 0
