"""What folders stand for, and which footprint each piece belongs to when its file does not say."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import PurePosixPath

from ..errors import AmbiguousInput, Question
from ..settings.reading import ReadingSettings
from .account import Account
from .echoes import PREVIEW_ROWS, Piece, preview_of
from .names import one_spelling, standard_names
from .survey import Audio, Rows

PING_NAME = re.compile(r"(^|[^a-z])(ping|pulse|shot)[^a-z]*\d[^a-z]*$", re.IGNORECASE)
LONGEST_PING_SECONDS = 0.06


def place_in_folders(
    pieces: list[Piece], terrains: tuple[str, ...] | None, settings: ReadingSettings, account: Account
) -> None:
    """Give each piece the label and footprint that its path implies, unless it has its own."""
    if settings.folders:
        levels = standard_names(settings.folders.replace("\\", "/").strip("/").split("/"), ReadingSettings())
        for piece in pieces:
            _place_by_levels(piece, levels)
    else:
        level = _label_level(pieces, terrains)
        holds_pings = _folders_hold_pings(pieces, level, terrains, account)
        for piece in pieces:
            _place_by_convention(piece, level, holds_pings, account)
    in_folders = [piece for piece in pieces if "label" in piece.cells and len(piece.place) > 1]
    spelling = one_spelling((piece.cells["label"] for piece in in_folders), account)
    for piece in in_folders:
        piece.cells["label"] = spelling[piece.cells["label"]]


def _stem(piece: Piece) -> str:
    return PurePosixPath(piece.place[-1]).stem.strip()


def _name_footprint(piece: Piece, folder_depth: int | None) -> None:
    """After the folder at this depth, or else after the file."""
    if "footprint" not in piece.cells:
        piece.cells["footprint"] = piece.place[folder_depth - 1] if folder_depth else _stem(piece)
        piece.scope = piece.place[:folder_depth]


def _place_by_levels(piece: Piece, levels: list[str]) -> None:
    folders = dict(zip(levels, piece.place[:-1], strict=False))
    _name_footprint(piece, levels.index("footprint") + 1 if "footprint" in folders else None)
    for level, folder in folders.items():
        if level != "ignore":
            piece.cells.setdefault(level, folder)


def _place_by_convention(piece: Piece, level: int | None, holds_pings: bool, account: Account) -> None:
    depth = len(piece.place) - 1
    if level is not None and depth > level:
        folder = piece.place[level]
        if piece.cells.setdefault("label", folder).casefold() != folder.casefold():
            account.note("the label in the sheet or the file was used, not the folder's name.", piece.file)
        if depth > level + 2 and "footprint" not in piece.cells:
            account.note(
                "folders are nested more deeply than terrain/footprint. The innermost was taken as the "
                "footprint; if that is wrong, say what each level stands for (--folders)."
            )
        _name_footprint(piece, depth if depth > level + 1 else None)
    elif 0 < len(piece.row_place) <= depth:
        _name_footprint(piece, depth)
    else:
        _name_footprint(piece, depth if holds_pings else None)


def _label_level(pieces: list[Piece], terrains: tuple[str, ...] | None) -> int | None:
    """The level of folders that is named after terrains: the first, unless known labels show otherwise."""
    labelled = [piece for piece in pieces if "label" in piece.cells]
    if not labelled and terrains is None:
        return 0
    known = {terrain.casefold() for terrain in terrains or ()}
    votes = Counter(
        level
        for piece in labelled or pieces
        for level, folder in enumerate(piece.place[:-1])
        if folder.casefold() in ({piece.cells["label"].casefold()} if labelled else known)
    )
    for level, count in votes.most_common(1):
        if 2 * count > len(labelled):
            return level
    return None


def _folders_hold_pings(
    pieces: list[Piece], level: int | None, terrains: tuple[str, ...] | None, account: Account
) -> bool:
    """Whether folders that are not terrains are footprints, rather than days or memory cards."""
    folders = defaultdict(list)
    for piece in pieces:
        is_open = "footprint" not in piece.cells and not 0 < len(piece.row_place) < len(piece.place)
        if is_open and level is None and len(piece.place) > 1:
            folders[piece.place[:-1]].append(piece)
    inside = [piece for members in folders.values() for piece in members]
    labels = [{piece.cells.get("label") for piece in members} - {None} for members in folders.values()]
    if not inside or any(len(found) > 1 for found in labels):
        return False
    stems = {_stem(piece) for piece in inside}
    holds_pings = all(PING_NAME.search(stem) for stem in stems)
    if not holds_pings and all(map(_is_one_ping, inside)) and len(inside) > len(folders):
        named_alike = 2 * len(stems) <= len(inside) or all(_stem(p).startswith(p.place[-2]) for p in inside)
        if any(labels) or not named_alike:
            text = (
                f"the folder {'/'.join(inside[0].place[:-1])} holds files of one ping each. Is each such folder "
                "one footprint ('footprint'), or each file ('ignore')?"
            )
            outer = "ignore/" * (len(inside[0].place) - 2)
            preview = (("File",), *((piece.file,) for piece in inside[:PREVIEW_ROWS]))
            raise AmbiguousInput(Question(text, "folders", (f"{outer}footprint", "ignore"), preview))
        holds_pings = True
    account.note(f"each {'folder of pings' if holds_pings else 'file'} was read as one footprint.")
    return holds_pings


def _is_one_ping(piece: Piece) -> bool:
    recording = piece.recording
    if isinstance(recording, Audio):
        return recording.frames <= LONGEST_PING_SECONDS * recording.sample_rate
    return len(recording.values) == 1


def separate_echoes(pieces: list[Piece], is_whole_survey: bool, settings: ReadingSettings) -> list[Piece]:
    """One file's echoes, each as its own footprint if that is what they are.

    Taking repeated pings for footprints would overstate the evidence, so this is asked, not guessed.
    """
    rows = [piece.recording for piece in pieces if isinstance(piece.recording, Rows)]
    if not rows or "footprint" in pieces[0].cells:
        return pieces
    channels = Counter[str]()
    for piece, recording in zip(pieces, rows, strict=True):
        channels[piece.cells.get("channel", "")] += len(recording.values)
    has_labels = len({piece.cells.get("label") for piece in pieces}) > 1
    are_curves = not (pieces[0].cells.get("sample_rate") or settings.sample_rate)
    is_open = max(channels.values()) > 1 and (has_labels or (is_whole_survey and are_curves))
    if settings.echoes_are is None and is_open:
        text = (
            f"it has no 'footprint' column. Are its {channels.total():,} echoes repeated pings of one footprint "
            "(for each terrain), or separate footprints?"
        )
        preview = preview_of(
            [row for recording in rows[:PREVIEW_ROWS] for row in recording.values[:PREVIEW_ROWS]]
        )
        raise AmbiguousInput(Question(text, "echoes_are", ("pings", "footprints"), preview))
    if settings.echoes_are != "footprints":
        return pieces
    digits, counts = len(str(max(channels.values()))), Counter[str]()
    separate = []
    for piece, recording in zip(pieces, rows, strict=True):
        for echo in range(len(recording.values)):
            counts[channel := piece.cells.get("channel", "")] += 1
            name = f"{recording.path.stem} {counts[channel]:0{digits}}"
            alone = replace(recording, values=recording.values[echo : echo + 1])
            separate.append(replace(piece, recording=alone, cells=piece.cells | {"footprint": name}))
    return separate
