import csv
from dataclasses import dataclass
from typing import Literal

import h5py
import numpy as np
import pytest
import xarray
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from engine.arrays import Floats
from engine.errors import InputError
from engine.settings import Settings
from engine.store.records import FORMAT_VERSION, load_record, save_record
from engine.store.tables import write_csv


@dataclass(frozen=True, eq=False)
class Inner:
    values: np.ndarray
    mode: Literal["a", "b"] = "a"


@dataclass(frozen=True, eq=False)
class Outer:
    parts: dict[str, Inner]
    names: tuple[str, ...] = ()
    number: float | None = None
    curves: tuple[Floats, ...] = ()
    options: Settings | None = None


any_array = arrays(
    st.sampled_from(["f4", "f8", "i8", "i1", "u8", "?"]), array_shapes(min_dims=0, max_dims=3, min_side=0)
)


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.dictionaries(st.text(), any_array, max_size=3), st.lists(st.text()), st.none() | st.floats())
def test_any_record_comes_back_as_it_was(tmp_path_factory, values, names, number):
    path = tmp_path_factory.mktemp("records") / "é r.h5"
    options = Settings().changed(model={"covariates": ["a/b"]})
    parts = {name: Inner(array) for name, array in values.items()}
    save_record(Outer(parts, tuple(names), number, (np.eye(3)[:, ::2],), options), path)
    loaded = load_record(Outer, path)
    assert (list(loaded.parts), loaded.names, loaded.options) == (list(values), tuple(names), options)
    np.testing.assert_equal(loaded.number, number)
    np.testing.assert_array_equal(loaded.curves[0], np.eye(3)[:, ::2])
    for name, array in values.items():
        np.testing.assert_array_equal(loaded.parts[name].values, array, strict=True)


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "record.h5"
    save_record(Outer({"grass": Inner(np.arange(5000.0))}, ("rainforest",)), path)
    return path


def test_xarray_opens_every_group(saved):
    with xarray.open_datatree(saved, engine="h5netcdf") as tree:
        assert tree["parts_0"]["values"].sum() == np.arange(5000).sum()


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[: len(content) // 2],
        lambda content: b"",
        lambda content: content.replace(np.float64(4321).tobytes(), np.float64(1234).tobytes()),
        lambda content: content.replace(b"rainforest", b"rainforust"),
    ],
    ids=["cut", "empty", "a number changed", "a label changed"],
)
def test_damage_is_noticed(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(InputError, match=r"record\.h5.*damaged"):
        load_record(Outer, saved)


def test_newer_and_foreign_files_are_named_as_such(saved):
    with h5py.File(saved, "r+") as file:
        file.attrs["format_version"] = FORMAT_VERSION + 1
    with pytest.raises(InputError, match="newer sonargui"):
        load_record(Outer, saved)
    h5py.File(saved, "w").close()
    with pytest.raises(InputError, match="not a sonargui file"):
        load_record(Outer, saved)


def test_csv_text_is_never_a_formula(tmp_path):
    cells = [
        "=1+1",
        "@x",
        "-cmd",
        " +a",
        "-1.5",
        "007",
        "NA",
        "forêt, humide",
        -2.5,
        True,
        float("nan"),
        None,
    ]
    write_csv(tmp_path / "out.csv", ["=a"], [[cell, 1] for cell in cells])
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row[0] for row in csv.reader(file)] == [
            *("'=a", "'=1+1", "'@x", "'-cmd", "' +a", "-1.5", "007", "NA", "forêt, humide"),
            *("-2.5", "true", "", ""),
        ]
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
