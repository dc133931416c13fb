"""The sensitivity analysis: a queue of runs, each shown beside the others as it ends."""

from functools import partial
from typing import TYPE_CHECKING, Any

from engine.errors import Cancelled
from engine.settings import Settings

from ...jobs import Job
from ...plots.figure_view import FigureView
from ...state.project import ProjectState
from ...widgets.basics import scrolling
from ...widgets.setting_editors import Choice
from ...widgets.table_card import TableCard
from .stored import SENSITIVITY
from .study import Study

if TYPE_CHECKING:
    from engine.analysis.sensitivity import Case, Sensitivity
    from engine.workflows.prepare import Prepared

TOOLTIPS = {
    "GBPV": "Below 0.05, there is a difference somewhere along the echo.",
    "flagged": "How much of the echo this run flags.",
    "disagrees": "How much of the echo is flagged in this run or in the first, but not in both.",
    "posterior mean moves": "How far the model's curve lies from the first run's, as a share of its size.",
    "flag": "Whether this run lost a region that the first flags, or gained one.",
}


class SensitivityTab(Study):
    kind = SENSITIVITY
    title = "Sensitivity"
    question = "Do the findings survive other settings?"
    explanation = (
        "The model is fitted again with other grids, another wavelet, fewer levels, and weaker and stronger "
        "priors. The runs are queued, and each is shown as it ends."
    )

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self._runs: list[Job] = []
        self._so_far: Sensitivity | None = None

    def start(self, prepared: Prepared, settings: Settings) -> Job:
        from engine.workflows.compare import gather_cases, run_variant, variants

        cases: list[Case] = []
        wanted = variants(prepared, settings)

        def arrived(case: Case) -> None:
            cases.append(case)
            self._so_far = gather_cases(prepared, settings, cases)

        def gather(_: object) -> Sensitivity:
            if len(cases) < len(wanted):
                raise Cancelled
            return gather_cases(prepared, settings, cases)

        def ended(run: Job, number: int) -> None:
            self._runs.remove(run)
            if len(cases) < number and self.job:  # it failed or was discarded, and takes the rest with it
                for other in (*self._runs, self.job):
                    other.cancel()
            self.changed.emit()

        for number, variant in enumerate(wanted, 1):
            title = f"Sensitivity run {number} of {len(wanted)}"
            run = self.state.jobs.start(title, partial(run_variant, prepared, variant), arrived, queued=True)
            run.ended.connect(partial(ended, run, number))
            self._runs.append(run)
        last = self.state.results.compute(self.kind, "Sensitivity", gather, page="compare")
        last.ended.connect(self._finish)
        return last

    def running_job(self) -> Job | None:
        return self._runs[0] if self._runs else self.job

    def record(self) -> Any:
        return self._so_far or super().record()

    def build(self) -> None:
        self.view, self.effect = FigureView(self.state, panel_height=170), Choice()
        self.effect.setMinimumContentsLength(18)
        self.effect.setAccessibleName("Which effect")
        self.effect.activated.connect(self._draw_effect)
        self.view.header.insertWidget(1, self.effect)
        self.runs = TableCard(self.state, "Runs")
        self.disagreements = TableCard(self.state, "Where the flags disagree")
        self.body.addWidget(scrolling(self.view, self.runs, self.disagreements), 1)

    def draw(self, sensitivity: Sensitivity) -> None:
        self._sensitivity, self.notes = sensitivity, sensitivity.warnings
        self.summary.setText(sensitivity.summary)
        names, before = sensitivity.effects, self.effect.currentData()
        self.effect.offer([(name, name) for name in names], before if before in names else names[0])
        self._draw_effect()

    def _draw_effect(self) -> None:
        from engine.report.compare_figures import sensitivity_figure

        sensitivity, effect = self._sensitivity, self.effect.currentData()
        self.view.set_figure(sensitivity_figure(sensitivity, effect))
        self.runs.set_table(sensitivity.summary_table((effect,)), TOOLTIPS)
        self.disagreements.set_table(sensitivity.disagreement_table((effect,)), TOOLTIPS, "Nowhere.")
        for card in (self.runs, self.disagreements):
            card.view.fit_height()

    def _finish(self) -> None:
        self._so_far = None
        for run in self._runs:
            run.cancel()
