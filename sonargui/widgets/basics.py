"""Small parts in the house style. All text given to them stays plain text."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ..theme import GAP, ICON_GREY, icon
from ..words import plain_caption, plain_tooltip

Part = QWidget | QLayout | None  # None is stretching space


def label(text: str = "", role: str = "", *, wrap: bool = False, tooltip: str = "") -> QLabel:
    """Roles: title, heading, figure, muted, overline, error."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    widget.setToolTip(plain_tooltip(tooltip))
    return widget


def button(
    text: str,
    on_click: Callable[[], object] | None = None,
    *,
    icon_name: str = "",
    role: str = "",
    tooltip: str = "",
) -> QPushButton:
    """Roles: primary (one to a page), quiet."""
    widget = QPushButton(plain_caption(text))
    widget.setProperty("role", role)
    widget.setToolTip(plain_tooltip(tooltip))
    widget.setAccessibleName(text or tooltip)
    widget.setAutoDefault(False)  # or Enter in a dialog's text box presses the first button
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    if icon_name:
        widget.setIcon(icon(icon_name, "white" if role == "primary" else ICON_GREY))
    if on_click:
        widget.clicked.connect(lambda: on_click())
    return widget


def swatch(colour: str) -> QIcon:
    """The dot that stands for a terrain."""
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(9, 9, 30, 30)
    dot = QIcon(pixmap)
    dot.addPixmap(pixmap, QIcon.Mode.Selected)  # or Qt tints it
    return dot


def row(*parts: Part, spacing: int = 8) -> QHBoxLayout:
    layout = QHBoxLayout()
    _fill(layout, parts, spacing)
    return layout


def column(*parts: Part, spacing: int = GAP) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, spacing)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(*parts: Part) -> QScrollArea:
    """The parts in a column that scrolls when the window is too short for it."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(holder(column(*parts)))
    return area


class Card(QFrame):
    """A raised panel. Add more to `body`."""

    def __init__(self, title: str = "", *parts: Part) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.body = column(*([label(title, "heading")] if title else []), *parts, spacing=8)
        self.body.setContentsMargins(14, 12, 14, 12)
        self.setLayout(self.body)


class Statistic(Card):
    """One headline number under its name."""

    def __init__(self, name: str, tooltip: str = "") -> None:
        self.value, self.note = label("–", "figure"), label("", "muted")
        super().__init__("", label(name, "muted"), self.value, self.note)
        self.body.setSpacing(1)
        self.body.setContentsMargins(14, 8, 14, 8)
        self.note.hide()
        self.setToolTip(plain_tooltip(tooltip))

    def set_value(self, value: str, note: str = "") -> None:
        self.value.setText(value)
        self.note.setText(note)
        self.note.setVisible(bool(note))


def _fill(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int) -> None:
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(spacing)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
