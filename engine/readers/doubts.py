"""What a survey may leave open once its files are read. A wrong guess would spoil the fit, so we ask."""

from collections import Counter, defaultdict
from dataclasses import replace
from itertools import groupby, islice

import numpy as np

from ..errors import AmbiguousInput, InputError, Question
from ..settings.reading import ReadingSettings
from .account import Account, some
from .echoes import PREVIEW_ROWS, Piece, preview_of
from .names import HEADINGS, stem_of
from .survey import Rows

FEWEST_SWINGS = 12  # through the middle, for a waveform
PIECES_INSPECTED = 16
NEVER_LABELS = {*HEADINGS, "device", "site", "day", "timestamp", "temperature", "fold", "fold_group"}
NO_LABELS = "none"
MOST_TERRAINS = 30

Block = tuple[Piece, Rows]


def _blocks(pieces: list[Piece]) -> list[Block]:
    return [(piece, piece.recording) for piece in pieces if isinstance(piece.recording, Rows)]


def check_for_waveforms(pieces: list[Piece], account: Account) -> None:
    """Raw pings that were taken for envelopes would give a model of nothing."""
    unrated = [
        block for block in _blocks(pieces) if not (block[1].sample_rate or "sample_rate" in block[0].cells)
    ]
    inspected = unrated[:: len(unrated) // PIECES_INSPECTED + 1]
    if 2 * sum(_swings(rows) for _, rows in inspected) <= len(inspected):
        return
    piece, rows = inspected[0]
    if not piece.is_standard:
        text = (
            "the signals look like raw pings, but no sample rate is given. "
            "How many samples were taken each second?"
        )
        hint = "for envelopes, use --curves"
        raise AmbiguousInput(Question(text, "sample_rate", (), preview_of(rows.values), hint=hint))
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


def separate_echoes(
    pieces: list[Piece], is_folder: bool, settings: ReadingSettings, account: Account
) -> list[Piece]:
    """Where a file names no footprints, its echoes are one footprint, or one each.

    Taking repeated pings for footprints would overstate the evidence.
    """
    if settings.footprint_column and not any("footprint" in piece.cells for piece in pieces):
        raise InputError(f"there is no column '{settings.footprint_column}' to name the footprints.")
    separated = []
    for _, run in groupby(pieces, lambda piece: piece.place):
        of_file = list(run)
        blocks = _blocks(of_file)
        if not blocks or "footprint" in of_file[0].cells:
            separated += of_file
        elif (settings.echoes_are or _what_echoes_are(blocks, is_folder, account)) == "footprints":
            separated += _one_each(blocks)
        elif len({piece.cells.get("label") for piece in of_file}) > 1:
            separated += [_named(piece, piece.cells.get("label", "unlabelled")) for piece in of_file]
        else:
            separated += of_file
    return separated


def _echo_counts(blocks: list[Block]) -> Counter[str]:
    counts = Counter[str]()
    for _, rows in blocks:
        counts[rows.channel] += len(rows.values)
    return counts


def _what_echoes_are(blocks: list[Block], is_folder: bool, account: Account) -> str:
    counts, (piece, first) = _echo_counts(blocks), blocks[0]
    has_labels = len({piece.cells.get("label") for piece, _ in blocks}) > 1
    if max(counts.values()) == 1 or (is_folder and not has_labels):
        return "pings"
    if first.sample_rate and not has_labels:
        account.note(f"its {counts.total():,} echoes were read as the pings of one footprint.", piece.file)
        return "pings"
    text = (
        f"{piece.file if is_folder else 'it'} has no 'footprint' column. Are its {counts.total():,} echoes "
        f"repeated pings of one footprint{' for each terrain' * has_labels}, or separate footprints?"
    )
    shown = list(islice((echo for _, rows in blocks for echo in rows.values), PREVIEW_ROWS))
    raise AmbiguousInput(Question(text, "echoes_are", ("pings", "footprints"), preview_of(shown)))


def _one_each(blocks: list[Block]) -> list[Piece]:
    """The nth echo of every channel belongs to the nth footprint."""
    digits, counts = len(str(max(_echo_counts(blocks).values()))), Counter[str]()
    pieces = []
    for piece, rows in blocks:
        for echo in range(len(rows.values)):
            counts[rows.channel] += 1
            alone = replace(piece, recording=replace(rows, values=rows.values[echo : echo + 1]))
            pieces.append(_named(alone, f"{counts[rows.channel]:0{digits}}"))
    return pieces


def _named(piece: Piece, ending: str) -> Piece:
    name = f"{stem_of(piece.place[-1])} {ending}"
    return replace(piece, cells=piece.cells | {"footprint": name}, scope=piece.place)


def check_labels(pieces: list[Piece], settings: ReadingSettings) -> None:
    """Where nothing has a label, the terrain may be in a column with another name."""
    if settings.label_column == NO_LABELS or any("label" in piece.cells for piece in pieces):
        return
    values: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for piece in pieces:
        for name in piece.cells.keys() - NEVER_LABELS:
            values[name][piece.cells.get("footprint", piece.file)].add(piece.cells[name])
    choices = {}
    for name, by_footprint in sorted(values.items()):
        distinct = sorted(set().union(*by_footprint.values()))
        is_of_footprints = all(len(cells) == 1 for cells in by_footprint.values())
        if is_of_footprints and 1 < len(distinct) <= MOST_TERRAINS and "." not in "".join(distinct):
            choices[name] = distinct
    if choices:
        text = (
            f"no column is headed '{settings.label_column or 'label'}'. "
            f"Which one names the terrain: {some(choices, 6)}, or {NO_LABELS}?"
        )
        preview = (("Column", "Values"), *((name, some(cells, 5)) for name, cells in choices.items()))
        raise AmbiguousInput(Question(text, "label_column", (*choices, NO_LABELS), preview))
    if settings.label_column:
        raise InputError(f"there is no column '{settings.label_column}' to name the terrains.")
