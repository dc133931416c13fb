"""The named arrays in a NumPy, HDF5 or MATLAB file. Nothing is ever unpickled."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .account import NotEchoes, decoding
from .limits import MOST_VALUES, check_size
from .matlab_check import check_matlab

ARRAY_SUFFIXES = (".npy", ".npz", ".mat", ".h5", ".hdf5", ".hdf")
HDF5_SIGNATURE = b"\x89HDF"
MATLAB_TEXT_KINDS = ("char", "cell")
MATLAB_NUMBER_KINDS = ("double", "single", "logical", "int", "uint")

Variables = dict[str, NDArray[Any] | None]  # None for objects that only Python or MATLAB can unpack


def read_variables(path: Path) -> Variables:
    with decoding(f"a {path.suffix.lower()} file"):
        with path.open("rb") as file:
            head = file.read(516)
        if head.startswith(b"PK"):
            return _read_npz(path)
        if head.startswith(np.lib.format.MAGIC_PREFIX):
            return {"array": _read_npy(path)}
        if HDF5_SIGNATURE in (head[:4], head[512:]):
            return _read_hdf5(path)
        if path.suffix.lower() == ".mat":
            return _read_matlab(path)
        raise ValueError("it does not start as one")


def _array_header(file: Any) -> tuple[int, bool]:
    """How many values follow, and whether they are pickled."""
    is_first_version = np.lib.format.read_magic(file) == (1, 0)
    read = np.lib.format.read_array_header_1_0 if is_first_version else np.lib.format.read_array_header_2_0
    shape, _, dtype = read(file)
    return math.prod(shape) * max(dtype.itemsize // 16, 1), dtype.hasobject


def _read_npy(path: Path) -> NDArray[Any] | None:
    with path.open("rb") as file:
        size, pickled = _array_header(file)
    check_size(size, MOST_VALUES, "values")
    return None if pickled else np.load(path, allow_pickle=False)


def _read_npz(path: Path) -> Variables:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        members = [name for name in archive.zip.namelist() if name.endswith(".npy")]
        headers = {name.removesuffix(".npy"): _array_header(archive.zip.open(name)) for name in members}
        check_size(sum(size for size, _ in headers.values()), MOST_VALUES, "values")
        return {name: None if pickled else archive[name] for name, (_, pickled) in headers.items()}


def _read_hdf5(path: Path) -> Variables:
    import h5py

    # Through a Python file, which needs no lock and opens any path on Windows.
    with path.open("rb") as raw, h5py.File(raw, "r") as file:
        if "posterior" in file:
            raise NotEchoes("a fitted model, not echoes.")
        nodes = dict(_hdf5_nodes(file, "", {file.id}))
        datasets = {name: node for name, node in nodes.items() if isinstance(node, h5py.Dataset)}
        check_size(sum(dataset.size or 0 for dataset in datasets.values()), MOST_VALUES, "values")
        attributes: Variables = {
            f"{name}/{key}".lstrip("/"): np.asarray(node.attrs[key])
            for name, node in {"": file, **nodes}.items()
            for key in node.attrs
            if not key.startswith(("MATLAB_", "_", "H5PATH")) and not key.isupper()
        }
        return attributes | {name: _dataset_values(dataset) for name, dataset in datasets.items()}


def _hdf5_nodes(group: Any, prefix: str, seen: set[Any]) -> Iterator[tuple[str, Any]]:
    """Without MATLAB's bookkeeping, and without following links to other files."""
    import h5py

    for name in group:
        if name.startswith("#") or not isinstance(group.get(name, getlink=True), h5py.HardLink):
            continue
        node = group[name]
        yield prefix + name, node
        if isinstance(node, h5py.Group) and node.id not in seen and "MATLAB_sparse" not in node.attrs:
            yield from _hdf5_nodes(node, f"{prefix}{name}/", seen | {node.id})


def _dataset_values(dataset: Any) -> NDArray[Any] | None:
    import h5py

    if dataset.shape is None or dataset.is_virtual or dataset.external:
        return None
    if "MATLAB_class" in dataset.attrs:
        return _matlab_dataset(dataset)
    if h5py.check_string_dtype(dataset.dtype):
        return np.asarray(dataset.asstr("utf-8", "replace")[()], dtype=str)
    return None if dataset.dtype.hasobject else np.asarray(dataset[()])


def _matlab_dataset(dataset: Any, in_cell: bool = False) -> NDArray[Any] | None:
    """Version 7.3 stores every array transposed, text as UTF-16 units, and cells as references."""
    kind = np.asarray(dataset.attrs.get("MATLAB_class", "")).astype(str).item()
    if "MATLAB_empty" in dataset.attrs:
        return np.array([""])
    if not kind.startswith(MATLAB_TEXT_KINDS + MATLAB_NUMBER_KINDS) or (in_cell and kind == "cell"):
        return None
    values = np.asarray(dataset[()]).T
    if kind == "char":
        lines = np.atleast_2d(values).astype("<u2")
        return np.array([line.tobytes().decode("utf-16-le", "replace") for line in lines])
    if kind == "cell":
        file = dataset.file
        return _join_cells([_matlab_dataset(file[link], in_cell=True) for link in values.ravel()])
    return values["real"] + 1j * values["imag"] if values.dtype.names else values


def _read_matlab(path: Path) -> Variables:
    from scipy.io import loadmat, whosmat

    check_size(path.stat().st_size, 8 * MOST_VALUES, "bytes")
    check_matlab(path.read_bytes())
    with path.open("rb") as file:
        check_size(sum(math.prod(shape) for _, shape, _ in whosmat(file)), MOST_VALUES, "values")
        file.seek(0)
        found = {name: value for name, value in loadmat(file).items() if not name.startswith("__")}
    return dict(_matlab_fields(found))


def _matlab_fields(fields: dict[str, Any]) -> Iterator[tuple[str, NDArray[Any] | None]]:
    from scipy.io.matlab import MatlabOpaque

    for name, value in fields.items():
        if isinstance(value, MatlabOpaque):  # string, categorical, table; it holds its own name
            own_name = value[0][0]
            yield own_name.decode() if name == "None" and isinstance(own_name, bytes) else name, None
        elif not isinstance(value, np.ndarray):
            yield name, None
        elif value.dtype.names and value.size == 1:
            yield from _matlab_fields({f"{name}/{key}": value.ravel()[0][key] for key in value.dtype.names})
        elif value.dtype.names:
            yield from ((f"{name}/{key}", _join_cells(list(value[key].ravel()))) for key in value.dtype.names)
        else:
            yield name, _join_cells(list(value.ravel())) if value.dtype.hasobject else value


def _join_cells(cells: list[Any]) -> NDArray[Any] | None:
    """A cell array of single texts or numbers as a vector, and one of vectors as padded rows."""
    if not all(isinstance(cell, np.ndarray) and cell.dtype.kind in "Ubiuf" for cell in cells):
        return None
    if all(cell.size <= 1 for cell in cells):
        return np.array([cell.item() if cell.size else "" for cell in cells], dtype=object)
    if any(cell.dtype.kind == "U" or cell.squeeze().ndim > 1 for cell in cells):
        return None
    longest = max(cell.size for cell in cells)
    check_size(len(cells) * longest, MOST_VALUES, "values")
    rows = np.full((len(cells), longest), np.nan, dtype=np.float32)
    for row, cell in zip(rows, cells, strict=True):
        row[: cell.size] = cell.ravel()
    return rows
