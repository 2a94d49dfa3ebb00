"""Stays as the still pieces between change points."""

import copy
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from skts._utils.estimators import HasMethods, Interval, StrOptions
from skts._utils.extras import import_extra
from skts._utils.types import Flags, Floats, Integers
from skts.stays._base import BaseStayClassifier
from skts.stays._boxes._moves import Boxes
from skts.stays._reference._steps import propose_on_steps
from skts.stays._traces._events import Events, Rules

_BLOCK = 4096  # steps: most detectors take quadratic time where nothing changes
_MARGIN = 64  # steps beyond a block, so that a change at its edge shows
_FEWEST_STEPS = 4  # with fewer, detectors refuse to look
_FASTEST_DRIFT = 0.5  # radii in min_duration


def fit_line(time: Floats, position: Floats) -> tuple[Floats, float]:
    """Return the velocity of the least-squares line, and the squares that it leaves."""
    time, position = time - time.mean(), position - position.mean(axis=0)
    moment, spread = time @ position, time @ time
    velocity = moment / spread if spread else moment
    return velocity, float(np.vdot(position, position) - velocity @ moment)


def piecewise_linear(ruptures: Any, time: Floats) -> Any:
    """Return a detector that merges neighbouring lines for as long as it pays."""

    # ruptures's own linear cost has one response, and a position has several.
    class LineCost(ruptures.base.BaseCost):
        model, min_size = "line", 2

        def fit(self, signal: Floats) -> None:
            self.signal = signal

        def error(self, start: int, end: int) -> float:
            return fit_line(time[start:end], self.signal[start:end])[1]

    return ruptures.BottomUp(custom_cost=LineCost(), jump=1)


def still_pieces(time: Floats, position: Floats, changes: list[int]) -> Integers:
    """Return the pieces between changes in which the device hardly drifts."""
    pieces = [
        (first, stop)
        for first, stop in itertools.pairwise(sorted({0, *changes, len(time)}))
        if stop - first > 1
        and np.linalg.norm(fit_line(time[first:stop], position[first:stop])[0])
        < _FASTEST_DRIFT
    ]
    return np.array(pieces, dtype=np.intp).reshape(-1, 2)


@dataclass(kw_only=True, repr=False, eq=False)
class ChangePointStayClassifier(BaseStayClassifier):
    """Find stays as the still pieces between change points.

    A reference method; see :ref:`stay_references`. The two named detectors need the
    ``reference`` extra, which installs ruptures.

    Parameters
    ----------
    min_duration, radius, min_points, max_gap, hold_silences
        What counts as a stay, as in :class:`QuickBoxClassifier`.
    detector : {"constant", "linear"} or detector, default="constant"
        "constant" fits a level to each piece, by ruptures's ``KernelCPD``. "linear"
        is piecewise linear regression on time, by its ``BottomUp``. A ruptures or
        sktime detector of your own gets positions in units of ``radius``.
    penalty : float, default=2.0
        The squared error, in units of ``radius``, that a change must save. An sktime
        detector has its own setting for this.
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
    Truong, Oudre and Vayatis (2020). "Selective review of offline change point
    detection methods". Signal Processing 167.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.stays import ChangePointStayClassifier
    >>> trace = make_traces(case="short_stay", random_state=0)
    >>> classifier = ChangePointStayClassifier().fit(trace)
    >>> len(classifier.find_stays(trace))
    3
    """

    detector: Any = "constant"
    penalty: float = 2.0

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseStayClassifier._parameter_constraints,
        "detector": [StrOptions({"constant", "linear"}), HasMethods("fit_predict")],
        "penalty": [Interval(Real, 0, None, closed="neither")],
    }

    def _propose(self, events: Events, rules: Rules) -> Boxes:
        return propose_on_steps(events, rules, self._find_spans)

    def _learn(self, labelled: Iterator[tuple[Events, Flags]]) -> None:
        if isinstance(self.detector, str):
            import_extra("ruptures", extra="reference")

    def _find_spans(self, time: Floats, position: Floats) -> Integers:
        if len(time) < _FEWEST_STEPS:
            return still_pieces(time, position, [])
        changes = []
        for start in range(0, len(time), _BLOCK):
            first = max(start - _MARGIN, 0)
            seen = slice(first, start + _BLOCK + _MARGIN)
            found = first + np.array(self._detect(time[seen], position[seen]), int)
            changes += found[(found >= start) & (found < start + _BLOCK)].tolist()
        return still_pieces(time, position, changes)

    def _detect(self, time: Floats, position: Floats) -> Sequence[int]:
        """Return the first step of each piece but the first."""
        if hasattr(self.detector, "predict_points"):
            signal = pd.DataFrame(position)
            return self.detector.clone().fit(signal).predict_points(signal)["ilocs"]
        ruptures = import_extra("ruptures", extra="reference")
        if self.detector == "constant":
            detector = ruptures.KernelCPD("linear", min_size=1)
        elif self.detector == "linear":
            detector = piecewise_linear(ruptures, time)
        else:
            detector = copy.deepcopy(self.detector)
        return detector.fit_predict(position, pen=self.penalty)[:-1]
