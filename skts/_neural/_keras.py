"""Importing Keras late, and keeping TensorFlow quiet."""

import contextlib
import functools
import logging
import os
import threading
from collections.abc import Iterator
from typing import Any

_STDERR = 2
_importing = threading.Lock()


@functools.cache
def load_keras() -> Any:
    """Import Keras, which takes seconds, without TensorFlow's start-up log."""
    is_quiet = os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3") == "3"
    with _importing, _native_stderr_muted() if is_quiet else contextlib.nullcontext():
        import keras
    return keras


@contextlib.contextmanager
def _native_stderr_muted() -> Iterator[None]:
    """Drop the lines that TensorFlow writes before it reads its log level."""
    original = os.dup(_STDERR)
    try:
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(original, _STDERR)
        os.close(original)


@contextlib.contextmanager
def without_retracing_warning() -> Iterator[None]:
    """Drop a false alarm: TensorFlow counts the first traces of all models as one's."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return "tf.function retracing" not in record.getMessage()

    logger = logging.getLogger("tensorflow")
    logger.addFilter(is_wanted)
    try:
        yield
    finally:
        logger.removeFilter(is_wanted)
