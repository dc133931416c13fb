"""Options that several commands share. Those that change a setting are made from the settings schema."""

import functools
import inspect
import types
import typing
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.errors import InputError
from engine.settings.options import READING_OPTIONS, option_field, with_options

from .console import Console

Data = Annotated[
    Path,
    typer.Argument(
        metavar="DATA", help="A folder of recordings, an array file or a table.", show_default=False
    ),
]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL.h5", help="A model file.", show_default=False)]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.", show_default=False)]
Sheet = Annotated[Path | None, typer.Option(help="A field sheet (CSV or XLSX) with a 'file' column.")]

READING = ("threads", *READING_OPTIONS)
FITTING = ("model", "preset", "curves", "covariates", "group", "folds_from", "seed", *READING)

_AS_JSON = Annotated[bool, typer.Option("--json", help="Print the result as one JSON object.")]
_SETTINGS_FILE = Annotated[
    Path | None, typer.Option("--settings", help="A TOML file of settings, as the window saves.")
]

Command = Callable[..., None]


def command(*options: str) -> Callable[[Command], Command]:
    """Hand a command its `console`, and its `settings` if it takes any of these options."""

    def decorate(function: Command) -> Command:
        @functools.wraps(function)
        def run(as_json: bool, settings_file: Path | None = None, **arguments: Any) -> None:
            chosen = {option: arguments.pop(option) for option in options}
            try:
                with_options(None, chosen)
            except InputError as error:
                raise typer.BadParameter(str(error)) from error
            inputs = [arguments.get(name) for name in ("data", "model_file", "sheet", "state")]
            with Console(as_json, arguments.get("output"), [*inputs, settings_file]) as console:
                console.check_output()
                if options:
                    arguments["settings"] = with_options(settings_file, chosen)
                function(console=console, **arguments)

        own = inspect.signature(function).parameters
        parameters = [
            *(own[name] for name in own if name not in ("console", "settings")),
            *([_parameter("settings_file", _SETTINGS_FILE)] if options else []),
            *map(_setting_parameter, options),
            _parameter("as_json", _AS_JSON, default=False),
        ]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _parameter(name: str, annotation: Any, default: Any = None) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def _setting_parameter(option: str) -> inspect.Parameter:
    field = option_field(option)
    kind: Any = field.annotation
    if isinstance(kind, types.UnionType):
        kind = typing.get_args(kind)[0]
    repeated = typing.get_origin(kind) is tuple
    details = typer.Option(
        f"--{option.replace('_', '-')}",
        help=f"{field.description}{' Repeat it for each one.' if repeated else ''}",
        rich_help_panel="Reading files" if option in READING_OPTIONS else None,
    )
    return _parameter(option, Annotated[(list[str] if repeated else kind) | None, details])
