"""Convolutional classifiers for images and series."""

from skts._base import publish
from skts.classification._cnn import CNNClassifier

__all__ = ["CNNClassifier"]

publish(__name__)
