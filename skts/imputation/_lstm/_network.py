"""The bidirectional network that corrects the linear fill, and what it is shown."""

from typing import Any

import numpy as np

from skts._neural import PLACEHOLDER, Network, Weights, predict
from skts.imputation._autoregressive._draft import EXTENT, MEMORY, Draft
from skts.imputation._scaling import Channels

# On a CPU an LSTM's time goes into its steps, so each step takes several rows.
ROWS_PER_STEP = 4
N_FEATURES, _N_DIRECTIONS = 12, 6
_CELL_UNITS = 16
_TAIL = 0.05
_OVERLAP = 4
_DROPOUT_SEED = 188191822  # arbitrary; each fit mixes its own seed in


def describe_cells(draft: Draft, fill: Channels, widths: Channels) -> Channels:
    """Return features of shape (rows, channels + 1, 12), the calendar's last.

    The first six are the directions in which the network may move the linear
    ``fill``. They are zero at a reading.
    """
    seen, depth = ~np.isnan(draft.values), draft.depth
    change = np.diff(fill, axis=0, prepend=fill[:1], append=fill[-1:])
    relative_change = 0.7 * np.arcsinh(change / draft.noise)

    features = np.zeros((len(fill), fill.shape[1] + 1, N_FEATURES), np.float32)
    features[:, -1, : draft.waves.shape[1]] = draft.waves
    for i, feature in enumerate(
        [
            draft.size,
            np.clip(draft.line - fill, -EXTENT, EXTENT) * np.exp(-depth / MEMORY),
            np.clip(change[1:] - change[:-1], -EXTENT, EXTENT) * ~seen,
            np.minimum(widths.mean(axis=0), EXTENT),
            draft.terms[2],
            np.clip(draft.fill - fill, -EXTENT, EXTENT),
            np.clip(fill, -6, 6),
            seen,
            np.log1p(np.minimum(depth, 4 * MEMORY)) / 2,
            relative_change[:-1],
            relative_change[1:],
            draft.residual,
        ]
    ):
        features[:, :-1, i] = feature
    return features


def build(
    keras: Any,
    *,
    window: int,
    n_channels: int,
    units: int,
    dropout: float,
) -> Any:
    """Map features to each cell's correction, and its widths below and above."""
    layers, ops = keras.layers, keras.ops

    def dense(width: int, activation: str | None = None) -> Any:
        return layers.Dense(width, activation, kernel_initializer=PLACEHOLDER)

    def lstm(backwards: bool) -> Any:
        return layers.LSTM(
            units,
            return_sequences=True,
            go_backwards=backwards,
            kernel_initializer=PLACEHOLDER,
            recurrent_initializer=PLACEHOLDER,
            seed=0,
        )

    # Dense layers get matrices: on more axes, TensorFlow is slower.
    features = keras.Input((window, n_channels + 1, N_FEATURES))
    rows = ops.reshape(features, (-1, (n_channels + 1) * N_FEATURES))
    rows = dense(3 * units // 2, "relu")(rows)
    steps = ops.reshape(rows, (-1, ROWS_PER_STEP * rows.shape[1]))
    steps = dense(2 * units, "relu")(steps)
    steps = ops.reshape(steps, (-1, window // ROWS_PER_STEP, 2 * units))
    steps += layers.Bidirectional(lstm(False), backward_layer=lstm(True))(steps)
    steps = layers.Dropout(dropout, seed=_DROPOUT_SEED)(steps)
    steps = ops.reshape(steps, (-1, 2 * units))
    context = ops.reshape(dense(ROWS_PER_STEP * 2 * units)(steps), (-1, 2 * units))
    context = ops.relu(context + dense(2 * units)(rows))
    # The product lets the weather decide how much one channel says of another.
    context = dense(2 * units, "silu")(context) * dense(2 * units)(rows)

    # From here all channels share weights, and so learn from each other's gaps.
    own = ops.reshape(features[:, :, :-1], (-1, N_FEATURES))
    cells = ops.reshape(dense(n_channels * _CELL_UNITS)(context), (-1, _CELL_UNITS))
    cells = dense(_CELL_UNITS, "relu")(ops.relu(cells + dense(_CELL_UNITS)(own)))
    gates = layers.Dense(_N_DIRECTIONS, kernel_initializer="zeros")(cells)
    correction = ops.sum(gates * own[:, :_N_DIRECTIONS], axis=-1, keepdims=True)
    widths = layers.Dense(2, "softplus", kernel_initializer="zeros")(cells)
    outputs = ops.concatenate([correction, widths], axis=-1)
    return keras.Model(features, ops.reshape(outputs, (-1, window, n_channels, 3)))


def loss(ops: Any, targets: Any, outputs: Any) -> Any:
    """Add the fill's absolute error to the pinball loss of its 5% and 95% bounds."""
    residual, weight, resting, low, high = ops.unstack(targets, axis=-1)
    correction, below, above = ops.unstack(outputs, axis=-1)
    error = residual - correction
    miss = ops.stop_gradient(error)
    below, above = below * low, above * high
    pinball = _TAIL * (below + above) + ops.relu(-miss - below) + ops.relu(miss - above)
    # Fills are clipped, so passing a limit that the reading rests on is no error.
    error = ops.where(error * resting < 0, 0.0, error)
    return weight * (ops.abs(error) + pinball)


def run(network: Network, weights: Weights, features: Channels) -> Channels:
    """Average the outputs of overlapping windows, weighing their middles most."""
    n_rows, window = len(features), dict(network.settings)["window"]
    assert isinstance(window, int)
    padded = np.pad(features, ((window, window), (0, 0), (0, 0)))
    # An odd stride puts each row at different places within an LSTM step.
    starts = np.arange(window // 2, n_rows + window // 2 + 1, window // _OVERLAP | 1)
    rows = starts[:, None] + np.arange(window)
    rows = rows[padded[:, :-1, 0].sum(axis=1)[rows].any(axis=1)]
    taper = np.sin(np.pi * (np.arange(window) + 0.5) / window, dtype=np.float32)

    total = np.zeros((len(padded), features.shape[1] - 1, 3), dtype=np.float32)
    share = np.full(len(padded), 1e-9, dtype=np.float32)
    if len(rows):
        outputs = predict(network, weights, padded[rows], batch_size=64)
        for i in range(window):
            total[rows[:, i]] += taper[i] * outputs[:, i]
            share[rows[:, i]] += taper[i]
    total /= share[:, None, None]
    return total[window:-window]
