"""What it takes for each model to converge on the public data sets, with default settings.

python -m tests.benchmarks.samplers_public_sets
"""

import time
from itertools import product

from engine.models.mixed import sample
from engine.readers.load import read_survey
from engine.settings import Settings
from engine.workflows.prepare import prepare
from engine.workflows.training import labelled_curves
from tests.benchmarks.shared import DATA, print_table

MODELS = list(product(("gaussian", "robust"), ("default", "published")))


def cost(curves, family, preset):
    started = time.process_time()
    convergence = sample(curves, Settings().changed(model={"family": family, "preset": preset})).convergence
    verdict = "" if convergence.converged else ", not converged"
    return f"{convergence.sweeps:,} in {time.process_time() - started:.1f} s{verdict}"


def rows():
    for path in sorted((DATA / "sets").glob("*.npz")):
        curves = labelled_curves(prepare(read_survey(path, Settings()), Settings()))
        yield path.stem, *(cost(curves, *model) for model in MODELS)


if __name__ == "__main__":
    if not DATA.is_dir():
        raise SystemExit("The public data sets are absent; set SONARGUI_DATA to their folder.")
    print_table(("sweeps and CPU time", *(f"{family}, {preset}" for family, preset in MODELS)), list(rows()))
