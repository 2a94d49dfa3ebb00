"""Each series' rows meet in one partition, and go back to where they were."""

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from skts._input.lazy import map_series, no_rows, transform_series


def running_sum(rows):
    ids = rows.reset_index()["id"].str.strip().to_numpy()
    return rows.assign(a=rows["a"].groupby(ids).cumsum())


@pytest.mark.parametrize("index", [["a"], ["id"], []])
def test_rows_keep_their_order_and_index(index):
    ids = np.random.default_rng(0).choice(["x", "y", " y", "z"], 60)
    table = pd.DataFrame({"id": ids, "a": np.arange(60.0)[::-1]})
    table = table.set_axis(table["a"].rename("b")) if index == ["a"] else table
    frame = dd.from_pandas(
        table.set_index(index) if index == ["id"] else table, 7, sort=False
    )
    lazy = transform_series(frame, ["id"], running_sum, no_rows(frame))
    assert_frame_equal(lazy.compute(), running_sum(frame.compute()))


def test_an_id_is_one_whether_a_partition_holds_integers_or_floats():
    parts = [pd.DataFrame({"id": np.arange(20, dtype=kind)}) for kind in (int, float)]
    frame = dd.from_map(
        lambda k: parts[k], [0, 1], meta=parts[1], enforce_metadata=False
    )

    def count(rows):
        return rows["id"].value_counts().to_frame()

    counts = map_series(frame, ["id"], count, count(parts[1])[:0]).compute()
    assert counts["count"].tolist() == [2] * 20
