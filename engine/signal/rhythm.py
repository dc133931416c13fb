"""Tell one ping from the next, when nothing is known of how often they come."""

import numpy as np

from ..arrays import Floats
from .filtering import Filtered, Sample, smoothed
from .pings import SMOOTHED_OVER_NOISE, Bursts, bursts, echo_envelope, loud_bursts, pulse_matches
from .pulse import FirstSound, Sound
from .recipe import Trigger

MOST_INTERVALS = 8  # from each clip
MOST_CANDIDATES = 100


def bands_come_apart(sample: Sample) -> bool:
    """Whether each file or row holds one band, and a footprint's several hold different ones."""
    footprints = [[one.peaks() for one in clips if len(one.signals) > 1] for clips in sample]
    alone = [
        sorted(peaks.values())[-2] < 0.4 * max(peaks.values()) for clips in footprints for peaks in clips
    ]
    varied = [len({max(peaks, key=peaks.__getitem__) for peaks in clips}) > 1 for clips in footprints]
    return bool(alone and np.mean(alone) > 0.8 and np.mean(varied) > 0.5)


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


def pulse_intervals(first: FirstSound, trigger: Trigger) -> dict[Filtered, float]:
    """Each continuous clip's shortest time from ping to ping; infinite if it holds one ping."""
    return {
        sound.filtered: min(_intervals(sound, first, trigger), default=np.inf)
        for sound in first.sounds
        if sound.filtered.clip.row is None
    }


def _intervals(known: Sound, first: FirstSound, trigger: Trigger) -> list[float]:
    """From a known pulse onwards. A glint can look just like one, but the echo does not repeat after it."""
    filtered, rise = known.filtered, known.rise
    matches, likeness = pulse_matches(filtered, trigger, first.pulse)
    if not len(likeness):
        return []
    own = np.abs(matches.seconds - rise).argmin()
    same = np.abs(np.log(matches.levels / known.level)) < 0.4
    same &= (1 - likeness < 0.03 + 5 * (1 - likeness[own])) & (matches.seconds > rise + 3 * first.width)
    envelope = smoothed(filtered.envelope(trigger.channels), filtered.smoothing)
    floor = max(SMOOTHED_OVER_NOISE * filtered.noise_level(trigger.channels), 0.002 * known.level)
    clear = int(first.width / filtered.step) + filtered.ringing  # of a pulse and its side lobes
    intervals: list[float] = []
    for seconds in matches.seconds[same][:MOST_CANDIDATES]:
        start, repeat = ((np.array([rise, seconds]) - filtered.start) / filtered.step).astype(int)
        length = max(repeat - start - 2 * clear, 0)
        if _repeats(envelope[start + clear :][:length], envelope[repeat + clear :][:length], floor):
            intervals.append(float(seconds - rise))
            rise = seconds
        if len(intervals) == MOST_INTERVALS:
            break
    return intervals


def _repeats(earlier: Floats, later: Floats, floor: float) -> bool:
    """Whether both begin with the same echo. Past its end, `later` may hold another ping."""
    echo = np.flatnonzero(earlier[: len(later)] > floor)
    if not len(echo):
        return False
    pair = np.array([earlier[: echo[-1] + 1], later[: echo[-1] + 1]])
    pair = pair[:, pair.max(axis=0) > floor]
    return bool(pair.min(axis=0).sum() > 0.5 * pair.max(axis=0).sum())


def echo_rhythm(sample: Sample, trigger: Trigger) -> tuple[float, list[list[Floats]]]:
    """The least quiet that parts pings, and each clip's (start, stop) seconds of echoes.

    It is the least at which a clip's bursts come out alike, as pings do and their fragments do not.
    """
    clips = [(one, *echo_envelope(one, trigger)) for footprint in sample for one in footprint]
    continuous = [clip for clip in clips if clip[0].clip.row is None]
    hold = clips[0][0].smoothing * clips[0][0].step
    while continuous and hold < max(one.clip.seconds for one, _, _ in continuous):
        found = [bursts(envelope, threshold, hold / one.step) for one, envelope, threshold in continuous]
        if np.mean([_are_whole_pings(each) for each in found]) >= 0.9:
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
    return bool(found.energies[alike].sum() > 0.85 * found.energies.sum()) and not paired


def already_cut(sample: Sample, echoes: list[list[Floats]]) -> bool:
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
