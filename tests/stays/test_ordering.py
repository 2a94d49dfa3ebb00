"""Sorting events, against NumPy's own sort."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from skts.stays._traces._events import Events
from skts.stays._traces._ordering import break_ties, sort_by_time

ticks = st.lists(st.integers(-(2**62), 2**62) | st.integers(0, 9), min_size=1)


@given(st.lists(ticks, min_size=1, max_size=5), st.sampled_from([np.int64, np.float64]))
def test_each_trace_is_sorted_however_wide_its_range(traces, dtype):
    values = np.concatenate(traces).astype(dtype)
    sizes = [len(trace) for trace in traces]
    expected = np.lexsort([values, np.repeat(np.arange(len(sizes)), sizes)])
    assert_array_equal(sort_by_time(values, np.cumsum([0, *sizes])), expected)


@given(st.lists(st.integers(1, 200), min_size=1, max_size=4), st.integers(1, 5))
def test_events_of_one_time_go_by_distance_from_the_one_before(sizes, n_dimensions):
    # Each run of ties follows a lone event at the origin.
    time = np.repeat(
        np.arange(2.0 * len(sizes)), np.c_[[1] * len(sizes), sizes].ravel()
    )
    position = np.random.default_rng(0).normal(size=(len(time), n_dimensions))
    position[time % 2 == 0] = 0
    expected = np.lexsort([np.linalg.norm(position, axis=1), time])
    events = Events(time, position.copy(), time > 0)
    break_ties(events, accuracy := np.arange(len(time), dtype=float))
    assert_array_equal(accuracy, expected)
    assert_array_equal(events.position, position[expected])
