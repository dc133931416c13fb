"""The list of commands. Each imports the engine's heavy parts only when it runs, so that help is instant."""

from typing import Annotated

import typer

from engine.version import VERSION

from . import fitting, self_test, using

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode="markdown")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"sonargui {VERSION}")
        raise typer.Exit


@app.callback()
def _about(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Find where sonar echoes of terrain differ, and classify new ground.

    With no command, or with the name of a project file, sonargui opens its window.
    """


for _command in (
    using.example,
    fitting.fit,
    using.classify,
    fitting.validate,
    using.effects,
    fitting.compare,
    fitting.select,
    using.report,
    self_test.self_test,
):
    app.command()(_command)


@app.command(hidden=True)
def warm_up() -> None:
    """The window runs this in the background."""
    from engine.workflows.warm_up import warm_up

    warm_up()
