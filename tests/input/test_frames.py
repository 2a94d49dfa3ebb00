"""Tables come back as they came, and files that were read wrongly are named."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from skts._input.frames import as_frame, like, with_columns
from skts._input.labels import read_labels
from skts._input.mixing import splitting_column

TABLE = pl.DataFrame(
    {"a": [1.0, None, 3], "code": [2**60 + 1, None, 5], "site": ["x", "y", "x"]},
    schema_overrides={"site": pl.Enum(["x", "y"])},
)
CSV = "time,a,b\n2024-01-01,1.5,2\n2024-01-02,2.5,3\n"


@pytest.mark.parametrize("X", [TABLE, TABLE.cast({"site": str}).to_arrow()])
def test_untouched_columns_are_never_converted(X):
    assert as_frame(X)["code"][0] == 2**60 + 1
    assert with_columns(X, {"a": np.array([1, np.nan, 3])}).equals(X)
    assert type(like(X, pd.DataFrame({"b": [1]}))) is type(X)


@pytest.mark.parametrize(
    "X", [pd.Series([1.0]), pl.Series("a", [1.0]), pa.chunked_array([[1.0]])]
)
def test_a_column_comes_back_as_a_column(X):
    result = with_columns(X, {as_frame(X).columns[0]: np.array([2.0])})
    assert (type(result), np.asarray(result).tolist()) == (type(X), [2])


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        (CSV.replace(",", ";"), "sep=';'"),
        (CSV.replace(",", ";").replace(".", ","), "sep=';'"),
        (CSV.replace(",", "\t"), r"sep='\\t'"),
        ("Station 4\n" + CSV, "skiprows="),
        ("Station 4,,\n,,\n" + CSV, "skiprows="),
    ],
)
def test_files_read_wrongly(text, remedy):
    with pytest.raises(ValueError, match=remedy):
        as_frame(pd.read_csv(io.StringIO(text)))


@pytest.mark.parametrize("cells", [["Calib", "2", "3"], ["N", "NE", "E"], [1.5, 2, 3]])
def test_one_column_is_a_table(cells):
    for index in None, pd.date_range("2024", periods=3), ["a", "b", "c"]:
        assert as_frame(pd.DataFrame({"NO, ppb": cells}, index)).shape == (3, 1)


def test_lazy_tables_name_the_way_through():
    with pytest.raises(TypeError, match=r"collect\(\)"):
        as_frame(TABLE.lazy())


@pytest.mark.parametrize("kind", [list, np.array, pd.Series, pd.Categorical, pl.Series])
def test_labels(kind):
    classes, codes = read_labels(kind(["run", "hop", "run"]), 3)
    assert (classes.tolist(), codes.tolist()) == (["hop", "run"], [1, 0, 1])


@pytest.mark.parametrize(
    ("y", "cause"),
    [
        (["a", np.nan], "sample 1 is missing"),
        (["a", " "], "sample 1 is missing"),
        (["a", 1], "mixes"),
        (["run", "Run "], "letter case"),
        ([0.5, 1.5], "continuous"),
        ([0], "1 labels"),
    ],
)
def test_bad_labels(y, cause):
    with pytest.raises(ValueError, match=cause):
        read_labels(y, 2)


@pytest.mark.parametrize("share", [0.5, 0.1])
def test_series_that_take_turns(share):
    rng = np.random.default_rng(0)
    walks = rng.normal(size=(2, 500, 2)).cumsum(axis=1) + np.array([[[0]], [[500]]])
    time, series = np.arange(500), np.zeros(500, int)
    owner = (rng.random(500) < share).astype(int)
    columns = {"dice": rng.integers(6, size=500), "state": time // 50, "who": owner}
    assert splitting_column(walks[owner, time], time, series, columns) == "who"
    assert splitting_column(walks[0], time, series, columns) is None


def test_series_whose_times_coincide_though_their_values_are_alike():
    rows, values = np.arange(100), np.random.default_rng(0).normal(size=(100, 1))
    assert splitting_column(values, rows // 2, 0 * rows, {"who": rows % 2}) == "who"
