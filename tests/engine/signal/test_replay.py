"""A recipe on recordings that it was not learnt from."""

import tracemalloc
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from scipy.signal import butter, resample_poly, sosfilt

from engine.errors import InputError
from engine.readers.survey import Audio, Footprint, Rows
from engine.settings import Settings
from engine.signal import clips, envelopes
from engine.signal.footprint import footprint_curves
from engine.signal.learn import find_recipe
from engine.simulate.rigs import RIGS, Rig
from engine.simulate.survey import MemoryAudio, simulate_survey
from engine.simulate.terrains import TERRAINS
from tests.engine.signal.surveys import samples_of, with_samples
from tests.reference.foreign_rig import ForeignRig, foreign_survey

SETTINGS = Settings().changed(echoes={"points": 256})


@pytest.fixture(scope="module")
def recipe():
    return find_recipe(simulate_survey(footprints=5, pings=4), SETTINGS)


@pytest.fixture(scope="module")
def new():
    return simulate_survey(["grass"], 1, seed=9).footprints[0]


def flag_kinds(echoes):
    return [flag.kind for flag in echoes.flags]


@pytest.mark.parametrize("name", ["paper", "far", "chirp", "shielded"])
def test_every_ping_is_found_over_terrains_never_seen(name):
    recipe = find_recipe(simulate_survey(footprints=4, pings=3, rig=RIGS[name]), SETTINGS)
    for footprint in simulate_survey(list(TERRAINS), 2, 4, RIGS[name], seed=5).footprints:
        echoes = footprint_curves(footprint, recipe)
        assert np.bincount(echoes.curves.channel).tolist() == [4] * len(recipe.channels), footprint.name
        assert set(flag_kinds(echoes)) <= {"clipping"}


def test_another_sample_rate_gives_the_same_curves(recipe, new):
    faster = with_samples(new, resample_poly(samples_of(new), 4, 3), 256_000)
    usual, other = footprint_curves(new, recipe), footprint_curves(faster, recipe)
    assert np.abs(other.curves.values - usual.curves.values).max() < 0.02 * usual.curves.values.max()
    assert other.flags == ()


def test_one_ping_in_a_row_matches_the_same_ping_in_a_recording(recipe, new):
    usual = footprint_curves(new, recipe)
    start = int((usual.origins["seconds"][0] - 0.001) * 192_000)
    row = Rows(Path("pings.npz"), samples_of(new)[start : start + 3500].T, "microphone")
    single = footprint_curves(replace(new, recordings=(row,)), recipe).curves.values
    assert np.abs(single - usual.curves.values[[0, 10]]).max() < 0.02 * single.max()


@pytest.mark.parametrize(("gain", "words"), [(0.1, "20 dB quieter"), (2, "6 dB louder")])
def test_a_changed_gain_is_reported_and_not_hidden(recipe, new, gain, words):
    usual = footprint_curves(new, recipe).curves.values
    echoes = footprint_curves(with_samples(new, gain * samples_of(new)), recipe)
    assert flag_kinds(echoes) == ["changed gain"] and words in echoes.flags[0].detail
    assert np.allclose(echoes.curves.values, gain * usual, atol=1e-5)


def test_a_band_that_was_not_sent_is_left_out(recipe):
    (footprint,) = simulate_survey(["sand"], 1, rig=Rig(carriers=(25_000,), direct=0.25)).footprints
    echoes = footprint_curves(footprint, recipe)
    assert [flag.detail for flag in echoes.flags] == ["Nothing was heard in 40 kHz."]
    assert echoes.curves.channel.tolist() == [0] * 10


def test_a_band_past_the_sample_rate_is_left_out(recipe, new):
    echoes = footprint_curves(with_samples(new, resample_poly(samples_of(new), 3, 8), 72_000), recipe)
    assert flag_kinds(echoes) == ["missing band"]
    with pytest.raises(InputError, match="sample rate is too low"):
        footprint_curves(with_samples(new, samples_of(new), 44_100), recipe)


@pytest.mark.parametrize("level", [0, 0.001, 0.2])
def test_noise_gives_curves_that_are_marked_as_such(recipe, new, level):
    noise = np.random.default_rng(1).normal(0, level, 100_000)
    echoes = footprint_curves(with_samples(new, noise), recipe)
    assert flag_kinds(echoes) == ["no echo"] and not echoes.pinged
    assert np.isfinite(echoes.curves.values).all()


def learnt(name):
    """A rig's recipe, and a new footprint."""
    recipe = find_recipe(simulate_survey(footprints=4, pings=3, rig=RIGS[name]), SETTINGS)
    return recipe, simulate_survey(["grass"], 1, 5, RIGS[name], seed=9).footprints[0]


@pytest.mark.parametrize("name", ["high", "shielded"])
def test_hum_with_no_hiss_is_not_taken_for_faint_pings(name):
    recipe, new = learnt(name)
    turns = 2 * np.pi * 50 * np.arange(30_000) / RIGS[name].sample_rate
    for phase, level in enumerate(np.geomspace(0.001, 0.5, 12)):
        hum = level * sum(np.sin(k * (turns + phase)) / k for k in (1, 2, 3, 7))
        assert flag_kinds(footprint_curves(with_samples(new, np.rint(hum * 2**15) / 2**15), recipe)) == [
            "no echo"
        ]


