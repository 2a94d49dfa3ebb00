"""Stays, trips and places on an interactive map."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from skts._utils.extras import import_extra
from skts.plotting._map_background import add_background, escape
from skts.plotting._trace_events import (
    Columns,
    Timeline,
    find_timeline,
    moments,
    select,
    wrap_near,
)
from skts.stays import read_traces

_MOST_PATH_POINTS = 50_000
_MOST_STAYS = 100_000
_DIGITS = 6  # of a degree: a tenth of a metre
_DOT = {"color": "#c2410c", "fill": True, "fill_opacity": 1}
# Leaflet always reads a tooltip as HTML, while folium's own tooltips may escape it.
_DECORATE = """(feature, layer) => {
    layer.bindTooltip(feature.properties.text);
    layer.setStyle({dashArray: feature.properties.dashed ? "4 8" : null});
}"""


def map_stays(
    classifier: Any,
    X: Any,
    *,
    tiles: Any = "OpenFreeMap",
    attribution: str | None = None,
) -> Any:
    """Draw the stays, trips and places of traces on an interactive map.

    A stay is a circle of the classifier's ``radius``, dashed if it holds a silence. A
    trip is a line through the fixes that were not set aside, thinned if long, and
    dashed across its silences. A place is a dot, larger for home and work. Each shows
    its row under the pointer. This needs the ``map`` extra.

    Parameters
    ----------
    classifier : fitted stay classifier
        Finds the stays, of which there may be up to 100,000.
    X : DataFrame
        A row per event, in degrees or with a CRS.
    tiles : str, xyzservices.TileProvider or None, default="OpenFreeMap"
        The background. The default needs no key, and may be used from a saved file.
        Otherwise a provider that ``folium.Map`` knows, or the address of your own
        tiles, with ``{z}``, ``{x}`` and ``{y}``. The browser fetches them, which tells
        their server the area viewed; None draws no background.
    attribution : str, default=None
        The credit that your own tiles require, as plain text.

    Returns
    -------
    folium.Map
        Shows itself in a notebook, and ``save("stays.html")`` writes a page.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.plotting import map_stays
    >>> from skts.stays import QuickBoxClassifier
    >>> traces = make_traces(3, random_state=0)
    >>> page = map_stays(QuickBoxClassifier().fit(traces), traces)
    >>> page.save("stays.html")  # doctest: +SKIP
    """
    folium = import_extra("folium", extra="map")
    page = folium.Map(tiles=None, prefer_canvas=True, control_scale=True)
    add_background(folium, page, tiles, attribution)
    traces = read_traces(X, classifier)
    if traces.roles.units not in ("degrees", "radians"):
        raise ValueError("A map needs latitude and longitude, or points with a CRS.")
    timeline = find_timeline(classifier, traces, _MOST_STAYS)
    events = timeline.events
    if not len(events["row"]):
        raise ValueError("X has no position to draw: all are 0, 0 or were set aside.")
    for table, lon in (events, 1), (timeline.stays, "lon"), (timeline.places, "lon"):
        table[lon] = wrap_near(table[lon], events[1][0])
    bounds = [[float(end(events[k])) for k in (0, 1)] for end in (np.min, np.max)]
    page.fit_bounds(bounds, padding=(30, 30), max_zoom=16)
    for name, shapes, rows, style in _layers(folium, timeline, classifier.radius):
        if shapes:
            features = _features(shapes, rows, traces.ids, "marker" in style)
            folium.GeoJson(
                features, name=name, on_each_feature=folium.JsCode(_DECORATE), **style
            ).add_to(page)
    folium.LayerControl().add_to(page)
    return page


def _layers(
    folium: Any, timeline: Timeline, radius: float
) -> Iterator[tuple[Any, ...]]:
    """Yield each layer's name, coordinates, rows and style, from the bottom up."""
    stays, trips, gaps = timeline.stays, timeline.trips, timeline.unobserved
    times = ["start", "end", "duration"]
    rows = {k: stays[k] for k in ["trace", "stay", *times, "n_events", "place"]}
    rows |= {"held": _as_timedelta(stays["held"]), "dashed": stays["held"] > 0}
    circle = folium.Circle(radius=float(radius), fill=True)
    yield "stays", _points(stays).tolist(), rows, {"marker": circle}

    rows = {k: trips[k] for k in ["trace", *times, "origin", "destination"]}
    rows["unobserved"] = trips["unobserved"]
    rows["length"] = np.char.mod("%.0f m", trips["length"])
    path = _points(timeline.events, 1, 0)
    yield "trips", list(_routes(timeline, path)), rows, {"color": "#2a7f3f"}

    lengths = _as_timedelta(gaps["last"] - gaps["first"])
    rows = {"trace": gaps["trace"], "unobserved": lengths, "dashed": gaps["stay"] < 0}
    ends = path[gaps["event"][:, None] + np.arange(2)]
    yield "silences", ends.tolist(), rows, {"color": "#cccccc"}

    labels = ["trace", "place", "visits", "duration"]
    has_role = pd.notna(timeline.places["role"])
    for name, chosen, size, shown in (
        ("places", ~has_role, 4, labels),
        ("home and work", has_role, 9, [*labels, "role"]),
    ):
        some = select(timeline.places, chosen)
        dot = folium.CircleMarker(radius=size, **_DOT)
        yield name, _points(some).tolist(), {k: some[k] for k in shown}, {"marker": dot}


