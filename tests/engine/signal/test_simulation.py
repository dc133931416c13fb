import numpy as np
import pytest
import soundfile

from engine.errors import InputError
from engine.readers.load import read_survey
from engine.settings import Settings
from engine.simulate.example import write_example
from engine.simulate.rigs import SPEED_OF_SOUND, Rig
from engine.simulate.survey import simulate_curves, simulate_survey
from engine.simulate.terrains import equal_terrains
from engine.workflows.prepare import prepare


def footprint_levels(curves):
    """(footprints, channels)"""
    return curves.values.reshape(len(curves.footprints), len(curves.channels), -1).mean(axis=2)


def t_statistic(differences):
    return differences.mean() / differences.std(ddof=1) * len(differences) ** 0.5


def test_the_standard_survey_has_its_shape_and_repeats_with_its_seed():
    curves = simulate_curves()
    assert curves.values.shape == (1200, 1024)
    assert curves.channels == ("25 kHz", "40 kHz")
    assert curves.footprints.terrains == ("grass", "rainforest", "sand")
    assert np.array_equal(curves.values, simulate_curves().values)
    assert not np.array_equal(curves.values, simulate_curves(seed=2).values)


def test_water_echoes_from_straight_below():
    curves = simulate_curves(["still water"], footprints=10)
    peak = curves.x[curves.values.mean(axis=0).argmax()]
    assert peak == pytest.approx(2000 * Rig().height / SPEED_OF_SOUND + 0.2, abs=0.15)


def test_speckle_repeats_between_pings_but_not_between_channels():
    values = simulate_curves(["sand"], pings=2, points=128).values.reshape(20, 2, 2, -1)
    values = values / values.mean(axis=(0, 2), keepdims=True)
    middle = values[..., 20:60]
    assert np.corrcoef(middle[:, 0, 0].ravel(), middle[:, 0, 1].ravel())[0, 1] > 0.9
    assert np.corrcoef(middle[:, 0, 0].ravel(), middle[:, 1, 0].ravel())[0, 1] < 0.35


def test_equal_terrains_and_channels_are_equal_and_real_ones_are_not():
    options = {"footprints": 150, "pings": 1, "points": 64}
    null = footprint_levels(simulate_curves(equal_terrains(count=2), rig=Rig(equal_channels=True), **options))
    assert abs(t_statistic(null[:, 0] - null[:, 1])) < 3
    assert abs(t_statistic(null[:150, 0] - null[150:, 0])) < 3
    real = footprint_levels(simulate_curves(["grass", "sand"], **options))
    assert t_statistic(real[:, 0] - real[:, 1]) > 5
    assert t_statistic(real[:150, 0] - real[150:, 0]) > 5


def test_the_signal_chain_recovers_the_envelopes_that_were_simulated():
    direct = simulate_curves(footprints=4, pings=3)
    chained = prepare(simulate_survey(footprints=4, pings=3), Settings()).curves
    # The chain counts from half way up the pulse, and the simulation from the start of its drive.
    errors = [
        np.std([np.interp(direct.x - delay, chained.x, row) for row in chained.values] - direct.values)
        for delay in np.arange(0, 0.2, 0.01)
    ]
    assert min(errors) < 0.06 * direct.values.std()


def test_the_example_says_that_it_is_simulated_and_hides_its_answers(tmp_path):
    write_example(tmp_path)
    assert "SIMULATED" in (tmp_path / "README.txt").read_text()
    train, new = (read_survey(tmp_path / part, Settings()) for part in ("train", "new"))
    assert [one.label for one in train.footprints] == np.repeat(["grass", "rainforest", "sand"], 20).tolist()
    assert all(one.label is None and "latitude" in one.columns for one in new.footprints)
    answers = dict(line.split(",") for line in (tmp_path / "answers.csv").read_text().split()[1:])
    assert list(answers) == [one.name for one in new.footprints]
    assert soundfile.info(tmp_path / "new" / "new_01.wav").samplerate == 192_000
    write_example(tmp_path, seed=2)


def test_the_example_is_never_mixed_into_real_recordings(tmp_path):
    (tmp_path / "train" / "grass").mkdir(parents=True)
    with pytest.raises(InputError, match="already holds 'train'"):
        write_example(tmp_path)
    assert not list(tmp_path.rglob("*.*"))
