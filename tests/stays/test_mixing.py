"""Several devices in one trace are refused, and one erratic device is not."""

import numpy as np
import pandas as pd
import pytest

from skts.datasets import make_traces
from skts.stays import QuickBoxClassifier


def find(X, **params):
    return QuickBoxClassifier(**params).fit(X).find_stays(X)


def two_devices(every=1):
    X = make_traces(2, stays=4, random_state=0).drop(columns="stay")
    return X[(X["id"] == 0) | (X.index % every == 0)].rename(columns={"id": "tag"})


MIXTURES = {
    "equal rates": two_devices,
    "a rare second device": lambda: two_devices(every=40),
    "names in text": lambda: two_devices(5).astype({"tag": str}),
    "the same times": lambda: two_devices().assign(
        time=lambda X: X["time"].dt.floor("5min")
    ),
    "shuffled": lambda: two_devices(5).sample(frac=1, random_state=0),
    "carried together": lambda: pd.concat(
        two_devices().query("tag == 0").assign(tag=tag) for tag in (0, 1)
    ),
    "carried together, out of step": lambda: pd.concat(
        two_devices()
        .query("tag == 0")
        .assign(tag=tag, time=lambda X, tag=tag: X["time"] + tag * pd.Timedelta("7s"))
        for tag in (0, 1)
    ),
    "in the index": lambda: two_devices(5).set_index("tag"),
}


@pytest.mark.parametrize("mixture", MIXTURES)
def test_the_column_that_tells_devices_apart_is_named(mixture):
    X = MIXTURES[mixture]()
    with pytest.raises(ValueError, match="id_column='tag'"):
        find(X)
    with pytest.raises(ValueError, match=r"id_column=\['id', 'tag'\]"):
        find(X.assign(id="study"))
    stays = find(X.assign(id="study"), id_column=["id", "tag"])
    pd.testing.assert_frame_equal(stays.drop(columns="id"), find(X, id_column="tag"))


def test_one_mixed_trace_is_found_at_the_end_of_a_long_table(monkeypatch):
    monkeypatch.setattr("skts.stays._traces._reading._BATCH_EVENTS", 2000)
    others = make_traces(20, outliers=0.05, random_state=1).drop(columns="stay")
    with pytest.raises(ValueError, match="'tag'"):
        find(pd.concat([others.assign(tag=0), two_devices(5).assign(id=20)]))


def test_a_device_that_takes_over_far_away_is_refused_but_a_new_day_is_not():
    X = pd.DataFrame(
        {"t": 60 * np.arange(200), "x": 1000, "tag": np.repeat([7, 9], 100)}
    )
    X["notes"] = [[]] * 200
    assert len(find(X)) == 1
    with pytest.raises(ValueError, match="id_column='tag'"):
        find(X.assign(x=50_000 * X["tag"]))


def test_devices_with_no_column_are_refused_unless_said_to_be_one():
    X = two_devices(5).assign(lat=lambda X: X["lat"] + X["tag"]).drop(columns="tag")
    with pytest.raises(ValueError, match="devices are mixed"):
        find(X)
    assert len(find(X, id_column=None)) > 0


@pytest.mark.parametrize(
    "settings", [{"outliers": 0.2}, {"noise": 300}, {"interval": 900}]
)
def test_noise_and_other_columns_are_no_second_device(settings):
    X = make_traces(10, random_state=0, **settings)
    rng = np.random.default_rng(0)
    X = X.assign(hour=X["time"].dt.hour, satellites=rng.integers(4, 7, len(X)))
    pd.testing.assert_frame_equal(find(X), find(X, id_column="id"))


def test_masts_that_take_turns_are_no_second_device():
    mast = np.r_[np.arange(300) % 7 == 0, np.full(100, 2)]
    X = pd.DataFrame({"t": 60 * np.arange(400), "x": 1000 + 900 * mast, "mast": mast})
    assert find(X)["x"].tolist() == [1000, 2800]


@pytest.mark.parametrize("shift", [0, 40, 80, 120, 160])
def test_a_rare_device_is_found_wherever_it_lies_in_a_long_table(shift):
    one = pd.DataFrame({"t": 60 * np.arange(12_000), "x": 1000.0, "tag": 1})
    rows = 5000 + shift + 224 * np.arange(8)
    other = pd.DataFrame({"t": 60 * rows + 7, "x": 3000.0 + rows % 17, "tag": 2})
    with pytest.raises(ValueError, match="id_column='tag'"):
        find(pd.concat([one, other]))


def test_a_handover_is_found_beside_another_id_and_a_flight_is_none():
    tag = np.repeat([7, 9], 6000)
    X = pd.DataFrame(
        {"id": 1, "t": 60 * np.arange(12_000), "x": 4000 * tag, "tag": tag}
    )
    with pytest.raises(ValueError, match=r"id_column=\['id', 'tag'\]"):
        find(X)
    assert len(find(X.assign(t=X["t"] + 3600 * tag, x=500_000 * tag))) == 2


@pytest.mark.parametrize("name", ["vehicle_id", "AnimalID", "participant", "IMEI"])
def test_devices_that_never_overlap_are_told_apart_by_their_columns_name(name):
    X = pd.DataFrame(
        {"t": 60 * np.arange(200), "x": 1000, name: np.repeat([7, 9], 100)}
    )
    assert find(X)[name].tolist() == [7, 9]
