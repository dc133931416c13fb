"""The first screen."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QLabel, QListWidget, QListWidgetItem, QPushButton, QWidget

from resources import resource_path

from .places import recent_projects
from .theme import icon
from .widgets.basics import button, column, holder, label, row
from .widgets.progress import JobProgress
from .words import plain_tooltip

WIDTH = 780
RECENT_SHOWN = 5
ROW_HEIGHT = 30
TILE_ICON = "#1a93ad"


class Welcome(QWidget):
    recordings_requested = Signal()
    file_requested = Signal()
    example_requested = Signal()
    classify_requested = Signal()
    project_requested = Signal()
    recent_chosen = Signal(Path)

    def __init__(self) -> None:
        super().__init__()
        self.open_button = _tile(
            "folder-open",
            "Open recordings",
            "A folder of WAV files, with a subfolder for each terrain.",
            self.recordings_requested.emit,
        )
        self.example_button = _tile(
            "flask",
            "Try the example",
            "Simulated echoes of grass, rainforest floor and sand.",
            self.example_requested.emit,
        )
        self.classify_button = _tile(
            "map-pin",
            "Classify new ground",
            "You need only a model file and the new recordings.",
            self.classify_requested.emit,
        )
        others = row(
            button("Open a table or array file…", self.file_requested.emit, icon_name="table", role="quiet"),
            button("Open a project…", self.project_requested.emit, icon_name="file", role="quiet"),
            None,
            label("Or drop any of these on this window.", "muted"),
        )
        self.progress = JobProgress()
        self.recent = QListWidget()
        self.recent.setAccessibleName("Recent projects")
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.itemClicked.connect(self._choose)
        self.recent.itemActivated.connect(self._choose)
        self._recent_part = holder(column(label("RECENT PROJECTS", "overline"), self.recent, spacing=6))
        tiles = row(self.open_button, self.example_button, self.classify_button, spacing=14)
        layout = column(
            None, _masthead(), column(tiles, others), self.progress, self._recent_part, None, spacing=26
        )
        middle = holder(layout)
        middle.setFixedWidth(WIDTH)
        self.setLayout(row(None, middle, None))

    def showEvent(self, event: QShowEvent) -> None:
        self.recent.clear()
        for path in recent_projects()[:RECENT_SHOWN]:
            item = QListWidgetItem(icon("file"), f"{path.stem}   ·   {path.parent}", self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setToolTip(plain_tooltip(str(path)))
            item.setSizeHint(QSize(0, ROW_HEIGHT))
        self.recent.setFixedHeight(self.recent.count() * ROW_HEIGHT + 4)
        self._recent_part.setVisible(self.recent.count() > 0)
        super().showEvent(event)

    def _choose(self, item: QListWidgetItem) -> None:
        self.recent_chosen.emit(Path(item.data(Qt.ItemDataRole.UserRole)))


def _masthead() -> QWidget:
    logo = QLabel(pixmap=QIcon(str(resource_path("icon.svg"))).pixmap(80, 80))
    purpose = label(
        "Find where the echoes of terrains differ, and classify new ground, all offline.", "muted"
    )
    return holder(
        row(logo, column(None, label("sonargui", "hero"), purpose, None, spacing=2), None, spacing=16)
    )


def _tile(icon_name: str, title: str, text: str, on_click: Callable[[], object]) -> QPushButton:
    tile = button("", on_click, role="tile")
    tile.setAccessibleName(title)
    tile.setCursor(Qt.CursorShape.PointingHandCursor)
    picture = QLabel(pixmap=icon(icon_name, TILE_ICON).pixmap(34, 34))
    layout = column(picture, label(title, "heading"), label(text, "muted", wrap=True), None, spacing=7)
    layout.setContentsMargins(18, 18, 18, 14)
    tile.setLayout(layout)
    return tile
