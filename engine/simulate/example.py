"""The example that new users try first."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from ..errors import InputError
from ..progress import Monitor
from ..readers.survey import Survey
from ..store.atomic import write_text
from .survey import simulate_survey, write_survey

NEW_FOOTPRINTS_PER_TERRAIN = 10
NEW_SEED_OFFSET = 2**31  # past any seed of a training survey
SITE = (47.0, 8.0)  # a made-up position, in degrees
STEP_DEGREES = 0.00005

README = """\
SIMULATED DATA

Nobody recorded these echoes. sonargui computed them from point scatterers, for a sonar that pings at
25 and 40 kHz from 0.5 m above the ground, 1 m along its beam. The positions are made up too.

train/        20 footprints each of grass, rainforest floor and sand, with 10 pings in each file
new/          30 other footprints, to classify
answers.csv   the terrain that each new footprint was simulated from
"""


def write_example(folder: str | Path, seed: int = 1, monitor: Monitor | None = None) -> None:
    folder = Path(folder)
    _refuse_to_mix(folder)
    write_text(folder / "README.txt", README)
    write_survey(simulate_survey(seed=seed), folder / "train", monitor)
    new = _along_transects(
        simulate_survey(footprints=NEW_FOOTPRINTS_PER_TERRAIN, seed=seed + NEW_SEED_OFFSET), seed
    )
    unlabelled = tuple(replace(footprint, label=None) for footprint in new.footprints)
    write_survey(replace(new, footprints=unlabelled), folder / "new", monitor)
    answers = "".join(f"{footprint.name},{footprint.label}\n" for footprint in new.footprints)
    write_text(folder / "answers.csv", "footprint,label\n" + answers)


def _refuse_to_mix(folder: Path) -> None:
    """An earlier example may be written over, and nothing else."""
    readme = folder / "README.txt"
    if readme.is_file() and readme.read_bytes().startswith(README.splitlines()[0].encode()):
        return
    for name in ("README.txt", "answers.csv", "train", "new"):
        if (folder / name).exists():
            raise InputError(f"{folder}: it already holds '{name}'. Choose another folder for the example.")


def _along_transects(survey: Survey, seed: int) -> Survey:
    """Give positions in a grid where each terrain is a strip, and names that give nothing away."""
    random = np.random.default_rng(seed)
    numbers = random.permutation(len(survey.footprints)) + 1
    footprints = []
    for place, (footprint, number) in enumerate(zip(survey.footprints, numbers, strict=True)):
        east, north = divmod(place, NEW_FOOTPRINTS_PER_TERRAIN // 2)
        latitude, longitude = SITE + STEP_DEGREES * random.normal([north, 1.5 * east], 0.15)
        position = {"latitude": f"{latitude:.7f}", "longitude": f"{longitude:.7f}"}
        footprints.append(replace(footprint, name=f"new_{number:02}", columns=position))
    return replace(survey, footprints=tuple(sorted(footprints, key=lambda footprint: footprint.name)))
