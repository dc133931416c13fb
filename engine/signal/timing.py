"""Choose what pings are timed from: the outgoing pulse, the start of the recording, or the echo."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..settings.echoes import EchoSettings
from .echo_window import after_pulse, echo_window, typical_pings
from .filtering import Sample
from .pulse import FirstSound, first_sound
from .recipe import Trigger
from .rhythm import already_cut, echo_rhythm, pulse_intervals


@dataclass(frozen=True, eq=False)
class Timing:
    trigger: Trigger
    window: tuple[float, float]  # seconds


def find_timing(sample: Sample, channels: tuple[int, ...], settings: EchoSettings) -> Timing | None:
    """None if there are no pings to be found."""
    sample = [kept for footprint in sample if (kept := [one for one in footprint if one.hears(channels)])]
    trigger = Trigger(channels, "start", threshold=settings.threshold)
    if settings.align in ("auto", "pulse"):
        first = first_sound(sample, trigger)
        timing = _on_pulse(sample, trigger, first, insist=settings.align == "pulse") if first else None
        if timing or settings.align == "pulse":
            return timing
    if settings.align == "start":
        return _on_start(sample, trigger)
    hold, echoes = echo_rhythm(sample, trigger)
    if settings.align == "auto" and already_cut(sample, echoes):
        return _on_start(sample, trigger)
    return _on_echo(sample, replace(trigger, alignment="echo", hold=hold), echoes)


def _on_pulse(sample: Sample, trigger: Trigger, first: FirstSound, insist: bool) -> Timing | None:
    if not (insist or (first.alike and (first.steady or first.isolated) and not first.follows_range)):
        return None
    intervals = pulse_intervals(first, trigger)
    interval = sorted([*intervals.values(), np.inf])[len(intervals) // 2]
    trigger = replace(trigger, alignment="pulse", pulse=first.pulse, hold=0.95 * interval)
    ahead = first.width + sample[0][0].ringing * sample[0][0].step  # the next pulse is heard this early
    pings = typical_pings(
        sample, trigger, 0, interval - ahead, {one: gap - ahead for one, gap in intervals.items()}
    )
    if pings is None:
        return None
    echoes = after_pulse(pings, first.width)
    window = echo_window(echoes)
    if window is None:
        return Timing(trigger, (2 * first.width, pings.seconds[-1])) if insist else None
    trigger = replace(
        trigger, hold=float(np.clip(0.8 * interval, min(window[1], trigger.hold), 1.25 * window[1]))
    )
    if insist or first.steady or echoes.energy > pings.energy / 3 or echoes.loud_seconds > 4 * first.width:
        return Timing(trigger, window)
    # A first sound that varies in level, with little after it, may be a target's echo: so it is kept.
    return Timing(trigger, (-first.width, window[1]))


def _on_start(sample: Sample, trigger: Trigger) -> Timing | None:
    profiles = typical_pings(sample, trigger, 0, np.inf)
    return Timing(trigger, echo_window(profiles) or (0, profiles.seconds[-1])) if profiles else None


def _on_echo(sample: Sample, trigger: Trigger, echoes: list[list[Floats]]) -> Timing | None:
    clips = [spans for footprint in echoes for spans in footprint if len(spans)]
    if not clips:
        return None
    duration = float(np.quantile([np.median(spans[:, 1] - spans[:, 0]) for spans in clips], 0.9))
    gaps = [np.min(spans[1:, 0] - spans[:-1, 1]) for spans in clips if len(spans) > 1]
    quiet = float(np.median(gaps)) if 2 * len(gaps) > len(clips) else np.inf
    trigger = replace(trigger, hold=max(trigger.hold, min(0.5 * quiet, 2 * duration)))
    spare = min(0.5 * quiet, duration)
    profiles = typical_pings(sample, trigger, -min(spare, 0.5 * duration), duration + spare)
    window = profiles and echo_window(profiles)
    return Timing(trigger, window) if window else None
