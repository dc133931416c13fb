import datetime

import numpy as np
import pytest

from engine.errors import InputError
from engine.readers.sheet import is_field_sheet
from tests.engine.readers.making import (
    envelopes,
    files,
    labels,
    put,
    question,
    read,
    recordings,
    text_of,
    workbook,
)

ROWS = [
    ["file", "label", "site", "moisture", "lat", "lon"],
    ["a.wav", "NA", "Río", 0.435, 47.125, -8.5],
    ["b.wav", "007", "None", 12.5, 48.125, -9.5],
    ["c.wav", "007", "Río", "", 49.125, -10.5],
]
EXPECTED = [
    ("a", "NA", {"site": "Río", "moisture": "0.435", "latitude": "47.125", "longitude": "-8.5"}),
    ("b", "007", {"site": "None", "moisture": "12.5", "latitude": "48.125", "longitude": "-9.5"}),
    ("c", "007", {"site": "Río", "latitude": "49.125", "longitude": "-10.5"}),
]
TEXT = text_of(ROWS)
EUROPEAN = text_of(ROWS, ";").replace(".", ",").replace(",wav", ".wav")
FORMS = {
    "plain": TEXT,
    "european": EUROPEAN.encode("cp1252"),
    "unicode text": text_of(ROWS, "\t").encode("utf-16"),
    "marked": TEXT.replace("\n", "\r\n").encode("utf-8-sig"),
    "title and gaps": "Field trip; May, 2024\nFile:,trip.csv\n\n" + TEXT.replace("\n", "\n,,,\n\n"),
    "spaces": TEXT.replace(",", " ,\u00a0 "),
    "headings": TEXT.replace("file,label", "File Name,TERRAIN").replace("lat,lon", "Latitude (°),Long"),
    "letter case": TEXT.replace("a.wav", "A.WAV"),
    "stems": TEXT.replace(".wav", ""),
    "old paths": TEXT.replace("a.wav", r"D:\old place\a.wav").replace("b.wav", "./b.flac"),
    "decomposed accents": TEXT.replace("í", "i\u0301", 1),
    "kept zeros": TEXT.replace("007", '"=""007"""'),
    "angles": TEXT.replace("47.125", "47°7'30\"N").replace("-8.5", "8.5 W").replace("-9.5", "−95e-1"),
    "missing": TEXT.replace(",,", ",n/a,"),
}


@pytest.fixture
def data(tmp_path):
    return recordings(tmp_path / "data", "a.wav", "b.wav", "c.wav")


def joined(data, text, **options):
    return read(data, put(data.parent / "sheet.csv", text), **options)


def described(survey):
    return [(footprint.name, footprint.label, footprint.columns) for footprint in survey.footprints]


@pytest.mark.parametrize("form", FORMS)
def test_sheets_as_they_are_saved(data, form):
    survey = joined(data, FORMS[form])
    assert described(survey) == EXPECTED
    assert not survey.skipped


def test_a_workbook_inside_the_folder(data):
    rows = [["Trip"], [], *ROWS]
    sheet = workbook(data / "sheet.xlsx", merge="B5:B6", notes=[["Rain", "all day"]], field=rows)
    survey = read(data, sheet)
    assert described(survey) == EXPECTED
    assert not survey.skipped
    assert is_field_sheet(sheet)
    assert not is_field_sheet(data / "a.wav")


def test_what_a_spreadsheet_does_to_numbers_and_dates(tmp_path):
    rows = [["file", "label", "day", "depth"], [7, 1, datetime.date(2024, 5, 13), 1.234]]
    survey = read(recordings(tmp_path / "data", "007.wav"), workbook(tmp_path / "sheet.xlsx", field=rows))
    assert described(survey) == [("007", "1", {"day": "2024-05-13", "depth": "1.234"})]


