"""Stays as intervals that a network detects, as YOLO detects objects."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from skts._utils.types import Floats, Integers
from skts.stays._reference._network import BaseNetworkClassifier

_REACH = 8  # steps: the furthest that an interval extends either way
_MOST_OVERLAP = 0.7  # as a share of the union, before the weaker is suppressed


def interval_loss(ops: Any, targets: Any, outputs: Any) -> Any:
    """Return the loss of confidence, plus that of each end within a true stay."""
    is_stay = targets[..., 0]
    confidence = ops.binary_crossentropy(is_stay, outputs[..., 0], from_logits=True)
    misses = ops.abs(ops.sigmoid(outputs[..., 1:]) - targets[..., 1:])
    return confidence + 2 * is_stay * ops.sum(misses, axis=-1)


def suppress_non_maxima(spans: Integers, confidence: Floats) -> Integers:
    """Keep each span that no more confident, kept span overlaps by much.

    Spans are in the order of the steps that proposed them, so only near ones meet.
    """
    is_kept = np.ones(len(spans), dtype=bool)
    lengths = spans[:, 1] - spans[:, 0]
    for best in np.argsort(-confidence, kind="stable"):
        if is_kept[best]:
            near = slice(max(best - 2 * _REACH, 0), best + 2 * _REACH + 1)
            first, stop = spans[near].clip(*spans[best]).T
            shared = stop - first
            union = lengths[near] + lengths[best] - shared
            is_kept[near] &= shared <= _MOST_OVERLAP * union
            is_kept[best] = True
    return spans[is_kept]


def chain(spans: Integers) -> Integers:
    """Join spans that share more than two steps: a long stay takes several."""
    spans = spans[np.argsort(spans[:, 0], kind="stable")]
    reached = np.maximum.accumulate(spans[:, 1])
    starts_anew = spans[:, 0] >= np.append(0, reached - 2)[:-1]
    heads = np.flatnonzero(starts_anew)
    return np.column_stack([spans[heads, 0], reached[np.roll(starts_anew, -1)]])


class YOLOStayClassifier(BaseNetworkClassifier):
    """Find stays with a network that detects intervals.

    On the trunk of :class:`WaveNetStayClassifier`, each event proposes an interval
    with a confidence, and non-maximum suppression thins them. ``fit`` learns from the
    labels in ``y``, or without them from traces that it generates. A reference
    method; see :ref:`stay_references`.

    Parameters
    ----------
    min_duration, radius, min_points, max_gap, hold_silences
        What counts as a stay, as in :class:`QuickBoxClassifier`.
    n_filters : int, default=24
        The width of each layer.
    steps : int, default=1500
        How many batches to train on.
    batch_size : int, default=8
        How many windows of a trace make a batch.
    learning_rate : float, default=0.005
        Adam's first rate, which falls to zero along a cosine.
    random_state : int, RandomState instance or None, default=None
        Seeds the weights, the batches and the generated traces.
    verbose : bool, default=False
        Whether to show a progress bar while training.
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
    weights_ : list of ndarray
        The network's weights.
    loss_curve_ : ndarray
        The mean training loss over each 100 steps.
    classes_, stay_label_, n_features_in_, feature_names_in_
        As in :class:`QuickBoxClassifier`.

    References
    ----------
    Redmon, Divvala, Girshick and Farhadi (2016). "You only look once: unified,
    real-time object detection". CVPR.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.stays import YOLOStayClassifier
    >>> trace = make_traces(case="short_stay", random_state=0)
    >>> classifier = YOLOStayClassifier(steps=100, random_state=0).fit(trace)
    >>> len(classifier.find_stays(trace))
    3
    """

    _n_outputs = 3
    _loss = staticmethod(interval_loss)

    def _targets(self, spans: Integers, n_steps: int) -> Floats:
        targets = np.zeros((n_steps, 3))
        for first, stop in spans:
            back = np.minimum(np.arange(stop - first) / _REACH, 1)
            targets[first:stop] = np.c_[np.ones(len(back)), back, back[::-1]]
        return targets

    def _decode(self, outputs: NDArray[np.float32]) -> Integers:
        steps = np.flatnonzero(outputs[:, 0] > 0)
        back, ahead = np.rint(_REACH * expit(outputs[steps, 1:])).astype(np.intp).T
        spans = np.column_stack([steps - back, steps + ahead + 1]).clip(0, len(outputs))
        return chain(suppress_non_maxima(spans, outputs[steps, 0]))
