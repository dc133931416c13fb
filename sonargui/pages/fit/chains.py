"""The chains' traces, live or from a finished run."""

import time

from engine.progress import LiveChains
from engine.report.colours import series_colour
from engine.report.figure import Figure, Line, Panel

from ...plots.figure_view import FigureView
from ...state.project import ProjectState
from ...widgets.setting_editors import Choice

TITLE = "Traces of the chains"
MOST_PANELS = 3
FIRST_CHAIN_COLOUR = 3  # the colours before it are the first terrains'
DRAWING_SHARE = 0.06
LONGEST_PAUSE_SECONDS = 1.5


class DrawingBudget:
    """Lets live plots redraw only as often as keeps the window's thread to a share of all CPU time."""

    def __init__(self) -> None:
        self._drawn_at = self._own = self._all = 0.0

    def spend(self) -> bool:
        now, own, everything = time.monotonic(), time.thread_time(), time.process_time()
        affordable = own - self._own <= DRAWING_SHARE * (everything - self._all)
        # The window's work may also be the user's own, which should not hold the plots back for long.
        if affordable or now - self._drawn_at > LONGEST_PAUSE_SECONDS:
            self._drawn_at, self._own, self._all = now, own, everything
            return True
        return False


class ChainsView(FigureView):
    """Traces named "Mean of grass" and "Mean of sand" are shown together, as "Mean"."""

    def __init__(self, state: ProjectState) -> None:
        super().__init__(state, panel_height=135)
        self._chains: LiveChains | None = None
        self._quantity = Choice()
        self._quantity.setMinimumContentsLength(20)
        self._quantity.setAccessibleName("Quantity to follow")
        self._quantity.activated.connect(self._draw_live)
        self._quantity.hide()
        self.header.insertWidget(1, self._quantity)

    def lay_out(self, owners: tuple[str, ...]) -> None:
        panels = tuple(Panel((), owner, "Sweep") for owner in owners[:MOST_PANELS])
        self.set_figure(Figure(TITLE, panels, columns=MOST_PANELS))

    def show_live(self, chains: LiveChains | None) -> None:
        if chains is not None and len(chains.sweeps) > 1:  # during warm-up there is no trace yet
            before, self._chains = self._chains, chains
            if before is None or before.traces.keys() != chains.traces.keys():
                groups = list(dict.fromkeys(name.partition(" of ")[0] for name in chains.traces))
                self._quantity.offer([(group, group) for group in groups], groups[0] if groups else None)
                self._quantity.setVisible(len(groups) > 1)
            self._draw_live()

    def show_finished(self, figure: Figure | None) -> None:
        self._chains = None
        self._quantity.hide()
        self.set_figure(figure)

    def _draw_live(self) -> None:
        if (chains := self._chains) is None:
            return
        group = self._quantity.currentData()
        panels: list[Panel] = []
        for name, traces in chains.traces.items():
            quantity, _, owner = name.partition(" of ")
            if quantity == group and len(panels) < MOST_PANELS:
                lines = (
                    Line(
                        chains.sweeps,
                        trace,
                        f"Chain {number + 1}",
                        series_colour(number + FIRST_CHAIN_COLOUR),
                        1,
                    )
                    for number, trace in enumerate(traces)
                )
                panels.append(Panel(tuple(lines), owner, "Sweep", "Value"))
        self.set_figure(Figure(TITLE, tuple(panels), columns=MOST_PANELS))
