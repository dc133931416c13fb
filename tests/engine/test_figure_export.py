import csv
from xml.etree import ElementTree

import numpy as np
import pytest

from engine.errors import InputError
from engine.report.export import figure_svg, save_figure
from engine.report.figure import Band, Bars, Cells, Figure, Line, Panel, Points, Rule, Spans

AWKWARD = r"_<b>$\x$ & =1"
x = np.arange(3.0)
curves = (Line(x, x + 1, AWKWARD), Band(x, x + 0.5, x + 2), Spans(((0.5, 1.0),), "differs"), Rule(1))
FIGURE = Figure(
    "Every mark",
    (
        Panel(curves, "curves", "Time (ms)", "Envelope", log_y=True, metres_per_x=0.17),
        Panel((Bars(x, x, "bars"), Points(x, x, lower=x - 1, upper=x + 1)), x_ticks=("a", "b", "c")),
        Panel((Cells(np.eye(2)),), x_ticks=("a", "b"), y_ticks=("a", "b")),
    ),
    columns=2,
)


@pytest.mark.parametrize(("ending", "start"), [("pdf", b"%PDF"), ("SVG", b"<?xml"), ("png", b"\x89PNG")])
def test_a_figure_is_saved_with_its_data(tmp_path, ending, start):
    (tmp_path / "figure.csv").write_text("mine")
    data = save_figure(FIGURE, tmp_path / f"figure.{ending}")
    assert (tmp_path / f"figure.{ending}").read_bytes().startswith(start)
    assert (tmp_path / "figure.csv").read_text() == "mine"
    with data.open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [float(row["y"]) for row in rows if row["series"] == AWKWARD] == [1, 2, 3]
    assert [row["x"] for row in rows if row["kind"] == "bars"] == ["a", "b", "c"]


def test_labels_stay_text():
    assert AWKWARD in "".join(ElementTree.fromstring(figure_svg(FIGURE)).itertext())


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"figure\.doc"):
        save_figure(FIGURE, tmp_path / "figure.doc")
