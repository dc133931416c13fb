"""Shows the corner of a file whose layout is open, and asks about it."""

import re
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import (
    QButtonGroup,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QRadioButton,
    QSpinBox,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from engine.errors import Question
from engine.readers.numbers import read_rate
from engine.settings import Settings
from engine.settings.reading import ReadingSettings

from ..theme import theme
from ..words import plain_caption, plain_tooltip
from .basics import Part, column, label, row
from .table_view import ROW_HEIGHT, style_table

CAPTIONS = {
    "layout": {"rows": "Each row is an echo", "columns": "Each column is an echo"},
    "echoes_are": {
        "pings": "Repeated pings of one patch of ground",
        "footprints": "Each echo is a different patch of ground",
    },
    "decimal": {"point": "A point, as in 1,234.5", "comma": "A comma, as in 1.234,5"},
    "label_column": {"none": "None of them: I will label the footprints here"},
    "folders": {
        "ignore": "Each file is a footprint",
        "footprint": "Each folder is a footprint, and its files are pings",
        "terrain/footprint": "The outer folders are terrains, and the inner ones footprints",
        "ignore/terrain": "The inner folders are terrains, and the outer ones mean nothing",
        "site/terrain": "The inner folders are terrains, and the outer ones sites",
    },
}
LISTS = ("variable", "worksheet", "label_column", "folders")  # whose previews start with a header
COUNTS = ("leading_columns", "trailing_columns")
MOST_BUTTONS = 5


def ask_about_layout(parent: QWidget, question: Question, settings: Settings) -> Settings | None:
    """The settings with the user's answer, or None if they cancel."""
    dialog = ImportDialog(parent, question)
    changes = dialog.changes() if dialog.exec() else None
    dialog.deleteLater()
    return settings.changed(**changes) if changes else None


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, question: Question) -> None:
        super().__init__(parent)
        self.setWindowTitle("Open recordings")
        self._question = question
        self.choices = QButtonGroup(self)
        self.list: QComboBox | None = None
        self.count: QSpinBox | None = None
        self.rate: QLineEdit | None = None
        self._are_envelopes: QRadioButton | None = None
        self.preview = _preview(question)
        self.buttons = QDialogButtonBox()
        self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.proceed = self.buttons.addButton("Continue", QDialogButtonBox.ButtonRole.AcceptRole)
        self.proceed.setDefault(True)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        file, text = question.file, question.text
        layout = column(
            label(Path(file).name, "heading", wrap=True, tooltip=file),
            label(text[:1].upper() + text[1:], wrap=True),
            self.preview,
            column(*self._answer_widgets(), spacing=8),
            None,
            self.buttons,
        )
        layout.setContentsMargins(20, 18, 20, 16)
        self.setLayout(layout)
        self.preview.setVisible(bool(question.preview))
        self.setMinimumWidth(520 if question.setting in LISTS or not question.preview else 880)
        self._refresh()

    def changes(self) -> dict[str, dict[str, Any]] | None:
        """For `Settings.changed`, once the question is answered."""
        answer: Any
        if self._are_envelopes and self._are_envelopes.isChecked():
            return {"echoes": {"curves": True}}
        if self.rate:
            answer = read_rate(self.rate.text())
        elif self.count:
            answer = self.count.value()
        else:
            chosen = self.list.currentIndex() if self.list else self.choices.checkedId()
            answer = self._question.choices[chosen] if chosen >= 0 else None
        return None if answer is None else {"reading": {self._question.setting: answer}}

    def _answer_widgets(self) -> list[Part]:
        """No choice is made beforehand, so that nobody accepts a guess by pressing Return."""
        name, choices = self._question.setting, self._question.choices
        title = ReadingSettings.model_fields[name].title or name
        self.choices.idToggled.connect(self._refresh)
        if name == "sample_rate":
            return self._rate_widgets(title)
        if name in COUNTS:
            self.count = QSpinBox(maximum=9999, value=int(choices[0]))
            self.count.setMinimumWidth(90)
            self.count.setAccessibleName(title)
            self.count.valueChanged.connect(self._refresh)
            return [row(label(title), self.count, label("Shaded columns are not samples.", "muted"), None)]
        captions = [CAPTIONS.get(name, {}).get(_without_outer(choice), choice) for choice in choices]
        if len(choices) <= MOST_BUTTONS:
            return [self._radio(caption) for caption in captions]
        self.list = QComboBox(placeholderText="Choose…")
        self.list.addItems(captions)
        self.list.setAccessibleName(title)
        self.list.currentIndexChanged.connect(self._refresh)
        return [row(label(title), self.list, None)]

    def _rate_widgets(self, title: str) -> list[Part]:
        are_raw = self._radio("Raw pings, sampled at")
        self._are_envelopes = self._radio("Envelopes already: use them as they are")
        self.rate = QLineEdit(placeholderText="such as 250 kHz")
        self.rate.setMaximumWidth(160)
        self.rate.setAccessibleName(title)
        self._understood = label("", "muted")
        are_raw.setChecked(True)
        self.rate.textChanged.connect(self._refresh)
        self.rate.setFocus()
        return [row(are_raw, self.rate, self._understood, None), self._are_envelopes]

    def _radio(self, caption: str) -> QRadioButton:
        radio = QRadioButton(plain_caption(caption))
        self.choices.addButton(radio, len(self.choices.buttons()))
        return radio

    def _refresh(self) -> None:
        self.proceed.setEnabled(self.changes() is not None)
        if self.rate and self._are_envelopes:
            rate = read_rate(self.rate.text())
            self.rate.setEnabled(not self._are_envelopes.isChecked())
            self._understood.setText(f"{rate:,.10g} samples a second".replace(",", " ") if rate else "")
        if self.count:
            columns, count = self.preview.columnCount(), self.count.value()
            is_leading = self._question.setting == "leading_columns"
            _shade(self.preview, range(count) if is_leading else range(columns - count, columns))


def _without_outer(choice: str) -> str:
    return "footprint" if re.fullmatch(r"(ignore/)+footprint", choice) else choice


def _preview(question: Question) -> QTableWidget:
    is_list = question.setting in LISTS
    rows = question.preview[is_list:]
    width = max(map(len, question.preview), default=0)
    table = QTableWidget(len(rows), width)
    style_table(table)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
    table.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    table.setAccessibleName("Preview")
    if is_list and question.preview:
        table.setHorizontalHeaderLabels(list(question.preview[0]))
    table.horizontalHeader().setVisible(question.setting != "trailing_columns")  # its numbers would be wrong
    table.horizontalHeader().setStretchLastSection(is_list)
    table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    for line, cells in enumerate(rows):
        for place in range(width):
            item = QTableWidgetItem(cells[place][:60] if place < len(cells) else "")
            item.setToolTip(plain_tooltip(item.text()))
            table.setItem(line, place, item)
    table.resizeColumnsToContents()
    table.setFixedHeight((min(len(rows), 8) + 1) * ROW_HEIGHT + 20)
    return table


def _shade(table: QTableWidget, columns: range) -> None:
    wash = QBrush(QColor(theme().warning_wash))
    for line in range(table.rowCount()):
        for place in range(table.columnCount()):
            if item := table.item(line, place):
                item.setBackground(wash if place in columns else QBrush())
