"""Learn how pings are found, and when their echoes arrive, from a sample of filtered clips."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats
from ..settings.echoes import EchoSettings
from .filtering import Filtered, smoothed
from .pings import SMOOTHED_OVER_NOISE, Bursts, bursts, echo_envelope, find_pings, loud_bursts, pulse_matches
from .pulse import FirstSound, first_sound
from .recipe import Pulse, Trigger

Sample = Sequence[Sequence[Filtered]]  # clips by footprint

ECHO_FLOOR = 0.03  # an echo lasts while it is above this share of its peak, and above the noise
WINDOW_MARGIN = 0.08
PINGS_PER_CLIP = 8


@dataclass(frozen=True, eq=False)
class Timing:
    trigger: Trigger
    window: tuple[float, float]  # seconds


@dataclass(frozen=True, eq=False)
class _Profiles:
    """The typical ping of each footprint that has any."""

    seconds: Floats
    levels: Floats  # (footprints, seconds), smoothed
    noise: Floats  # (footprints,)


def sounding_together(sample: Sample, channels: int) -> list[tuple[int, ...]]:
    """Group the channels. Bands that are pinged in turn, or kept in different rows, are timed apart."""
    products = np.zeros((channels, channels))
    for filtered in (one for footprint in sample[:8] for one in footprint):
        heard = list(filtered.signals)
        slow = smoothed(np.abs([filtered.signals[channel] for channel in heard]), 4 * filtered.smoothing)
        slow = np.sqrt(slow) - np.sqrt(slow).mean(axis=1, keepdims=True)
        slow /= np.maximum(np.linalg.norm(slow, axis=1, keepdims=True), np.finfo(np.float32).tiny)
        products[np.ix_(heard, heard)] += slow @ slow.T
    groups: list[list[int]] = []
    for channel in range(channels):
        for group in groups:
            if products[channel, group[0]] > 0.4 * min(
                products[channel, channel], products[group[0], group[0]]
            ):
                group.append(channel)
                break
        else:
            groups.append([channel])
    return [tuple(group) for group in groups]


def find_timing(sample: Sample, channels: tuple[int, ...], settings: EchoSettings) -> Timing | None:
    """None if there are no pings to be found."""
    sample = [kept for footprint in sample if (kept := [one for one in footprint if one.hears(channels)])]
    trigger = Trigger(channels, "start", threshold=settings.threshold)
    if settings.align in ("auto", "pulse"):
        first = first_sound(sample, trigger)
        timing = first and _on_pulse(sample, trigger, first, insist=settings.align == "pulse")
        if timing or settings.align == "pulse":
            return timing
    if settings.align == "start":
        return _on_start(sample, trigger)
    hold, echoes = _echo_rhythm(sample, trigger)
    if settings.align == "auto" and _already_cut(sample, echoes):
        return _on_start(sample, trigger)
    return _on_echo(sample, replace(trigger, alignment="echo", hold=hold), echoes)


def _on_pulse(sample: Sample, trigger: Trigger, first: FirstSound, insist: bool) -> Timing | None:
    if not (insist or (first.alike and (first.steady or first.isolated) and not first.follows_range)):
        return None
    interval = _pulse_interval(sample, trigger, first.pulse)
    trigger = replace(trigger, alignment="pulse", pulse=first.pulse, hold=0.8 * interval)
    profiles = _profiles(sample, trigger, 0, interval - 2 * first.width)
    if profiles is None:
        return None
    window = _echo_window(_after_pulse(profiles, first.width))
    if window is None:
        return Timing(trigger, (2 * first.width, profiles.seconds[-1])) if insist else None
    # A first sound that varies in level may be a target's echo. Ahead of a long echo, it is the pulse.
    if not (insist or first.steady or _echo_seconds(profiles, window) > 4 * first.width):
        return None
    return Timing(replace(trigger, hold=min(trigger.hold, 2 * window[1])), window)


def _pulse_interval(sample: Sample, trigger: Trigger, pulse: Pulse) -> float:
    """A short time from ping to ping; infinite if each clip holds one ping."""
    intervals = []
    for filtered in (footprint[0] for footprint in sample if footprint[0].clip.row is None):
        matches, likeness = pulse_matches(filtered, trigger, pulse)
        if len(likeness):
            best = np.argmax(likeness - 0.02 * np.abs(np.log(matches.levels / pulse.level)))
            same = np.abs(np.log(matches.levels / matches.levels[best])) < 0.3
            same &= 1 - likeness < 0.02 + 5 * (1 - likeness[best])
            gaps = np.diff(matches.seconds[same])
            intervals.append(np.quantile(gaps, 0.1, method="lower") if len(gaps) else np.inf)
    return float(np.quantile(intervals, 0.5, method="higher")) if intervals else np.inf


def _after_pulse(profiles: _Profiles, width: float) -> _Profiles:
    """Without the pulse, and without any ringing that is the same in all footprints."""
    upper = np.quantile(profiles.levels, 0.8, axis=0)
    rising = np.flatnonzero((np.diff(upper) >= 0) & (profiles.seconds[1:] > 1.5 * width))
    end = rising[0] if len(rising) else len(upper) - 1
    levels = profiles.levels[:, end:].copy()
    if len(levels) > 3:
        ringing = np.minimum.accumulate(np.median(levels, axis=0))
        levels[levels < 1.5 * ringing] = 0
    return _Profiles(profiles.seconds[end:], levels, profiles.noise)


def _echo_seconds(profiles: _Profiles, window: tuple[float, float]) -> float:
    """How long a typical echo stays loud."""
    levels = profiles.levels[:, profiles.seconds >= window[0]]
    loud = levels > 0.2 * levels.max(axis=1, keepdims=True)
    return float(np.median(loud.sum(axis=1)) * (profiles.seconds[1] - profiles.seconds[0]))


def _echo_rhythm(sample: Sample, trigger: Trigger) -> tuple[float, list[list[Floats]]]:
    """The least quiet that parts pings, and each clip's (start, stop) seconds of echoes.

    It is the least at which a clip's bursts come out alike, as pings do and their fragments do not.
    """
    clips = [(one, *echo_envelope(one, trigger)) for footprint in sample for one in footprint]
    continuous = [clip for clip in clips if clip[0].clip.row is None]
    hold = clips[0][0].smoothing * clips[0][0].step
    while continuous and hold < max(one.clip.seconds for one, _, _ in continuous):
        found = [bursts(envelope, threshold, hold / one.step) for one, envelope, threshold in continuous]
        if np.mean([_are_whole_pings(each) for each in found]) >= 0.8:
            break
        hold *= 1.5

    def echoes(one: Filtered, envelope: Floats, threshold: float) -> Floats:
        found = loud_bursts(envelope, threshold, hold / one.step if one.clip.row is None else np.inf)
        return one.start + one.step * np.column_stack([found.starts, found.stops])

    spans = iter([echoes(*clip) for clip in clips])
    return hold, [[next(spans) for _ in footprint] for footprint in sample]


def _are_whole_pings(found: Bursts) -> bool:
    if len(found.starts) < 2:
        return True
    alike = np.abs(np.log(found.energies / found.usual_energy)) < 1
    intervals = np.diff(found.starts[alike])
    paired = len(intervals) > 2 and np.quantile(intervals, 0.3) < 0.25 * np.quantile(intervals, 0.7)
    return found.energies[alike].sum() > 0.85 * found.energies.sum() and not paired


def _already_cut(sample: Sample, echoes: list[list[Floats]]) -> bool:
    """Whether each clip is one ping, recorded from a fixed moment."""
    clips = [one.clip for footprint in sample for one in footprint]
    counts = [len(spans) for footprint in echoes for spans in footprint]
    if not all(clip.whole for clip in clips) or np.median(counts) > 1:
        return False
    firsts = [np.array(kept) for footprint in echoes if (kept := [s[0] for s in footprint if len(s)])]
    if not firsts:
        return all(clip.row is not None for clip in clips)
    duration = np.median([np.median(spans[:, 1] - spans[:, 0]) for spans in firsts])
    within = [np.median(np.abs(np.diff(spans[:, 0]))) for spans in firsts if len(spans) > 1]
    if within:
        return bool(np.median(within) < 0.2 * duration)
    return clips[0].row is not None or bool(np.std([spans[0, 0] for spans in firsts]) < 0.5 * duration)


def _on_start(sample: Sample, trigger: Trigger) -> Timing | None:
    profiles = _profiles(sample, trigger, 0, np.inf)
    return profiles and Timing(trigger, _echo_window(profiles) or (0, profiles.seconds[-1]))


def _on_echo(sample: Sample, trigger: Trigger, echoes: list[list[Floats]]) -> Timing | None:
    clips = [spans for footprint in echoes for spans in footprint if len(spans)]
    if not clips:
        return None
    duration = float(np.quantile([np.median(spans[:, 1] - spans[:, 0]) for spans in clips], 0.9))
    gaps = [np.min(spans[1:, 0] - spans[:-1, 1]) for spans in clips if len(spans) > 1]
    quiet = float(np.median(gaps)) if gaps else np.inf
    trigger = replace(trigger, hold=max(trigger.hold, min(0.5 * quiet, duration)))
    spare = min(0.5 * quiet, duration)
    profiles = _profiles(sample, trigger, -min(spare, 0.5 * duration), duration + spare)
    window = profiles and _echo_window(profiles)
    return Timing(trigger, window) if window else None


def _profiles(sample: Sample, trigger: Trigger, earliest: float, latest: float) -> _Profiles | None:
    """From `earliest` to `latest` seconds after the pings, or as far as most recordings run."""
    found = [[(one, find_pings(one, trigger).seconds[:PINGS_PER_CLIP]) for one in clips] for clips in sample]
    found = [kept for clips in found if (kept := [(one, pings) for one, pings in clips if len(pings)])]
    if not found:
        return None
    recorded = np.quantile([max(one.clip.seconds - pings[0] for one, pings in clips) for clips in found], 0.2)
    first = found[0][0][0]
    seconds = np.arange(earliest, min(latest, recorded), first.step)
    if len(seconds) < 4:
        return None
    levels, noise = [], []
    for clips in found:
        stretches = [
            one.envelope(trigger.channels).take(
                np.rint((pings[:, None] + seconds - one.start) / one.step).astype(int), mode="clip"
            )
            for one, pings in clips
        ]
        ordered = np.sort(np.vstack(stretches), axis=0)
        levels.append(ordered[(len(ordered) - 1) // 2])
        noise.append(np.median([one.noise_level(trigger.channels) for one, _ in clips]))
    return _Profiles(seconds, smoothed(np.array(levels), first.smoothing // 2), np.array(noise))


def _echo_window(profiles: _Profiles) -> tuple[float, float] | None:
    """Wide enough for the echoes of all footprints but the most extreme. None if few have any."""
    levels, seconds = profiles.levels, profiles.seconds
    floors = np.maximum(1.2 * SMOOTHED_OVER_NOISE * profiles.noise, ECHO_FLOOR * levels.max(axis=1))
    loud = levels > floors[:, None]
    loud = loud[loud.any(axis=1)]
    if 3 * len(loud) < len(levels):
        return None
    extreme = 1 if len(loud) >= 12 else 0
    start = seconds[np.sort(loud.argmax(axis=1))[extreme]]
    end = seconds[-1 - np.sort(loud[:, ::-1].argmax(axis=1))[extreme]]
    margin = WINDOW_MARGIN * (end - start) + 4 * (seconds[1] - seconds[0])
    return float(max(start - margin, seconds[0])), float(min(end + margin, seconds[-1]))
