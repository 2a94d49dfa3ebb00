"""Models saved by earlier releases still open, and give the same output.

Run this file with the names of new estimators, or of those whose state has changed, to
save a model of each in today's format. Saved files are never replaced.
"""

import gzip
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from estimators import ESTIMATORS, PUBLIC, make, output, sample
from numpy.testing import assert_allclose
from sklearn.base import clone

from skts._migrations import FORMAT

FOLDER = Path(__file__).parent / "saved_models"


def path_of(name):
    """Files of format 1 have no number in their names."""
    return FOLDER / f"{name}.format{FORMAT}.pickle.gz"


def numbers(result):
    if isinstance(result, pd.DataFrame):
        result = result.select_dtypes("number")
    return np.asarray(result, dtype=float)


@pytest.mark.parametrize("name", ESTIMATORS)
def test_every_estimator_has_a_saved_model(name):
    assert any(FOLDER.glob(f"{name}.*"))


@pytest.mark.parametrize(
    "path", sorted(FOLDER.glob("*.gz")), ids=lambda path: path.name
)
def test_saved_model_gives_its_saved_output(path):
    saved = gzip.decompress(path.read_bytes())
    if pd.__version__ < "3" and ".format" not in path.name and b"pandas" in saved:
        pytest.skip("its table was saved by pandas 3, which pandas 2 cannot open")
    model, X, expected = pickle.loads(saved)
    # Networks round differently from one processor to another.
    assert_allclose(numbers(output(model, X)), expected, rtol=1e-3, atol=1e-3)
    assert repr(clone(model)) == repr(model)  # it has every parameter of today's class


def test_a_newer_format_is_refused_by_name(monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr("skts._utils.saving.FORMAT", 99)
        saved = pickle.dumps(make("RecurrencePlot"))
    with pytest.raises(ValueError, match="RecurrencePlot was saved in format 99"):
        pickle.loads(saved)


class Subclass(PUBLIC["RecurrencePlot"]):
    pass


def test_a_users_subclass_keeps_its_own_name():
    assert type(pickle.loads(pickle.dumps(Subclass()))) is Subclass


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:]:
        if not (path := path_of(name)).exists():
            X, y = sample(name)
            model = make(name).fit(X, y)
            saved = model, X, numbers(output(model, X))
            path.write_bytes(gzip.compress(pickle.dumps(saved), mtime=0))
