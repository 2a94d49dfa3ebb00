"""Tiny settings and sample data for each public estimator."""

import importlib
import inspect
import pkgutil
import zlib

import numpy as np
from sklearn.base import BaseEstimator, clone
from sktime.classification.distance_based import KNeighborsTimeSeriesClassifier
from sktime.transformations.impute import Imputer

import skts

PACKAGES = [
    f"skts.{module.name}"
    for module in pkgutil.iter_modules(skts.__path__)
    if not module.name.startswith("_")
]
PUBLIC = {
    name: getattr(package, name)
    for package in map(importlib.import_module, PACKAGES)
    for name in getattr(package, "__all__", [])
}
ESTIMATORS = sorted(
    name
    for name, public in PUBLIC.items()
    if inspect.isclass(public) and issubclass(public, BaseEstimator)
)

# Functions that return parameters. An estimator that is not here gets its defaults.
SETTINGS = {
    "WaveNetStayClassifier": lambda: {"n_filters": 4, "steps": 2, "batch_size": 2},
    "YOLOStayClassifier": lambda: {"n_filters": 4, "steps": 2, "batch_size": 2},
    "SktimeClassifier": lambda: {
        "estimator": KNeighborsTimeSeriesClassifier(distance="euclidean")
    },
    "SktimeImputer": lambda: {"estimator": Imputer(method="mean")},
    "ForecastImputer": lambda: {"lookback": 3, "units": 2, "steps": 2, "batch_size": 4},
    "LSTMImputer": lambda: {"window": 4, "units": 2, "steps": 2, "batch_size": 4},
    "PiecewiseAggregate": lambda: {"size": 4},
    "ImageUnion": lambda: {
        "encoders": [
            ("plot", PUBLIC["RecurrencePlot"](4)),
            ("field", PUBLIC["GramianAngularField"](4)),
        ]
    },
    "ImagingClassifier": lambda: {"n_filter_groups": 4, "n_shapelets": 8},
    # The pretrained networks are most of a pickle and of a fit: one estimator has them.
    **dict.fromkeys(
        ["ImagingFeatures", "ImagingRegressor"],
        lambda: {"n_filter_groups": 4, "n_shapelets": 8, "network_weight": 0},
    ),
    "CNNClassifier": lambda: {
        "filters": (4,),
        "kernel_size": 1,
        "pool_size": 1,
        "dense_units": 16,
        "epochs": 5,
        "learning_rate": 0.02,
    },
}

ON_IMAGES = {"kernel_size": 3, "early_stopping": True}

DRAWS_FROM_ROWS = {
    "check_sample_weight_equivalence_on_dense_data": (
        "Filters' levels and shapelets are drawn from the rows, so repeating a row "
        "changes the features. The ridge alone is tested for this."
    )
}
# For each estimator, scikit-learn's checks that cannot hold, with the reason.
EXPECTED_FAILURES = {
    "ImagingClassifier": DRAWS_FROM_ROWS,
    "ImagingRegressor": DRAWS_FROM_ROWS,
    "ForecastImputer": dict.fromkeys(
        ["check_methods_sample_order_invariance", "check_methods_subset_invariance"],
        "Rows are steps in time, and each is forecast from those before it.",
    ),
}


def series():
    rng = np.random.default_rng(0)
    y = np.arange(12) % 2
    waves = np.sin(np.outer(1 + 2 * y, np.linspace(0, 6, 24)))
    return waves + rng.normal(scale=0.5, size=waves.shape), y


def images():
    X, y = series()
    return PUBLIC["RecurrencePlot"](8).fit_transform(X), y


def traces():
    X = PUBLIC["make_traces"](4, stays=3, duration="4h", interval=120, random_state=0)
    return X, (X["stay"] >= 0).astype(int)


def station():
    table = PUBLIC["make_station"](120, random_state=0)
    return PUBLIC["hide_gaps"](table, random_state=0)[0], None


# Functions that return (X, y), by the estimator's name or else by its package.
DATA = {
    "SktimeClassifier": series,
    "SktimeImputer": lambda: (np.where(series()[0] > 1, np.nan, series()[0]).T, None),
    "skts.imputation": station,
    "skts.encoding": series,
    "skts.preprocessing": series,
    "skts.features": series,
    "skts.classification": series,
    "skts.regression": lambda: (series()[0], series()[0].std(axis=1)),
    "skts.stays": traces,
}


def make(name, **params):
    estimator = PUBLIC[name](**SETTINGS.get(name, dict)())
    if "random_state" in estimator.get_params(deep=False):
        estimator.set_params(random_state=0)
    return estimator.set_params(**params)


def package_of(name):
    return ".".join(PUBLIC[name].__module__.split(".")[:2])


def sample(name):
    return (DATA.get(name) or DATA[package_of(name)])()


def output(estimator, X):
    """Return the most detailed thing that the estimator says about X."""
    methods = ["predict_proba", "label_stays", "transform", "predict"]
    return next(getattr(estimator, m) for m in methods if hasattr(estimator, m))(X)


def learned(estimator, X):
    """Return the output, and the weights, since labels may hide a difference."""
    weights = getattr(estimator, "_weights_", getattr(estimator, "weights_", []))
    return np.concatenate([np.ravel(a) for a in [output(estimator, X), *weights]])


def checksum(estimator, X, y=None):
    return zlib.crc32(repr(learned(estimator, X).tolist()).encode())


def use_and_refit(jobs):
    """Run each (model, X, y) under unusual Keras settings, which must survive it."""
    from keras import DTypePolicy, config

    unusual = {
        "dtype_policy": DTypePolicy("mixed_float16"),
        "floatx": "float64",
        "image_data_format": "channels_first",
    }
    usual = {name: getattr(config, name)() for name in unusual}
    try:
        for name, value in unusual.items():
            getattr(config, f"set_{name}")(value)
        results = {
            name: {
                "unpickled": learned(model, X),
                "refitted": learned(clone(model).fit(X, y), X),
            }
            for name, (model, X, y) in jobs.items()
        }
        assert {name: getattr(config, name)() for name in unusual} == unusual
        return results
    finally:  # joblib keeps the process for later tests
        for name, value in usual.items():
            getattr(config, f"set_{name}")(value)
