"""The `sonargui` command: with no subcommand it opens the window."""

import atexit
import gc
import sys
from pathlib import Path

PATH_MARKS = set("./\\")  # no command has one
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    match sys.argv[1:]:
        case []:
            _open_window(None)
        case [name] if set(name) & PATH_MARKS and not name.startswith("-"):
            _open_window(Path(name))
        case _:
            _run_command()


def _run_command() -> None:
    # Searching the libraries' objects for cycles, as they load and again at exit, slows a short fit.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    from .commands import app

    app(prog_name="sonargui")


def _open_window(project: Path | None) -> None:
    from ..app import run

    sys.exit(run(project))
