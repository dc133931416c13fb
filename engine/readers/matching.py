"""Which file, folder or footprint a row of the field sheet is about. A doubtful match is never guessed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import InputError
from .audio import AUDIO_SUFFIXES
from .echoes import Piece
from .footprints import NUMBERED_WITHIN
from .names import stem_of, tidy
from .sheet import SheetRow


@dataclass(eq=False)
class Target:
    """What a row may name. A file that could not be read has no pieces."""

    place: tuple[str, ...]
    pieces: list[Piece] = field(default_factory=list)


Claims = dict[Target, list[SheetRow]]
Merit = tuple[int, ...]


def match_footprints(rows: list[SheetRow], key: str, pieces: list[Piece]) -> Claims:
    """For array files and tables, which name their own footprints."""
    named: dict[str, dict[tuple[str, ...], Target]] = defaultdict(dict)
    for piece in pieces:
        name = piece.cells["footprint"]
        identity = (piece.file, name, *(piece.cells.get(column, "") for column in NUMBERED_WITHIN))
        named[_loosely(name)].setdefault(identity, Target((name,))).pieces.append(piece)
    claims = defaultdict(list)
    for row in rows:
        cell = row.cells.get(key, "")
        found = named.get(_loosely(cell)) or (named.get(_loosely(stem_of(cell))) if key == "file" else None)
        merits: dict[Target, Merit] = {}
        for target in (found or {}).values():
            own = {name: text.casefold() for name, text in target.pieces[0].cells.items()}
            agreement = sum(row.cells.get(name, "").casefold() == own.get(name) for name in NUMBERED_WITHIN)
            merits[target] = (target.place[0] == cell, own["footprint"] == cell.casefold(), agreement)
        best = _best(merits)
        # Echoes whose label is blank belong with the rest of their footprint.
        if len([target for target in best if "label" in target.pieces[0].cells] or best) > 1:
            raise InputError(
                f"in row {row.line}, '{cell}' is the name of several footprints. Add their label, group or "
                "site to the sheet, or give each its own name."
            )
        for target in best:
            claims[target].append(row)
    return claims


class FileIndex:
    """Files and folders by their last name, so that a row finds its few candidates at once."""

    def __init__(self, pieces: list[Piece], unread: Iterable[str], root: Path) -> None:
        self._root = root
        self._above = [tidy(part).casefold() for part in root.resolve().parts]
        files = {place: Target(place) for place in (tuple(item.split("/")) for item in unread)}
        folders: dict[tuple[str, ...], Target] = {}
        for piece in pieces:
            files.setdefault(piece.place, Target(piece.place)).pieces.append(piece)
            for place in (piece.place[:depth] for depth in range(1, len(piece.place))):
                folders.setdefault(place, Target(place)).pieces.append(piece)
        self._by_name = _grouped((target.place[-1].casefold(), target) for target in files.values())
        self._by_stem = _grouped((_loosely(stem_of(target.place[-1])), target) for target in files.values())
        self._folders = _grouped((_loosely(target.place[-1]), target) for target in folders.values())
        self._names_repeat = any(len(targets) > 1 for targets in self._by_name.values())

    def match(self, rows: list[SheetRow], key: str, sheet: Path) -> Claims:
        """Where several rows reach one file, the closest keeps it."""
        offers: dict[Target, dict[SheetRow, Merit]] = defaultdict(dict)
        for row in rows:
            cell = row.cells.get(key, "")
            merits = self._candidates(cell, row, sheet)
            best = _best(merits)
            if len(best) > 1:
                places = " or ".join("/".join(target.place) for target in best[:3])
                raise InputError(
                    f"in row {row.line}, '{cell}' could be {places}. "
                    f"Give the folder and the full name in the '{key}' column."
                )
            for target in best:
                offers[target][row] = merits[target][:2]
        return {target: _best(merits) for target, merits in offers.items()}

    def _candidates(self, cell: str, row: SheetRow, sheet: Path) -> dict[Target, Merit]:
        parts = [part.strip() for part in cell.strip("\"'").replace("\\", "/").split("/")]
        parts = [part for part in parts if part not in ("", ".")]
        if not parts:
            return {}
        *folders, name = parts
        mentioned = {text.casefold() for column, text in row.cells.items() if column != "file"}
        for targets in self._named(name):
            merits: dict[Target, Merit] = {}
            for target in targets:
                own = [folder.casefold() for folder in target.place[:-1]]
                shared = _shared_ending([folder.casefold() for folder in folders], self._above + own)
                if shared < min(len(folders), len(own)) or self._is_elsewhere(row, own, shared):
                    continue
                if shared < len(folders) and self._is_another_file(sheet.parent.joinpath(*parts), target):
                    continue
                is_exact = name in (target.place[-1], stem_of(target.place[-1]))
                is_whole_path = len(folders) >= len(own)
                hints = len(mentioned.intersection(own))
                merits[target] = (shared, hints, is_whole_path, is_exact, target.place == tuple(parts))
            if merits:
                return merits
        return {}

    def _named(self, name: str) -> Iterable[list[Target]]:
        """From the surest reading of a name to the loosest."""
        yield self._by_name.get(name.casefold(), [])
        by_stem = self._by_stem.get(_loosely(name), [])
        yield [target for target in by_stem if target.pieces]
        yield self._folders.get(_loosely(name), [])
        yield by_stem
        if name.lower().endswith(AUDIO_SUFFIXES):  # converted since the sheet was written
            stem = stem_of(name).casefold()
            converted = self._by_stem.get(_loosely(stem), [])
            yield [t for t in converted if t.place[-1].casefold() in (stem + end for end in AUDIO_SUFFIXES)]

    def _is_elsewhere(self, row: SheetRow, own_folders: list[str], shared: int) -> bool:
        """Where every terrain has an 01.wav, sand's row is not about the one in the grass folder."""
        label = row.cells.get("label", "").casefold()
        is_folder = _loosely(label) in self._folders
        return (
            self._names_repeat and not shared and bool(own_folders) and is_folder and label not in own_folders
        )

    def _is_another_file(self, named: Path, target: Target) -> bool:
        try:
            return named.exists() and not named.samefile(self._root.joinpath(*target.place))
        except OSError, ValueError:
            return False


def _loosely(name: str) -> str:
    """A spreadsheet turns 007 into 7."""
    return name.lstrip("0") or "0" if name.isdigit() else name.casefold()


def _grouped(pairs: Iterable[tuple[str, Target]]) -> dict[str, list[Target]]:
    groups = defaultdict(list)
    for name, target in pairs:
        groups[name].append(target)
    return dict(groups)


def _shared_ending(first: list[str], second: list[str]) -> int:
    pairs = list(zip(reversed(first), reversed(second), strict=False))
    return next((count for count, (one, other) in enumerate(pairs) if one != other), len(pairs))


def _best[Contender](merits: dict[Contender, Merit]) -> list[Contender]:
    top = max(merits.values(), default=None)
    return [contender for contender, merit in merits.items() if merit == top]
