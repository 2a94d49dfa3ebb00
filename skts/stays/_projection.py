"""A flat frame in metres around a point on Earth."""

from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skts._input.frames import foreign_frame, is_unnamed, with_columns
from skts._utils.estimators import Interval, StrOptions, fit_method
from skts._utils.memory import check_memory
from skts._utils.saving import Estimator
from skts._utils.types import Floats
from skts.stays._traces._earth import (
    ECCENTRICITY2,
    EQUATORIAL_RADIUS,
    to_degrees,
    to_earth_centred,
)
from skts.stays._traces._positions import find_position, read_coordinates
from skts.stays._traces._reading import as_table

# Metres. It gives a bearing to the origin and its antipode, and moves nothing else.
_NUDGE = 1e-100
_FEWEST_POINTS = 20  # fewer show nothing of the area that they cover
_SMALLEST_ROOM, _LARGEST_HALL = 2, 60  # metres each way from an origin in the middle
_OPEN_SEA = 6  # degrees from latitude 0, longitude 0, to about the nearest coast


def project(degrees: Floats, origin: Floats) -> Floats:
    """Turn ``(2, n)`` latitudes and longitudes into metres east and north."""
    axes, pivot, radius = _local_sphere(origin)
    local = axes @ to_earth_centred(*degrees).T
    local -= (axes @ pivot)[:, None]
    east, north, up = local
    north += _NUDGE
    level = np.sqrt(east * east + north * north)
    return local[:2] * (radius * np.arctan2(level, up) / level)


def unproject(metres: Floats, origin: Floats) -> Floats:
    """Invert `project`."""
    axes, pivot, radius = _local_sphere(origin)
    angle, bearing = np.hypot(*metres) / radius, np.arctan2(*metres)
    level = np.sin(angle) * np.array([np.sin(bearing), np.cos(bearing)])
    ray = np.vstack([level, np.cos(angle)]).T @ axes
    # Where the ray from the pivot meets the ellipsoid.
    weights = np.array([1, 1, 1 / (1 - ECCENTRICITY2)])
    a, b = ray**2 @ weights, ray @ (pivot * weights)
    c = pivot**2 @ weights - EQUATORIAL_RADIUS**2
    length = (np.sqrt(b * b - a * c) - b) / a
    return to_degrees(pivot + length[:, None] * ray)


def _local_sphere(origin: Floats) -> tuple[Floats, Floats, float]:
    """Return the east, north and up axes, and the sphere that fits the Earth here."""
    sin_lat, sin_lon = np.sin(np.radians(origin))
    cos_lat, cos_lon = np.cos(np.radians(origin))
    axes = np.array(
        [
            [-sin_lon, cos_lon, 0],
            [-sin_lat * cos_lon, -sin_lat * sin_lon, cos_lat],
            [cos_lat * cos_lon, cos_lat * sin_lon, sin_lat],
        ]
    )
    radius = EQUATORIAL_RADIUS * np.sqrt(1 - ECCENTRICITY2)
    radius /= 1 - ECCENTRICITY2 * sin_lat**2
    surface = to_earth_centred(origin[:1], origin[1:])[0]
    return axes, surface - radius * axes[2], radius


