"""Recordings as pieces that fit in memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..readers.survey import Audio, Footprint, Rows

BLOCK_SAMPLES = 2**20
PROBES = 24  # places at which a long recording is searched for pings
EXCERPTS_PER_SOURCE = 6
GOLDEN_STEP = (5**0.5 - 1) / 2
CREST_FRAMES = 128
RAIL_FRAMES = 256  # clipping puts three samples or more at the extremes within this many
FEWEST_STEPS = 32


@dataclass(frozen=True, eq=False)
class Clip:
    """One row of a table, or a stretch of a continuous recording."""

    tracks: dict[str, Floats]  # by source; float32, with gaps filled
    sample_rate: float
    recording: int  # place in the footprint's recordings
    row: int | None = None  # a row holds one ping
    start: float = 0.0  # seconds into the recording
    owns: tuple[float, float] = (-np.inf, np.inf)  # pings outside these seconds belong to a neighbour
    whole: bool = True
    has_gaps: bool = False

    @property
    def frames(self) -> int:
        return len(next(iter(self.tracks.values())))

    @property
    def seconds(self) -> float:
        return self.frames / self.sample_rate

    @cached_property
    def clipped(self) -> dict[str, Ints]:
        return {source: clipped_samples(samples) for source, samples in self.tracks.items()}


def track_source(track: int) -> str:
    return f"track {track + 1}" if track else ""


def sources_of(recording: Audio | Rows) -> list[str]:
    if isinstance(recording, Rows):
        return [recording.channel]
    return [track_source(track) for track in range(recording.tracks)]


def all_clips(footprint: Footprint, overlap_seconds: float) -> Iterator[Clip]:
    for place, recording in enumerate(footprint.recordings):
        if isinstance(recording, Rows):
            yield from row_clips(recording, place, range(len(recording.values)))
            continue
        overlap = int(overlap_seconds * recording.sample_rate) + 1
        block = max(BLOCK_SAMPLES // recording.tracks, 2 * overlap)
        for start in range(0, recording.frames, block):
            yield audio_clip(recording, place, start, start + block, overlap)


def scattered(count: int) -> list[int]:
    """Places in an order whose beginning is spread evenly, and falls in step with no pattern."""
    return np.argsort(np.arange(count) * GOLDEN_STEP % 1).tolist()


def excerpts(footprint: Footprint, samples: int) -> list[Clip]:
    """A few clips of each source, of about this many samples in all, to learn the recipe from."""
    clips: list[Clip] = []
    taken: dict[str, list[int]] = {}
    for place in scattered(len(footprint.recordings)):
        recording = footprint.recordings[place]
        sizes = taken.setdefault(sources_of(recording)[0], [])
        for clip in _recording_excerpts(recording, place, samples) if _wanting(sizes, samples) else ():
            clips.append(clip)
            sizes.append(clip.frames * len(clip.tracks))
            if not _wanting(sizes, samples):
                break
    return clips


def _wanting(sizes: list[int], samples: int) -> bool:
    return len(sizes) < EXCERPTS_PER_SOURCE and sum(sizes) < samples


def _recording_excerpts(recording: Audio | Rows, place: int, samples: int) -> Iterator[Clip]:
    if isinstance(recording, Rows):
        yield from row_clips(recording, place, scattered(len(recording.values)))
    elif recording.frames:
        yield _busy_stretch(recording, place, samples // recording.tracks)


def _busy_stretch(audio: Audio, place: int, frames: int) -> Clip:
    """The stretch with the most pulsed sound, since a recorder may run long before the first ping."""
    if audio.frames <= frames:
        return audio_clip(audio, place, 0, frames)
    starts = np.linspace(0, audio.frames - frames, min(PROBES, -(-audio.frames // frames))).astype(int)
    return max((audio_clip(audio, place, start, start + frames) for start in starts), key=_pulsed_sound)


def _pulsed_sound(clip: Clip) -> float:
    total = 0.0
    for samples in clip.tracks.values():
        changes = np.diff(samples)  # which discounts wind and hum
        chunks = changes[: len(changes) // CREST_FRAMES * CREST_FRAMES].reshape(-1, CREST_FRAMES)
        loudness = np.sqrt(np.einsum("ij,ij->i", chunks, chunks))
        total += np.maximum(loudness - 1.5 * np.median(loudness[loudness >= loudness.max() * 1e-5]), 0).sum()
    return total


def audio_clip(audio: Audio, place: int, start: int, stop: int, overlap: int = 0) -> Clip:
    first, last = max(start - overlap, 0), min(stop + overlap, audio.frames)
    samples, has_gaps = _without_gaps(audio.read(first, last).T)
    rate = audio.sample_rate
    return Clip(
        {track_source(track): values for track, values in enumerate(samples)},
        rate,
        place,
        start=first / rate,
        owns=(start / rate if start else -np.inf, stop / rate if stop < audio.frames else np.inf),
        whole=last - first == audio.frames,
        has_gaps=has_gaps,
    )


def row_clips(rows: Rows, place: int, chosen: Iterable[int]) -> Iterator[Clip]:
    assert rows.sample_rate is not None
    for row in chosen:
        values = rows.values[row]
        known = np.flatnonzero(np.isfinite(values))
        if len(known) > 1:
            samples, has_gaps = _without_gaps(values[None, : known[-1] + 1])
            yield Clip({rows.channel: samples[0]}, rows.sample_rate, place, row, has_gaps=has_gaps)


def _without_gaps(tracks: Floats) -> tuple[Floats, bool]:
    """A gap becomes silence, at the track's own offset."""
    tracks = np.ascontiguousarray(tracks, np.float32)
    known = np.isfinite(tracks)
    if known.all():
        return tracks, False
    offsets = np.where(known, tracks, 0).sum(axis=1) / np.maximum(known.sum(axis=1), 1)
    return np.where(known, tracks, offsets[:, None].astype(np.float32)), True


def clipped_samples(samples: Floats) -> Ints:
    """Where samples pile up at the extremes. That needs no knowledge of the recorder's full scale."""
    top, bottom = samples.max(), samples.min()
    at_rail = np.flatnonzero((samples == top) | (samples == bottom))
    if len(at_rail) < 4 or (at_rail[2:] - at_rail[:-2]).min() > RAIL_FRAMES:
        return at_rail[:0]
    margin = 0.1 * (top - bottom)
    near_rail = np.count_nonzero((samples > top - margin) | (samples < bottom + margin)) - len(at_rail)
    # A faint signal on a few coarse steps piles up too.
    steps = len(np.unique(samples[max(at_rail[0] - RAIL_FRAMES, 0) : at_rail[0] + RAIL_FRAMES]))
    return at_rail if near_rail < min(steps / FEWEST_STEPS - 1, 3) * len(at_rail) else at_rail[:0]
