"""One file of any kind, as pieces of footprints."""

from pathlib import Path

from ..errors import InputError
from ..progress import Monitor
from ..settings.reading import ReadingSettings
from .account import Account, NotEchoes, decoding
from .array_file import read_array_file
from .audio import AUDIO_SUFFIXES, open_audio
from .echoes import Piece, cut_into_pieces
from .table_file import read_table_file
from .tables import TABLE_SUFFIXES
from .variables import ARRAY_SUFFIXES

SUFFIXES = AUDIO_SUFFIXES + ARRAY_SUFFIXES + TABLE_SUFFIXES
LOSSY_SUFFIXES = (".mp3", ".m4a", ".aac", ".ogg", ".opus", ".wma")


def read_file(path: Path, settings: ReadingSettings, account: Account, monitor: Monitor) -> list[Piece]:
    """Messages and notes give the cause alone, without the file's name."""
    suffix = path.suffix.lower()
    if suffix in LOSSY_SUFFIXES:
        raise InputError("this kind of compression discards ultrasound. Use the recorder's WAV or FLAC file.")
    if suffix not in SUFFIXES:
        raise NotEchoes("not a recording, an array file or a table.")
    with decoding("a file"):
        if path.stat().st_size == 0:
            raise InputError("the file is empty (0 bytes).")
    if suffix in AUDIO_SUFFIXES:
        return [Piece(*open_audio(path, settings, account))]
    if suffix in ARRAY_SUFFIXES:
        echoes = read_array_file(path, settings, account)
    else:
        echoes = read_table_file(path, settings, account, monitor)
    return cut_into_pieces(path, echoes, account)
