"""One editor for each type of setting."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Any, Literal, get_args, get_origin

from PySide6.QtCore import Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QMenu, QWidget

from ..words import plain_caption

AUTOMATIC = "Automatic"

Commit = Callable[[Any], None]


@dataclass(frozen=True)
class Editor:
    widget: QWidget
    show: Callable[[Any], None]


class Choice(QComboBox):
    """A drop-down list that is as narrow as its layout needs, and that scrolling past does not change."""

    def __init__(self) -> None:
        super().__init__()
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(6)

    def offer(self, options: Sequence[tuple[str, Any]], chosen: Any) -> None:
        """Each option is its text and its value. Listen to `activated` for the user's choices."""
        self.clear()
        for text, value in options:
            self.addItem(text, value)
        values = [value for _, value in options]
        self.setCurrentIndex(values.index(chosen) if chosen in values else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def editor_for(annotation: Any, commit: Commit, columns: Callable[[], list[str]] | None) -> Editor:
    """`columns` lists the field sheet's, for settings that name some."""
    kinds = get_args(annotation) if isinstance(annotation, UnionType) else (annotation,)
    kind, optional = kinds[0], NoneType in kinds
    blank = [(AUTOMATIC, None)] if optional else []
    if columns is not None:
        if get_origin(kind) is tuple:
            checklist = _Checklist(columns, commit)
            return Editor(checklist, checklist.show_chosen)
        return _one_of(lambda: [*blank, *((name, name) for name in columns())], commit)
    if kind is bool and not optional:
        box = QCheckBox()
        box.clicked.connect(lambda: commit(box.isChecked()))
        return Editor(box, box.setChecked)
    if kind is bool:
        return _one_of(lambda: [*blank, ("Yes", True), ("No", False)], commit)
    if get_origin(kind) is Literal:
        return _one_of(lambda: [*blank, *((_worded(value), value) for value in get_args(kind))], commit)
    return _typed(kind, optional, commit)


def _worded(value: Any) -> str:
    text = AUTOMATIC if value == "auto" else str(value).replace("_", " ")
    return text[:1].upper() + text[1:] if text.replace(" ", "").isalpha() else text


def _one_of(options: Callable[[], list[tuple[str, Any]]], commit: Commit) -> Editor:
    choice = Choice()
    choice.activated.connect(lambda: commit(choice.currentData()))

    def show(value: Any) -> None:
        offered = options()
        absent = [] if value in (known for _, known in offered) else [(str(value), value)]
        choice.offer([*offered, *absent], value)

    return Editor(choice, show)


class _Checklist(Choice):
    """Looks like a drop-down list, and opens a menu of things to tick."""

    def __init__(self, options: Callable[[], list[str]], commit: Commit) -> None:
        super().__init__()
        self._options, self._commit = options, commit
        self._chosen: tuple[str, ...] = ()

    def show_chosen(self, chosen: tuple[str, ...]) -> None:
        self._chosen = chosen
        self.offer([(", ".join(chosen) or "None", None)], None)

    def showPopup(self) -> None:
        menu = QMenu(self)
        for name in dict.fromkeys([*self._options(), *self._chosen]):
            action = menu.addAction(plain_caption(name))
            action.setCheckable(True)
            action.setChecked(name in self._chosen)
            action.setData(name)
        if menu.isEmpty():
            menu.addAction("No columns: choose a field sheet in the File menu").setEnabled(False)
        menu.triggered.connect(
            lambda: self._commit(tuple(one.data() for one in menu.actions() if one.isChecked()))
        )
        menu.aboutToHide.connect(menu.deleteLater)
        menu.popup(self.mapToGlobal(self.rect().bottomLeft()))


def _typed(kind: Any, optional: bool, commit: Commit) -> Editor:
    line = QLineEdit(placeholderText=AUTOMATIC if optional or get_origin(kind) is tuple else "")

    def finish() -> None:
        if line.isModified():
            text = line.text().strip()
            commit(None if optional and not text else _parsed(text, kind))

    line.editingFinished.connect(finish)
    return Editor(line, lambda value: line.setText(written(value)))


def _parsed(text: str, kind: Any) -> Any:
    """Pieces of text in the setting's shape. The settings' own checks turn them into values."""
    while hasattr(kind, "__metadata__"):
        kind = kind.__origin__
    if get_origin(kind) is tuple:
        inner = get_args(kind)[0]
        separator = ";" if get_origin(inner) is tuple else "[;,]" if inner is str else r",\s|;|\s+to\s+|\s"
        pieces = (piece.strip() for piece in re.split(separator, text))
        return tuple(_parsed(piece, inner) for piece in pieces if piece)
    # "1,000" could be one or a thousand, so it is left to be refused.
    decimal_comma = kind is float and not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", text)
    return text.replace(",", ".") if decimal_comma else text


def written(value: Any) -> str:
    if isinstance(value, tuple):
        return ("; " if value and isinstance(value[0], tuple) else ", ").join(map(written, value))
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
