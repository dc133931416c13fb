"""A check of a version 5 MAT-file's structure, since SciPy's reader crashes the process on a damaged one."""

import struct
import zlib
from collections.abc import Iterator

from .limits import MOST_VALUES

HEADER_BYTES = 128
MATRIX, COMPRESSED = 14, 15
DATA_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
CHARACTERS, SPARSE, NUMBERS = 4, 5, range(6, 16)  # classes of matrix
IS_COMPLEX = 0x800


def check_matlab(content: bytes) -> None:
    """Raises ValueError, or zlib's or struct's error."""
    if 0 in content[:4]:  # version 4, which SciPy reads in Python
        return
    order = "<" if content[HEADER_BYTES - 2 : HEADER_BYTES] == b"IM" else ">"
    for kind, body in _elements(memoryview(content)[HEADER_BYTES:], order):
        if kind == COMPRESSED:
            stream = zlib.decompressobj()
            kind, body = next(_elements(memoryview(stream.decompress(body, 8 * MOST_VALUES)), order))
        _check_element(kind, body, order)


def _elements(content: memoryview, order: str) -> Iterator[tuple[int, memoryview]]:
    place = 0
    while place + 8 <= len(content):
        kind, length = struct.unpack_from(f"{order}II", content, place)
        if kind >> 16:  # the short form, which holds its data in the tag
            yield kind & 0xFFFF, content[place + 4 : place + 8]
            place += 8
            continue
        if place + 8 + length > len(content):
            raise ValueError("it ends too soon")
        yield kind, content[place + 8 : place + 8 + length]
        place += 8 + length + (0 if kind == COMPRESSED else -length % 8)


def _check_element(kind: int, body: memoryview, order: str) -> None:
    if kind not in DATA_TYPES and kind != MATRIX:
        raise ValueError("a variable has an unknown type")
    if kind != MATRIX or not body:
        return
    parts = list(_elements(body, order))
    [flags] = struct.unpack_from(f"{order}I", parts[0][1])
    if len(parts[0][1]) != 8:
        raise ValueError("a variable has no class")
    if (category := flags & 0xFF) in (CHARACTERS, SPARSE, *NUMBERS):
        needed = 4 + 2 * (category == SPARSE) + bool(flags & IS_COMPLEX)
        if len(parts) < needed or any(kind == MATRIX for kind, _ in parts) or len(parts[1][1]) < 8:
            raise ValueError("a variable is incomplete")
    for part in parts:
        _check_element(*part, order)
