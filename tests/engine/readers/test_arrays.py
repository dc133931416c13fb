import h5py
import numpy as np
import pytest
from scipy.io import savemat

from engine.errors import InputError
from engine.readers.survey import Audio
from tests.engine.readers.making import envelopes, labels, only, put, question, read, stacked, waveforms

SIGNALS = envelopes(4)
LABELS = ["007", "007", "NA", "forêt"]
FIELDS = {"signals": SIGNALS, "label": LABELS, "footprint": [1, 1, 2, 3], "x": np.arange(40) / 2}
FIELDS |= {"depth": [1.0, 2.0, 0.1, np.nan], "sample_rate": 250_000}


def write_npz(path, fields):
    with path.open("wb") as file:
        np.savez_compressed(file, **fields)


def write_h5(path, fields):
    with h5py.File(path, "w") as file:
        group = file.create_group("survey")
        for name, values in fields.items():
            (file.attrs if name == "sample_rate" else group)[name] = values


def write_mat73(path, fields):
    """The layout that MATLAB writes: transposed, with text as numbers and cells as references."""

    def store(group, name, values, kind):
        dataset = group.create_dataset(name, data=np.atleast_2d(values).T)
        dataset.attrs["MATLAB_class"] = np.bytes_(kind)
        return dataset.ref

    with h5py.File(path, "w", userblock_size=512) as file:
        cells = file.create_group("#refs#")
        for name, values in fields.items():
            if name == "label":
                texts = [np.frombuffer(text.encode("utf-16-le"), "<u2") for text in values]
                links = [store(cells, str(n), text, "char") for n, text in enumerate(texts)]
                store(file, name, np.array(links, dtype=h5py.ref_dtype), "cell")
            else:
                store(file, name, np.asarray(values, float), "double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")


WRITERS = {
    "a.npz": write_npz,
    "a.h5": write_h5,
    "padded.mat": savemat,
    "cells.mat": lambda path, fields: savemat(
        path, {"s": fields | {"label": np.array(LABELS, dtype=object)}}
    ),
    "v73.mat": write_mat73,
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("turned", [False, True])
def test_every_format_gives_the_same_survey(tmp_path, name, turned):
    WRITERS[name](tmp_path / name, FIELDS | {"signals": SIGNALS.T if turned else SIGNALS})
    survey = read(tmp_path / name)
    assert labels(survey) == {"1": "007", "2": "NA", "3": "forêt"}
    assert [footprint.columns for footprint in survey.footprints] == [{"depth": "1.5"}, {"depth": "0.1"}, {}]
    np.testing.assert_array_equal(stacked(survey), SIGNALS.astype(np.float32))
    rows = survey.footprints[0].recordings[0]
    assert (rows.sample_rate, rows.x[1]) == (250_000, 0.5)


def saved(tmp_path, **fields):
    write_npz(tmp_path / "a.npz", fields)
    return tmp_path / "a.npz"


def test_channels_are_ordered_by_ping(tmp_path):
    path = saved(tmp_path, signals=SIGNALS, footprint="f", channel=list("abba"), ping=[10, 2, 10, 2])
    a, b = sorted(read(path).footprints[0].recordings, key=lambda rows: rows.channel)
    np.testing.assert_allclose([a.values, b.values], SIGNALS[[[3, 0], [1, 2]]], 1e-6)


@pytest.mark.parametrize("column", ["label", "group", "site"])
def test_footprints_numbered_afresh_stay_apart(tmp_path, column):
    path = saved(tmp_path, signals=envelopes(5), footprint=[1, 2, 3, 1, 2], **{column: list("aaabb")})
    assert list(labels(read(path))) == ["3", "a/1", "a/2", "b/1", "b/2"]


def test_one_slipped_label_is_refused(tmp_path):
    path = saved(tmp_path, signals=envelopes(5), footprint=[1, 1, 2, 3, 4], label=list("ababb"))
    with pytest.raises(InputError, match="footprint '1' has more than one label: 'a' and 'b'"):
        read(path)


def test_gaps_stay_and_empty_echoes_are_listed(tmp_path):
    signals = SIGNALS.copy()
    signals[0, 3], signals[0, 4], signals[1], signals[2] = np.nan, np.inf, np.nan, 0
    survey = read(saved(tmp_path, signals=signals, footprint=["a", "a", "b", ""]))
    assert np.isnan(stacked(survey)).sum(axis=1).tolist() == [2, 0]
    assert [entry.item for entry in survey.skipped] == ["a.npz, echo 2", "a.npz, echo 4"]


def test_a_falling_axis_is_turned_with_its_samples(tmp_path):
    rows = only(read(saved(tmp_path, signals=SIGNALS, footprint="f", x=np.arange(40, 0, -1))))
    np.testing.assert_allclose(rows.values, SIGNALS[:, ::-1], 1e-6)
    assert rows.x[0] == 1


def test_complex_values_are_envelopes(tmp_path):
    rows = only(read(saved(tmp_path, signals=SIGNALS * (0.6 + 0.8j), footprint="f", fs=1e6)))
    np.testing.assert_allclose(rows.values, SIGNALS, 1e-6)
    assert rows.sample_rate is None


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"label": ["a", "b", "c"]}, "'label' has 3 values, but there are 4 echoes"),
        ({"label": np.array(LABELS, dtype=object)}, r"'label' is stored as Python.*astype\(str\)"),
        ({"x": np.arange(9)}, "'x' has 9 values, but there are 40 samples"),
        ({"x": np.zeros(40)}, "must rise or fall"),
        ({"signals": np.ones((4, 2, 40))}, "4 × 2 × 40"),
        ({"signals": np.full((4, 40), np.nan)}, "every sample is missing"),
        ({"sample_rate": 0}, "not a positive number"),
    ],
)
def test_faults_are_named(tmp_path, change, cause):
    with pytest.raises(InputError, match=rf"a\.npz: .*{cause}"):
        read(saved(tmp_path, **FIELDS | change))


