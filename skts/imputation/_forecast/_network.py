"""The forecasting network: its layers, its inputs and its loss."""

from typing import Any

import numpy as np

from skts._neural import PLACEHOLDER, Weights
from skts._utils.jit import compile_cached
from skts.imputation._scaling import Channels

INPUTS_PER_CHANNEL = 4
# Small changes in a slow channel would vanish in a min-max scale, so the sigmoid
# gives the change from the last reading: 0 is a fall by this much, and 1 a rise.
# Adding it to the last forecast instead would pile up errors through a gap.
LARGEST_CHANGE = 2.0
# The dense layer starts at zero and has far to go, so it learns this much faster. A
# higher rate for the LSTM too would let one changed reading alter the whole network.
OUTPUT_GAIN = 8.0
# The size of recent changes forgets over about six rows. Squares are in usual changes.
_MEMORY = 0.85
_LEAST_SQUARE, _SQUARE_IN_A_GAP, _LARGEST_SQUARE = 0.003, 2.0, 25.0
NO_READING = 24  # the age, in rows, from which a reading says no more than none
_ROUNDING = 0.1  # of the size of recent changes; smooths the corner of the loss
_DROPOUT_SEED = 289681278  # arbitrary; each fit mixes its own seed in


def build(
    keras: Any,
    *,
    lookback: int,
    n_inputs: int,
    n_outputs: int,
    units: int,
    activation: str,
    dropout: float,
) -> Any:
    """Stack an LSTM, dropout and a dense layer, whose sigmoid is in ``loss``."""
    layers = keras.layers
    lstm = layers.LSTM(
        units,
        activation=activation,
        kernel_initializer=PLACEHOLDER,
        recurrent_initializer=PLACEHOLDER,
        seed=0,
    )
    windows = keras.Input((lookback, n_inputs))
    state = layers.Dropout(dropout, seed=_DROPOUT_SEED)(lstm(windows))
    return keras.Model(
        windows, layers.Dense(n_outputs, kernel_initializer="zeros")(state)
    )


def loss(ops: Any, targets: Any, outputs: Any) -> Any:
    """Return the absolute error of the changes that were observed.

    Its best forecast is the median, which for rain is dry. A squared error would
    give the mean, a steady drizzle, and lose to carrying forward.
    """
    true_change, weight, size = ops.unstack(targets, axis=-1)
    change = OUTPUT_GAIN * outputs * size
    error = LARGEST_CHANGE * ops.tanh(change / LARGEST_CHANGE) - true_change
    rounded = ops.sqrt(ops.square(error / size) + _ROUNDING**2) - _ROUNDING
    return weight * rounded


@compile_cached
def describe(
    inputs: Channels,
    squares: Channels,
    moments: Channels,
    channel: int,
    level: float,
    change: float,
    age: int,
) -> float:
    """Write a channel's inputs for one row; return the size of change to expect.

    ``change`` is since the row before, and ``age`` counts rows since a reading.
    ``squares``, the running mean of squared changes, is brought up to date.
    """
    mean, deviation, usual = moments[:, channel]
    change, age = change / usual, min(age, NO_READING)
    # Rain stays at zero for days, and then jumps. In a gap, anything may happen.
    square = _SQUARE_IN_A_GAP if np.isnan(change) else min(change**2, _LARGEST_SQUARE)
    squares[channel] += (1 - _MEMORY) * (square - squares[channel])
    recent, n = np.sqrt(squares[channel] + _LEAST_SQUARE), len(squares)
    inputs[channel] = np.arcsinh((level - mean) / deviation)
    inputs[n + channel] = 0 if np.isnan(change) else np.arcsinh(change / recent)
    inputs[2 * n + channel] = np.log(recent) / 2
    inputs[3 * n + channel] = np.log1p(age)
    return recent * usual * np.sqrt(1 + age)


class RunningLSTM:
    """The trained network, fed one row at a time.

    A row belongs to ``lookback`` windows. They all advance together as one batch,
    and on each row the oldest gives its output and starts afresh. Keras would need
    a call for each row, so the LSTM's equations are run here.
    """

    def __init__(self, weights: Weights, lookback: int, activation: str) -> None:
        kernel, recurrent, bias, self._dense, self._offset = weights
        units, self._is_tanh = len(recurrent), activation == "tanh"
        # Every gate takes one call to tanh, as sigmoid(x) = (1 + tanh(x / 2)) / 2.
        half = np.repeat(
            np.array([0.5, 0.5, 1 if self._is_tanh else 0.5, 0.5], "f4"), units
        )
        self._kernel, self._recurrent, self._bias = (
            kernel * half,
            recurrent * half,
            bias * half,
        )
        self._half = np.tile(half, (lookback, 1))
        self._shift = 1 - self._half
        self._state, self._memory = np.zeros((2, lookback, units), dtype=np.float32)
        self._gates = np.empty_like(self._half)
        self._parts, self._oldest = np.split(self._gates, 4, axis=1), 0
        for _ in range(lookback - 1):  # zeros pad the first windows
            self.advance(np.zeros(len(kernel), dtype=np.float32))

    def advance(self, inputs: Channels) -> Channels:
        """Return the outputs for the window that ends with this row."""
        state, memory, gates = self._state, self._memory, self._gates
        entering, forgetting, candidate, leaving = self._parts
        np.matmul(state, self._recurrent, out=gates)
        gates += inputs @ self._kernel + self._bias
        np.tanh(gates, out=gates)
        gates *= self._half
        gates += self._shift
        memory *= forgetting
        memory += entering * candidate
        squashed = np.tanh(memory) if self._is_tanh else (1 + np.tanh(memory / 2)) / 2
        np.multiply(leaving, squashed, out=state)
        oldest = self._oldest = (self._oldest + 1) % len(state)
        outputs = state[oldest] @ self._dense + self._offset
        state[oldest] = memory[oldest] = 0
        return outputs
