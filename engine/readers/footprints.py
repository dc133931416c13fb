"""Pieces gathered into footprints, each with one name, one label and one value in each column."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from .account import Account
from .audio import LoadedAudio
from .echoes import Piece
from .names import natural_order, stem_of
from .numbers import MEASUREMENT
from .survey import Audio, Footprint, Rows

NUMBERED_WITHIN = ("label", "group", "site")  # footprints are often numbered afresh in each of these
NOT_COLUMNS = ("file", "label", "footprint", "channel", "ping", "sample_rate")
CATEGORY = re.compile(r"(device|day|date|batch|session|fold|serial|id)(?![a-z])")
LONGEST_CUT_PING_SECONDS = 0.1


@dataclass
class Gathering:
    names: list[str]  # from the plainest to the fullest
    pieces: list[Piece]


def gather_footprints(pieces: list[Piece], account: Account) -> tuple[Footprint, ...]:
    by_name = defaultdict(list)
    for piece in pieces:
        by_name[piece.scope, piece.cells["footprint"]].append(piece)
    gatherings = [Gathering(_names(*key), members) for key, members in by_name.items()]
    for column in NUMBERED_WITHIN:
        gatherings = _split_by(column, gatherings, account)
    footprints = [
        Footprint(
            name,
            next(iter(_cells("label", gathering.pieces)), None),
            _recordings(gathering.pieces),
            _columns(gathering.pieces, account),
        )
        for name, gathering in zip(_unique_names(gatherings, account), gatherings, strict=True)
    ]
    _note_similar_labels({footprint.label for footprint in footprints if footprint.label}, account)
    return tuple(sorted(footprints, key=lambda footprint: footprint.name))


def _note_similar_labels(labels: set[str], account: Account) -> None:
    alike = defaultdict(list)
    for label in sorted(labels):
        alike[re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", label)).casefold()].append(f"'{label}'")
    for letters, spellings in alike.items():
        if letters and len(spellings) > 1:
            account.note(
                f"{' and '.join(spellings)} are separate terrains. If they are one, spell them alike."
            )


def _names(scope: tuple[str, ...], name: str) -> list[str]:
    if not scope:
        return [name]
    path = "/".join(scope)
    if name in (scope[-1], stem_of(scope[-1])):
        return [name, "/".join((*scope[:-1], name)), path]
    return [name, f"{path}/{name}"]


def _cells(column: str, pieces: list[Piece]) -> list[str]:
    """The distinct values, in order."""
    return list(dict.fromkeys(piece.cells[column] for piece in pieces if column in piece.cells))


def _split_by(column: str, gatherings: list[Gathering], account: Account) -> list[Gathering]:
    """One name under two labels is two footprints if names are reused throughout, and else a slip."""
    values = [_cells(column, gathering.pieces) for gathering in gatherings]
    mixed = [
        (gathering, found) for gathering, found in zip(gatherings, values, strict=True) if len(found) > 1
    ]
    if not mixed:
        return gatherings
    sizes = Counter(value for found in values for value in found)
    reused = Counter(value for _, found in mixed for value in found)
    for gathering, found in mixed:
        is_habit = sum(reused[value] == sizes[value] for value in found) >= len(found) - 1
        if not is_habit or (len(mixed) == 1 and len(gatherings) > 1):
            raise InputError(
                f"footprint '{gathering.names[0]}' has more than one {column}: '{found[0]}' and "
                f"'{found[1]}'. Correct the {column}, or give the footprints different names."
            )
    account.note(f"footprint names repeat from one {column} to the next, and were kept apart.")
    split = []
    for gathering in gatherings:
        is_mixed = len(_cells(column, gathering.pieces)) > 1
        parts = defaultdict(list)
        for piece in gathering.pieces:
            parts[piece.cells.get(column, "") if is_mixed else ""].append(piece)
        for value, members in parts.items():
            split.append(
                Gathering([f"{value}/{name}" if value else name for name in gathering.names], members)
            )
    return split


def _unique_names(gatherings: list[Gathering], account: Account) -> list[str]:
    names = [gathering.names[0] for gathering in gatherings]
    for fullness in (1, 2):
        counts = Counter(names)
        for place, gathering in enumerate(gatherings):
            if counts[names[place]] > 1 and fullness < len(gathering.names):
                names[place] = gathering.names[fullness]
                if fullness == 2:
                    account.note("same name but for the extension; each is a footprint.", names[place])
    taken: set[str] = set()
    for place, name in enumerate(names):
        copy = 1
        while names[place] in taken:
            copy += 1
            names[place] = f"{name} ({copy})"
        taken.add(names[place])
    return names


def _recordings(pieces: list[Piece]) -> tuple[Audio | Rows, ...]:
    """The echoes of one file, channel and rate become one block, in the order of their ping numbers."""
    if all("ping" in piece.cells for piece in pieces):
        pieces = sorted(pieces, key=lambda piece: natural_order(piece.cells["ping"]))
    recordings: list[Audio | Rows] = []
    blocks = defaultdict(list)
    for piece in pieces:
        if isinstance(rows := piece.recording, Rows):
            blocks[rows.path, rows.channel, rows.sample_rate].append(rows)
        else:
            recordings.append(rows)
    for parts in blocks.values():
        values = parts[0].values if len(parts) == 1 else np.concatenate([part.values for part in parts])
        recordings.append(replace(parts[0], values=values))
    return tuple(map(_whole_if_long, recordings))


def _whole_if_long(recording: Audio | Rows) -> Audio | Rows:
    """A single long trace may hold many pings, which are then found as in any recording."""
    if isinstance(recording, Rows) and len(recording.values) == 1 and not recording.channel:
        rate, frames = recording.sample_rate, recording.values.shape[1]
        if rate and frames > LONGEST_CUT_PING_SECONDS * rate:
            return LoadedAudio(recording.path, rate, frames, 1, recording.values.T)
    return recording


def _columns(pieces: list[Piece], account: Account) -> dict[str, str]:
    columns = {}
    for name in dict.fromkeys(name for piece in pieces for name in piece.cells if name not in NOT_COLUMNS):
        cells = _cells(name, pieces)
        if len(cells) == 1 or name == "timestamp":
            columns[name] = min(cells)
        elif not CATEGORY.match(name) and (mean := _mean(name, pieces)) is not None:
            columns[name] = f"{mean:.12g}"
            account.note("varies within a footprint, so its mean was taken.", f"Column '{name}'")
        else:
            columns[name] = " + ".join(sorted(cells))
            account.note("varies within a footprint, so its values were joined with +.", f"Column '{name}'")
    return columns


def _mean(column: str, pieces: list[Piece]) -> float | None:
    known = [piece for piece in pieces if column in piece.cells]
    if not all(MEASUREMENT.fullmatch(piece.cells[column]) for piece in known):
        return None
    numbers = [float(piece.cells[column]) for piece in known]
    weights = [len(p.recording.values) if isinstance(p.recording, Rows) else 1 for p in known]
    mean = sum(sorted(number * weight for number, weight in zip(numbers, weights, strict=True))) / sum(
        weights
    )
    return mean if math.isfinite(mean) else None
