"""Decide a survey's channels, one for each band in each track, and name them."""

from ..errors import InputError
from ..progress import Monitor
from ..readers.survey import Survey
from ..settings.echoes import EchoSettings
from .bands import find_bands, survey_spectrum
from .clips import Clip
from .limits import check_channels
from .recipe import Band, Channel, frequency_text

Carriers = list[tuple[float, Band]]  # each frequency with the band around it


def find_channels(
    survey: Survey, sample: list[list[Clip]], settings: EchoSettings, monitor: Monitor
) -> list[Channel]:
    sources = sorted({source for clips in sample for clip in clips for source in clip.tracks})
    check_channels(survey.source, len(sources))
    chosen = [((low + high) / 2, Band(low, high)) for low, high in settings.bands_hertz]
    highest = max(clip.sample_rate for clips in sample for clip in clips) / 2
    if any(centre >= highest for centre, _ in chosen):
        raise InputError(
            f"{survey.source}: a band lies above {highest / 1000:g} kHz, the most that was recorded."
        )
    carriers = {}
    for source in sources:
        monitor.check()
        found = find_bands(survey_spectrum(sample, source))
        carriers[source] = _chosen_for(found, chosen, len(sources) > 1) if chosen else found
    if not any(carriers.values()):
        raise InputError(
            f"{survey.source}: no sonar band stands out from the noise. If the signals are already "
            "envelopes, say so (--curves); otherwise set the bands."
        )
    channels = _named(carriers)
    check_channels(survey.source, len(channels))
    return channels


def _chosen_for(found: Carriers, chosen: Carriers, several_tracks: bool) -> Carriers:
    """Each is named after the carrier in it. Where tracks carry different bands, each keeps its own."""
    own = []
    for centre, band in chosen:
        if inside := [hertz for hertz, _ in found if band.low < hertz < band.high]:
            own.append((inside[0] if len(inside) == 1 else centre, band))
    if len({hertz for hertz, _ in own}) < len(own):
        return chosen
    return own if own and (several_tracks or len(own) == len(chosen)) else chosen


def _named(carriers: dict[str, Carriers]) -> list[Channel]:
    """By frequency, unless the data names its channels. The track is added only to tell two apart."""
    pairs = [(source, hertz, band) for source, bands in carriers.items() for hertz, band in bands]
    for extra_digits in range(6):
        frequencies = [frequency_text(hertz, extra_digits=extra_digits) for _, hertz, _ in pairs]
        if len({(pair[0], name) for pair, name in zip(pairs, frequencies, strict=True)}) == len(pairs):
            break
    channels = []
    for (source, _, band), frequency in zip(pairs, frequencies, strict=True):
        if source and not source.startswith("track "):
            name = source if len(carriers[source]) == 1 else f"{source}, {frequency}"
        elif len(set(frequencies)) < len(frequencies):
            name = f"{frequency}, {source or 'track 1'}"
        else:
            name = frequency
        channels.append(Channel(name, source, band))
    return channels