def test_open_layouts_are_asked_about_in_turn(tmp_path):
    pings = waveforms(100)
    path, answers = saved(tmp_path, raw=pings.T, other=np.ones((9, 9))), {}
    for setting, answer in {"variable": "raw", "layout": "columns", "sample_rate": 3e5}.items():
        asked = question(path, **answers)
        assert asked.setting == setting and asked.preview
        answers[setting] = answer
    rows = only(read(path, **answers))
    np.testing.assert_allclose(rows.values, pings, 1e-6)
    assert rows.sample_rate == 3e5


def test_standard_signals_without_a_rate_are_curves(tmp_path):
    survey = read(saved(tmp_path, signals=waveforms(2), footprint="f"))
    assert only(survey).sample_rate is None
    assert "--sample-rate" in survey.notes[0]


def test_pings_are_never_silently_taken_for_footprints(tmp_path):
    path = saved(tmp_path, signals=SIGNALS, label=list("aabb"))
    assert question(path).setting == "echoes_are"
    assert labels(read(path, echoes_are="pings")) == {"a a": "a", "a b": "b"}
    assert labels(read(path, echoes_are="footprints")) == {"a 1": "a", "a 2": "a", "a 3": "b", "a 4": "b"}


def test_a_time_vector_gives_the_rate(tmp_path):
    rows = only(read(saved(tmp_path, volts=waveforms(1)[0], t=np.arange(200) * 4e-6)))
    assert rows.sample_rate == 250_000


def test_one_long_trace_is_a_recording(tmp_path):
    trace = waveforms(1, 30_000)[0]
    audio = only(read(saved(tmp_path, y=trace, Fs=200_000)))
    assert isinstance(audio, Audio)
    np.testing.assert_allclose(audio.read(5, 9)[:, 0], trace[5:9], 1e-6)


def test_enormous_arrays_are_refused_unread(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("signals", (10**6, 10**6), "f4", chunks=(10, 10))
    with (tmp_path / "a.npy").open("wb") as file:
        header = {"shape": (10**6, 10**6), "fortran_order": False, "descr": "<f4"}
        np.lib.format.write_array_header_1_0(file, header)
    for name in ("a.h5", "a.npy"):
        with pytest.raises(InputError, match="too large"):
            read(tmp_path / name)


@pytest.mark.parametrize("name", WRITERS)
def test_a_cut_file_is_named(tmp_path, name):
    WRITERS[name](tmp_path / name, FIELDS)
    with pytest.raises(InputError, match=f"{name}: damaged"):
        read(put(tmp_path / name, (tmp_path / name).read_bytes()[:900]))
