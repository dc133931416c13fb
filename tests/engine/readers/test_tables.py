import numpy as np
import openpyxl
import pytest

from engine.errors import InputError
from tests.engine.readers.making import (
    envelopes,
    labels,
    only,
    put,
    question,
    read,
    stacked,
    text_of,
    waveforms,
    workbook,
)

VALUES = envelopes(4, 12)
NAMES = [["NA", "f1", "25 kHz"], ["NA", "f1", "40 kHz"], ["007", "f2", "25 kHz"], ["forêt", "f3", "25 kHz"]]
LABELS = {"f1": "NA", "f2": "007", "f3": "forêt"}
SERIES = [f"s{n}" for n in range(12)]


def table(headings=SERIES, extra=(), values=VALUES):
    """`extra` are the headings of columns of numbers that stand just before the samples."""
    body = [[*names, *[5] * len(extra), *echo] for names, echo in zip(NAMES, values.tolist(), strict=True)]
    return [["label", "footprint", "channel", *extra, *headings], *body]


def check(survey, values=VALUES):
    assert labels(survey) == LABELS
    np.testing.assert_allclose(stacked(survey), values, 1e-6)


FORMS = {
    "plain": lambda rows: text_of(rows),
    "tabs": lambda rows: text_of(rows, "\t"),
    "spaced": lambda rows: text_of(rows, " , "),
    "european": lambda rows: text_of(rows, ";").replace(".", ",").encode("cp1252"),
    "quoted commas": lambda rows: text_of([[f'"{cell}"'.replace(".", ",") for cell in row] for row in rows]),
    "unicode text": lambda rows: text_of(rows, "\t").replace("\n", "\r\n").encode("utf-16"),
    "old mac": lambda rows: text_of(rows).replace("\n", "\r").encode("utf-8-sig"),
    "title": lambda rows: (
        "Survey 2024, by footprint\nLabel,trip two\n\n" + text_of(rows).replace("\n", ",\n,,\n")
    ),
    "stated separator": lambda rows: "sep=|\n" + text_of(rows, "|"),
    "pandas index": lambda rows: text_of([n - 1 if n else "", *row] for n, row in enumerate(rows)),
    "r row names": lambda rows: text_of([n, *row] if n else row for n, row in enumerate(rows)),
    "names last": lambda rows: text_of(row[3:] + row[:3] for row in rows),
    "reversed": lambda rows: text_of(row[::-1] for row in rows),
    "sorted": lambda rows: text_of(zip(*sorted(zip(*rows, strict=True), key=lambda c: c[0]), strict=True)),
    "turned": lambda rows: text_of(zip(*rows, strict=True)),
}


@pytest.mark.parametrize("form", FORMS)
def test_tables_as_they_are_saved(tmp_path, form):
    survey = read(put(tmp_path / "a.csv", FORMS[form](table())))
    check(survey)
    assert not survey.skipped
    assert all(footprint.columns == {} for footprint in survey.footprints)
    assert [(rows.channel, rows.x) for rows in survey.footprints[0].recordings] == [
        ("25 kHz", None),
        ("40 kHz", None),
    ]


@pytest.mark.parametrize(
    ("headings", "second"),
    [
        ([n / 4 - 1 for n in range(12)], -0.75),
        (list(range(12)), 1),
        ([f"{1100 + n} nm" for n in range(12)], 1101),
        ([f"t_{n * 4e-6:g}" for n in range(12)], 4e-6),
        ([f"s-{n}" for n in range(12)], None),
        ([f"V{n + 7}" for n in range(12)], None),
        (["samples"], None),
        (["signal", *(f"signal.{n}" for n in range(1, 12))], None),
        (["amplitude"] * 12, None),
    ],
)
def test_headings_of_samples(tmp_path, headings, second):
    survey = read(put(tmp_path / "a.csv", text_of(table(headings, extra=["soil2", "x", "depth"]))))
    check(survey)
    x = survey.footprints[0].recordings[0].x
    assert (None if x is None else x[1]) == second
    assert survey.footprints[0].columns == {"soil2": "5", "x": "5", "depth": "5"}


@pytest.mark.parametrize(
    ("headings", "extra"),
    [
        (list("abcdefghijkl"), []),
        ([], ["depth"]),
        (["first0", *SERIES[1:]], []),
        (list(range(12)), [2024]),
        (SERIES, [f"soil{n}" for n in range(9)]),
        ([*SERIES[:9], "oops", *SERIES[10:]], []),
        ([*SERIES[:2], "oops", *SERIES[3:]], []),
    ],
)
def test_an_unclear_header_is_asked_about(tmp_path, headings, extra):
    path = put(tmp_path / "a.csv", text_of(table(headings, extra)))
    assert question(path).setting == "leading_columns"
    check(read(path, leading_columns=3 + len(extra)))


