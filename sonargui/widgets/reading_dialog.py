"""The answers about how the project's files are read, for changing one's mind."""

from PySide6.QtWidgets import QWidget

from ..state.project import ProjectState
from .basics import label
from .dialogs import show_panel
from .settings_form import SettingsForm


def show_reading_settings(parent: QWidget, state: ProjectState) -> None:
    advice = label(
        "Most files need none of these. Each change reads the recordings again.", "muted", wrap=True
    )
    show_panel(parent, "How the files are read", 380, advice, SettingsForm(state, "reading"), None)
