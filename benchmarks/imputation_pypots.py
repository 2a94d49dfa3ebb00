"""Error of PyPOTS's SAITS and BRITS as their training goes on.

Usage: python benchmarks/imputation_pypots.py STATION.csv SAITS --seconds 500
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from imputation_common import errors, load_station

from skts.imputation import hide_gaps

WINDOW = 48
EPOCHS_PER_ROUND = 5


def build(name: str, n_columns: int) -> Any:
    """Return a peer of the width of our network."""
    import torch
    from pypots.imputation import BRITS, SAITS
    from pypots.optim import Adam

    torch.manual_seed(0)
    np.random.seed(0)  # noqa: NPY002 (PyPOTS draws its masks from it)
    common = {"epochs": EPOCHS_PER_ROUND, "verbose": False, "device": "cpu"}
    if name == "BRITS":
        return BRITS(WINDOW, n_columns, 64, optimizer=Adam(0.005), **common)
    sizes = {"n_layers": 2, "d_model": 64, "n_heads": 4, "d_k": 16, "d_v": 16}
    return SAITS(
        WINDOW,
        n_columns,
        d_ffn=128,
        dropout=0.1,
        optimizer=Adam(0.001),
        **sizes,
        **common,
    )


def windows(
    values: np.ndarray, stride: int, offset: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Return overlapping windows, and the rows in each."""
    last = len(values) - WINDOW
    rows = np.append(np.arange(offset, last, stride), last)[:, None] + np.arange(WINDOW)
    return values[rows], rows


def train_peer(
    name: str, table: pd.DataFrame, budgets: list[float]
) -> Iterator[tuple[pd.DataFrame, float, int]]:
    """Yield the filled table, CPU seconds and epochs as each budget is spent."""
    values = ((table - table.mean()) / table.std()).to_numpy(dtype=np.float32)
    model = build(name, table.shape[1])
    rng = np.random.default_rng(0)
    spent, epochs = 0.0, 0
    for budget in budgets:
        while spent < budget:
            start = time.process_time()
            model.fit({"X": windows(values, WINDOW, rng.integers(WINDOW))[0]})
            spent += time.process_time() - start
            epochs += EPOCHS_PER_ROUND
        stacked, rows = windows(values, WINDOW // 4)
        total = np.zeros(values.shape)
        np.add.at(total, rows, model.impute({"X": stacked}))
        fills = total / np.bincount(rows.ravel())[:, None]
        fills = pd.DataFrame(fills, table.index, table.columns)
        yield table.fillna(fills * table.std() + table.mean()), spent, epochs


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("station", type=Path)
    parser.add_argument("peer", choices=["SAITS", "BRITS"])
    parser.add_argument("--seconds", type=float, default=500)
    args = parser.parse_args()

    truth = load_station(args.station)
    table, hidden = hide_gaps(truth, random_state=0)
    budgets = list(np.linspace(0, args.seconds, 9)[1:])
    for filled, seconds, epochs in train_peer(args.peer, table, budgets):
        scores = errors(truth, filled, hidden)
        shown = "  ".join(f"{name} {error:.3f}" for name, error in scores.items())
        print(f"{args.peer} {epochs} epochs, {seconds:.0f} s: {shown}", flush=True)
