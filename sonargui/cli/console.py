"""A command's dealings with the terminal: progress, messages, Ctrl-C, the result and the exit status."""

import json
import math
import signal
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from types import TracebackType
from typing import Any

import typer

from engine.errors import Cancelled, InputError
from engine.progress import Monitor, Progress
from engine.readers.survey import Skipped
from engine.store.atomic import check_target

from .progress_bar import ProgressBar

REFUSED = 1
SOME_FILES_UNREAD = 3
INTERRUPTED = 130


class Console:
    def __init__(self, as_json: bool, output: Path | None, inputs: Iterable[Path | None]) -> None:
        self.monitor = Monitor(self._show)
        self.skipped: list[Skipped] = []
        self._warnings: dict[str, None] = {}
        self._as_json = as_json
        self._output = output
        self._inputs = [path for path in inputs if path]
        self._bar = ProgressBar()
        self._sampling = False

    def __enter__(self) -> Console:
        self._earlier_handler = signal.signal(signal.SIGINT, lambda *_: self._interrupt())
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        signal.signal(signal.SIGINT, self._earlier_handler)
        self._bar.close()
        if isinstance(error, InputError):
            self.finish(f"Error: {error}", error=str(error))
            raise typer.Exit(REFUSED) from None
        if isinstance(error, Cancelled):
            self.finish("Cancelled. Nothing was written.", error="cancelled")
            raise typer.Exit(INTERRUPTED) from None

    def check_output(self, recordings: Iterable[Path] = ()) -> None:
        """Refuse now, rather than after a long run."""
        if self._output is not None:
            check_target(self._output, [*self._inputs, *recordings])

    def say(self, *lines: str) -> None:
        for line in lines:
            print(line, file=sys.stderr)

    def warn(self, warnings: Iterable[str]) -> None:
        """Each is said once."""
        for warning in warnings:
            if warning not in self._warnings:
                self._warnings[warning] = None
                self.say(f"Warning: {warning}")

    def say_skipped(self) -> None:
        for entry in self.skipped:
            self.say(f"{'Could not use' if entry.failed else 'Left out'} {entry.item}: {entry.reason}")

    def finish_with(self, output: Path, **result: Any) -> None:
        account = {"warnings": list(self._warnings), "skipped": list(map(asdict, self.skipped))}
        self.finish(f"Wrote {output}", output=output, **result, **account)

    def finish(self, message: str, **result: Any) -> None:
        self._bar.close()
        self.say(message)
        if self._as_json:
            print(json.dumps(_plain(result)))

    def _show(self, progress: Progress) -> None:
        self._sampling = progress.chains is not None
        self._bar.show(progress)

    def _interrupt(self) -> None:
        if self._sampling and not self.monitor.stopping:
            self.monitor.stop()
            self.say("Stopping, and keeping the draws so far. Press Ctrl-C again to discard them.")
        else:
            self.monitor.cancel()
            raise Cancelled


def _plain(value: Any) -> Any:
    """The value in JSON's types, which have no NaN."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Path):
        return str(value)
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
