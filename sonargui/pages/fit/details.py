"""A finished run in detail: its convergence by quantity, its notes, and its settings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from engine.store.project import Result

from ...state.project import ProjectState
from ...widgets.basics import button, column, label, row
from ...widgets.table_view import TableView

if TYPE_CHECKING:
    from engine.fitted import Model


def show_details(
    parent: QWidget, state: ProjectState, result: Result, model: Model, tooltips: dict[str, str]
) -> None:
    dialog = QDialog(parent, windowTitle=result.title, minimumWidth=780)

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
    text = QPlainTextEdit("\n".join((*notes, "", result.settings.to_toml())), readOnly=True)
    same_settings = button("Use these settings", adopt)
    same_settings.setEnabled(result.settings != state.settings)
    close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    close.rejected.connect(dialog.reject)
    layout = column(
        label("Convergence", "heading"),
        table,
        label("Notes and settings", "heading"),
        text,
        row(same_settings, close),
    )
    layout.setContentsMargins(18, 16, 18, 16)
    dialog.setLayout(layout)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
