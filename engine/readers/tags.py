"""What recorders write into a WAV file: GUANO fields and AudioMoth's comment."""

import math
import re

AUDIOMOTH_COMMENT = re.compile(
    r"Recorded at (?P<time>\d\d:\d\d:\d\d) (?P<day>\d\d)/(?P<month>\d\d)/(?P<year>\d{4})"
    r"[^\0]{0,40}? by AudioMoth (?P<serial>\w+)(?:[^\0]{0,200}?temperature was (?P<celsius>-?\d+\.?\d*)C)?"
)


def guano_fields(chunk: bytes) -> dict[str, str]:
    lines = (line.partition(":") for line in chunk.decode(errors="replace").replace("\0", "").split("\n"))
    return {name.strip(): value.strip() for name, _, value in lines if value.strip()}


def tagged_rate(guano: dict[str, str], header_rate: int) -> float | None:
    """The true sample rate, if the tags settle it. GUANO's Samplerate already includes the expansion."""
    rate, expansion = _number(guano.get("Samplerate", "")), _number(guano.get("TE", ""))
    # An editor that resamples leaves the old Samplerate behind, but rarely at a whole multiple.
    if rate >= header_rate and abs(rate / header_rate - round(rate / header_rate)) < 0.01:
        return rate
    return header_rate * expansion if expansion >= 1 else None


def tagged_columns(guano: dict[str, str], comment: bytes) -> dict[str, str]:
    columns = _audiomoth_columns(comment.decode(errors="replace")) if comment else {}
    if device := " ".join(guano[name] for name in ("Model", "Serial") if name in guano):
        columns["device"] = device
    if re.match(r"\d{4}-\d\d-\d\d", timestamp := guano.get("Timestamp", "")):
        columns |= {"timestamp": timestamp, "day": timestamp[:10]}
    for name in ("Temperature Int", "Temperature Ext"):
        if not math.isnan(_number(guano.get(name, ""))):
            columns["temperature"] = guano[name]
    position = guano.get("Loc Position", "").replace(",", " ").split()
    if len(position) == 2:
        latitude, longitude = map(_number, position)
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude):  # 0 0 is "no fix"
            columns |= {"latitude": position[0], "longitude": position[1]}
    return columns


def _audiomoth_columns(comment: str) -> dict[str, str]:
    found = AUDIOMOTH_COMMENT.search(comment)
    if not found:
        return {}
    day = f"{found['year']}-{found['month']}-{found['day']}"
    columns = {"device": f"AudioMoth {found['serial']}", "day": day, "timestamp": f"{day}T{found['time']}"}
    return columns | ({"temperature": found["celsius"]} if found["celsius"] else {})


def _number(text: str) -> float:
    try:
        return number if math.isfinite(number := float(text)) else math.nan
    except ValueError:
        return math.nan
