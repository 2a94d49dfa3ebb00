"""What both networks share: features, the dilated trunk, training and prediction."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from skts._neural import PLACEHOLDER, Network, Optimizer, predict, train
from skts._utils.estimators import COUNT, TRAINING_CONSTRAINTS, draw_seed
from skts._utils.types import Flags, Floats, Integers
from skts.stays._base import BaseStayClassifier
from skts.stays._boxes._moves import Boxes
from skts.stays._reference._steps import (
    Steps,
    linked_runs,
    propose_on_steps,
    split_into_steps,
)
from skts.stays._reference._training_traces import TrainingTrace, draw_training_trace
from skts.stays._traces._events import Events, Rules

_SIDES = (1, 2, 4, 8)  # how many steps are averaged before and after a step
_N_FEATURES = 3 + 3 * len(_SIDES)
_DILATIONS = (1, 2, 4, 8)
_REACH = sum(_DILATIONS)  # how many steps the trunk sees either way
_WINDOW = 128
# In radii: about the noise, a jump between two stays, and as far as any flight.
_FINE_STEP, _LONG_JUMP, _LONG_WAY = 0.25, 3, 30
_MOST_STEPS_AT_ONCE = 2**14
_MOST_DRAWN = 1000


def describe_steps(time: Floats, position: Floats) -> NDArray[np.float32]:
    """Give each step features that no shift, rotation or added axis changes."""
    index = np.arange(len(time))
    sums = np.cumsum(np.vstack([0 * position[:1], position]), axis=0)

    def mean(first: Integers, stop: Integers) -> Floats:
        return (sums[stop] - sums[first]) / (stop - first)[:, None]

    offsets = []
    for side in _SIDES:
        before = mean(np.maximum(index - side, 0), np.maximum(index, 1))
        stop = np.minimum(index + 1 + side, len(time))
        after = mean(np.minimum(index + 1, index[-1]), stop)
        offsets += [position - before, position - after, after - before]
    gaps = np.diff(time, prepend=time[0], append=time[-1])
    sizes = np.vstack([np.linalg.norm(offsets, axis=2), gaps[:-1], gaps[1:]])
    scaled = np.log1p(sizes.clip(max=_LONG_WAY) / _FINE_STEP)
    features = np.vstack([scaled, np.ones(len(time))])
    return features.T.astype(np.float32)


def build_network(keras: Any, *, n_filters: int, n_outputs: int) -> Any:
    """Build gated, dilated, residual convolutions that look both ways in time."""
    layers, ops = keras.layers, keras.ops

    def dense(units: int, activation: str | None = None) -> Any:
        return layers.Dense(units, activation, kernel_initializer=PLACEHOLDER)

    inputs = keras.Input((None, _N_FEATURES))
    hidden = dense(n_filters, "relu")(inputs)
    for dilation in _DILATIONS:
        # As a dense layer on shifted copies: much faster on a CPU than Conv1D.
        padded = layers.ZeroPadding1D(dilation)(hidden)
        taps = [padded[:, : -2 * dilation], hidden, padded[:, 2 * dilation :]]
        signal, gate = ops.split(dense(2 * n_filters)(ops.concatenate(taps, -1)), 2, -1)
        hidden = hidden + dense(n_filters)(ops.tanh(signal) * ops.sigmoid(gate))
    return keras.Model(inputs, dense(n_outputs)(dense(n_filters, "relu")(hidden)))


def as_training_trace(steps: Steps, labels: Flags) -> TrainingTrace:
    """Turn the labels of events into stays among their steps."""
    time, position, bounds = steps
    share = np.add.reduceat(labels[: bounds[-1]], bounds[:-1], dtype=float)
    is_stay = share >= np.diff(bounds) / 2
    # Two labels cannot tell stays that touch apart, but a long jump can.
    is_near = np.linalg.norm(np.diff(position, axis=0), axis=1) < _LONG_JUMP
    return TrainingTrace(
        time, position, linked_runs(is_stay[:-1] & is_stay[1:] & is_near)
    )


def _pad(steps: NDArray[Any]) -> NDArray[Any]:
    return np.pad(steps, [(_REACH, _REACH), (0, 0)])


@dataclass(kw_only=True, repr=False, eq=False)
class BaseNetworkClassifier(BaseStayClassifier):
    """A trunk with a head, for which a subclass gives targets, loss and decoding."""

    _n_outputs: ClassVar[int]
    _loss: ClassVar[staticmethod]

    n_filters: int = 24
    steps: int = 1500
    batch_size: int = 8
    learning_rate: float = 0.005
    random_state: int | np.random.RandomState | None = None
    verbose: bool | int = False

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **BaseStayClassifier._parameter_constraints,
        **TRAINING_CONSTRAINTS,
        "n_filters": [COUNT],
        "steps": [COUNT],
    }

    def _propose(self, events: Events, rules: Rules) -> Boxes:
        return propose_on_steps(events, rules, self._find_spans)

    def _targets(self, spans: Integers, n_steps: int) -> Floats:
        """Return what each step should learn from the true stays."""
        raise NotImplementedError

    def _decode(self, outputs: NDArray[np.float32]) -> Integers:
        """Return the ``(first, stop)`` rows that the outputs stand for."""
        raise NotImplementedError

    def _network(self, n_filters: int) -> Network:
        return Network(build_network, n_filters=n_filters, n_outputs=self._n_outputs)

    def _learn(self, labelled: Iterator[tuple[Events, Flags]]) -> None:
        seed, rules = draw_seed(self.random_state), self._rules()
        rng = np.random.default_rng(seed)
        traces = [
            as_training_trace(steps, is_stay)
            for events, is_stay in labelled
            for steps in split_into_steps(events, rules)
        ] or [draw_training_trace(rng) for _ in range(min(_MOST_DRAWN, self.steps))]
        self.weights_, self.loss_curve_ = train(
            self._network(int(self.n_filters)),
            self._batches(traces, rng),
            steps=self.steps,
            loss=type(self)._loss,
            optimizer=Optimizer(self.learning_rate, decay_steps=self.steps),
            seed=seed,
            verbose=self.verbose,
        )

    def _batches(
        self, traces: list[TrainingTrace], rng: np.random.Generator
    ) -> Iterator[tuple[NDArray[Any], NDArray[Any]]]:
        """Yield random windows of the traces, laid end to end with blanks between."""
        features = np.vstack([_pad(describe_steps(*one[:2])) for one in traces])
        targets = np.vstack([_pad(self._targets(s, len(t))) for t, _, s in traces])
        while True:
            starts = rng.integers(len(features), size=(self.batch_size, 1))
            rows = (starts + np.arange(_WINDOW)) % len(features)
            yield features[rows], targets[rows]

    def _find_spans(self, time: Floats, position: Floats) -> Integers:
        features = _pad(describe_steps(time, position))
        network = self._network(self.weights_[0].shape[1])  # as it was fitted
        outputs = []
        for start in range(0, len(time), _MOST_STEPS_AT_ONCE):
            block = features[None, start : start + _MOST_STEPS_AT_ONCE + 2 * _REACH]
            outputs.append(predict(network, self.weights_, block)[0, _REACH:-_REACH])
        return self._decode(np.concatenate(outputs))
