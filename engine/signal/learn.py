"""Find a survey's recipe from a sample of its footprints, without looking at their labels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import InputError
from ..progress import Monitor, Progress
from ..readers.survey import Footprint, Rows, Survey
from ..settings import Settings
from ..settings.echoes import EchoSettings
from ..threads import one_blas_thread
from .channels import find_channels
from .chirps import find_sweep_rate
from .clips import Clip, excerpts, scattered
from .envelopes import pulse_levels
from .filtering import Filtered, Sample, band_pass
from .given_curves import curves_recipe
from .pings import find_pings
from .recipe import Channel, Level, Recipe, Trigger
from .rhythm import bands_come_apart, sounding_together
from .timing import Timing, find_timing

SAMPLED_FOOTPRINTS = 32
SAMPLED_VALUES = 2**23  # shared among them
MOST_VALUES_EACH = 2**21
AUDIBLE_HERTZ = 12_000
PULSE_TOLERANCE_DB = 3.0
NOISE_TOLERANCE_DB = 5.0
STAGE = "Finding the pings and bands"


def find_recipe(survey: Survey, settings: Settings, monitor: Monitor | None = None) -> Recipe:
    monitor = monitor or Monitor()
    if not survey.footprints:
        raise InputError(f"{survey.source}: there are no footprints to use.")
    if settings.echoes.curves or _holds_curves(survey):
        return curves_recipe(survey)
    with one_blas_thread():
        return _waveform_recipe(survey, settings.echoes, monitor)


def _holds_curves(survey: Survey) -> bool:
    """Whether most recordings have no sample rate."""
    recordings = [recording for footprint in survey.footprints for recording in footprint.recordings]
    return 2 * sum(isinstance(one, Rows) and one.sample_rate is None for one in recordings) > len(recordings)


def _waveform_recipe(survey: Survey, settings: EchoSettings, monitor: Monitor) -> Recipe:
    clips = _sample_clips(survey, monitor)
    channels = find_channels(survey, clips, settings, monitor)
    sample = _filtered(clips, channels, monitor)
    compressed = _with_chirps(channels, sample)
    if compressed != channels:
        channels, sample = compressed, _filtered(clips, compressed, monitor)
    bands_apart = bands_come_apart(sample)
    if bands_apart:
        sample = [[one.loudest_only() for one in footprint] for footprint in sample]

    timings = _find_timings(sample, channels, settings, monitor)
    if not timings:
        raise InputError(
            f"{survey.source}: no pings stand out from the noise. Check the bands and the threshold."
        )
    triggers = {place: timing.trigger for timing in timings for place in timing.trigger.channels}
    kept = sorted(triggers)
    rates = {clip.sample_rate for footprint in clips for clip in footprint}
    return Recipe(
        channels=tuple(_with_levels(channels[place], place, triggers[place], sample) for place in kept),
        x=np.linspace(*_window_milliseconds(survey, timings, settings), settings.points),
        x_unit="ms",
        observed=np.ones((len(kept), settings.points), bool),
        triggers=tuple(
            replace(timing.trigger, channels=tuple(map(kept.index, timing.trigger.channels)))
            for timing in timings
        ),
        bands_apart=bands_apart,
        sample_rate=float(min(rates)) if len(rates) == 1 else None,
        longest_seconds=max(clip.seconds for footprint in clips for clip in footprint),
    )


def _find_timings(
    sample: Sample, channels: Sequence[Channel], settings: EchoSettings, monitor: Monitor
) -> list[Timing]:
    timings = []
    for together in sounding_together(sample, len(channels)):
        monitor.check()
        if timing := find_timing(sample, together, settings):
            timings.append(timing)
    # Beside an ultrasonic pulse, audible sound that keeps its own time is birds or voices.
    audible = {place for place, one in enumerate(channels) if one.band and one.band.centre < AUDIBLE_HERTZ}
    ultrasonic = [timing for timing in timings if not audible.issuperset(timing.trigger.channels)]
    return ultrasonic if any(one.trigger.pulse for one in ultrasonic) and not settings.bands else timings


def _sample_clips(survey: Survey, monitor: Monitor) -> list[list[Clip]]:
    """Clips by footprint."""
    usable = [footprint for footprint in survey.footprints if _has_rates(footprint)]
    budget = min(SAMPLED_VALUES // max(min(len(usable), SAMPLED_FOOTPRINTS), 1), MOST_VALUES_EACH)
    sample: list[list[Clip]] = []
    failure = InputError(f"{survey.source}: the recordings are empty.")
    for place in scattered(len(usable)):
        monitor.report(Progress(STAGE))
        try:
            clips = excerpts(usable[place], budget)
        except InputError as error:  # it is listed when its turn comes to be prepared
            failure, clips = error, []
        if clips:
            sample.append(clips)
        if len(sample) == SAMPLED_FOOTPRINTS:
            break
    if not sample:
        raise failure
    return sample


def _has_rates(footprint: Footprint) -> bool:
    return all(recording.sample_rate for recording in footprint.recordings)


def _filtered(clips: list[list[Clip]], channels: Sequence[Channel], monitor: Monitor) -> list[list[Filtered]]:
    sample = []
    for footprint in clips:
        monitor.check()
        filtered = [band_pass(clip, dict(enumerate(channels))) for clip in footprint]
        sample.append([one for one in filtered if one.signals])
    return sample


def _with_chirps(channels: Sequence[Channel], sample: Sample) -> list[Channel]:
    compressed = []
    for place, channel in enumerate(channels):
        assert channel.band is not None
        firsts = [heard[0] for clips in sample if (heard := [one for one in clips if place in one.signals])]
        band = replace(channel.band, sweep_rate=find_sweep_rate(firsts, place, channel.band))
        compressed.append(replace(channel, band=band))
    return compressed


def _with_levels(channel: Channel, place: int, trigger: Trigger, sample: Sample) -> Channel:
    clips = [heard[0] for clips in sample if (heard := [one for one in clips if place in one.signals])]
    pulses = []
    for one in clips[:16] if trigger.pulse else ():
        pings = find_pings(one, trigger).seconds
        if trigger.pulse and len(pings):
            pulses.append(float(np.median(pulse_levels(one, place, pings, trigger.pulse))))
    noise = _level([one.noise[place] for one in clips], NOISE_TOLERANCE_DB)
    pulse = _level(pulses, PULSE_TOLERANCE_DB)
    audible = pulse is not None and (noise is None or pulse.typical > 3 * noise.typical)
    hissing = 2 * sum(one.hissing[place] for one in clips) > len(clips)
    return replace(channel, pulse=pulse if audible else None, noise=noise if hissing else None)


def _level(amplitudes: Sequence[float], least_tolerance_db: float) -> Level | None:
    decibels = 20 * np.log10([amplitude for amplitude in amplitudes if amplitude > 0])
    if not len(decibels):
        return None
    typical = np.median(decibels)
    spread = np.quantile(np.abs(decibels - typical), 0.8)
    return Level(float(10 ** (typical / 20)), float(max(least_tolerance_db, 2.5 * spread)))


def _window_milliseconds(
    survey: Survey, timings: Sequence[Timing], settings: EchoSettings
) -> tuple[float, float]:
    start, end = settings.window_start, settings.window_end
    start = 1000 * min(timing.window[0] for timing in timings) if start is None else start
    end = 1000 * max(timing.window[1] for timing in timings) if end is None else end
    if end <= start:
        raise InputError(f"{survey.source}: the echo window would run from {start:.3g} back to {end:.3g} ms.")
    return start, end
