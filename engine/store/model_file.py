"""The model file: one HDF5 file that classifies offline, and that ArviZ and xarray open."""

import json
from pathlib import Path

import h5netcdf
import h5py
import numpy as np

from ..errors import InputError
from ..fitted import Model, SelectionModel
from .records import existing_file, new_file, read_record, write_array, write_record

KINDS: dict[str, type[Model] | type[SelectionModel]] = {"Model": Model, "SelectionModel": SelectionModel}


def save_model(model: Model | SelectionModel, path: str | Path) -> None:
    with new_file(Path(path), type(model)) as file:
        # For other programs. sonargui reads the record.
        file.attrs.update(
            settings=model.settings.to_toml(),
            seed=model.settings.seed,
            labels=json.dumps(model.terrains),
            verdict=model.fit.convergence.verdict,
            versions=json.dumps(model.versions),
        )
        written = _write_posterior(file.create_group("posterior"), model)
        write_record(file.create_group("model"), model, written)


def load_model(path: str | Path) -> Model | SelectionModel:
    with existing_file(Path(path), "model") as file:
        kind = KINDS.get(file.attrs["kind"])
        if kind is None:
            raise InputError(f"{path}: sonargui saved this file, but it is not a model.")
        return read_record(file["model"], kind)


def is_sonargui_file(path: Path) -> bool:
    """Of any version. Echoes come in HDF5 files too."""
    try:
        with path.open("rb") as stream, h5py.File(stream, "r") as file:
            return file.attrs.get("format") in ("sonargui", b"sonargui")
    except OSError, ValueError:
        return False


def _write_posterior(group: h5netcdf.Group, model: Model | SelectionModel) -> dict[int, str]:
    """Returns each array's path by its id, so that the record points here and nothing is stored twice."""
    fit = model.fit
    draws = {name: values for name, values in fit.posterior.items() if values.size}
    for name, values in draws.items():
        write_array(group, name, values, ("chain", "draw", *fit.dimensions[name]))
    for dimension in ("chain", "draw"):
        write_array(group, dimension, np.arange(group.dimensions[dimension].size), (dimension,))
    for dimension, names in fit.coordinates.items():
        if dimension in group.dimensions:
            text = np.array(names, dtype=object)
            group.create_variable(dimension, (dimension,), dtype=h5py.string_dtype(), data=text)
    return {id(values): f"/posterior/{name}" for name, values in draws.items()}
