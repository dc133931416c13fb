from dataclasses import replace

import numpy as np
import pytest

from engine.errors import InputError
from engine.readers.load import read_survey
from engine.settings import Settings
from engine.signal import limits
from engine.simulate.rigs import Rig
from engine.simulate.survey import MemoryAudio, simulate_survey
from engine.simulate.terrains import SAND, Layer, Terrain
from engine.workflows.prepare import prepare
from tests.engine.signal.surveys import each_changed, kinds

SETTINGS = Settings(threads=1).changed(echoes={"points": 256})
STEADY = Rig(gaps=(0.03, 0.03), direct=0.1)


@pytest.fixture(scope="module")
def survey():
    return simulate_survey(footprints=6, pings=8, rig=STEADY)


@pytest.fixture(scope="module")
def clean(survey):
    return prepare(survey, SETTINGS)


def ping_frames(clean, ping):
    """Of the first footprint."""
    start = int((clean.origins["seconds"][ping] - 0.001) * STEADY.sample_rate)
    return slice(start, start + 3000)


def with_first(survey, terrain):
    (footprint,) = simulate_survey([terrain], 1, 8, STEADY).footprints
    return replace(survey, footprints=(replace(footprint, name="grass_01"), *survey.footprints[1:]))


def test_healthy_recordings_raise_no_flags(clean):
    assert clean.flags == () and clean.skipped == ()


def test_clipping_counts_in_the_echo_but_not_in_the_pulse(survey):
    clipped = prepare(each_changed(survey, lambda samples: samples.clip(-0.08, 0.08), only=[0]), SETTINGS)
    assert kinds(clipped.flags) == {("grass_01", "clipping")}
    assert prepare(simulate_survey(footprints=3, pings=3, rig=Rig(direct=3)), SETTINGS).flags == ()


def test_coarse_steps_are_not_taken_for_clipping(survey):
    assert prepare(each_changed(survey, lambda samples: np.rint(128 * samples)), SETTINGS).flags == ()


def test_a_missed_ping(survey, clean):
    def silence(samples):
        samples[ping_frames(clean, 3)] = 0
        return samples

    prepared = prepare(each_changed(survey, silence, only=[0]), SETTINGS)
    assert [flag.detail for flag in prepared.flags] == ["Pings that should be there were not found: 1."]


def test_an_odd_ping(survey, clean):
    def knock(samples):
        samples[ping_frames(clean, 3)][500:] *= 12
        return samples

    prepared = prepare(each_changed(survey, knock, only=[0]), SETTINGS)
    assert [flag.detail for flag in prepared.flags] == ["Pings unlike its others: 1 of 8."]


def test_an_odd_footprint(survey):
    assert kinds(prepare(with_first(survey, "shrubs"), SETTINGS).flags) == {("grass_01", "outlier")}


def test_pings_without_an_echo_are_flagged_and_kept(survey):
    sky = Terrain("sky", (replace(SAND.layers[0], backscatter_db=-200), Layer(0.001, -200, (0, 0), 0)))
    prepared = prepare(with_first(survey, sky), SETTINGS)
    assert kinds(prepared.flags) == {("grass_01", "no echo")}
    assert len(prepared.curves.footprints) == 18


def test_gaps_in_a_recording(survey):
    def drop_out(samples):
        samples[:200] = np.nan
        return samples

    prepared = prepare(each_changed(survey, drop_out, only=[0]), SETTINGS)
    assert kinds(prepared.flags) == {("grass_01", "gaps")} and np.isfinite(prepared.curves.values).all()


class DamagedAudio(MemoryAudio):
    def read(self, start, stop):
        raise InputError(f"{self.path}: it is damaged.")


def test_footprints_that_cannot_be_used_are_listed_and_the_rest_go_on(survey, tmp_path):
    spoiled = each_changed(survey, lambda samples: 0 * samples, only=[1])
    damaged = DamagedAudio(tmp_path / "grass_01.wav", 192_000, 1000, 1, samples=np.zeros((1000, 1)))
    footprints = (replace(spoiled.footprints[0], recordings=(damaged,)), *spoiled.footprints[1:])
    prepared = prepare(replace(survey, footprints=footprints), SETTINGS)
    assert [(one.item, one.reason) for one in prepared.skipped] == [
        ("grass_01", "grass_01.wav: it is damaged."),
        ("grass_02", "no pings were found in it, only noise."),
    ]
    assert len(prepared.curves.footprints) == 16


def test_a_survey_past_the_limit_is_refused(survey, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUES", 100 * 256)
    with pytest.raises(InputError, match="the limit is 100 at 256 points"):
        prepare(survey, SETTINGS)


def test_the_noise_only_radar_footprints_are_found(shared_data):
    prepared = prepare(read_survey(shared_data / "sets" / "radar_materials.npz", SETTINGS), SETTINGS)
    curves = prepared.curves
    faint = {
        name
        for place, name in enumerate(curves.footprints.names)
        if curves.values[curves.footprint == place].max() < 80
    }
    assert {flag.footprint for flag in prepared.flags if flag.kind == "no echo"} == faint
    assert any(
        "86 of 299" in note and "mostly in one class: 69 are 'plastic'" in note for note in prepared.notes
    )
