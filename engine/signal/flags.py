"""What may be wrong with a footprint. A flag never excludes it: that is the user's choice."""

from dataclasses import dataclass
from typing import Literal

FlagKind = Literal["no echo", "missing band", "changed gain", "clipping", "missed pings", "gaps", "outlier"]


@dataclass(frozen=True)
class Flag:
    footprint: str
    kind: FlagKind
    detail: str  # a plain sentence
