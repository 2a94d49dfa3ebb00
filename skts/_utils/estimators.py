"""Conventions that every estimator follows, and scikit-learn's private API."""

import functools
import inspect
import sys
from collections.abc import Callable
from numbers import Integral, Real
from typing import Any, TypeVar, cast

import numpy as np
from sklearn import get_config
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import (
    HasMethods,
    Interval,
    StrOptions,
    validate_parameter_constraints,
    validate_params,
)
from sklearn.utils.metaestimators import _BaseComposition as BaseComposition
from sklearn.utils.validation import _check_feature_names_in as check_input_features
from sklearn.utils.validation import _check_sample_weight as check_sample_weight

__all__ = [
    "COUNT",
    "TRAINING_CONSTRAINTS",
    "BaseComposition",
    "HasMethods",
    "Interval",
    "StrOptions",
    "check_input_features",
    "check_sample_weight",
    "draw_seed",
    "fit_method",
    "publish",
    "take_rows",
    "validate_params",
]

COUNT = Interval(Integral, 1, None, closed="left")
# The parameters that every estimator with a network has.
TRAINING_CONSTRAINTS: dict[str, list[Any]] = {
    "batch_size": [COUNT],
    "learning_rate": [Interval(Real, 0, None, closed="neither")],
    "random_state": ["random_state"],
    "verbose": ["verbose"],
}
_SCALARS = {bool, int, float, str, type(None)}

Method = TypeVar("Method", bound=Callable[..., Any])


def fit_method(fit: Method) -> Method:
    """Check the parameters before ``fit``, and leave nothing fitted if it fails."""

    @functools.wraps(fit)
    def fit_or_forget(estimator: Any, *args: Any, **kwargs: Any) -> Any:
        _forget(estimator)
        try:
            _check_parameters(estimator)
            return fit(estimator, *args, **kwargs)
        except BaseException:
            _forget(estimator)
            raise

    return cast(Method, fit_or_forget)


def _check_parameters(estimator: Any) -> None:
    if get_config()["skip_parameter_validation"]:
        return
    # The check takes longer than encoding a series, so a passed one is remembered.
    if set(map(type, vars(estimator).values())) <= _SCALARS:
        _check_scalars(estimator.__class__, **vars(estimator))
    else:
        estimator._validate_params()


@functools.lru_cache(maxsize=256, typed=True)
def _check_scalars(cls: Any, /, **parameters: Any) -> None:
    validate_parameter_constraints(cls._parameter_constraints, parameters, cls.__name__)


def _forget(estimator: Any) -> None:
    """Drop fitted state, public or private: its names all end with an underscore."""
    for name in [name for name in vars(estimator) if name.endswith("_")]:
        delattr(estimator, name)


def publish(package: str) -> None:
    """Give the package's public functions its name, which pickles then record."""
    module = sys.modules[package]
    for name in module.__all__:
        public = getattr(module, name)
        if inspect.isfunction(public):
            public.__module__ = package


def draw_seed(random_state: int | np.random.RandomState | None) -> int:
    """Turn a ``random_state`` into a plain integer seed."""
    return int(check_random_state(random_state).randint(np.iinfo(np.int32).max))
