"""Importing Keras late and quietly."""

import contextlib
import functools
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
