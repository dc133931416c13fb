"""WAV and FLAC recordings. Opening one reads its header alone."""

import struct
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import InputError
from ..settings.reading import ReadingSettings
from .account import Account, decoding, naming
from .limits import MOST_TRACKS, check_size
from .riff import SIGNATURES, Chunks, read_chunks
from .survey import Audio
from .tags import guano_fields, tagged_columns, tagged_rate

AUDIO_SUFFIXES = (".wav", ".wave", ".bwf", ".rf64", ".w64", ".flac", ".aif", ".aiff")
INTEGER, FLOAT, EXTENSIBLE = 1, 3, 0xFFFE
PLAIN_ENCODINGS = {(INTEGER, 2), (INTEGER, 3), (INTEGER, 4), (FLOAT, 4), (FLOAT, 8)}  # with bytes a sample
FEWEST_FRAMES = 32
SHORTEST_REMNANT_SECONDS = 0.05  # less of a cut file may hold only part of an echo
HIGHEST_AUDIBLE_RATE = 50_000


@dataclass(frozen=True)
class PlainWav(Audio):
    """Read straight from the data chunk, because libsndfile trusts lengths that a power cut leaves wrong."""

    data_start: int
    sample_bytes: int
    is_float: bool

    def read(self, start: int, stop: int) -> Floats:
        start = min(start, self.frames)
        count = max(min(stop, self.frames) - start, 0) * self.tracks
        with naming(str(self.path)), decoding("a recording"), self.path.open("rb") as file:
            # One byte early, so that a 24-bit sample can be viewed as the top of a 32-bit one.
            early = self.sample_bytes == 3
            file.seek(self.data_start + start * self.tracks * self.sample_bytes - early)
            content = file.read(count * self.sample_bytes + early)
            if len(content) < count * self.sample_bytes + early:
                raise InputError("the file has become shorter since it was opened.")
        return self._decode(content, count).reshape(-1, self.tracks)

    def _decode(self, content: bytes, count: int) -> Floats:
        if self.is_float:
            return _finite(np.frombuffer(content, f"<f{self.sample_bytes}"))
        if self.sample_bytes == 3:
            whole = np.ndarray(count, "<i4", content, strides=(3,)) >> 8
        else:
            whole = np.frombuffer(content, f"<i{self.sample_bytes}")
        return np.multiply(whole, 2.0 ** (1 - 8 * self.sample_bytes), dtype=np.float32)


@dataclass(frozen=True)
class EncodedAudio(Audio):
    """FLAC, and the rarer kinds of WAV."""

    def read(self, start: int, stop: int) -> Floats:
        import soundfile

        count = max(min(stop, self.frames) - start, 0)
        with naming(str(self.path)), decoding("a recording"):
            values, _ = soundfile.read(self.path, count, start, dtype="float32", always_2d=True)
            if len(values) < count:
                raise InputError("damaged: the sound ends before its stated length.")
        return _finite(values)


@dataclass(frozen=True)
class LoadedAudio(Audio):
    """A long trace from a table or an array, in the file's own units."""

    values: Floats = field(compare=False, repr=False)

    def read(self, start: int, stop: int) -> Floats:
        return _finite(self.values[start:stop])


def open_audio(path: Path, settings: ReadingSettings, account: Account) -> tuple[Audio, dict[str, str]]:
    """The recording, and the columns that its tags give."""
    with decoding("a recording"), path.open("rb") as file:
        head = file.read(12)
        chunks = read_chunks(file) if head[:4] in SIGNATURES and head[8:] == b"WAVE" else Chunks()
    guano = guano_fields(chunks.bodies.get(b"guan", b""))
    code, tracks, header_rate, frame_bytes = _sample_format(chunks)
    audio: Audio
    if tracks and (code, frame_bytes / tracks) in PLAIN_ENCODINGS:
        rate = _true_rate(header_rate, guano, settings, account)
        frames = chunks.data_bytes // frame_bytes
        audio = PlainWav(path, rate, frames, tracks, chunks.data_start, frame_bytes // tracks, code == FLOAT)
    else:
        header_rate, frames, tracks = _encoded_format(path)
        audio = EncodedAudio(path, _true_rate(header_rate, guano, settings, account), frames, tracks)
    check_size(audio.tracks, MOST_TRACKS, "tracks")
    _check_length(audio, chunks, account)
    return audio, tagged_columns(guano, chunks.bodies.get(b"LIST", b""))


def _sample_format(chunks: Chunks) -> tuple[int, int, int, int]:
    body = chunks.bodies.get(b"fmt ", bytes(16))
    code, tracks, rate, _, frame_bytes = struct.unpack_from("<HHIIH", body)
    return int.from_bytes(body[24:26], "little") if code == EXTENSIBLE else code, tracks, rate, frame_bytes


def _encoded_format(path: Path) -> tuple[int, int, int]:
    import soundfile

    try:
        with decoding("a recording"), soundfile.SoundFile(path) as sound:
            if sound.frames and sound.seekable():  # the stated length may be wrong, or unknown
                sound.seek(sound.frames - 1)
            return sound.samplerate, sound.frames, sound.channels
    except InputError as error:
        raise InputError("damaged, cut short, or not a WAV or FLAC recording.") from error


def _true_rate(header_rate: int, guano: dict[str, str], settings: ReadingSettings, account: Account) -> float:
    if header_rate <= 0:
        raise InputError("damaged: the header gives no sample rate.")
    tagged = tagged_rate(guano, header_rate)
    rate = tagged or header_rate * (settings.time_expansion or 1.0)
    if rate != header_rate:
        account.note(f"time-expanded; read at the true rate of {rate:,.0f} Hz.")
    elif not tagged and not settings.time_expansion and rate <= HIGHEST_AUDIBLE_RATE:
        account.note(
            f"a rate of {rate:,.0f} Hz holds little ultrasound. If the recorder slowed the sound, "
            "set the time expansion (--time-expansion)."
        )
    return rate


def _check_length(audio: Audio, chunks: Chunks, account: Account) -> None:
    if audio.frames < FEWEST_FRAMES:
        raise InputError("holds a header but no sound.")
    if chunks.data_bytes < chunks.stated_bytes:
        if audio.frames < SHORTEST_REMNANT_SECONDS * audio.sample_rate:
            raise InputError(f"cut short: {chunks.data_bytes:,} of {chunks.stated_bytes:,} bytes are there.")
        account.note("cut short, as by a power cut or a failed copy; the part that is there was used.")
    elif chunks.data_bytes > chunks.stated_bytes and isinstance(audio, PlainWav):
        account.note("the recorder never finished the header; all the sound in the file was recovered.")


def _finite(values: Floats) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        values = values.astype(np.float32)
    values[~np.isfinite(values)] = 0
    return values
