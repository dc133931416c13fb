import os

import numpy as np
import pytest

from engine.errors import Cancelled, InputError
from engine.progress import Monitor
from engine.readers import folder
from engine.readers.load import read_survey
from engine.settings import Settings
from tests.engine.readers.making import envelopes, files, labels, put, question, read, recordings, text_of

TERRAINS = ("grass", "sand")
ONE_PING = 2000


def test_both_layouts_side_by_side(tmp_path):
    recordings(tmp_path, "NA/007.wav", "loose.wav")
    recordings(tmp_path, "sand/s1/ping10.wav", "sand/s1/ping2.wav", frames=ONE_PING)
    survey = read(tmp_path)
    assert labels(survey) == {"007": "NA", "loose": None, "s1": "sand"}
    assert files(survey)["s1"] == ["sand/s1/ping2.wav", "sand/s1/ping10.wav"]
    assert survey.notes == survey.skipped == ()


def test_equal_names_never_merge(tmp_path):
    recordings(
        tmp_path, "grass/01.wav", "sand/01.wav", "sand/02.wav", "sand/02.wave", "mud/01/p.wav", "01.wav"
    )
    assert files(read(tmp_path)) == {
        "01": ["01.wav"],
        "grass/01": ["grass/01.wav"],
        "mud/01": ["mud/01/p.wav"],
        "sand/01": ["sand/01.wav"],
        "sand/02.wav": ["sand/02.wav"],
        "sand/02.wave": ["sand/02.wave"],
    }


@pytest.mark.skipif(os.name == "nt", reason="Windows drops the space")
def test_a_stray_space_changes_no_label_and_merges_nothing(tmp_path):
    survey = read(recordings(tmp_path, "grass/01.wav", "grass /01.wav", "sand /a b.wav", "sand /a  b.wav"))
    assert sorted(labels(survey).values()) == ["grass", "grass", "sand", "sand"]


def test_every_file_is_used_or_listed(tmp_path):
    recordings(tmp_path, "grass/a.wav", "grass/b.wav", "grass/._a.wav", ".Trashes/c.wav")
    put(tmp_path / "grass/stub.wav", b"RIFF")
    put(tmp_path / "grass/memo.mp3", b"ID3")
    put(tmp_path / "grass/photo.jpg", b"\xff\xd8")
    put(tmp_path / "Thumbs.db", b"\0")
    put(tmp_path / "CONFIG.TXT", "Device ID : 24A\nSample rate (Hz) : 250000\nGain : Medium\n")
    put(tmp_path / "notes.txt", "Each file is one footprint, and it rained.\n")
    put(tmp_path / "weather.csv", text_of([("Time (s)", "Celsius"), *((60 * n, n % 7) for n in range(30))]))
    put(tmp_path / "sheet.csv", "file,label\na.wav,grass\n")
    survey = read(tmp_path)
    assert labels(survey) == {"a": "grass", "b": "grass"}
    assert {entry.item for entry in survey.skipped if entry.failed} == {"grass/stub.wav", "grass/memo.mp3"}
    assert len(survey.skipped) == 10
    assert "--sheet" in next(entry.reason for entry in survey.skipped if entry.item == "sheet.csv")


@pytest.mark.skipif(os.name == "nt", reason="needs links and pipes")
def test_links_and_pipes_do_not_hang(tmp_path):
    recordings(tmp_path, "grass/a.wav")
    (tmp_path / "grass/loop").symlink_to(tmp_path)
    (tmp_path / "alias").symlink_to(tmp_path / "grass")
    (tmp_path / "gone.wav").symlink_to(tmp_path / "nowhere")
    os.mkfifo(tmp_path / "pipe.wav")
    survey = read(tmp_path)
    assert labels(survey) == {"a": "grass"}
    assert {entry.item for entry in survey.skipped} == {"grass/loop", "alias", "gone.wav", "pipe.wav"}


def test_nothing_to_read_gives_the_reasons(tmp_path):
    with pytest.raises(InputError, match="no files"):
        read(tmp_path)
    put(tmp_path / "a.wav", b"")
    with pytest.raises(InputError, match=r"a\.wav: the file is empty"):
        read(tmp_path)
    with pytest.raises(InputError, match="no such file"):
        read(tmp_path / "absent")


