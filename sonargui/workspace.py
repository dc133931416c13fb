"""An open project: the sidebar, and the page on show."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QFrame,
    QListWidget,
    QListWidgetItem,
    QScrollArea,
    QSizePolicy,
    QSplitter,
    QStackedWidget,
    QWidget,
)

from .pages.catalogue import PAGES, build_page
from .pages.page import Page
from .state.project import ProjectState
from .theme import icon
from .tree.project_tree import ProjectTree
from .widgets.basics import column, label
from .words import plain_tooltip

SIDEBAR_WIDTH = 240
STEP_HEIGHT = 31
SMALLEST_PAGE = QSize(820, 560)


class Workspace(QSplitter):
    page_changed = Signal()

    def __init__(self, state: ProjectState) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self.state = state
        self.page_name = ""
        self.steps = _steps()
        self.tree = ProjectTree(state)
        self._pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        heading = self._heading = label(role="overline")
        heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        heading.setContentsMargins(10, 8, 0, 0)
        sidebar = QFrame()
        sidebar.setObjectName("sidebar")
        sidebar.setMinimumWidth(180)
        layout = column(self.steps, heading, self.tree, spacing=4)
        layout.setContentsMargins(8, 12, 8, 4)
        sidebar.setLayout(layout)
        self.addWidget(sidebar)
        room = QScrollArea(widgetResizable=True)
        room.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        room.setWidget(_PageRoom(self._stack))
        self.addWidget(room)
        self.setStretchFactor(1, 1)
        self.setSizes([SIDEBAR_WIDTH, 1000])
        state.document.saved.connect(self._show_name)
        self._show_name()
        self.steps.currentRowChanged.connect(lambda place: self.show_page(list(PAGES)[place]))

    def page(self, name: str) -> Page:
        if name not in self._pages:
            self._pages[name] = build_page(name, self.state)
            self._stack.addWidget(self._pages[name])
        return self._pages[name]

    def show_page(self, name: str) -> None:
        if name != self.page_name:
            page, self.page_name = self.page(name), name
            self._stack.setCurrentWidget(page)
            self.steps.setCurrentRow(list(PAGES).index(name))
            self.page_changed.emit()

    def _show_name(self) -> None:
        path = self.state.document.path
        name = path.stem if path else "New project"
        self._heading.setText(self._heading.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 210))
        self._heading.setToolTip(plain_tooltip(str(path or "")))


class _PageRoom(QWidget):
    """On a very small screen the page scrolls. A layout here would make it scroll on every screen,
    as Qt gives wrapped text its preferred height in a scroll area."""

    def __init__(self, pages: QWidget) -> None:
        super().__init__()
        self._pages = pages
        pages.setParent(self)
        self.setMinimumSize(SMALLEST_PAGE)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._pages.resize(event.size())


def _steps() -> QListWidget:
    steps = QListWidget()
    steps.setIconSize(QSize(18, 18))
    steps.setAccessibleName("Pages")
    steps.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    steps.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    for entry in PAGES.values():
        item = QListWidgetItem(icon(entry.icon_name), f" {entry.title}", steps)
        item.setToolTip(entry.purpose)
        item.setSizeHint(QSize(0, STEP_HEIGHT))
    steps.setFixedHeight(STEP_HEIGHT * len(PAGES) + 2)
    return steps
