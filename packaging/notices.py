"""Gathers the licences of everything that the installers carry."""

import re
import sys
import sysconfig
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

LICENCE_FILE = re.compile(r"(licen[cs]e|copying|notice)[^/]*(?<!\.py)(?<!\.pyc)$|/licenses/", re.IGNORECASE)
QT_NOTICE = """\
Qt and PySide6 are used under the GNU Lesser General Public License, version 3, which follows with the
General Public License that it builds on. They are unmodified, separate libraries in the installed folder,
and you may replace them. Their source code is at https://download.qt.io.
"""


def notices() -> str:
    qt_texts = sorted((Path(__file__).parent / "qt-licence").iterdir(), reverse=True)
    python_places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    python_texts = [path for place in python_places for path in place.glob("LICENSE*.txt")]
    sections = [
        _section("Qt and PySide6", QT_NOTICE, qt_texts),
        _section(f"Python {sysconfig.get_python_version()}", "PSF-2.0", python_texts),
        *map(_library_section, shipped_libraries()),
    ]
    return "\n\n".join(["sonargui includes the following software.", *sections])


def shipped_libraries() -> list[metadata.Distribution]:
    found: dict[str, metadata.Distribution] = {}
    waiting = list(_requirements(metadata.distribution("sonargui")))
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name] = metadata.distribution(name)
            waiting.extend(_requirements(found[name]))
    return [found[name] for name in sorted(found)]


def _requirements(library: metadata.Distribution) -> Iterator[str]:
    for requirement in map(Requirement, library.requires or ()):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            yield canonicalize_name(requirement.name)


def _library_section(library: metadata.Distribution) -> str:
    texts = [Path(file.locate()) for file in library.files or () if LICENCE_FILE.search(file.as_posix())]
    licence = library.metadata.json.get("license_expression") or library.metadata.json.get("license", "")
    return _section(f"{library.name} {library.version}", str(licence), texts)


def _section(title: str, summary: str, texts: list[Path]) -> str:
    bodies = [path.read_text(encoding="utf-8", errors="replace") for path in texts]
    return "\n\n".join([f"{'=' * 100}\n{title}\n{'=' * 100}", *dict.fromkeys([summary, *bodies])])
