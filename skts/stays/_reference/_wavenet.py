"""Stays as runs of events that a dilated network labels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skts._utils.types import Floats, Integers
from skts.stays._reference._network import BaseNetworkClassifier
from skts.stays._reference._steps import linked_runs


def label_loss(ops: Any, targets: Any, logits: Any) -> Any:
    """Return the cross-entropy of each step's label."""
    flat = ops.reshape(logits, (-1,))  # Keras may have squeezed the last axis
    return ops.binary_crossentropy(ops.reshape(targets, (-1,)), flat, from_logits=True)


class WaveNetStayClassifier(BaseNetworkClassifier):
    """Find stays with a dilated convolutional network that labels events.

    ``fit`` learns from the labels in ``y``, or without them from traces that it
    generates. A reference method; see :ref:`stay_references`.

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
    van den Oord et al. (2016). "WaveNet: a generative model for raw audio".
    arXiv:1609.03499.

    Examples
    --------
    >>> from skts.datasets import make_traces
    >>> from skts.stays import WaveNetStayClassifier
    >>> trace = make_traces(case="short_stay", random_state=0)
    >>> classifier = WaveNetStayClassifier(steps=100, random_state=0).fit(trace)
    >>> len(classifier.find_stays(trace))
    3
    """

    _n_outputs = 1
    _loss = staticmethod(label_loss)

    def _targets(self, spans: Integers, n_steps: int) -> Floats:
        # "The stay goes on after this step", which also parts two stays that touch.
        goes_on = np.zeros((n_steps, 1))
        for first, stop in spans:
            goes_on[first : stop - 1] = 1
        return goes_on

    def _decode(self, outputs: NDArray[np.float32]) -> Integers:
        return linked_runs(outputs[:-1, 0] > 0)
