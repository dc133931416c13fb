"""Adding what the field sheet says to the recordings, and accounting for every row."""

from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from .account import Account, some
from .echoes import Piece
from .matching import FileIndex, Target, match_footprints
from .sheet import SheetRow


def join_sheet(
    rows: list[SheetRow],
    pieces: list[Piece],
    unread: Iterable[str],
    root: Path,
    sheet: Path,
    account: Account,
) -> None:
    """Add each row's cells to its pieces. `root` is the folder that their places start from."""
    has = {key: any(key in row.cells for row in rows) for key in ("file", "footprint")}
    name_footprints = all("footprint" in piece.cells for piece in pieces)
    if name_footprints and (not has["file"] or len({piece.place for piece in pieces}) == 1):
        key = "footprint" if has["footprint"] else "file"
        claims = match_footprints(rows, key, pieces)
    else:
        key = "file" if has["file"] else "footprint"
        claims = FileIndex(pieces, unread, root).match(rows, key, sheet)
    used, joined = set(), set()
    for target in sorted(claims, key=lambda target: -len(target.place)):  # a file's row before its folder's
        row = _one_row(claims[target], key, target, account)
        used.update(claims[target])
        if not target.pieces:
            account.skip(
                f"row {row.line}", f"its file, {'/'.join(target.place)}, could not be read.", failed=False
            )
        for piece in target.pieces:
            _add_cells(piece, row, key, target, piece in joined, account)
            joined.add(piece)
    _account_for_rest([row for row in rows if row not in used], key, pieces, joined, account)


def _add_cells(
    piece: Piece, row: SheetRow, key: str, target: Target, is_joined: bool, account: Account
) -> None:
    cells = {name: cell for name, cell in row.cells.items() if name not in (key, "file")}
    if "footprint" in piece.cells:
        cells.pop("footprint", None)
    if is_joined:
        piece.cells = cells | piece.cells
        return
    if (
        piece.cells.get("label", "").casefold() not in ("", cells.get("label", "").casefold())
        and "label" in cells
    ):
        account.note("its label replaced the one in the data.", f"row {row.line}")
    own_rate = {"sample_rate": piece.cells["sample_rate"]} if "sample_rate" in piece.cells else {}
    piece.cells, piece.row_place = piece.cells | cells | own_rate, target.place


def _one_row(rows: list[SheetRow], key: str, target: Target, account: Account) -> SheetRow:
    first, *others = rows
    for other in others:
        for name in sorted({*first.cells, *other.cells} - {key}):
            if first.cells.get(name) != other.cells.get(name):
                raise InputError(
                    f"rows {first.line} and {other.line} are both about {'/'.join(target.place)}, but "
                    f"differ in '{name}'. Keep one, or give each file's folder in the '{key}' column."
                )
        account.skip(f"row {other.line}", f"it repeats row {first.line}.", failed=False)
    return first


def _account_for_rest(
    unused: list[SheetRow], key: str, pieces: list[Piece], joined: set[Piece], account: Account
) -> None:
    def name(piece: Piece) -> str:
        return piece.cells.get("footprint", piece.file)

    if not joined:
        named = some(f"'{row.cells[key]}'" for row in unused if key in row.cells) or "only unreadable files"
        there = some(dict.fromkeys(map(name, pieces)))
        raise InputError(
            f"no row matches the data. The '{key}' column has {named}, and the data has {there}."
        )
    for row in unused:
        reason = (
            f"nothing in the data matches '{row.cells[key]}'." if key in row.cells else f"it names no {key}."
        )
        account.skip(f"row {row.line}", reason, failed=False)
        account.note("not used, since nothing in the data matches.", f"row {row.line}")
    if lacking := list(dict.fromkeys(name(piece) for piece in pieces if piece not in joined)):
        account.note(f"it has no row for {some(lacking)}.")
