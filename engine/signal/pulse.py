"""Recognise the outgoing pulse: the one early sound that is the same over every footprint."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from ..arrays import Floats
from .filtering import Filtered, Sample
from .pings import bursts
from .recipe import Pulse, Trigger

OVER_NOISE = 4.5
UNDER_PEAK = 0.015
SIDE_LOBE = 0.25  # a hump this faint, just ahead of a loud one, is its side lobe
SOUNDS_PER_CLIP = 8
CLIPS_PER_FOOTPRINT = 2
# Shapes are compared on this axis, where a sound is half way up at 0 and half way down at 1.
WIDTHS = np.linspace(-1, 2.5, 71)
BODY = WIDTHS <= 1.5
AFTERWARDS = (WIDTHS >= 1.7) & (WIDTHS <= 2.3)


@dataclass(frozen=True, eq=False)
class Sound:
    footprint: int
    filtered: Filtered
    order: int  # in its clip
    rise: float  # seconds
    width: float
    level: float
    share: float
    over_threshold: float
    shape: Floats  # on WIDTHS


@dataclass(frozen=True, eq=False)
class FirstSound:
    """The best candidate for the pulse, with the evidence for it."""

    sounds: list[Sound]  # one from each clip
    pulse: Pulse
    width: float
    alike: bool  # in shape, over most footprints
    steady: bool  # in level
    isolated: bool  # it comes first, and quiet follows it
    follows_range: bool  # its place is fixed within a footprint and moves between them, as an echo's does


def first_sound(sample: Sample, trigger: Trigger) -> FirstSound | None:
    sounds = [
        sound
        for footprint, clips in enumerate(sample)
        for filtered in clips[:CLIPS_PER_FOOTPRINT]
        for sound in _early_sounds(filtered, trigger, footprint)
    ]
    if not sounds:
        return None
    same = _recurring(sounds)
    shapes = np.array([sound.shape for sound in same])
    shape = np.median(shapes, axis=0)
    widths, levels = np.array([(sound.width, sound.level) for sound in same]).T
    width, level = float(np.median(widths)), float(np.median(levels))
    unlike = 1 - _standard(shapes[:, BODY]) @ _standard(shape[BODY])
    share, over_threshold, order = np.median(
        [(one.share, one.over_threshold, one.order) for one in same], axis=0
    )
    return FirstSound(
        sounds=same,
        pulse=Pulse(WIDTHS[BODY] * width, shape[BODY] / shape.max(), level, float(share)),
        width=width,
        alike=_most(unlike) < 0.05 and _most(np.abs(np.log(widths / width))) < 0.2,
        # Whatever barely passes the threshold has about the same level too.
        steady=_most(np.abs(np.log(levels / level))) < 0.2 and over_threshold > 1.5,
        isolated=order == 0 and np.quantile(shapes[:, AFTERWARDS].mean(axis=1), 0.9) < 0.3,
        follows_range=_follows_range(same, width),
    )


def _most(values: Floats) -> float:
    return float(np.quantile(values, 0.75))


def _standard(shapes: Floats) -> Floats:
    centred = shapes - shapes.mean(axis=-1, keepdims=True)
    return centred / np.linalg.norm(centred, axis=-1, keepdims=True)


def _early_sounds(filtered: Filtered, trigger: Trigger, footprint: int) -> list[Sound]:
    envelope = filtered.envelope(trigger.channels)
    loudest = float(envelope.max())
    threshold = trigger.threshold or max(
        OVER_NOISE * filtered.noise_level(trigger.channels), UNDER_PEAK * loudest
    )
    found = bursts(envelope, threshold, filtered.smoothing / 4)
    places = np.arange(len(envelope))
    spans = zip(found.starts, found.stops, strict=True)
    humps = filter(None, (_first_hump(envelope, start, stop, filtered.ringing) for start, stop in spans))
    sounds = []
    for order, (rise, fall, level) in enumerate(islice(humps, SOUNDS_PER_CLIP)):
        near = slice(max(int(2 * rise - fall) - 1, 0), int(4 * fall - 3 * rise) + 2)
        shape = np.interp(rise + WIDTHS * (fall - rise), places[near], envelope[near]) / level
        rise, width = filtered.start + rise * filtered.step, (fall - rise) * filtered.step
        sounds.append(
            Sound(footprint, filtered, order, rise, width, level, level / loudest, level / threshold, shape)
        )
    return sounds


def _first_hump(envelope: Floats, start: int, stop: int, reach: int) -> tuple[float, float, float] | None:
    """Where a burst's first hump passes half its height, up and down, and that height."""
    while True:
        ahead = envelope[start : stop + 4 * reach]
        highest = np.maximum.accumulate(ahead)
        fallen = np.flatnonzero(ahead < highest / 2)
        fall = start + (fallen[0] if len(fallen) else len(ahead) - 1)
        level = float(highest[fall - start])
        if level > SIDE_LOBE * envelope[fall : fall + reach].max():
            break
        if fall >= stop:
            return None
        start = fall
    top = start + int(np.argmax(ahead[: fall - start + 1]))
    lower = np.flatnonzero(envelope[max(top - 16 * reach, 0) : top] < level / 2)
    rise = max(top - 16 * reach, 0) + (lower[-1] if len(lower) else 0)
    up = np.interp(level / 2, envelope[[rise, rise + 1]], [rise, rise + 1])
    down = np.interp(level / 2, envelope[[fall, fall - 1]], [fall, fall - 1])
    return float(up), float(max(down, up + 1)), level


def _recurring(sounds: Sequence[Sound]) -> list[Sound]:
    """One sound from each clip, as alike and as early as can be."""
    shapes = _standard(np.array([sound.shape[BODY] for sound in sounds]))
    widths, levels = np.log([(sound.width, sound.level) for sound in sounds]).T
    costs = (
        (1 - shapes @ shapes.T) / 0.02
        + np.abs(widths[:, None] - widths) / 0.1
        + np.minimum(np.abs(levels[:, None] - levels) / 0.1, 2)
        + 0.7 * np.sqrt([sound.order for sound in sounds])
    )
    firsts = np.flatnonzero([sound.order == 0 for sound in sounds])
    best = np.minimum(np.minimum.reduceat(costs, firsts, axis=1), 6).sum(axis=1).argmin()
    parts = np.split(costs[best], firsts[1:])
    return [sounds[int(first + part.argmin())] for first, part in zip(firsts, parts, strict=True)]


def _follows_range(sounds: Sequence[Sound], width: float) -> bool:
    rises: dict[int, list[float]] = {}
    for sound in sounds:
        rises.setdefault(sound.footprint, []).append(sound.rise)
    within = [np.ptp(seconds) for seconds in rises.values() if len(seconds) > 1]
    between = np.array([seconds[0] for seconds in rises.values()])
    return bool(
        within and np.median(within) < width / 4 and _most(np.abs(between - np.median(between))) > width
    )
