"""The `sonargui` command: with no subcommand it opens the window."""

import sys
from pathlib import Path


def main() -> None:
    match sys.argv[1:]:
        case []:
            _open_window(None)
        case [name] if Path(name).suffix and not name.startswith("-"):  # no command has a dot in it
            _open_window(Path(name))
        case _:
            from .commands import app

            app(prog_name="sonargui")


def _open_window(project: Path | None) -> None:
    from ..app import run

    sys.exit(run(project))
