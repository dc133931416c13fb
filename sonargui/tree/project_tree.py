"""Recordings by terrain and footprint, then runs, models and classifications."""

from collections.abc import Iterable

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QIcon
from PySide6.QtWidgets import QHeaderView, QMenu, QTreeWidget, QTreeWidgetItem

from engine.store.project import Result

from ..state.project import ProjectState
from ..state.results import CLASSIFICATION, MODEL
from ..theme import ICON_GREY, icon
from ..widgets.basics import swatch
from ..words import counted, plain_tooltip
from .actions import TreeActions

KEY = Qt.ItemDataRole.UserRole  # a footprint's name, a terrain, or a result's id
TERRAIN, FOOTPRINT, RESULT = (QTreeWidgetItem.ItemType.UserType.value + kind for kind in range(3))
AMBER = "#c98a0b"


class ProjectTree(QTreeWidget):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(columnCount=2)
        self._state = state
        self._footprints: dict[str, QTreeWidgetItem] = {}
        self._running: list[tuple[str, bool]] = []
        self._icons = {name: icon(name) for name in ("prohibit", "cube", "map-pin", "table", "hourglass")}
        self._icons |= {name: icon(name, AMBER) for name in ("flag", "warning", "pause-circle")}
        self._strong = self.font()
        self._strong.setWeight(self._strong.Weight.DemiBold)
        self._icons[""] = swatch("transparent")  # keeps unmarked names in line
        self.edits = TreeActions(state, self)
        self.groups = {
            name: self._group(name) for name in ("Recordings", "Runs", "Models", "Classifications")
        }
        self.setAccessibleName("Project")
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        self.setIndentation(14)
        self.setSelectionMode(QTreeWidget.SelectionMode.ExtendedSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)  # recorders number their files at the end
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.itemSelectionChanged.connect(self._publish_selection)
        self.itemClicked.connect(self._open)
        self.itemActivated.connect(self._open)
        state.recordings.changed.connect(self._show_recordings)
        state.selection_changed.connect(self._show_selection)
        state.results.changed.connect(self._show_results)
        state.jobs.changed.connect(self._follow_queue)
        self._show_recordings()
        self._show_results()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        menu = QMenu(self)
        if self.edits.result:
            menu.addActions(self.edits.for_results)
        elif self._state.selection:
            menu.addActions(self.edits.for_footprints)
        menu.aboutToHide.connect(menu.deleteLater)
        if menu.actions():
            menu.popup(event.globalPos())

    def _group(self, name: str) -> QTreeWidgetItem:
        group = QTreeWidgetItem(self, [name])
        group.setFont(0, self._strong)
        group.setFlags(Qt.ItemFlag.ItemIsEnabled)
        group.setExpanded(True)
        return group

    def _show_recordings(self) -> None:
        state, group = self._state, self.groups["Recordings"]
        survey, excluded, flags = state.recordings.survey, state.excluded, state.recordings.flags
        unfolded = {item.data(0, KEY) for item in _children(group) if item.isExpanded()}
        scrolled = self.verticalScrollBar().value()
        terrains: dict[str, QTreeWidgetItem] = {}
        for terrain, colour in {**state.colours, "": ICON_GREY}.items():
            terrains[terrain] = _item(TERRAIN, terrain, terrain or "No label", swatch(colour))
        self._footprints = {}
        for footprint in survey.footprints if survey else ():
            name = footprint.name
            mark = "prohibit" if name in excluded else "flag" if name in flags else ""
            notes = (*(["Excluded"] if name in excluded else []), *flags.get(name, ()))
            item = self._footprints[name] = _item(FOOTPRINT, name, name, self._icons[mark], notes)
            if name in excluded:
                font = self.font()
                font.setStrikeOut(True)
                item.setFont(0, font)
                item.setForeground(0, QColor(ICON_GREY))
            terrains[footprint.label or ""].addChild(item)
        with QSignalBlocker(self):
            group.takeChildren()
            for terrain, item in terrains.items():
                if item.childCount():
                    group.addChild(item)
                    item.setExpanded(terrain in unfolded)
                    _set_count(item, [child.data(0, KEY) for child in _children(item)], excluded)
        _set_count(group, list(self._footprints), excluded)
        self._show_selection()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(scrolled)

    def _follow_queue(self) -> None:
        running = [(result_id, job.waiting) for result_id, job in self._state.results.running.items()]
        if running != self._running:
            self._running = running
            self._show_results()

    def _show_results(self) -> None:
        results = self._state.results
        with QSignalBlocker(self):
            for name in ("Runs", "Models", "Classifications"):
                self.groups[name].takeChildren()
            for result in results.all():
                is_model = result.kind == MODEL and result.status != "unfinished"
                group = (
                    "Models" if is_model else "Classifications" if result.kind == CLASSIFICATION else "Runs"
                )
                item = self._result_item(result)
                self.groups[group].addChild(item)
                if result.id == self.edits.result_id:
                    self.setCurrentItem(item)
        for name in ("Runs", "Models", "Classifications"):
            _set_note(self.groups[name], "" if self.groups[name].childCount() else "none")

    def _result_item(self, result: Result) -> QTreeWidgetItem:
        results = self._state.results
        mark = {MODEL: "cube", CLASSIFICATION: "map-pin"}.get(result.kind, "table")
        note, stale = "", results.staleness(result)
        notes = [f"Started {result.created.astimezone():%d %b %Y, %H:%M}", stale]
        if job := results.running.get(result.id):
            mark, note = "hourglass", "queued" if job.waiting else "running"
        elif result.status == "unfinished":
            mark, note = "pause-circle", "cut off"
            notes.append("Interrupted. See the run queue on the Fit page.")
        elif stale:
            mark, note = "warning", "stale"
        elif result.status == "unconverged":
            mark = "warning"
            notes.append("Not converged")
        if in_use := result == results.current(MODEL):
            notes.append("The model that the pages show. Click another to use that one.")
        item = _item(RESULT, result.id, result.title, self._icons[mark], notes)
        if in_use or result == results.current(CLASSIFICATION):
            item.setFont(0, self._strong)
        _set_note(item, note)
        return item

    def _selected_footprints(self) -> list[str]:
        items = self.selectedItems()
        items += [child for item in items if item.type() == TERRAIN for child in _children(item)]
        return list(dict.fromkeys(item.data(0, KEY) for item in items if item.type() == FOOTPRINT))

    def _publish_selection(self) -> None:
        results = [item.data(0, KEY) for item in self.selectedItems() if item.type() == RESULT]
        self.edits.aim_at(results[-1] if results else None)
        if not results:
            self._state.select(self._selected_footprints())

    def _show_selection(self) -> None:
        wanted = set(self._state.selection) & self._footprints.keys()
        if wanted == set(self._selected_footprints()):
            return
        selection = QItemSelection()
        for terrain in _children(self.groups["Recordings"]):
            chosen = [child for child in _children(terrain) if child.data(0, KEY) in wanted]
            for item in [terrain] if len(chosen) == terrain.childCount() > 1 else chosen:
                selection.select(self.indexFromItem(item), self.indexFromItem(item, 1))
        with QSignalBlocker(self):
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)
            if len(wanted) == 1:
                item = self._footprints[wanted.pop()]
                self.setCurrentItem(item, 0, QItemSelectionModel.SelectionFlag.NoUpdate)
                self.scrollToItem(item)
        self.edits.aim_at(None)

    def _open(self, item: QTreeWidgetItem) -> None:
        if item.type() in (TERRAIN, FOOTPRINT):
            self._state.page_requested.emit("echoes")
        elif item.type() == RESULT and (result := self._state.results.find(item.data(0, KEY))):
            self._state.open_result(result)


def _children(item: QTreeWidgetItem) -> list[QTreeWidgetItem]:
    return [child for place in range(item.childCount()) if (child := item.child(place))]


def _item(kind: int, key: str, text: str, mark: QIcon, notes: Iterable[str] = ()) -> QTreeWidgetItem:
    item = QTreeWidgetItem([text], kind)
    item.setData(0, KEY, key)
    item.setToolTip(0, plain_tooltip("\n".join(filter(None, (text, *notes)))))
    item.setIcon(0, mark)
    return item


def _set_note(item: QTreeWidgetItem, note: str) -> None:
    item.setText(1, note)
    item.setForeground(1, QColor(ICON_GREY))
    item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)


def _set_count(item: QTreeWidgetItem, footprints: list[str], excluded: frozenset[str]) -> None:
    total, left_out = len(footprints), len(excluded.intersection(footprints))
    _set_note(item, f"{total - left_out}/{total}" if left_out else str(total or "none"))
    item.setToolTip(1, f"{counted(total, 'footprint')}, {left_out or 'none'} excluded")
