"""Classifiers that the user's own function builds, by the conventions of scikeras."""

import inspect
import random
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from skts._neural._keras import compiles_with_xla

Shape = tuple[int, ...]

_seeding = threading.Lock()
_LEAST_PROBABILITY = 1e-30  # has a logarithm in single precision


def asks_for(function: Callable[..., Any], name: str) -> bool:
    """Tell whether a function has this parameter, or takes any."""
    parameters = inspect.signature(function).parameters
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    return takes_any or name in parameters


@dataclass(frozen=True)
class CustomModel:
    """A function that builds a model, and what to call it with.

    The dictionaries cannot be hashed, so ``key`` stands for them in caches.
    """

    function: Callable[..., Any]
    arguments: dict[str, Any] = field(compare=False)
    compiling: dict[str, Any] = field(compare=False)  # loss, optimizer__<name>...
    image_shape: Shape  # with the channels last
    n_classes: int
    seed: int
    key: str = ""

    def _compile_kwargs(self, keras: Any) -> dict[str, Any]:
        given = {"optimizer": "adam", "loss": None, "metrics": ["accuracy"]}
        given |= self.compiling
        kwargs = {name: given.pop(name) for name in ("optimizer", "loss", "metrics")}
        for name, value in kwargs.items():
            kwargs[name] = value() if inspect.isclass(value) else value
        # A copy, since an optimizer serves one model and remembers its training.
        optimizer = keras.optimizers.get(kwargs["optimizer"])
        changes = {name.removeprefix("optimizer__"): given[name] for name in given}
        kwargs["optimizer"] = optimizer.from_config(optimizer.get_config() | changes)
        return kwargs

    def build(self, keras: Any) -> Any:
        """Call the function, with every layer that has no seed seeded."""
        arguments = dict(self.arguments)
        if asks_for(self.function, "compile_kwargs"):
            arguments["compile_kwargs"] = self._compile_kwargs(keras)
        try:
            inspect.signature(self.function).bind(**arguments)
        except TypeError as error:
            raise TypeError(
                f"model cannot be called: {error}. Its parameters are set as "
                "model__<name>."
            ) from None
        # Keras draws the missing seeds from the global generators.
        with _seeding:
            python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
            try:
                random.seed(self.seed)
                np.random.seed(self.seed)  # noqa: NPY002
                model = self.function(**arguments)
                if not isinstance(model, keras.Model):
                    raise TypeError(f"model must return a Keras model, not {model!r}.")
                self._check_output(self.probe(keras, model))  # which builds lazy layers
            finally:
                random.setstate(python)
                np.random.set_state(numpy)  # noqa: NPY002
        return model

    def probe(self, keras: Any, model: Any) -> Any:
        """Return the model's output for two images of noise."""
        noise = np.random.default_rng(0).standard_normal((2, *self.image_shape), "f4")
        output = model(self.arrange(np, noise, model))
        if isinstance(output, list | tuple | dict):
            raise ValueError("model must have one output, not a list or a dict.")
        return keras.ops.convert_to_numpy(output)

    def _check_output(self, output: Any) -> None:
        shapes = [(self.n_classes,), *[(1,)] * (self.n_classes == 2)]
        if output.shape[1:] not in shapes:
            raise ValueError(
                f"model gives shape {output.shape[1:]} for an image, but there are "
                f"{self.n_classes} classes. End it with Dense(meta['n_classes_'])."
            )

    def arrange(self, ops: Any, images: Any, model: Any) -> Any:
        """Give channels-last images the axes that the model declares, if it does."""
        wanted = getattr(model, "input_shape", (None,) * 4)[1:]
        *sides, channels = self.image_shape
        for shape in self.image_shape, (channels, *sides):
            pairs = zip(wanted, shape, strict=False)
            if len(wanted) == len(shape) and all(a in (b, None) for a, b in pairs):
                return images
            if _without_ones(wanted) == _without_ones(shape):
                return ops.reshape(images, (-1, *wanted))
            images = ops.transpose(images, (0, 3, 1, 2))
        raise ValueError(
            f"model must have one input of shape {self.image_shape}, which is "
            f"meta['X_shape_'][1:], but has {model.input_shape}."
        )

    def prepare(self, keras: Any) -> tuple[Any, Any, bool]:
        """Return a compiled model, each class's target, and whether it gives logits."""
        model = self.build(keras)
        twin = self.build(keras).trainable_weights
        if set(map(id, twin)) & set(map(id, model.trainable_weights)):
            raise ValueError(
                "model must make its trainable layers anew in each call. Otherwise "
                "each fit, and each fold, would start from what the last one learned."
            )
        output = self.probe(keras, model)
        sums_to_one = output.min() >= 0 and np.allclose(output.sum(axis=1), 1, 1e-3)
        is_sigmoid = _last_activation(model) is keras.activations.sigmoid
        are_logits = not (sums_to_one or is_sigmoid)
        kwargs = self._compile_kwargs(keras)
        if getattr(model, "optimizer", None) is not None:
            self._check_nothing_ignored()
            kwargs["optimizer"] = model.optimizer
        if getattr(model, "loss", None) is None:
            name = "Binary" if output.shape[1] == 1 else "SparseCategorical"
            kind = getattr(keras.losses, f"{name}Crossentropy")
            kwargs["loss"] = kwargs["loss"] or kind(from_logits=are_logits)
            model.compile(**kwargs, jit_compile=compiles_with_xla())
        return model, _encode_targets(keras, model, output.shape[1]), are_logits

    def _check_nothing_ignored(self) -> None:
        is_told = any(asks_for(self.function, x) for x in ("compile_kwargs", "params"))
        if self.compiling and not is_told:
            name = min(self.compiling).removeprefix("optimizer__")
            raise ValueError(
                f"{name} does not reach a model that its function compiles. Leave it "
                f"out, or set the function's own parameter as model__{name}."
            )


def _without_ones(shape: Any) -> list[Any]:
    return [side for side in shape if side != 1]


def _last_activation(layer: Any) -> Any:
    while getattr(layer, "layers", None):
        layer = layer.layers[-1]
    return getattr(layer, "activation", None)


def _encode_targets(keras: Any, model: Any, n_outputs: int) -> Any:
    """Return the target of each class, in the form that the model's loss expects."""
    if n_outputs == 1:
        return np.array([[0], [1]], np.float32)
    (loss,) = keras.tree.flatten(model.loss)
    loss = keras.losses.get(loss)
    name = getattr(loss, "__name__", type(loss).__name__).lower()
    # As in scikeras, a loss of the user's own gets the numbers.
    if "sparse" in name or not loss.__module__.startswith("keras."):
        return np.arange(n_outputs, dtype=np.int32)
    return np.eye(n_outputs, dtype=np.float32)


def build_custom(keras: Any, *, custom: CustomModel, are_logits: bool) -> Any:
    """Wrap the user's model to map channels-last images to a logit for each class."""
    ops, model = keras.ops, custom.build(keras)
    images = keras.Input(custom.image_shape)
    scores = model(custom.arrange(ops, images, model))
    if scores.shape[-1] == 1:
        other = ops.zeros_like(scores) if are_logits else 1 - scores
        scores = ops.concatenate([other, scores], axis=1)
    if not are_logits:
        scores = ops.log(ops.maximum(scores, _LEAST_PROBABILITY))
    return keras.Model(images, scores)
