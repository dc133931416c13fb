"""The way in: a folder or a file, with or without a field sheet, as a survey."""

import math
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from ..errors import AmbiguousInput, InputError, Question
from ..progress import Monitor
from ..settings import Settings
from ..settings.reading import ReadingSettings
from .account import Account, naming, some
from .echoes import Piece, preview_of
from .folder import read_folder
from .footprints import gather_footprints
from .hierarchy import place_in_folders, separate_echoes
from .names import tidy
from .recordings import read_file
from .survey import Rows, Survey

FEWEST_SWINGS = 12  # through the mean, for a waveform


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
    path, sheet = Path(path), Path(sheet) if sheet else None
    account, monitor = Account(), monitor or Monitor()
    pieces = _read_pieces(path, sheet, settings.reading, account, monitor)
    with naming(str(path)):
        place_in_folders(pieces, terrains, settings.reading, account)
        for piece in pieces:
            _set_channel_and_rate(piece, settings.reading, account)
        if terrains is None and not settings.echoes.curves:
            _check_for_waveforms(pieces, account)
        footprints = gather_footprints(pieces, account)
    notes = tuple(note[0].upper() + note[1:] if ": " not in note else note for note in account.notes)
    return Survey(path, footprints, tuple(account.skipped), notes)


def _read_pieces(
    path: Path, sheet: Path | None, settings: ReadingSettings, account: Account, monitor: Monitor
) -> list[Piece]:
    if is_folder := path.is_dir():
        pieces = read_folder(path, sheet, settings, account, monitor)
    elif path.is_file():
        found = Account()
        with naming(str(path)):
            pieces = read_file(path, settings, found, monitor)
        account.include(found, tidy(path.name))
        for piece in pieces:
            piece.place = (tidy(path.name),)
    else:
        raise InputError(f"{path}: no such file or folder.")
    if not pieces:
        reasons = sorted(account.skipped, key=lambda entry: not entry.failed)
        causes = some(f"{entry.item}: {entry.reason.rstrip('.')}" for entry in reasons)
        raise InputError(f"{path}: no recordings could be read ({causes or 'the folder has no files'}).")
    separated = []
    for place, of_file in groupby(pieces, lambda piece: piece.place):
        with naming(str(path.joinpath(*place) if is_folder else path)):
            separated += separate_echoes(list(of_file), not is_folder, settings)
    for piece in separated:
        if is_folder and "footprint" in piece.cells:
            piece.scope = piece.place
    return separated


def _set_channel_and_rate(piece: Piece, settings: ReadingSettings, account: Account) -> None:
    if not isinstance(piece.recording, Rows):
        if "channel" in piece.cells:
            account.note(
                "the channel column was not used: audio's channels are its tracks and carrier bands."
            )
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


def _check_for_waveforms(pieces: list[Piece], account: Account) -> None:
    """Raw pings that were taken for envelopes would give a model of nothing."""
    unrated = [
        (piece, piece.recording)
        for piece in pieces
        if isinstance(piece.recording, Rows) and "sample_rate" not in piece.cells
        if piece.recording.sample_rate is None
    ]
    inspected = unrated[:: len(unrated) // 16 + 1]
    if 2 * sum(_swings(rows) for _, rows in inspected) <= len(inspected):
        return
    piece, rows = inspected[0]
    if not piece.is_standard:
        text = (
            f"{piece.file} looks like raw pings, but states no sample rate (for envelopes, use --curves). "
            "How many samples were taken each second?"
        )
        raise AmbiguousInput(Question(text, "sample_rate", (), preview_of(rows.values)))
    account.note(
        "the signals swing like raw pings, but with no sample rate they were used as envelopes. "
        "If they are raw, set the sample rate (--sample-rate)."
    )


def _swings(rows: Rows) -> bool:
    """Whether the first echo keeps crossing its middle, and goes about as far below it as above."""
    echo = rows.values[0][np.isfinite(rows.values[0])].astype(np.float64)
    echo -= np.median(echo)
    strong = echo[np.abs(echo) > 0.25 * np.abs(echo).max()]
    swings = np.count_nonzero(np.diff(np.sign(strong)))
    return bool(swings >= FEWEST_SWINGS and -echo.min() > 0.6 * echo.max())
