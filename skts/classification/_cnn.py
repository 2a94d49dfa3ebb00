"""A classifier of images, with the published network or the user's own."""

import hashlib
import inspect
import math
from collections.abc import Callable, Iterator
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.utils.validation import check_is_fitted

from skts._input.series import validate_images
from skts._neural import (
    CustomModel,
    Network,
    Optimizer,
    Weights,
    build_custom,
    make_callbacks,
    predict,
    standard_keras,
    train,
    train_by_epoch,
)
from skts._utils.estimators import COUNT, Interval, draw_seed, fit_method
from skts._utils.types import Flags, Floats, Integers
from skts.classification._base import (
    cross_entropy,
    shuffled_batches,
)
from skts.classification._cnn_network import build_cnn, check_cnn_memory, compile_cnn
from skts.classification._routing import RoutingClassifier
from skts.features import LARGEST_SCORE, channel_moments, standardize

_SHARE = Interval(Real, 0, 1, closed="left")
_FRACTION = Interval(Real, 0, 1, closed="neither")
_LAYERS = {
    "kernel_size": int,
    "pool_size": int,
    "dropout": float,
    "dense_units": int,
    "dense_dropout": float,
}
_PREDICTED_PIXELS = 2**18  # in a batch, so that its activations stay in cache


def hold_out(codes: Integers, fraction: float, rng: np.random.Generator) -> Flags:
    """Pick about ``fraction`` of each class, but never a class's last member."""
    held = np.zeros(len(codes), dtype=bool)
    for code in np.unique(codes):
        members = rng.permutation(np.flatnonzero(codes == code))
        count = min(max(round(fraction * len(members)), 1), len(members) - 1)
        held[members[:count]] = True
    return held


