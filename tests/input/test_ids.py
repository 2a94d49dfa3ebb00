"""Ids are read alike in any type and row order."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skts._input.ids import read_ids

NAMES = st.sampled_from(["a", "b", "c", None])


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    pairs=st.lists(st.tuples(NAMES, NAMES), min_size=1, max_size=8),
    run=st.sampled_from([1, 9]),
    dtype=st.sampled_from([object, "string", "category"]),
)
def test_series_are_pandas_groups(pairs, run, dtype):
    frame = pd.DataFrame(pairs * 2, columns=["x", "y"], dtype=object)
    frame = frame.loc[frame.index.repeat(run)]
    expected = frame.groupby(["x", "y"]).ngroup().fillna(-1).to_numpy()
    ids = read_ids(frame.astype(dtype), ["x", "y"])
    assert ids.by_row().tolist() == expected.tolist()
    assert ids.of(np.arange(0, len(frame), 2)).tolist() == expected[::2].tolist()
    names = sorted({pair for pair in pairs if None not in pair})
    assert list(zip(*ids.names.values(), strict=True)) == names


@pytest.mark.parametrize(
    ("cells", "series", "names"),
    [
        (["b ", "a", "b"], [1, 0, 1], ["a", "b"]),
        (["b ", "a", " "], [1, 0, -1], ["a", "b "]),
        ([1, "1", ""], [0, 0, -1], ["1"]),
    ],
)
def test_spaces_and_types_make_no_other_id(cells, series, names):
    ids = read_ids(pd.DataFrame({"id": cells}), ["id"])
    assert (ids.by_row().tolist(), ids.names["id"].tolist()) == (series, names)
