import json
import subprocess
import sys
import time
from dataclasses import fields, is_dataclass

import arviz
import h5py
import numpy as np
import pytest
import xarray

import engine
from engine.store.records import save_record


def assert_same(first, second):
    assert type(first) is type(second) or np.isscalar(first)
    if is_dataclass(first):
        for field in fields(first):
            assert_same(getattr(first, field.name), getattr(second, field.name))
    elif isinstance(first, dict):
        assert_same(tuple(first.items()), tuple(second.items()))
    elif isinstance(first, tuple):
        for pair in zip(first, second, strict=True):
            assert_same(*pair)
    else:
        np.testing.assert_equal(first, second)


@pytest.mark.parametrize("job", [engine.fit, engine.select])
def test_a_model_comes_back_whole(survey, tmp_path, job):
    model = job(survey / "train", survey / "small.toml")
    engine.save_model(model, tmp_path / "modèle.h5")
    assert_same(model, engine.load_model(tmp_path / "modèle.h5"))
    with xarray.open_dataset(tmp_path / "modèle.h5", group="posterior", engine="h5netcdf") as posterior:
        assert {variable.dims[:2] for variable in posterior.data_vars.values()} == {("chain", "draw")}
        assert posterior.sizes["chain"] * posterior.sizes["draw"] <= 1000


def test_arviz_opens_it(model_file):
    posterior = arviz.from_netcdf(model_file).posterior
    np.testing.assert_array_equal(
        posterior["effects"], engine.load_model(model_file).fit.posterior["effects"]
    )
    with h5py.File(model_file) as file:
        assert json.loads(file.attrs["labels"]) == ["grass", "rainforest", "sand"]


def test_it_does_not_say_where_the_data_was_kept(survey, model_file):
    assert survey.parent.name.encode() not in model_file.read_bytes()


def test_another_kind_of_file_is_named_as_such(model_file, tmp_path):
    save_record(engine.load_model(model_file).validation, tmp_path / "other.h5")
    with pytest.raises(engine.InputError, match=r"other\.h5.*not a model"):
        engine.load_model(tmp_path / "other.h5")


def test_a_kill_during_a_save_leaves_the_model_whole(model_file, tmp_path):
    target = tmp_path / "model.h5"
    script = (
        "import sys, engine\n"
        "model = engine.load_model(sys.argv[1])\n"
        "while True: engine.save_model(model, sys.argv[2])"
    )
    with subprocess.Popen([sys.executable, "-c", script, model_file, target]) as saver:
        while saver.poll() is None and not (target.exists() and any(tmp_path.glob(".*.part"))):
            time.sleep(0.0005)
        saver.kill()
    assert_same(engine.load_model(target), engine.load_model(model_file))


def test_a_full_disk_leaves_the_model_whole(model_file, tmp_path):
    resource = pytest.importorskip("resource")
    model, target = engine.load_model(model_file), tmp_path / "model.h5"
    engine.save_model(model, target)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (target.stat().st_size // 2, limits[1]))
    try:
        with pytest.raises(engine.InputError, match=r"model\.h5: could not be saved"):
            engine.save_model(model, target)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(tmp_path.iterdir()) == [target]
    assert_same(engine.load_model(target), model)