@pytest.mark.parametrize(
    ("names", "frames", "expected"),
    [
        (("f1/ping1.wav", "f1/ping2.wav", "f2/ping1.wav"), 20_000, {"f1": None, "f2": None}),
        (("f1/1.wav", "f1/2.wav", "f2/1.wav", "f2/2.wav"), ONE_PING, {"f1": None, "f2": None}),
        (("day1/a.wav", "day1/b.wav", "day2/a.wav"), 20_000, {"b": None, "day1/a": None, "day2/a": None}),
        (
            ("sand/a.wav", "shrubs/b.wav", "shrubs/c.wav"),
            ONE_PING,
            {"a": "sand", "b": "shrubs", "c": "shrubs"},
        ),
        (("trip/Sand/a.wav", "trip/Sand/b.wav"), 20_000, {"a": "sand", "b": "sand"}),
    ],
)
def test_new_recordings_need_no_label_folders(tmp_path, names, frames, expected):
    assert labels(read(recordings(tmp_path, *names, frames=frames), terrains=TERRAINS)) == expected


def test_short_files_in_unknown_folders_are_asked_about(tmp_path):
    recordings(tmp_path, "x/a.wav", "x/b.wav", "y/c.wav", frames=ONE_PING)
    assert question(tmp_path, terrains=TERRAINS).choices == ("footprint", "ignore")
    assert list(labels(read(tmp_path, terrains=TERRAINS, folders="footprint"))) == ["x", "y"]
    assert list(labels(read(tmp_path, terrains=TERRAINS, folders="ignore"))) == ["a", "b", "c"]


def test_terrains_within_sites_are_not_taken_for_footprints(tmp_path):
    recordings(tmp_path, *(f"{site}/{kind}/{n}.wav" for site in "AB" for kind in TERRAINS for n in range(3)))
    assert "site/terrain" in question(tmp_path).choices
    survey = read(tmp_path, folders="Site/Terrain")
    last = survey.footprints[-1]
    assert (len(survey.footprints), last.name, last.label, last.columns) == (
        12,
        "B/sand/2",
        "sand",
        {"site": "B"},
    )


def test_folders_of_arrays_and_one_ping_text_files(tmp_path):
    values = envelopes(3)
    for ping, echo in enumerate(values):
        put(tmp_path / f"grass/g1/{ping}.txt", text_of(echo[:, None]))
    (tmp_path / "sand").mkdir()
    np.save(tmp_path / "sand/s1.npy", values)
    np.save(tmp_path / "sand/square.npy", envelopes(40))
    survey = read(tmp_path)
    for footprint in survey.footprints:
        np.testing.assert_allclose(
            np.concatenate([rows.values for rows in footprint.recordings]), values, 1e-6
        )
    assert labels(survey) == {"g1": "grass", "s1": "sand"}
    assert [(entry.item, "--layout" in entry.reason) for entry in survey.skipped] == [
        ("sand/square.npy", True)
    ]


def test_footprints_numbered_afresh_in_each_file_stay_apart(tmp_path):
    for day in ("mon", "tue"):
        np.savez(tmp_path / day, signals=envelopes(2), footprint=[1, 2], label=TERRAINS)
    assert list(labels(read(tmp_path))) == ["mon.npz/1", "mon.npz/2", "tue.npz/1", "tue.npz/2"]


def test_too_many_files_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "MOST_FILES", 2)
    with pytest.raises(InputError, match="too large"):
        read(recordings(tmp_path, "a.wav", "b.wav", "c.wav"))


def test_reading_reports_and_can_be_cancelled(tmp_path):
    reports = []
    monitor = Monitor(reports.append)
    read_survey(recordings(tmp_path, "a.wav", "b.wav"), Settings(), monitor=monitor)
    assert (reports[-1].done, reports[-1].total) == (2, 2)
    monitor.cancel()
    with pytest.raises(Cancelled):
        read_survey(tmp_path, Settings(), monitor=monitor)
