"""The optimal stay classifier."""

import numpy as np

from skts.stays._base import BaseStayClassifier
from skts.stays._boxes._moves import Boxes, measure_boxes
from skts.stays._optimal._cuts import allowed_cuts
from skts.stays._optimal._partition import partition_places
from skts.stays._summary import Columns, Stays
from skts.stays._traces._events import Events, Rules
from skts.stays._traces._reading import Traces


class OptimalStayClassifier(BaseStayClassifier):
    """Find stays from the partition of a trace that explains it best.

    The most accurate method. Dynamic programming splits each trace into places
    and the straight legs between them, at the least total cost, and the places
    are then refined as boxes. See the :ref:`user guide <stay_optimal>`.

    The table of stays has one more column, Salewski's ``cost``:
    ``spread**2 / radius + min_duration / duration + n_events / n_inside``.

    Parameters
    ----------
    min_duration, radius, min_points, max_gap, hold_silences, refine
        What counts as a stay, as in :class:`QuickBoxClassifier`.
    time_column, position_columns, id_column, accuracy_column
        The columns to read, as in :class:`QuickBoxClassifier`.
    time_unit, units, stay_label
        How to read them, likewise.
    n_jobs : int, default=None
        Number of threads that share the traces. -1 uses every core.

    Attributes
    ----------
    classes_, stay_label_, n_features_in_, feature_names_in_
        As in :class:`QuickBoxClassifier`.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.stays import OptimalStayClassifier
    >>> trace = make_traces(case="slow_travel", coordinates="x", random_state=0)
    >>> stays = OptimalStayClassifier().fit(trace).find_stays(trace)
    >>> (stays["x"] / 1000).abs().round(1).tolist()
    [0.0, 3.0]
    """

    def _propose(self, events: Events, rules: Rules) -> Boxes:
        places = partition_places(events, allowed_cuts(events, rules), rules)
        places = places[places[:, 1] - places[:, 0] > 1]
        return measure_boxes(events, places, rules.radius)

    def _tabulate(self, traces: Traces, stays: list[Stays]) -> Columns:
        table, rules = super()._tabulate(traces, stays), self._rules()
        seconds = table["duration"]
        if seconds.dtype.kind == "m":
            seconds = seconds.total_seconds()
        table["cost"] = (
            table["spread"] ** 2 / rules.radius
            + rules.min_duration / np.asarray(seconds)
            + table["n_events"] / (table["n_events"] - table["n_outliers"])
        )
        return table
