"""The answers about how the project's files are read, for changing one's mind."""

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QWidget

from ..state.project import ProjectState
from .basics import column, label
from .settings_form import SettingsForm


def show_reading_settings(parent: QWidget, state: ProjectState) -> None:
    dialog = QDialog(parent, windowTitle="How the files are read", minimumWidth=380)
    advice = "Most files need none of these. The recordings are read again after each change."
    form, buttons = SettingsForm(state, "reading"), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = column(label(advice, "muted", wrap=True), form, None, buttons)
    layout.setContentsMargins(18, 16, 18, 16)
    dialog.setLayout(layout)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
