"""The one reader of times: which columns hold them, and what they say."""

from skts._input.times._columns import find_time, is_time_name, tells_time, time_roles
from skts._input.times._durations import DURATION, to_seconds
from skts._input.times._reading import Times, landmarks, read_time_column, read_times
from skts._input.times._summer_time import check_clock_changes
from skts._input.times._units import SECONDS_PER_UNIT, UNIX_SECONDS, as_clock

__all__ = [
    "DURATION",
    "SECONDS_PER_UNIT",
    "UNIX_SECONDS",
    "Times",
    "as_clock",
    "check_clock_changes",
    "find_time",
    "is_time_name",
    "landmarks",
    "read_time_column",
    "read_times",
    "tells_time",
    "time_roles",
    "to_seconds",
]
