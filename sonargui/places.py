"""Where the app keeps things on this computer. SONARGUI_HOME moves all of them into one folder."""

import hashlib
import os
import re
from itertools import count
from pathlib import Path

import platformdirs
from PySide6.QtCore import QSettings

RECENT_PROJECTS = 8


def projects_folder() -> Path:
    return _folder("projects", platformdirs.user_documents_path() / "sonargui")


def log_file() -> Path:
    return _folder("logs", platformdirs.user_log_path("sonargui", appauthor=False)) / "sonargui.log"


def lock_file(project: Path) -> Path:
    folder = _folder("locks", platformdirs.user_cache_path("sonargui", appauthor=False) / "locks")
    return folder / hashlib.sha256(os.fsencode(os.path.normcase(project))).hexdigest()[:24]


def preferences() -> QSettings:
    folder = _folder("preferences", platformdirs.user_config_path("sonargui", appauthor=False))
    return QSettings(str(folder / "window.ini"), QSettings.Format.IniFormat)


def recent_projects() -> list[Path]:
    stored = preferences().value("recent", [], list)
    return [Path(place) for place in stored] if isinstance(stored, list) else []


def remember_project(path: Path) -> None:
    recent = [path, *(other for other in recent_projects() if other != path)]
    preferences().setValue("recent", [str(place) for place in recent[:RECENT_PROJECTS]])


def file_name(text: str) -> str:
    """Any text as a name that every system accepts."""
    name = re.sub(r'[<>:"/\\|?*\x00-\x1f]+', "-", text)[:60].strip(". ") or "Untitled"
    reserved_on_windows = re.fullmatch(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\..*)?", name)
    return f"_{name}" if reserved_on_windows else name


def unused_path(folder: Path, stem: str, suffix: str = "") -> Path:
    names = (f"{stem}{suffix}" if number == 1 else f"{stem} {number}{suffix}" for number in count(1))
    return next(folder / name for name in names if not (folder / name).exists())


def _folder(name: str, usual: Path) -> Path:
    home = os.environ.get("SONARGUI_HOME")
    return Path(home) / name if home else usual
