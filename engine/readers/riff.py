"""The chunks of a WAV file, checked against the file's real size."""

import os
import re
import struct
from dataclasses import dataclass, field
from typing import BinaryIO

from ..errors import InputError

SIGNATURES = (b"RIFF", b"RF64", b"BW64")
KEPT_CHUNKS = (b"fmt ", b"ds64", b"guan", b"LIST")
MOST_CHUNK_BYTES = 2**16
MOST_CHUNKS = 1000
SIZE_IS_ELSEWHERE = 0xFFFFFFFF
LOOSE_TAIL_BYTES = 4096  # editors leave padding and tags after the last chunk
CHUNK_NAME = re.compile(rb"[A-Za-z_][A-Za-z0-9_ ]{3}")


@dataclass
class Chunks:
    bodies: dict[bytes, bytes] = field(default_factory=dict)
    data_start: int = 0
    data_bytes: int = 0  # really in the file
    stated_bytes: int = 0  # according to the header


def read_chunks(file: BinaryIO) -> Chunks:
    size = file.seek(0, os.SEEK_END)
    chunks, place = Chunks(), 12
    for _ in range(MOST_CHUNKS):
        file.seek(place)
        head = file.read(8)
        if len(head) < 8:
            break
        name, length = struct.unpack("<4sI", head)
        if name == b"data" and not chunks.data_start:
            length = _measure_data(file, chunks, length, size)
        elif name in KEPT_CHUNKS:
            chunks.bodies[name] = chunks.bodies.get(name, b"") + file.read(min(length, MOST_CHUNK_BYTES))
        elif chunks.data_start and not CHUNK_NAME.fullmatch(name):
            break
        place = _next_chunk(file, place + 8, length)
    if not chunks.data_start or len(chunks.bodies.get(b"fmt ", b"")) < 16:
        raise InputError("damaged: the WAV header is incomplete.")
    return chunks


def _next_chunk(file: BinaryIO, start: int, length: int) -> int:
    """Chunks of odd length are padded with a zero, which some recorders leave out."""
    if length % 2 == 0:
        return start + length
    file.seek(start + length)
    return start + length + (not CHUNK_NAME.fullmatch(file.read(4)))


def _measure_data(file: BinaryIO, chunks: Chunks, stated: int, size: int) -> int:
    """A recorder that loses power leaves a length of zero, an old length, or a file that ends early."""
    chunks.data_start = file.tell()
    room = size - chunks.data_start
    if stated == SIZE_IS_ELSEWHERE:
        sizes = chunks.bodies.get(b"ds64", b"")
        stated = int.from_bytes(sizes[8:16], "little") if sizes else room
    chunks.stated_bytes = stated
    unclaimed = room - stated > (LOOSE_TAIL_BYTES if stated else 0)
    if unclaimed and not _is_trailer(file, _next_chunk(file, chunks.data_start, stated), size):
        chunks.data_bytes = room
    else:
        chunks.data_bytes = min(stated, room)
    return chunks.data_bytes


def _is_trailer(file: BinaryIO, place: int, size: int) -> bool:
    """Whether another chunk, a tag or empty space starts here, rather than more sound."""
    file.seek(place)
    head = file.read(LOOSE_TAIL_BYTES)
    is_chunk = CHUNK_NAME.fullmatch(head[:4]) and place + int.from_bytes(head[4:8], "little") <= size
    file.seek(max(place, size - LOOSE_TAIL_BYTES))
    is_blank = not (head + file.read()).strip(b"\0")
    return bool(is_chunk) or head.startswith(b"ID3") or is_blank
