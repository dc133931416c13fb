"""New footprints for a model whose channels are instruments, where an unseen channel is a new batch."""

from dataclasses import replace

from ...progress import Monitor
from ...readers.survey import Footprint, Rows
from ...settings.selection import BY_CHANNEL
from ...signal.echoes import FootprintEchoes
from ...signal.footprint import footprint_curves
from ...signal.recipe import Recipe
from .fit import Probit


def selection_echoes(
    fit: Probit, footprint: Footprint, recipe: Recipe, monitor: Monitor | None = None
) -> FootprintEchoes:
    """As `footprint_curves`, but where channels are instruments, any one of them will do, even a new one."""
    if fit.batch_column != BY_CHANNEL:
        return footprint_curves(footprint, recipe, monitor)
    echoes = _from_any_instrument(footprint, recipe, monitor)
    return replace(echoes, flags=tuple(flag for flag in echoes.flags if flag.kind != "missing band"))


def _from_any_instrument(footprint: Footprint, recipe: Recipe, monitor: Monitor | None) -> FootprintEchoes:
    """A footprint from one new instrument is prepared like the first known one."""
    tables = [recording for recording in footprint.recordings if isinstance(recording, Rows)]
    unseen = {rows.channel for rows in tables} - {channel.source for channel in recipe.channels}
    if len(unseen) != 1 or any(rows.channel not in unseen for rows in tables):
        return footprint_curves(footprint, recipe, monitor)
    disguised = tuple(replace(rows, channel=recipe.channels[0].source) for rows in tables)
    echoes = footprint_curves(replace(footprint, recordings=disguised), recipe, monitor)
    return replace(echoes, curves=replace(echoes.curves, channels=(*unseen, *echoes.curves.channels[1:])))