def test_noise_in_cut_files_is_no_change_of_gain():
    cut, _ = foreign_survey(ForeignRig(layout="files", lead=(0, 0), direct=0))
    random = np.random.default_rng(1)
    files = (MemoryAudio.of("a.wav", random.normal(0, level, 5000), 200e3) for level in (0.01, 0.01, 0.2))
    echoes = footprint_curves(Footprint("noise", None, tuple(files)), find_recipe(cut, SETTINGS))
    assert flag_kinds(echoes) == ["no echo"]


def test_a_gain_that_clipping_hides_in_the_pulse_shows_in_the_noise():
    recipe, new = learnt("high")
    flags = footprint_curves(with_samples(new, (10 * samples_of(new)).clip(-1, 1)), recipe).flags
    assert [flag.detail for flag in flags if flag.kind == "changed gain"] == [
        "The background noise in 58 kHz is 20 dB louder than in the training data."
    ]


def rounded(footprint, bits):
    return with_samples(footprint, np.rint(samples_of(footprint) * 2 ** (bits - 1)) / 2 ** (bits - 1))


@pytest.mark.parametrize(("trained", "recorded"), [(16, 24), (24, 16)])
def test_another_bit_depth_is_no_change_of_gain(trained, recorded):
    survey, _ = foreign_survey(ForeignRig(direct=0, noise=5e-5, hum=1))
    footprints = tuple(rounded(one, trained) for one in survey.footprints)
    recipe = find_recipe(replace(survey, footprints=footprints), SETTINGS)
    for footprint in survey.footprints[:4]:
        assert footprint_curves(rounded(footprint, recorded), recipe).flags == ()


def test_hiss_that_sinks_below_the_rounding_shows_a_lower_gain():
    survey, _ = foreign_survey(ForeignRig(direct=0, noise=0.002, hum=1))
    quiet = rounded(with_samples(survey.footprints[0], samples_of(survey.footprints[0]) / 10), 16)
    assert flag_kinds(footprint_curves(quiet, find_recipe(survey, SETTINGS))) == ["changed gain"]


@pytest.mark.parametrize(("carriers", "kind"), [((25e3, 40e3), "missing band"), ((25e3,), "no echo")])
def test_a_band_that_was_filtered_out_is_no_change_of_gain(carriers, kind):
    survey, _ = foreign_survey(ForeignRig(carriers=carriers, direct=0, shape="ringing", noise=0.05))
    recipe, stop = find_recipe(survey, SETTINGS), butter(8, (20e3, 30e3), "bandstop", fs=200e3, output="sos")
    for footprint in survey.footprints[:4]:
        filtered = with_samples(footprint, sosfilt(stop, samples_of(footprint), axis=0))
        assert flag_kinds(footprint_curves(filtered, recipe)) == [kind]


@pytest.mark.parametrize(("kept", "lost"), [(0, "50 kHz"), (1, "30 kHz")])
def test_the_track_that_is_left_is_used_whichever_it_is(kept, lost):
    recipe, new = learnt("stereo")
    echoes = footprint_curves(with_samples(new, samples_of(new)[:, kept]), recipe)
    assert [flag.detail for flag in echoes.flags] == [f"Nothing was heard in {lost}."]
    usual = footprint_curves(new, recipe).curves.take_channel(kept).values
    assert np.abs(echoes.curves.values - usual).max() < 0.02 * usual.max()


def test_curves_are_not_taken_for_pings(recipe, new):
    with pytest.raises(InputError, match="no sample rate"):
        footprint_curves(replace(new, recordings=(Rows(Path("curves.npz"), np.ones((2, 256))),)), recipe)


def test_a_continuous_recording_is_not_taken_for_one_cut_ping(new):
    cut, _ = foreign_survey(ForeignRig(layout="files", lead=(0, 0), direct=0))
    with pytest.raises(InputError, match="far longer"):
        footprint_curves(new, find_recipe(cut, SETTINGS))


def test_blocks_give_what_one_pass_gives(recipe, new, monkeypatch):
    whole = footprint_curves(new, recipe)
    monkeypatch.setattr(clips, "BLOCK_SAMPLES", 17_000)
    pieces = footprint_curves(new, recipe)
    assert np.allclose(pieces.origins["seconds"], whole.origins["seconds"], atol=2e-6)
    assert np.abs(pieces.curves.values - whole.curves.values).max() < 0.01 * whole.curves.values.max()


@dataclass(frozen=True)
class LoopedAudio(Audio):
    loop: np.ndarray

    def read(self, start, stop):
        return self.loop.take(np.arange(start, stop), axis=0, mode="wrap")


def test_a_long_recording_is_thinned_evenly_in_constant_memory(recipe, new, monkeypatch):
    monkeypatch.setattr(envelopes, "MAX_FOOTPRINT_VALUES", 2 * 256 * 500)
    monkeypatch.setattr(clips, "BLOCK_SAMPLES", 2**18)
    loop = samples_of(new)
    audio = LoopedAudio(Path("long.wav"), 192_000, 150 * len(loop), 1, loop)
    tracemalloc.start()
    echoes = footprint_curves(Footprint("long", None, (audio,)), recipe)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6 < 4 * audio.frames
    assert np.bincount(echoes.curves.channel).tolist() == [375, 375]
    assert np.diff(echoes.origins["seconds"][:375]).max() < 0.3
    assert "one in every 4" in echoes.notes[0]
