"""What must hold for every public estimator, present and future."""

import copy
import functools
import inspect
import pickle
import pickletools
import random
import re

import numpy as np
import pandas as pd
import pytest
from estimators import (
    ESTIMATORS,
    EXPECTED_FAILURES,
    ON_IMAGES,
    PACKAGES,
    PUBLIC,
    checksum,
    images,
    learned,
    make,
    output,
    package_of,
    sample,
    use_and_refit,
)
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import check_is_fitted

from skts.imputation import make_gap_scorer
from skts.stays import make_stay_scorer

every_estimator = pytest.mark.parametrize("name", ESTIMATORS)
RANDOM = [name for name in ESTIMATORS if "random_state" in make(name).get_params(False)]


@functools.cache
def fitted(name):
    return make(name).fit(*sample(name))


def same(first, second):
    if isinstance(first, pd.DataFrame | pd.Series):
        return first.equals(second)
    return pd.DataFrame(np.ravel(first)).equals(pd.DataFrame(np.ravel(second)))


@parametrize_with_checks(
    [make(name) for name in ESTIMATORS],
    expected_failed_checks=lambda e: EXPECTED_FAILURES.get(type(e).__name__, {}),
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@every_estimator
def test_no_tag_switches_checks_off(name):
    tags = get_tags(make(name))
    assert tags.input_tags.two_d_array
    assert tags.requires_fit
    assert not (tags.no_validation or tags.non_deterministic or tags._skip_test)


@every_estimator
def test_clone_has_the_parameters_but_not_the_fit(name):
    twin = clone(fitted(name))
    assert repr(twin) == repr(make(name))
    with pytest.raises(NotFittedError):
        check_is_fitted(twin)


def test_another_process_with_other_keras_settings_gives_the_same_results():
    """One job serves all, as a process takes seconds to import TensorFlow."""
    jobs = {name: (fitted(name), *sample(name)) for name in ESTIMATORS}
    X, y = images()
    jobs["images"] = make("CNNClassifier", **ON_IMAGES).fit(X, y), X, y
    # As a search with n_jobs sends them.
    (results,) = Parallel(2)([delayed(use_and_refit)(jobs)])
    differing = [
        (name, stage)
        for name, (model, X, _) in jobs.items()
        for stage, result in results[name].items()
        if not same(result, learned(model, X))
    ]
    assert differing == []


def modules_in_pickle(thing):
    opcodes = pickletools.genops(pickle.dumps(thing, protocol=3))
    names = [
        arg
        for code, arg, _ in opcodes
        if code.name == "GLOBAL" or (isinstance(arg, str) and ":" in arg)
    ]
    modules = {re.split("[ :]", name)[0] for name in names}
    watched = ("skts", "keras", "scikeras", "tensorflow", "numba")
    return {module for module in modules if module.startswith(watched)}


@every_estimator
def test_pickle_names_no_private_module_and_no_network(name):
    assert set() < modules_in_pickle(fitted(name)) <= set(PACKAGES)


@pytest.mark.parametrize(
    ("scorer", "name"),
    [
        (make_gap_scorer(random_state=np.random.RandomState(1)), "ColdDeckImputer"),
        (make_stay_scorer("travel_f1"), "QuickBoxClassifier"),
    ],
)
def test_scorers_pickle_under_their_public_names(scorer, name):
    assert modules_in_pickle(scorer) == {package_of(name)}
    copy_of_scorer, X = pickle.loads(pickle.dumps(scorer)), sample(name)[0]
    assert copy_of_scorer(fitted(name), X) == scorer(fitted(name), X)


@pytest.mark.parametrize("name", RANDOM)
@pytest.mark.parametrize("kind", [np.int64, np.random.RandomState])
def test_random_state_alone_decides_the_result(name, kind):
    X, y = sample(name)
    first, other, again = (
        learned(make(name, random_state=kind(seed)).fit(X, y), X) for seed in (3, 4, 3)
    )
    assert same(first, again)
    assert not same(first, other)


@pytest.mark.parametrize("name", RANDOM)
def test_global_generators_are_left_alone(name):
    X, y = sample(name)
    fitted(name)  # importing TensorFlow may draw numbers
    before = pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002
    output(make(name).fit(X, y), X)
    assert pickle.dumps((np.random.get_state(), random.getstate())) == before  # noqa: NPY002


@every_estimator
def test_a_search_scores_as_a_fit_to_its_fold_does(name):
    X, y = sample(name)
    rows = np.arange(len(X))
    search = GridSearchCV(
        make(name), {}, scoring=checksum, cv=[(rows, rows)], refit=False
    )
    assert search.fit(X, y).best_score_ == checksum(fitted(name), X)


@every_estimator
def test_input_is_not_modified(name):
    X, y = sample(name)
    X_before, y_before = copy.deepcopy((X, y))
    output(make(name).fit(X, y), X)
    assert same(X, X_before)
    assert same(y, y_before)


@every_estimator
def test_bad_parameters_are_refused_in_fit_by_name(name):
    for parameter in make(name).get_params(deep=False):
        estimator = make(name)
        setattr(estimator, parameter, object())
        with pytest.raises((ValueError, TypeError), match=parameter):
            estimator.fit(*sample(name))


@every_estimator
def test_failed_fit_leaves_nothing_fitted(name):
    estimator = copy.deepcopy(fitted(name))
    X, y = sample(name)
    with pytest.raises(ValueError):
        estimator.fit(X[:0], None if y is None else y[:0])
    with pytest.raises(NotFittedError):
        check_is_fitted(estimator)


@pytest.mark.parametrize("name", PUBLIC)
def test_editors_find_the_source(name):
    assert re.search(rf"^(class|def) {name}\b", inspect.getsource(PUBLIC[name]), re.M)


def other_values(value):
    """Return settings that a search might try next."""
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int | float):
        return [value + 3 if isinstance(value, int) else value / 2]
    if isinstance(value, tuple) and isinstance(value[0], int):
        return [(*value, 3)]
    return []


@every_estimator
def test_set_params_after_fit_gives_an_answer_or_names_the_parameter(name):
    X, problems = sample(name)[0], []
    for parameter, value in fitted(name).get_params(deep=False).items():
        for other in other_values(value):
            try:
                output(copy.copy(fitted(name)).set_params(**{parameter: other}), X)
            except Exception as error:
                if not (isinstance(error, ValueError) and parameter in str(error)):
                    problems.append((parameter, error))
    assert problems == []
