"""The only use of scikeras, which is no longer maintained."""

from collections.abc import Iterable
from typing import Any

from numpy.typing import NDArray


def fit_chunks(
    model: Any,
    chunks: Iterable[tuple[NDArray[Any], NDArray[Any]]],
    *,
    batch_size: int,
    callback: Any,
) -> None:
    """Pass once, in order, over each chunk of inputs and 2-D targets."""
    from scikeras.wrappers import BaseWrapper

    # Given a random_state, scikeras would rewind the global generators.
    wrapper = BaseWrapper(
        model, batch_size=batch_size, shuffle=False, verbose=0, callbacks=[callback]
    )
    for X, y in chunks:
        if not wrapper.initialized_:
            wrapper.initialize(X[:1], y[:1])  # on all of y, it would sort it
        wrapper.partial_fit(X, y)
        if model.stop_training:
            return
