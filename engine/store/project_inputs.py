"""Fingerprints of what a result was computed from. They go by content, so moving files changes none."""

import hashlib
import json
import zlib
from collections.abc import Collection, Mapping
from contextlib import suppress
from pathlib import Path

from ..progress import Monitor
from ..readers.survey import Survey
from ..settings import Settings

CHUNK_BYTES = 4 * 2**20


def recording_checksums(survey: Survey, monitor: Monitor) -> dict[str, list[int]]:
    """By footprint, one for each of its files."""
    paths = survey.files
    checksums = {path: _checksum(path, monitor) for path in paths}
    return {
        footprint.name: [checksums[recording.path] for recording in footprint.recordings]
        for footprint in survey.footprints
    }


def fingerprints(
    survey: Survey, checksums: Mapping[str, list[int]], excluded: Collection[str], settings: Settings
) -> dict[str, str]:
    """Keyed by the words that tell the user what changed."""
    used = [footprint for footprint in survey.footprints if footprint.name not in excluded]
    # Defaults are left out, so that a setting added by a later release makes nothing stale.
    preparation = settings.model_dump(mode="json", include={"reading", "echoes"}, exclude_defaults=True)
    parts = {
        "recordings": checksums,
        "labels": {footprint.name: footprint.label for footprint in survey.footprints},
        "exclusions": len(used) < len(survey.footprints) and [footprint.name for footprint in used],
        "field sheet": {footprint.name: footprint.columns for footprint in survey.footprints},
        "echo settings": preparation,
    }
    return {
        name: hashlib.sha256(json.dumps(part, sort_keys=True).encode()).hexdigest()[:16]
        for name, part in parts.items()
    }


def _checksum(path: Path, monitor: Monitor) -> int:
    checksum = 0
    with suppress(OSError), path.open("rb") as file:  # preparing names a damaged file, and goes on
        while chunk := file.read(CHUNK_BYTES):
            monitor.check()
            checksum = zlib.crc32(chunk, checksum)
    return checksum
