"""Whatever is written, in whatever way, comes back."""

import csv
import io
from itertools import chain

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.readers.names import tidy
from tests.engine.readers.making import files, only, put, read, recordings, wav_bytes

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)

texts = st.one_of(
    st.sampled_from(["NA", "None", "007", "7", "1,5", "1e3", "nan", "TRUE", "a;b", 'say "x"', "<b>"]),
    st.text("abcXYZéßñ 0159.,;-_'/", min_size=1, max_size=8).map(tidy).filter(bool),
)
distinct_texts = st.lists(texts, min_size=1, max_size=5, unique_by=str.casefold)
dialects = st.tuples(
    st.sampled_from([(",", "."), (";", "."), (";", ","), ("\t", "."), ("\t", ","), (",", ",")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([[], [["Survey of 3 May"], []]]),
)


def written(rows, dialect):
    (separator, mark), encoding, ending, quoting, title = dialect
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    for row in title + rows:
        writer.writerow(f"{cell:.8e}".replace(".", mark) if isinstance(cell, float) else cell for cell in row)
    return text.getvalue().encode(encoding)


@seeded
@given(distinct_texts, dialects, st.integers(8, 40), st.integers(-6, 5), st.randoms(use_true_random=False))
def test_a_table_comes_back(tmp_path_factory, names, dialect, samples, exponent, random):
    values = np.random.default_rng(samples).normal(size=(len(names), samples)).astype("f4") * 10.0**exponent
    body = [[name, names[0], 0.25, *echo] for name, echo in zip(names, values.tolist(), strict=True)]
    random.shuffle(body)
    header = ["Footprint", "Label", "Depth", *(f"s{n}" for n in range(samples))]
    survey = read(put(tmp_path_factory.mktemp("table") / "a.csv", written([header, *body], dialect)))
    assert [footprint.name for footprint in survey.footprints] == sorted(names)
    for footprint in survey.footprints:
        assert (footprint.label, float(footprint.columns["depth"])) == (names[0], 0.25)
        np.testing.assert_array_equal(footprint.recordings[0].values[0], values[names.index(footprint.name)])


@seeded
@given(distinct_texts, dialects, st.permutations(range(3)))
def test_a_sheet_labels_the_right_files(tmp_path_factory, terrains, dialect, order):
    folder = tmp_path_factory.mktemp("sheet")
    places = [f"day{n % 2}/{n // 2}.wav" for n in range(len(terrains))]
    rows = [["file", "label", "depth"], *([at, terrains[n], n + 0.5] for n, at in enumerate(places))]
    sheet = put(folder / "sheet.csv", written([[row[n] for n in order] for row in rows], dialect))
    survey = read(recordings(folder, *places), sheet)
    found = {
        files(survey)[one.name][0]: (one.label, float(one.columns["depth"])) for one in survey.footprints
    }
    assert found == {place: (terrain, depth) for place, terrain, depth in rows[1:]}


@seeded
@given(
    st.dictionaries(
        st.tuples(
            st.sampled_from(["a", "b", "1"]), st.sampled_from(["", "1/", "2/"]), st.sampled_from("12a")
        ),
        st.booleans(),
        max_size=9,
    )
)
def test_each_file_is_accounted_for_once(tmp_path_factory, tree):
    folder = tmp_path_factory.mktemp("tree")
    sound = {f"{top}/{inner}{stem}.wav": is_sound for (top, inner, stem), is_sound in tree.items()}
    sound["c/1.wav"] = True
    for place, is_sound in sound.items():
        put(folder / place, wav_bytes(np.ones(99)) if is_sound else b"RIFF")
    survey = read(folder)
    used = files(survey)
    assert len(used) == len(survey.footprints)
    assert sorted(chain(*used.values(), (entry.item for entry in survey.skipped))) == sorted(sound)
    for footprint in survey.footprints:
        places = used[footprint.name]
        assert {place.split("/")[0] for place in places} == {footprint.label}
        assert len(places) == 1 or len({tuple(place.split("/")[:2]) for place in places}) == 1


@seeded
@given(st.integers(32, 3000), st.integers(1000, 2_000_000), st.integers(0, 3100), st.integers(0, 3100))
def test_any_stretch_of_a_recording_comes_back(tmp_path_factory, frames, rate, start, stop):
    samples = np.random.default_rng(frames).integers(-32768, 32768, frames)
    audio = only(read(put(tmp_path_factory.mktemp("wav") / "a.wav", wav_bytes(samples, rate))))
    assert audio.sample_rate == rate
    np.testing.assert_array_equal(audio.read(start, stop)[:, 0] * 32768, samples[start:stop])
