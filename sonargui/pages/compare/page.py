"""Which model, which channels, which parts of the echo, and whether the settings matter."""

from PySide6.QtWidgets import QMenu, QPushButton, QTabWidget, QWidgetAction

from ...state.project import ProjectState
from ...widgets.basics import button
from ...widgets.settings_form import SettingsForm
from ...words import plain_tooltip
from ..page import Page
from .sensitivity import SensitivityTab
from .studies import ModelsTab, PartsTab

OPTIONS_WIDTH = 310


class ComparePage(Page):
    def __init__(self, state: ProjectState) -> None:
        subtitle = "Each comparison fits the recordings again, with the settings of the Fit page."
        super().__init__(state, "Compare", subtitle)
        self.studies = (ModelsTab(state), PartsTab(state), SensitivityTab(state))
        self.tabs = QTabWidget()
        for study in self.studies:
            self.tabs.setTabToolTip(self.tabs.addTab(study, study.title), plain_tooltip(study.question))
            study.changed.connect(self.invalidate)
        self.run_button = button(
            "Run all", self.run_all, icon_name="play", role="primary", tooltip="Queue all three comparisons."
        )
        self.tools.addWidget(self._options_button())
        self.tools.addWidget(self.run_button)
        self.body.addWidget(self.tabs)
        self.tabs.currentChanged.connect(self.invalidate)
        self.watch(state.results.changed, state.recordings.changed, state.settings_changed)

    def refresh(self) -> None:
        study = self.studies[self.tabs.currentIndex()]
        kept = any(one.result for one in self.studies)  # results can be read without the recordings
        if kept or self.require_recordings():
            self.show_content()
            study.refresh()
        self.banner.set_messages(study.warnings)
        self.run_button.setEnabled(any(one.can_run for one in self.studies))

    def _options_button(self) -> QPushButton:
        options = button("Options", icon_name="sliders", tooltip="How the comparisons are made.")
        self.options = SettingsForm(self.state, "inference.stretches", "inference.sample_folds")
        self.options.setContentsMargins(12, 10, 12, 10)
        self.options.setFixedWidth(OPTIONS_WIDTH)
        menu = QMenu(options)
        action = QWidgetAction(menu)
        action.setDefaultWidget(self.options)
        menu.addAction(action)
        options.setMenu(menu)
        return options

    def run_all(self) -> None:
        for study in self.studies:
            study.run()
