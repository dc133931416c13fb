"""The way in: a folder or a file, with or without a field sheet, as a survey."""

import math
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..progress import Monitor
from ..settings import Settings
from ..settings.reading import ReadingSettings
from .account import Account, decoding, naming, some
from .doubts import check_for_waveforms, check_labels, separate_echoes
from .echoes import Piece
from .folder import read_folder
from .footprints import gather_footprints
from .hierarchy import place_in_folders
from .join import join_sheet
from .names import tidy
from .recordings import read_file
from .sheet import read_sheet
from .survey import Rows, Survey


def read_survey(
    path: Path,
    settings: Settings,
    sheet: Path | None = None,
    monitor: Monitor | None = None,
    *,
    terrains: tuple[str, ...] | None = None,
) -> Survey:
    """Read a folder of recordings, one recording, an array file or a table. Audio stays on disk.

    Give a model's `terrains` when the survey is to be classified, since its folders need not be labels.
    Raises AmbiguousInput with a question when only the user can tell how a file is laid out.
    """
    path, reading, account = Path(path), settings.reading, Account()
    with naming(str(path)), decoding("a file or folder"):
        path.stat()
    pieces = _read_described(path, Path(sheet) if sheet else None, reading, account, monitor or Monitor())
    with naming(str(path)):
        for piece in pieces:
            _set_channel_and_rate(piece, reading, account)
        if terrains is None and not settings.echoes.curves:
            check_for_waveforms(pieces, account)
        pieces = separate_echoes(pieces, path.is_dir(), reading, account)
        if terrains is None and reading.label_column:  # before folders can stand in for a mistyped name
            check_labels(pieces, reading)
        place_in_folders(pieces, terrains, reading, account)
        if terrains is None:
            check_labels(pieces, reading)
        footprints = gather_footprints(pieces, account)
    return Survey(path, footprints, tuple(account.skipped), account.sentences)


def _read_described(
    path: Path, sheet: Path | None, settings: ReadingSettings, account: Account, monitor: Monitor
) -> list[Piece]:
    if sheet is None:
        return _read_pieces(path, None, settings, account, monitor)
    in_sheet = Account()
    with naming(str(sheet)):
        rows = read_sheet(sheet, settings, in_sheet)  # first, so that a faulty sheet is refused at once
    pieces = _read_pieces(path, sheet, settings, account, monitor)
    unread = [entry.item for entry in account.skipped if entry.failed]
    with naming(str(sheet)):
        join_sheet(rows, pieces, unread, path if path.is_dir() else path.parent, sheet, in_sheet)
    account.include(in_sheet, tidy(sheet.name))
    return pieces


def _read_pieces(
    path: Path, sheet: Path | None, settings: ReadingSettings, account: Account, monitor: Monitor
) -> list[Piece]:
    if path.is_file():
        in_file, name = Account(), tidy(path.name)
        with naming(str(path)):
            pieces = read_file(path, settings, in_file, monitor)
        account.include(in_file, name)
        for piece in pieces:
            piece.place = (name,)
        return pieces
    if not path.is_dir():
        raise InputError(f"{path}: not an ordinary file or folder.")
    if pieces := read_folder(path, sheet, settings, account, monitor):
        return pieces
    reasons = sorted(account.skipped, key=lambda entry: not entry.failed)
    causes = some(f"{entry.item}: {entry.reason.rstrip('.')}" for entry in reasons)
    raise InputError(f"{path}: no recordings could be read ({causes or 'the folder has no files'}).")


def _set_channel_and_rate(piece: Piece, settings: ReadingSettings, account: Account) -> None:
    if not isinstance(piece.recording, Rows):
        if "channel" in piece.cells:
            account.note("the channel column was not used: audio's channels are its tracks and bands.")
        return
    stated = piece.cells.get("sample_rate")  # empty for what can only be envelopes
    rate = settings.sample_rate if stated is None else _rate(stated) if stated else None
    if stated and settings.sample_rate not in (None, rate):
        account.note(f"the stated sample rate of {rate:,.10g} Hz was used, not the setting.", piece.file)
    piece.recording = replace(piece.recording, channel=piece.cells.get("channel", ""), sample_rate=rate)


def _rate(text: str) -> float:
    try:
        rate = float(text)
    except ValueError:
        rate = math.nan
    if not 0 < rate < math.inf:
        raise InputError(f"the sample rate '{text}' is not a positive number of hertz.")
    return rate
