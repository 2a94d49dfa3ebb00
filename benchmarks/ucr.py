"""Reading UCR sets for the classification benchmarks."""

from pathlib import Path

import numpy as np

Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]


def load_ucr(folder: Path, name: str) -> Split:
    """Read ``NAME.npz``, or the archive's ``NAME/NAME_TRAIN.tsv`` and ``_TEST.tsv``."""
    if (path := folder / f"{name}.npz").exists():
        saved = np.load(path)
        return saved["X_train"], saved["y_train"], saved["X_test"], saved["y_test"]
    train, test = (
        np.loadtxt(folder / name / f"{name}_{split}.tsv") for split in ("TRAIN", "TEST")
    )
    return train[:, 1:], train[:, 0], test[:, 1:], test[:, 0]
