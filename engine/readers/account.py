"""What an import left out or had to interpret, so that nothing happens in silence."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..errors import AmbiguousInput, InputError
from .survey import Skipped

NAMES_SHOWN = 3
LONGEST_QUOTE = 200


class NotEchoes(InputError):
    """A sound file of some other kind, such as notes or a field sheet."""


class Account:
    def __init__(self) -> None:
        self.skipped: list[Skipped] = []
        self._notes: dict[str, dict[str, None]] = {}

    def skip(self, item: str, reason: str, *, failed: bool = True) -> None:
        self.skipped.append(Skipped(item, reason, failed))

    def note(self, text: str, *items: str) -> None:
        """A note that many files share is given once, with their names."""
        self._notes.setdefault(text, {}).update(dict.fromkeys(items))

    def include(self, other: Account, file: str) -> None:
        """Take over what was found within one file."""
        self.skipped += [replace(entry, item=f"{file}, {entry.item}") for entry in other.skipped]
        for text in other.notes:
            self.note(text, file)

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(f"{some(items)}: {text}" if items else text for text, items in self._notes.items())

    @property
    def sentences(self) -> tuple[str, ...]:
        """The notes, with a capital letter unless they start with a name."""
        pairs = zip(self.notes, self._notes.values(), strict=True)
        return tuple(note if items else note[0].upper() + note[1:] for note, items in pairs)


def some(names: Iterable[str], shown: int = NAMES_SHOWN) -> str:
    names = list(names)
    more = len(names) - shown
    return ", ".join(map(_shortened, names[:shown])) + (f" and {more:,} more" if more > 0 else "")


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…"


def with_file(file: str, error: InputError) -> InputError:
    """Readers give the cause alone; this puts the file's name before it."""
    if isinstance(error, AmbiguousInput):
        return AmbiguousInput(replace(error.question, file=file))
    return InputError(f"{file}: {error}")


@contextmanager
def naming(file: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise with_file(file, error) from error


@contextmanager
def decoding(kind: str) -> Iterator[None]:
    """Around a library's parser, since each meets damaged bytes with exceptions of its own."""
    try:
        yield
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError("no such file or folder.") from error
    except (PermissionError, IsADirectoryError, NotADirectoryError) as error:
        raise InputError(f"cannot be opened ({error.strerror}).") from error
    except BaseException as error:
        # A panic in the workbook library is no Exception, and has no class that could be imported.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = _shortened(str(error).rstrip(".")) or "unreadable"
        raise InputError(f"damaged, or not {kind} ({cause}).") from error
