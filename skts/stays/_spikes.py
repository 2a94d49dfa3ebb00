"""Setting wild fixes aside before stays are sought."""

import numpy as np

from skts.stays._events import Events, Flags, Rules, distance2
from skts.stays._jit import kernel

_LONGEST_SPIKE = 3  # events


def find_spikes(events: Events, rules: Rules) -> Flags:
    """Flag the events that jump far off the path and straight back."""
    is_spike = np.zeros(len(events.time), dtype=bool)
    _flag_spikes(events, rules, is_spike)
    return is_spike


@kernel
def _flag_spikes(events: Events, rules: Rules, is_spike: Flags) -> None:
    time, position, joined = events
    far = (2 * rules.radius) ** 2
    before = 0
    while before < len(time) - 2:
        first = resume = before + 1
        if distance2(position, before, position, first) > far and joined[first]:
            for after in range(first + 1, min(first + _LONGEST_SPIKE + 1, len(time))):
                if not joined[after]:
                    break
                detour = max(far, 2 * distance2(position, before, position, after))
                wild = True
                for i in range(first, after):
                    away = min(
                        distance2(position, i, position, before),
                        distance2(position, i, position, after),
                    )
                    wild &= away > detour
                    # Events that agree with each other could be a stay or a trip.
                    if i > first and distance2(position, i, position, i - 1) < away:
                        wild &= after - first == 2
                        wild &= time[i] - time[i - 1] < rules.min_duration
                if wild:
                    for i in range(first, after):
                        is_spike[i] = True
                    resume = after
                    break
        before = resume
