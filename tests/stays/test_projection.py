import numpy as np
import pandas as pd
import polars
import pyproj
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from skts.stays import LocalProjection, QuickBoxClassifier
from skts.stays._traces._earth import to_earth_centred

latitudes, longitudes = st.floats(-90, 90), st.floats(-180, 180)


def test_earth_centred_coordinates_equal_pyprojs():
    lat, lon = np.mgrid[-90:90:37j, -180:360:73j].reshape(2, -1)
    transformer = pyproj.Transformer.from_crs("EPSG:4979", "EPSG:4978")
    expected = np.column_stack(transformer.transform(lat, lon, 0 * lat))
    assert_allclose(to_earth_centred(lat, lon), expected, rtol=0, atol=1e-5)


@given(lat=latitudes, lon=longitudes)
def test_equals_pyprojs_azimuthal_equidistant(lat, lon):
    metres = np.random.default_rng(0).uniform(-70e3, 70e3, (50, 2))
    aeqd = pyproj.Proj(proj="aeqd", lat_0=lat, lon_0=lon, ellps="WGS84")
    degrees = np.column_stack(aeqd(*metres.T, inverse=True)[::-1])
    projected = LocalProjection(origin=(lat, lon)).fit_transform(degrees)
    assert_allclose(projected, metres, rtol=0, atol=0.05)


@given(lat=latitudes, lon=longitudes)
def test_inverse_holds_over_the_whole_earth(lat, lon):
    degrees = np.random.default_rng(0).uniform([-89, -179], [89, 179], (50, 2))
    projection = LocalProjection(origin=(lat, lon), scale=1000).fit(degrees)
    restored = projection.inverse_transform(projection.transform(degrees))
    assert_allclose(restored, degrees, atol=1e-7)


def test_frames_keep_their_other_columns(trace):
    trace = trace.assign(x="kept").set_axis(range(5, 5 + len(trace)))
    trace.loc[7, ["lat", "lon"]] = np.nan
    projection = LocalProjection().fit(trace)
    projected = projection.transform(trace)
    assert list(projected) == ["time", "x", "y", "x_input"]
    assert projected.loc[7].isna().tolist() == [False, True, True, False]
    pd.testing.assert_frame_equal(projection.inverse_transform(projected), trace)
    reordered = projection.transform(trace[trace.columns[::-1]])
    pd.testing.assert_frame_equal(reordered, projected)


def test_centres_of_stays_map_back(trace):
    projection = LocalProjection().fit(trace)
    projected = projection.transform(trace)
    classifier = QuickBoxClassifier().fit(trace)
    stays = projection.inverse_transform(classifier.find_stays(projected))
    expected = classifier.find_stays(trace)
    assert_allclose(stays[["lat", "lon"]], expected[["lat", "lon"]], atol=1e-7, rtol=0)


def test_metres_are_shifted_and_scaled():
    X = [[0, 1000, 5000], [1, 2000, 6000], [2, 4000, 9000]]
    assert_allclose(
        LocalProjection(scale=1000).fit_transform(X),
        [[0, -1, -1], [1, 0, 0], [2, 2, 3]],
    )


def test_swapped_coordinates_are_refused():
    with pytest.raises(ValueError, match="swapped"):
        LocalProjection().fit([[116.4, 39.9]])
    with pytest.raises(ValueError, match="'origin'.*swapped"):
        LocalProjection(origin=(116.4, 39.9)).fit([[39.9, 116.4]])


def test_a_room_is_not_the_earth():
    room = pd.DataFrame({"x": [0.0, 20, 40], "y": [0.0, 10, 30]})
    with pytest.raises(ValueError, match="units='metres'"):
        LocalProjection().fit(room)
    projected = LocalProjection(units="metres").fit_transform(room)
    assert projected.to_numpy().tolist() == [[-20, -10], [0, 0], [20, 20]]


def test_polars_comes_back_with_its_other_columns_untouched(trace):
    X = polars.from_pandas(trace).with_columns(code=polars.lit(None, polars.Int8))
    projection = LocalProjection().fit(X)
    projected = projection.transform(X[:, ::-1])
    assert projected.drop("x", "y").equals(X.drop("lat", "lon"))
    assert_allclose(projected["x"], LocalProjection().fit_transform(trace)["x"])
    assert_allclose(projection.inverse_transform(projected)["lon"], trace["lon"])


@pytest.mark.parametrize("corner", [(0, 0), (-20, -15)])
def test_an_array_of_a_rooms_metres_is_not_taken_for_degrees(corner):
    room = corner + np.random.default_rng(0).uniform(size=(200, 2)) * [40, 30]
    with pytest.raises(ValueError, match="units"):
        LocalProjection().fit(room)
    assert LocalProjection().fit(room / 8).units_ == "metres"
    for degrees in room / 4 + [45, 5], (room - corner) * [4, 12] - [80, 180]:
        assert LocalProjection().fit(degrees).units_ == "degrees"
