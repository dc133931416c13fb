"""A table in a card, with its title, an export button, and a sentence for when it is empty."""

from collections.abc import Mapping

from PySide6.QtCore import Qt

from engine.table import Table

from ..state.project import ProjectState
from .basics import Card, button, label, row
from .table_view import TableView


class TableCard(Card):
    def __init__(self, state: ProjectState, title: str) -> None:
        super().__init__()
        self.view, self.empty = TableView(), label(role="muted", wrap=True)
        self.empty.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.export_button = button(
            "Export",
            lambda: self.view.export(title, state.own_files),
            icon_name="export",
            role="quiet",
            tooltip="Save this table as CSV.",
        )
        self.body.setSpacing(2)
        self.body.setContentsMargins(14, 6, 10, 8)
        self.body.addLayout(row(label(title, "heading"), None, self.export_button))
        self.body.addWidget(self.view, 1)
        self.body.addWidget(self.empty, 1)

    def set_table(
        self,
        table: Table,
        tooltips: Mapping[str, str] | None = None,
        empty: str = "",
        hidden: tuple[str, ...] = (),
    ) -> None:
        """`hidden` columns are left out of the view, and kept in the export."""
        self.view.set_table(table, tooltips)
        for place, name in enumerate(table.header):
            self.view.setColumnHidden(place, name in hidden)
        self.view.resizeColumnsToContents()
        self.empty.setText(empty)
        self.view.setVisible(bool(table.rows))
        self.empty.setVisible(not table.rows)
        self.export_button.setEnabled(bool(table.rows))
