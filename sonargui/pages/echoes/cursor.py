"""Which echo the viewer is on. It has no widgets: the views follow its signals."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QObject, Signal

from engine.arrays import Ints

from ...state.project import ProjectState
from ...theme import ICON_GREY

if TYPE_CHECKING:
    from engine.workflows.prepare import Prepared


class Cursor(QObject):
    """Its footprint is the first of the project's selection. Use it only after `follow`."""

    moved = Signal()  # to another ping or channel; a new footprint comes as the project's selection

    prepared: Prepared

    def __init__(self, state: ProjectState, parent: QObject) -> None:
        super().__init__(parent)
        self.state = state
        self.channel = 0
        self.ping = 0
        self.name = ""
        self.order: list[str] = []  # the survey's footprints, by terrain as in the tree
        self.labels: dict[str, str] = {}
        self.places: dict[str, int] = {}  # in the curves, which lack the footprints that were skipped

    def follow(self, prepared: Prepared) -> None:
        if getattr(self, "prepared", None) is not prepared:
            self.prepared = prepared
            self.labels = {one.name: one.label or "" for one in prepared.survey.footprints}
            self.order = sorted(self.labels, key=lambda name: (not self.labels[name], self.labels[name]))
            self.places = {name: place for place, name in enumerate(prepared.curves.footprints.names)}
        self.channel = min(self.channel, len(prepared.curves.channels) - 1)
        chosen = (name for name in (*self.state.selection, self.name, *self.order) if name in self.labels)
        self.name = next(chosen)
        self.ping = max(min(self.ping, len(self.rows()) - 1), 0)

    @property
    def selected(self) -> list[str]:
        return [name for name in self.state.selection if name in self.labels] or [self.name]

    @property
    def colour(self) -> str:
        return self.state.colours.get(self.labels[self.name], ICON_GREY)

    @property
    def echo(self) -> int | None:
        """The row of the curves."""
        rows = self.rows()
        return int(rows[self.ping]) if len(rows) else None

    def rows(self, name: str | None = None, channel: int | None = None) -> Ints:
        """A footprint's echoes in one channel: by default, the cursor's own."""
        curves, place = self.prepared.curves, self.places.get(self.name if name is None else name, -1)
        rows = np.arange(*np.searchsorted(curves.footprint, [place, place + 1]))
        return rows[curves.channel[rows] == (self.channel if channel is None else channel)]

    def go_to(self, name: str, ping: int = 0) -> None:
        self.name, self.ping = name, ping
        self.state.select([name])
        self.moved.emit()

    def step_footprint(self, step: int) -> None:
        place = self.order.index(self.name) + step
        self.go_to(self.order[min(max(place, 0), len(self.order) - 1)])

    def step_ping(self, step: int) -> None:
        self.ping = max(min(self.ping + step, len(self.rows()) - 1), 0)
        self.moved.emit()

    def choose_channel(self, channel: int) -> None:
        self.channel = channel % len(self.prepared.curves.channels)
        self.moved.emit()

    def next_flagged(self) -> None:
        place, flagged = self.order.index(self.name) + 1, self.state.recordings.flags
        onwards = self.order[place:] + self.order[:place]
        if name := next((name for name in onwards if name in flagged or name not in self.places), None):
            self.go_to(name)
        else:
            self.state.announced.emit("No footprint is flagged.")
