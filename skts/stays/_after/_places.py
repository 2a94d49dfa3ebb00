"""The places that stays return to."""

import datetime
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from skts._input.frames import foreign_frame, like, with_columns
from skts._input.ids import TEXT, read_ids
from skts._input.times import SECONDS_PER_UNIT
from skts._utils.estimators import Interval, StrOptions, validate_params
from skts.stays._after._clustering import cluster_visits, mean_by
from skts.stays._after._home_and_work import find_home_and_work
from skts.stays._traces._intervals import find_centres, read_intervals
from skts.stays._traces._positions import (
    ANGLES,
    METRES_PER_UNIT,
    from_metres,
    read_coordinates,
    to_metres,
)


@validate_params(
    {
        "radius": [Interval(Real, 0, None, closed="neither")],
        "tz": [str, datetime.tzinfo, None],
        "time_unit": [StrOptions(set(SECONDS_PER_UNIT)), None],
        "units": [StrOptions({*ANGLES, *METRES_PER_UNIT}), None],
    },
    prefer_skip_nested_validation=True,
)
def find_places(
    stays: Any,
    radius: float = 250.0,
    *,
    tz: str | datetime.tzinfo | None = None,
    position_columns: str | Sequence[Hashable] = "auto",
    id_column: Any = "auto",
    time_unit: str | None = None,
    units: str | None = None,
) -> tuple[Any, Any]:
    """Gather each trace's stays into places, and name its home and work.

    See the :ref:`user guide <stay_places>`.

    Parameters
    ----------
    stays : DataFrame
        As from ``find_stays``: a row per stay, with ``start``, ``end`` and a centre.
    radius : float, default=250.0
        How far from its centre a place reaches, in metres.
    tz : str or tzinfo, default=None
        The zone whose nights and working hours count. By default that of the times;
        for UTC and Unix times, the sun's time at each stay's longitude. Times with
        no zone are taken as local.
    position_columns, id_column, time_unit, units
        How to read the table, as in :class:`QuickBoxClassifier`. One from
        ``find_stays`` needs only the units that the classifier was given.

    Returns
    -------
    stays : DataFrame
        A copy with the column ``place``, which counts from 0 within each trace in
        the order of first visits.
    places : DataFrame
        A row per trace and place: the id, if there is one; ``place``; the mean of
        its stays' centres; the number of ``visits``; their total ``duration``; and
        its ``role``, which is "home", "work" or missing.

    Examples
    --------
    >>> import pandas as pd
    >>> from skts.stays import find_places
    >>> start = pd.Timestamp("2024-05-06") + pd.to_timedelta([0, 9, 18], "h")
    >>> stays = pd.DataFrame({"start": start, "x": [0, 4000, 20], "y": 0})
    >>> stays, places = find_places(stays.assign(end=start + pd.Timedelta("6h")))
    >>> places
       place       x    y  visits        duration  role
    0      0    10.0  0.0       2 0 days 12:00:00  home
    1      1  4000.0  0.0       1 0 days 06:00:00  work
    """
    visits = read_intervals(stays, id_column, time_unit)
    frame = visits.frame
    labels, units = find_centres(frame, position_columns, units)
    coordinates, has_blanks = read_coordinates(frame, labels, units)
    owners = read_ids(frame, visits.id_columns)
    trace, ids = owners.by_row(), owners.names
    if has_blanks or (trace < 0).any():
        raise ValueError("Some stays have no position or id. Drop them with dropna().")
    if "place" in ids:
        raise ValueError("The id is called 'place', as the new column is. Rename it.")

    metres = to_metres(coordinates.values(), units)
    by_time = np.lexsort([visits.start, trace])
    place = np.empty_like(by_time)
    if len(place):
        clusters = cluster_visits(trace[by_time], metres[by_time] / radius)
        place[by_time] = pd.factorize(clusters)[0]
    n_visits = np.bincount(place)
    owner = np.empty_like(n_visits)
    owner[place] = trace
    number = np.arange(len(owner)) - np.searchsorted(owner, owner)

    duration = np.bincount(place, visits.end - visits.start).astype(float)
    if visits.starts.values.dtype.kind in "Mm":
        duration = np.rint(duration * 1e6).astype("m8[us]")
    longitude = coordinates["lon"] if units in ANGLES else None
    centres = from_metres(mean_by(place, metres), units)
    places = {
        **{label: values.take(owner) for label, values in ids.items()},
        "place": number,
        **dict(zip(coordinates, centres, strict=True)),
        "visits": n_visits,
        "duration": duration,
        "role": pd.array(find_home_and_work(visits, place, owner, longitude, tz), TEXT),
    }
    if foreign_frame(stays) is None:
        return frame.assign(place=number[place]), like(stays, places)
    return with_columns(stays, {"place": number[place]}), like(stays, places)
