"""The draft's network, and the walk forward that feeds it its own forecasts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skts._neural import Seeds, Weights
from skts.imputation._neighbours import carry_forward, rows_since_reading

Channels = NDArray[np.float32]

# Small changes in a slow channel would vanish in a min-max scale, so the sigmoid
# gives the change from the last row: 0 is a fall by this much, and 1 a rise.
_LARGEST_CHANGE = 2.0
_BLOCK_ROWS = 4096


def build(
    keras: Any,
    seeds: Seeds,
    *,
    lookback: int,
    n_inputs: int,
    n_outputs: int,
    units: int,
    activation: str,
    dropout: float,
) -> Any:
    """Stack an LSTM, dropout and a dense layer, whose sigmoid is in ``change``."""
    layers = keras.layers
    lstm = layers.LSTM(
        units,
        activation=activation,
        kernel_initializer=seeds.glorot(),
        recurrent_initializer=seeds.orthogonal(),
        seed=seeds(),
    )
    windows = keras.Input((lookback, n_inputs))
    state = layers.Dropout(dropout, seed=seeds())(lstm(windows))
    return keras.Model(
        windows, layers.Dense(n_outputs, kernel_initializer="zeros")(state)
    )


def change(ops: Any, outputs: Any, usual_change: Any) -> Any:
    """Apply the centred sigmoid, with a slope that suits each channel."""
    return _LARGEST_CHANGE * ops.tanh(outputs * usual_change / _LARGEST_CHANGE)


def loss(ops: Any, targets: Any, outputs: Any) -> Any:
    """Return the squared error of the changes that were observed."""
    true_change, weight, usual_change = ops.unstack(targets, axis=-1)
    return weight * ops.square(change(ops, outputs, usual_change) - true_change)


def context(values: Channels, extras: Channels, usual_change: Channels) -> Channels:
    """Return the inputs that no forecast alters: changes, gaps and ``extras``."""
    changes = np.diff(values, axis=0, prepend=values[:1]) / usual_change
    return np.hstack([np.arcsinh(np.nan_to_num(changes)), np.isnan(values), extras])


def held(values: Channels, start: Channels) -> Channels:
    """Carry readings forward, from ``start`` before the first."""
    last = carry_forward(values)
    return np.where(np.isnan(last), start, last)


def level_inputs(levels: Channels, start: Channels) -> Channels:
    """Centre min-max levels, and bound those far outside the range seen in fit."""
    return 4 * np.tanh(levels - start)


def lesson(
    truth: Channels,
    shown: Channels,
    levels: Channels,
    extras: Channels,
    model: dict[str, Any],
) -> tuple[Channels, Channels]:
    """Return each row's inputs, and the targets of a window that ends on it."""
    horizon, usual, targets = model["horizon"], model["usual_change"], model["targets"]
    inputs = np.hstack(
        [level_inputs(levels, model["start"]), context(shown, extras, usual)]
    )
    ahead = np.full_like(truth, np.nan)
    ahead[:-horizon] = truth[horizon:]
    true_change = ahead - levels
    # Errors grow through a gap, and must not drown out those of ordinary rows.
    variance = np.minimum(usual**2 * (1 + rows_since_reading(shown)), 0.1 + usual**2)
    weight = ~np.isnan(true_change) / variance
    stacked = np.broadcast_arrays(np.nan_to_num(true_change), weight, usual)
    return inputs, np.stack(stacked, axis=-1, dtype=np.float32)[:, targets]


def walk(
    weights: Weights, values: Channels, extras: Channels, model: dict[str, Any]
) -> Channels:
    """Forecast each row in turn, putting forecasts in place of missing readings.

    A row belongs to ``lookback`` windows. They all advance together as one batch,
    and on each row the oldest gives its forecast and starts afresh. Keras would
    need a call for each row, so the LSTM's equations are run here.
    """
    kernel, recurrent, bias, dense, offset = weights
    horizon, lookback, targets = model["horizon"], model["lookback"], model["targets"]
    start, usual = model["start"], model["usual_change"]
    units, n_channels = len(recurrent), values.shape[1]
    # Every gate takes one call to tanh, as sigmoid(x) = (1 + tanh(x / 2)) / 2.
    is_tanh = model["activation"] == "tanh"
    half = np.repeat(np.float32([0.5, 0.5, 1 if is_tanh else 0.5, 0.5]), units)
    shift = 1 - half
    on_levels, on_context = np.split(kernel * half, [n_channels])
    recurrent = recurrent * half

    levels = held(values, start)
    forecasts = np.full((len(values) + horizon, n_channels), start)
    fed_back = np.isnan(values) & np.isin(np.arange(n_channels), targets)
    lowest = np.minimum(np.minimum.accumulate(levels), model["lowest"])
    highest = np.maximum(np.maximum.accumulate(levels), 1)
    usual_for_targets = usual[targets]
    state, memory = np.zeros((2, lookback, units), dtype=np.float32)
    gates = np.empty((lookback, 4 * units), dtype=np.float32)
    entering, forgetting, candidate, leaving = np.split(gates, 4, axis=1)
    drives = _drives(context(values, extras, usual), on_context, bias * half, lookback)
    for row, drive in enumerate(drives, start=1 - lookback):
        if row >= 0:
            bounded = np.minimum(np.maximum(forecasts[row], lowest[row]), highest[row])
            level = np.where(fed_back[row], bounded, levels[row])
            drive = drive + level_inputs(level, start) @ on_levels
        np.matmul(state, recurrent, out=gates)
        gates += drive
        np.tanh(gates, out=gates)
        gates *= half
        gates += shift
        memory *= forgetting
        memory += entering * candidate
        squashed = np.tanh(memory) if is_tanh else 0.5 + 0.5 * np.tanh(0.5 * memory)
        np.multiply(leaving, squashed, out=state)
        oldest = row % lookback
        if row >= 0:
            outputs = state[oldest] @ dense + offset
            level[targets] += change(np, outputs, usual_for_targets)
            forecasts[row + horizon] = level
        state[oldest] = memory[oldest] = 0
    return forecasts[: len(values)]


def _drives(
    inputs: Channels, kernel: Channels, bias: Channels, lookback: int
) -> Iterator[Channels]:
    """Yield each row's share of the gates, after the zeros that pad the first window."""
    yield from [bias] * (lookback - 1)
    for start in range(0, len(inputs), _BLOCK_ROWS):
        yield from inputs[start : start + _BLOCK_ROWS] @ kernel + bias
