"""How well unseen footprints are classified, and which ones go wrong."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtWidgets import QGraphicsRectItem, QGridLayout

from engine.table import Table

from ..plots.figure_view import FigureView
from ..plots.style import pen
from ..state.project import ProjectState
from ..widgets import dialogs
from ..widgets.basics import Card, Statistic, button, label, row, scrolling
from ..widgets.table_view import TableView
from ..words import counted
from .field.table import percent
from .page import Page

if TYPE_CHECKING:
    from engine.analysis.classify.validation import Share, Validation
    from engine.fitted import Fitted

MOST_ECHOES_DRAWN = 12
STATISTICS = {
    "Accuracy": "The share of held-out footprints that were named rightly, with its 95% interval.",
    "Balanced accuracy": "Accuracy when every terrain counts the same, however many footprints it has.",
    "Always the commonest": "The accuracy of always naming the commonest terrain. A useful model beats this.",
    "Mean confidence": "The average probability of the terrain that was named. If it is honest, it is close "
    "to the accuracy. The Brier score is the probabilities' squared error: 0 is perfect.",
}


class ValidationPage(Page):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(state, "Validation", "Each footprint was classified by a model that never saw it.")
        self._model: Fitted | None = None
        self.cell = (0, 0)  # the true and predicted terrain of the footprints on show
        self.statistics = [Statistic(name, tooltip) for name, tooltip in STATISTICS.items()]
        self.confusion = FigureView(state, panel_height=150)
        self.outline = QGraphicsRectItem(-0.48, -0.48, 0.96, 0.96)
        self.outline.setZValue(10)
        self.reliability = FigureView(state, panel_height=130)
        self.echoes = FigureView(state, panel_height=130)
        self.table, self._table_title = TableView(), label(role="heading", wrap=True)
        self.viewer_button = button(
            "Open in Echoes", self._open_in_viewer, role="quiet", icon_name="waves", tooltip="See every ping."
        )
        self.export_button = button(
            "Export table", self._export, icon_name="export", tooltip="Save every held-out prediction as CSV."
        )
        self.tools.addWidget(self.export_button)
        heading = row(self._table_title, self.viewer_button)
        heading.setStretch(0, 1)
        self.table.setMinimumHeight(110)
        grid = QGridLayout()
        grid.setSpacing(10)
        cards = (self.confusion, self.echoes, self.reliability, Card("", heading, self.table))
        for place, card in enumerate(cards):
            grid.addWidget(card, *divmod(place, 2))
        for place in range(2):
            grid.setColumnStretch(place, 4 + place)
            grid.setRowStretch(place, 1)
        self.body.addLayout(row(*self.statistics, spacing=10))
        self.body.addWidget(scrolling(grid), 1)
        self.confusion.cell_clicked.connect(lambda _, truth, predicted: self.open_cell(truth, predicted))
        self.table.selectionModel().selectionChanged.connect(self._draw_echoes)
        self.watch(state.results.changed, state.recordings.changed)

    def refresh(self) -> None:
        model = self.require_model()
        self.export_button.setEnabled(model is not None)
        if model is None:
            self._model = None
            return
        from engine.report.classify_figures import confusion_figure, reliability_figure

        validation = model.validation
        self.banner.set_messages((*self.banner.messages, *validation.notes))
        self._show_statistics(validation)
        caption = f"Holding out {validation.held_out}. Click a cell to see its echoes."
        self.confusion.set_figure(replace(confusion_figure(validation), caption=caption))
        self.reliability.set_figure(reliability_figure(validation))
        if model is not self._model:
            mistakes = validation.confusion * (1 - np.eye(len(validation.terrains), dtype=int))
            self.cell = divmod(int(mistakes.argmax()), len(mistakes))
        self._model = model
        self.open_cell(*self.cell)

    def open_cell(self, truth: int, predicted: int) -> None:
        assert self._model is not None
        validation, self.cell = self._model.validation, (truth, predicted)
        if self.outline.scene() is None:
            self.confusion.plots[0].vb.addItem(self.outline, ignoreBounds=True)
        self.outline.setPen(pen(None, 2))
        self.outline.setPos(predicted, truth)
        places = np.flatnonzero((validation.truth == truth) & (validation.predicted == predicted))
        rows = tuple(
            (validation.footprints[place], *map(percent, validation.probabilities[place])) for place in places
        )
        true_name, said = validation.terrains[truth], validation.terrains[predicted]
        outcome = "named rightly" if truth == predicted else f"taken for {said}"
        self._table_title.setText(f"{counted(len(rows), 'footprint')} of {true_name} {outcome}")
        tooltips = {name: f"The held-out probability of {name}." for name in validation.terrains}
        self.table.set_table(Table(("Footprint", *validation.terrains), rows), tooltips)
        self._draw_echoes()

    def _show_statistics(self, validation: Validation) -> None:
        def with_interval(share: Share) -> tuple[str, str]:
            return f"{share.value:.0%}", f"95% interval: {share.lower:.0%} to {share.upper:.0%}"

        texts = (
            with_interval(validation.accuracy),
            with_interval(validation.balanced_accuracy),
            (f"{validation.majority_baseline:.0%}", f"of {counted(len(validation.truth), 'footprint')}"),
            (f"{validation.mean_confidence:.0%}", f"Brier score {validation.brier_score:.2f}"),
        )
        for statistic, (value, note) in zip(self.statistics, texts, strict=True):
            statistic.set_value(value, note)

    def _chosen_footprints(self) -> list[str]:
        """The selected rows, or else the whole cell."""
        rows = self.table.table.rows
        return [str(rows[place][0]) for place in self.table.selected_rows() or range(len(rows))]

    def _draw_echoes(self) -> None:
        from engine.analysis.classify.classification import TypicalEchoes, mean_echoes
        from engine.report.classify_figures import echo_figure

        if (model := self._model) is None:
            return
        names = self._chosen_footprints()
        drawn = names[:MOST_ECHOES_DRAWN]
        terrains = list(dict.fromkeys(model.terrains[place] for place in self.cell))
        echoes = mean_echoes(model.echoes, drawn)
        self.echoes.set_figure(echo_figure(_title(names), TypicalEchoes.of(model.echoes), echoes, terrains))
        prepared = self.state.recordings.prepared
        self.viewer_button.setEnabled(bool(prepared and set(names) & set(prepared.curves.footprints.names)))

    def _open_in_viewer(self) -> None:
        self.state.show_echoes(self._chosen_footprints())

    def _export(self) -> None:
        from engine.store.tables import write_table

        state = self.state
        path = dialogs.choose_target(
            self, "Export validation", "validation", dialogs.CSV_FILES, state.own_files
        )
        if path and self._model:
            write_table(self._model.validation.table, path)
            state.announced.emit(f"Exported the validation to {path}")


def _title(names: list[str]) -> str:
    if len(names) <= 1:
        return names[0] if names else "No footprints in this cell"
    some = f"{MOST_ECHOES_DRAWN} of " if len(names) > MOST_ECHOES_DRAWN else ""
    return f"Mean echoes of {some}{counted(len(names), 'footprint')}"
