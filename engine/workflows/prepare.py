"""From a survey's recordings to its echo envelopes, blind to the labels."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..errors import InputError
from ..progress import Monitor, Progress
from ..readers.survey import Footprint, Skipped, Survey
from ..settings import Settings
from ..signal.clips import sources_of
from ..signal.curves import Curves, joined
from ..signal.echoes import FootprintEchoes
from ..signal.flags import Flag
from ..signal.footprint import footprint_curves
from ..signal.learn import find_recipe
from ..signal.limits import MAX_VALUES, check_size
from ..signal.quality import summarise_flags, survey_flags
from ..signal.recipe import Recipe
from ..threads import parallel_map


@dataclass(frozen=True, eq=False)
class Prepared:
    survey: Survey
    recipe: Recipe
    curves: Curves
    flags: tuple[Flag, ...]
    skipped: tuple[Skipped, ...]  # the survey's own too, as with the notes
    notes: tuple[str, ...]
    origins: np.ndarray  # where each echo was recorded: see signal.echoes.ORIGIN


def prepare(
    survey: Survey, settings: Settings, monitor: Monitor | None = None, recipe: Recipe | None = None
) -> Prepared:
    """Footprints that cannot be read, or hold no pings, are skipped. Flagged ones are kept."""
    monitor = monitor or Monitor()
    recipe = recipe or find_recipe(survey, settings, monitor)
    parts, skipped = _all_echoes(survey, recipe, settings, monitor)
    if not parts:
        reason = f" For '{skipped[0].item}': {skipped[0].reason}" if skipped else ""
        raise InputError(f"{survey.source}: no footprint could be used.{reason}")
    curves = joined([part.curves for part in parts])
    flags = [flag for part in parts for flag in part.flags]
    flags += survey_flags(curves, tuple(flags), count_pings=not recipe.takes_curves)
    notes = (*(note for part in parts for note in part.notes), *summarise_flags(flags, curves.footprints))
    return Prepared(
        survey=survey,
        recipe=recipe,
        curves=curves,
        flags=tuple(flags),
        skipped=(*survey.skipped, *skipped),
        notes=(*survey.notes, *_unused_sources(survey, recipe), *notes),
        origins=np.concatenate([part.origins for part in parts]),
    )


def prepare_excluding(
    survey: Survey, excluded: Collection[str], settings: Settings, monitor: Monitor | None = None
) -> Prepared:
    """The excluded footprints get envelopes, to be looked at, but have no say in the recipe."""
    included = tuple(one for one in survey.footprints if one.name not in excluded)
    recipe = find_recipe(replace(survey, footprints=included or survey.footprints), settings, monitor)
    return prepare(survey, settings, monitor, recipe)


def _all_echoes(
    survey: Survey, recipe: Recipe, settings: Settings, monitor: Monitor
) -> tuple[list[FootprintEchoes], list[Skipped]]:
    def attempt(footprint: Footprint) -> FootprintEchoes | Skipped:
        try:
            echoes = footprint_curves(footprint, recipe, monitor)
        except InputError as error:
            return Skipped(footprint.name, _without_folders(str(error), footprint))
        return echoes if echoes.pinged else Skipped(footprint.name, "no pings were found in it, only noise.")

    parts, skipped, echoes = [], [], 0
    total, points = len(survey.footprints), len(recipe.x)
    for done, result in enumerate(parallel_map(attempt, survey.footprints, settings.threads), 1):
        monitor.report(Progress("Taking envelopes", done, total))
        if isinstance(result, Skipped):
            skipped.append(result)
            continue
        parts.append(result)
        echoes += len(result.origins)
        check_size(survey.source, _expected_echoes(echoes, points, done, total), points)
    return parts, skipped


def _expected_echoes(echoes: int, points: int, done: int, total: int) -> int:
    """A survey that is plainly heading past the limit is refused long before it gets there."""
    projected = echoes * total // done
    return projected if done >= 20 and projected * points > 2 * MAX_VALUES else echoes


def _unused_sources(survey: Survey, recipe: Recipe) -> Iterator[str]:
    present = {name for one in survey.footprints for part in one.recordings for name in sources_of(part)}
    used = {channel.source for channel in recipe.channels}
    for source in sorted(present - used) if present & used else ():
        yield f"No signal was found in '{source or 'track 1'}', so it is not used."


def _without_folders(message: str, footprint: Footprint) -> str:
    """Reasons travel in model files, which should not give away where the data was kept."""
    for recording in footprint.recordings:
        message = message.replace(str(recording.path), recording.path.name)
    return message
