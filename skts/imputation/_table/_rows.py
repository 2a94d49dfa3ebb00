"""Finding when each row was logged, and which series it belongs to."""

import contextlib
import functools
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from skts._input.ids import join_ids, rank_ids
from skts._input.mixing import ROWS_PER_SERIES, spare_columns
from skts._input.roles import as_labels, get_column, index_labels, words
from skts._input.times import Times, find_time, read_times, time_roles
from skts._utils.types import Floats, Integers
from skts.imputation._table._mixed import SortedRows

_ID_NAME = re.compile(
    r"(?P<thing>station|site|sensor|device|location|monitor|logger|series|parameter"
    r"|variable|quantity|unique(?= id))? ?(?P<suffix>id|uid|name|code|no|nr|number)?"
)
_SLIPS = 0.1  # of an id's rows, at most, spell it in another way


@dataclass(frozen=True)
class Rows:
    """When and whose each row is, and the columns that say so."""

    frame: pd.DataFrame
    time_columns: list[Hashable]
    id_columns: list[Hashable]
    is_one_series: bool
    """Whether the user said so."""
    date_order: str | None
    times: pd.Index | None
    """Dates, or plain numbers where there is no calendar."""
    clock: Floats
    """Seconds from the first date; else the plain numbers, or the rows' own."""

    @functools.cached_property
    def series(self) -> Integers:
        """The number of each row's series."""
        return self._numbered[0]

    @functools.cached_property
    def ids(self) -> list[Hashable]:
        """The name of each series: a tuple if several columns give it, None if none."""
        names = [name if len(name) > 1 else name[0] for name in self._numbered[1]]
        return names or [None]

    @functools.cached_property
    def order(self) -> Integers:
        """The rows by series, then by time."""
        # Rows with one time stay in the order logged, which may be newest first.
        step = -1 if self.clock[0] > self.clock[-1] else 1
        rows = np.arange(len(self.clock))[::step]
        clock, series = self.clock[::step], self.series[::step]
        is_next = (clock[1:] >= clock[:-1]) | (series[1:] > series[:-1])
        is_sorted = is_next.all() and (series[1:] >= series[:-1]).all()
        return rows if is_sorted else rows[np.lexsort((clock, series))]

    @functools.cached_property
    def timed(self) -> Integers:
        """The rows that have a time, in that order."""
        is_timeless = np.isnan(self.clock)
        return self.order[~is_timeless[self.order]] if is_timeless.any() else self.order

    def by_series(self) -> list[Integers]:
        """Return the rows of each series, in time order."""
        return np.split(self.order, np.cumsum(np.bincount(self.series))[:-1])

    def sort(self, readings: Mapping[Hashable, Floats], order: Integers) -> SortedRows:
        """Return some rows in order, to look for signs of several series."""
        has_times = self.times is not None
        return SortedRows(
            readings, order, self.clock[order], self.series[order], has_times
        )

    def split(self, readings: Mapping[Hashable, Floats]) -> "Rows":
        """Add to the ids any column that tells apart series which are still mixed."""
        if self.is_one_series or not len(self.timed):
            return self
        mixed, found = self.sort(readings, self.timed), {}
        used = [*self.time_columns, *self.id_columns]
        used += [label for label in readings if not mixed.could_be_ids(label)]
        for label, column in spare_columns(self.frame, used):
            n_values = 0 if column.dtype.kind in "Mm" else column.nunique(dropna=False)
            if 1 < n_values <= len(column) / ROWS_PER_SERIES:
                split = mixed.split(_rank_stations(column, self.clock)[0])
                is_text = label not in readings and column.dtype.kind not in "iufb"
                if mixed.are_split_by(split, label, is_text):
                    found[label] = split.count_repeats(), split.n_labels, not is_text
        if not found:
            return self
        best = min(found, key=found.__getitem__)
        return replace(self, id_columns=[*self.id_columns, best]).split(readings)

    @functools.cached_property
    def _numbered(self) -> tuple[Integers, list[tuple[Hashable, ...]]]:
        if not self.id_columns:
            return np.zeros(len(self.clock), dtype=np.intp), []
        columns = {k: get_column(self.frame, k, "id_column") for k in self.id_columns}
        series, names = join_ids(
            {k: _rank_stations(column, self.clock) for k, column in columns.items()}
        )
        return series, list(zip(*names.values(), strict=True))


