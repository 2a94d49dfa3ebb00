"""Degrees to Earth-centred metres and back, on the WGS 84 ellipsoid.

Straight-line distances in these coordinates hold at the poles, across the
antimeridian and on both sides of a flight.
"""

import math

import numpy as np

from skts._utils.jit import helper, kernel, read_only
from skts._utils.types import Floats

EQUATORIAL_RADIUS = 6_378_137.0
ECCENTRICITY2 = 6.694_379_990_14e-3

# Taylor coefficients, highest first. Within a right angle of zero they are good
# to 1e-13, or a micrometre.
_SINE = tuple((-1) ** k / math.factorial(2 * k + 1) for k in reversed(range(9)))
_COSINE = tuple((-1) ** k / math.factorial(2 * k) for k in reversed(range(10)))
# Of 1 / sqrt(1 - x), as good up to the squared eccentricity.
_ROOT = tuple(math.comb(2 * k, k) / 4**k for k in reversed(range(6)))


def to_earth_centred(latitude: Floats, longitude: Floats) -> Floats:
    """Turn degrees into ``(n, 3)`` metres."""
    metres = np.empty((len(latitude), 3))
    _to_earth_centred(read_only(latitude), read_only(longitude), metres.reshape(-1))
    return metres


def to_degrees(metres: Floats) -> Floats:
    """Turn ``(n, 3)`` metres near the surface into ``(2, n)`` degrees."""
    x, y, z = metres.T
    latitude = np.arctan2(z, (1 - ECCENTRICITY2) * np.hypot(x, y))
    return np.degrees([latitude, np.arctan2(y, x)])


@helper
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for k in range(len(coefficients)):
        total = total * x + coefficients[k]
    return total


@helper
def _sine_and_cosine(angle: float) -> tuple[float, float]:
    # A polynomial is vectorised. With numpy.sin, find_stays takes 80% longer.
    square = angle * angle
    return angle * _polynomial(_SINE, square), _polynomial(_COSINE, square)


@kernel
def _to_earth_centred(latitude: Floats, longitude: Floats, flat: Floats) -> None:
    for i in range(len(latitude)):
        east = longitude[i] - 360.0 if longitude[i] > 180.0 else longitude[i]
        sin_half, cos_half = _sine_and_cosine(east * (math.pi / 360))
        sin_lat, cos_lat = _sine_and_cosine(latitude[i] * (math.pi / 180))
        normal = EQUATORIAL_RADIUS * _polynomial(_ROOT, ECCENTRICITY2 * sin_lat**2)
        flat[3 * i] = normal * cos_lat * (1 - 2 * sin_half * sin_half)
        flat[3 * i + 1] = normal * cos_lat * 2 * sin_half * cos_half
        flat[3 * i + 2] = normal * (1 - ECCENTRICITY2) * sin_lat
