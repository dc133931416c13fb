"""Step through footprints and pings, label them and exclude them, by mouse or keyboard."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QPushButton, QWidget

from ...widgets import dialogs
from ...widgets.basics import button, label, row, swatch
from ...widgets.setting_editors import Choice
from ...words import counted, plain_tooltip
from .cursor import Cursor

NAME_WIDTH = 170
NEW_TERRAIN = 0  # a choice that no terrain's name can equal


class FootprintBar(QWidget):
    def __init__(self, cursor: Cursor) -> None:
        super().__init__()
        self._cursor, self._state = cursor, cursor.state
        self.name, self.ping = label(role="heading"), label(role="muted")
        self.terrain, self.channel = Choice(), Choice()
        for choice, name, tooltip in (
            (
                self.terrain,
                "Terrain",
                "The terrain. Keys 1 to 9 choose one, 0 clears it, and L types a new one.",
            ),
            (self.channel, "Channel", "The channel on show (C)."),
        ):
            choice.setAccessibleName(name)
            choice.setToolTip(plain_tooltip(tooltip))
        self.terrain.setMinimumWidth(136)
        self.channel.setMinimumWidth(104)
        self.terrain.activated.connect(self._choose_terrain)
        self.channel.activated.connect(cursor.choose_channel)
        self.exclude = button(
            "Exclude", self._toggle_excluded, icon_name="prohibit",
            tooltip="Leave it out of fits, or take it back (X). Its files are not touched.",
        )  # fmt: skip
        footprints = row(
            _arrow("up", "Previous footprint (Up or P)", partial(cursor.step_footprint, -1)),
            _arrow("down", "Next footprint (Down or N)", partial(cursor.step_footprint, 1)),
            spacing=0,
        )
        pings = row(
            _arrow("left", "Previous ping (Left)", partial(cursor.step_ping, -1)),
            self.ping,
            _arrow("right", "Next ping (Right)", partial(cursor.step_ping, 1)),
            spacing=2,
        )
        self.setLayout(row(footprints, self.name, self.terrain, self.exclude, None, pings, self.channel))

    def bind_keys(self, viewer: QWidget) -> None:
        """Letters work from the tree too. Arrows keep their usual meaning outside the viewer."""
        cursor = self._cursor
        keys: dict[str, Callable[[], None]] = {
            "Up": partial(cursor.step_footprint, -1),
            "Down": partial(cursor.step_footprint, 1),
            "Left": partial(cursor.step_ping, -1),
            "Right": partial(cursor.step_ping, 1),
            "P": partial(cursor.step_footprint, -1),
            "N": partial(cursor.step_footprint, 1),
            "F": cursor.next_flagged,
            "C": lambda: cursor.choose_channel(cursor.channel + 1),
            "X": self._toggle_excluded,
            "L": self._type_terrain,
            **{str(number): partial(self._label_by_number, number) for number in range(10)},
        }
        for key, act in keys.items():
            shortcut = QShortcut(QKeySequence(key), viewer)
            shortcut.activated.connect(act)
            if len(key) > 1:
                shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)

    def refresh(self) -> None:
        cursor, colours = self._cursor, self._state.colours
        selected = cursor.selected
        name = cursor.name if len(selected) == 1 else counted(len(selected), "footprint")
        self.name.setText(self.name.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, NAME_WIDTH))
        self.name.setToolTip(plain_tooltip(cursor.name))
        pings = len(cursor.rows())
        self.ping.setText(f"Ping {cursor.ping + 1} of {pings}" if pings else "No pings")
        labels = {cursor.labels[one] for one in selected}
        terrains = [*((terrain, terrain) for terrain in colours), ("No label", ""), ("New…", NEW_TERRAIN)]
        self.terrain.offer(terrains, labels.pop() if len(labels) == 1 else None)
        for place, colour in enumerate(colours.values()):
            self.terrain.setItemIcon(place, swatch(colour))
        channels = cursor.prepared.curves.channels
        self.channel.offer([(name, place) for place, name in enumerate(channels)], cursor.channel)
        self.channel.setVisible(len(channels) > 1)
        self.exclude.setText("Include" if self._state.excluded.issuperset(selected) else "Exclude")

    def _toggle_excluded(self) -> None:
        selected = self._cursor.selected
        self._state.set_excluded(selected, not self._state.excluded.issuperset(selected))

    def _choose_terrain(self) -> None:
        if self.terrain.currentData() == NEW_TERRAIN:
            self._type_terrain()
        else:
            self._state.relabel(self._cursor.selected, self.terrain.currentData())

    def _label_by_number(self, number: int) -> None:
        terrains = ["", *self._state.recordings.terrains]
        if number < len(terrains):
            self._state.relabel(self._cursor.selected, terrains[number])

    def _type_terrain(self) -> None:
        selected = self._cursor.selected
        question = f"The terrain of {counted(len(selected), 'footprint')}"
        if terrain := dialogs.ask_text(self, "Label", question, ["", *self._state.recordings.terrains]):
            self._state.relabel(selected, terrain)
        self.refresh()


def _arrow(direction: str, tooltip: str, step: Callable[[], None]) -> QPushButton:
    return button("", step, icon_name=f"caret-{direction}", role="quiet", tooltip=tooltip)
