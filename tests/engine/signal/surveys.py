"""Ways to build and spoil surveys."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from engine.readers.survey import Footprint, Rows, Survey
from engine.simulate.survey import MemoryAudio


def samples_of(footprint):
    return footprint.recordings[0].samples.copy()


def with_samples(footprint, samples, rate=None):
    audio = MemoryAudio.of(f"{footprint.name}.wav", samples, rate or footprint.recordings[0].sample_rate)
    return replace(footprint, recordings=(audio,))


def each_changed(survey, change, only=None):
    """Apply `change` to the samples of every footprint, or of those at the places in `only`."""
    footprints = [
        with_samples(one, change(samples_of(one))) if only is None or place in only else one
        for place, one in enumerate(survey.footprints)
    ]
    return replace(survey, footprints=tuple(footprints))


def table_survey(tables, **options):
    """A footprint for each array of rows, or for each dictionary of them by channel."""
    footprints = []
    for place, table in enumerate(tables):
        channels = table if isinstance(table, dict) else {"": table}
        rows = (Rows(Path("table"), np.float32(values), name, **options) for name, values in channels.items())
        footprints.append(Footprint(f"patch {place:02}", "ab"[place % 2], tuple(rows)))
    return Survey(Path("table"), tuple(footprints))


def kinds(flags):
    return {(flag.footprint, flag.kind) for flag in flags}
