"""A second, naive sonar simulation that shares nothing with the product's, and knows when it pinged.

Every echo is a delayed copy of the pulse, added in the time domain.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.signal import fftconvolve

from engine.readers.survey import Footprint, Rows, Survey
from engine.simulate.survey import MemoryAudio


@dataclass(frozen=True)
class ForeignRig:
    """Times are in milliseconds. The direct pulse and the noise are against the echo's typical peak."""

    carriers: tuple = (25e3, 40e3)
    rate: float = 200e3
    pulse: float = 0.4
    shape: str = "hann"  # or "abrupt" or "ringing"
    sweep: float = 0.0  # hertz
    direct: float = 3.0
    echo: tuple = (4.0, 9.0)
    scatterers: int = 60
    noise: float = 0.01
    pings: int = 5
    gap: tuple = (25.0, 60.0)
    lead: tuple = (2.0, 30.0)
    gain_spread: float = 0.0  # of whole recordings
    new_speckle: bool = False  # at every ping
    layout: str = "continuous"  # or "files" or "rows", of one ping each
    in_turn: bool = False  # the carriers take turns
    tracks: bool = False  # a track for each carrier
    hum: float = 0.0  # with an offset and a steady whistle
    ceiling: float = np.inf
    ping_spread: float = 0.0  # of the transmitter's level
    clicks: int = 0  # in one recording in three

    def wave(self, carrier):
        t = np.arange(int(self.pulse * self.rate / 1000 * (3 if self.shape == "ringing" else 1))) / self.rate
        part = t * 1000 / self.pulse
        envelope = {
            "hann": np.sin(np.pi * part) ** 2,
            "abrupt": np.ones(len(t)),
            "ringing": 4 * part * np.exp(1 - 4 * part),
        }[self.shape]
        return envelope * np.sin(2 * np.pi * (carrier + self.sweep * (0.5 - part / 2)) * t)


def random_rig(seed):
    random = np.random.default_rng(seed)

    def one_of(*options):
        return options[random.integers(len(options))]

    carriers = one_of(
        (25e3, 40e3), (25e3, 40e3), (40e3,), (20e3, 32e3, 50e3), (30e3, 60e3), (18e3,), (120e3,)
    )
    chirp = len(carriers) == 1 and random.random() < 0.4
    pulse = one_of(1.0, 2.0) if chirp else one_of(0.3, 0.5, 1.0)
    start = max(one_of(2.5, 4.0, 6.0, 12.0), 2.5 * pulse)
    end = start + one_of(2.0, 5.0, 10.0)
    gap = (end + 3 * pulse) * one_of(1.3, 2.0, 5.0)
    layout = one_of("continuous", "continuous", "continuous", "files", "rows")
    return ForeignRig(
        carriers=carriers,
        rate=one_of(
            *(rate for rate in (48e3, 96e3, 192e3, 250e3, 384002, 5e5) if rate > 2.6 * max(carriers))
        ),
        pulse=pulse,
        shape=one_of("hann", "abrupt") if chirp else one_of("hann", "abrupt", "ringing"),
        sweep=0.4 * carriers[0] if chirp else 0.0,
        direct=one_of(0.0, 0.3, 1.0, 3.0, 20.0),
        echo=(start, end),
        scatterers=one_of(6, 40, 200),
        noise=one_of(0.0, 0.003, 0.02, 0.05),
        pings=one_of(1, 2, 5, 10),
        gap=(gap, gap * one_of(1.0, 1.3, 3.0)),
        lead=one_of((0.0, 0.0), (1.0, 1.0), (2.0, 30.0)),
        gain_spread=one_of(0.0, 0.0, 0.3),
        new_speckle=random.random() < 0.2,
        layout=layout,
        tracks=layout != "rows" and random.random() < 0.2,
        hum=one_of(0.0, 0.0, 1.0),
        ceiling=one_of(np.inf, np.inf, 6.0),
        in_turn=layout == "continuous" and gap > 2 * len(carriers) * end and random.random() < 0.5,
        ping_spread=one_of(0.0, 0.03, 0.1),
        clicks=one_of(0, 0, 0, 1),
    )


