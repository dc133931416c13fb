import json
import shutil

import pytest


@pytest.mark.parametrize(
    "call",
    [
        ["fitt"],
        ["fit", "data"],
        ["fit", "data", "-o", "model.h5", "--model", "laplace"],
        ["fit", "data", "-o", "model.h5", "--threads", "0"],
        ["fit", "data", "-o", "model.h5", "--seed", "-1"],
        ["classify", "model.h5", "data", "-o", "out.csv", "--prior", "grass"],
    ],
    ids=" ".join,
)
def test_a_wrong_call_exits_2(sonargui, call):
    assert "Usage" in sonargui(*call, status=2).stderr


def test_a_refusal_is_one_message_and_one_object(sonargui, tmp_path):
    result = sonargui("fit", tmp_path / "absent", "-o", tmp_path / "model.h5", "--json", status=1)
    message = json.loads(result.stdout)["error"]
    assert "absent: no such file or folder" in message
    assert result.stderr == f"Error: {message}\n"
    assert list(tmp_path.iterdir()) == []


def test_unlabelled_recordings_cannot_train(sonargui, survey, tmp_path):
    assert "two terrains" in sonargui("fit", survey / "new", "-o", tmp_path / "model.h5", status=1).stderr


@pytest.mark.parametrize(
    "call",
    [
        ("fit", "--covariates"),
        ("fit", "--group"),
        ("validate", "--folds-from"),
        ("compare", "--covariates"),
        ("select", "--batch"),
    ],
    ids=" ".join,
)
def test_a_models_refusal_names_the_survey_once(sonargui, training, tmp_path, call):
    command, option = call
    result = sonargui(command, *training, "-o", tmp_path / "out", option, "absent", "--json", status=1)
    message = json.loads(result.stdout)["error"]
    assert message.count(f"{training[0]}: ") == 1
    assert "'absent'" in message


def test_a_mistyped_setting_is_named(sonargui, survey, tmp_path):
    (tmp_path / "mine.toml").write_text("[model]\nwavlet = 'db10'\n")
    call = ("fit", survey / "train", "-o", tmp_path / "model.h5", "--settings", tmp_path / "mine.toml")
    assert "mine.toml: model.wavlet: no such setting" in sonargui(*call, status=1).stderr


@pytest.mark.parametrize("target", ["model.h5", "new/sand_01.wav", "new", "model.h5/out.csv"])
def test_an_input_is_never_written_over(sonargui, survey, model_file, tmp_path, target):
    shutil.copytree(survey / "new", tmp_path / "new")
    shutil.copy(model_file, tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    sonargui("classify", tmp_path / "model.h5", tmp_path / "new", "-o", tmp_path / target, status=1)
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_the_state_file_is_not_the_model_file(sonargui, training, tmp_path):
    same = tmp_path / "model.h5"
    assert "also an input" in sonargui("fit", *training, "-o", same, "--state", same, status=1).stderr


def test_an_earlier_result_survives_a_folder_with_nothing_to_classify(sonargui, model_file, tmp_path):
    (tmp_path / "new").mkdir()
    (tmp_path / "new" / "broken.wav").write_bytes(b"RIFF....")
    (tmp_path / "out.csv").write_text("earlier")
    result = sonargui("classify", model_file, tmp_path / "new", "-o", tmp_path / "out.csv", status=1)
    assert "broken.wav" in result.stderr
    assert (tmp_path / "out.csv").read_text() == "earlier"
