"""A result table that sorts, copies and exports."""

import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from engine.store.tables import cell_text, write_table
from engine.table import Cell, Table

from ..words import plain_tooltip
from . import dialogs
from .basics import swatch

Index = QModelIndex | QPersistentModelIndex
ROW_HEIGHT = 26
ROOT = QModelIndex()
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def style_table(view: QTableView) -> None:
    """The house style, for tables with models of their own too."""
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setAlternatingRowColors(True)
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    view.verticalHeader().hide()
    view.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
    header = view.horizontalHeader()
    header.setHighlightSections(False)
    header.setStretchLastSection(True)
    header.setDefaultAlignment(LEFT)
    header.setResizeContentsPrecision(50)


class TableView(QTableView):
    """Shows an engine Table. Rows are always counted as in that table, however it is sorted."""

    row_selected = Signal(int)

    def __init__(self, table: Table | None = None) -> None:
        super().__init__()
        self._model = _TableModel(self)
        self.setModel(self._model)
        style_table(self)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        # Room for the arrow widens every column, so it is made only once the user sorts.
        self.horizontalHeader().setSortIndicatorShown(False)
        self.horizontalHeader().sectionClicked.connect(self._show_order)
        self.horizontalHeader().setStretchLastSection(False)
        self.selectionModel().currentRowChanged.connect(self._announce)
        if table:
            self.set_table(table)

    @property
    def table(self) -> Table:
        return self._model.table

    def set_table(
        self,
        table: Table,
        tooltips: Mapping[str, str] | None = None,
        colours: Mapping[str, str] | None = None,
    ) -> None:
        """`tooltips` explain columns, by name. A cell whose text is in `colours` gets that dot."""
        self._model.show(table, tooltips or {}, colours or {})
        header = self.horizontalHeader()
        self._model.sort(header.sortIndicatorSection(), header.sortIndicatorOrder())
        self._fit_columns()

    def fit_height(self, most_rows: int = 12) -> None:
        rows = min(len(self.table.rows), most_rows)
        self.setFixedHeight(self.horizontalHeader().sizeHint().height() + rows * ROW_HEIGHT + 12)

    def selected_rows(self) -> list[int]:
        places = sorted(index.row() for index in self.selectionModel().selectedRows())
        return [self._model.order[place] for place in places]

    def export(self, name: str, inputs: Iterable[Path]) -> None:
        if path := dialogs.choose_target(self, "Export table", name, dialogs.CSV_FILES, inputs):
            write_table(self.table, path)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            rows = [self.table.header, *(self.table.rows[place] for place in self.selected_rows())]
            lines = ("\t".join(" ".join(cell_text(cell).split()) for cell in cells) for cells in rows)
            QGuiApplication.clipboard().setText("\n".join(lines))
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self._fit_columns()

    def _fit_columns(self) -> None:
        """Each gets what it needs, and an equal share of the rest."""
        header = self.horizontalHeader()
        header.resizeSections(QHeaderView.ResizeMode.ResizeToContents)
        shown = [place for place in range(header.count()) if not header.isSectionHidden(place)]
        spare = max(self.viewport().width() - header.length(), 0)
        for place in shown:
            header.resizeSection(place, header.sectionSize(place) + spare // len(shown))

    def _show_order(self) -> None:
        self.horizontalHeader().setSortIndicatorShown(True)
        self._fit_columns()

    def _announce(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_selected.emit(self._model.order[index.row()])


def _is_blank(cell: Cell) -> bool:
    return cell is None or (isinstance(cell, float) and math.isnan(cell))


def _shown(cell: Cell) -> str:
    if _is_blank(cell):
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int | float):
        return f"{cell:.4g}" if abs(cell) < 1e4 else f"{cell:,.0f}"
    return str(cell)


class _TableModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.show(Table((), ()), {}, {})

    def show(self, table: Table, tooltips: Mapping[str, str], colours: Mapping[str, str]) -> None:
        self.beginResetModel()
        self.table, self.order = table, list(range(len(table.rows)))
        self._tooltips = tooltips
        self._dots = {text: swatch(colour) for text, colour in colours.items()}
        self.endResetModel()

    def is_numeric(self, column: int) -> bool:
        first = next((cells[column] for cells in self.table.rows if cells[column] is not None), "")
        return not isinstance(first, str | bool)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.table.header)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        cell = self.table.rows[self.order[index.row()]][index.column()]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return _shown(cell)
            case Qt.ItemDataRole.TextAlignmentRole:
                return LEFT if isinstance(cell, str | bool) else RIGHT
            case Qt.ItemDataRole.DecorationRole if isinstance(cell, str):
                return self._dots.get(cell)
            case Qt.ItemDataRole.ToolTipRole if isinstance(cell, str):
                return plain_tooltip(cell)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation == Qt.Orientation.Vertical or section >= len(self.table.header):
            return None
        name = self.table.header[section]
        match role:
            case Qt.ItemDataRole.DisplayRole:
                return name
            case Qt.ItemDataRole.TextAlignmentRole:
                return RIGHT if self.is_numeric(section) else LEFT
            case Qt.ItemDataRole.ToolTipRole:
                return plain_tooltip(self._tooltips.get(name, ""))
        return None

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        def rank(place: int) -> tuple[int, Any]:
            cell = self.table.rows[place][column]
            return (2, 0) if _is_blank(cell) else (1, cell.casefold()) if isinstance(cell, str) else (0, cell)

        if 0 <= column < len(self.table.header):
            self.beginResetModel()
            self.order.sort(key=rank, reverse=order == Qt.SortOrder.DescendingOrder)
            self.endResetModel()
