"""A selection while it samples."""

import math

from PySide6.QtWidgets import QWidget

from engine.progress import Progress

from ...jobs import Job
from ...state.project import ProjectState
from ...widgets.basics import Card, Statistic, column, label, row
from ...widgets.progress import JobProgress
from ..fit.chains import ChainsView, DrawingBudget
from ..fit.run_view import ESS, RHAT


class LiveRun(QWidget):
    def __init__(self, state: ProjectState) -> None:
        super().__init__()
        self._heading, self._budget = label(role="heading"), DrawingBudget()
        self.progress, self.chains = JobProgress(), ChainsView(state)
        self.sweeps = Statistic("Sweeps", "Each chain reconsiders its predictors in every sweep.")
        self.rhat, self.ess = Statistic("Worst R-hat", RHAT), Statistic("Lowest ESS", ESS)
        numbers = row(self.sweeps, self.rhat, self.ess, spacing=10)
        layout = column(Card("", self._heading, self.progress), numbers, self.chains, spacing=10)
        layout.setStretchFactor(self.chains, 1)
        self.setLayout(layout)

    def follow(self, job: Job) -> None:
        if job is not self.progress.job:
            self._heading.setText(job.title)
            self.progress.follow(job)
            job.progressed.connect(self._show)
            self.chains.lay_out(("The traces appear after validation and warm-up",))
            for number in (self.sweeps, self.rhat, self.ess):
                number.set_value("–")

    def _show(self, progress: Progress) -> None:
        if (chains := progress.chains) is None:
            return
        self.sweeps.set_value(f"{chains.sweeps[-1]:,.0f}")
        if math.isfinite(chains.worst_rhat):
            self.rhat.set_value(f"{chains.worst_rhat:.3f}")
            self.ess.set_value(f"{chains.lowest_ess:,.0f}")
        if self.isVisible() and self._budget.spend():
            self.chains.show_live(chains)
