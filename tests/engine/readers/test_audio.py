import struct
import tracemalloc

import numpy as np
import pytest
import soundfile

from engine.errors import InputError
from tests.engine.readers.making import LONG, RATE, chunk, only, put, read, wav_bytes

SOUND = np.random.default_rng(1).integers(-30000, 30000, LONG)
KINDS = [
    *((kind, subtype) for kind in ("WAV", "WAVEX", "RF64") for subtype in ("PCM_16", "PCM_24", "FLOAT")),
    *(("WAV", subtype) for subtype in ("PCM_U8", "PCM_32", "DOUBLE", "ULAW")),
    *(("FLAC", subtype) for subtype in ("PCM_16", "PCM_24")),
]


def guano(text):
    return chunk(b"guan", f"GUANO|Version: 1.0\n{text}".encode())


@pytest.mark.parametrize(("kind", "subtype"), KINDS)
def test_samples_equal_libsndfile(tmp_path, kind, subtype):
    path = tmp_path / ("a.flac" if kind == "FLAC" else "a.WAV")
    soundfile.write(path, np.random.default_rng(0).uniform(-1, 1, (501, 3)), 384_000, subtype, format=kind)
    audio, expected = only(read(path)), soundfile.read(path, dtype="float32")[0]
    assert (audio.sample_rate, audio.frames, audio.tracks) == (384_000, 501, 3)
    assert audio.read(0, 501).dtype == np.float32
    np.testing.assert_array_equal(audio.read(0, 501), expected)
    np.testing.assert_array_equal(audio.read(333, 9999), expected[333:])
    assert audio.read(501, 600).shape == audio.read(700, 800).shape == (0, 3)


@pytest.mark.parametrize(
    ("tags", "setting", "expected"),
    [
        ("", None, 38_400),
        ("", 10, 384_000),
        ("TE: 10", None, 384_000),
        ("TE: 10\nSamplerate: 384000", 10, 384_000),
        ("Samplerate: 384002", None, 384_002),
        ("Samplerate: 500000", None, 38_400),
        ("TE: many\nSamplerate: inf", None, 38_400),
    ],
)
def test_time_expansion_is_applied_once(tmp_path, tags, setting, expected):
    path = put(tmp_path / "a.wav", wav_bytes(SOUND, 38_400, after=guano(tags)))
    assert only(read(path, time_expansion=setting)).sample_rate == expected


def test_tags_become_columns(tmp_path):
    tags = guano("Model: S2\nSerial: 007\nTimestamp: 2024-05-31T22:39:11\nLoc Position: -33.5 151.25")
    comment = (
        b"Recorded at 23:32:00 01/05/2021 (UTC) by AudioMoth 24A at medium gain while temperature was -5.8C."
    )
    put(tmp_path / "a.wav", wav_bytes(SOUND, after=tags))
    put(tmp_path / "b.wav", wav_bytes(SOUND, before=chunk(b"LIST", b"INFO" + chunk(b"ICMT", comment))))
    put(tmp_path / "c.wav", wav_bytes(SOUND, before=guano("Loc Position: 0 0")))
    a, b, c = (footprint.columns for footprint in read(tmp_path).footprints)
    assert (a["device"], a["day"], a["latitude"], a["longitude"]) == (
        "S2 007",
        "2024-05-31",
        "-33.5",
        "151.25",
    )
    assert (b["device"], b["day"], b["temperature"]) == ("AudioMoth 24A", "2021-05-01", "-5.8")
    assert c == {}


@pytest.mark.parametrize("stated", [0, 512, 0xFFFFFFFF])
def test_sound_is_recovered_from_an_unfinished_header(tmp_path, stated):
    content = wav_bytes(SOUND)
    survey = read(put(tmp_path / "a.wav", content[:40] + struct.pack("<I", stated) + content[44:]))
    np.testing.assert_array_equal(only(survey).read(0, LONG)[:, 0] * 32768, SOUND)
    assert stated == 0xFFFFFFFF or "recovered" in survey.notes[0]


@pytest.mark.parametrize("tail", [bytes(9000), chunk(b"iXML", b"x" * 9000), b"ID3\4" + b"x" * 9000])
def test_what_follows_the_sound_is_not_sound(tmp_path, tail):
    assert only(read(put(tmp_path / "a.wav", wav_bytes(SOUND) + tail))).frames == LONG


def test_a_missing_pad_byte_is_tolerated(tmp_path):
    path = put(tmp_path / "a.wav", wav_bytes(SOUND, before=b"guan" + struct.pack("<I", 5) + b"TE: 2"))
    assert only(read(path)).sample_rate == 2 * RATE


def test_a_cut_file_is_used_and_named(tmp_path):
    survey = read(put(tmp_path / "a.wav", wav_bytes(SOUND)[: 44 + 30_001]))
    assert only(survey).frames == 15_000
    assert survey.notes[0].startswith("a.wav: cut short")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"not sound at all", "not a WAV or FLAC"),
        (wav_bytes(SOUND)[:30], "header is incomplete"),
        (wav_bytes(SOUND)[:1000], "cut short"),
        (wav_bytes([], after=guano("Model: S2" * 50)), "no sound"),
        (wav_bytes(SOUND, rate=0), "no sample rate"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_damage_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=rf"a\.wav: .*{cause}"):
        read(put(tmp_path / "a.wav", content))


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_a_file_that_shrinks_or_vanishes_is_refused_by_name(tmp_path, name):
    path = tmp_path / name
    soundfile.write(path, SOUND / 32768, RATE)
    audio = only(read(path))
    for spoil in (lambda: path.write_bytes(path.read_bytes()[:9000]), path.unlink):
        spoil()
        with pytest.raises(InputError, match=name):
            audio.read(0, LONG)


def test_a_huge_recording_is_not_loaded(tmp_path):
    size = 2**26
    with put(tmp_path / "a.wav", wav_bytes([])[:40] + struct.pack("<I", size)).open("r+b") as file:
        file.truncate(44 + size)
    read(tmp_path)
    tracemalloc.start()
    audio = only(read(tmp_path))
    end = audio.read(audio.frames - 10, audio.frames)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (audio.frames, end.shape) == (size // 2, (10, 1))
    assert peak < 2**20