def foreign_survey(rig, footprints=12, seed=0):
    """The survey, and each footprint's ping times in seconds from the start of their recordings."""
    random = np.random.default_rng(seed)
    made, times = [], []
    for number in range(footprints):
        patch, gain = _patch(rig, random), 0.03 * random.lognormal(0, rig.gain_spread)
        counts = [rig.pings] if rig.layout == "continuous" else [1] * rig.pings
        samples, seconds = zip(
            *(_recording(rig, patch, count, gain, random) for count in counts), strict=True
        )
        if rig.layout == "rows":
            rows = np.full((len(samples), max(map(len, samples))), np.nan, np.float32)
            for row, values in zip(rows, samples, strict=True):
                row[: len(values)] = values[:, 0]
            recordings = (Rows(Path("pings.npz"), rows, "", rig.rate),)
        else:
            recordings = tuple(MemoryAudio.of(f"{number}.wav", values, rig.rate) for values in samples)
        made.append(Footprint(f"patch {number:03}", "ab"[number % 2], recordings))
        times.append(np.concatenate(seconds))
    return Survey(Path("foreign"), tuple(made)), times


def _patch(rig, random):
    start, end = rig.echo
    delays = start + (end - start) * random.beta(1.3, 2.2, rig.scatterers)
    overlap = max(1, rig.scatterers * rig.pulse / (end - start))
    return delays, random.normal(0, 0.5 * random.lognormal(0, 0.3) / overlap**0.5, rig.scatterers)


def _recording(rig, patch, pings, gain, random):
    starts = random.uniform(*rig.lead) + np.append(0, np.cumsum(random.uniform(*rig.gap, pings - 1)))
    turn = rig.gap[0] / len(rig.carriers) if rig.in_turn else 0
    frames = int((starts[-1] + rig.gap[0]) * rig.rate / 1000)
    samples = np.zeros((frames, len(rig.carriers)))
    for place, carrier in enumerate(rig.carriers):
        impulses = np.zeros(frames)
        for start in starts + place * turn:
            delays, heights = patch
            delays = delays + random.normal(0, 0.02 if rig.new_speckle else 0.001, len(delays))
            level = random.lognormal(0, rig.ping_spread)
            np.add.at(impulses, ((start + delays) * rig.rate / 1000).astype(int), level * heights)
            impulses[int(start * rig.rate / 1000)] += level * rig.direct
        samples[:, place] = fftconvolve(impulses, rig.wave(carrier))[:frames]
    if not rig.tracks:
        samples = samples.sum(axis=1, keepdims=True)
    t = np.arange(frames)[:, None] / rig.rate
    samples += rig.hum * (2 + np.sin(314 * t + random.uniform(0, 6)) + 0.05 * np.sin(2 * np.pi * 9e3 * t))
    if random.random() < 1 / 3:
        samples[random.integers(frames, size=rig.clicks)] += 3
    samples += random.normal(0, rig.noise, samples.shape)
    return np.clip(gain * samples, -0.03 * rig.ceiling, 0.03 * rig.ceiling), starts / 1000


def faults(rig, prepared, times):
    """What the chain got wrong, in words."""
    recipe, curves = prepared.recipe, prepared.curves
    bands = sorted((channel.band for channel in recipe.channels), key=lambda band: band.centre)
    if len(bands) != len(rig.carriers) or any(
        abs(band.centre - carrier) > 0.05 * carrier for band, carrier in zip(bands, rig.carriers, strict=True)
    ):
        return [f"bands {recipe.channel_names}"]
    found = []
    expected = len(times) * rig.pings * len(bands)
    if not 0.97 * expected <= len(curves.values) <= expected:
        return [f"{len(curves.values)} echoes of {expected}"]
    # When each window opens and closes, after the nearest true ping.
    delays = []
    for origin, footprint in zip(
        *(v[curves.channel == 0] for v in (prepared.origins, curves.footprint)), strict=True
    ):
        truth = times[int(curves.footprints.names[footprint][-3:])]
        if rig.layout != "continuous":
            truth = truth[[max(origin["row"], origin["recording"])]]
        delay = 1000 * (origin["seconds"] - truth)
        delays.append(delay[np.abs(delay - (0 if rig.direct else rig.echo[0])).argmin()])
    delays = np.array(delays)
    opens, closes = np.median(delays) + recipe.x[[0, -1]]
    start, end = rig.echo
    if rig.direct and np.quantile(np.abs(delays - np.median(delays)), 0.98) > 0.25 * rig.pulse:
        found.append("misaligned")
    if rig.direct and opens < 0.6 * rig.pulse:
        found.append("pulse in window")
    if opens > start + 0.1 * (end - start) + rig.pulse or closes < start + 0.7 * (end - start):
        found.append(f"window {opens:.1f} to {closes:.1f} cuts the echo")
    if closes - opens > 2 * (end - start) + 8 * rig.pulse:
        found.append(f"window {opens:.1f} to {closes:.1f} is too wide")
    return found
