"""The flagged footprints, kind by kind, to look at and to exclude together."""

from collections import Counter

from engine.signal.flags import Flag
from engine.signal.quality import summarise_flags
from engine.table import Table

from ...widgets.basics import Card, button, label, row
from ...widgets.setting_editors import Choice
from ...widgets.table_view import TableView
from .cursor import Cursor

NOTHING_FLAGGED = "Nothing is flagged: no clipping, missing echoes, missed pings or outliers were found."


class FlagsPanel(Card):
    def __init__(self, cursor: Cursor) -> None:
        self.kind, self.table = Choice(), TableView()
        self.summary = label(role="muted", wrap=True)
        self.exclude = button(
            "Exclude all",
            lambda: self._set_excluded(True),
            tooltip="Leave the listed footprints out of fits.",
        )
        self.include = button(
            "Include all", lambda: self._set_excluded(False), tooltip="Take the listed footprints back."
        )
        super().__init__("Flags", self.kind, self.summary, self.table, row(self.exclude, self.include), None)
        self.body.setStretchFactor(self.table, 100)
        self._cursor, self._state = cursor, cursor.state
        self._names: list[str] = []
        self._shown: tuple[object, ...] = ()
        self.kind.setAccessibleName("Kind of flag")
        self.kind.activated.connect(self._list)
        self.table.row_selected.connect(lambda place: cursor.go_to(self._names[place]))

    def refresh(self) -> None:
        shown = (self._cursor.prepared, self._state.excluded)
        if shown == self._shown:
            return
        self._shown = shown
        flags = self._cursor.prepared.flags
        counts = Counter(kind for _, kind in dict.fromkeys((flag.footprint, flag.kind) for flag in flags))
        kinds = [(f"{kind.capitalize()} ({count})", kind) for kind, count in counts.most_common()]
        chosen = self.kind.currentData()
        self.kind.offer(kinds, chosen if chosen in counts or not kinds else kinds[0][1])
        for widget in (self.kind, self.table, self.exclude, self.include):
            widget.setVisible(bool(flags))
        self._list()

    def _list(self) -> None:
        cursor, excluded = self._cursor, self._state.excluded
        flags: list[Flag] = [flag for flag in cursor.prepared.flags if flag.kind == self.kind.currentData()]
        self._names = list(dict.fromkeys(flag.footprint for flag in flags))
        rows = tuple((name, "excluded" if name in excluded else cursor.labels[name]) for name in self._names)
        self.table.set_table(Table(("Footprint", "Terrain"), rows), {}, self._state.colours)
        self.summary.setText(next(summarise_flags(flags, cursor.prepared.curves.footprints), NOTHING_FLAGGED))
        self.exclude.setEnabled(not excluded.issuperset(self._names))
        self.include.setEnabled(not excluded.isdisjoint(self._names))

    def _set_excluded(self, excluded: bool) -> None:
        self._state.set_excluded(self._names, excluded)
