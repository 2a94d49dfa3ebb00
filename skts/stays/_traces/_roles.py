"""Finding the columns that hold a trace's time, position, id and accuracy."""

from collections.abc import Collection, Hashable
from typing import Any, NamedTuple

import pandas as pd

from skts._input.frames import is_unnamed
from skts._input.roles import as_labels, as_parameter, list_columns, recognise, words
from skts._input.times import find_time
from skts.stays._traces._positions import find_position

TIME_NAMES = ("time", "timestamp", "datetime", "t", "ts", "tracked at")
_ID_NAMES = ("id", "uid", "user id", "trajectory")
_CARRIERS = (
    *("device", "phone", "tracker", "tag", "vehicle", "vessel"),
    *("person", "participant", "subject", "individual", "animal"),
)
_DEVICE_NAMES = (
    *("user", "device", "participant", "imei", "mmsi", "individual local identifier"),
    *(f"{carrier} id" for carrier in _CARRIERS),
)
_ACCURACY_NAMES = (
    *("accuracy", "horizontal accuracy", "location accuracy", "gps accuracy"),
    *("h accuracy", "hacc", "h acc", "acc m", "accuracy m"),
)


class Roles(NamedTuple):
    """How to read a table: as a classifier's parameters say, or as was found."""

    time_column: Any = "auto"
    position_columns: Any = "auto"
    id_column: Any = "auto"
    accuracy_column: Any = "auto"
    time_unit: str | None = None
    units: str | None = None
    date_order: str | None = None

    @classmethod
    def of(cls, estimator: Any, suffix: str = "") -> "Roles":
        """Collect an estimator's parameters, or with ``"_"`` what ``fit`` found."""
        return cls(*(getattr(estimator, name + suffix, None) for name in cls._fields))

    def labels(self) -> list[Hashable]:
        """Return all the columns that have a role."""
        return [label for role in self[:4] for label in as_labels(role)]


def find_roles(frame: pd.DataFrame, classifier: Any) -> Roles:
    """Follow the parameters, else the columns that ``fit`` chose, else usual names."""
    given, fitted = Roles.of(classifier), Roles.of(classifier, "_")
    present = {*frame.columns.tolist(), *filter(None, frame.index.names)}

    def choose(parameter: Any, found: Any) -> Any:
        is_still_there = as_labels(found) and {*as_labels(found)} <= present
        return found if parameter == "auto" and is_still_there else parameter

    time, position, ids, accuracy = map(choose, given[:4], fitted[:4])
    if is_unnamed(frame) and frame.shape[1] + (frame.index.dtype.kind in "Mm") < 2:
        raise ValueError("X has 1 feature(s), but needs a time and a position.")
    ids = find_ids(frame, ids)
    time = _find_time(frame, time, ids)
    if accuracy == "auto":
        accuracy = recognise(frame, _ACCURACY_NAMES, "accuracy_column")
    taken = [*time, *ids, accuracy]
    position, units = find_position(frame, position, given.units, taken)
    columns = as_parameter(time), position, as_parameter(ids), accuracy
    return Roles(*columns, given.time_unit, units, fitted.date_order)


def find_ids(frame: pd.DataFrame, id_column: Any) -> list[Hashable]:
    """Return the labels that together tell traces apart."""
    if id_column != "auto":
        return as_labels(id_column)
    label = recognise(frame, _ID_NAMES, "id_column")
    return as_labels(label) or _named(frame, _DEVICE_NAMES)


def _find_time(
    frame: pd.DataFrame, time_column: Any, ids: list[Hashable]
) -> list[Hashable]:
    if time_column != "auto":
        return as_labels(time_column)
    if is_unnamed(frame) and frame.index.dtype.kind not in "Mm":
        return [label for label in frame.columns.tolist() if label not in ids][:1]
    named = _named(frame, TIME_NAMES)
    is_alone = len(named) == 1 and not _named(frame, ["date"])
    if is_alone and frame[named[0]].dtype.kind in "Miuf":
        return named
    if labels := find_time(frame, "auto", TIME_NAMES):
        return labels
    raise ValueError(
        "No time found: expected dates, or numbers in a column called one of "
        f"{list(TIME_NAMES)}. Set time_column. {list_columns(frame)}"
    )


def _named(frame: pd.DataFrame, names: Collection[str]) -> list[Hashable]:
    return [label for label in frame.columns.tolist() if words(label) in names]
