"""What can be done to the footprints or the result selected in the tree."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QWidget

from engine.store.project import Result

from ..state.project import ProjectState
from ..widgets import dialogs
from ..words import counted


class TreeActions(QObject):
    def __init__(self, state: ProjectState, tree: QWidget) -> None:
        super().__init__(tree)
        self.result_id: str | None = None
        self._state, self._tree = state, tree
        self.label = self._action("&Label footprints…", "Ctrl+L", self._label)
        self.exclude = self._action("E&xclude footprints", "Ctrl+Shift+X", lambda: self._set_excluded(True))
        self.include = self._action("&Include footprints", "Ctrl+Shift+I", lambda: self._set_excluded(False))
        self.rename = self._action("Re&name result…", "F2", self._rename)
        self.remove = self._action("Re&move result", "", self._remove)
        self.remove.setShortcut(QKeySequence.StandardKey.Delete)
        self.remove.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        tree.addAction(self.remove)
        self.for_footprints = [self.label, self.exclude, self.include]
        self.for_results = [self.rename, self.remove]
        for signal in (state.selection_changed, state.recordings.changed, state.results.changed):
            signal.connect(self._enable)
        self._enable()

    @property
    def result(self) -> Result | None:
        return self._state.results.find(self.result_id)

    def aim_at(self, result_id: str | None) -> None:
        self.result_id = result_id
        self._enable()

    def _action(self, text: str, shortcut: str, act: Callable[[], None]) -> QAction:
        action = QAction(text, self)
        action.setShortcut(shortcut)
        action.triggered.connect(lambda: act())
        return action

    def _enable(self) -> None:
        selected, excluded = set(self._state.selection), self._state.excluded
        self.label.setEnabled(bool(selected))
        self.exclude.setEnabled(bool(selected - excluded))
        self.include.setEnabled(bool(selected & excluded))
        for action in self.for_results:
            action.setEnabled(self.result is not None)

    def _label(self) -> None:
        state = self._state
        question = (
            f"The terrain of {counted(len(state.selection), 'footprint')}. Choose one, or type a new one."
        )
        terrain = dialogs.ask_text(self._tree, "Label", question, state.recordings.terrains)
        if terrain is not None:
            state.relabel(state.selection, terrain)

    def _set_excluded(self, excluded: bool) -> None:
        self._state.set_excluded(self._state.selection, excluded)

    def _rename(self) -> None:
        if (result := self.result) and (
            title := dialogs.ask_text(self._tree, "Rename", "Name", [result.title])
        ):
            self._state.results.enter((self.result or result).model_copy(update={"title": title}))

    def _remove(self) -> None:
        if result := self.result:
            self._state.results.remove(result)
            self._state.announced.emit(f"Removed {result.title}. Undo brings it back.")
