"""What a selection model found, tab by tab."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QTabWidget, QWidget

from engine.analysis import selection
from engine.fitted import SelectionModel
from engine.report import selection_figures as figures

from ...plots.figure_view import FigureView
from ...plots.style import pen
from ...state.project import ProjectState
from ...theme import theme
from ...widgets.banner import Banner
from ...widgets.basics import column, label, scrolling
from ...widgets.setting_editors import Choice
from ...widgets.table_card import TableCard
from ...words import plain_tooltip
from ..fit.run_view import COLUMNS

TOOLTIPS = COLUMNS | {
    "inclusion (%)": "The probability that this predictor is needed, given the others.",
    "visits (%)": "The probability that exactly these predictors are the ones needed.",
    "effect": "For each unit of the covariate, in standard deviations of the model's noise.",
    "temperature": "1 is the real chain. Hotter ones roam more freely, and pass it what they find.",
    "batch variance": "The share of tries to change the variance between batches that were accepted.",
    "mutation": "The share of tries to add, drop or swap a predictor that were accepted.",
    "crossover": "The share of tries to trade part of a subset with another temperature that were accepted.",
    "exchange": "The share of tries to change places with the next hotter temperature that were accepted.",
}


class Findings(QTabWidget):
    def __init__(self, state: ProjectState) -> None:
        super().__init__()
        for kind in (PredictorsTab, SubsetsTab, CoefficientsTab, RocTab, BatchesTab, SamplerTab):
            self.setTabToolTip(self.addTab(kind(state), kind.title), plain_tooltip(kind.purpose))
        self.currentChanged.connect(self._fill_current)
        self._model: SelectionModel | None = None

    def show_model(self, model: SelectionModel) -> None:
        self._model = model
        self._fill_current()

    def _fill_current(self) -> None:
        tab = self.currentWidget()
        if isinstance(tab, Tab) and self._model is not None and tab.model is not self._model:
            tab.model = self._model
            tab.fill(self._model)


class Tab(QWidget):
    """Filled when it is first seen with a model."""

    title = purpose = ""

    def __init__(self, state: ProjectState) -> None:
        super().__init__()
        self.state = state
        self.model: SelectionModel | None = None

    def fill(self, model: SelectionModel) -> None:
        raise NotImplementedError


class PredictorsTab(Tab):
    title, purpose = "Predictors", "Which channels or range windows are needed"

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.headline, self.notes = Banner("info"), label(role="muted", wrap=True)
        self.view = FigureView(state, panel_height=200)
        self.inclusion, self.covariates = TableCard(state, "Each predictor"), TableCard(state, "Covariates")
        self.setLayout(
            column(scrolling(self.headline, self.view, self.inclusion, self.covariates, self.notes, None))
        )

    def fill(self, model: SelectionModel) -> None:
        fit = model.fit
        self.headline.set_messages([selection.headline(fit)])
        self.view.set_figure(figures.inclusion_figure(model))
        self.inclusion.set_table(selection.inclusion_table(fit), TOOLTIPS)
        self.inclusion.view.fit_height(len(fit.inclusion))
        self.covariates.set_table(selection.covariate_table(fit, model.settings.inference.level), TOOLTIPS)
        self.covariates.view.fit_height()
        self.covariates.setVisible(bool(fit.covariates))
        self.notes.setText("\n".join(fit.notes))
        self.notes.setVisible(bool(fit.notes))


class SubsetsTab(Tab):
    title, purpose = "Subsets", "Which predictors are needed together"

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.subsets = TableCard(state, "Most visited subsets")
        self.setLayout(column(self.subsets))

    def fill(self, model: SelectionModel) -> None:
        self.subsets.set_table(selection.subset_table(model.fit), TOOLTIPS)


class CoefficientsTab(Tab):
    title, purpose = "Coefficients", "Where along the echo each predictor speaks for a terrain"

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.view, self.batch = FigureView(state, panel_height=190), _choice("Whose coefficients", 16)
        self.batch.activated.connect(self._draw)
        self.view.header.insertWidget(1, self.batch)
        self.setLayout(column(scrolling(self.view)))

    def fill(self, model: SelectionModel) -> None:
        batches = model.fit.batches
        self.batch.offer(
            [("Shared by all", None), *((name, place) for place, name in enumerate(batches))], None
        )
        self.batch.setVisible(len(batches) > 1)
        self.view.blank()
        self._draw()

    def _draw(self) -> None:
        if model := self.model:
            batch = self.batch.currentData()
            self.state.jobs.start(
                "Drawing the coefficients",
                lambda _: figures.coefficient_figure(model, batch),
                self.view.set_figure,
                key="selection coefficients",
            )


class RocTab(Tab):
    title, purpose = "ROC curve", "How many held-out footprints are found, against how many false alarms"

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.view, self.terrain = FigureView(state, panel_height=220), _choice("Which terrain", 12)
        self.threshold = QDoubleSpinBox(minimum=0, maximum=1, singleStep=0.05, value=0.5)
        self.threshold.setKeyboardTracking(False)
        self.threshold.setAccessibleName("Threshold")
        self.threshold.setToolTip(
            plain_tooltip("Name the terrain from this probability up. Or drag the blue line.")
        )
        self.handle = pg.InfiniteLine(0.5, movable=True, bounds=(0, 1))
        self.handle.setZValue(10)
        self.handle.setCursor(Qt.CursorShape.SizeHorCursor)
        self.handle.sigDragged.connect(lambda line: self.threshold.setValue(line.value()))
        self.threshold.valueChanged.connect(self._draw)
        self.terrain.activated.connect(self._draw)
        for place, widget in enumerate((self.terrain, label("Threshold"), self.threshold), 1):
            self.view.header.insertWidget(place, widget)
        self.summary = label(role="muted", wrap=True)
        self.setLayout(column(self.view, self.summary))

    def fill(self, model: SelectionModel) -> None:
        terrains = model.terrains
        self.terrain.offer([(name, place) for place, name in enumerate(terrains)], int(len(terrains) == 2))
        self.summary.setText(" ".join((model.validation.summary, *model.validation.notes)))
        self._draw()

    def _draw(self) -> None:
        if self.model is None:
            return
        threshold = self.threshold.value()
        self.view.set_figure(figures.roc_figure(self.model.validation, self.terrain.currentData(), threshold))
        if self.handle.scene() is None:
            self.view.plots[1].vb.addItem(self.handle, ignoreBounds=True)
        self.handle.setPen(pen(theme().accent, 2))
        self.handle.setHoverPen(pen(theme().accent, 4))
        if not self.handle.moving:
            self.handle.setValue(threshold)


class BatchesTab(Tab):
    title, purpose = "Batches", "What each device, site or day holds, and how much they differ"

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.view, self.counts = (
            FigureView(state, panel_height=280),
            TableCard(state, "Footprints in each batch"),
        )
        self.hint = Banner("info")
        self.setLayout(column(scrolling(self.hint, self.view, self.counts, None)))

    def fill(self, model: SelectionModel) -> None:
        several = len(model.fit.batches) > 1
        advice = "This model has no batches. To allow for devices, sites or days, choose a batch column."
        self.hint.set_messages([] if several else [advice])
        self.view.set_figure(figures.batch_variance_figure(model) if several else None)
        self.view.setVisible(several)
        self.counts.set_table(selection.batch_table(model.fit))
        self.counts.view.fit_height()


class SamplerTab(Tab):
    title, purpose = "Sampler", "Whether the chains converged, and how often their moves were accepted"

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state)
        self.verdict = Banner("good")
        self.mixing, self.rates = (
            TableCard(state, "Convergence"),
            TableCard(state, "Acceptance rates by temperature"),
        )
        self.setLayout(column(scrolling(self.verdict, self.mixing, self.rates, None)))

    def fill(self, model: SelectionModel) -> None:
        fit = model.fit
        run = f"The {fit.algorithm} sampler made {fit.convergence.sweeps:,} sweeps in each chain."
        self.verdict.set_messages([fit.convergence.verdict, run], "good" if model.converged else "warning")
        self.mixing.set_table(fit.convergence.table, TOOLTIPS, empty="There are too few draws to judge.")
        self.rates.set_table(selection.acceptance_table(fit), TOOLTIPS)
        self.mixing.view.fit_height()
        self.rates.view.fit_height(16)


def _choice(purpose: str, characters: int) -> Choice:
    choice = Choice()
    choice.setMinimumContentsLength(characters)
    choice.setAccessibleName(purpose)
    choice.setToolTip(purpose)
    return choice
