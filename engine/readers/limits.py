"""The sizes that are read. All are far above real use, and are checked before the data is loaded."""

from ..errors import InputError

FEWEST_SAMPLES = 8  # in an echo
MOST_FILES = 200_000
MOST_TRACKS = 64
MOST_ECHOES = 1_000_000  # in one table or array
MOST_VALUES = 500_000_000  # held in memory from arrays and tables; audio is streamed, and has no limit
MOST_TEXT_BYTES = 2_000_000_000
MOST_WORKBOOK_CELLS = 50_000_000


def check_size(count: int, most: int, what: str) -> None:
    if count > most:
        raise InputError(f"too large, with {count:,} {what} where the limit is {most:,}.")
