"""Setting wild fixes aside before stays are sought."""

import numpy as np

from skts.stays._events import Events, Flags, Integers, Rules, copy_row, distance2
from skts.stays._jit import kernel

_LONGEST_SPIKE = 3  # events


def remove_spikes(events: Events, rules: Rules) -> tuple[Events, Integers]:
    """Drop the events that jump far off the path and straight back.

    Also return, for each one dropped, how many of the events left come before it.
    """
    is_spike = np.zeros(len(events.time), dtype=bool)
    _flag_spikes(events, rules, is_spike)
    spikes = np.flatnonzero(is_spike)
    if len(spikes):
        kept = Events._make(np.empty_like(field[len(spikes) :]) for field in events)
        _copy_others(events, is_spike, kept)
        events = kept
    return events, spikes - np.arange(len(spikes))


def restore_spikes(spans: Integers, spikes: Integers) -> Integers:
    """Renumber spans to count the dropped events, which never end a span."""
    first = spans[:, 0] + np.searchsorted(spikes, spans[:, 0], side="right")
    stop = spans[:, 1] + np.searchsorted(spikes, spans[:, 1], side="left")
    return np.column_stack([first, stop])


@kernel
def _copy_others(events: Events, is_spike: Flags, kept: Events) -> None:
    j = 0
    for i in range(len(is_spike)):
        if not is_spike[i]:
            kept.time[j], kept.joined[j] = events.time[i], events.joined[i]
            copy_row(events.position, i, kept.position, j)
            j += 1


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