def read_rows(
    frame: pd.DataFrame,
    time_column: Any,
    id_column: Any,
    date_order: str | None = None,
    *,
    needs_times: bool = True,
) -> Rows:
    """Read the times and ids that parameters, names and the index's levels give.

    Unless it ``needs_times``, rows whose times cannot be read stay in their order.
    """
    time_columns, levels = _find_time_and_levels(frame, time_column)
    for label in time_columns:
        if label not in frame.columns:
            get_column(frame, label, "time_column")  # or the label is blamed
    ids = as_labels(id_column)
    if isinstance(id_column, str) and id_column == "auto":
        labels = [*frame.index.names, *frame.columns.tolist()]
        ids = [label for label in labels if _is_named_id(frame, label)]
    ids = [] if id_column is None else list(dict.fromkeys([*ids, *levels]))

    times, clock = None, np.arange(len(frame), dtype=float)
    with contextlib.suppress(*[] if needs_times else [ValueError]):
        if time_columns:
            read = read_times(frame, time_columns, date_order=date_order)
            times, date_order = _as_index(read), read.date_order or date_order
            clock = elapsed(times, times.min())
    return Rows(frame, time_columns, ids, id_column is None, date_order, times, clock)


def elapsed(times: pd.Index, origin: Any) -> Floats:
    """Return the time since ``origin``: in seconds, if the times are dates."""
    if isinstance(times, pd.DatetimeIndex):
        instants = times.to_numpy(f"M8[{times.unit}]")  # in UTC, if they have a zone
        return (instants - origin.to_datetime64()) / np.timedelta64(1, "s")
    return times.to_numpy() - origin


def _as_index(times: Times) -> pd.Index:
    if (dates := times.dates()) is not None:
        return dates
    is_elapsed = times.values.dtype.kind == "m"
    return pd.Index(times.seconds() if is_elapsed else times.values, dtype=float)


def _find_time_and_levels(
    frame: pd.DataFrame, time_column: Any
) -> tuple[list[Hashable], list[Hashable]]:
    """Return the columns of the time, and the index's other levels, which are ids."""
    times = find_time(frame, time_column)
    if not times and time_column is not None and frame.columns.dtype.kind == "M":
        raise ValueError(
            "The columns are times, but a table needs a row for each time. Transpose "
            "it, or set time_column=None if its rows do follow one another."
        )
    if frame.index.nlevels == 1:
        return times, []
    taken, last = [*times, *time_roles(frame)], index_labels(frame)[-1]
    levels = [label for label in index_labels(frame) if label not in taken]
    # A last level of numbers counts the rows, as after concat(keys=...).
    if last in levels and get_column(frame, last, "").dtype.kind in "iuf":
        return times or ([last] if time_column == "auto" else []), levels[:-1]
    return times, levels


def _is_named_id(frame: pd.DataFrame, label: Hashable) -> bool:
    name = _ID_NAME.fullmatch(words(label))
    if not (name and (name["thing"] or name["suffix"] in ("id", "uid"))):
        return False
    column = get_column(frame, label, "id_column")
    n_ids, n_rows = column.nunique(), column.count()
    if column.dtype.kind in "iuf":  # "sensor" may as well head its readings
        is_sure = name["suffix"] or name["thing"] in ("station", "site")
        if not is_sure or (column % 1 > 0).any():
            return False
    # A bare "id" may number the rows, and an id in the first row alone is a title.
    most = n_rows / 2 if name["thing"] else n_rows**0.5
    return n_ids <= max(most, 1) and n_rows > len(frame) / 2


def _rank_stations(column: pd.Series, clock: Floats) -> tuple[Integers, Any]:
    """Rank ids in spite of slips of the pen. Blank cells are one more series, None."""
    codes, seen = rank_ids(column)
    names = [name.strip() if isinstance(name, str) else name for name in seen.tolist()]
    counts = np.bincount(codes + 1)[1:]
    usual: dict[str, int] = {}
    for k in np.argsort(-counts) if seen.dtype.kind not in "iufb" else []:
        # A rare "NORTH" is "North", unless the two are logged at the same time.
        other = usual.setdefault(words(names[k]), k)
        is_rare = counts[k] < _SLIPS * counts[other]
        if is_rare and not np.isin(clock[codes == k], clock[codes == other]).any():
            names[k] = names[other]
    ranks, distinct = pd.factorize(pd.Series([*names, None], dtype=object), sort=True)
    codes = ranks[codes] % (len(distinct) + 1)
    ids = pd.Series([*distinct, None], dtype=object).to_numpy()
    return codes, ids[: codes.max() + 1]
