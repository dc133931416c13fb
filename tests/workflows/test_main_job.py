import csv
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import engine


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("preset", ["default", "published"])
@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_every_model_fits_and_classifies(sonargui, survey, training, tmp_path, family, preset):
    model = tmp_path / "model.h5"
    fitted = sonargui("fit", *training, "-o", model, "--model", family, "--preset", preset, "--json")
    assert json.loads(fitted.stdout)["converged"] is True
    sonargui("classify", model, survey / "new", "-o", tmp_path / "out.csv")
    rows = read_rows(tmp_path / "out.csv")
    assert list(rows[0])[:6] == ["footprint", "predicted", "p_grass", "p_rainforest", "p_sand", "unfamiliar"]
    assert len(rows) == 12
    assert sum(row["footprint"].startswith(row["predicted"]) for row in rows) >= 7


@pytest.mark.parametrize("family", ["gaussian", "robust"])
def test_real_echoes_fit_and_classify(sonargui, shared_data, tmp_path, family):
    data, model = shared_data / "sets" / "plant_pole.npz", tmp_path / "model.h5"
    assert json.loads(sonargui("fit", data, "-o", model, "--model", family, "--json").stdout)["converged"]
    sonargui("classify", model, data, "-o", tmp_path / "out.csv")
    with np.load(data) as arrays:
        truth = dict(zip(map(str, arrays["footprint"]), map(str, arrays["label"]), strict=True))
    assert {row["footprint"]: row["predicted"] for row in read_rows(tmp_path / "out.csv")} == truth


def test_the_api_gives_the_command_lines_numbers(sonargui, survey, model_file, tmp_path):
    sonargui("classify", model_file, survey / "new", "-o", tmp_path / "out.csv")
    model = engine.fit(survey / "train", survey / "small.toml", threads=1)
    for name, draws in engine.load_model(model_file).fit.posterior.items():
        np.testing.assert_array_equal(model.fit.posterior[name], draws)
    written = [
        [float(row[f"p_{name}"]) for name in model.terrains] for row in read_rows(tmp_path / "out.csv")
    ]
    assert [result.probabilities.tolist() for result in engine.classify(model, survey / "new")] == written


def test_classify_carries_on_past_a_damaged_file(sonargui, survey, model_file, tmp_path):
    new = shutil.copytree(survey / "new", tmp_path / "new")
    (new / "broken.wav").write_bytes(b"RIFF....")
    result = sonargui("classify", model_file, new, "-o", tmp_path / "out.csv", "--json", status=3)
    assert "broken.wav" in result.stderr
    assert [entry["item"] for entry in json.loads(result.stdout)["skipped"]] == ["broken.wav"]
    assert len(read_rows(tmp_path / "out.csv")) == 12


def test_system_files_are_no_failure(sonargui, survey, model_file, tmp_path):
    new = shutil.copytree(survey / "new", tmp_path / "new")
    for name in ("._grass_01.wav", ".DS_Store", "Thumbs.db"):
        (new / name).write_bytes(b"\0\5\x16\7")
    for _ in range(2):  # the second time, the folder holds the first result too
        sonargui("classify", model_file, new, "-o", new / "out.csv")
        assert len(read_rows(new / "out.csv")) == 12


def test_a_prior_of_zero_rules_a_terrain_out(sonargui, survey, model_file, tmp_path):
    priors = ("--prior", "grass=0", "--prior", "rainforest=1", "--prior", "sand=1")
    sonargui("classify", model_file, survey / "new", "-o", tmp_path / "out.csv", *priors)
    assert {float(row["p_grass"]) for row in read_rows(tmp_path / "out.csv")} == {0}


def test_validate_adds_the_label(sonargui, training, tmp_path):
    result = json.loads(sonargui("validate", *training, "-o", tmp_path / "out.csv", "--json").stdout)
    rows = read_rows(tmp_path / "out.csv")
    assert len(rows) == 24
    assert result["accuracy"] == pytest.approx(np.mean([row["predicted"] == row["label"] for row in rows]))


def test_effects_has_every_kind(sonargui, model_file, tmp_path):
    sonargui("effects", model_file, "-o", tmp_path / "out.csv")
    rows = read_rows(tmp_path / "out.csv")
    assert list(rows[0])[:8] == ["kind", "effect", "channel", "x", "mean", "lower", "upper", "simbas"]
    assert {(row["kind"], row["effect"], row["channel"]) for row in rows} >= {
        ("mean", "grass", "25 kHz"),
        ("contrast", "grass - sand", "all"),
        ("channel", "25 kHz - 40 kHz", "all"),
    }


def test_a_selection_model_classifies_too(sonargui, survey, training, tmp_path):
    model = tmp_path / "model.h5"
    result = json.loads(sonargui("select", *training, "-o", model, "--json").stdout)
    assert list(result["inclusion"]) == ["25 kHz", "40 kHz"]
    sonargui("classify", model, survey / "new", "-o", tmp_path / "out.csv")
    assert len(read_rows(tmp_path / "out.csv")) == 12
    assert "model.h5" in sonargui("effects", model, "-o", tmp_path / "effects.csv", status=1).stderr


def test_a_run_that_is_cut_short_says_so_and_can_be_extended(sonargui, survey, tmp_path):
    (tmp_path / "short.toml").write_text("[echoes]\npoints = 128\n[sampling]\nsweep_limit = 40\n")
    model, state = tmp_path / "model.h5", tmp_path / "run.h5"
    fit = ("fit", survey / "train", "-o", model, "--state", state, "--json", "--settings")
    short = json.loads(sonargui(*fit, tmp_path / "short.toml").stdout)
    assert short["converged"] is False
    assert "Not converged" in sonargui("classify", model, survey / "new", "-o", tmp_path / "a.csv").stderr
    assert "Not converged" in sonargui("effects", model, "-o", tmp_path / "b.csv").stderr
    assert json.loads(sonargui(*fit, tmp_path / "short.toml").stdout)["sweeps"] > short["sweeps"]


def test_the_main_job_loads_no_slow_library(survey, training, model_file, tmp_path):
    script = (
        "import sys, engine\n"
        "model = engine.fit(sys.argv[1], sys.argv[2])\n"
        "list(engine.classify(model, sys.argv[3]))\n"
        "print(*sys.modules)"
    )
    command = [sys.executable, "-c", script, training[0], training[2], survey / "new"]
    loaded = set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())
    assert "numba" in loaded
    assert not loaded & {"PySide6", "matplotlib", "pandas", "scipy.signal", "scipy.stats", "scipy.optimize"}
