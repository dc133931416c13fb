"""The terrains' own curves, and the checks of the model and of the survey."""

from dataclasses import replace

from engine.analysis.predictive_check import PredictiveCheck, predictive_checks
from engine.models.wavelets import choose_basis
from engine.report.confounding_figures import component_figure, counts_figure
from engine.report.effect_figures import means_figure
from engine.report.model_figures import basis_figure, predictive_figure, variance_figure

from ...plots.figure_view import FigureView
from ...widgets.basics import column, scrolling
from ...widgets.table_card import TableCard
from ...words import counted
from ..page import Placeholder
from .differences import DifferencesTab
from .size import SizeTab
from .tab import Tab, channel_options, offer

WAVELETS = ("db4", "db10", "haar", "sym8")
CONFOUNDING_TOOLTIPS = {
    "levels": "How many different values the column has. Numbers are cut into quarters, and times into days.",
    "balanced accuracy alone": "How well the terrain can be guessed from this column, with no echoes at all.",
    "with shuffled labels": "What luck alone would give with this many values.",
    "p": "How often shuffled labels line up with the column as closely as the real ones do.",
}


class MeansTab(Tab):
    title = "Terrain curves"
    purpose = "Each terrain's echo, with its bands"

    def build(self) -> None:
        self.channel = self.add_choice("Which channel")
        self.setLayout(column(scrolling(self.view)))

    def fill(self) -> None:
        offer(self.channel, channel_options(self.effects.channels))

    def draw(self) -> None:
        self.view.set_figure(means_figure(self.effects, self.channel.currentData()))


class VariationTab(Tab):
    title = "Variation"
    purpose = "How much echoes vary between footprints, and between pings"

    def build(self) -> None:
        self.setLayout(column(scrolling(self.view)))

    def draw(self) -> None:
        model, axis = self.model, self.axis
        self.state.jobs.start(
            "Drawing the variances",
            lambda _: variance_figure(model.fit, model.echoes, axis),
            self.view.set_figure,
            key="variance figure",
        )


class PredictiveTab(Tab):
    title = "Model check"
    purpose = "Echoes that the model makes up, beside real ones"

    def build(self) -> None:
        self.channel = self.add_choice("Which channel")
        self.setLayout(column(scrolling(self.view)))

    def fill(self) -> None:
        model = self.model
        self._checks: tuple[PredictiveCheck, ...] = ()
        offer(self.channel, [(name, name) for name in model.data.channels])
        self.state.jobs.start(
            "Simulating echoes",
            lambda _: predictive_checks(model.fit, model.echoes, model.settings.seed),
            self._arrived,
            key="predictive checks",
        )

    def draw(self) -> None:
        channel, x = self.channel.currentData(), self.model.data.x
        self.view.set_figure(predictive_figure(self._checks, channel, x, self.axis) if self._checks else None)

    def _arrived(self, checks: tuple[PredictiveCheck, ...]) -> None:
        self._checks = checks
        self.draw()


class ConfoundingTab(Tab):
    title = "Confounding"
    purpose = "Whether terrain lines up with a device, site or day"

    def build(self) -> None:
        self.terrain, self.channel = self.add_choice("Which terrain"), self.add_choice("Which channel")
        self.table = TableCard(self.state, "How well each column alone tells the terrain")
        self.counts, self.nothing = FigureView(self.state), Placeholder()
        self.nothing.present(
            "Nothing to check against",
            "Add a field sheet with columns such as device, site or day. If a terrain was only ever recorded "
            "with one of them, what looks like the terrain's echo may be theirs.",
        )
        self.table.view.row_selected.connect(self._show_counts)
        self._parts = scrolling(self.table, self.counts, self.view)
        self.setLayout(column(self._parts, self.nothing))

    def fill(self) -> None:
        confounding = self.model.confounding
        offer(self.terrain, [(name, name) for name in self.model.terrains])
        offer(self.channel, [(name, name) for name in self.model.data.channels])
        self._parts.setVisible(bool(confounding.associations))
        self.nothing.setVisible(not confounding.associations)
        self.table.set_table(confounding.table, CONFOUNDING_TOOLTIPS)
        self.table.view.fit_height(6)
        if confounding.associations:
            first = next((place for place, one in enumerate(confounding.associations) if one.confounded), 0)
            self.table.view.selectRow(first)
            self._show_counts(first)

    def draw(self) -> None:
        model = self.model
        terrain, channel = self.terrain.currentData(), self.channel.currentData()
        figure = component_figure(model.echoes.footprint_curves, model.settings, terrain, channel)
        self.view.canvas.setVisible(bool(figure.panels))
        self.view.set_figure(
            figure if figure.panels else replace(figure, caption="No column varies within this terrain.")
        )

    def _show_counts(self, place: int) -> None:
        confounding = self.model.confounding
        self.counts.set_figure(counts_figure(confounding, confounding.associations[place]))


class BasisTab(Tab):
    title = "Wavelets"
    purpose = "The shapes that the model builds every curve from"

    def build(self) -> None:
        self.wavelet = self.add_choice("Look at another wavelet. The model stays as it is.")
        self.levels = self.add_choice("Look at another number of levels. The model stays as it is.")
        self.setLayout(column(scrolling(self.view)))

    def fill(self) -> None:
        basis = self.model.fit.basis
        deepest = choose_basis(basis.points, self.model.settings.changed(model={"levels": 14})).levels
        self.wavelet.offer(
            [(name, name) for name in dict.fromkeys((basis.wavelet, *WAVELETS))], basis.wavelet
        )
        self.levels.offer(
            [(counted(levels, "level"), levels) for levels in range(deepest, 0, -1)], basis.levels
        )

    def draw(self) -> None:
        basis = replace(
            self.model.fit.basis, wavelet=self.wavelet.currentData(), levels=self.levels.currentData()
        )
        self.view.set_figure(basis_figure(basis, self.model.data.x, self.axis))


TABS = (DifferencesTab, MeansTab, SizeTab, VariationTab, PredictiveTab, ConfoundingTab, BasisTab)
