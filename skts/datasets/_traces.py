"""Labelled location traces."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from skts._input.times import to_seconds
from skts._utils.estimators import (
    COUNT,
    Interval,
    StrOptions,
    draw_seed,
    validate_params,
)
from skts._utils.memory import check_memory
from skts._utils.types import Duration, Floats, Integers
from skts.datasets._trace_cases import CASES, HOUR, Itinerary, Visit
from skts.datasets._trace_phones import draw_awake, repeat_masts
from skts.stays import unproject

Range = float | tuple[float, float]

_START = pd.Timestamp("2024-05-06", tz="UTC")
_SHORTEST_STAY = 1200.0
_STAYS_A_DAY = (2, 6)
_EVENNESS = 0.7  # under 1, so that a few stays take most of the time, as home does
_TRIP_METRES = (800.0, 8000.0)
_WILD_METRES = (1000.0, 10_000.0)
_SILENCE_SECONDS = (0.5 * HOUR, 3.0 * HOUR)
_SHARE = Interval(Real, 0, 1, closed="left")
_CHANCE = Interval(Real, 0, 1, closed="both")
_ACCURACY = 1.5  # in standard deviations: the circle that holds 68% of fixes


@validate_params(
    {
        "n_traces": [COUNT],
        "stays": [COUNT, "array-like", None],
        "case": [StrOptions(set(CASES)), None],
        "coordinates": [StrOptions({"degrees", "xy", "x"})],
        "origin": ["array-like"],
        "speed": [Interval(Real, 0, None, closed="neither"), tuple],
        "noise": [Interval(Real, 0, None, closed="left"), tuple],
        "repeats": [_SHARE],
        "outliers": [_SHARE],
        "silences": [Interval(Integral, 0, None, closed="left")],
        "sleep": [_CHANCE],
        "stale": [_CHANCE],
        "accuracy": ["boolean"],
        "return_stays": ["boolean"],
        "random_state": ["random_state"],
    },
    prefer_skip_nested_validation=True,
)
def make_traces(
    n_traces: int = 1,
    *,
    stays: int | Sequence[Visit] | None = None,
    case: str | None = None,
    coordinates: str = "degrees",
    origin: tuple[float, float] = (52.52, 13.40),
    duration: Duration = "24h",
    interval: Duration = 60,
    speed: Range = (1.2, 15.0),
    noise: Range = (10.0, 60.0),
    repeats: float = 0.0,
    outliers: float = 0.0,
    silences: int = 0,
    sleep: float = 0.0,
    stale: float = 0.0,
    accuracy: bool = False,
    return_stays: bool = False,
    random_state: int | np.random.RandomState | None = None,
) -> Any:
    """Generate location traces in which the stays are known.

    Parameters
    ----------
    n_traces : int, default=1
        Number of traces.
    stays : int or list of (start, end, position), default=None
        How many stays to draw at random, joined by routes that turn; by default
        two to six a day. Or the stays themselves, in seconds and in metres east,
        or ``(east, north)``, of the origin, joined by straight lines. An entry
        that takes no time is a point on the route.
    case : str, default=None
        A fixed itinerary that shows one difficulty, in place of ``stays``:
        "one_stay", "short_stay", "short_pause" (too short for a stay),
        "near_neighbours", "out_and_back", "gap", "outlier_at_edge" or
        "slow_travel".
    coordinates : {"degrees", "xy", "x"}, default="degrees"
        Latitude and longitude, or metres in two dimensions or one.
    origin : (float, float), default=(52.52, 13.40)
        Latitude and longitude at which traces in degrees start.
    duration : float, str or timedelta, default="24h"
        Length of a random trace. It grows if its stays and trips do not fit.
    interval : float, str or timedelta, default=60
        Mean time between events, which come at random.
    speed : float or (float, float), default=(1.2, 15.0)
        Metres a second, drawn for each random trip.
    noise : float or (float, float), default=(10.0, 60.0)
        Standard deviation along each axis in metres, drawn for each stay and trip.
    repeats : float, default=0.0
        Share of events that are followed by another at the same time.
    outliers : float, default=0.0
        Share of events thrown 1 to 10 km off. They keep their label.
    silences : int, default=0
        Number of silences per trace, of half an hour to three hours inside stays.
    sleep : float, default=0.0
        Share of stays through which the phone sleeps: it falls silent within four
        minutes of arriving, logs a fix every six hours, and wakes 100 to 600 m down
        the road.
    stale : float, default=0.0
        Share of stays and trips in which the phone repeats, for up to half an hour,
        the position of a mast 500 to 1,500 m off. The events keep their label.
    accuracy : bool, default=False
        Add an ``accuracy`` column, in metres, as phones report it. It gives away
        stale positions, but not outliers.
    return_stays : bool, default=False
        Also return the true stays, which events cannot show if the phone sleeps.
    random_state : int, RandomState or None, default=None
        Seed of the draws.

    Returns
    -------
    traces : DataFrame
        A row per event, sorted: ``id``; ``time``, in UTC with degrees and
        otherwise in seconds; ``lat`` and ``lon``, or ``x`` and perhaps ``y``; and
        ``stay``, the number of the stay within its trace, or -1 for travel.
    true_stays : DataFrame
        Only with ``return_stays``. A row per stay: ``id``, ``stay``, ``start``,
        ``end`` and its position.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> traces = make_traces(2, stays=3, random_state=0)
    >>> traces.columns.tolist()
    ['id', 'time', 'lat', 'lon', 'stay']
    >>> traces.groupby("id")["stay"].max().tolist()
    [2, 2]
    >>> fixes, true = make_traces(
    ...     stays=3, sleep=1, accuracy=True, return_stays=True, random_state=0
    ... )
    >>> len(fixes), (true["end"] - true["start"]).dt.components.hours.tolist()
    (26, [7, 3, 13])
    """
    if case is not None and stays is not None:
        raise ValueError("Give either stays or case, not both.")
    if np.min(speed) <= 0 or np.min(noise) < 0:
        raise ValueError("speed must be positive, and noise must not be negative.")
    if len(origin) != 2 or not abs(origin[0]) <= 90 or not -180 <= origin[1] <= 360:
        raise ValueError(f"origin must be a latitude and a longitude. Got {origin}.")
    rng = np.random.default_rng(draw_seed(random_state))
    seconds, step = to_seconds(duration, "duration"), to_seconds(interval, "interval")
    n_dimensions = 1 if coordinates == "x" else 2
    # A stream of its own, so that a phone leaves all other draws as they are.
    phone_rng = rng.spawn(1)[0] if sleep or stale else rng

    events, true_stays = [], []
    for _ in range(n_traces):
        if case is not None:
            itinerary = CASES[case]
        elif stays is None or isinstance(stays, int | np.integer):
            itinerary = _draw_itinerary(rng, stays, seconds, speed, n_dimensions)
        else:
            itinerary = Itinerary(list(stays))
        knots, places = _route(itinerary.visits, n_dimensions)
        n_expected = n_traces * float(np.ptp(knots)) / step
        check_memory(150 * n_expected, "These traces", "Ask for fewer or sparser ones.")

        time = _draw_times(rng, knots, step, repeats, itinerary.silences, silences)
        position = np.array([np.interp(time, knots, axis) for axis in places])
        stay, segment = _label(time, knots)
        lasts = knots[1::2] > knots[::2]
        spans = knots.reshape(-1, 2)[lasts]
        is_awake: Any = slice(None)
        if sleep:
            is_awake = draw_awake(phone_rng, time, position, spans, sleep)
        sigma = rng.uniform(np.min(noise), np.max(noise), len(knots))
        position += sigma[segment] * rng.normal(size=position.shape)
        wild = rng.random(len(time)) < outliers
        wild[np.searchsorted(time, itinerary.outliers)] = True
        position[:, wild] += _draw_steps(rng, wild.sum(), _WILD_METRES, n_dimensions)
        error = _ACCURACY * sigma[segment]
        if stale:
            repeat_masts(phone_rng, time, position, error, spans, stale)
        events.append([a[..., is_awake] for a in (time, position, error, stay)])
        true_stays.append([np.arange(len(spans)), *spans.T, places[:, ::2][:, lasts]])

    names = ["time", "position", "accuracy" if accuracy else "", "stay"]
    traces = _tabulate(events, names, coordinates, origin)
    if not return_stays:
        return traces
    names = ["stay", "start", "end", "position"]
    return traces, _tabulate(true_stays, names, coordinates, origin)


def _tabulate(
    traces: list[list[Any]], names: list[str], coordinates: str, origin: Sequence[float]
) -> pd.DataFrame:
    """Stack each trace's arrays, with dates and degrees if those were asked for."""
    sizes = [len(fields[0]) for fields in traces]
    table = {"id": np.repeat(np.arange(len(traces)), sizes)}
    for name, *parts in zip(names, *traces, strict=True):
        if not name:
            continue
        values = np.concatenate(parts, axis=-1)
        if name == "position" and coordinates == "degrees":
            table["lat"], table["lon"] = unproject(values, np.array(origin, float))
        elif name == "position":
            table.update(zip(coordinates, values, strict=True))
        elif name in {"time", "start", "end"} and coordinates == "degrees":
            elapsed = np.round(values * 1000).astype("m8[ms]")
            table[name] = _START + pd.to_timedelta(elapsed)
        else:
            table[name] = values
    return pd.DataFrame(table, copy=False)


