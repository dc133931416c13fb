"""One run: live while it samples, then with its verdict."""

import math
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from engine.progress import LiveChains, Progress
from engine.report.figure import Figure
from engine.signal.curves import Curves
from engine.store.project import Result

from ...jobs import Job
from ...plots.figure_view import FigureView
from ...state import runs
from ...state.project import ProjectState
from ...widgets.banner import Banner
from ...widgets.basics import Card, Statistic, button, column, label, row, scrolling
from ...widgets.progress import JobProgress
from ...words import plain_tooltip
from .chains import ChainsView, DrawingBudget
from .details import show_details
from .figures import finished_figures, mean_figure

if TYPE_CHECKING:
    from engine.fitted import Model

REDRAW_MILLISECONDS = 150
RHAT = "Whether the chains agree. 1 is perfect, and above 1.05 they do not."
ESS = (
    "Effective sample size: how many independent draws the chains are worth. "
    "Nearly every quantity should reach 400, and the lowest 100."
)
COLUMNS = {
    "count": "How many numbers of this kind were checked.",
    "worst R-hat": RHAT,
    "lowest bulk ESS": ESS,
    "median bulk ESS": ESS,
    "lowest tail ESS": "The effective sample size for the edges of a band.",
}
EXTEND = "Carry on sampling from where this run ended. The longer run becomes a new model."


class RunView(QWidget):
    def __init__(self, state: ProjectState) -> None:
        super().__init__()
        self._state = state
        self._result: Result | None = None
        self._model: Model | None = None
        self._budget = DrawingBudget()
        self._undrawn: LiveChains | None = None
        self._redraw = QTimer(self, interval=REDRAW_MILLISECONDS)
        self._redraw.timeout.connect(self._draw)
        self.progress = JobProgress()
        self._heading = label(role="heading")
        self._running = Card("", self._heading, self.progress)
        self._running.body.setSpacing(2)
        self._running.body.setContentsMargins(14, 8, 14, 10)
        self.verdict = Banner("good")
        self.extend_button = button("Extend", self._extend, icon_name="fast-forward")
        self.verdict.line.addWidget(self.extend_button)
        self.sweeps = Statistic("Sweeps", "Each chain revises its picture of the terrains once in a sweep.")
        self.rhat, self.ess = Statistic("Worst R-hat", RHAT), Statistic("Lowest ESS", ESS)
        self.accuracy = Statistic(
            "Held-out accuracy", "How many footprints were classified rightly by models that never saw them."
        )
        self.means, self.chains = FigureView(state, panel_height=160), ChainsView(state)
        self.details_button = button(
            "Details", self._show_details, tooltip="Convergence by quantity, and this run's settings."
        )
        self.verdict.line.addWidget(self.details_button)
        numbers = row(self.sweeps, self.rhat, self.ess, self.accuracy, spacing=10)
        whole = column(self._running, self.verdict, numbers, self.means, self.chains, spacing=10)
        whole.setStretchFactor(self.means, 3)
        whole.setStretchFactor(self.chains, 2)
        self.setLayout(column(scrolling(whole)))

    def lay_out(self, curves: Curves) -> None:
        """Plots are slow to build, so they are made before the run that fills them."""
        if self.means.figure is None:
            nothing = {("", channel): np.full(len(curves.x), np.nan) for channel in curves.channels}
            self.means.set_figure(mean_figure(curves.x, curves.x_unit, nothing, self._state.settings))
            self.chains.lay_out(curves.footprints.terrains)

    def show_running(self, result: Result, job: Job) -> None:
        self._heading.setText(result.title)
        if job is self.progress.job:
            return
        self._result, self._model, self._undrawn, self._budget = result, None, None, DrawingBudget()
        self._state.jobs.cancel("run figures")
        self.progress.follow(job)
        job.progressed.connect(self._on_progress)
        self._running.show()
        self.verdict.set_messages(())
        for number in (self.sweeps, self.rhat, self.ess, self.accuracy):
            number.set_value("–")
        self.means.blank()
        self.chains.blank()

    def show_finished(self, result: Result, model: Model) -> None:
        self._result, convergence = result, model.fit.convergence
        self.progress.follow(None)
        self._running.hide()
        tone = "good" if model.converged else "warning"
        self.verdict.set_messages([f"{result.title}: {convergence.verdict}"], tone)
        obstacle = runs.obstacle(self._state, result)
        self.extend_button.setEnabled(not obstacle)
        self.extend_button.setToolTip(plain_tooltip(obstacle or EXTEND))
        if model is not self._model:
            self._model = model
            self._show_numbers(convergence.sweeps, convergence.worst_rhat, convergence.lowest_ess)
            self.accuracy.set_value(str(model.validation.accuracy).partition(" ")[0])
            self._state.jobs.start(
                "Drawing", lambda _: finished_figures(model), self._show_figures, key="run figures"
            )

    def _show_figures(self, figures: tuple[Figure, Figure]) -> None:
        self.means.set_figure(figures[0])
        self.chains.show_finished(figures[1])

    def _on_progress(self, progress: Progress) -> None:
        if (chains := progress.chains) is not None and self.isVisible():
            self._show_numbers(int(chains.sweeps[-1]), chains.worst_rhat, chains.lowest_ess)
            self._undrawn = chains
            self._redraw.start()
            self._draw()

    def _draw(self) -> None:
        if self._undrawn is None or self._model is not None:
            self._redraw.stop()
            return
        if not self._budget.spend():
            return
        chains, self._undrawn = self._undrawn, None
        self.chains.show_live(chains)
        prepared = self._state.recordings.prepared
        if chains.x is not None and self._result and prepared:
            figure = mean_figure(chains.x, prepared.curves.x_unit, chains.mean_curves, self._result.settings)
            self.means.set_figure(figure, keep_zoom=True)

    def _show_numbers(self, sweeps: int, rhat: float, ess: float) -> None:
        self.sweeps.set_value(f"{sweeps:,}")
        self.rhat.set_value("–" if math.isnan(rhat) else f"{rhat:.3f}")
        self.ess.set_value("–" if math.isnan(ess) else f"{ess:,.0f}")

    def _extend(self) -> None:
        if self._result:
            runs.extend(self._state, self._result)

    def _show_details(self) -> None:
        if self._result and self._model:
            show_details(self, self._state, self._result, self._model, COLUMNS)
