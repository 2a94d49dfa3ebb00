"""
Stays from a GPX file
=====================

gpxpy reads the file, and each of its tracks becomes a trace. Points without a time
take no part. The map needs the ``map`` extra::

    python examples/stays/read_gpx.py hike.gpx --map hike.html
"""

import argparse
from pathlib import Path

import gpxpy
import pandas as pd

from skts.plotting import map_stays
from skts.stays import OptimalStayClassifier

parser = argparse.ArgumentParser(description="Find the rests of a hike.")
parser.add_argument("path", type=Path, help="GPX file")
parser.add_argument("--map", help="HTML file to write")
args = parser.parse_args()

gpx = gpxpy.parse(args.path.read_text(encoding="utf-8"))
points = pd.DataFrame(
    {"id": number, "time": point.time, "lat": point.latitude, "lon": point.longitude}
    for number, track in enumerate(gpx.tracks)
    for segment in track.segments
    for point in segment.points
)

# %%
# A walker's rests are shorter and tighter than the defaults expect.
classifier = OptimalStayClassifier(min_duration="5min", radius=50).fit(points)
print(classifier.find_stays(points).to_string(index=False))
if args.map:
    map_stays(classifier, points).save(args.map)
