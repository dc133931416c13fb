"""What an import left out, and what it had to interpret."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QHeaderView, QWidget

from engine.readers.survey import Skipped
from engine.table import Table

from ..words import counted
from .basics import Part, column, label, scrolling
from .table_view import TableView


def show_import_summary(parent: QWidget, skipped: Sequence[Skipped], notes: Sequence[str]) -> QDialog:
    parts: list[Part] = []
    if skipped:
        parts += [label(_heading(skipped), "heading"), _listing(skipped)]
    if notes:
        lines = [label(note, wrap=True) for note in notes]
        for line in lines:
            line.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        parts += [label("Notes", "heading"), scrolling(*lines, None)]
    dialog = QDialog(parent)
    buttons = QDialogButtonBox()
    buttons.addButton("Close", QDialogButtonBox.ButtonRole.RejectRole)
    buttons.rejected.connect(dialog.reject)
    layout = column(*(parts or [label("Every file and row was used.")]), buttons)
    layout.setContentsMargins(20, 18, 20, 16)
    dialog.setLayout(layout)
    dialog.setWindowTitle("Import notes")
    dialog.resize(860, 520 if skipped and notes else 340)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
    return dialog


def _heading(skipped: Sequence[Skipped]) -> str:
    failed = sum(entry.failed for entry in skipped)
    return f"{counted(len(skipped), 'item')} left out" + (
        f", of which {failed:,} could not be used" if failed else ""
    )


def _listing(skipped: Sequence[Skipped]) -> TableView:
    """Faults first, since system files need no attention."""
    rows = tuple(
        (entry.item, "Fault" if entry.failed else "Set aside", entry.reason[:1].upper() + entry.reason[1:])
        for entry in sorted(skipped, key=lambda entry: not entry.failed)
    )
    view = TableView(Table(("File or row", "Kind", "Reason"), rows))
    view.setWordWrap(True)
    if len(rows) <= 200:
        view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    view.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.Stretch)
    return view
