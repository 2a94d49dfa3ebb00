"""scikit-learn classifiers and imputers as sktime estimators."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, clone, is_classifier
from sktime.classification.base import BaseClassifier
from sktime.transformations.base import BaseTransformer

from skts._input.series import read_series
from skts._utils.saving import PickledByPublicName
from skts.comparison._jobs import final_step, is_imputer, is_stay_classifier


def to_sktime(estimator: BaseEstimator) -> BaseClassifier | BaseTransformer:
    """Make a classifier or an imputer usable in sktime's pipelines and benchmarks.

    Read more in :ref:`comparing`.

    Parameters
    ----------
    estimator : estimator, Pipeline or search
        One that classifies series or fills station tables. The result fits a
        clone of it.

    Returns
    -------
    ClassifierForSktime or ImputerForSktime
        An unfitted sktime estimator. The parameters of ``estimator`` are reached as
        ``estimator__name``.

    See Also
    --------
    SktimeClassifier, SktimeImputer : The other direction.

    Examples
    --------
    >>> from sktime.transformations.difference import Differencer
    >>> from skts.classification import ImagingClassifier
    >>> from skts.comparison import to_sktime
    >>> type(Differencer() * to_sktime(ImagingClassifier())).__name__
    'ClassifierPipeline'
    """
    if isinstance(estimator, BaseEstimator):
        if is_imputer(estimator):
            return ImputerForSktime(estimator)
        if is_classifier(estimator) and not is_stay_classifier(estimator):
            return ClassifierForSktime(estimator)
    raise TypeError(
        "to_sktime takes a scikit-learn estimator that classifies series or fills "
        f"tables, but got {final_step(estimator)!r}."
    )


class ClassifierForSktime(BaseClassifier, metaclass=PickledByPublicName):
    """The sktime classifier that :func:`to_sktime` returns.

    Parameters
    ----------
    estimator : scikit-learn classifier
        It gets ``(series, time)`` for one channel, ``(series, channels, time)`` for
        several, and a list of arrays if lengths differ.

    Attributes
    ----------
    estimator_ : scikit-learn classifier
        The fitted clone.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> from skts.comparison import ClassifierForSktime
    >>> X = np.array([[[0.0, 1.0]], [[1.0, 0.0]]])
    >>> model = ClassifierForSktime(KNeighborsClassifier(1))
    >>> model.fit(X, np.array([3, 7])).predict(X)
    array([3, 7])
    """

    _tags = {
        "authors": "skts developers",
        "maintainers": "skts developers",
        "X_inner_mtype": ["df-list", "numpy3D", "pd-multiindex"],
        "capability:multivariate": True,
        "capability:unequal_length": True,
        "capability:predict_proba": True,
    }

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator
        super().__init__()

    def _fit(self, X: Any, y: NDArray[Any]) -> None:
        self.estimator_ = clone(self.estimator).fit(self._read(X), y)

    def _predict(self, X: Any) -> NDArray[Any]:
        return self.estimator_.predict(self._read(X))

    def _predict_proba(self, X: Any) -> NDArray[np.float64]:
        if not hasattr(self.estimator_, "predict_proba"):
            return super()._predict_proba(X)
        return self.estimator_.predict_proba(self._read(X))

    def _read(self, X: Any) -> Any:
        panel = read_series(X)
        if panel.length is None:
            return panel.series
        series = np.asarray(panel.series)
        fitted = getattr(self, "estimator_", None)
        # An array must keep the width that it had in fit, and a list need not.
        if panel.length != getattr(fitted, "n_features_in_", panel.length):
            return list(series)
        return series[:, 0] if panel.n_channels == 1 else series

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return the settings under which sktime's checks run."""
        from sklearn.linear_model import LogisticRegression, RidgeClassifier
        from sklearn.pipeline import make_pipeline

        from skts.encoding import RecurrencePlot

        return [
            {"estimator": make_pipeline(RecurrencePlot(4, flatten=True), model)}
            for model in (LogisticRegression(), RidgeClassifier())
        ]


class ImputerForSktime(BaseTransformer, metaclass=PickledByPublicName):
    """The sktime transformer that :func:`to_sktime` returns.

    One model is fitted on all the series of a panel, so it can fill other series.

    Parameters
    ----------
    estimator : scikit-learn imputer
        It gets a DataFrame, indexed by time or by series and time.

    Attributes
    ----------
    estimator_ : scikit-learn imputer
        The fitted clone.

    Examples
    --------
    >>> import pandas as pd
    >>> from sklearn.impute import SimpleImputer
    >>> from skts.comparison import ImputerForSktime
    >>> imputer = ImputerForSktime(SimpleImputer())
    >>> imputer.fit_transform(pd.Series([1.0, None, 3.0])).tolist()
    [1.0, 2.0, 3.0]
    """

    _tags = {
        "authors": "skts developers",
        "maintainers": "skts developers",
        "X_inner_mtype": ["pd.DataFrame", "pd-multiindex", "pd_multiindex_hier"],
        "fit_is_empty": False,
        "transform-returns-same-time-index": True,
        "capability:missing_values": True,
        "capability:missing_values:removes": True,
        "capability:categorical_in_X": False,
        # As for sktime's Imputer: a forecasting pipeline must not put gaps back.
        "capability:inverse_transform": True,
        "skip-inverse-transform": True,
    }

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator
        super().__init__()

    def _fit(self, X: pd.DataFrame, y: Any = None) -> None:
        self.estimator_ = clone(self.estimator).fit(X)

    def _transform(self, X: pd.DataFrame, y: Any = None) -> pd.DataFrame:
        filled = self.estimator_.transform(X)
        if isinstance(filled, pd.DataFrame):
            return filled
        if filled.shape != X.shape:
            raise ValueError(
                f"estimator must keep every row and column, but {self.estimator} "
                f"turned the shape {X.shape} into {filled.shape}."
            )
        return pd.DataFrame(filled, X.index, X.columns)

    @classmethod
    def get_test_params(cls, parameter_set: str = "default") -> list[dict[str, Any]]:
        """Return the settings under which sktime's checks run."""
        from sklearn.impute import SimpleImputer

        return [{"estimator": SimpleImputer(strategy=s)} for s in ("mean", "median")]
