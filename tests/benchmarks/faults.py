"""How often `classify` names a recording's fault, and blames a sound one: WAV files and the command line."""

import csv
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import butter, resample_poly, sosfilt
from typer.testing import CliRunner

from engine.simulate.rigs import RIGS
from engine.simulate.survey import simulate_survey
from engine.simulate.terrains import KNOWN_TERRAINS, TERRAINS
from sonargui.cli.commands import app
from tests.reference.foreign_rig import foreign_survey, random_rig

from .shared import print_table

FOREIGN_SEEDS = range(30_000, 30_030)  # none of them was used to develop the checks
SPOILED = 3  # footprints of each rig, for each fault
SOUND = 24
NOISE, GAIN, BAND = {"no echo"}, {"changed gain", "possibly changed gain"}, {"missing band"}
# A clipped echo is a true finding on any ground: it is tested against the samples themselves.
CLIPPING = {"clipping"}


@dataclass(frozen=True)
class Source:
    record: Callable  # (footprints, pings or None for the usual, seed, terrains) -> footprints
    carriers: tuple
    sweep: float
    rate: int
    has_pulse: bool
    ceiling: float = 1.0
    steady_gain: bool = True
    new_terrains: tuple = ()


def own_source(rig):
    def record(count, pings, seed, terrains=KNOWN_TERRAINS):
        return simulate_survey(terrains, -(-count // len(terrains)), pings or 5, rig, seed).footprints[:count]

    new = tuple(name for name in TERRAINS if name not in ("grass", "rainforest", "sand"))
    return Source(record, rig.carriers, rig.sweep, round(rig.sample_rate), rig.direct > 0, new_terrains=new)


def foreign_source(number):
    rig = random_rig(number)
    unclipped = replace(rig, ceiling=np.inf, layout=rig.layout.replace("rows", "files"))

    def record(count, pings, seed):
        changed = replace(unclipped, pings=pings or rig.pings)
        return foreign_survey(changed, count, [number, seed])[0].footprints

    ceiling = min(0.03 * rig.ceiling, 1)
    return Source(
        record, rig.carriers, rig.sweep, round(rig.rate), rig.direct > 0, ceiling, not rig.gain_spread
    )


def noise(colour, random):
    def made(samples, rate):
        white = random.standard_normal(samples.shape)
        level = 10 ** random.uniform(-3.5, -1)
        if colour == "pink":
            spectrum = np.fft.rfft(white, axis=0)
            white = np.fft.irfft(
                spectrum / np.arange(1, len(spectrum) + 1)[:, None] ** 0.5, len(white), axis=0
            )
        if colour == "hum":
            turns = 2 * np.pi * 50 * np.arange(len(samples))[:, None] / rate + random.uniform(0, 6)
            return 3 * level * sum(np.sin(k * turns) / k for k in (1, 2, 3, 5, 7)) + 0 * samples
        return level * white / white.std()

    return made


def without_band(carrier, source):
    reach = max(0.2 * carrier, source.sweep)
    low, high = carrier - reach, min(carrier + reach, 0.49 * source.rate)
    stop = butter(8, (low, high), "bandstop", fs=source.rate, output="sos")
    return lambda samples, _: sosfilt(stop, samples - samples[0], axis=0)


def write(folder, footprint, source, change=None, gain=1.0, ratio=(1, 1), subtype="PCM_16"):
    folder.mkdir(parents=True)
    for place, audio in enumerate(footprint.recordings):
        samples = np.clip(gain * audio.samples, -source.ceiling, source.ceiling)
        samples = change(samples, source.rate) if change else samples
        samples = resample_poly(samples, *ratio, padtype="line").clip(-1, 1)
        soundfile.write(folder / f"{place}.wav", samples, round(source.rate * ratio[0] / ratio[1]), subtype)


def cases(source):
    """Each one's name, footprints, the problems of which one is right, and how it is written."""
    random = np.random.default_rng(1)
    sound = source.record(SOUND, None, 2)
    some = sound[:: SOUND // SPOILED]
    yield "known terrain", sound, set(), {}
    for terrain in source.new_terrains:
        yield terrain, source.record(SOUND, None, 2, [terrain]), set(), {}
    yield "one ping", source.record(SOUND // 2, 1, 3), set(), {}
    yield "200 pings", source.record(1, 200, 4), set(), {}
    yield "resampled up", some, set(), {"ratio": (4, 3)}
    if 2 / 3 * source.rate > 2.6 * max(source.carriers) + source.sweep:
        yield "resampled down", some, set(), {"ratio": (2, 3)}
    yield "24 bit", some, set(), {"subtype": "PCM_24"}
    yield "float", some, set(), {"subtype": "FLOAT"}
    for colour in ("white", "pink", "hum"):
        yield f"{colour} noise", some, NOISE, {"change": noise(colour, random)}
    yield "silence", some, NOISE, {"gain": 0}
    for decibels in (-20, -12, -6, 6, 12, 20) if source.steady_gain else ():
        name = f"gain {decibels:+} dB, {'pulse heard' if source.has_pulse else 'no pulse'}"
        yield name, some, GAIN, {"gain": 10 ** (decibels / 20)}
    several = len(source.carriers) > 1
    for carrier in source.carriers:
        name = "a band filtered out" if several else "the only band filtered out"
        yield name, some, BAND if several else BAND | NOISE, {"change": without_band(carrier, source)}
    tracks = np.arange(sound[0].recordings[0].tracks)
    for kept in (tracks != track for track in tracks if len(tracks) > 1):
        yield "a track dropped", some, BAND, {"change": lambda samples, _, kept=kept: samples[:, kept]}
        yield "a track silent", some, BAND, {"change": lambda samples, _, kept=kept: samples * kept}


def sonargui(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments), "--threads", "1"], catch_exceptions=False)


def lay_out(source, folder):
    """Fits a model and writes the new recordings. Gives each one's case, original and right problems."""
    for footprint in source.record(30, None, 1):
        write(folder / "train" / footprint.label / footprint.name, footprint, source)
    (folder / "small.toml").write_text("[echoes]\npoints = 256\n")
    sonargui("fit", folder / "train", "--settings", folder / "small.toml", "-o", folder / "model.h5")
    written = {}
    for case, footprints, right, how in cases(source):
        for footprint in footprints:
            name = f"{len(written):04}"
            write(folder / "new" / name, footprint, source, **how)
            written[name] = (case, footprint.name, right)
    return written


def outcomes(folder, written):
    """Each case, whether its problems were the right ones, and how far its probabilities moved."""
    sonargui(
        "classify", folder / "model.h5", folder / "new", "--folders", "footprint", "-o", folder / "out.csv"
    )
    with (folder / "out.csv").open(encoding="utf-8-sig") as file:
        rows = {row["footprint"]: row for row in csv.DictReader(file)}
    originals = {}
    for name, (case, original, right) in written.items():
        row = rows.get(name, {"problems": "refused"})
        kinds = {problem.partition(":")[0] for problem in row["problems"].split("; ") if problem}
        probabilities = np.array([float(cell) for column, cell in row.items() if column.startswith("p_")])
        if case == "known terrain":
            originals[original] = probabilities
        same_sound = case.startswith(("resampled", "24 bit", "float")) and name in rows
        moved = np.abs(probabilities - originals[original]).max() if same_sound else np.nan
        yield case, bool(kinds & right), bool(kinds - right - CLIPPING), moved


def summary(found, is_fault):
    if not found:
        return "", "", ""
    named, blamed, moved = np.array(found, float).T
    return (
        f"{named.sum():.0f} of {len(found)}" if is_fault else "",
        f"{blamed.sum():.0f} of {len(found)}",
        "" if np.isnan(moved).all() else f"{np.nanmax(moved):.3f}",
    )


if __name__ == "__main__":
    results, faulty = defaultdict(lambda: ([], [])), {}
    for side, sources in enumerate((map(own_source, RIGS.values()), map(foreign_source, FOREIGN_SEEDS))):
        for source in sources:
            with tempfile.TemporaryDirectory() as folder:
                written = lay_out(source, Path(folder))
                faulty |= {case: bool(right) for case, _, right in written.values()}
                for case, *outcome in outcomes(Path(folder), written):
                    results[case][side].append(outcome)
    columns = ("named", "wrongly blamed", "probabilities moved")
    print_table(
        ("recording", *(f"{side}: {name}" for side in ("own", "second") for name in columns)),
        [
            (case, *(cell for found in sides for cell in summary(found, faulty[case])))
            for case, sides in results.items()
        ],
    )
