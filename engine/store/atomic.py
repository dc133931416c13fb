"""Writes that leave the old file or the new one, never half of either."""

import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import InputError

REPLACE_WAITS_SECONDS = (0.02, 0.1, 0.3, 1.0)


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path beside `target` to write to, and put it in place once it is whole."""
    draft = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        _replace(draft, target)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"{target}: could not be saved ({cause}). Any earlier copy is unchanged.") from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(target: Path, text: str) -> None:
    with replacing(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def check_target(target: Path, inputs: Iterable[Path]) -> None:
    """Refuse a target that cannot be written, or that is one of the inputs."""
    if target.is_dir():
        raise InputError(f"{target}: this is a folder. Give the name of a file to write.")
    if any(_same_file(target, path) for path in inputs):
        raise InputError(f"{target}: this file is also an input, and would be lost. Choose another name.")
    folder = next(parent for parent in target.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"{target}: cannot be saved, as {folder} is not a folder that you can write to.")


def _same_file(first: Path, second: Path) -> bool:
    return first.samefile(second) if first.exists() and second.exists() else first == second


def _replace(draft: Path, target: Path) -> None:
    # On Windows, virus scanners and sync clients hold new files open for a moment.
    for wait in REPLACE_WAITS_SECONDS:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(wait)
    draft.replace(target)
