"""ImagingClassifier's accuracy, calibration and cost beside its peers.

Usage: python benchmarks/classification_accuracy.py [UCR_FOLDER]

With no folder it runs on the sets that come with sktime. Time is the CPU time to
fit and predict, after a warm-up that leaves out imports and numba's compilation.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from aeon.classification.convolution_based import MultiRocketHydraClassifier
from sktime.classification.deep_learning import InceptionTimeClassifier
from sktime.classification.kernel_based import RocketClassifier
from sktime.datasets import load_UCR_UEA_dataset
from ucr import Split, load_ucr

from skts.classification import ImagingClassifier

UCR_SETS = """Adiac Beef CBF Coffee ECG200 FaceAll FaceFour FiftyWords Fish GunPoint
Lightning2 Lightning7 OSULeaf OliveOil SwedishLeaf SyntheticControl Trace"""
BUNDLED_SETS = "ACSF1 ArrowHead ItalyPowerDemand BasicMotions JapaneseVowels PLAID"
TIMED_EPOCHS = 2


def load_bundled(name: str) -> Split:
    parts = []
    for split in ("train", "test"):
        panel, y = load_UCR_UEA_dataset(name, split=split, return_type="df-list")
        parts += [[series.to_numpy().T for series in panel], y]
    return tuple(parts)


def zero_padded(data: Split) -> Split:
    """Give the peers one length, as published results for these sets do."""
    longest = max(series.shape[-1] for series in [*data[0], *data[2]])

    def pad(X: Any) -> np.ndarray:
        rows = [np.atleast_2d(series).astype(float) for series in X]
        return np.stack([np.pad(r, [(0, 0), (0, longest - r.shape[1])]) for r in rows])

    return pad(data[0]), data[1], pad(data[2]), data[3]


def candidates(with_hydra: bool) -> Iterator[tuple[str, Any]]:
    for seed in range(3):
        yield "skts", ImagingClassifier(random_state=seed)
        yield "no network", ImagingClassifier(network_weight=0, random_state=seed)
    yield "MiniRocket", RocketClassifier(rocket_transform="minirocket", random_state=0)
    if with_hydra:
        yield "MultiRocket-Hydra", MultiRocketHydraClassifier(random_state=0)


def measure(model: Any, data: Split) -> dict[str, float]:
    is_ours = isinstance(model, ImagingClassifier)
    X, y, X_test, y_test = data if is_ours else zero_padded(data)
    start = time.process_time()
    model.fit(X, y)
    if not is_ours:
        accuracy = np.mean(model.predict(X_test) == y_test)
        return {"accuracy": accuracy, "seconds": time.process_time() - start}
    proba = model.predict_proba(X_test)
    seconds = time.process_time() - start
    is_true = model.classes_ == np.asarray(y_test)[:, None]
    return {
        "accuracy": is_true[np.arange(len(proba)), proba.argmax(axis=1)].mean(),
        "seconds": seconds,
        "confidence": proba.max(axis=1).mean(),
        "log loss": -np.log(proba[is_true]).mean(),
    }


def inception_seconds(folder: Path) -> float:
    """Time a few epochs on ECG200, and scale to all epochs and all training values."""
    from keras.callbacks import LambdaCallback

    X, y, _, _ = load_ucr(folder, "ECG200")
    ends: list[float] = []
    clock = LambdaCallback(on_epoch_end=lambda *_: ends.append(time.process_time()))
    InceptionTimeClassifier(n_epochs=1 + TIMED_EPOCHS, callbacks=[clock]).fit(X, y)
    n_values = sum(load_ucr(folder, name)[0].size for name in UCR_SETS.split())
    return np.diff(ends).min() * InceptionTimeClassifier().n_epochs * n_values / X.size


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    folder = parser.parse_args().folder
    for channels in [1] if folder else [1, 2]:
        noise = np.random.default_rng(0).normal(size=(8, channels, 40))
        for model in dict(candidates(with_hydra=not folder)).values():
            measure(model, (noise, np.arange(8) % 2) * 2)

    rows = []
    for name in (UCR_SETS if folder else BUNDLED_SETS).split():
        data = load_ucr(folder, name) if folder else load_bundled(name)
        for method, model in candidates(with_hydra=not folder):
            row = {"set": name, "method": method, "seed": model.random_state}
            rows.append(row | measure(model, data))
            print(rows[-1], flush=True)

    table = pd.DataFrame(rows)
    print(table.pivot_table("accuracy", "set", "method").round(4))
    print(table.pivot_table("accuracy", "seed", "method").round(4))
    print(table.pivot_table("seconds", "set", "method").sum().round(1))
    ours = table[table["method"].isin(["skts", "no network"])]
    by_set = ours.groupby(["method", "set"])[
        ["accuracy", "confidence", "log loss"]
    ].mean()
    by_set["gap"] = (by_set["confidence"] - by_set["accuracy"]).abs()
    print(by_set.groupby("method").mean().round(4), flush=True)
    if folder:
        print(f"InceptionTime, extrapolated: {inception_seconds(folder):.0f} s")


if __name__ == "__main__":
    main()
