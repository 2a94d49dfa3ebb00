"""Finding and reading the coordinates of a table."""

from collections.abc import Collection, Hashable
from typing import Any

import numpy as np
import pandas as pd

from skts._input.frames import is_unnamed
from skts._input.numbers import read_numbers
from skts._input.roles import as_labels, get_column, list_columns, recognise, words
from skts._utils.types import Floats
from skts.stays._traces._earth import to_degrees, to_earth_centred

METRES_PER_UNIT = {"metres": 1.0, "meters": 1.0, "m": 1.0, "km": 1e3, "feet": 0.3048}
ANGLES = ("degrees", "radians")

_LATITUDE, _LONGITUDE = {"lat", "latitude"}, {"lon", "lng", "long", "longitude"}
_NORTHWARD = {*_LATITUDE, "y", "north", "northing"}
_EASTWARD = {*_LONGITUDE, "x", "east", "easting"}
_ANY_LENGTH = (-1e15, 1e15)  # beyond it, floats cannot tell metres apart


def find_position(
    frame: pd.DataFrame, choice: Any, units: str | None, taken: Collection[Any] = ()
) -> tuple[list[Hashable], str | None]:
    """Return the coordinates' labels, latitude first, and their units if known."""
    if choice != "auto":
        labels = as_labels(choice)
    elif is_unnamed(frame):
        labels = [label for label in frame.columns.tolist() if label not in taken]
    else:
        labels = _recognise_position(frame, units)
    if not labels:
        raise ValueError(
            "No position found: expected 'lat' and 'lon', or 'x' and 'y'. "
            "Set position_columns, or if the names lie in a lower row, read the file "
            f"with header=. {list_columns(frame)}"
        )
    if len(labels) == 1 and hasattr(frame.get(labels[0]), "crs"):
        return labels, "degrees" if frame[labels[0]].crs else units
    if units is None and _having(labels, _LATITUDE) and _having(labels, _LONGITUDE):
        units = "degrees"
    if units in ANGLES and len(labels) != 2:
        raise ValueError(
            f"{units.title()} need two coordinates, latitude and longitude; "
            f"got {len(labels)}. Set position_columns."
        )
    is_reversed = _having(labels[:1], _EASTWARD) or _having(labels[1:], _NORTHWARD)
    if units in ANGLES and is_reversed and not _having(labels[:1], _LATITUDE):
        labels.reverse()
    return labels, units


def _having(labels: list[Hashable], names: set[str]) -> list[Hashable]:
    return [label for label in labels if names.intersection(words(label).split())]


def _recognise_position(frame: pd.DataFrame, units: str | None) -> list[Hashable]:
    def find(*axes: Collection[str]) -> list[Any]:
        return [recognise(frame, names, "position_columns") for names in axes]

    if None not in (angles := find(_LATITUDE, _LONGITUDE)):
        return angles
    x, y = find(["x"], ["y"])
    points = getattr(frame, "active_geometry_name", None)
    # Points know their CRS, and columns of x and y beside them do not.
    if points is not None and (y is None or (units is None and frame.crs)):
        return [points]
    if x is not None:
        return [x] if y is None else [x, y]
    found = (_having(list(frame), names) for names in (_LATITUDE, _LONGITUDE))
    angles = find(*([*map(words, labels)] for labels in found))  # such as "gps_lat"
    return [] if None in angles else angles


def read_coordinates(
    frame: pd.DataFrame, labels: list[Hashable], units: str | None
) -> tuple[dict[Hashable, Floats], bool]:
    """Return each coordinate under its name in results, and whether any is blank.

    Angles come back in degrees.
    """
    columns = [get_column(frame, label, "position_columns") for label in labels]
    if columns[0].dtype.name == "geometry":
        columns = _coordinates_of_points(columns[0], units)
    names, ranges = [column.name for column in columns], [_ANY_LENGTH] * len(columns)
    if units in ANGLES:
        names, ranges = ["lat", "lon"], [(-90, 90), (-180, 360)]
    elif is_unnamed(frame):
        names = [*"xyz"] if len(names) <= 3 else [f"x{k}" for k in range(len(names))]

    coordinates: dict[Hashable, Floats] = {}
    has_blanks = False
    for name, column, (floor, ceiling) in zip(names, columns, ranges, strict=False):
        values = read_numbers(column)
        values = np.degrees(values) if units == "radians" else values
        coordinates[name] = values
        low, high = values.min(initial=0), values.max(initial=0)
        if np.isnan(low):
            low, high, has_blanks = np.fmin.reduce(values), np.fmax.reduce(values), True
        if low < floor or high > ceiling:
            row = ((values < floor) | (values > ceiling)).argmax()
            may_be_swapped = name == "lat" and abs(values[row]) <= 360
            advice = " Are latitude and longitude swapped?" if may_be_swapped else ""
            raise ValueError(
                f"Column {column.name!r} holds {values[row]:g} in row "
                f"{column.index[row]}, outside the range from {floor:g} to {ceiling:g}."
                f"{advice} Convert other notations to decimals, and mark an unknown "
                "position with NaN."
            )
    return coordinates, has_blanks


def _coordinates_of_points(points: Any, units: str | None) -> list[pd.Series]:
    """Read a GeoSeries: in degrees if it has a CRS, since projections distort."""
    points = points.mask(points.is_empty)
    if others := set(points.geom_type.dropna()) - {"Point"}:
        raise ValueError(f"The geometry must be points, but holds {sorted(others)}.")
    if points.crs is not None:
        points = points.to_crs("EPSG:4326")
    columns = [points.x.rename("x"), points.y.rename("y")]
    return columns[::-1] if units in ANGLES else columns


def to_metres(coordinates: Collection[Floats], units: str | None) -> Floats:
    """Turn coordinates into a row for each, between which distances are metres."""
    if units in ANGLES:
        return to_earth_centred(*coordinates)
    metres = np.column_stack([*coordinates])
    metres *= METRES_PER_UNIT[units or "m"]
    return metres


def from_metres(metres: Floats, units: str | None) -> Floats:
    """Invert `to_metres`."""
    if units in ANGLES:
        return to_degrees(metres)
    return metres.T / METRES_PER_UNIT[units or "m"]