class LocalProjection(OneToOneFeatureMixin, TransformerMixin, Estimator):
    """Replace latitude and longitude with metres east and north of an origin.

    The projection is azimuthal equidistant, to within 5 cm at 100 km from the
    origin. Coordinates that are already metres are only shifted and scaled.
    Other columns pass through. The stay classifiers do not need this step.

    Parameters
    ----------
    origin : pair of float, default=None
        The point that maps to (0, 0): latitude and longitude, or x and y. By
        default, the middle of the positions seen in ``fit``.
    scale : float, default=1.0
        Metres per unit of the output; 1000 gives kilometres.
    position_columns : "auto" or list of two names, default="auto"
        By default ``lat`` and ``lon``, else ``x`` and ``y``. In an array, the
        last two columns, latitude first.
    units : {"degrees", "metres"}, default=None
        By default ``lat`` and ``lon`` are degrees. So is an array, unless its values
        are too large or spread around zero as a room's do. Columns that could be either
        are refused.

    Attributes
    ----------
    origin_ : ndarray of shape (2,)
        The origin, in the input's units.
    units_ : str
        The input's units.
    position_columns_ : list
        The input's two columns, which become ``x`` and ``y``.
    n_features_in_ : int
        Number of columns seen in ``fit``.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if all are strings.

    Examples
    --------
    >>> import pandas as pd
    >>> from skts.stays import LocalProjection
    >>> trace = pd.DataFrame({"lat": [0.0, 0.001], "lon": [179.999, -179.999]})
    >>> LocalProjection().fit_transform(trace).round()
           x     y
    0 -111.0 -55.0
    1  111.0  55.0
    """

    _parameter_constraints: dict[str, Any] = {
        "origin": ["array-like", None],
        "scale": [Interval(Real, 0, None, closed="neither")],
        "position_columns": [StrOptions({"auto"}), list, tuple],
        "units": [StrOptions({"degrees", "metres", "meters"}), None],
    }

    def __init__(
        self,
        *,
        origin: ArrayLike | None = None,
        scale: float = 1.0,
        position_columns: str | Sequence[Hashable] = "auto",
        units: str | None = None,
    ) -> None:
        self.origin = origin
        self.scale = scale
        self.position_columns = position_columns
        self.units = units

    @fit_method
    def fit(self, X: Any, y: None = None) -> Self:
        """Find the position columns and the origin.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_events, n_columns)
            A row per event.
        y : None
            Ignored.

        Returns
        -------
        self : object
            The fitted transformer.
        """
        frame = as_table(X, self)
        _check_memory(frame)
        validate_data(self, frame, skip_check_array=True)
        names = self.position_columns
        if is_unnamed(frame) and names == "auto":
            names = list(frame.columns[-2:])
        labels, units = find_position(frame, names, self.units)
        if len(labels) != 2 or not set(labels) <= set(frame.columns):
            raise ValueError(
                f"X has {frame.shape[1]} feature(s), and two must be coordinates. Set "
                "position_columns, or for a GeoDataFrame use its to_crs."
            )
        units = units or _guess_units(frame, labels)
        self.units_ = "degrees" if units == "degrees" else "metres"
        self.position_columns_, _ = find_position(frame, labels, units)
        self.origin_ = self._find_origin(_read(frame, self.position_columns_, units))
        return self

    def transform(self, X: Any) -> Any:
        """Project positions.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_events, n_columns)
            A row per event.

        Returns
        -------
        DataFrame or ndarray of shape (n_events, n_columns)
            A copy with ``x`` (east) and ``y`` (north) in place of the position.
        """
        check_is_fitted(self)
        frame = as_table(X, self)
        _check_memory(frame)
        known = list(getattr(self, "feature_names_in_", []))
        if frame.columns.tolist() != known:
            if set(frame.columns) == set(known):
                table = foreign_frame(X)
                X = frame[known] if table is None else table.select(known).to_native()
                return self.transform(X)
            validate_data(self, frame, reset=False, skip_check_array=True)
        values = _read(frame, self.position_columns_, self.units_)
        if self.units_ == "degrees":
            metres = project(values, self.origin_)
        else:
            metres = values - self.origin_[:, None]
        names = known and dict(zip(known, self.get_feature_names_out(), strict=True))
        return _write(X, self._output_slots(), metres / self.scale, names)

    def inverse_transform(self, X: Any) -> Any:
        """Turn projected positions back into the input's coordinates.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_events, n_columns)
            As from `transform`, or any table with ``x`` and ``y``, such as a
            table of stays.

        Returns
        -------
        DataFrame or ndarray of shape (n_events, n_columns)
            A copy with the original coordinates.
        """
        check_is_fitted(self)
        frame = as_table(X, self)
        labels: list[Any] = self.position_columns_
        slots = self._output_slots()
        if is_unnamed(frame):
            known = list(getattr(self, "feature_names_in_", frame.columns))
            slots, labels = ([known.index(x) for x in pair] for pair in (slots, labels))
            names = {}
        else:
            names = {"x": slots[0], "y": slots[1], "x_input": "x", "y_input": "y"}
            slots, labels = ["x", "y"], ["xy"[slots.index(x)] for x in labels]
        metres = _read(frame, slots, "metres") * self.scale
        if self.units_ == "degrees":
            values = unproject(metres, self.origin_)
        else:
            values = metres + self.origin_[:, None]
        return _write(X, labels, values, names)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        """Return the names of the output's columns.

        Parameters
        ----------
        input_features : array-like of str, default=None
            The input's names, if ``fit`` saw none.

        Returns
        -------
        ndarray of str
            The input's names, with ``x`` and ``y`` for the position.
        """
        names = super().get_feature_names_out(input_features).copy()
        known = list(getattr(self, "feature_names_in_", range(len(names))))
        slots = [known.index(name) for name in self._output_slots()]
        # Any x and y from another frame would be mistaken for ours.
        names[np.isin(names, ["x", "y"])] += "_input"
        names[slots] = "x", "y"
        return names

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _output_slots(self) -> list[Any]:
        """Return the input columns whose places x and y take."""
        if self.units_ == "metres":
            return self.position_columns_
        known = list(getattr(self, "feature_names_in_", range(self.n_features_in_)))
        return sorted(self.position_columns_, key=known.index)

    def _find_origin(self, values: Floats) -> Floats:
        if self.origin is not None:
            origin = np.array(self.origin, dtype=float)
            if origin.shape != (2,) or not np.isfinite(origin).all():
                raise ValueError(f"origin must be two numbers. Got {self.origin!r}.")
            point = pd.DataFrame({"origin": origin[:1], 1: origin[1:]})
            _read(point, list(point), self.units_)  # which checks the ranges
            return origin
        if (is_blank := np.isnan(values).any(axis=0)).any():
            values = values[:, ~is_blank]
        if values.size == 0:
            raise ValueError("No row has a position, so there is no origin to find.")
        if self.units_ == "metres":
            return _medians(values)
        return to_degrees(_medians(to_earth_centred(*values).T)[None])[:, 0]


