"""The selection model's settings beside its run or its findings."""

from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QHBoxLayout, QStackedWidget, QWidget

from engine.progress import Monitor
from engine.settings import Settings
from engine.settings.selection import BY_CHANNEL, SelectionSettings
from engine.store.project import Result

from ...exports import export_model
from ...state import runs
from ...state.project import ProjectState
from ...state.results import MODEL
from ...widgets.basics import Card, button, label, row, scrolling
from ...widgets.setting_editors import Choice
from ...widgets.settings_form import EDITOR_WIDTH, SettingsForm
from ...words import plain_tooltip
from ..fit.page import PANEL_WIDTH
from ..page import Page, Placeholder
from .live import LiveRun

if TYPE_CHECKING:
    from .findings import Findings

PAGE = "selection"


class SelectionPage(Page):
    def __init__(self, state: ProjectState) -> None:
        subtitle = "Find which channels or ranges carry the terrain, allowing for devices, sites or days."
        super().__init__(state, "Channels", subtitle)
        self.export_button = button(
            "Export model…",
            lambda: export_model(self, state),
            icon_name="export",
            tooltip="Save this model as one file, which classifies new footprints on any computer.",
        )
        self.select_button = button("Select", self._start, icon_name="play", role="primary")
        self.select_button.setMinimumWidth(96)
        self.tools.addWidget(self.export_button)
        self.tools.addWidget(self.select_button)
        self.batch = Choice()
        self.form = SettingsForm(state, "selection", "model.covariates", "seed", without=("selection.batch",))
        panel = scrolling(Card("Settings", self._batch_row(), self.form), None)
        panel.setFixedWidth(PANEL_WIDTH)
        self.waiting, self.live = Placeholder(), LiveRun(state)
        self.findings: Findings | None = None
        self._views = QStackedWidget()
        self._views.addWidget(self.waiting)
        self._views.addWidget(self.live)
        self.body.addLayout(row(panel, self._views, spacing=10))
        self.watch(
            state.recordings.changed, state.results.changed, state.settings_changed, state.jobs.changed
        )

    def refresh(self) -> None:
        state, results = self.state, self.state.results
        ours = [result for result in results.all(MODEL) if result.page == PAGE]
        jobs = [job for result in ours if (job := results.running.get(result.id)) and not job.cancelled]
        current = results.current(MODEL)
        self.select_button.setEnabled(runs.can_fit(state))
        self.select_button.setText(
            "Add to queue" if any(job.queued for job in state.jobs.active) else "Select"
        )
        self.export_button.setEnabled(current in ours and not jobs)
        self._offer_batches()
        self.banner.set_messages(())
        if jobs:
            self.live.follow(jobs[0])
            self._show(self.live)
        elif current in ours:
            self._show_findings()
        elif self.require_recordings():
            self._invite([result for result in ours if result.status != "unfinished"])

    def _batch_row(self) -> QHBoxLayout:
        field = SelectionSettings.model_fields["batch"]
        title, purpose = str(field.title), str(field.description)
        self.batch.setFixedWidth(EDITOR_WIDTH)
        self.batch.setAccessibleName(title)
        self.batch.setToolTip(plain_tooltip(purpose))
        self.batch.activated.connect(
            lambda: self.state.change_settings(
                f"Change {title}", selection={"batch": self.batch.currentData()}
            )
        )
        return row(label(title, tooltip=purpose), None, self.batch)

    def _offer_batches(self) -> None:
        recordings, chosen = self.state.recordings, self.state.settings.selection.batch
        several = recordings.prepared is not None and len(recordings.prepared.curves.channels) > 1
        names = dict.fromkeys([*recordings.columns, *[BY_CHANNEL] * several, *filter(None, [chosen])])
        self.batch.offer([("None", None), *((name, name) for name in names)], chosen)

    def _show(self, view: QWidget) -> None:
        self._views.setCurrentWidget(view)
        self.show_content()

    def _show_findings(self) -> None:
        if (model := self.require_model()) is None:
            return
        from engine.fitted import SelectionModel  # loading the model has already paid for these imports

        from .findings import Findings

        assert isinstance(model, SelectionModel)
        if self.findings is None:
            self.findings = Findings(self.state)
            self._views.addWidget(self.findings)
        self.findings.show_model(model)
        self._show(self.findings)

    def _invite(self, earlier: list[Result]) -> None:
        if len(self.state.recordings.terrains) < 2:
            text = "Label the footprints in the project tree, or choose File ▸ Choose a field sheet."
            self.waiting.present("Selecting needs two terrains or more", text, icon_name="tag")
        else:
            text = (
                "Press Select. If you recorded with several devices, or at several sites or on several days, "
                "choose that column as the batch first, so that their differences do not pass for terrain."
            )
            action = f"Show “{earlier[-1].title}”" if earlier else ""
            self.waiting.present(
                "Which channels matter?",
                text,
                action,
                lambda: self.state.results.choose(earlier[-1]),
                "funnel",
            )
        self._show(self.waiting)

    def _start(self) -> None:
        prepared, settings = self.state.recordings.training(), self.state.settings
        title = f"Channels, by {settings.selection.batch}" if settings.selection.batch else "Channels"
        job = self.state.results.compute(
            MODEL, title, lambda monitor: _select(prepared, settings, monitor), page=PAGE
        )
        job.stoppable = True


def _select(prepared: Any, settings: Settings, monitor: Monitor) -> Any:
    import engine.report.selection_figures  # noqa: F401  here, so that showing the findings does not stall
    from engine.workflows.select import select

    return select(prepared, settings, monitor)
