"""What the effects page's tabs share."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.analysis.effects import Effects
from engine.analysis.terms import ALL_CHANNELS
from engine.fitted import Model
from engine.report.echo_axis import EchoAxis

from ...plots.figure_view import FigureView
from ...state.project import ProjectState
from ...widgets.setting_editors import Choice
from ...words import plain_tooltip

PANEL_HEIGHT = 200


class Tab(QWidget):
    """Its widgets are made, and filled, only once it is looked at."""

    title = ""
    purpose = ""
    model: Model
    effects: Effects

    def __init__(self, state: ProjectState) -> None:
        super().__init__()
        self.state = state

    def present(self, model: Model, effects: Effects) -> None:
        if self.layout() is None:
            self.view = FigureView(self.state, panel_height=PANEL_HEIGHT)
            self.build()
        if getattr(self, "effects", None) is not effects:
            self.model, self.effects = model, effects
            self.fill()
            self.draw()

    def build(self) -> None:
        """Lay out `view` and any other widgets."""
        raise NotImplementedError

    def fill(self) -> None:
        """Offer the choices that new effects allow."""

    def draw(self) -> None:
        raise NotImplementedError

    @property
    def axis(self) -> EchoAxis:
        return EchoAxis(self.effects.x_unit, self.effects.metres_per_x)

    def add_choice(self, purpose: str, characters: int = 12) -> Choice:
        """A list beside the figure's title, that redraws it."""
        choice = Choice()
        choice.setMinimumContentsLength(characters)
        choice.setToolTip(plain_tooltip(purpose))
        choice.setAccessibleName(purpose)
        choice.activated.connect(self.draw)
        self.view.header.insertWidget(self.view.header.count() - 1, choice)
        return choice


def offer(choice: Choice, options: Sequence[tuple[str, Any]], default: Any = None) -> None:
    """The choice stays as it was if it can. A list with nothing to choose between is hidden."""
    values = [value for _, value in options]
    before = choice.currentData()
    choice.offer(options, before if before in values else default or next(iter(values), None))
    choice.setVisible(len(options) > 1)


def channel_options(channels: Sequence[str]) -> list[tuple[str, str]]:
    return [("All channels" if name == ALL_CHANNELS else name, name) for name in channels]
