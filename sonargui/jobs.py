"""Work off the window's thread. This is the only QThread code."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import QObject, QThread, QTimer, Signal

from engine.errors import Cancelled
from engine.progress import Monitor, Progress
from engine.threads import STACK_BYTES

from .libraries import load_libraries

POLL_MILLISECONDS = 100

Work = Callable[[Monitor], Any]


class Job(QThread):
    """Runs `work(monitor)`. Its signals come on the window's thread, and none but `ended` follows `cancel`.

    If the work returns an iterator, the items arrive in batches through `yielded`.
    """

    progressed = Signal(object)  # Progress
    yielded = Signal(object)  # a list of items
    succeeded = Signal(object)
    failed = Signal(object)  # the exception
    ended = Signal()  # whatever the outcome

    def __init__(self, title: str, work: Work, queued: bool, parent: QObject) -> None:
        super().__init__(parent)
        self.title = title
        self.queued = queued
        self.progress: Progress | None = None
        self.started_at: float | None = None
        self.cancelled = False
        self.stoppable = False  # whether the work heeds "stop and keep"
        self._work: Work | None = work
        self._reports: deque[Progress] = deque(maxlen=1)  # a slow window skips reports, and never lags
        self._items: deque[Any] = deque()
        self._monitor = Monitor(self._reports.append)
        self._outcome: Any = None
        self.setStackSize(STACK_BYTES)

    @property
    def waiting(self) -> bool:
        return self.started_at is None

    @property
    def stopping(self) -> bool:
        return self._monitor.stopping

    def stop(self) -> None:
        """Stop and keep."""
        self._monitor.stop()

    def cancel(self) -> None:
        """Discard."""
        self.cancelled = True
        self._monitor.cancel()

    def run(self) -> None:
        assert self._work is not None
        try:
            load_libraries()
            outcome = self._work(self._monitor)
            if isinstance(outcome, Iterator):
                for item in outcome:
                    self._monitor.check()
                    self._items.append(item)
            else:
                self._outcome = outcome
        except Exception as error:
            self._outcome = error

    def deliver_progress(self) -> None:
        if self._reports and not self.cancelled:
            self.progress = self._reports.pop()
            self.progressed.emit(self.progress)
        if self._items and not self.cancelled:
            self.yielded.emit([self._items.popleft() for _ in range(len(self._items))])

    def deliver_outcome(self) -> None:
        self.deliver_progress()
        outcome, self._outcome, self._work = self._outcome, None, None
        if not self.cancelled and not isinstance(outcome, Cancelled):
            (self.failed if isinstance(outcome, Exception) else self.succeeded).emit(outcome)
        self.ended.emit()


class Jobs(QObject):
    """Queued jobs run one at a time, in order, since each uses every core. Others start at once."""

    changed = Signal()  # a job was added, began or ended
    progressed = Signal()
    failed = Signal(object)  # an exception that the job's owner does not handle

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs: list[Job] = []
        self._by_key: dict[str, Job] = {}
        self._closed = False
        self._timer = QTimer(self, interval=POLL_MILLISECONDS)
        self._timer.timeout.connect(self._poll)

    @property
    def active(self) -> list[Job]:
        return [job for job in self._jobs if not job.cancelled]

    @property
    def idle(self) -> bool:
        return not self._jobs

    def start(
        self,
        title: str,
        work: Work,
        on_done: Callable[[Any], object] | None = None,
        *,
        on_failed: Callable[[Exception], object] | None = None,
        queued: bool = False,
        key: str | None = None,
    ) -> Job:
        """The work must not touch widgets or state. A job cancels the earlier one with its `key`."""
        job = Job(title, work, queued, self)
        if on_done:
            job.succeeded.connect(on_done)
        job.failed.connect(on_failed or self.failed)
        job.finished.connect(self._poll)
        if key:
            self.cancel(key)
            self._by_key[key] = job
        if self._closed:
            job.cancel()
            return job
        self._jobs.append(job)
        self._timer.start()
        self._advance()
        return job

    def cancel(self, key: str) -> None:
        if job := self._by_key.pop(key, None):
            job.cancel()

    def close(self) -> None:
        """Cancel everything, and wait. No signal follows."""
        self._closed = True
        self._timer.stop()
        jobs, self._jobs = self._jobs, []
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.wait()

    def _poll(self) -> None:
        for job in list(self._jobs):
            if job not in self._jobs:  # a slot's dialog ran the event loop, and so this method
                continue
            if job.isFinished() or (job.waiting and job.cancelled):
                self._retire(job)
            else:
                job.deliver_progress()
        self.progressed.emit()
        if not self._jobs:
            self._timer.stop()

    def _retire(self, job: Job) -> None:
        job.wait()
        self._jobs.remove(job)
        self._by_key = {key: other for key, other in self._by_key.items() if other is not job}
        job.deliver_outcome()
        job.deleteLater()
        self._advance()

    def _advance(self) -> None:
        next_in_queue = next((job for job in self._jobs if job.queued), None)
        for job in self.active:
            if job.waiting and (not job.queued or job is next_in_queue):
                job.started_at = time.monotonic()
                job.start()
        self.changed.emit()
