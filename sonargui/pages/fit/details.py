"""A finished run in detail: its convergence by quantity, its notes, and its settings."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from engine.store.project import Result

from ...state.project import ProjectState
from ...widgets.basics import button, label, row
from ...widgets.dialogs import show_panel
from ...widgets.settings_form import unusual_settings
from ...widgets.table_view import TableView

if TYPE_CHECKING:
    from engine.fitted import Model


def show_details(
    parent: QWidget, state: ProjectState, result: Result, model: Model, tooltips: dict[str, str]
) -> None:
    def adopt() -> None:
        state.document.edit("Use a run's settings", settings=result.settings)
        dialog.accept()

    table = TableView()
    table.set_table(model.fit.convergence.table, tooltips)
    table.fit_height()
    notes = (
        f"Started on {result.created.astimezone():%d %b %Y at %H:%M}.",
        *model.fit.notes,
        *model.data.notes,
    )
    unusual = unusual_settings(result.settings)
    settings = f"Default settings, except: {'; '.join(unusual)}." if unusual else "Default settings."
    text = QPlainTextEdit("\n".join((settings, *notes)), readOnly=True)
    same_settings = button("Use these settings", adopt)
    same_settings.setEnabled(result.settings != state.settings)
    parts = label("Convergence", "heading"), table, label("Notes and settings", "heading"), text
    dialog = show_panel(parent, result.title, 740, *parts, row(same_settings, None))
