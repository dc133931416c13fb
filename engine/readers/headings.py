"""Which columns of a table of echoes are samples, as its header shows."""

import re
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from ..arrays import Floats, Ints
from .block import is_even
from .echoes import is_axis
from .limits import FEWEST_SAMPLES
from .names import HEADINGS, bare
from .numbers import plain

# The last number in a heading. A hyphen after a letter or a digit is no minus sign.
NUMBERED = re.compile(r"(.*?)((?:(?<![^\W_])-)?\d+(?:[.,]\d+)?(?:e[+-]?\d+)?)(\D*)", re.ASCII)
UNNAMED = re.compile(r"unnamed: \d+|\.\.\.\d+")  # what pandas and R make of an empty heading
SAMPLE_WORDS = {"sample", "samples", "signal", "signals", "echo", "envelope", "waveform", "values", "data"}
STANDARD_WORDS = {spelling for spellings in HEADINGS.values() for spelling in spellings}
LONGEST_HEADING = 80


@dataclass(frozen=True)
class Heading:
    """Such as 's12' or '1100 nm': the headings of samples differ only in their number."""

    text: str
    pattern: tuple[str, str | None]
    number: float = np.nan

    @staticmethod
    def of(text: str) -> Heading:
        text = plain(text).lower()
        text = "" if UNNAMED.fullmatch(text) else text
        found = NUMBERED.fullmatch(text) if len(text) < LONGEST_HEADING else None
        if not found:
            return Heading(text, (text, None))
        return Heading(text, (found[1].lstrip("#+ "), found[3]), float(found[2].replace(",", ".")))


def sample_span(headings: list[Heading], is_numeric: list[bool]) -> tuple[range, bool]:
    """The longest run of like headings, and whether it is beyond doubt."""
    runs, start = [], 0
    for _, run in groupby(headings, lambda heading: heading.pattern):
        runs.append(range(start, start := start + len(list(run))))
    span = max(runs, key=len)
    if len(span) < FEWEST_SAMPLES:
        named = [n for n, heading in enumerate(headings) if bare(heading.text) in STANDARD_WORDS]
        words = [n for n, numeric in enumerate(is_numeric) if not numeric]
        return range(max(named + words, default=-1) + 1, len(headings)), False
    if (
        span.start
        and is_numeric[span.start - 1]
        and _titles_samples(headings[span.start - 1], headings[span.start])
    ):
        return range(span.start - 1, span.stop), True
    others = [n for n in range(len(headings)) if n not in span and is_numeric[n]]
    numbered = sum(not np.isnan(headings[n].number) for n in others)
    is_broken = any(headings[n].text and headings[n].pattern == headings[span.start].pattern for n in others)
    neighbours = [n for n in others if n in (span.start - 1, span.stop)]
    is_clear = numbered < FEWEST_SAMPLES and not any(_may_be_sample(n, span, headings) for n in neighbours)
    numbers = _numbers(headings[span.start : span.stop])
    is_ordered = (
        numbers is None or (np.diff(numbers) >= 0).all() or is_axis(numbers) or is_even(np.sort(numbers))
    )
    return span, is_clear and not is_broken and bool(is_ordered)


def _titles_samples(before: Heading, first: Heading) -> bool:
    """'samples' above the first sample, and then nothing, or 'samples.1' and so on."""
    word = bare(before.text)
    return word in SAMPLE_WORDS and (not first.text or (bare(first.pattern[0]) == word and word != "sample"))


def _may_be_sample(place: int, span: range, headings: list[Heading]) -> bool:
    step = 1 if place < span.start else -1
    heading, nearest, second = (headings[place + n * step] for n in range(3))
    if bare(heading.text) in STANDARD_WORDS:
        return False
    if not nearest.text:
        return place < span.start
    if not heading.text:
        return place > 0
    return heading.text == nearest.pattern[0].rstrip("._ ") or bool(
        np.isclose(heading.number - nearest.number, nearest.number - second.number, atol=0)
    )


def _numbers(headings: list[Heading]) -> Floats | None:
    numbers = np.array([heading.number for heading in headings])
    return numbers if np.isfinite(numbers).all() and len(numbers) > 1 else None


def sample_axis(headings: list[Heading]) -> tuple[Floats | None, Ints | None]:
    """The axis that the headings give, and the samples' order if a sort has put s10 before s2."""
    numbers, order = _numbers(headings), None
    if numbers is None:
        return None, None
    if not (np.diff(numbers) > 0).all():
        order = np.argsort(numbers, kind="stable")
        if not is_axis(numbers) and not (is_axis(numbers[order]) and is_even(numbers[order])):
            return None, None
        numbers = numbers[order]
    prefix, suffix = headings[0].pattern
    merely_counts = prefix and not suffix and numbers[0] < 100 and (np.diff(numbers) == 1).all()
    return None if merely_counts else numbers, order