def _check_memory(frame: pd.DataFrame) -> None:
    check_memory(80 * len(frame), "Projecting the table", "Pass fewer rows at a time.")


def _medians(rows: Floats) -> Floats:
    """Take each row's median. With numpy.median, fit_transform takes 45% longer."""
    n, rows = rows.shape[1], rows.copy(order="C")
    rows.partition(n // 2)
    return (rows[:, : (n + 1) // 2].max(axis=1) + rows[:, n // 2]) / 2


def _guess_units(frame: pd.DataFrame, labels: list[Any]) -> str:
    values = _read(frame, labels, "metres")
    smaller, larger = sorted(np.nanmedian(np.abs(values), axis=1))
    if smaller > 90 or larger > 360:
        return "metres"
    low, high = np.nanquantile(values, [0.1, 0.9], axis=1)
    if (high - low < 1).all():  # no room is so small
        return "degrees"
    if is_unnamed(frame):
        # A room has its origin in a corner or in its middle, as few regions do.
        reaches_zero = (np.maximum(low, -high) < high - low).all()
        size = np.nanmax(np.abs(values))
        is_room = reaches_zero and ((low > 0).all() or size < _LARGEST_HALL)
        if not is_room or size < _SMALLEST_ROOM or len(frame) < _FEWEST_POINTS:
            return "degrees"
        if size < _OPEN_SEA:
            return "metres"
    raise ValueError(
        f"Columns {labels} could hold degrees, or metres as in a room. Set "
        "units='degrees' or units='metres'."
    )


def _read(frame: pd.DataFrame, labels: list[Any], units: str) -> Floats:
    return np.array([*read_coordinates(frame, labels, units)[0].values()])


def _write(X: Any, labels: list[Any], values: Floats, names: Any) -> Any:
    """Return a copy of X with other values in two columns, and other names."""
    result = with_columns(X, dict(zip(labels, values, strict=True)))
    if (table := foreign_frame(result)) is not None:
        own = {label: names[label] for label in table.columns if label in names}
        return table.rename(own).to_native()
    if names and isinstance(result, pd.DataFrame):
        result.columns = [names.get(label, label) for label in result.columns.tolist()]
    return result
