"""sktime's classifiers as scikit-learn estimators."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted
from sktime.classification.base import BaseClassifier

from skts._input.labels import read_labels
from skts._input.series import Panel, SeriesEstimator, validate_series
from skts._utils.estimators import fit_method


class SktimeClassifier(ClassifierMixin, SeriesEstimator):
    """Use an sktime classifier in a scikit-learn ``Pipeline`` or search.

    It takes series in every form that the encoders take. Read more in
    :ref:`comparing`.

    Parameters
    ----------
    estimator : sktime classifier
        Cloned, never fitted itself. Search its parameters as ``estimator__name``.
    data_format : {"channels_first", "channels_last"}, optional
        The order of the axes of ``X``. By default channels come before time, and
        :ref:`input that looks otherwise <input>` is refused.

    Attributes
    ----------
    estimator_ : sktime classifier
        The fitted clone. Its labels are positions in ``classes_``.
    classes_ : ndarray of shape (n_classes,)
        The labels seen in ``fit``.
    n_channels_in_ : int
        The number of channels of each series.
    n_features_in_ : int
        The length of the series in ``fit``, if they all had the same.
    feature_names_in_ : ndarray of str
        The column names in ``fit``, if they were all strings.

    See Also
    --------
    to_sktime : The other direction.

    Examples
    --------
    >>> from sktime.classification.distance_based import (
    ...     KNeighborsTimeSeriesClassifier,
    ... )
    >>> from skts.comparison import SktimeClassifier
    >>> nearest = KNeighborsTimeSeriesClassifier(distance="euclidean")
    >>> model = SktimeClassifier(nearest).fit([[0, 1, 2], [2, 1, 0]], ["up", "down"])
    >>> model.predict([[0, 1, 3]]).tolist()
    ['up']
    """

    _parameter_constraints = {
        **SeriesEstimator._parameter_constraints,
        "estimator": [BaseClassifier],
    }

    def __init__(
        self, estimator: BaseClassifier, *, data_format: str | None = None
    ) -> None:
        self.estimator = estimator
        self.data_format = data_format

    @fit_method
    def fit(self, X: Any, y: Any) -> Self:
        """Fit a clone of the sktime classifier.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series, as ``(series, time)`` or ``(series, channels, time)``.
        y : array-like of shape (n_series,)
            The class of each series.

        Returns
        -------
        self : object
            The fitted adapter.
        """
        panel = validate_series(self, X, y, reset=True)
        self.classes_, codes = read_labels(y, len(panel))
        self.estimator_ = self.estimator.clone().fit(_as_sktime(panel), codes)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Predict the class of each series.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series with the channels seen in ``fit``.

        Returns
        -------
        y : ndarray of shape (n_series,)
            One of ``classes_`` for each series.
        """
        series = self._read(X)
        return self.classes_[self.estimator_.predict(series).astype(int)]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Predict the probability of each class.

        An sktime classifier that has no probabilities gives 0 and 1.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series with the channels seen in ``fit``.

        Returns
        -------
        probabilities : ndarray of shape (n_series, n_classes)
            Columns follow ``classes_``.
        """
        series = self._read(X)
        return np.asarray(self.estimator_.predict_proba(series), dtype=float)

    def _read(self, X: Any) -> Any:
        check_is_fitted(self)
        panel = validate_series(self, X, reset=False)
        fitted_length = getattr(self, "n_features_in_", None)
        # sktime checks lengths within one call, not from fit to predict.
        if panel.length != fitted_length and not self.estimator_.get_tag(
            "capability:unequal_length"
        ):
            raise ValueError(
                f"{type(self.estimator_).__name__} needs series of the length that "
                f"it was fitted on, {fitted_length}. Got the lengths "
                f"{np.unique(panel.lengths).tolist()}."
            )
        return _as_sktime(panel)


def _as_sktime(panel: Panel) -> NDArray[np.float64] | list[pd.DataFrame]:
    """Copy the series, since sktime's compiled code wants writable float64."""
    if panel.length is not None:
        return np.array(panel.series, dtype=np.float64, order="C")
    return [pd.DataFrame(one.T, dtype=np.float64, copy=True) for one in panel.series]
