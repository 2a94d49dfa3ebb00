"""The imaging estimators' features, for any other estimator."""

from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin
from sklearn.utils import Tags

from skts._input.series import Panel, validate_series
from skts._utils.estimators import draw_seed, fit_method
from skts._utils.types import Floats
from skts.features import _weighting
from skts.features._base import BaseImaging


class ImagingFeatures(TransformerMixin, BaseImaging):
    """Describe each series by a row of features, without looking at labels.

    These are the features of :class:`~skts.classification.ImagingClassifier` and
    :class:`~skts.regression.ImagingRegressor`, for use beside covariates, in boosting
    or in clustering. They come in :ref:`parts <imaging_parts>`. Two are what
    pretrained networks see in pictures of the series, a recurrence plot and a
    scalogram. The others need no picture: Rocket-style filters, shapelets, quantiles
    and the series' outline.

    Columns are centred, and scaled so that each part has the same variance and the
    whole row has variance 1, as one standardised covariate has.

    Parameters
    ----------
    n_filter_groups : int, default=256
        The number of groups of Rocket-style filters. Each gives 112 features.
    n_shapelets : int, default=1536
        The number of stretches drawn from the training series. Each gives a distance.
    network_weight : float or "auto", default="auto"
        The pictures' share of the variance. By default all parts have equal shares.
        At 0 no picture is drawn.
    data_format : {"channels_first", "channels_last"}, optional
        The order of the axes of ``X``. By default channels come first, and
        :ref:`input that looks otherwise <input>` is refused.
    n_jobs : int, optional
        The number of threads that compute features: one by default, and all at -1.
    random_state : int or RandomState, optional
        Seeds the filters and the shapelets.
    verbose : bool, default=False
        Whether to show a progress bar.

    Attributes
    ----------
    part_sizes_ : dict of str to int
        The number of columns of each part, in their order.
    n_channels_in_ : int
        The number of channels seen in ``fit``.
    n_features_in_ : int
        The length of the series seen in ``fit``, if they all had the same.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.cluster import KMeans
    >>> from skts.features import ImagingFeatures
    >>> X = np.sin(np.outer([1, 1.1, 3, 3.1], np.linspace(0, 6, 50)))
    >>> features = ImagingFeatures(random_state=0).set_output(transform="pandas")
    >>> table = features.fit_transform(X)
    >>> table.columns[[0, -1]].tolist()
    ['share_0', 'scalogram_447']
    >>> KMeans(2, random_state=0).fit_predict(table).tolist()
    [1, 1, 0, 0]
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw the filters and shapelets, and measure each column's scale.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series, as ``(series, time)`` or ``(series, channels, time)``.
        y : array-like, optional
            Only checked for being left in ``X``, or in another order.

        Returns
        -------
        self : object
            The fitted transformer.
        """
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Fit, and describe the same series.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series, as ``(series, time)`` or ``(series, channels, time)``.
        y : array-like, optional
            Only checked for being left in ``X``, or in another order.

        Returns
        -------
        features : ndarray of shape (series, features)
            As ``transform`` returns them.
        """
        panel, features = self._fit(X, y)
        if len(features) == len(panel):
            return features
        return self._map(self._scaled_features, panel)

    @fit_method
    def _fit(self, X: Any, y: Any) -> tuple[Panel, Floats]:
        """Return the standardised series, and the features of a sample of them."""
        panel = validate_series(self, X, y, reset=True)
        rng = np.random.default_rng(draw_seed(self.random_state))
        panel, sampled = self._fit_tables(panel, rng)
        self.part_sizes_ = widths = self._widths(panel)
        features = self._map(self._features, panel.take(sampled))
        self._columns_ = _weighting.standardize_tables(features, widths)
        reserved = self._network_shares()
        merits = {name: 1.0 for name in widths if name not in reserved}
        shares = _weighting.share_out(merits, reserved)
        _weighting.apply_shares(features, self._columns_, widths, shares)
        return panel, features

    def transform(self, X: Any) -> Floats:
        """Describe each series.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series with the channels seen in ``fit``.

        Returns
        -------
        features : ndarray of shape (series, features)
            As float32. A column that did not vary in ``fit`` is zero, and the others
            are clipped at six standard deviations.
        """
        return self._map(self._scaled_features, self._validate_fitted(X))

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """Name each column by its part and its place in it.

        Parameters
        ----------
        input_features : array-like of str, optional
            Only checked against the names seen in ``fit``.

        Returns
        -------
        names : ndarray of str
            Such as ``scalogram_12``.
        """
        self._check_input_features(input_features)
        sizes = self.part_sizes_.items()
        names = [f"{part}_{place}" for part, size in sizes for place in range(size)]
        return np.array(names, dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags
