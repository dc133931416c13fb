"""Where each difference is not zero."""

from engine.analysis.effects import Effect, gbpv_text
from engine.report.effect_figures import difference_figure, differences_figure, score_figure
from engine.table import Table

from ...widgets.basics import column, row, scrolling
from ...widgets.table_card import TableCard
from .tab import Tab, offer

LIST_WIDTH, TABLE_HEIGHT = 300, 160
TOOLTIPS = {
    "GBPV": "The global Bayesian p-value. Below 0.05, there is a difference somewhere along the echo.",
    "SimBaS": "The lowest simultaneous band score in the region: a p-value that allows for the whole echo.",
    "flagged": "How much of the echo the simultaneous band flags.",
    "largest": "The estimate that lies farthest from zero in the region.",
}


class DifferencesTab(Tab):
    title = "Differences"
    purpose = "Where terrains, channels and covariates differ"

    def build(self) -> None:
        self.form = self.add_choice("What to draw", 12)
        offer(
            self.form, [("This difference", "one"), ("With its score", "score"), ("All of its kind", "all")]
        )
        self.overview = TableCard(self.state, "Choose a difference")
        self.regions = TableCard(self.state, "Flagged regions")
        self.overview.view.row_selected.connect(self._choose)
        self._chosen = ""
        self.overview.setFixedWidth(LIST_WIDTH)
        self.regions.setFixedHeight(TABLE_HEIGHT)
        self.setLayout(row(self.overview, column(scrolling(self.view), self.regions), spacing=12))

    @property
    def effect(self) -> Effect | None:
        differences = self.effects.differences
        return next((one for one in differences if one.title == self._chosen), self.effects.clearest)

    def fill(self) -> None:
        differences, effect = self.effects.differences, self.effect
        rows = tuple((one.title, one.share_flagged, gbpv_text(one)) for one in differences)
        nothing = "No two terrains were recorded on the same channel, so none can be compared."
        self.overview.set_table(Table(("difference", "flagged", "GBPV"), rows), TOOLTIPS, nothing, ("GBPV",))
        if effect:
            self._chosen = effect.title
            self.overview.view.selectRow(differences.index(effect))

    def draw(self) -> None:
        effects, effect = self.effects, self.effect
        if effect is None:
            self.view.set_figure(None)
            self.regions.set_table(Table((), ()))
            return
        if self.form.currentData() == "all":
            shown = effects.of_kind(effect.kind, channel=effect.channel)
            self.view.set_figure(differences_figure(effects, shown))
        else:
            figure_of = score_figure if self.form.currentData() == "score" else difference_figure
            self.view.set_figure(figure_of(effects, effect))
            shown = (effect,)
        nothing = (
            "The band takes in zero everywhere. That does not prove that there is no difference."
            if effect.tested
            else "This difference rests on too few independent footprints or groups to be tested."
        )
        hidden = ("channel", "GBPV") if len(shown) > 1 else ("effect", "channel", "GBPV")
        self.regions.set_table(effects.regions(shown), TOOLTIPS, nothing, hidden)

    def _choose(self, place: int) -> None:
        title = self.effects.differences[place].title
        if title != self._chosen:
            self._chosen = title
            self.draw()
