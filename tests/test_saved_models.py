"""Models saved by earlier releases still open, and give the same output.

Run this file to save a model of each estimator that has none. Saved files are never
replaced.
"""

import gzip
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from estimators import ESTIMATORS, make, output, sample
from numpy.testing import assert_allclose
from sklearn.base import clone

FOLDER = Path(__file__).parent / "saved_models"


def numbers(result):
    if isinstance(result, pd.DataFrame):
        result = result.select_dtypes("number")
    return np.asarray(result, dtype=float)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_has_a_saved_model(name):
    assert (FOLDER / f"{name}.pickle.gz").exists()


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*.gz")), ids=lambda path: path.name
)
def test_saved_model_gives_its_saved_output(path):
    model, X, expected = pickle.loads(gzip.decompress(path.read_bytes()))
    # Networks round differently from one processor to another.
    assert_allclose(numbers(output(model, X)), expected, rtol=1e-3, atol=1e-3)
    assert repr(clone(model)) == repr(model)  # it has every parameter of today's class


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in ESTIMATORS:
        if not (path := FOLDER / f"{name}.pickle.gz").exists():
            X, y = sample(name)
            model = make(name).fit(X, y)
            saved = model, X, numbers(output(model, X))
            path.write_bytes(gzip.compress(pickle.dumps(saved), mtime=0))
