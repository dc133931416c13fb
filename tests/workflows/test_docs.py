import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md"])
def test_the_commands_run(sonargui, tmp_path, monkeypatch, page):
    monkeypatch.chdir(tmp_path)
    lines = [line.removeprefix("uv run ") for block in blocks(page, "bash") for line in block.splitlines()]
    calls = [words[1:] for line in lines if (words := shlex.split(line, comments=True))[0] == "sonargui"]
    for call in filter(None, calls):  # with no arguments, it opens the window
        sonargui(*call)
    assert len((tmp_path / "terrain.csv").read_text().splitlines()) == 31


def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks("docs/api.md", "python") + blocks("docs/model-file.md", "python"):
        exec(block, names)
    assert "new_30" in capsys.readouterr().out
    assert names["draws"].sizes["chain"] == 4


def test_the_settings_example_loads(tmp_path):
    from engine.settings import Settings

    (tmp_path / "settings.toml").write_text(blocks("docs/cli.md", "toml")[0])
    assert Settings.from_file(tmp_path / "settings.toml").model.wavelet == "db10"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_benchmarks_exist(page):
    text = page.read_text(encoding="utf-8")
    links = [page.parent / target for target in re.findall(r"\]\((?!http)([^)#]+)", text)]
    modules = [ROOT / f"{name.replace('.', '/')}.py" for name in re.findall(r"-m (tests[\w.]+\w)", text)]
    assert [path for path in links + modules if not path.exists()] == []
