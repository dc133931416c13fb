"""Progress on standard error: a bar in a terminal, and a line for each stage in a log."""

import math
import sys
from datetime import timedelta
from typing import TYPE_CHECKING

from engine.progress import Progress

if TYPE_CHECKING:
    import rich.progress


class ProgressBar:
    def __init__(self) -> None:
        self._display: rich.progress.Progress | None = None
        self._stage = ""

    def show(self, progress: Progress) -> None:
        is_new, self._stage = progress.stage != self._stage, progress.stage
        if not sys.stderr.isatty():
            if is_new:
                print(f"{progress.stage}...", file=sys.stderr)
            return
        display = self._display = self._display or _started_display()
        if is_new or not display.task_ids:
            for task in display.task_ids:
                display.remove_task(task)
            display.add_task(progress.stage, total=progress.total, detail="")
        display.update(
            display.task_ids[0], completed=progress.done, total=progress.total, detail=_detail(progress)
        )

    def close(self) -> None:
        if self._display is not None:
            self._display.stop()
            self._display = None


def _started_display() -> rich.progress.Progress:
    from rich import console, progress

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.fields[detail]}", markup=False),
        console=console.Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    )
    display.start()
    return display


def _detail(progress: Progress) -> str:
    parts = []
    if progress.chains is not None and math.isfinite(progress.chains.worst_rhat):
        parts.append(f"R-hat {progress.chains.worst_rhat:.3f}, ESS {progress.chains.lowest_ess:.0f}")
    if progress.seconds_left is not None:
        parts.append(f"{timedelta(seconds=round(progress.seconds_left))} left")
    return ", ".join(parts)
