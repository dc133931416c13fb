"""Replay a recipe on one footprint."""

from dataclasses import replace

from ..errors import InputError
from ..progress import Monitor
from ..readers.survey import Audio, Footprint, Rows
from .clips import BLOCK_SAMPLES, excerpts, sources_of
from .echoes import FootprintEchoes
from .envelopes import waveform_echoes
from .filtering import band_pass
from .given_curves import given_echoes
from .recipe import Channel, Recipe


def footprint_curves(footprint: Footprint, recipe: Recipe, monitor: Monitor | None = None) -> FootprintEchoes:
    """Raises InputError if the footprint cannot be read, or has none of the recipe's channels."""
    if not footprint.recordings:
        raise InputError(f"{footprint.name}: it has no recordings.")
    channels = channels_in(footprint, recipe)
    if recipe.takes_curves:
        return given_echoes(footprint, recipe, channels)
    return waveform_echoes(with_rates(footprint, recipe), recipe, channels, monitor or Monitor())


def channels_in(footprint: Footprint, recipe: Recipe) -> dict[int, Channel]:
    """The recipe's channels, by place, with their sources as this footprint names them."""
    present = {source for recording in footprint.recordings for source in sources_of(recording)}
    expected = {channel.source for channel in recipe.channels}
    distinct = len({round(c.band.centre, -3) if c.band else 0 for c in recipe.channels}) == len(
        recipe.channels
    )
    if present & expected:
        lacks_track = all(isinstance(one, Audio) for one in footprint.recordings) and expected - present
        if lacks_track and distinct and not recipe.takes_curves:
            return _on_loudest_tracks(footprint, recipe)
        return dict(enumerate(recipe.channels))
    unnamed = present == {""} or expected == {""}
    # Names need not match where there is no doubt: one track, and channels that only their bands tell apart.
    if len(present) == 1 and distinct and unnamed:
        (source,) = present
        return {place: replace(channel, source=source) for place, channel in enumerate(recipe.channels)}
    raise InputError(
        f"{footprint.recordings[0].path}: the channels of '{footprint.name}' ({_listed(present)}) are not "
        f"those of the training data ({_listed(expected)})."
    )


def _on_loudest_tracks(footprint: Footprint, recipe: Recipe) -> dict[int, Channel]:
    """When a track is dropped the later ones move up, so each band is sought in all that are left."""
    channels = dict(enumerate(recipe.channels))
    peaks: dict[int, dict[str, float]] = {place: {} for place in channels}
    for clip in excerpts(footprint, BLOCK_SAMPLES)[:1]:
        for source in clip.tracks:
            moved = {place: replace(channel, source=source) for place, channel in channels.items()}
            for place, peak in band_pass(clip, moved).peaks().items():
                peaks[place][source] = peak
    return {
        place: replace(one, source=max(peaks[place], key=peaks[place].__getitem__, default=one.source))
        for place, one in channels.items()
    }


def _listed(sources: set[str]) -> str:
    return ", ".join(sorted(source or "unnamed" for source in sources))


def with_rates(footprint: Footprint, recipe: Recipe) -> Footprint:
    """Waveforms that state no sample rate are treated as the training data were."""
    recordings = list(footprint.recordings)
    for place, rows in enumerate(recordings):
        if isinstance(rows, Rows) and rows.sample_rate is None:
            if recipe.sample_rate is None or not (rows.values < 0).any():
                raise InputError(
                    f"{rows.path}: it has no sample rate, and the training data were raw pings. "
                    "Give the rate (--sample-rate), or the original recordings."
                )
            recordings[place] = replace(rows, sample_rate=recipe.sample_rate)
    return replace(footprint, recordings=tuple(recordings))
