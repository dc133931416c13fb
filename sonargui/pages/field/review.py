"""A classification on show: its table, the selected echo, the map, and the user's corrections."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QSplitter

from engine.store.project import Result

from ...intake import offer_sheet
from ...plots.figure_view import FigureView
from ...state.project import ProjectState
from ...widgets import dialogs
from ...widgets.basics import button, column, holder, label, row
from ...words import counted, plain_caption
from .map_view import MapView
from .priors import PriorsPopup
from .table import PredictionTable, percent

if TYPE_CHECKING:
    from engine.analysis.classify.classification import Classification

UNFAMILIAR = "It is unlike every terrain that the model knows, so its probabilities mean little."
NO_SURVEY = (
    "A model file holds no recordings. Open the folder that it was fitted to, so that your corrections join "
    "those recordings?\n\nIf not, the next fit has only this trip to learn from."
)


class Review(QSplitter):
    """Corrections and priors belong to a kept result, so they wait until the rows have stopped arriving."""

    def __init__(self, state: ProjectState) -> None:
        super().__init__(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=12)
        self._state = state
        self.shown: Classification | None = None  # with the user's priors
        self.result: Result | None = None
        self._as_kept: Classification | None = None
        self.table, self.echo, self.map = (
            PredictionTable(),
            FigureView(state, panel_height=130),
            MapView(state),
        )
        self.summary = label(role="muted", wrap=True)
        self.skipped_button = button("", self._list_skipped, role="quiet", icon_name="info")
        self.priors_button = button(
            "Priors",
            self._edit_priors,
            icon_name="sliders-horizontal",
            tooltip="Say how common each terrain is on this trip. The probabilities follow at once.",
        )
        self.correct_button = button(
            "Correct to…",
            tooltip="Give the selected footprints their true terrain. In the table, keys 1 to 9 do too.",
        )
        self._corrections_menu = QMenu(self)
        self._corrections_menu.aboutToShow.connect(self._offer_terrains)
        self.correct_button.setMenu(self._corrections_menu)
        self.train_button = button(
            "Add to next fit",
            self._add_to_training,
            tooltip="The footprints that you corrected join this project's recordings, with your labels.",
        )
        heading = row(self.summary, self.skipped_button)
        heading.setStretch(0, 1)
        controls = row(self.correct_button, self.train_button, None, self.priors_button)
        self.addWidget(holder(column(heading, self.table, controls, spacing=8)))
        figures = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        figures.addWidget(self.echo)
        figures.addWidget(self.map)
        self.addWidget(figures)
        self.setSizes([1200, 1000])
        self.table.selection_changed.connect(self._show_selection)
        self.map.picked.connect(self.table.select)
        for digit in range(10):
            shortcut = QShortcut(QKeySequence(str(digit)), self.table, partial(self._correct_by_key, digit))
            shortcut.setContext(Qt.ShortcutContext.WidgetShortcut)

    @property
    def corrections(self) -> dict[str, str]:
        return self._state.corrections(self.result) if self.result else {}

    def present(self, classification: Classification, result: Result | None) -> None:
        from engine.analysis.classify.priors import checked_priors

        self._as_kept, self.result = classification, result
        weights = self._state.document.project.priors.get(result.id) if result else None
        priors = checked_priors(weights, classification.terrains) if weights else classification.priors
        shown = self.shown = replace(classification, priors=priors)
        self.table.blockSignals(True)
        self.table.show_rows(shown, self.corrections)
        if result and not self.table.selected_rows():
            self.table.selectRow(0)
        self.table.blockSignals(False)
        self.map.show_map(shown, self.corrections)
        self.summary.setText(
            f"{counted(len(shown.footprints), 'footprint')}, {shown.unfamiliar.sum():,} unfamiliar. "
            f"“{shown.model}” was {shown.model_accuracy:.0%} right in validation."
        )
        self.skipped_button.setText(f"{len(shown.skipped):,} left out" if shown.skipped else "Notes")
        self.skipped_button.setVisible(bool(shown.skipped or shown.notes))
        self.priors_button.setText("Priors (yours)" if weights else "Priors")
        self.priors_button.setEnabled(result is not None)
        self.train_button.setEnabled(bool(self.corrections))
        self._show_selection()

    def correct(self, terrain: str | None) -> None:
        """None takes the selected footprints' corrections back."""
        if self.shown and self.result and (rows := self.table.selected_rows()):
            self._state.correct(self.result, {self.shown.footprints[one]: terrain for one in rows})

    def _show_selection(self) -> None:
        from engine.report.classify_figures import echo_figure

        shown, rows = self.shown, self.table.selected_rows()
        if shown is None:
            return
        self.correct_button.setEnabled(bool(rows) and self.result is not None)
        self.map.ring(rows)
        title, remarks = "Select a footprint to see its echo", ""
        if rows:
            chosen = shown.prediction(rows[0])
            verdict = f"{chosen.predicted}, {percent(chosen.confidence)}"
            title = f"{chosen.footprint}: {'unfamiliar' if chosen.unfamiliar else verdict}"
            details = [fault.detail for fault in shown.faults(rows[0])]
            remarks = " ".join(details or [UNFAMILIAR] * chosen.unfamiliar)
        roomy = not self.map.isVisibleTo(self)
        scale = self._state.settings.echoes.metres_per_millisecond if roomy else None
        columns = 1 if roomy and len(shown.typical.channels) <= 2 else 2
        figure = echo_figure(title, shown.typical, shown.echoes[rows[:1]], shown.terrains, scale)
        self.echo.set_figure(replace(figure, caption=remarks or figure.caption, columns=columns))

    def _offer_terrains(self) -> None:
        menu = self._corrections_menu
        menu.clear()
        for number, terrain in enumerate(self._terrains(), 1):
            key = f"\t{number}" if number < 10 else ""
            menu.addAction(plain_caption(terrain) + key, partial(self.correct, terrain))
        menu.addSeparator()
        menu.addAction("Another terrain…", self._ask_for_terrain)
        menu.addAction("No correction\t0", lambda: self.correct(None))

    def _terrains(self) -> list[str]:
        known = self.shown.terrains if self.shown else ()
        return [*known, *sorted(set(self.corrections.values()) - set(known))]

    def _ask_for_terrain(self) -> None:
        if typed := dialogs.ask_text(self, "Correct", "The true terrain:", self._terrains()):
            self.correct({name.casefold(): name for name in self._terrains()}.get(typed.casefold(), typed))

    def _correct_by_key(self, digit: int) -> None:
        choices = [None, *self._terrains()]
        if digit < len(choices) and self.result:
            self.correct(choices[digit])
            self.table.select_next()

    def _add_to_training(self) -> None:
        state = self._state
        if self.result is None or self.result.source is None:
            return
        if state.document.project.source is None and dialogs.offer(self, NO_SURVEY):
            if (folder := dialogs.choose_folder(self, "The survey that the model was fitted to")) is None:
                return
            state.open_recordings(folder, offer_sheet(self, folder))
        state.add_to_training(self.result.source, self.corrections)
        state.announced.emit(f"{counted(len(self.corrections), 'footprint')} will join the next fit.")

    def _edit_priors(self) -> None:
        assert self.shown and self._as_kept
        popup = PriorsPopup(self, self.shown.terrains, self.shown.priors, self._as_kept.priors)
        popup.changed.connect(self._set_priors)
        popup.adjustSize()
        corner = self.priors_button.mapToGlobal(self.priors_button.rect().topRight())
        popup.move(corner.x() - popup.width(), max(0, corner.y() - popup.height() - 4))
        popup.show()

    def _set_priors(self, weights: tuple[float, ...] | None) -> None:
        if self.result:
            document = self._state.document
            priors = document.project.priors | {self.result.id: weights}
            document.edit("Change priors", priors={key: value for key, value in priors.items() if value})

    def _list_skipped(self) -> None:
        from ...widgets.import_summary import show_import_summary

        if self.shown:
            show_import_summary(self, self.shown.skipped, self.shown.notes)