def _draw_log_uniform(rng: np.random.Generator, limits: Range, size: int) -> Floats:
    return np.exp(rng.uniform(np.log(np.min(limits)), np.log(np.max(limits)), size))


def _draw_steps(
    rng: np.random.Generator, size: int, metres: tuple[float, float], n_dimensions: int
) -> Floats:
    directions = rng.normal(size=(n_dimensions, size))
    lengths = _draw_log_uniform(rng, metres, size)
    return directions * lengths / np.linalg.norm(directions, axis=0)


def _draw_itinerary(
    rng: np.random.Generator,
    n_stays: int | None,
    seconds: float,
    speed: Range,
    n_dimensions: int,
) -> Itinerary:
    if n_stays is None:
        n_days = max(round(seconds / (24 * HOUR)), 1)
        n_stays = int(rng.integers(*_STAYS_A_DAY, size=n_days, endpoint=True).sum())
    steps = _draw_steps(rng, n_stays - 1, _TRIP_METRES, n_dimensions).T
    # Each trip has three legs, which swerve to either side of the direct line.
    legs = np.repeat(steps[:, None] / 3, 3, axis=1)
    if n_dimensions == 2:
        swerves = rng.uniform(-1, 1, (n_stays - 1, 3, 1))
        swerves -= swerves.mean(axis=1, keepdims=True)
        legs += swerves * legs[..., ::-1] * [-1, 1]
    speeds = _draw_log_uniform(rng, speed, n_stays - 1)[:, None]
    leg_seconds = np.ceil(np.linalg.norm(legs, axis=2) / speeds)
    spare = max(seconds - leg_seconds.sum() - n_stays * _SHORTEST_STAY, 0)
    shares = rng.dirichlet(np.full(n_stays, _EVENNESS))
    stay_seconds = _SHORTEST_STAY + np.floor(spare * shares)

    now, here = stay_seconds[0], np.zeros(n_dimensions)
    visits: list[Visit] = [(0.0, now, tuple(here))]
    for trip in range(n_stays - 1):
        for leg, wait in enumerate((0, 0, stay_seconds[trip + 1])):
            now, here = now + leg_seconds[trip, leg], here + legs[trip, leg]
            visits.append((now, now + wait, tuple(here)))
            now += wait
    return Itinerary(visits)


