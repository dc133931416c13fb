"""The project file: where the recordings are, what the user decided about them, and what was computed."""

import json
import os
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ..errors import InputError
from ..settings import Settings
from ..settings.reading import ReadingSettings
from .atomic import write_text

SUFFIX = ".sonargui"
FORMAT = "sonargui project"
FORMAT_VERSION = 1
PLACES = ("path", "sheet")  # the fields of a Source that are paths
LARGEST_BYTES = 256 * 2**20
FILE_NAME = r"^[^/\\:]*[^/\\:.][^/\\:]*$"  # one name, so that it cannot point out of its folder


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Source(Entry):
    """A folder or file of recordings, with its field sheet."""

    path: Path
    sheet: Path | None = None
    reading: ReadingSettings | None = None  # another trip's layout; the project's own is in its settings


class Addition(Entry):
    """Footprints of another trip that join the fit, with the labels that the user gave them."""

    source: Source
    labels: dict[str, str]


class Result(Entry):
    """Something computed. Its file, in the results folder, is written once and never changed."""

    id: str = Field(pattern=FILE_NAME)
    kind: str
    title: str
    page: str  # the page that shows it
    created: datetime
    settings: Settings
    inputs: dict[str, str] = {}  # plain name -> fingerprint; empty if the project's data played no part
    status: Literal["unfinished", "finished", "unconverged"] = "finished"
    continues: str | None = Field(None, pattern=FILE_NAME)  # the run that this one extends
    source: Source | None = None  # the recordings that were classified


class Project(Entry):
    source: Source | None = None
    additions: tuple[Addition, ...] = ()
    settings: Settings = Field(default_factory=Settings)
    labels: dict[str, str] = {}  # by footprint, where the user overruled the recordings; "" is no label
    excluded: tuple[str, ...] = ()
    results: tuple[Result, ...] = ()
    removed: tuple[str, ...] = ()  # results that undo can still bring back
    current: dict[str, str] = {}  # kind -> the result that is shown
    corrections: dict[str, dict[str, str]] = {}  # classification -> footprint -> terrain
    priors: dict[str, tuple[float, ...]] = {}  # classification -> the weight of each terrain
    results_folder: str | None = Field(None, pattern=FILE_NAME)

    @property
    def sources(self) -> list[Source]:
        """All that a fit reads."""
        return [*filter(None, [self.source]), *(addition.source for addition in self.additions)]


def save_project(project: Project, path: Path) -> None:
    content = project.model_dump(mode="json")
    for source in _sources(content):
        source.update({key: _both_ways(Path(source[key]), path.parent) for key in PLACES if source[key]})
    content = {"format": FORMAT, "format_version": FORMAT_VERSION, **content}
    write_text(path, json.dumps(content, indent=1))


def load_project(path: Path) -> Project:
    foreign = f"{path}: this is not a sonargui project"
    try:
        if path.stat().st_size > LARGEST_BYTES:
            raise InputError(f"{foreign}.")
        content = json.loads(path.read_bytes())
        if not isinstance(content, dict) or content.pop("format", None) != FORMAT:
            raise InputError(f"{foreign}.")
        if content.pop("format_version") > FORMAT_VERSION:
            raise InputError(f"{path}: a newer sonargui saved this project. Update sonargui to open it.")
        for source in _sources(content):
            source.update({key: _found(source[key], path.parent) for key in PLACES if source.get(key)})
        return Project.model_validate(content)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, ValidationError) as error:
        raise InputError(f"{foreign}, or it is damaged.") from error


def _sources(content: dict[str, Any]) -> list[dict[str, Any]]:
    holders = [content, *content.get("additions", ()), *content.get("results", ())]
    return [holder["source"] for holder in holders if holder.get("source")]


def _both_ways(place: Path, folder: Path) -> dict[str, str]:
    """The relative path survives moving the project with its recordings; the absolute one, without."""
    ways = {"absolute": place.absolute().as_posix()}
    with suppress(ValueError):  # on Windows, there is no relative path to another drive
        ways["relative"] = Path(os.path.relpath(place, folder)).as_posix()
    return ways


def _found(ways: dict[str, str], folder: Path) -> Path:
    absolute = Path(ways["absolute"])
    nearby = Path(os.path.normpath(folder.absolute() / ways.get("relative", absolute)))
    return absolute if absolute.exists() and not nearby.exists() else nearby
