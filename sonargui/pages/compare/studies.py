"""The comparisons that are scored on held-out footprints."""

from typing import TYPE_CHECKING

from engine.progress import Monitor
from engine.settings import Settings

from ...jobs import Job
from ...plots.figure_view import FigureView
from ...widgets.basics import row, scrolling
from ...widgets.table_card import TableCard
from .stored import DISCRIMINATION, MODEL_CHOICE
from .study import Study

if TYPE_CHECKING:
    from engine.analysis.discrimination import Discrimination
    from engine.analysis.model_choice import ModelChoice
    from engine.workflows.prepare import Prepared

TOOLTIPS = {
    "LPPL": "Log posterior predictive likelihood: how little the held-out echoes surprised the model. "
    "Higher is better.",
    "standard error": "Of the difference. One that is under two standard errors may be luck.",
    "balanced accuracy": "Accuracy when every terrain counts the same, with its 95% interval.",
}


class ModelsTab(Study):
    kind = MODEL_CHOICE
    title = "Models"
    question = "Which model suits these recordings?"
    explanation = (
        "Gaussian against robust, and default against published. Each is scored on how well it predicts "
        "footprints that it has not seen."
    )

    def start(self, prepared: Prepared, settings: Settings) -> Job:
        def work(monitor: Monitor) -> ModelChoice:
            from engine.workflows.compare import compare_models

            return compare_models(prepared, settings, monitor)

        return self.state.results.compute(self.kind, "Model choice", work, page="compare")

    def build(self) -> None:
        self.view, self.table = FigureView(self.state), TableCard(self.state, "Scores")
        self.body.addWidget(scrolling(self.view, self.table), 1)

    def draw(self, choice: ModelChoice) -> None:
        from engine.report.compare_figures import model_choice_figure

        self.notes = choice.notes
        self.summary.setText(choice.summary)
        self.view.set_figure(model_choice_figure(choice))
        self.table.set_table(choice.table, TOOLTIPS)
        self.table.view.fit_height()
        self.table.setFixedHeight(self.table.sizeHint().height())


class PartsTab(Study):
    kind = DISCRIMINATION
    title = "Ranges and channels"
    question = "Which ranges and channels tell the terrains apart?"
    explanation = (
        "The classifier is trained and tested on each stretch of the echo alone, and on each channel alone."
    )

    def start(self, prepared: Prepared, settings: Settings) -> Job:
        def work(monitor: Monitor) -> Discrimination:
            from engine.workflows.compare import compare_parts

            return compare_parts(prepared, settings, monitor)

        return self.state.results.compute(self.kind, "Ranges and channels", work, page="compare")

    def build(self) -> None:
        self.stretches, self.channels = (FigureView(self.state, panel_height=230) for _ in range(2))
        self.stretch_table, self.channel_table = (
            TableCard(self.state, "Stretches"),
            TableCard(self.state, "Channels"),
        )
        rows = [
            row(*pair, spacing=12)
            for pair in ((self.stretches, self.channels), (self.stretch_table, self.channel_table))
        ]
        for line in rows:
            line.setStretch(0, 3)
            line.setStretch(1, 2)
        self.body.addWidget(scrolling(*rows), 1)

    def draw(self, parts: Discrimination) -> None:
        from engine.report.compare_figures import channels_figure, stretches_figure

        self.notes = parts.notes
        self.summary.setText(parts.summary)
        self.stretches.set_figure(stretches_figure(parts))
        self.channels.set_figure(channels_figure(parts))
        self.stretch_table.set_table(
            parts.stretch_table, TOOLTIPS, "The curves are too short to divide.", ("accuracy",)
        )
        self.stretch_table.view.fit_height(len(parts.stretches))
        self.channel_table.set_table(parts.channel_table, TOOLTIPS, hidden=("accuracy",))
        for card in (self.channels, self.channel_table):
            card.setVisible(bool(parts.channels))
