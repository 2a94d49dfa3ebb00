"""Reading a whole export, and taking the markers out of each of its series."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from skts._utils.types import Floats, Integers
from skts.imputation._cleaning._markers import find_markers, may_be_state
from skts.imputation._cleaning._rules import Cells, Rules
from skts.imputation._table import _cells
from skts.imputation._table._columns import (
    holds_bearings,
    names_a_direction,
    reading_columns,
)
from skts.imputation._table._rows import Rows

Markers = dict[Hashable, list[float]]
_SMALLEST_SHARED = 99  # -1 may be a marker in one column and a reading in the next


class Tally(NamedTuple):
    """The valid readings of one series and column."""

    #: In time order.
    readings: Floats
    #: The distinct ones, sorted, and how often each occurs.
    levels: Floats
    counts: Integers


def read_export(
    rows: Rows, rules: Rules, columns: Sequence[Hashable] | None
) -> tuple[dict[Hashable, Cells], Rows]:
    """Find the columns of readings and read their cells, which may show more ids."""
    judges = [judge for judge, _ in rules.verdicts.values()]
    found = reading_columns(rows, columns, judges, rules.explain)
    rules.check(rows.frame, list(found))
    cells = {k: rules.read(v, rows.frame, holds_bearings(v)) for k, v in found.items()}
    rows = rows.split({label: numbers for label, (_, numbers) in cells.items()})
    if columns is None:
        cells = {k: pair for k, pair in cells.items() if k not in rows.id_columns}
    return cells, rows


def tally(
    cells: Mapping[Hashable, Cells], series: Integers, labels: Iterable[Hashable]
) -> dict[Hashable, Tally]:
    """Gather some columns' readings in the rows of one series."""
    tallies = {}
    for label in labels:
        kinds, numbers = cells[label]
        readings = numbers[series][_cells.is_plain(kinds[series])]
        tallies[label] = Tally(readings, *np.unique(readings, return_counts=True))
    return tallies


def remove_markers(
    cells: Mapping[Hashable, Cells],
    series: Integers,
    tallies: Mapping[Hashable, Tally],
    known: Markers,
    usual: Mapping[Hashable, Floats],
) -> Markers:
    """Make the markers in one series' tallied columns missing, and return them.

    ``known`` are the markers that ``fit`` found, and ``usual`` some of its readings.
    """
    counted = {}
    for label, (_, levels, counts) in tallies.items():
        if label in usual:
            new = np.setdiff1d(usual[label], levels, assume_unique=True)
            places = np.searchsorted(levels, new)
            levels = np.insert(levels, places, new)
            counts = np.insert(counts, places, 0)
        counted[label] = levels, counts

    def search(*elsewhere: list[float]) -> Markers:
        shared = {m for ms in elsewhere for m in ms if abs(m) >= _SMALLEST_SHARED}
        return {
            label: find_markers(
                *pair, {*shared, *known.get(label, [])}, names_a_direction(label)
            )
            for label, pair in counted.items()
        }

    markers = search(*known.values())
    if not any(markers.values()):
        return {}
    # A logger writes the same marker in all its columns.
    markers = search(*known.values(), *markers.values())
    for label, found in markers.items():
        # The usual readings are too few to show a void among them.
        if len(seen := usual.get(label, np.zeros(0))):
            old = known.get(label, [])
            found[:] = [m for m in found if m in old or not seen[0] <= m <= seen[-1]]
        if found:
            kinds, numbers = cells[label]
            rows = series[np.isin(numbers[series], found)]
            rows = rows[kinds[rows] == _cells.NUMBER]
            kinds[rows], numbers[rows] = _cells.STATUS, np.nan
    return {label: found for label, found in markers.items() if found}


def check_markers(markers: Markers, tallies: Mapping[Hashable, Tally]) -> None:
    """Refuse to remove what may be a state, unless other columns show the marker."""
    everywhere = [marker for found in markers.values() for marker in found]
    for label, found in markers.items():
        for value in found:
            is_alone = everywhere.count(value) == 1
            if is_alone and may_be_state(value, tallies[label].readings):
                raise ValueError(
                    f"Column {label!r} keeps returning to {value:g}, far from its "
                    "other readings. If that marks a missing reading, add it to "
                    "missing_values; if it is a real state, set markers=None."
                )