def test_letter_case_is_unified_and_near_misses_are_noted(data):
    survey = joined(data, "file,label\na,Grass\nb,grass \nc,grass.\n")
    assert list(labels(survey).values()) == ["grass", "grass", "grass."]
    assert "'Grass' as 'grass'" in survey.notes[0]
    assert "'grass' and 'grass.' are separate" in survey.notes[1]


def test_another_encoding_can_be_stated(data):
    assert labels(joined(data, "file,label\na,łąka\n".encode("cp1250"), encoding="cp1250"))["a"] == "łąka"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "0,5"], "1.234"),
        (["1.234", "2"], "1.234"),
        (["1.234,5", "2"], "1234.5"),
        (["007", "8"], "007"),
    ],
)
def test_numbers_beyond_doubt(data, cells, expected):
    survey = joined(data, 'file,label,depth\na,x,"{}"\nb,y,"{}"\n'.format(*cells))
    assert survey.footprints[0].columns == {"depth": expected}


def test_a_number_in_doubt_is_asked_about(data):
    sheet = put(data.parent / "sheet.csv", 'file,label,depth\na,x,"1,234"\n')
    assert question(data, sheet).setting == "decimal"
    assert read(data, sheet, decimal="comma").footprints[0].columns == {"depth": "1.234"}


def test_every_row_is_used_or_listed(data):
    put(data / "bad.wav", b"")
    survey = joined(data, "file,label\na.wav,x\nbad.wav,x\ngone.wav,x\n,y\na.wav,x\nfile,label\nb.wav,y\n")
    assert labels(survey) == {"a": "x", "b": "y", "c": None}
    assert sorted(entry.item for entry in survey.skipped) == [
        "bad.wav",
        *(f"sheet.csv, row {n}" for n in range(3, 8)),
    ]
    assert "sheet.csv: it has no row for c.wav." in survey.notes


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name,label\na,x\n", "no column is headed 'file'.*name, label"),
        ("file,label\nx.wav,x\n", "no row matches.*'x.wav'.*a.wav"),
        ("file,label\na,x\na.wav,y\n", "rows 2 and 3 are both about a.wav, but differ in 'label'"),
        ("file,label,depth\na,x,0,5\n", "row 2 has 4 cells, but the header has 3"),
        ('file,label\na,"x\nb,y\nc,y\n', "quotation mark in or after row 2"),
        ("file,label,Label\na,x,y\n", "two columns"),
        ("file,label\n", "no row below the header"),
    ],
)
def test_faults_are_named(data, text, cause):
    with pytest.raises(InputError, match=rf"sheet\.csv: .*{cause}"):
        joined(data, text)


def test_the_terrain_column_is_asked_for(data):
    sheet = put(data.parent / "sheet.csv", "file,Habitat,depth\na,x,0.5\nb,y,0.7\n")
    assert question(data, sheet).choices == ("habitat", "none")
    assert labels(read(data, sheet, label_column="Habitat"))["b"] == "y"
    assert labels(read(data, sheet, label_column="none"))["b"] is None


@pytest.fixture
def twins(tmp_path):
    return recordings(tmp_path / "data", "grass/01.wav", "grass/02.wav", "sand/01.wav")


@pytest.mark.parametrize(
    "rows",
    [
        "grass/01.wav,grass,1\nsand\\01.wav,sand,2",
        "01.wav,grass,1\n1,Sand,2",
        "data/grass/01,,1\n/mnt/card/data/sand/01.wav,,2",
    ],
)
def test_files_that_share_a_name(twins, rows):
    survey = joined(twins, f"file,label,depth\n{rows}\n")
    found = {name: (label, columns) for name, label, columns in described(survey)}
    assert found == {
        "02": ("grass", {}),
        "grass/01": ("grass", {"depth": "1"}),
        "sand/01": ("sand", {"depth": "2"}),
    }


def test_a_name_that_fits_two_files_is_refused(twins):
    with pytest.raises(InputError, match=r"'01\.wav' could be grass/01\.wav or sand/01\.wav"):
        joined(twins, "file,depth\n01.wav,1\n")


