"""Small traces that each show one difficulty of finding stays."""

from typing import NamedTuple

HOUR = 3600

#: ``(start, end, position)`` in seconds and metres. A visit that takes no time is
#: a point on the route, and not a stay.
Visit = tuple[float, float, float | tuple[float, ...]]


class Itinerary(NamedTuple):
    """Where a device goes, and what befalls its fixes."""

    visits: list[Visit]
    silences: tuple[tuple[float, float], ...] = ()
    #: The first event at or after each of these times is a wild fix.
    outliers: tuple[float, ...] = ()


CASES = {
    "one_stay": Itinerary([(0, 2 * HOUR, 0)]),
    "short_stay": Itinerary([(0, 3600, 0), (4500, 5400, 2000), (6300, 9900, 4000)]),
    "short_pause": Itinerary(
        [(0, 3600, 0), (4500, 4500, 2000), (4740, 4740, 2000), (5640, 9240, 4000)]
    ),
    "near_neighbours": Itinerary([(0, 3600, 0), (3900, 7500, 400)]),
    "out_and_back": Itinerary([(0, 3600, 0), (4500, 4500, 1500), (5400, 9000, 0)]),
    "gap": Itinerary(
        [(0, 5 * HOUR, 0), (5.5 * HOUR, 7 * HOUR, 3000)], silences=((HOUR, 4 * HOUR),)
    ),
    "outlier_at_edge": Itinerary(
        [(0, 3600, 0), (4500, 8100, 2000)], outliers=(3400, 4530)
    ),
    "slow_travel": Itinerary([(0, 3600, 0), (9600, 13200, 3000)]),
}