class CNNClassifier(RoutingClassifier):
    """Classify images with a small convolutional network.

    Each stage is a convolution, ReLU, max pooling and dropout; a dense layer and a
    softmax follow. Adam minimises the cross-entropy. The defaults are the
    published network. ``model`` puts a network of your own in its place. Each
    channel is standardised as in the training images.

    Images are ``(samples, channels, height, width)`` or ``(samples, height,
    width)``. The rows of 2-D input are images one pixel high, so raw series can
    stand in a search as the baseline for an encoder.

    Parameters
    ----------
    model : callable, optional
        A function that returns a new Keras model, as for scikeras. The model gets
        standardised images, ``(height, width, channels)`` unless its input says
        otherwise, and gives a logit or a probability for each class, or one for
        two classes. If it is not compiled, it gets Adam and the cross-entropy. The
        function may ask for ``meta``, with ``"X_shape_"`` and ``"n_classes_"``, for
        ``compile_kwargs`` and for ``params``. It replaces the next six parameters.
    filters : sequence of int, default=(32, 32)
        The number of filters in each stage.
    kernel_size : int, default=5
        The side of a filter.
    pool_size : int, default=2
        The side of a pooling window.
    dropout : float, default=0.25
        The share of activations dropped after each stage.
    dense_units : int, default=128
        The width of the dense layer.
    dense_dropout : float, default=0.5
        The share of activations dropped after the dense layer.
    epochs : int, default=150
        The number of passes over the training images.
    batch_size : int, default=10
        The number of images in a step.
    learning_rate : float, default=0.001
        The optimizer's step size.
    class_weight : dict or "balanced", optional
        The weight of each class in the loss.
    early_stopping : bool, default=False
        Whether to hold out training images, stop when their loss stops falling,
        and keep the weights at which it was lowest.
    validation_fraction : float, default=0.1
        The share of each class held out. A class's last member never is.
    n_iter_no_change : int, default=20
        The number of epochs without a lower held-out loss that ends training.
    callbacks : Keras callback or its class, or a list or dict of them, optional
        Called as by Keras's ``fit``, which makes training slower. If one monitors
        a ``val_`` figure, ``validation_fraction`` of the images is held out.
    validation_split : float, default=0.0
        A share to hold out in any case, in place of ``validation_fraction``.
    data_format : {"channels_first", "channels_last"}, optional
        The order of the axes of ``X``. By default channels come first, and
        :ref:`input that looks otherwise <input>` is refused.
    random_state : int or RandomState, optional
        Seeds the weights, dropout, the order of images and the held-out split.
    verbose : bool, default=False
        Whether to show a progress bar.
    **routed
        As in scikeras. ``model__<name>``, or a name that is none of the above, goes
        to ``model``. ``loss``, ``metrics``, ``optimizer`` and ``optimizer__<name>``
        compile it. ``callbacks__<name>`` goes to each callback that is a class, and
        ``callbacks__<index or key>__<name>`` to one. All can be searched.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, in the order of ``predict_proba``'s columns.
    weights_ : list of ndarray
        The network's weights.
    loss_curve_ : ndarray of shape (n_iter_,)
        The training loss of each epoch.
    validation_loss_curve_ : ndarray of shape (n_iter_,)
        The held-out loss after each epoch. Only if images were held out.
    history_ : dict of str to list
        Keras's logs of each epoch. Only with ``model``, ``callbacks`` or
        ``validation_split``.
    n_iter_ : int
        The number of epochs run.
    image_shape_ : tuple of int
        ``(channels, height, width)``.
    mean_, scale_ : ndarray of shape (channels,)
        What each channel is standardised with.
    n_features_in_ : int
        The number of columns in ``fit``. Only for 2-D input.

    See Also
    --------
    ImagingClassifier : Takes series, and needs no tuning.

    References
    ----------
    Hatami, Gavet and Debayle (2017), "Classification of time-series images using
    deep convolutional neural networks".

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.pipeline import make_pipeline
    >>> from skts.classification import CNNClassifier
    >>> from skts.encoding import RecurrencePlot
    >>> X = np.sin(np.outer([1, 1.1, 3, 3.1], np.linspace(0, 6, 50)))
    >>> model = make_pipeline(
    ...     RecurrencePlot(16), CNNClassifier(epochs=30, random_state=0)
    ... )
    >>> model.fit(X, ["slow", "slow", "fast", "fast"]).predict(X[1:3])
    array(['slow', 'fast'], dtype='<U4')
    """

    image_shape_: tuple[int, int, int]
    _input_shape_: tuple[int, ...]
    _has_channels_last_: bool

    _parameter_constraints = {
        **RoutingClassifier._parameter_constraints,
        "kernel_size": [COUNT],
        "pool_size": [COUNT],
        "dropout": [_SHARE],
        "dense_units": [COUNT],
        "dense_dropout": [_SHARE],
        "epochs": [COUNT],
        "early_stopping": ["boolean"],
        "validation_fraction": [_FRACTION],
        "validation_split": [_SHARE],
        "model": [callable, None],
        "callbacks": [object],
        "n_iter_no_change": [COUNT],
    }

    def __init__(
        self,
        model: Callable[..., Any] | None = None,
        *,
        filters: tuple[int, ...] = (32, 32),
        kernel_size: int = 5,
        pool_size: int = 2,
        dropout: float = 0.25,
        dense_units: int = 128,
        dense_dropout: float = 0.5,
        epochs: int = 150,
        batch_size: int = 10,
        learning_rate: float = 0.001,
        class_weight: dict[Any, float] | str | None = None,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        n_iter_no_change: int = 20,
        callbacks: Any = None,
        validation_split: float = 0.0,
        data_format: str | None = None,
        random_state: int | np.random.RandomState | None = None,
        verbose: bool = False,
        **routed: Any,
    ) -> None:
        self.model = model
        self.filters = filters
        self.kernel_size = kernel_size
        self.pool_size = pool_size
        self.dropout = dropout
        self.dense_units = dense_units
        self.dense_dropout = dense_dropout
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.class_weight = class_weight
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.n_iter_no_change = n_iter_no_change
        self.callbacks = callbacks
        self.validation_split = validation_split
        self.data_format = data_format
        self.random_state = random_state
        self.verbose = verbose
        self._routed = routed

    @fit_method
    def fit(self, X: Any, y: Any) -> Self:
        """Train the network.

        Parameters
        ----------
        X : array-like with 2, 3 or 4 axes
            The training images.
        y : array-like of shape (samples,)
            Their labels.

        Returns
        -------
        self : object
            The fitted classifier.
        """
        self._check_filters()
        images = validate_images(self, X, reset=True)
        codes, class_weights = self._fit_labels(y, len(images))
        rng = np.random.default_rng(draw_seed(self.random_state))
        self._check_routing(replaced=["filters", *_LAYERS])
        if self.model is None:
            self._settings_ = self._published_settings()
            check_cnn_memory(self._settings_, int(min(self.batch_size, len(codes))))

        routed, callbacks = self._routed_to("callbacks"), []
        if self.callbacks is not None or routed:
            with standard_keras() as keras:
                callbacks = make_callbacks(keras, self.callbacks, routed)
        held = self._hold_out(codes, callbacks, rng)
        self.mean_, self.scale_ = channel_moments(images, np.flatnonzero(~held))
        pixels = standardize(images, self.mean_, self.scale_)
        if self.model is None and not callbacks and not self.validation_split:
            self._train_published(pixels, np.diag(class_weights), codes, held, rng)
        else:
            with standard_keras() as keras:
                self._train_by_epoch(
                    keras, pixels, class_weights, codes, held, callbacks, rng
                )
        self.n_iter_ = len(self.loss_curve_)
        return self

    def _is_set(self, name: str) -> bool:
        default = inspect.signature(CNNClassifier).parameters[name].default
        return not np.array_equal(getattr(self, name), default)

    def _published_settings(self) -> dict[str, Any]:
        channels, height, width = self.image_shape_
        return {
            "image_shape": (height, width, channels),
            "n_classes": len(self.classes_),
            "filters": tuple(map(int, self.filters)),
            **{name: kind(getattr(self, name)) for name, kind in _LAYERS.items()},
        }

    def _hold_out(
        self, codes: Integers, callbacks: list[Any], rng: np.random.Generator
    ) -> Flags:
        monitors = [str(getattr(callback, "monitor", "")) for callback in callbacks]
        is_needed = self.early_stopping or any(m.startswith("val_") for m in monitors)
        if not (is_needed or self.validation_split):
            return np.zeros(len(codes), dtype=bool)
        held = hold_out(codes, self.validation_split or self.validation_fraction, rng)
        if not held.any():
            raise ValueError(
                "early_stopping and validation need a class with two members."
            )
        return held

    def _train_published(
        self,
        pixels: Floats,
        targets: Floats,
        codes: Integers,
        held: Flags,
        rng: np.random.Generator,
    ) -> None:
        """Train on one stream of batches, which is faster than epoch by epoch."""
        batches, epoch = self._batches(held, rng)
        validation_losses: list[float] = []

        def has_stalled(weights: Weights) -> bool:
            log_proba = log_softmax(self._logits(weights, pixels[held]), axis=1)
            validation_losses.append(-(targets[codes[held]] * log_proba).sum(1).mean())
            since_best = len(validation_losses) - 1 - np.argmin(validation_losses)
            if since_best == 0:
                self.weights_ = weights
            return bool(since_best >= self.n_iter_no_change)

        last_weights, self.loss_curve_ = train(
            self._network(),
            ((pixels[batch], targets[codes[batch]]) for batch in batches),
            steps=int(self.epochs) * epoch,
            loss=cross_entropy,
            optimizer=Optimizer(self.learning_rate),
            seed=int(rng.integers(2**31)),
            verbose=self.verbose,
            description=type(self).__name__,
            report_every=epoch,
            should_stop=has_stalled if self.early_stopping else None,
        )
        if self.early_stopping:
            self.validation_loss_curve_ = np.array(validation_losses)
        else:
            self.weights_ = last_weights

    def _train_by_epoch(
        self,
        keras: Any,
        pixels: Floats,
        class_weights: Floats,
        codes: Integers,
        held: Flags,
        callbacks: list[Any],
        rng: np.random.Generator,
    ) -> None:
        batches, epoch = self._batches(held, rng)
        seed = int(rng.integers(2**31))
        if self.model is None:
            model = compile_cnn(keras, self._network(), self.learning_rate, seed)
            targets = np.arange(len(self.classes_), dtype=np.int32)
        else:
            self._settings_ = self._custom_settings(pixels.shape, seed)
            custom = CustomModel(**self._settings_)
            model, targets, self._are_logits_ = custom.prepare(keras)
            pixels = custom.arrange(np, pixels, model)
        if self.early_stopping:
            stop = keras.callbacks.EarlyStopping(
                patience=self.n_iter_no_change, restore_best_weights=True
            )
            callbacks = [*callbacks, stop]

        def take(rows: Any) -> tuple[Floats, Any, Floats]:
            weights = class_weights[codes[rows]].astype(np.float32)
            return pixels[rows], targets[codes[rows]], weights

        self.history_ = train_by_epoch(
            keras,
            model,
            (take(batch) for batch in batches),
            epochs=int(self.epochs),
            steps_per_epoch=epoch,
            validation=take(held) if held.any() else None,
            callbacks=callbacks,
            verbose=self.verbose,
            description=type(self).__name__,
        )
        self.weights_ = model.get_weights()
        self.loss_curve_ = np.array(self.history_["loss"])
        if held.any():
            self.validation_loss_curve_ = np.array(self.history_["val_loss"])
        if self.model is not None:
            digest = hashlib.sha256(b"".join(w.tobytes() for w in self.weights_))
            self._settings_["key"] = digest.hexdigest()

    def _batches(
        self, held: Flags, rng: np.random.Generator
    ) -> tuple[Iterator[Integers], int]:
        """Return endless batches of the training rows, and how many make an epoch."""
        rows = np.flatnonzero(~held)
        batch_size = int(min(self.batch_size, len(rows)))
        per_epoch = math.ceil(len(rows) / batch_size)
        return shuffled_batches(rows, batch_size, rng), per_epoch

    def predict_proba(self, X: Any) -> Floats:
        """Return the network's softmax.

        Parameters
        ----------
        X : array-like with 2, 3 or 4 axes
            Images of the shape seen in ``fit``.

        Returns
        -------
        proba : ndarray of shape (samples, classes)
            The probability of each of ``classes_``.
        """
        check_is_fitted(self)
        images = validate_images(self, X, reset=False)
        pixels = standardize(images, self.mean_, self.scale_)
        return softmax(self._logits(self.weights_, pixels), axis=1)

    def to_keras(self) -> Any:
        """Return the fitted network as a new Keras model, to save, export or inspect.

        Returns
        -------
        model : keras.Model
            Maps images, shaped as in ``fit`` and not scaled, to the probability of
            each of ``classes_``. Its last layer but one is the network itself.
        """
        check_is_fitted(self)
        with standard_keras() as keras:
            ops, network = keras.ops, self._network().build()
            network.set_weights(self.weights_)
            x = images = keras.Input(self._input_shape_)
            if not self._has_channels_last_:
                x = ops.transpose(
                    ops.reshape(x, (-1, *self.image_shape_)), (0, 2, 3, 1)
                )
            x = (x - self.mean_.astype(np.float32)) / self.scale_.astype(np.float32)
            logits = network(ops.clip(x, -LARGEST_SCORE, LARGEST_SCORE))
            return keras.Model(images, keras.layers.Softmax()(logits))

    def _network(self) -> Network:
        if "function" not in self._settings_:
            return Network(build_cnn, **self._settings_)
        custom = CustomModel(**self._settings_)
        return Network(build_custom, custom=custom, are_logits=self._are_logits_)

    def _logits(self, weights: Weights, pixels: Floats) -> Floats:
        batch_size = max(_PREDICTED_PIXELS // pixels[0].size, 1)
        logits = predict(self._network(), weights, pixels, batch_size=batch_size)
        return logits.astype(np.float64)
