"""Runs that wait for their turn, or were interrupted."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.store.project import Result

from ...state import runs
from ...state.project import ProjectState
from ...widgets.basics import Card, button, column, holder, label, row


class RunQueue(Card):
    def __init__(self, state: ProjectState) -> None:
        super().__init__("Run queue")
        self._state = state
        self._shown: object = None
        self._rows = QWidget()
        self.body.addWidget(self._rows)

    def refresh(self, on_show: Result | None) -> None:
        """Lists all but the run that has the page's main view."""
        unfinished = [
            one for one in self._state.results.all() if one.status == "unfinished" and one != on_show
        ]
        entries = [(result, *self._standing(result)) for result in unfinished]
        self.setVisible(bool(entries))
        if entries != self._shown:
            self._shown = entries
            self.body.removeWidget(self._rows)
            self._rows.hide()
            self._rows.deleteLater()
            self._rows = holder(column(*(self._row(*entry) for entry in entries), spacing=6))
            self.body.addWidget(self._rows)

    def _standing(self, result: Result) -> tuple[str, str]:
        """What the run is doing, and why it cannot be resumed."""
        if job := self._state.results.running.get(result.id):
            return "Waiting for its turn" if job.waiting else "Running", ""
        return "Interrupted", runs.obstacle(self._state, result)

    def _row(self, result: Result, standing: str, obstacle: str) -> QWidget:
        state = self._state
        line = row(column(label(result.title, wrap=True), label(standing, "muted"), spacing=0), spacing=4)
        line.setStretch(0, 1)
        if result.id not in state.results.running and result.page == runs.PAGE:
            resume = button("Resume", partial(runs.resume, state, result), tooltip=obstacle)
            resume.setEnabled(not obstacle)
            line.addWidget(resume)
        remove = partial(state.results.remove, result)
        line.addWidget(button("", remove, icon_name="x", role="quiet", tooltip="Discard this run"))
        return holder(line)
