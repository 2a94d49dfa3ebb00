"""What skts uses of other libraries' private API still behaves as it assumes."""

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import StandardScaler

from skts._utils import estimators, jit


class Parts(estimators.BaseComposition):
    _parameter_constraints = {
        "count": [estimators.COUNT, estimators.StrOptions({"auto"})],
        "parts": [list, estimators.HasMethods("fit")],
    }

    def __init__(self, parts, count=1):
        self.parts, self.count = parts, count

    def get_params(self, deep=True):
        return self._get_params("parts", deep=deep)

    @estimators.fit_method
    def fit(self):
        self._validate_names([name for name, _ in self.parts])
        return self


def test_constraints_are_checked_in_fit():
    assert Parts([], "auto").fit().count == "auto"
    with pytest.raises(ValueError, match="'count' parameter of Parts"):
        Parts([], 0).fit()


def test_constraints_are_checked_in_functions():
    check = estimators.validate_params({"n": [int]}, prefer_skip_nested_validation=True)
    with pytest.raises(ValueError, match="'n' parameter"):
        check(lambda n: n)("one")


def test_a_composition_reaches_its_parts_by_name():
    parts = Parts([("a", StandardScaler())])
    parts._set_params("parts", a__copy=False)
    assert parts.get_params()["a__copy"] is False
    with pytest.raises(ValueError, match="unique"):
        Parts([("a", None), ("a", None)]).fit()


def test_rows_and_feature_names():
    table = pd.DataFrame({"a": [1.0, 2.0]}, index=[1, 0])
    assert estimators.take_rows(table, [0])["a"].tolist() == [1]
    scaler = StandardScaler().fit(table)
    assert estimators.check_input_features(scaler, None).tolist() == ["a"]


def test_numba_still_compiles_kernels_without_reference_counting():
    """``_nrt=False`` is undocumented. Where it holds, a kernel cannot allocate."""
    with pytest.raises(Exception, match="NRT"):
        jit.kernel(lambda: np.empty(1))()
