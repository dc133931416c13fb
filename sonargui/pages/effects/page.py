"""What a fitted model says about the terrains."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget

from engine.progress import Monitor
from engine.settings import Settings
from engine.store.tables import write_table

from ...exports import export_report
from ...state.project import ProjectState
from ...widgets import dialogs
from ...widgets.basics import button, label
from ...widgets.setting_editors import Choice
from ...words import plain_tooltip
from ..page import Page

if TYPE_CHECKING:
    from engine.analysis.effects import Effects
    from engine.fitted import Model

    from .tab import Tab

LEVELS = (0.8, 0.9, 0.95, 0.99)
JOB = "effects"


class EffectsPage(Page):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(state, "Effects", "Where along the echo the terrains differ, and how sure that is.")
        self.effects: Effects | None = None
        self.tabs = QTabWidget()
        self._model: Model | None = None
        self._asked_for: object = None
        self._problem = ""
        self.level = Choice()
        self.level.setToolTip(plain_tooltip("How often a band holds the whole true curve."))
        self.level.activated.connect(self._choose_level)
        self.table_button = button(
            "Export table…", self.export_table, icon_name="table", tooltip="Every curve and band, as CSV."
        )
        self.report_button = button(
            "Export report…",
            lambda: export_report(self, state),
            icon_name="file-text",
            role="primary",
            tooltip="One web page with the data, checks, figures and a methods paragraph.",
        )
        self._controls = (label("Bands", "muted"), self.level, self.table_button, self.report_button)
        for control in self._controls:
            self.tools.addWidget(control)
        self.body.addWidget(self.tabs)
        self.tabs.currentChanged.connect(self.invalidate)
        self.watch(state.results.changed, state.settings_changed)

    def refresh(self) -> None:
        model = self.require_model()
        if model is not None and not hasattr(model, "classifier"):
            text = "The current model selects channels. Terrain curves need a mixed model."
            self.show_empty(
                "No curves in this model", text, "Go to Fit", self._go_to_fit, icon_name="activity"
            )
            model = None
        self._follow(model)  # type: ignore[arg-type]
        for control in self._controls:
            control.setVisible(self.effects is not None)
        if self._problem:
            self.show_empty("The effects cannot be worked out", self._problem, icon_name="warning")
        elif self._model is not None and self.effects is None:
            self.show_empty("Finding where terrains differ…", icon_name="hourglass")
        elif self._model is not None and self.effects is not None:
            self._show(self._model, self.effects)

    def tab(self, title: str) -> Tab:
        return next(tab for tab in self._all_tabs() if tab.title == title)

    def export_table(self) -> None:
        effects, state = self.effects, self.state
        name = f"{state.document.name} - effects"
        if effects and (
            path := dialogs.choose_target(self, "Export effects", name, dialogs.CSV_FILES, state.own_files)
        ):
            state.jobs.start(
                "Exporting the effects",
                lambda _: write_table(effects.table, path),
                lambda _: state.announced.emit(f"Saved {path}"),
            )

    def _follow(self, model: Model | None) -> None:
        settings = self.state.settings
        wanted = (model, settings.inference.level, settings.inference.resamples)
        if wanted != self._asked_for:
            self._asked_for, self._model, self.effects, self._problem = wanted, model, None, ""
            self.state.jobs.cancel(JOB)
            if model is not None:
                self.state.jobs.start(
                    "Finding where terrains differ",
                    lambda monitor: _study(model, settings, monitor),
                    self._arrived,
                    on_failed=self._failed,
                    key=JOB,
                )

    def _arrived(self, effects: Effects) -> None:
        self.effects = effects
        self.invalidate()

    def _failed(self, error: Exception) -> None:
        self._problem = str(error) or type(error).__name__
        self.invalidate()
        self.state.jobs.failed.emit(error)

    def _show(self, model: Model, effects: Effects) -> None:
        self.banner.set_messages((*self.banner.messages, *effects.notes))
        levels = sorted({*LEVELS, effects.level})
        self.level.offer([(f"{level * 100:g}%", level) for level in levels], effects.level)
        if not self.tabs.count():
            from .tabs import TABS

            for kind in TABS:
                self.tabs.setTabToolTip(
                    self.tabs.addTab(kind(self.state), kind.title), plain_tooltip(kind.purpose)
                )
        self._all_tabs()[self.tabs.currentIndex()].present(model, effects)

    def _all_tabs(self) -> list[Tab]:
        return [self.tabs.widget(place) for place in range(self.tabs.count())]  # type: ignore[misc]

    def _choose_level(self) -> None:
        self.state.change_settings("Change the band level", inference={"level": self.level.currentData()})


def _study(model: Model, settings: Settings, monitor: Monitor) -> Effects:
    from engine.workflows.effects import effects

    return effects(model, settings, monitor)
