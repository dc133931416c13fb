"""Files as their owners and instruments saved them."""

import numpy as np
import pytest
import soundfile

from engine.errors import InputError
from tests.engine.readers.making import question, read, stacked


def test_recorder_files(shared_data):
    survey = read(shared_data / "formats/wav")
    assert len(survey.footprints) == 8
    for footprint in survey.footprints:
        [audio] = footprint.recordings
        expected, rate = soundfile.read(audio.path, dtype="float32", always_2d=True)
        np.testing.assert_array_equal(audio.read(0, audio.frames), expected)
        assert audio.sample_rate == rate
    assert survey.footprints[0].columns["latitude"] == "49.093119"


@pytest.mark.parametrize(
    ("name", "shape", "rate", "first"),
    [
        ("DS1054Z-A.csv", (4, 1200), 2e9, 3.28),
        ("DS1102E-D.csv", (2, 600), 5e5, -1.28),
        ("TEK0000.CSV", (1, 2500), 5e5, -0.0092),
        ("Wellenform.csv", (1, 7817), 781_250, -0.00045778),
        ("rs_rtp_05.Wfm.csv", (2, 4000), 4e10, -0.000286438),
    ],
)
def test_oscilloscope_exports(shared_data, name, shape, rate, first):
    survey = read(shared_data / "formats/scope" / name)
    assert (stacked(survey).shape, stacked(survey)[0, 0]) == (shape, pytest.approx(first))
    assert [rows.sample_rate for rows in survey.footprints[0].recordings] == [rate] * shape[0]


@pytest.mark.parametrize(
    ("pattern", "answers", "shape", "first"),
    [
        ("originals/corn_nir/*", {"echoes_are": "footprints"}, (80, 700), 0.0444948),
        ("originals/sugarcane_nir/*", {"echoes_are": "pings"}, (60, 125), 0.19322),
        ("originals/fra_objects/*", {"leading_columns": 6, "sample_rate": 1953125}, (5, 3400), -0.0179185),
        ("originals/plant_pole/*", {"sample_rate": 3e5}, (25, 7000), 0),
        ("originals/radar*/*V02.npy", {"layout": "rows", "echoes_are": "pings"}, (300, 291), abs(117 - 214j)),
        ("formats/mat/corn.mat", {"variable": "X", "echoes_are": "footprints"}, (80, 700), -0.0124404),
    ],
)
def test_files_that_need_answers(shared_data, pattern, answers, shape, first):
    [path], given = shared_data.glob(pattern), {}
    for setting, answer in answers.items():
        assert question(path, **given).setting == setting
        given[setting] = answer
    values = stacked(read(path, **given))
    assert (values.shape, values[0, 0]) == (shape, pytest.approx(first))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("originals/radar_materials/C01_V01.npy", "empty"),
        ("formats/mat/testfile1.mat", "no array of echoes"),
        ("formats/mat/testfile12.mat", "no array of echoes"),
    ],
)
def test_files_without_echoes(shared_data, name, cause):
    with pytest.raises(InputError, match=cause):
        read(shared_data / name)


@pytest.mark.parametrize("name", ["corn_nir", "dti", "fra_objects", "plant_pole", "radar_materials"])
def test_sets(shared_data, name):
    path = shared_data / "sets" / f"{name}.npz"
    survey, arrays = read(path), dict(np.load(path))
    assert len(stacked(survey)) == len(arrays["signals"])
    for footprint in survey.footprints:
        for rows in footprint.recordings:
            own = (arrays["footprint"] == footprint.name) & (arrays["channel"] == rows.channel)
            np.testing.assert_array_equal(rows.values, arrays["signals"][own].astype(np.float32))
            assert {footprint.label} == set(arrays["label"][own])
