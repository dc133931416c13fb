import numpy as np
import pytest

from engine.errors import InputError
from tests.engine.readers.making import envelopes, only, put, question, read, stacked, text_of, waveforms

A, B = waveforms(2)
COUNT = np.arange(len(A))
SECONDS = (COUNT - 50) * 4e-6
SETTINGS = [("Record Length", 200), ("Label", "x"), ("Source", "CH2"), ("Vertical Units", "V")]


def columns(*values, separator=","):
    return text_of(zip(*values, strict=True), separator)


EXPORTS = {
    "bare": (columns(SECONDS, A), [""]),
    "bare channels": (columns(SECONDS, A, B, separator="  "), ["track 1", "track 2"]),
    "units below": ("Time,Channel A\n(ms),(V)\n\n" + columns(SECONDS * 1e3, A), ["Channel A"]),
    "european": ("Zeit [µs];U\n" + columns(SECONDS * 1e6, A, separator=";").replace(".", ","), [""]),
    "increment": (
        "X,CH1,CH2,Start,Increment,\nSequence,Volt,Volt,0,4e-6\n" + columns(COUNT, A, B),
        ["CH1", "CH2"],
    ),
    "settings above": (text_of(SETTINGS) + "TIME,CH1\n" + columns(SECONDS, A) + "End of data\n", ["CH1"]),
    "settings beside": (columns([f"{a},{b}," for a, b in SETTINGS] + [",,"] * 196, SECONDS, A), [""]),
    "rate in a comment": ("# Sample rate: 250 kHz\n" + columns(A), [""]),
    "interval and commas": ("Sample Interval (us)\t4\n" + columns(A).replace(".", ","), [""]),
    "counter and time": ("n,time_s,volts\n" + columns(COUNT, SECONDS, A), [""]),
    "dashes for units": ("Time,CH1,CH2\nms,-,-\n" + columns(SECONDS * 1e3, A, B), ["CH1", "CH2"]),
    "time last": ("CH1,CH2,Time (s)\n" + columns(A, B, SECONDS), ["CH1", "CH2"]),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_oscilloscope_exports(tmp_path, export):
    text, channels = EXPORTS[export]
    survey = read(put(tmp_path / "a.csv", text))
    [footprint] = survey.footprints
    assert [(rows.channel, rows.sample_rate) for rows in footprint.recordings] == [
        (c, 250_000) for c in channels
    ]
    np.testing.assert_allclose(stacked(survey), [A, B][: len(channels)], 1e-6)


@pytest.mark.parametrize("count", [3, 12])
def test_a_column_for_each_ping(tmp_path, count):
    pings = waveforms(count)
    header = text_of([["time (s)", *(f"ping {n}" for n in range(count))]])
    np.testing.assert_allclose(
        only(read(put(tmp_path / "a.csv", header + columns(SECONDS, *pings)))).values, pings, 1e-6
    )


@pytest.mark.parametrize("text", [columns(A), columns(COUNT, A), "time,v\n" + columns(SECONDS * 1e3, A)])
def test_a_rate_is_asked_for_rather_than_guessed(tmp_path, text):
    path = put(tmp_path / "a.txt", text)
    assert question(path).setting == "sample_rate"
    rows = only(read(path, sample_rate=1e5))
    np.testing.assert_allclose(rows.values, [A], 1e-6)
    assert rows.sample_rate == 1e5
    assert only(read(path, curves=True)).sample_rate is None


def test_an_envelope_keeps_its_axis_and_gaps(tmp_path):
    echo, metres = envelopes(1)[0], 0.2 + np.arange(40) / 100
    echo[[0, 9]] = np.nan
    rows = only(read(put(tmp_path / "a.txt", "Range (m),Level\n" + columns(metres, echo))))
    np.testing.assert_allclose([rows.x, rows.values[0]], [metres, echo], 1e-6)
    np.testing.assert_allclose(only(read(put(tmp_path / "b.txt", columns(echo)))).values, [echo], 1e-6)


def test_two_whole_numbers_or_one_decimal(tmp_path):
    whole = np.round(A * 100).astype(int) + 500
    counted = read(put(tmp_path / "a.txt", columns(COUNT, whole)), sample_rate=1e5)
    np.testing.assert_array_equal(only(counted).values, [whole])
    path = put(tmp_path / "b.txt", columns(whole, whole[::-1]))
    assert question(path).setting == "decimal"
    assert only(read(path, decimal="point", sample_rate=1e5)).values.shape == (2, 200)
    assert only(read(path, decimal="comma", sample_rate=1e5)).values.shape == (1, 200)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (columns(SECONDS, A) * 2, "not evenly spaced"),
        (columns(np.delete(SECONDS, range(50, 90)), A[:160]), "not evenly spaced"),
        (columns(A) + "overload\n" + columns(B), "'overload' in row 201 is not a number"),
    ],
    ids=["two segments", "samples missing", "word"],
)
def test_broken_traces_are_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(put(tmp_path / "a.txt", text))
