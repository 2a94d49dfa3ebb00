"""Training a network on one long stream of batches."""

import functools
import itertools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skts._neural._dropout import use_portable_dropout
from skts._neural._keras import compiles_with_xla, load_keras, standard_keras
from skts._neural._network import Network, Weights, reseed
from skts._neural._optimizer import Optimizer
from skts._neural._scikeras import fit_chunks
from skts._utils.memory import check_memory
from skts._utils.progress import progress_bar

Batch = tuple[NDArray[Any], NDArray[Any]]
Loss = Callable[[Any, Any, Any], Any]

# Each call to Keras's fit has a fixed cost, so it gets many batches at once.
_CHUNK_BYTES = 2**27
_MOST_STEPS_PER_EXECUTION = 100


class _Trainer:
    """A compiled model, reused because tracing is slow and never freed."""

    def __init__(
        self,
        network: Network,
        optimizer: Optimizer,
        loss: Loss,
        target_shape: tuple[int, ...],
        steps_per_execution: int,
    ) -> None:
        ops = load_keras().ops

        def loss_of_flat_targets(targets: Any, outputs: Any) -> Any:
            return loss(ops, ops.reshape(targets, (-1, *target_shape)), outputs)

        self.lock = threading.Lock()
        self.model = network.build()
        use_portable_dropout(self.model)
        self.model.compile(
            optimizer=optimizer.build(),
            loss=loss_of_flat_targets,
            steps_per_execution=steps_per_execution,
            jit_compile=compiles_with_xla(),
        )
        self.model.optimizer.build(self.model.trainable_variables)
        variables = [*self.model.variables, *self.model.optimizer.variables]
        self._start = [(variable, variable.numpy()) for variable in variables]

    def restart(self, seed: int) -> None:
        """Put weights, dropout's generators and the optimizer as in a new model."""
        for variable, value in self._start:
            variable.assign(value)
        reseed(self.model, seed)


_trainer = functools.lru_cache(maxsize=16)(_Trainer)


def train(
    network: Network,
    batches: Iterator[Batch],
    *,
    steps: int,
    loss: Loss,
    optimizer: Optimizer,
    seed: int,
    verbose: bool | int = False,
    description: str = "Training",
    report_every: int = _MOST_STEPS_PER_EXECUTION,
    should_stop: Callable[[Weights], bool] | None = None,
) -> tuple[Weights, NDArray[np.float64]]:
    """Train a new model, and return its weights and its loss curve.

    Parameters
    ----------
    network : Network
        What to train.
    batches : iterator of (inputs, targets)
        At least ``steps`` batches of finite values, all of the same shape.
    steps : int
        How many batches to train on.
    loss : callable
        A module-level function ``loss(keras.ops, targets, outputs)``, whose
        result is averaged. Masks and weights travel in the targets.
    optimizer : Optimizer
        How to update the weights.
    seed : int
        Seeds the initial weights and dropout.
    verbose : bool, default=False
        Whether to show a progress bar.
    description : str, default="Training"
        The bar's label.
    report_every : int, default=100
        The number of steps that each point of the loss curve averages.
    should_stop : callable, optional
        Called with the weights at each point of the curve.
    """
    first = next(batches)
    batch_bytes = 4 * (first[0].size + first[1].size)
    steps_that_fit = max(_CHUNK_BYTES // batch_bytes, 1)
    stride = min(report_every, _MOST_STEPS_PER_EXECUTION, steps_that_fit)
    chunk_steps = steps_that_fit // stride * stride
    check_memory(
        3 * batch_bytes * min(chunk_steps, steps),  # TensorFlow copies a chunk twice
        "Feeding the network",
        "Free some memory, or train on less data.",
    )
    target_shape = first[1].shape[1:]
    losses: list[float] = []

    def record(last_step_in_chunk: int, logs: dict[str, float]) -> None:
        if not np.isfinite(logs["loss"]):
            raise _divergence(optimizer)
        before = len(losses)
        taken = min(stride, steps - before)
        losses.extend([logs["loss"]] * taken)
        model = callback.model  # on JAX, asking for it fetches the weights
        model.reset_metrics()
        bar.set_postfix(loss=logs["loss"], refresh=False)
        bar.update(taken)
        if should_stop and len(losses) // report_every > before // report_every:
            model.stop_training = should_stop(model.get_weights())

    with (
        standard_keras() as keras,
        (trainer := _trainer(network, optimizer, loss, target_shape, stride)).lock,
        progress_bar(steps, description, verbose) as bar,
    ):
        trainer.restart(seed)
        callback = keras.callbacks.LambdaCallback(on_train_batch_end=record)
        fit_chunks(
            trainer.model,
            _chunks(first, batches, steps, chunk_steps),
            batch_size=len(first[0]),
            callback=callback,
        )
        weights = trainer.model.get_weights()
    if not all(np.isfinite(array).all() for array in weights):
        raise _divergence(optimizer)
    periods = np.split(losses, range(report_every, len(losses), report_every))
    return weights, np.array([period.mean() for period in periods])


def _chunks(
    first: Batch, rest: Iterator[Batch], steps: int, chunk_steps: int
) -> Iterator[Batch]:
    """Join batches into chunks, in one buffer that each chunk overwrites."""
    X, y = (np.empty((min(chunk_steps, steps), *a.shape), np.float32) for a in first)
    batches = itertools.chain([first], rest)
    for start in range(0, steps, chunk_steps):
        count = min(chunk_steps, steps - start)
        for step in range(count):
            X[step], y[step] = next(batches)
        rows = count * X.shape[1]
        yield X[:count].reshape(rows, *X.shape[2:]), y[:count].reshape(rows, -1)


def _divergence(optimizer: Optimizer) -> FloatingPointError:
    return FloatingPointError(
        "Training diverged: the loss or the weights became NaN or infinite. "
        f"Lower learning_rate, which is {optimizer.learning_rate}."
    )
