"""Names as people type them: of columns, terrains and files."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ..settings.reading import ReadingSettings
from .account import Account

INVISIBLE = dict.fromkeys([*range(9), *range(14, 28), *map(ord, "\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff")])
UNIT = re.compile(r"[(\[].*")

# Each standard column's headings without spaces or punctuation, the most telling first.
HEADINGS = {
    "file": ("file", "filename", "filepath", "files", "wavfile", "audiofile", "wav", "path", "recording"),
    "label": ("label", "terrain", "labels", "terrains", "terraintype"),
    "footprint": ("footprint", "footprints", "footprintid", "footprintname"),
    "channel": ("channel", "channels"),
    "ping": ("ping", "pingnumber", "pingno"),
    "group": ("group",),
    "sample_rate": ("samplerate", "sampleratehz", "sampleratekhz", "samplingrate", "samplingfrequency", "fs"),
    "latitude": ("latitude", "lat", "latitudedeg", "latdeg", "decimallatitude"),
    "longitude": ("longitude", "lon", "long", "lng", "longitudedeg", "londeg", "decimallongitude"),
    "easting": ("easting", "eastingm"),
    "northing": ("northing", "northingm"),
}
IDENTITIES = ("file", "label", "footprint", "channel", "group")  # text, however much it looks like a number


def tidy(text: str) -> str:
    """Without stray or invisible spaces, and with accents spelled one way on every system."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.encode(errors="replace").decode().translate(INVISIBLE))
    return " ".join(text.split())


def bare(heading: str) -> str:
    """'Sample rate (Hz)' as 'samplerate'."""
    return re.sub(r"[\W_]", "", UNIT.sub("", heading).lower())


def stem_of(file: str) -> str:
    return (file.rpartition(".")[0] or file).strip()


def standard_names(headings: Sequence[str], settings: ReadingSettings) -> list[str]:
    """Lower-case column names, with those that the program knows under their standard name."""
    names = [tidy(heading).lower() for heading in headings]
    keys = [bare(name) for name in names]
    renamed: dict[int, str] = {}
    for standard, choice in (("label", settings.label_column), ("footprint", settings.footprint_column)):
        wanted = tidy(choice or "").lower()
        found = [place for place, name in enumerate(names) if wanted and name in (wanted, f"column {wanted}")]
        renamed |= dict.fromkeys(found[:1], standard)
    for standard, spellings in HEADINGS.items():
        places = [keys.index(key) for key in spellings if key in keys and keys.index(key) not in renamed]
        if standard in renamed.values() or (standard == "label" and settings.label_column):
            names = [f"{name} (unused)" if name == standard else name for name in names]
        elif places:
            renamed[places[0]] = standard
    return [renamed.get(place, name) for place, name in enumerate(names)]


def one_spelling(cells: Iterable[str], account: Account) -> dict[str, str]:
    """Each cell's commonest spelling among those that differ from it only in letter case."""
    counts = Counter(cells)
    alike = defaultdict(list)
    for cell in counts:
        alike[cell.casefold()].append(cell)
    spelling: dict[str, str] = {}
    for cells_alike in alike.values():
        usual = max(cells_alike, key=lambda cell: (counts[cell], cell))
        spelling |= dict.fromkeys(cells_alike, usual)
        if odd := [f"'{cell}' as '{usual}'" for cell in sorted(cells_alike) if cell != usual]:
            account.note("names that differ only in letter case were read as one.", *odd)
    return spelling


def natural_order(name: str) -> tuple[list[str], str]:
    """A sort key that puts ping2 before ping10."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [part.zfill(20) if place % 2 else part for place, part in enumerate(parts)], name


def value_text(value: object) -> str:
    """A cell or array element as a spreadsheet shows it: 7.0 as 7, and NaN as nothing."""
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, float):
        return f"{value:.15g}" if value == value else ""
    return "" if value is None else str(value)
