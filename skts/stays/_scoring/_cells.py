"""The table that crosses true stays with predicted ones."""

from typing import Any, NamedTuple

import numpy as np

from skts._utils.types import Floats, Integers


class Cells(NamedTuple):
    """Groups of events, each within one trace.

    The methods take the names of the ``sides``, "true" or "predicted", whose stay
    numbers tell groups apart.
    """

    trace: Integers
    true: Integers
    predicted: Integers
    n_events: Integers
    #: The earliest and the latest time, or NaN if none is known.
    first: Floats
    last: Floats

    def select(self, index: Any) -> "Cells":
        """Return the cells that an index or a mask picks."""
        return Cells(*(field[index] for field in self))

    def sort(self, *sides: str) -> "Cells":
        """Sort by trace, and within it by the sides."""
        return self.select(np.lexsort(self._keys(sides)))

    def run_starts(self, *sides: str) -> Integers:
        """Return where the trace or a side's stay number changes."""
        is_start = np.zeros(len(self.trace), dtype=bool)
        is_start[:1] = True
        for key in self._keys(sides):
            is_start[1:] |= key[1:] != key[:-1]
        return np.flatnonzero(is_start)

    def join_runs(self, *sides: str) -> "Cells":
        """Join neighbours that agree in trace and sides."""
        starts = self.run_starts(*sides)
        return self.select(starts)._replace(
            n_events=np.add.reduceat(self.n_events, starts),
            first=np.fmin.reduceat(self.first, starts),
            last=np.fmax.reduceat(self.last, starts),
        )

    def join(self, *sides: str) -> "Cells":
        """Join all cells that agree in trace and sides."""
        return self.sort(*sides).join_runs(*sides)

    def stays(self, side: str) -> "Cells":
        """Return a cell for each stay of one side."""
        return self.select(getattr(self, side) >= 0).join(side)

    def _keys(self, sides: tuple[str, ...]) -> list[Integers]:
        return [*(getattr(self, side) for side in sides), self.trace]
