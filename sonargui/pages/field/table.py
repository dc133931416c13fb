"""Predictions in the order of review. Rows can arrive while some are selected."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from engine.arrays import Ints
from engine.readers.names import natural_order

from ...state.colours import colours_beside
from ...theme import icon, theme
from ...widgets.basics import swatch
from ...widgets.table_view import LEFT, RIGHT, ROOT, Index, style_table
from ...words import plain_tooltip

if TYPE_CHECKING:
    from engine.analysis.classify.classification import Classification

UNSURE_BELOW = 0.7
COLUMNS = {
    "Footprint": "One patch of ground.",
    "Check": "Unfamiliar: like none of the terrains that the model knows. "
    f"Unsure: no terrain reaches {UNSURE_BELOW:.0%}. A fault in the recording is named instead. "
    "Sorting by this column puts the unfamiliar first, and then the least certain.",
    "Predicted": "The most probable terrain.",
    "Corrected": "The terrain that you gave it. The prediction is kept as it was.",
}
FOOTPRINT, CHECK, PREDICTED, CORRECTED = range(len(COLUMNS))
HEADER_MARGIN = 26
DOT_MARGIN = 44
WIDEST_COLUMN = 190
Role = Qt.ItemDataRole


class PredictionTable(QTableView):
    """Rows are counted as in the Classification, however they are sorted."""

    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._model = _PredictionModel(self)
        self.setModel(self._model)
        style_table(self)
        self.horizontalHeader().setSortIndicator(CHECK, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.selectionModel().selectionChanged.connect(self.selection_changed)

    @property
    def order(self) -> list[int]:
        return self._model.order.tolist()

    def show_rows(self, classification: Classification, corrections: Mapping[str, str]) -> None:
        self._model.show(classification, corrections)
        # Qt measures only the rows in view, and the first rows are not like the rest.
        longest = {
            FOOTPRINT: (max(classification.footprints, key=len, default=""),),
            PREDICTED: classification.terrains,
            CORRECTED: set(corrections.values()),
        }
        measure = self.fontMetrics().horizontalAdvance
        for column, name in enumerate((*COLUMNS, *classification.terrains)):
            margin = HEADER_MARGIN if column == FOOTPRINT else DOT_MARGIN
            cells = (measure(text) + margin for text in longest.get(column, ()))
            width = max(measure(name) + HEADER_MARGIN, self.sizeHintForColumn(column), *cells)
            self.setColumnWidth(column, min(width, WIDEST_COLUMN))

    def selected_rows(self) -> list[int]:
        selection = self.selectionModel().selection()
        spans = map(selection.at, range(selection.count()))  # far quicker than listing the cells
        places = {place for span in spans for place in range(span.top(), span.bottom() + 1)}
        return self._model.order[sorted(places)].tolist()

    def select(self, row: int) -> None:
        place = self.order.index(row)
        self.selectRow(place)
        self.scrollTo(self._model.index(place, 0))

    def select_next(self) -> None:
        self.selectRow(min(self.currentIndex().row() + 1, self._model.rowCount() - 1))


class _PredictionModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.order: Ints = np.zeros(0, np.int64)
        self._classification: Classification | None = None
        self._corrections: Mapping[str, str] = {}
        self._sorting = (CHECK, Qt.SortOrder.AscendingOrder)

    def show(self, classification: Classification, corrections: Mapping[str, str]) -> None:
        known, count = len(self.order), len(classification.footprints)
        before = self._classification
        grows = (
            before is not None
            and before.terrains == classification.terrains
            and before.footprints == classification.footprints[:known]
        )
        if not grows:
            self.beginResetModel()
        self._classification, self._corrections = classification, corrections
        self._probabilities = classification.probabilities
        colours = colours_beside(classification.terrains, corrections.values())
        self._dots = {name: swatch(colour) for name, colour in colours.items()}
        self._alert = icon("warning", theme().warning)
        if not grows:
            self.order = np.arange(count)
            self.endResetModel()
        elif count > known:
            self.beginInsertRows(ROOT, known, count - 1)
            self.order = np.append(self.order, np.arange(known, count))
            self.endInsertRows()
        self.sort(*self._sorting)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order)
        if self._classification is None:
            return
        if column == CHECK:
            ranked = self._classification.review_order
        elif len(COLUMNS) <= column < self.columnCount():
            ranked = np.argsort(self._probabilities[:, column - len(COLUMNS)], kind="stable")
        else:
            texts = [self._text(row, column) for row in range(len(self.order))]
            ranked = np.array(sorted(range(len(texts)), key=lambda row: natural_order(texts[row])), np.int64)
        ranked = ranked[::-1] if order == Qt.SortOrder.DescendingOrder else ranked
        self.layoutAboutToBeChanged.emit()
        moved_to, held = np.argsort(ranked)[self.order], self.persistentIndexList()
        self.order = ranked
        self.changePersistentIndexList(
            held, [self.index(int(moved_to[one.row()]), one.column()) for one in held]
        )
        self.layoutChanged.emit()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.order)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(COLUMNS) + len(self._classification.terrains) if self._classification else 0

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        assert self._classification is not None
        row, column = int(self.order[index.row()]), index.column()
        numeric = column >= len(COLUMNS)
        match role:
            case Role.DisplayRole:
                return self._text(row, column)
            case Role.TextAlignmentRole:
                return RIGHT if numeric else LEFT
            case Role.DecorationRole if column in (PREDICTED, CORRECTED):
                return self._dots.get(self._text(row, column))
            case Role.DecorationRole if column == CHECK and self._classification.unfamiliar[row]:
                return self._alert
            case Role.ForegroundRole if (numeric or column == PREDICTED) and self._classification.unfamiliar[
                row
            ]:
                return QColor(theme().muted)
            case Role.ToolTipRole if not numeric:
                problems = self._classification.problems[row] if column == CHECK else ()
                return plain_tooltip("\n".join(problems) or self._text(row, column))
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if (
            orientation == Qt.Orientation.Vertical
            or not self._classification
            or section >= self.columnCount()
        ):
            return None
        name = (*COLUMNS, *self._classification.terrains)[section]
        is_terrain = section >= len(COLUMNS)
        match role:
            case Role.DisplayRole:
                return name
            case Role.TextAlignmentRole:
                return RIGHT if is_terrain else LEFT
            case Role.ToolTipRole:
                return plain_tooltip(f"The probability of {name}." if is_terrain else COLUMNS[name])
        return None

    def _text(self, row: int, column: int) -> str:
        shown, probabilities = self._classification, self._probabilities[row]
        assert shown is not None
        if column == FOOTPRINT:
            return shown.footprints[row]
        if column == PREDICTED:
            return shown.terrains[probabilities.argmax()]
        if column == CHECK:
            kinds = ", ".join(fault.kind for fault in shown.faults(row))
            doubt = (
                "unfamiliar" if shown.unfamiliar[row] else "unsure" * int(probabilities.max() < UNSURE_BELOW)
            )
            return kinds or doubt
        if column == CORRECTED:
            return self._corrections.get(shown.footprints[row], "")
        return percent(probabilities[column - len(COLUMNS)])


def percent(probability: float) -> str:
    """Never rounded up to a certainty."""
    return ">99%" if probability >= 0.995 else "<1%" if probability < 0.005 else f"{probability:.0%}"