def _route(visits: list[Visit], n_dimensions: int) -> tuple[Floats, Floats]:
    """Return the start and end of each visit in one array, and the place at each."""
    knots = np.array([visit[:2] for visit in visits], dtype=float).ravel()
    if len(knots) == 0 or not (np.diff(knots) >= 0).all():
        raise ValueError("stays must list (start, end, position) in order of time.")
    places = np.zeros((n_dimensions, len(visits)))
    for index, (_, _, position) in enumerate(visits):
        place = np.atleast_1d(position)
        if len(place) > n_dimensions:
            raise ValueError(f"The position {position} in stays has too many axes.")
        places[: len(place), index] = place
    return knots, np.repeat(places, 2, axis=1)


def _draw_times(
    rng: np.random.Generator,
    knots: Floats,
    step: float,
    repeats: float,
    fixed_silences: Sequence[tuple[float, float]],
    n_silences: int,
) -> Floats:
    spans = knots.reshape(-1, 2)
    stays = spans[spans[:, 1] > spans[:, 0]]
    silences = list(fixed_silences)
    for _ in range(n_silences if len(stays) else 0):
        lengths = np.ptp(stays, axis=1)
        start, end = rng.choice(stays, p=lengths / lengths.sum())
        length = min(rng.uniform(*_SILENCE_SECONDS), 0.8 * (end - start))
        begin = rng.uniform(start, end - length)
        silences.append((begin, begin + length))

    time = rng.uniform(knots[0], knots[-1], rng.poisson(np.ptp(knots) / step))
    for begin, end in silences:
        time = time[(time < begin) | (time > end)]
    # With an event at each end, a stay's events last as long as the stay.
    time = np.unique(np.concatenate([time.round(3), stays.ravel(), knots[[0, -1]]]))
    return np.repeat(time, 1 + (rng.random(len(time)) < repeats))


def _label(time: Floats, knots: Floats) -> tuple[Integers, Integers]:
    """Return each event's stay number or -1, and its stay or leg counted together."""
    starts, ends = knots[::2], knots[1::2]
    visit = np.searchsorted(starts, time, side="right") - 1
    is_stay = ends > starts
    inside = is_stay[visit] & (time <= ends[visit])
    return np.where(inside, np.cumsum(is_stay)[visit] - 1, -1), 2 * visit + ~inside
