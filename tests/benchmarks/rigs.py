"""How often the signal chain, with no settings, gets everything right on random rigs."""

from collections import Counter

from engine.errors import InputError
from engine.settings import Settings
from engine.workflows.prepare import prepare
from tests.reference.foreign_rig import faults, foreign_survey, random_rig

from .shared import print_table

SEEDS = range(10_000, 10_400)  # none of them was used to develop the chain


def outcome(seed):
    rig = random_rig(seed)
    survey, times = foreign_survey(rig, seed=seed)
    try:
        found = " ".join(faults(rig, prepare(survey, Settings().changed(echoes={"points": 128})), times))
    except InputError:
        return "refused"
    for words, name in (
        ("bands", "a band too many, too few or off centre"),
        ("echoes of", "pings missed or invented"),
        ("misaligned", "pings misaligned"),
        ("cuts the echo", "the window cuts the echo"),
        ("window", "the window is wider than it need be, or holds the pulse"),
    ):
        if words in found:
            return name
    return "all correct"


if __name__ == "__main__":
    print_table(("outcome", f"rigs of {len(SEEDS)}"), Counter(map(outcome, SEEDS)).most_common())
