"""Finding the stretch of a deck that is most like the surroundings of each gap."""

import numpy as np
from numpy.typing import NDArray

from skts._utils.jit import compile_cached
from skts._utils.types import Flags, Floats, Integers
from skts.imputation._neighbours import carry_forward
from skts.imputation._scaling import Channels

_LONGEST_COPY = 48  # rows; a longer gap is filled in parts
_MOST_RELATED = 10  # channels compared beside a gap's own, so that width costs no more
_OWN_WEIGHT = 6.0  # another channel has its squared correlation


def weigh_channels(channels: Channels, column_of_channel: Integers) -> Channels:
    """Return how much each channel counts in a gap of each column.

    The calendar's channels follow those of the columns. Related levels matter in a
    long gap and related changes in a short one, so both correlations count.
    """
    own = column_of_channel == np.arange(column_of_channel.max() + 1)[:, None]
    squares = _correlate(channels) ** 2 + _correlate(np.diff(channels, axis=0)) ** 2
    weights = own @ squares[: own.shape[1]] / 2
    related = weights[:, : own.shape[1]]
    related[own] = 0
    np.put_along_axis(related, np.argsort(-related)[:, _MOST_RELATED:], 0, axis=1)
    related[own] = _OWN_WEIGHT
    # Rounded, so that one reading more or less seldom changes the choice of a donor.
    return weights.round(2).astype(np.float32)


def _correlate(channels: Channels) -> Floats:
    means = np.nansum(channels, axis=0) / np.maximum(np.sum(~np.isnan(channels), 0), 1)
    centred = np.nan_to_num(channels - means).astype(float)
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-12)
    return centred.T @ centred


class Deck:
    """Readings and their channels, sorted so that a search can start near its goal."""

    def __init__(
        self, readings: Floats, channels: Channels, is_donor: Flags, context: int
    ) -> None:
        tail = ((0, _LONGEST_COPY + context), (0, 0))
        # A donor's own gaps hold a nearby reading, for when no donor is whole.
        self.readings, self.channels = _nearby(readings, tail), _nearby(channels, tail)
        absent = np.pad(np.isnan(readings), tail, constant_values=True).T
        self._holes_before = np.ascontiguousarray(np.cumsum(absent, axis=1) - absent)
        self._is_donor = is_donor
        # Equal values are shuffled, or every dry hour would copy from one season.
        rows = np.random.default_rng(0).permutation(len(self.channels))
        self._order = rows[
            np.argsort(self.channels[rows].T, axis=1, kind="stable")
        ].copy()

    def find_sources(
        self,
        missing: Flags,
        seen: Channels,
        weights: Channels,
        fading: Floats,
        max_donors: int,
    ) -> Integers:
        """Return the row of the deck that each missing cell is copied from.

        ``fading`` weighs the rows of a gap's context, from the nearest outwards.
        """
        context = len(fading)
        seen = np.pad(seen, ((context, context), (0, 0)), constant_values=np.nan)
        sources = np.zeros(missing.shape, dtype=np.intp)
        for j in np.flatnonzero(missing.any(axis=0)):
            compared = np.argsort(-weights[j])[: np.count_nonzero(weights[j])]
            starts, lengths = _gaps(missing[:, j])
            donors = _search(
                starts, lengths, seen, compared, weights[j], fading, self.channels,
                self._order, self._holes_before[j], self._is_donor, max_donors,
            )  # fmt: skip
            rows = np.flatnonzero(missing[:, j])
            sources[rows, j] = rows + np.repeat(donors - starts, lengths)
        return sources


def _nearby(values: Floats, tail: tuple[tuple[int, int], ...]) -> NDArray:
    values = np.pad(values, tail, constant_values=np.nan)
    return np.nan_to_num(carry_forward(carry_forward(values)[::-1])[::-1])


def _gaps(missing: Flags) -> tuple[Integers, Integers]:
    """Return the first row and the length of each gap, or part of a long one."""
    rows = np.arange(len(missing))
    first = np.maximum.accumulate(np.where(missing, 0, rows + 1))
    begins = missing & ((rows - first) % _LONGEST_COPY == 0)
    return np.flatnonzero(begins), np.bincount(np.cumsum(begins)[missing])[1:]


@compile_cached
def _search(
    starts: Integers,
    lengths: Integers,
    seen: Channels,
    compared: Integers,
    weights: Channels,
    fading: Floats,
    deck: Channels,
    order: Integers,
    holes_before: Integers,
    is_donor: Flags,
    max_donors: int,
) -> Integers:
    """Return the first row of the best donor for each gap of one column.

    Donors are tried in order of their likeness in the cell that counts most. The best
    has the fewest holes, then the least weighted squared distance, then comes first.
    """
    best, cells, width = np.zeros_like(starts), deck.ravel(), deck.shape[1]
    for i in range(len(starts)):
        around = seen[starts[i] : starts[i] + lengths[i] + 2 * len(fading)]
        places, values, cell_weights = _known_cells(around, compared, weights, fading)
        key = cell_weights.argmax()
        shift, channel = divmod(places[key], width)
        rows = order[channel]
        middle = _bisect(deck[:, channel], rows, values[key])
        fewest, least, n_tried = lengths[i], np.inf, 0
        for turn in range(2 * len(rows)):
            rank = middle + (turn // 2 if turn % 2 == 0 else -1 - turn // 2)
            donor = rows[rank] - shift if 0 <= rank < len(rows) else -1
            if not (0 <= donor < len(is_donor) and is_donor[donor]):
                continue
            n_tried += 1
            if n_tried > max_donors:
                break
            holes = holes_before[donor + lengths[i]] - holes_before[donor]
            if holes > fewest:
                continue
            if holes < fewest:
                fewest, least = holes, np.inf
            distance = 0.0
            for k in range(len(places)):
                distance += (
                    cell_weights[k]
                    * (cells[donor * width + places[k]] - values[k]) ** 2
                )
                if distance > least:
                    break
            if distance < least or (distance == least and donor < best[i]):
                least, best[i] = distance, donor
    return best


@compile_cached
def _known_cells(
    around: Channels, compared: Integers, weights: Channels, fading: Floats
) -> tuple[Integers, Floats, Floats]:
    """Return their places in a flat deck from the gap's start, values and weights."""
    context, width = len(fading), around.shape[1]
    size = (
        len(around) * len(compared) + 1
    )  # the last counts for nothing, if all is lost
    places, values, cell_weights = (
        np.zeros(size, np.intp),
        np.zeros(size),
        np.zeros(size),
    )
    n = 0
    for channel in compared:
        for row in range(len(around)):
            if not np.isnan(around[row, channel]):
                away = max(context - 1 - row, row + context - len(around), 0)
                places[n], values[n] = (
                    (row - context) * width + channel,
                    around[row, channel],
                )
                cell_weights[n] = weights[channel] * fading[away]
                n += 1
    return places[: n + 1], values[: n + 1], cell_weights[: n + 1]


@compile_cached
def _bisect(values: Channels, order: Integers, value: float) -> int:
    """Do as ``searchsorted`` with a ``sorter``, which numba lacks."""
    low, high = 0, len(order)
    while low < high:
        middle = (low + high) // 2
        low, high = (
            (middle + 1, high) if values[order[middle]] < value else (low, middle)
        )
    return low
