"""Stays as the slow stretches of a smoothed path."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern

from skts._utils.estimators import Interval
from skts._utils.types import Floats, Integers
from skts.stays._base import BaseStayClassifier
from skts.stays._boxes._moves import Boxes
from skts.stays._reference._steps import linked_runs, propose_on_steps
from skts.stays._traces._events import Events, Rules

# The exact fit takes cubic time, so it sees a block of steps and a margin at a time.
_BLOCK, _MARGIN = 96, 16
# So long a scale makes this a random walk, which does not ring where a trip ends.
_LENGTH_SCALE = 1e4
_WINDOW = 0.5  # of min_duration, over which speed is taken


def link_speeds(time: Floats, position: Floats, smoothing: float) -> Floats:
    """Return the speed of the posterior mean from each step to the next."""
    widening = np.maximum(_WINDOW - np.diff(time), 0) / 2
    ends = np.column_stack([time[:-1] - widening, time[1:] + widening])
    kernel = _LENGTH_SCALE * Matern(_LENGTH_SCALE, nu=0.5)
    distances = []
    for start in range(0, len(ends), _BLOCK):
        near = slice(max(start - _MARGIN, 0), start + _BLOCK + _MARGIN)
        process = GaussianProcessRegressor(kernel, alpha=smoothing, optimizer=None)
        process.fit(time[near, None], position[near] - position[start])
        block = ends[start : start + _BLOCK]
        path = process.predict(block.reshape(-1, 1)).reshape(len(block), 2, -1)
        distances.append(np.linalg.norm(path[:, 1] - path[:, 0], axis=1))
    # A move across a silence may have happened at once.
    return np.concatenate(distances) / np.clip(np.diff(time), _WINDOW, 1)


@dataclass(kw_only=True, repr=False, eq=False)
class GaussianProcessStayClassifier(BaseStayClassifier):
    """Find stays where a Gaussian process fitted to the path moves slowly.

    A reference method; see :ref:`stay_references`.

    Parameters
    ----------
    min_duration, radius, min_points, max_gap, hold_silences
        What counts as a stay, as in :class:`QuickBoxClassifier`.
    max_speed : float, default=1.5
        The highest speed within a stay, in units of ``radius`` per ``min_duration``.
    smoothing : float, default=0.3
        The variance of the noise, over that of the distance that the process wanders
        in ``min_duration``.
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
    Rasmussen and Williams (2006). "Gaussian Processes for Machine Learning". MIT
    Press.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.stays import GaussianProcessStayClassifier
    >>> trace = make_traces(case="short_stay", random_state=0)
    >>> classifier = GaussianProcessStayClassifier().fit(trace)
    >>> len(classifier.find_stays(trace))
    3
    """

    max_speed: float = 1.5
    smoothing: float = 0.3

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseStayClassifier._parameter_constraints,
        "max_speed": [Interval(Real, 0, None, closed="neither")],
        "smoothing": [Interval(Real, 1e-6, None, closed="left")],
    }

    def _propose(self, events: Events, rules: Rules) -> Boxes:
        return propose_on_steps(events, rules, self._find_spans)

    def _find_spans(self, time: Floats, position: Floats) -> Integers:
        return linked_runs(link_speeds(time, position, self.smoothing) < self.max_speed)