def _points(table: Columns, east: Any = "lon", north: Any = "lat") -> Any:
    return np.column_stack([table[east], table[north]]).round(_DIGITS)


def _as_timedelta(seconds: Any) -> Any:
    return seconds.round().astype("m8[s]")


def _routes(timeline: Timeline, path: Any) -> Iterator[list[list[float]]]:
    """Yield each trip's points, from its origin's centre to its destination's."""
    stays, trips = timeline.stays, timeline.trips
    times, centres = moments(timeline.events, "time"), _points(stays)
    first = np.searchsorted(times, moments(trips, "first"))
    stop = np.searchsorted(times, moments(trips, "last"), side="right")
    stride = math.ceil((stop - first).sum() / _MOST_PATH_POINTS) or 1
    heads = stays["trace"].searchsorted(trips["trace"])  # of each trace's stays
    for k, head in enumerate(heads):
        route = path[first[k] : stop[k]]
        origin, destination = trips["origin"][k], trips["destination"][k]
        start = route[:1] if origin < 0 else centres[[head + origin]]
        end = route[-1:] if destination < 0 else centres[[head + destination]]
        yield [*start.tolist(), *route[::stride].tolist(), *end.tolist()]


def _features(shapes: Any, rows: Columns, ids: Columns, is_point: bool) -> Any:
    """Return GeoJSON whose text shows each row, with the ids of its trace."""
    columns = {label: names.take(rows["trace"]) for label, names in ids.items()}
    columns |= {k: v for k, v in rows.items() if k not in ("trace", "dashed")}
    lines = [
        [escape(f"{name}: {cell}") for cell in _cells(column)]
        for name, column in columns.items()
    ]
    dashed = rows.get("dashed", np.zeros(len(shapes), dtype=bool)).tolist()
    kind = "Point" if is_point else "LineString"
    features = [
        {
            "type": "Feature",
            "geometry": {"type": kind, "coordinates": shape},
            "properties": {"text": "<br>".join(text), "dashed": is_dashed},
        }
        for shape, is_dashed, *text in zip(shapes, dashed, *lines, strict=True)
    ]
    return {"type": "FeatureCollection", "features": features}


def _cells(column: Any) -> Any:
    """Have pandas spell durations, which NumPy gives as counts of their unit."""
    return pd.array(column) if column.dtype.kind == "m" else column