@pytest.mark.parametrize("cell", ["02.wav", "sand/02.wav"])
@pytest.mark.parametrize("is_damaged", [False, True])
def test_the_row_of_a_lost_file_does_not_join_its_namesake(twins, cell, is_damaged):
    if is_damaged:
        put(twins / "sand/02.wav", b"")
    survey = joined(twins, f"file,label,depth\n01.wav,grass,1\n{cell},sand,2\n")
    assert described(survey)[0] == ("02", "grass", {})
    assert "sheet.csv, row 3" in [entry.item for entry in survey.skipped]


def test_one_sheet_for_two_trips(tmp_path):
    for trip in ("may", "june"):
        recordings(tmp_path / trip, "a.wav", "b.wav")
    text = "file,label\nmay/a.wav,x\njune/a.wav,y\nmay/b.wav,x\n"
    assert labels(joined(tmp_path / "june", text)) == {"a": "y", "b": None}


def test_the_sheet_groups_files_into_footprints(tmp_path):
    data = recordings(tmp_path / "data", *(f"card/{name}.wav" for name in "abcde"))
    survey = joined(data, "file,label,footprint\na,x,1\nb,x,1\nc,x,2\nd,y,1\ne,y,2\n")
    assert files(survey) == {
        "x/1": ["card/a.wav", "card/b.wav"],
        "x/2": ["card/c.wav"],
        "y/1": ["card/d.wav"],
        "y/2": ["card/e.wav"],
    }


@pytest.mark.parametrize("key", ["file", "footprint"])
def test_a_row_may_name_a_folder_of_pings(tmp_path, key):
    data = recordings(tmp_path / "data", "f1/a.wav", "f1/b.wav", "f2/a.wav")
    assert labels(joined(data, f"{key},label\nf1,x\nF2,y\n")) == {"f1": "x", "f2": "y"}


def test_folders_that_are_not_labels_neither_label_nor_merge(tmp_path):
    data = recordings(tmp_path / "data", "may/card/a.wav", "may/card/b.wav", "may/card/c.wav")
    assert labels(joined(data, "file,label\na,x\nb,x\n")) == {"a": "x", "b": "x", "c": None}


def test_a_correction_in_the_sheet_wins_and_the_rest_keep_their_folders(tmp_path):
    data = recordings(tmp_path / "data", "grass/a.wav", "grass/b.wav", "sand/c.wav")
    survey = joined(data, "file,label\na,sand\n")
    assert labels(survey) == {"a": "sand", "b": "grass", "c": "sand"}
    assert any(note.startswith("grass/a.wav: the label in the sheet") for note in survey.notes)


def test_a_sheet_joins_an_array_file_by_footprint(tmp_path):
    np.savez(tmp_path / "a.npz", signals=envelopes(4), footprint=[1, 2, 1, 2], label=list("xxyy"))
    survey = joined(tmp_path / "a.npz", "footprint,label,device\n1,y,A\n2,x,B\n")
    assert {name: columns for name, _, columns in described(survey) if columns} == {
        "x/2": {"device": "B"},
        "y/1": {"device": "A"},
    }
    with pytest.raises(InputError, match="several footprints"):
        joined(tmp_path / "a.npz", "footprint,device\n1,A\n")


def test_a_sheet_gives_arrays_their_rate_and_channel(tmp_path):
    (tmp_path / "data").mkdir()
    for name in "ab":
        np.save(tmp_path / "data" / name, envelopes(2))
    survey = joined(
        tmp_path / "data", "file,footprint,channel,Sample rate (kHz)\na,f,low,250\nb,f,high,1 MHz\n"
    )
    [footprint] = survey.footprints
    assert [(rows.channel, rows.sample_rate) for rows in footprint.recordings] == [
        ("low", 25e4),
        ("high", 1e6),
    ]
