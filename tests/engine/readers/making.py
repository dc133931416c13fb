"""Files for the readers' tests, and short ways to read them."""

import struct

import numpy as np
import openpyxl
import pytest

from engine.errors import AmbiguousInput
from engine.readers.load import read_survey
from engine.settings import Settings

RATE = 200_000
LONG = 20_000  # frames: more than one ping


def read(path, sheet=None, terrains=None, curves=False, **reading):
    settings = Settings().changed(reading=reading, echoes={"curves": curves})
    return read_survey(path, settings, sheet, terrains=terrains)


def question(path, sheet=None, **options):
    with pytest.raises(AmbiguousInput) as raised:
        read(path, sheet, **options)
    assert f"--{raised.value.question.setting.replace('_', '-')}" in str(raised.value)
    return raised.value.question


def labels(survey):
    return {footprint.name: footprint.label for footprint in survey.footprints}


def files(survey):
    return {
        footprint.name: [part.path.relative_to(survey.source).as_posix() for part in footprint.recordings]
        for footprint in survey.footprints
    }


def stacked(survey):
    return np.concatenate([rows.values for footprint in survey.footprints for rows in footprint.recordings])


def only(survey):
    [footprint] = survey.footprints
    [recording] = footprint.recordings
    return recording


def chunk(name, body):
    return name + struct.pack("<I", len(body)) + body + b"\0" * (len(body) % 2)


def wav_bytes(samples, rate=RATE, before=b"", after=b""):
    sound = chunk(b"data", np.asarray(samples, "<i2").tobytes())
    form = chunk(b"fmt ", struct.pack("<HHIIHH", 1, 1, rate, 2 * rate, 2, 16))
    return chunk(b"RIFF", b"WAVE" + form + before + sound + after)


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def recordings(folder, *names, frames=LONG):
    for name in names:
        put(folder / name, wav_bytes(np.arange(frames) % 97 + 1))
    return folder


def text_of(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def workbook(path, merge=None, **tabs):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in tabs.items():
        tab = book.create_sheet(name)
        for row in rows:
            tab.append(list(row))
        if merge:
            tab.merge_cells(merge)
    book.save(path)
    return path


def envelopes(count, samples=40, seed=0):
    bump = np.exp(-(np.linspace(-2, 3, samples) ** 2))
    return np.round(bump * np.random.default_rng(seed).uniform(1, 2, (count, samples)) + 0.01, 4)


def waveforms(count, samples=200):
    return np.round(np.sin(np.arange(samples) * 1.1 + np.arange(count)[:, None]), 4)
