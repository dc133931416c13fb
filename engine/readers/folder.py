"""Every file under a folder, either read or listed with its reason."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import AmbiguousInput, InputError
from ..progress import Monitor, Progress
from ..settings.reading import ReadingSettings
from .account import Account, NotEchoes, naming, with_file
from .echoes import Piece
from .limits import MOST_FILES, MOST_VALUES, check_size
from .names import natural_order, tidy
from .numbers import MEASUREMENT
from .recordings import read_file
from .survey import Audio, Rows

SYSTEM_PREFIXES = (".", "~$", "$")
SYSTEM_NAMES = {"thumbs.db", "desktop.ini", "__macosx", "system volume information", "lost+found", "@eadir"}
LOWEST_AUDIO_RATE = 1000

Place = tuple[str, ...]


@dataclass
class Outcome:
    """What one file gave: pieces, or a question."""

    file: str
    pieces: list[Piece]
    account: Account
    question: AmbiguousInput | None = None

    @property
    def is_audio(self) -> bool:
        return bool(self.pieces) and isinstance(self.pieces[0].recording, Audio)


def read_folder(
    root: Path, sheet: Path | None, settings: ReadingSettings, account: Account, monitor: Monitor
) -> list[Piece]:
    files = []
    with naming(str(root)):
        for file in _walk(root, (), {os.path.realpath(root)}, account, monitor):
            files.append(file)
            check_size(len(files), MOST_FILES, "files or more")
    outcomes, values = [], 0
    for done, (path, place) in enumerate(files):
        monitor.report(Progress("Reading files", done, len(files)))
        if sheet and path.name == sheet.name and path.samefile(sheet):
            continue
        if outcome := _read(path, place, settings, account, monitor):
            outcomes.append(outcome)
            values += sum(p.recording.values.size for p in outcome.pieces if isinstance(p.recording, Rows))
            with naming(str(root)):
                check_size(values, MOST_VALUES, "values or more in arrays and tables")
    monitor.report(Progress("Reading files", len(files), len(files)))
    return _without_strays(outcomes, account)


def _walk(
    folder: Path, place: Place, seen: set[str], account: Account, monitor: Monitor
) -> Iterator[tuple[Path, Place]]:
    monitor.check()
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: (entry.is_symlink(), natural_order(entry.name)))
    except OSError as error:
        account.skip("/".join(place) or str(folder), f"the folder cannot be opened ({error.strerror}).")
        return
    spellings = Counter(tidy(entry.name) for entry in entries)
    for entry in entries:
        name = tidy(entry.name)
        # Two names that differ only in their spaces are still two files.
        inner = (
            *place,
            name if name and spellings[name] == 1 else entry.name.encode(errors="replace").decode(),
        )
        item, path = "/".join(inner), folder / entry.name
        if entry.name.startswith(SYSTEM_PREFIXES) or entry.name.lower() in SYSTEM_NAMES:
            account.skip(item, "hidden, or the system's own.", failed=False)
        elif os.path.isfile(entry):  # noqa: PTH113 (pathlib raises where access is denied)
            yield path, inner
        elif not os.path.isdir(entry):  # noqa: PTH112
            account.skip(item, "a broken link, or not an ordinary file.")
        elif (target := os.path.realpath(path)) in seen:
            account.skip(item, "a link to a folder that was read already.", failed=False)
        else:
            seen.add(target)
            yield from _walk(path, inner, seen, account, monitor)


def _read(
    path: Path, place: Place, settings: ReadingSettings, account: Account, monitor: Monitor
) -> Outcome | None:
    outcome = Outcome("/".join(place), [], Account())
    try:
        outcome.pieces = read_file(path, settings, outcome.account, monitor)
    except AmbiguousInput as question:
        outcome.question = question
    except InputError as error:
        account.skip(outcome.file, str(error), failed=not isinstance(error, NotEchoes))
        return None
    for piece in outcome.pieces:
        piece.place, piece.scope = place, place if "footprint" in piece.cells else ()
    return outcome


def _without_strays(outcomes: list[Outcome], account: Account) -> list[Piece]:
    """A logger's table among recordings is no footprint, and one odd file does not hold up the rest."""
    is_audio_survey = 2 * sum(outcome.is_audio for outcome in outcomes) >= len(outcomes)
    asking = [(outcome.file, outcome.question) for outcome in outcomes if outcome.question]
    if asking and not is_audio_survey and 2 * len(asking) >= len(outcomes):
        raise with_file(*asking[0])
    pieces = []
    for outcome in outcomes:
        is_sound = outcome.is_audio or any(map(_has_audio_rate, outcome.pieces))
        if is_audio_survey and not is_sound:
            account.skip(outcome.file, "numbers that are not sound, among audio recordings.", failed=False)
        elif outcome.question:
            account.skip(outcome.file, str(outcome.question))
        else:
            pieces += outcome.pieces
            account.include(outcome.account, outcome.file)
    return pieces


def _has_audio_rate(piece: Piece) -> bool:
    rate = piece.cells.get("sample_rate", "")
    return bool(MEASUREMENT.fullmatch(rate)) and float(rate) >= LOWEST_AUDIO_RATE
