"""Finding the recipe with no settings, on rigs that the product's own simulator knows nothing of."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies
from hypothesis.extra.numpy import arrays

from engine.errors import Cancelled, InputError
from engine.progress import Monitor
from engine.readers.load import read_survey
from engine.settings import Settings
from engine.signal.recipe import Recipe
from engine.simulate.rigs import RIGS
from engine.simulate.survey import simulate_survey
from engine.store.records import load_record, save_record
from engine.workflows.prepare import prepare
from tests.engine.signal.surveys import each_changed, samples_of, table_survey, with_samples
from tests.reference.foreign_rig import ForeignRig, faults, foreign_survey

SETTINGS = Settings(threads=1).changed(echoes={"points": 256})

FOREIGN_RIGS = {
    "two bands in one track": ({}, "pulse"),
    "three bands": ({"carriers": (20e3, 32e3, 50e3), "pulse": 0.6}, "pulse"),
    "one band at twice the other": ({"carriers": (30e3, 60e3)}, "pulse"),
    "abrupt bursts, with their side lobes": ({"shape": "abrupt"}, "pulse"),
    "a ringing transducer": ({"shape": "ringing", "direct": 30, "pulse": 0.8}, "pulse"),
    "a pulse weaker than its echo": ({"direct": 0.2}, "pulse"),
    "glints as loud as the pulse": ({"direct": 0.7, "scatterers": 5}, "pulse"),
    "a clipped pulse": ({"direct": 20, "ceiling": 6}, "pulse"),
    "hum, an offset and a whistle": ({"hum": 1}, "pulse"),
    "no noise at all": ({"noise": 0}, "pulse"),
    "heavy noise": ({"noise": 0.2}, "pulse"),
    "a chirp": ({"carriers": (50e3,), "sweep": 25e3, "pulse": 2}, "pulse"),
    "a chirp that overlaps its echo": ({"carriers": (50e3,), "sweep": 25e3, "pulse": 5}, "pulse"),
    "audible sound": ({"carriers": (8e3,), "rate": 44100, "pulse": 1}, "pulse"),
    "an odd rate": ({"rate": 384002}, "pulse"),
    "a quiet spell longer than the gap": ({"echo": (14, 17), "gap": (20, 20)}, "pulse"),
    "very uneven gaps": ({"gap": (15, 300)}, "pulse"),
    "a ping at the first sample": ({"lead": (0, 0)}, "pulse"),
    "the gain changing between recordings": ({"gain_spread": 0.5}, "pulse"),
    "speckle that never repeats": ({"new_speckle": True}, "pulse"),
    "bands in turn": ({"in_turn": True, "gap": (50, 50)}, "pulse"),
    "a track for each band": ({"tracks": True}, "pulse"),
    "one ping in all": ({"pings": 1}, "pulse"),
    "one ping a file": ({"layout": "files"}, "pulse"),
    "one ping a row": ({"layout": "rows", "lead": (1, 1)}, "pulse"),
    "rows without a pulse": ({"layout": "rows", "lead": (1, 1), "direct": 0}, "start"),
    "files without a pulse": ({"layout": "files", "lead": (0, 0), "direct": 0}, "start"),
    "files cut by hand, without a pulse": ({"layout": "files", "direct": 0}, "echo"),
    "no pulse": ({"direct": 0}, "echo"),
}


@pytest.fixture(scope="module")
def survey():
    return simulate_survey(footprints=4, pings=4)


@pytest.fixture(scope="module")
def prepared(survey):
    return prepare(survey, SETTINGS)


@pytest.mark.parametrize("name", FOREIGN_RIGS)
def test_pings_bands_and_window_are_found(name):
    changes, alignment = FOREIGN_RIGS[name]
    rig = ForeignRig(**changes)
    survey, times = foreign_survey(rig)
    prepared = prepare(survey, SETTINGS)
    assert faults(rig, prepared, times) == []
    assert {trigger.alignment for trigger in prepared.recipe.triggers} == {alignment}
    assert all(bool(channel.band.sweep_rate) == bool(rig.sweep) for channel in prepared.recipe.channels)


@pytest.mark.parametrize("name", RIGS)
def test_every_ping_of_the_simulated_rigs_is_found(name):
    rig = RIGS[name]
    curves = prepare(simulate_survey(footprints=4, pings=3, rig=rig), SETTINGS).curves
    assert curves.channels == tuple(f"{carrier / 1000:g} kHz" for carrier in rig.carriers)
    assert len(curves.values) == 36 * len(rig.carriers)


@pytest.mark.parametrize("scale", [1e-6, 32768])
def test_units_change_nothing_but_the_scale(survey, prepared, scale):
    scaled = prepare(each_changed(survey, lambda samples: samples * scale), SETTINGS)
    assert np.allclose(scaled.curves.x, prepared.curves.x)
    assert np.allclose(scaled.curves.values / scale, prepared.curves.values, atol=1e-4)


def test_labels_and_threads_change_nothing(survey, prepared):
    unlabelled = replace(survey, footprints=tuple(replace(one, label=None) for one in survey.footprints))
    assert np.array_equal(
        prepare(unlabelled, SETTINGS.changed(threads=3)).curves.values, prepared.curves.values
    )


@pytest.mark.parametrize(
    "change",
    [
        pytest.param(lambda samples: samples + 0.3, id="an offset"),
        pytest.param(lambda samples: np.pad(samples, ((900_000, 0), (0, 0))), id="leading silence"),
        pytest.param(lambda samples: np.hstack([samples, 0 * samples]), id="a silent track"),
    ],
)
def test_harmless_changes_give_the_same_echoes(survey, prepared, change):
    changed = prepare(each_changed(survey, change), SETTINGS).curves
    assert changed.channels == prepared.curves.channels
    resampled = [np.interp(prepared.curves.x, changed.x, row) for row in changed.values]
    assert np.std(resampled - prepared.curves.values) < 0.05 * prepared.curves.values.std()


def test_recordings_that_begin_in_mid_echo_lose_only_that_ping():
    rig = ForeignRig(gap=(14, 14), lead=(0, 0), direct=0.7)
    survey, _ = foreign_survey(rig)
    cut = each_changed(survey, lambda samples: samples[600:], only=range(0, 12, 2))
    prepared = prepare(cut, SETTINGS)
    beats = (prepared.origins["seconds"] + 0.003 * (prepared.curves.footprint % 2 == 0)) / 0.014
    assert np.abs(beats - np.rint(beats)).max() < 0.02
    assert len(beats) == 2 * (6 * 4 + 6 * 5)


def test_mixed_sample_rates_share_one_grid(survey):
    faster = simulate_survey(footprints=4, pings=4, rig=replace(RIGS["paper"], sample_rate=250_000))
    mixed = replace(survey, footprints=survey.footprints[:6] + faster.footprints[6:])
    prepared = prepare(mixed, SETTINGS)
    assert (prepared.curves.channels, len(prepared.curves.values)) == (("25 kHz", "40 kHz"), 96)
    assert prepared.recipe.sample_rate is None


@pytest.mark.parametrize("layout", ["continuous", "files"])
def test_a_file_for_each_band(layout):
    low, high = (
        foreign_survey(ForeignRig(carriers=(carrier,), shape="abrupt", layout=layout), seed=seed)[0]
        for seed, carrier in enumerate((25e3, 40e3))
    )
    pairs = zip(low.footprints, high.footprints, strict=True)
    footprints = tuple(replace(one, recordings=one.recordings + other.recordings) for one, other in pairs)
    prepared = prepare(replace(low, footprints=footprints), SETTINGS)
    assert prepared.curves.channels == ("25 kHz", "40 kHz")
    assert np.bincount(prepared.curves.channel).tolist() == [60, 60] and prepared.flags == ()


def test_birdsong_is_not_a_channel(survey):
    random = np.random.default_rng(0)

    def add_song(samples):
        frames = np.arange(len(samples))[:, None]
        return samples + 0.1 * np.sin(0.17 * frames) * np.exp(
            -(((frames - random.integers(3e4)) / 3000) ** 2)
        )

    assert prepare(each_changed(survey, add_song), SETTINGS).curves.channels == ("25 kHz", "40 kHz")


def test_two_microphones_are_told_apart_by_track(survey):
    stereo = prepare(each_changed(survey, lambda samples: np.hstack([samples, samples / 2])), SETTINGS)
    assert stereo.curves.channels == (
        "25 kHz, track 1",
        "40 kHz, track 1",
        "25 kHz, track 2",
        "40 kHz, track 2",
    )


def test_settings_overrule_what_would_be_found(survey):
    chosen = {"bands": ("34 to 50 kHz",), "window_start": 3, "window_end": 8, "align": "echo"}
    recipe = prepare(survey, SETTINGS.changed(echoes=chosen)).recipe
    assert recipe.channel_names == ("40 kHz",)
    assert (recipe.channels[0].band.low, recipe.x[0], recipe.x[-1]) == (34_000, 3, 8)
    assert recipe.triggers[0].alignment == "echo"


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"bands": ("30-20",)}, "not a band"),
        ({"bands": ("100-120",)}, "above 96 kHz"),
        ({"window_start": 5, "window_end": 4}, "must end after"),
        ({"window_start": 50}, "would run from 50 back"),
        ({"threshold": 5}, "no pings stand out"),
    ],
)
def test_impossible_settings_are_refused(survey, chosen, message):
    with pytest.raises(InputError, match=message):
        prepare(survey, SETTINGS.changed(echoes=chosen))


def test_plain_noise_is_refused(survey):
    random = np.random.default_rng(0)
    with pytest.raises(InputError, match="no sonar band"):
        prepare(each_changed(survey, lambda samples: random.normal(size=samples.shape)), SETTINGS)


def test_one_footprint_is_enough_to_look_at(survey):
    alone = replace(
        survey, footprints=(with_samples(survey.footprints[0], samples_of(survey.footprints[0])),)
    )
    prepared = prepare(alone, SETTINGS)
    assert len(prepared.curves.values) == 8 and prepared.curves.x[0] > 0.5


def test_a_stored_recipe_gives_the_same_curves(survey, prepared, tmp_path):
    save_record(prepared.recipe, tmp_path / "recipe.h5")
    again = prepare(survey, Settings(), recipe=load_record(Recipe, tmp_path / "recipe.h5"))
    assert np.array_equal(again.curves.values, prepared.curves.values)


def test_preparing_can_be_cancelled(survey):
    monitor = Monitor(lambda progress: progress.done and monitor.cancel())
    with pytest.raises(Cancelled):
        prepare(survey, SETTINGS, monitor)


@pytest.mark.filterwarnings("error")
@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(
    tables=strategies.lists(
        arrays(
            np.float32,
            strategies.tuples(strategies.integers(1, 3), strategies.sampled_from([1, 2, 7, 60, 700])),
            elements=strategies.floats(-1e4, 1e4, width=32) | strategies.just(np.nan),
        ),
        min_size=1,
        max_size=4,
    ),
    rate=strategies.sampled_from([None, 8e3, 2e5]),
    tone=strategies.sampled_from([0, 1e4]),
)
def test_any_numbers_give_finite_curves_or_a_message(tables, rate, tone):
    tables = [table + tone * np.sin(np.arange(table.shape[1])) for table in tables]
    try:
        curves = prepare(table_survey(tables, sample_rate=rate), SETTINGS).curves
    except InputError as error:
        assert "table" in str(error)
    else:
        assert np.array_equal(np.isfinite(curves.values), curves.observed[curves.channel])


@pytest.mark.parametrize(
    ("name", "echoes", "alignment"), [("plant_pole", 150, "pulse"), ("fra_objects", 1465, "start")]
)
def test_real_pings(shared_data, name, echoes, alignment):
    prepared = prepare(read_survey(shared_data / "sets" / f"{name}.npz", SETTINGS), SETTINGS)
    (channel,), (trigger,) = prepared.recipe.channels, prepared.recipe.triggers
    assert channel.band.centre == pytest.approx(40_000, rel=0.03)
    assert (len(prepared.curves.values), trigger.alignment) == (echoes, alignment)
    assert not {flag.kind for flag in prepared.flags} & {"no echo", "clipping"}
