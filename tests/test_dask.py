"""Searches and stays on a real cluster, which listens on loopback only."""

import dask
import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_worker
from estimators import checksum, make, sample
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from skts.comparison import compare
from skts.datasets import make_traces
from skts.stays import DBSCANStayClassifier, OptimalStayClassifier, QuickBoxClassifier


@pytest.fixture(scope="module")
def client():
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            # Even with no dashboard the scheduler serves HTTP, by default on 8787.
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def on_cluster(client):
    with dask.config.set(scheduler=client), client.as_current():
        yield


def traces():
    ordered = make_traces(6, stays=3, duration="4h", interval=120, random_state=0)
    return ordered.sample(frac=1, random_state=0)


def assert_same_stays(frame, classifier=None):
    classifier = classifier or QuickBoxClassifier()
    lazy = classifier.fit(frame).find_stays(frame)
    assert isinstance(lazy, dd.DataFrame)
    table = frame.compute()
    expected = classifier.fit(table).find_stays(table)
    assert len(expected) >= 3
    assert lazy.columns.tolist() == expected.columns.tolist()
    assert_frame_equal(lazy.compute(), expected, check_exact=True)


def test_searches_and_compare_score_networks_as_they_do_locally(client):
    X, y = sample("CNNClassifier")
    network = make("CNNClassifier")

    def scores(n_jobs):
        shared = {"cv": 2, "scoring": checksum, "n_jobs": n_jobs}
        search = GridSearchCV(network, {"random_state": [1, 2]}, refit=False, **shared)
        table = compare({"network": network}, X, y, verbose=False, **shared)
        return [*search.fit(X, y).cv_results_["mean_test_score"], *table["test_score"]]

    # One worker will do, and each takes seconds to import TensorFlow.
    backend = {"backend": "dask", "client": client, "workers": min(client.nthreads())}
    with client.as_current(), joblib.parallel_config(**backend):
        remote = scores(-1)
    assert len(set(remote)) == 4
    assert remote == scores(1)


def test_compare_runs_on_the_workers(client):
    def on_a_worker(estimator, X, y):
        return get_worker().address.startswith("tcp://127.0.0.1")

    with client.as_current(), joblib.parallel_config(backend="dask", client=client):
        table = compare(
            {"guess": DummyClassifier()},
            *sample("CNNClassifier"),
            scoring=lambda *args: float(on_a_worker(*args)),
            n_jobs=-1,
        )
    assert table["test_score"].tolist() == [1] * 5


@pytest.mark.parametrize("kind", [OptimalStayClassifier, DBSCANStayClassifier])
def test_stays_from_parquet_on_the_cluster(on_cluster, tmp_path, kind):
    table = traces().astype({"id": str})
    dd.from_pandas(table, 4, sort=False).to_parquet(tmp_path)
    assert_same_stays(dd.read_parquet(tmp_path), kind())


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 800), max_size=8))
def test_stays_do_not_depend_on_the_partitions(cuts):
    table = traces()
    parts = np.split(np.arange(len(table)), sorted(cuts))
    assert_same_stays(dd.from_map(table.take, parts, meta=table[:0]))


def with_lone_events(table):
    return pd.concat([table, table[:40].assign(id=np.arange(100, 140))])


@pytest.mark.filterwarnings("ignore:.*rows have no time")
@pytest.mark.parametrize(
    "change",
    [
        lambda table: table.assign(id="car " + table["id"].astype(str)),
        lambda table: table.assign(
            id=table["id"].astype(str) + np.where(table.index % 2, " ", "")
        ),
        lambda table: table.assign(id=pd.Categorical(table["id"], range(5, -1, -1))),
        lambda table: table.assign(id=table["id"].mask(table.index % 50 == 0)),
        lambda table: table.assign(lat=table["lat"].mask(table["id"] == 2)),
        lambda table: table.set_index("id"),
        lambda table: table.set_index("time"),
        lambda table: table[table["id"] == 0].drop(columns="id"),
        lambda table: table.assign(time=table["time"].astype(str)),
        lambda table: table.assign(time=table["time"].astype("int64")),
        lambda table: table.assign(time=table["time"].dt.tz_convert("Asia/Tokyo")),
        lambda table: table.assign(lat=table["lat"].astype(str)),
        lambda table: table.rename(columns={"id": " UID", "lat": "Latitude"}),
        lambda table: table.convert_dtypes(dtype_backend="pyarrow"),
        with_lone_events,
    ],
)
def test_untidy_tables_give_the_local_result(change):
    assert_same_stays(dd.from_pandas(change(traces()), 9, sort=False))


def test_times_with_different_offsets_stay_times():
    table = traces()
    text = table["time"].dt.strftime("%Y-%m-%d %H:%M:%S")
    table["time"] = text + np.where(table["id"] % 2, "+01:00", "+02:00")
    classifier = QuickBoxClassifier().fit(table)
    lazy = classifier.find_stays(dd.from_pandas(table, 9, sort=False))
    assert_frame_equal(lazy.compute(), classifier.find_stays(table))


def test_nothing_is_computed_until_asked():
    def unreadable(_):
        raise OSError("read too soon")

    frame = dd.from_map(unreadable, [0, 1], meta=traces()[:0])
    lazy = QuickBoxClassifier().fit(frame).find_stays(frame)
    with pytest.raises(OSError, match="read too soon"):
        lazy.compute()


def test_the_lazy_table_keeps_its_settings_and_can_be_queried():
    table = traces()
    classifier = QuickBoxClassifier().fit(table)
    lazy = classifier.find_stays(dd.from_pandas(table, 4, sort=False))
    classifier.set_params(min_duration="100h")
    assert len(lazy) == 18
    assert lazy[lazy["id"] == 1]["stay"].compute().tolist() == [0, 1, 2]


def test_row_numbers_are_not_taken_for_traces():
    frame = dd.from_pandas(traces().assign(id=lambda table: table.index), 2)
    with pytest.raises(ValueError, match="differs on every row"):
        QuickBoxClassifier().fit(frame).find_stays(frame).compute()


def test_misuse_is_named_at_once():
    frame = dd.from_pandas(traces(), 2)
    with pytest.raises(NotFittedError):
        QuickBoxClassifier().find_stays(frame)
    classifier = QuickBoxClassifier().fit(frame)
    with pytest.raises(ValueError, match="time_column"):
        classifier.find_stays(frame.drop(columns="time"))
    with pytest.raises(TypeError, match=r"compute\(\)"):
        classifier.predict(frame)