def test_every_row_is_used_or_listed(tmp_path):
    header, *body = table()
    spoiled = [*body[0][:5], "oops", *body[0][6:]]
    rows = [header, ["", "", "", *["mV"] * 12], *body[:2], header, spoiled, [*body[0], 1], *body[2:], ["End"]]
    survey = read(put(tmp_path / "a.csv", text_of(rows)))
    check(survey)
    listed = {int(entry.item.split()[-1]): entry.failed for entry in survey.skipped}
    assert listed == {2: False, 5: False, 6: True, 7: True, 10: False}


def test_gaps_and_short_rows(tmp_path):
    rows, expected = table(), VALUES.copy()
    rows[1][3:6], rows[2] = ["", "NA", "#N/A"], rows[2][:-2]
    expected[0, :3] = expected[1, -2:] = np.nan
    check(read(put(tmp_path / "a.csv", text_of(rows))), expected)


def test_thousands_are_never_guessed(tmp_path):
    rows, expected = table(), VALUES.copy()
    rows[1][4], expected[0, 1] = '"1,234"', 1234
    path = put(tmp_path / "a.csv", text_of(rows))
    assert "row 2, '1,234' may mean 1.234 or 1234" in question(path).text
    check(read(path, decimal="point"), expected)


def test_workbooks(tmp_path):
    rows = [["Title"], [], *table()]
    check(read(workbook(tmp_path / "a.xlsx", about=[["Notes"]], echoes=rows)))
    path = workbook(tmp_path / "b.xlsx", first=table(values=VALUES * 2), second=rows)
    assert question(path).choices == ("first", "second")
    check(read(path, worksheet="Second"))


def test_a_stray_cell_in_a_far_corner_is_refused(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["ZZ1000000"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match=r"too large.*ZZ1000000"):
        read(tmp_path / "a.xlsx")


@pytest.mark.parametrize("scale", [1, 1000])
def test_counters_before_the_samples_are_asked_about(tmp_path, scale):
    pings = waveforms(5) if scale == 1 else np.round(waveforms(5) * scale)
    path = put(tmp_path / "a.csv", text_of([n, 2, 999_999, *ping] for n, ping in enumerate(pings)))
    asked = question(path)
    assert (asked.setting, asked.choices[0]) == ("leading_columns", "3")
    np.testing.assert_allclose(only(read(path, leading_columns=3, sample_rate=2e6)).values, pings, 1e-6)


@pytest.mark.parametrize("classes", ["RMRM", "0101"])
def test_classes_after_the_samples(tmp_path, classes):
    values = envelopes(4)
    path = put(tmp_path / "a.csv", text_of([*echo, kind] for echo, kind in zip(values, classes, strict=True)))
    answers = {"echoes_are": "footprints"}
    if classes.isdigit():
        assert question(path).setting == "trailing_columns"
        answers["trailing_columns"] = 1
    assert question(path, **answers).choices == ("column 41", "none")
    survey = read(path, label_column="41", **answers)
    assert "".join(labels(survey).values()) == classes
    np.testing.assert_allclose(stacked(survey), values, 1e-6)


@pytest.mark.parametrize("corner", [[], [""], ["id"]])
def test_an_axis_in_the_first_row(tmp_path, corner):
    values, axis = envelopes(50), 900 + 6.2 * np.arange(40)
    rows = [[*corner, *axis], *([100 + n] * len(corner) + list(echo) for n, echo in enumerate(values))]
    survey = read(put(tmp_path / "a.csv", text_of(rows, " ;")), echoes_are="footprints")
    np.testing.assert_allclose(stacked(survey), values, 1e-6)
    np.testing.assert_allclose(survey.footprints[0].recordings[0].x, axis)


@pytest.mark.parametrize("gap", ["nan", ""])
def test_a_first_echo_with_gaps_is_not_a_header(tmp_path, gap):
    values = envelopes(3)
    values[0, :3] = np.nan
    survey = read(put(tmp_path / "a.csv", text_of(values).replace("nan", gap)), echoes_are="pings")
    np.testing.assert_allclose(only(survey).values, values, 1e-6)


def test_a_terrain_named_channel_does_not_turn_the_table(tmp_path):
    assert (
        labels(read(put(tmp_path / "a.csv", text_of(table()).replace("007", "channel"))))["f2"] == "channel"
    )


def test_a_time_for_each_echo_is_not_an_axis(tmp_path):
    values = envelopes(9)
    rows = [["time", *(f"s{n}" for n in range(40))], *([n / 2, *echo] for n, echo in enumerate(values))]
    path = put(tmp_path / "a.csv", text_of(rows))
    assert question(path).setting == "layout"
    np.testing.assert_allclose(only(read(path, layout="rows", echoes_are="pings")).values, values, 1e-6)


def test_a_long_table_of_single_values_is_refused(tmp_path):
    rows = [("label", "footprint", "time", "value"), *(("a", "f", n, n % 7) for n in range(50))]
    with pytest.raises(InputError, match="a row for each echo"):
        read(put(tmp_path / "a.csv", text_of(rows)))
