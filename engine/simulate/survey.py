"""Whole simulated surveys: as recordings, as WAV files, or directly as envelopes."""

import io
import struct
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import scipy.fft
import soundfile

from ..arrays import Floats
from ..progress import Monitor, Progress
from ..readers.survey import Audio, Footprint, Survey
from ..signal.curves import Curves, FootprintTable
from ..store.atomic import replacing
from .rigs import PAPER_RIG, Rig
from .scattering import Complexes, Sonar
from .terrains import KNOWN_TERRAINS, TERRAINS, Terrain

SIMULATED = "These recordings are simulated."
CURVES_WINDOW = (0.45, 1.9)  # in round trips along the beam's axis


@dataclass(frozen=True)
class MemoryAudio(Audio):
    samples: Floats = field(compare=False, repr=False)

    @staticmethod
    def of(name: str, samples: Floats, sample_rate: float) -> MemoryAudio:
        tracks = samples.astype(np.float32).reshape(len(samples), -1)
        return MemoryAudio(Path(name), sample_rate, *tracks.shape, samples=tracks)

    def read(self, start: int, stop: int) -> Floats:
        return self.samples[start:stop]


def simulate_survey(
    terrains: Sequence[Terrain | str] = KNOWN_TERRAINS,
    footprints: int = 20,
    pings: int = 10,
    rig: Rig = PAPER_RIG,
    seed: int = 1,
) -> Survey:
    """One continuous recording for each of `footprints` patches of each terrain."""
    sonar = Sonar(rig)
    patches = []
    for name, terrain, random in _patches(terrains, footprints, seed):
        samples = _record(sonar, sonar.ping(terrain, pings, random), random)
        audio = MemoryAudio.of(f"{name}.wav", samples, rig.sample_rate)
        patches.append(Footprint(name, terrain.name, (audio,)))
    return Survey(Path("simulated"), tuple(patches), notes=(SIMULATED,))


def simulate_curves(
    terrains: Sequence[Terrain | str] = KNOWN_TERRAINS,
    footprints: int = 20,
    pings: int = 10,
    rig: Rig = PAPER_RIG,
    seed: int = 1,
    points: int = 1024,
) -> Curves:
    """The envelopes of the same patches as `simulate_survey`, without making or filtering waveforms."""
    sonar = Sonar(rig)
    seconds = np.linspace(*CURVES_WINDOW, points) * rig.axis_seconds
    offsets = np.fft.fftfreq(sonar.bins, sonar.seconds / sonar.bins)
    passed = np.abs(offsets) < 1.25 * rig.bandwidth
    to_grid = (np.exp(2j * np.pi * np.outer(offsets[passed], seconds)) / sonar.bins).astype(np.complex64)
    noise = np.float32(rig.noise * sonar.bins * np.sqrt(2 / sonar.frames))

    names, labels, spectra = [], [], []
    for name, terrain, random in _patches(terrains, footprints, seed):
        spectrum = sonar.ping(terrain, pings, random).reshape(-1, sonar.bins)[:, passed]
        hiss = random.standard_normal((len(spectrum), 2 * spectrum.shape[1]), np.float32)
        spectra.append(spectrum + noise * hiss.view(np.complex64))
        names.append(name)
        labels.append(terrain.name)
    footprint, channel, ping = np.indices((len(names), len(rig.carriers), pings)).reshape(3, -1)
    return Curves(
        values=np.abs(np.concatenate(spectra) @ to_grid),
        footprint=footprint,
        channel=channel,
        ping=ping,
        footprints=FootprintTable(tuple(names), tuple(labels), {}),
        channels=tuple(f"{carrier / 1000:g} kHz" for carrier in rig.carriers),
        observed=np.ones((len(rig.carriers), points), bool),
        x=seconds * 1000,
        x_unit="ms",
    )


def write_survey(survey: Survey, folder: Path, monitor: Monitor | None = None) -> None:
    """Write `folder/<label>/<footprint>.wav`, or `folder/<footprint>.wav` where there is no label."""
    monitor = monitor or Monitor()
    for done, footprint in enumerate(survey.footprints, 1):
        with replacing(Path(folder, footprint.label or "", f"{footprint.name}.wav")) as draft:
            draft.write_bytes(_wav_bytes(footprint))
        monitor.report(Progress("Writing simulated recordings", done, len(survey.footprints)))


def _patches(
    terrains: Sequence[Terrain | str], footprints: int, seed: int
) -> Iterator[tuple[str, Terrain, np.random.Generator]]:
    """In order of name. A patch depends only on the seed, its terrain and its number."""
    kinds = [TERRAINS[terrain] if isinstance(terrain, str) else terrain for terrain in terrains]
    digits = max(2, len(str(footprints)))
    for terrain in sorted(kinds, key=lambda kind: kind.name):
        for number in range(1, footprints + 1):
            random = np.random.default_rng([seed, zlib.crc32(terrain.name.encode()), number])
            yield f"{terrain.name.replace(' ', '_')}_{number:0{digits}}", terrain, random


def _record(sonar: Sonar, spectra: Complexes, random: np.random.Generator) -> Floats:
    """(frames, tracks): each ping on its carriers, at uneven times, in noise."""
    rig = sonar.rig
    carriers, pings, bins = spectra.shape
    wide = np.zeros((carriers, pings, sonar.frames), np.complex64)
    wide[..., : bins // 2], wide[..., -bins // 2 :] = spectra[..., : bins // 2], spectra[..., -bins // 2 :]
    turning = np.exp(2j * np.pi * np.outer(rig.carriers, np.arange(sonar.frames)) / rig.sample_rate)
    # The transform wraps the very front of the pulse round to the end.
    slow = np.roll(scipy.fft.ifft(wide), int(2 * rig.pulse_seconds * rig.sample_rate), axis=-1)
    waves = (slow * turning[:, None].astype(np.complex64)).real * (sonar.frames / bins)
    if not rig.separate_tracks:
        waves = waves.sum(axis=0, keepdims=True)

    gaps = random.uniform(*rig.gaps, size=(pings,))
    gaps[0] *= random.uniform(0.2, 0.6)
    starts = (np.cumsum(gaps) * rig.sample_rate).astype(int)
    frames = starts[-1] + max(sonar.frames, int(0.6 * rig.gaps[0] * rig.sample_rate))
    samples = rig.noise * random.standard_normal((frames, len(waves)), np.float32)
    for ping, start in enumerate(starts):
        samples[start : start + sonar.frames] += waves[:, ping].T
    return np.clip(samples, -1, 1)


def _wav_bytes(footprint: Footprint) -> bytes:
    """16-bit WAV, with a GUANO tag that says it is simulated and gives any position."""
    (audio,) = footprint.recordings
    assert isinstance(audio, Audio)
    stream = io.BytesIO()
    soundfile.write(stream, audio.read(0, audio.frames), round(audio.sample_rate), "PCM_16", format="WAV")
    tag = "GUANO|Version: 1.0\nNote: Simulated by sonargui\n"
    if "latitude" in footprint.columns:
        tag += f"Loc Position: {footprint.columns['latitude']} {footprint.columns['longitude']}\n"
    text = tag.encode() + b"\n" * (len(tag) % 2)
    body = stream.getvalue()[8:] + b"guan" + struct.pack("<I", len(text)) + text
    return b"RIFF" + struct.pack("<I", len(body)) + body
