import html
import json
import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from skts.datasets import make_traces
from skts.plotting import map_stays, plot_stay_agreement, plot_stays
from skts.stays import QuickBoxClassifier

AWKWARD_ID = "</script><b>$x^$ `${a}` {{ 7*7 }} \\ é"
TWO_STAYS = pd.DataFrame({"t": np.arange(8) * 300, "x": [0] * 4 + [5000] * 4})


def fitted(X):
    return QuickBoxClassifier().fit(X)


def boxes(ax):
    return [patch.get_bbox().extents for patch in ax.patches]


def test_boxes_span_the_stay_and_the_radius():
    _, ax = plt.subplots()
    assert plot_stays(fitted(TWO_STAYS), TWO_STAYS, ax=ax) is ax
    assert_allclose(boxes(ax), [[0, -250, 900, 250], [1200, 4750, 2100, 5250]])


def test_degrees_go_on_twin_axes_without_a_jump_at_the_antimeridian():
    trace = make_traces(case="one_stay", origin=(60, 180), random_state=0)
    left, right = plot_stays(fitted(trace), trace).figure.axes
    assert (left.get_ylabel(), right.get_ylabel()) == ("longitude", "latitude")
    assert np.ptp(left.lines[0].get_ydata()) < 0.01
    # At 60 degrees north a degree of longitude is half as long as one of latitude.
    heights = [ax.patches[0].get_height() for ax in (left, right)]
    assert_allclose(heights, [1000 / 111_320, 500 / 111_320], rtol=1e-3)


def test_one_trace_is_chosen_and_its_id_stays_text():
    X = pd.concat([TWO_STAYS.assign(id="!"), TWO_STAYS[:4].assign(id=AWKWARD_ID)])
    assert len(plot_stays(fitted(X), X).patches) == 2
    ax = plot_stays(fitted(X), X, trace_id=AWKWARD_ID)
    ax.figure.canvas.draw()
    assert (len(ax.patches), ax.get_title()) == (1, f"trace {AWKWARD_ID}")
    with pytest.raises(ValueError, match="no trace with the id 'c'"):
        plot_stays(fitted(X), X, trace_id="c")


def test_trace_without_stays_is_drawn():
    trace = make_traces(random_state=0)[:3]
    assert len(plot_stays(fitted(trace), trace).patches) == 0
    assert "L.polyline" in map_stays(fitted(trace), trace).get_root().render()


def test_agreement_has_a_bar_per_stay():
    X = TWO_STAYS[::-1]
    ax = plot_stay_agreement(fitted(X), X, [-1, -1, 0, 0, 0, 0, 0, 0])
    assert_allclose(np.array(boxes(ax))[:, [0, 2]], [[0, 1500], [0, 900], [1200, 2100]])
    with pytest.raises(ValueError, match="each row"):
        plot_stay_agreement(fitted(X), X, [0, 1])


def test_map_shows_each_stay_and_ids_stay_text():
    trace = make_traces(stays=3, random_state=0).assign(id=AWKWARD_ID)
    page = map_stays(fitted(trace), trace, tiles=None).get_root().render()
    assert not any(part in page for part in ("<b>", "${a}", "7*7", "openstreetmap"))
    features = json.loads(re.search(r'\{"features".*\}', page).group())["features"]
    centres = [feature["geometry"]["coordinates"] for feature in features]
    assert_allclose(centres, fitted(trace).find_stays(trace)[["lon", "lat"]])
    assert html.unescape(features[0]["properties"]["text"]).startswith(
        f"id: {AWKWARD_ID}"
    )


def test_map_needs_degrees():
    with pytest.raises(ValueError, match="latitude and longitude"):
        map_stays(fitted(TWO_STAYS), TWO_STAYS)
