"""Tables of stays and trips from a Dask DataFrame."""

import functools
from collections.abc import Callable
from typing import Any

import pandas as pd

from skts._input.frames import is_unnamed
from skts._input.lazy import map_series, time_sample
from skts._input.roles import as_labels
from skts.stays._traces._checks import check_ids
from skts.stays._traces._reading import Traces, read_roles
from skts.stays._traces._roles import TIME_NAMES, Roles, find_roles

# In a smaller partition, devices of one event each do not show ids to be row numbers.
_FEWEST_ROWS = 100


def tabulate_lazily(
    frame: Any, classifier: Any, tabulate: Callable[[Traces], dict[Any, Any]]
) -> Any:
    """Bring each trace into one partition, tabulate it, and gather the tables."""
    given = Roles.of(classifier)
    sample = time_sample(frame, given.time_column, TIME_NAMES)
    roles = find_roles(sample, classifier)
    traces = read_roles(sample, roles)
    roles = roles._replace(date_order=traces.roles.date_order)
    ids = as_labels(roles.id_column)
    if not is_unnamed(sample):  # other columns need not be read or sent, but for ids
        kinds = "iuO" if given.id_column == "auto" else ""
        may_be_id = [dtype.kind in kinds for dtype in frame.dtypes]
        is_needed = frame.columns.isin(roles.labels()) | may_be_id
        frame = frame[list(frame.columns[is_needed])]
    empty = pd.DataFrame(tabulate(traces.without_events()))
    work = functools.partial(_tabulate, tabulate=tabulate, roles=roles, given=given)
    table = map_series(frame, ids, work, empty).repartition(npartitions=1)
    return table.map_partitions(
        _sort, [*ids, "start"], meta=empty, enforce_metadata=False
    )


def _tabulate(
    rows: pd.DataFrame, tabulate: Any, roles: Roles, given: Roles
) -> pd.DataFrame:
    traces = read_roles(rows, roles)
    check_ids(traces, given, _FEWEST_ROWS)
    traces.warn_of_blanks()
    return pd.DataFrame(tabulate(traces), copy=False)


def _sort(table: pd.DataFrame, order: list[Any]) -> pd.DataFrame:
    return table.sort_values(order, ignore_index=True)
