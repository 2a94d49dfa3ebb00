"""Stays as dense clusters in time and space."""

from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from skts._utils.estimators import Interval
from skts._utils.types import Floats, Integers
from skts.stays._base import BaseStayClassifier
from skts.stays._boxes._moves import Boxes
from skts.stays._reference._steps import linked_runs, propose_on_steps
from skts.stays._traces._events import Events, Rules

_WINDOW = 6.0  # a neighbourhood reaches so many times min_duration either way
_MOST_DWELL = 0.6  # of min_duration, so that no step is dense on its own


def dbscan_spans(time: Floats, position: Floats, eps: float) -> Integers:
    """Return the runs of steps that DBSCAN puts in one cluster."""
    from sklearn.cluster import DBSCAN  # slow to import, and few users need it

    # Counting time spent, not events, makes density independent of the sampling rate.
    dwell = np.minimum(np.gradient(time), _MOST_DWELL)
    points = np.column_stack([time * eps / _WINDOW, position])
    clusters = DBSCAN(eps, min_samples=1, algorithm="kd_tree").fit_predict(
        points, sample_weight=dwell
    )
    clustered = np.flatnonzero(clusters >= 0)
    first, stop = linked_runs(np.diff(clusters[clustered]) == 0).T
    return np.column_stack([clustered[first], clustered[stop - 1] + 1])


@dataclass(kw_only=True, repr=False, eq=False)
class DBSCANStayClassifier(BaseStayClassifier):
    """Find stays as dense clusters in scaled time and space.

    An event is at the core of a cluster if the device spent ``min_duration`` in its
    neighbourhood. A reference method; see :ref:`stay_references`.

    Parameters
    ----------
    min_duration, radius, min_points, max_gap, hold_silences
        What counts as a stay, as in :class:`QuickBoxClassifier`.
    eps : float, default=0.6
        How far a neighbourhood reaches in space, as a share of ``radius``.
    refine : bool or list of str, default=True
        The :ref:`refinement steps <stay_refinement>` to apply to what it proposes.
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

    References
    ----------
    Ester, Kriegel, Sander and Xu (1996). "A density-based algorithm for discovering
    clusters in large spatial databases with noise". KDD.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.stays import DBSCANStayClassifier
    >>> trace = make_traces(case="short_stay", random_state=0)
    >>> classifier = DBSCANStayClassifier().fit(trace)
    >>> len(classifier.find_stays(trace))
    3
    """

    eps: float = 0.6

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseStayClassifier._parameter_constraints,
        "eps": [Interval(Real, 0, None, closed="neither")],
    }

    def _propose(self, events: Events, rules: Rules) -> Boxes:
        return propose_on_steps(events, rules, partial(dbscan_spans, eps=self.eps))
