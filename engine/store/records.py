"""Frozen dataclasses in HDF5 that xarray also opens.

Each record is a group: its arrays are variables, and everything else is JSON in the attribute `fields`.
Loading is led by the expected type, so nothing in a file is ever evaluated or imported.
"""

import json
import zlib
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, cast

import h5netcdf
import h5py
import numpy as np
from pydantic import BaseModel, ConfigDict, TypeAdapter

from ..errors import InputError
from .atomic import replacing

FORMAT_VERSION = 2


def save_record(record: Any, path: Path) -> None:
    with new_file(path, type(record)) as file:
        write_record(file, record)


def load_record[Record](kind: type[Record], path: Path) -> Record:
    with existing_file(path, "file") as file:
        return read_record(file, kind)


@contextmanager
def new_file(path: Path, kind: type) -> Iterator[h5netcdf.File]:
    """The file is built in memory, since HDF5 can crash when a disk fills under it."""
    with (
        replacing(path) as draft,
        h5py.File(draft.name, "w", driver="core", backing_store=False, track_order=True) as memory,
    ):
        with h5netcdf.File(memory, "w") as file:
            file.attrs.update(format="sonargui", format_version=FORMAT_VERSION, kind=kind.__name__)
            yield file
        memory.flush()
        draft.write_bytes(memory.id.get_file_image())


@contextmanager
def existing_file(path: Path, noun: str) -> Iterator[h5py.File]:
    """Python opens the file, so that accented Windows paths work and no lock is needed."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from error
    try:
        with stream, h5py.File(stream, "r") as file:
            if file.attrs.get("format") not in ("sonargui", b"sonargui"):
                raise InputError(f"{path}: this is not a sonargui {noun}.")
            if file.attrs["format_version"].item() > FORMAT_VERSION:
                raise InputError(f"{path}: a newer sonargui saved this {noun}. Update sonargui to open it.")
            yield file
    except (OSError, LookupError, ValueError, TypeError, RuntimeError, AttributeError) as error:
        raise InputError(f"{path}: this is not a sonargui {noun}, or it is damaged.") from error


def write_array(group: h5netcdf.Group, name: str, values: np.ndarray, dimensions: Sequence[str]) -> None:
    for dimension, size in zip(dimensions, values.shape, strict=True):
        if dimension not in group.dimensions:
            group.dimensions[dimension] = size
    stored = values.view(np.uint8) if values.dtype == bool else values  # netCDF has no booleans
    group.create_variable(name, tuple(dimensions), data=stored)


def write_record(group: h5netcdf.Group, record: Any, written: Mapping[int, str] | None = None) -> None:
    """`written` gives, by id, the paths of arrays that the file already holds."""
    paths = written or {}

    def encode(value: Any, name: str) -> Any:
        if isinstance(value, np.ndarray):
            if value.size and id(value) not in paths:
                write_array(group, name, value, [f"{name}_dim{axis}" for axis in range(value.ndim)])
            description = {"dtype": value.dtype.name, "shape": value.shape, "crc32": _checksum(value)}
            return {"array": paths.get(id(value), name), **description}
        if is_dataclass(value):
            write_record(group.create_group(name), value, paths)
            return {"record": name}
        if isinstance(value, BaseModel):
            return {"settings": value.model_dump(mode="json")}
        # Users' text never becomes an HDF5 name: entries go by their place.
        if isinstance(value, dict):
            entries = enumerate(value.items())
            return {"map": {key: encode(item, f"{name}_{place}") for place, (key, item) in entries}}
        if isinstance(value, tuple):
            return [encode(item, f"{name}_{place}") for place, item in enumerate(value)]
        return value.item() if isinstance(value, np.generic) else value

    text = json.dumps(
        {field.name: encode(getattr(record, field.name), field.name) for field in fields(record)}
    )
    group.attrs.update(fields=text, fields_crc32=zlib.crc32(text.encode()))


def read_record[Record](group: h5py.Group, kind: type[Record]) -> Record:
    return _adapter(cast(Hashable, kind)).validate_python((_read_fields(group),))[0]


@cache
def _adapter(kind: Any) -> TypeAdapter[Any]:
    # pydantic takes a configuration for a dataclass only through a container.
    return TypeAdapter(tuple[kind], config=ConfigDict(arbitrary_types_allowed=True))


def _read_fields(group: h5py.Group) -> dict[str, Any]:
    def decode(value: Any) -> Any:
        match value:
            case {"array": name, "dtype": dtype, "shape": shape, "crc32": checksum}:
                values = np.empty(shape, dtype) if 0 in shape else np.asarray(group[name][()], dtype)
                _require(_checksum(values) == checksum)
                return values
            case {"record": name}:
                return _read_fields(group[name])
            case {"settings": settings}:
                return settings
            case {"map": entries}:
                return {key: decode(item) for key, item in entries.items()}
            case list():
                return tuple(map(decode, value))
        return value

    text = group.attrs["fields"]
    _require(zlib.crc32(text.encode()) == group.attrs["fields_crc32"].item())
    return {name: decode(value) for name, value in json.loads(text).items()}


def _checksum(values: np.ndarray) -> int:
    return zlib.crc32(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)


def _require(checksums_match: bool) -> None:
    if not checksums_match:
        raise ValueError("a checksum does not match")
