"""How long jobs report, and how they are stopped."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from .arrays import Floats
from .errors import Cancelled

REPORT_INTERVAL_SECONDS = 0.1


@dataclass(frozen=True)
class LiveChains:
    """A small copy of a running sampler's state, for live plots."""

    sweeps: Floats  # (draws,) the sweep that each draw comes from
    traces: dict[str, Floats]  # plain name -> (chains, draws)
    worst_rhat: float  # NaN until there are enough draws
    lowest_ess: float
    x: Floats | None = None
    mean_curves: dict[tuple[str, str], Floats] = field(default_factory=dict)  # by (terrain, channel)


@dataclass(frozen=True)
class Progress:
    stage: str
    done: float = 0
    total: float | None = None
    seconds_left: float | None = None
    chains: LiveChains | None = None


class Monitor:
    """Passes a job's progress to a listener, and the user's wishes back. Safe across threads."""

    def __init__(self, listener: Callable[[Progress], None] | None = None) -> None:
        self._listener = listener
        self._cancelled = threading.Event()
        self._stopping = threading.Event()
        self._stage = ""
        self._reported_at = 0.0

    def cancel(self) -> None:
        """Discard: the job raises Cancelled at its next report or check."""
        self._cancelled.set()

    def stop(self) -> None:
        """Stop and keep: the job returns what it has so far."""
        self._stopping.set()

    @property
    def stopping(self) -> bool:
        return self._stopping.is_set()

    @property
    def due(self) -> bool:
        """Whether a report would be passed on now, so that costly ones are built only then."""
        waited = time.monotonic() - self._reported_at
        return self._listener is not None and waited >= REPORT_INTERVAL_SECONDS

    def check(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled

    def report(self, progress: Progress) -> None:
        self.check()
        milestone = progress.stage != self._stage or progress.done == progress.total
        if self._listener is not None and (milestone or self.due):
            self._stage, self._reported_at = progress.stage, time.monotonic()
            self._listener(progress)
