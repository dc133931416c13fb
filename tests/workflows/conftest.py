import pytest
from typer.testing import CliRunner

from engine.simulate.survey import simulate_survey, write_survey
from sonargui.cli.commands import app


@pytest.fixture(scope="session")
def sonargui():
    def run(*arguments, status=0):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def survey(tmp_path_factory):
    """A small simulated survey: train/, new/, and settings that keep fits short."""
    folder = tmp_path_factory.mktemp("relevé 1")
    write_survey(simulate_survey(footprints=8, pings=4, seed=11), folder / "train")
    write_survey(simulate_survey(footprints=4, pings=4, seed=12), folder / "labelled")
    (folder / "new").mkdir()
    for path in (folder / "labelled").glob("*/*.wav"):
        path.rename(folder / "new" / path.name)
    (folder / "small.toml").write_text("[echoes]\npoints = 128\n")
    return folder


@pytest.fixture(scope="session")
def training(survey):
    return survey / "train", "--settings", survey / "small.toml"


@pytest.fixture(scope="session")
def model_file(sonargui, survey, training):
    sonargui("fit", *training, "-o", survey / "model.h5")
    return survey / "model.h5"
