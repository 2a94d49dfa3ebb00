"""The one door to Keras, scikeras and TensorFlow.

An estimator describes its network with :class:`Network`, gets plain weight
arrays from :func:`train`, and hands them to :func:`predict`. Nothing heavy is
imported until one of those two is called.
"""

from skts._neural._custom import CustomModel, asks_for, build_custom
from skts._neural._epochs import make_callbacks, train_by_epoch
from skts._neural._keras import compiles_with_xla, standard_keras
from skts._neural._network import PLACEHOLDER, Network, Weights, reseed
from skts._neural._optimizer import Optimizer
from skts._neural._prediction import predict
from skts._neural._training import train

__all__ = [
    "PLACEHOLDER",
    "CustomModel",
    "Network",
    "Optimizer",
    "Weights",
    "asks_for",
    "build_custom",
    "compiles_with_xla",
    "make_callbacks",
    "predict",
    "reseed",
    "standard_keras",
    "train",
    "train_by_epoch",
]
