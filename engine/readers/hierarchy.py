"""What folders stand for, and which footprint each piece belongs to when its file does not say."""

import re
from collections import Counter, defaultdict

from ..errors import AmbiguousInput, Question
from ..settings.reading import ReadingSettings
from .account import Account
from .echoes import PREVIEW_ROWS, Piece, Preview
from .names import one_spelling, standard_names, stem_of, tidy
from .survey import Audio

PING_NAME = re.compile(r"(^|[^a-z])(ping|pulse|shot)[^a-z]*\d[^a-z]*$", re.IGNORECASE)
LONGEST_PING_SECONDS = 0.06
FEWEST_FOOTPRINTS = 3  # in a folder that may be a terrain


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
        if terrains is None and not any("label" in piece.cells for piece in pieces):
            _check_outer_folders(pieces, account)
        holds_pings = _folders_hold_pings(pieces, level, account)
        for piece in pieces:
            _place_by_convention(piece, level, holds_pings, account)
    _spell_labels_alike(pieces, terrains or (), account)


def _spell_labels_alike(pieces: list[Piece], terrains: tuple[str, ...], account: Account) -> None:
    """Across files, and as the model spells them. Within one array file, labels are as they were saved."""
    labelled = [piece for piece in pieces if "label" in piece.cells]
    is_one_file = len({piece.place for piece in pieces}) == 1
    usual = {} if is_one_file else one_spelling((piece.cells["label"] for piece in labelled), account)
    known = {terrain.casefold(): terrain for terrain in terrains}
    for piece in labelled:
        if (label := piece.cells["label"]) not in terrains:
            piece.cells["label"] = known.get(label.casefold(), usual.get(label, label))


def _stem(piece: Piece) -> str:
    return stem_of(piece.place[-1])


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
            piece.cells.setdefault(level, tidy(folder))


def _place_by_convention(piece: Piece, level: int | None, holds_pings: bool, account: Account) -> None:
    depth = len(piece.place) - 1
    if level is not None and depth > level:
        folder = tidy(piece.place[level])
        if piece.cells.get("label", folder).casefold() == folder.casefold():
            piece.cells["label"] = folder
        else:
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
    for level in range(max(len(piece.place) for piece in pieces) - 1):
        folders = {piece: piece.place[level].casefold() for piece in pieces if level < len(piece.place) - 1}
        own = [piece.cells["label"].casefold() for piece in labelled]
        agreeing = sum(label == folders.get(piece) for label, piece in zip(own, labelled, strict=True))
        names = set(folders.values())
        only_corrects = bool(own) and 2 * len(own) <= len(pieces) and names.issuperset(own)
        is_known = not own and any(terrain.casefold() in names for terrain in terrains or ())
        if 2 * agreeing > len(own) or only_corrects or is_known:
            return level
    return None


def _check_outer_folders(pieces: list[Piece], account: Account) -> None:
    """site/grass/01.wav would pass for terrain/footprint/ping, but for its long files and plain names."""
    if any(piece.row_place and len(piece.place) > 1 for piece in pieces):
        account.note("the sheet has no 'label' column, so the folders name the terrains.")
    nested = [
        piece
        for piece in pieces
        if len(piece.place) == 3 and "footprint" not in piece.cells
        if not (_is_one_ping(piece) or PING_NAME.search(_stem(piece)))
    ]
    sizes = Counter(piece.place[:2] for piece in nested)
    if sizes and all(size >= FEWEST_FOOTPRINTS and not re.search(r"\d", at[1]) for at, size in sizes.items()):
        outer, inner, _ = nested[0].place
        text = (
            f"in {outer}/{inner}, is '{outer}' the terrain and '{inner}' one footprint, "
            f"or is '{inner}' the terrain?"
        )
        choices = ("terrain/footprint", "ignore/terrain", "site/terrain")
        raise AmbiguousInput(Question(text, "folders", choices, _listing(nested), hint=" or ".join(choices)))
    if several := ["/".join(place) for place, size in sizes.items() if size > 1]:
        account.note("all the recordings in the folder were read as one footprint (see --folders).", *several)


def _listing(pieces: list[Piece]) -> Preview:
    return (("File",), *((piece.file,) for piece in pieces[:: len(pieces) // PREVIEW_ROWS + 1]))


def _folders_hold_pings(pieces: list[Piece], level: int | None, account: Account) -> bool:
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
                f"the folder {'/'.join(inside[0].place[:-1])} holds files of one ping each. "
                "Is each such folder one footprint, or is each file one?"
            )
            ways = ("ignore/" * (len(inside[0].place) - 2) + "footprint", "ignore")
            raise AmbiguousInput(Question(text, "folders", ways, _listing(inside), hint=" or ".join(ways)))
        holds_pings = True
    account.note(f"each {'folder of pings' if holds_pings else 'file'} was read as one footprint.")
    return holds_pings


def _is_one_ping(piece: Piece) -> bool:
    recording = piece.recording
    if isinstance(recording, Audio):
        return recording.frames <= LONGEST_PING_SECONDS * recording.sample_rate
    return len(recording.values) == 1
