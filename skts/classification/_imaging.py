"""The classifier for series that needs no tuning."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from skts._input.series import Panel, validate_series
from skts._neural import Network, Weights, predict
from skts._utils.estimators import COUNT, Interval, StrOptions, draw_seed, fit_method
from skts._utils.types import Floats, Integers
from skts.classification._base import NetworkClassifier
from skts.classification._calibration import familiarity, fit_familiar, fit_temperature
from skts.classification._explanation import mean_by_class, swap_evidence
from skts.classification._trained import _views
from skts.classification._trained._network import build_view_network, train_on_views
from skts.features import (
    TRAINED_TABLE,
    BaseImagingRidge,
    block_size,
    check_ridge_memory,
    linear_scores,
)

# A trained network's activations are fitted to the labels: a small share says much.
_TRAINED_SHARE = 0.03
# Scores are near 1 or 0, so a class with this one is never predicted.
_EXCLUDED_SCORE = -100


class ImagingClassifier(NetworkClassifier, BaseImagingRidge):
    """Classify series from their pictures and statistics, with no tuning.

    Each channel is drawn as a recurrence plot and a scalogram, and small pretrained
    networks describe those pictures. The other :ref:`parts <imaging_parts>` of the
    features need no picture, and carry most of the accuracy: Rocket-style filters,
    shapelets, quantiles and the series' outline. A ridge weighs each part by how well
    it classifies left-out series. Probabilities are calibrated on left-out scores, and
    fade towards equal for a series unlike any in training.

    Series may have several channels, unequal lengths and any scale. Their level
    and amplitude count as evidence: normalise each series first if they should not.

    Parameters
    ----------
    network : {"pretrained", "trained"}, default="pretrained"
        Whether to use the networks that come with the package, which need no
        TensorFlow, or to train one on recurrence plots and Gramian fields of ``X``,
        which takes many times as long.
    network_weight : float or "auto", default="auto"
        The pictures' share of the variance that the ridge sees. By default pretrained
        networks earn it as the other parts do, and a trained one gets 0.03. At 0 there
        is no network.
    n_filter_groups : int, default=256
        The number of groups of Rocket-style filters. Each gives 112 features.
    n_shapelets : int, default=1536
        The number of stretches drawn from the training series. Each gives a distance.
    class_weight : dict or "balanced", optional
        Factors on the errors of each class's series in the ridge.
    size : int, default=32
        The width of a trained network's pictures.
    filters : sequence of int, default=(32, 48, 64, 128)
        The number of filters in each of a trained network's blocks.
    steps : int or "auto", default="auto"
        The number of batches that it is trained on. By default, 12 passes over the
        data, but from 600 to 6000 steps.
    batch_size : int, default=16
        The number of series in such a step.
    learning_rate : float, default=0.004
        The peak of AdamW's step size in that training.
    data_format : {"channels_first", "channels_last"}, optional
        The order of the axes of ``X``. By default channels come first, and
        :ref:`input that looks otherwise <input>` is refused.
    n_jobs : int, optional
        The number of threads that compute features: one by default, and all at -1.
    random_state : int or RandomState, optional
        Seeds the filters, the shapelets and any training.
    verbose : bool, default=False
        Whether to show progress bars.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, in the order of ``predict_proba``'s columns.
    class_weight_ : ndarray of shape (classes,)
        The factor that ``class_weight`` gave each class.
    part_weights_ : dict of str to float
        The share of the variance given to each part of the features.
    temperature_ : float
        What the ridge's scores are divided by before the softmax.
    weights_ : list of ndarray
        The trained network's weights; empty if none was trained.
    loss_curve_ : ndarray
        Its training loss over each 100 steps; empty likewise.
    n_channels_in_ : int
        The number of channels seen in ``fit``.
    n_features_in_ : int
        The length of the series seen in ``fit``, if they all had the same.

    See Also
    --------
    CNNClassifier : The published network, for images from any encoder.
    skts.features.ImagingFeatures : The features, for other estimators.
    skts.regression.ImagingRegressor : The same method for numeric targets.

    Examples
    --------
    >>> import numpy as np
    >>> from skts.classification import ImagingClassifier
    >>> X = np.sin(np.outer([1, 1.1, 3, 3.1], np.linspace(0, 6, 50)))
    >>> model = ImagingClassifier(random_state=0)
    >>> model.fit(X, ["slow", "slow", "fast", "fast"]).predict(X[1:3])
    array(['slow', 'fast'], dtype='<U4')
    """

    _parameter_constraints = {
        **NetworkClassifier._parameter_constraints,
        **BaseImagingRidge._parameter_constraints,
        "network": [StrOptions({"pretrained", "trained"})],
        "size": [Interval(Integral, 2, 256, closed="both")],
        "steps": [COUNT, StrOptions({"auto"})],
    }

    def __init__(
        self,
        *,
        network: str = "pretrained",
        network_weight: float | str = "auto",
        n_filter_groups: int = 256,
        n_shapelets: int = 1536,
        class_weight: dict[Any, float] | str | None = None,
        size: int = 32,
        filters: tuple[int, ...] = (32, 48, 64, 128),
        steps: int | str = "auto",
        batch_size: int = 16,
        learning_rate: float = 0.004,
        data_format: str | None = None,
        n_jobs: int | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
    ) -> None:
        super().__init__(
            n_filter_groups=n_filter_groups,
            n_shapelets=n_shapelets,
            network_weight=network_weight,
            data_format=data_format,
            n_jobs=n_jobs,
            random_state=random_state,
            verbose=verbose,
        )
        self.network = network
        self.class_weight = class_weight
        self.size = size
        self.filters = filters
        self.steps = steps
        self.batch_size = batch_size
        self.learning_rate = learning_rate

    @fit_method
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit the ridge, and calibrate its probabilities.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series, as ``(series, time)`` or ``(series, channels, time)``.
        y : array-like of shape (series,)
            Their labels.
        sample_weight : array-like of shape (series,), optional
            Factors on the series' errors in the ridge, of which only the ratios
            matter. A series of weight 0 is left out.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        self._check_filters()
        panel = validate_series(self, X, y, reset=True)
        weights = self._read_weights(sample_weight, len(panel))
        codes, self.class_weight_ = self._fit_labels(y, len(panel), weights)
        weights = weights * self.class_weight_[codes]
        if not (kept := np.flatnonzero(weights)).size:
            raise ValueError("class_weight is zero wherever sample_weight is not.")
        codes, weights, n_classes = codes[kept], weights[kept], len(self.classes_)

        rng = np.random.default_rng(draw_seed(self.random_state))
        panel, sampled = self._fit_tables(
            panel.take(kept), rng, pretrained=self.network == "pretrained"
        )
        self._class_means_ = mean_by_class(panel, codes, n_classes, self._usual_length_)
        self.weights_: Weights = []
        self.loss_curve_: Floats = np.empty(0)
        if self.network == "trained" and self.network_weight:
            check_ridge_memory(len(panel), sum(self._widths(panel).values()), n_classes)
            self._fit_network(panel, codes, sampled, rng)

        fit = self._fit_ridge(
            panel,
            lambda rows: (codes[rows, None] == np.arange(n_classes)).astype(float),
            weights,
            strata=codes,
            rng=rng,
        )
        is_absent = np.bincount(codes, minlength=n_classes) == 0
        self._ridge_["intercepts"][is_absent] = _EXCLUDED_SCORE
        codes, weights = codes[fit.rows], weights[fit.rows]
        self._familiar_, fades = fit_familiar(fit.features, codes, rng)
        left_out = fit.left_out * fades[:, None]
        self.temperature_ = fit_temperature(left_out, codes, weights)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return calibrated probabilities.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series with the channels seen in ``fit``.

        Returns
        -------
        proba : ndarray of shape (series, classes)
            The probability of each of ``classes_``. For a series unlike any in
            training, such as a dead sensor's, they are close to equal.
        """
        return softmax(self._map(self._faded_logits, self._validate_fitted(X)), axis=1)

    def decision_function(self, X: Any) -> Floats:
        """Return the logits behind ``predict_proba``.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series with the channels seen in ``fit``.

        Returns
        -------
        scores : ndarray of shape (series, classes) or (series,)
            A score for each of ``classes_``. With two, the log odds of the second.
        """
        logits = self._map(self._faded_logits, self._validate_fitted(X))
        return logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits

    def explain(self, X: Any, *, by_channel: bool = False) -> Floats | list[Floats]:
        """Map the evidence for each series' predicted class back to its steps.

        Stretches of about an eighth of the series are replaced in turn by the mean
        series of the runner-up class. This costs about 34 predictions per series, or
        per channel of each series.

        Parameters
        ----------
        X : array-like, list of arrays or sktime panel
            Series with the channels seen in ``fit``.
        by_channel : bool, default=False
            Whether to replace one channel at a time, rather than all together.

        Returns
        -------
        evidence : ndarray of shape (series, time) or (series, channels, time)
            The log odds against the runner-up that are lost by replacing the
            stretch around each step. Negative values favour the runner-up. Channels
            are in the order that they had in ``fit``. If lengths differ, this is a
            list with an array for each series.
        """
        panel = self._validate_fitted(X)
        n_channels = panel.n_channels
        channel_sets = np.eye(n_channels) if by_channel else np.ones((1, n_channels))

        def logits(swapped: Panel) -> Floats:
            return self._map(
                lambda block: self._logits(self._scaled_features(block)),
                swapped,
                quiet=True,
            )

        evidence = [
            swap_evidence(series, self._class_means_, logits, channel_sets)
            for series in panel.series
        ]
        if not by_channel:
            evidence = [rows[0] for rows in evidence]
        return evidence if panel.length is None else np.array(evidence)

    def _logits(self, features: Floats) -> Floats:
        return linear_scores(features, self._ridge_) / self.temperature_

    def _faded_logits(self, block: Floats) -> Floats:
        features = self._scaled_features(block)
        return self._logits(features) * familiarity(features, self._familiar_)[:, None]

    def _network_shares(self) -> dict[str, float]:
        if not self.weights_:
            return super()._network_shares()
        share = _TRAINED_SHARE if self.network_weight == "auto" else self.network_weight
        return {TRAINED_TABLE: float(share)}

    def _tables(self, block: Floats) -> dict[str, Floats]:
        tables = super()._tables(block)
        if self.weights_:
            signals = (self._signals(block) - self._signal_mean_) / self._signal_scale_
            views = _views.draw_views(signals)
            tables[TRAINED_TABLE] = predict(self._network(), self.weights_, views)
        return tables

    def _signals(self, block: Floats) -> Floats:
        return _views.signals(self._components_ @ block, self._architecture_["size"])

    def _network(self, n_classes: int | None = None) -> Network:
        return Network(
            build_view_network,
            n_images=len(self._components_) * _views.IMAGES_PER_CHANNEL,
            n_classes=n_classes,
            **self._architecture_,
        )

    def _fit_network(
        self, panel: Panel, codes: Integers, sampled: Integers, rng: np.random.Generator
    ) -> None:
        self._architecture_: dict[str, Any] = {
            "size": int(self.size),
            "filters": tuple(map(int, self.filters)),
        }
        signals = panel.map(self._signals, block_size(panel))
        scaling = _views.signal_scaling(signals[sampled])
        self._signal_mean_, self._signal_scale_ = scaling
        signals -= self._signal_mean_
        signals /= self._signal_scale_
        self.weights_, self.loss_curve_ = train_on_views(
            self._network(int(codes.max()) + 1),
            signals,
            codes,
            steps=self.steps,
            batch_size=int(self.batch_size),
            learning_rate=self.learning_rate,
            rng=rng,
            verbose=self.verbose,
        )
