"""What both classifiers share: labels, class weights and the stream of batches."""

from collections.abc import Iterator
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin

from skts._input.labels import read_labels
from skts._input.series import SeriesEstimator
from skts._utils.estimators import TRAINING_CONSTRAINTS, StrOptions
from skts._utils.types import Floats, Integers


class NetworkClassifier(ClassifierMixin, SeriesEstimator):
    """A classifier that trains a network on batches and gives probabilities."""

    class_weight: Any
    filters: tuple[int, ...]

    _parameter_constraints = {
        **SeriesEstimator._parameter_constraints,
        **TRAINING_CONSTRAINTS,
        "filters": [tuple, list],
        "class_weight": [dict, StrOptions({"balanced"}), None],
    }

    def _check_filters(self) -> None:
        if not self.filters or not all(
            isinstance(count, Integral) and count > 0 for count in self.filters
        ):
            raise ValueError(f"filters must be positive integers, not {self.filters}.")

    def _fit_labels(
        self, y: Any, n_samples: int, sample_weight: Floats | None = None
    ) -> tuple[Integers, Floats]:
        """Set ``classes_``; return each sample's class number and each's weight."""
        name = type(self).__name__
        if y is None:
            raise ValueError(
                f"{name} requires y to be passed, but the target y is None."
            )
        self.classes_, codes = read_labels(y, n_samples)
        if len(self.classes_) < 2:
            raise ValueError(f"{name} needs two or more classes, but y has one class.")
        totals = np.bincount(codes, sample_weight).astype(float)
        return codes, weigh_classes(self.class_weight, self.classes_, totals)

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict the most probable class.

        Parameters
        ----------
        X : array-like
            Input in the form given to ``fit``.

        Returns
        -------
        y : ndarray of shape (samples,)
            One of ``classes_`` for each sample.
        """
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]


def weigh_classes(class_weight: Any, classes: NDArray[Any], totals: Floats) -> Floats:
    """Return the weight of each class, given the total weight of its samples."""
    # scikit-learn's compute_class_weight looks up the label "1" under the key 1.
    if class_weight == "balanced":
        return totals.mean() / np.where(totals > 0, totals, np.inf)
    given, labels = class_weight or {}, classes.tolist()
    # A fold may lack a class, so an extra key is a slip only if a class has none.
    if (unknown := set(given) - set(labels)) and set(labels) - set(given):
        raise ValueError(
            f"class_weight has the keys {sorted(unknown, key=str)}, but the classes "
            f"are {labels}."
        )
    weights = np.array([given.get(label, 1) for label in labels], dtype=float)
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError(
            "class_weight must be finite, not negative and not all zero, but is "
            f"{class_weight}."
        )
    return weights


def shuffled_batches(
    rows: Integers, batch_size: int, rng: np.random.Generator
) -> Iterator[Integers]:
    """Yield full batches of ``rows`` forever, each row once per shuffle."""
    queue = rows[:0]
    while True:
        while len(queue) < batch_size:
            queue = np.concatenate([queue, rng.permutation(rows)])
        yield queue[:batch_size]
        queue = queue[batch_size:]


def cross_entropy(ops: Any, targets: Any, logits: Any) -> Any:
    """Return the loss against targets that are scaled by their class's weight."""
    return -ops.sum(targets * ops.log_softmax(logits), axis=-1)
