"""The echo viewer's page."""

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from engine.errors import AmbiguousInput
from engine.signal.quality import lopsided_flags

from ...state.project import ProjectState
from ...widgets.basics import Card, button, column, holder, label, row, scrolling
from ...widgets.import_summary import show_import_summary
from ...widgets.settings_form import SettingsForm
from ...words import counted
from ..page import Page, Placeholder
from .cursor import Cursor
from .flags_panel import FlagsPanel
from .footprint_bar import FootprintBar
from .overlays import Overlays
from .parts import link_x
from .ping_image import PingImage
from .ping_views import PingViews

PANEL_WIDTH = 300
ROOMY_WIDTH = 1300
SUBTITLE = "Look at the recordings, label them, and leave out faulty ones."


class EchoesPage(Page):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(state, "Echoes", SUBTITLE)
        self.place = cursor = Cursor(state, self)
        self.bar, self.image, self.overlays = FootprintBar(cursor), PingImage(cursor), Overlays(cursor)
        self.ping_views = PingViews(cursor, self)
        self.waveform, self.spectrum = self.ping_views.waveform, self.ping_views.spectrum
        self.remarks = label(role="muted", wrap=True)
        self.viewer = holder(column(self._plots(), self.remarks, spacing=8))
        self.bar.bind_keys(self.viewer)
        link_x([self.image.view, self.waveform.view, self.overlays.view])
        self.waveform.echo_window.sigRegionChanged.connect(
            lambda one: self.image.preview_window(one.getRegion())
        )

        self.problem = Placeholder()
        self.flags = FlagsPanel(cursor)
        self.form = SettingsForm(state, "echoes")
        self.settings = scrolling(Card("Settings", self.form), None)
        self.skipped_button = button("", self._show_skipped, role="quiet", icon_name="list-bullets")
        self.tools.addWidget(self.skipped_button)
        self.flags_button = self._opener(self.flags, "Flags", "flag", "Footprints that may be faulty.")
        self.settings_button = self._opener(
            self.settings, "Settings", "sliders", "Bands, the echo window, and the speed of sound."
        )
        self.fit_button = button("Go to Fit", self._go_to_fit, role="primary")
        self.tools.addWidget(self.fit_button)
        self.body.setSpacing(8)
        self.body.addWidget(self.bar)
        self.body.addLayout(row(self.viewer, self.problem, self.flags, self.settings, spacing=10))
        self.skipped_button.setToolTip("What was left out while reading, and why.")
        self.watch(state.recordings.changed, state.selection_changed, state.settings_changed, cursor.moved)

    def refresh(self) -> None:
        recordings = self.state.recordings
        prepared = recordings.prepared
        # Settings that find nothing must stay within reach, so that they can be put right.
        problem = None if isinstance(recordings.problem, AmbiguousInput) else recordings.problem
        fixable = prepared is None and problem is not None and recordings.survey is not None
        for widget in (self.bar, self.viewer, self.flags_button, self.settings_button, self.fit_button):
            widget.setVisible(prepared is not None)
        self.problem.setVisible(fixable)
        self.skipped_button.setVisible(bool(prepared and (prepared.skipped or prepared.survey.notes)))
        self.flags.setVisible(prepared is not None and self.flags_button.isChecked())
        self.settings.setVisible(fixable or self.settings_button.isChecked())
        self.banner.set_messages(self._warnings())
        if fixable:
            self.problem.present("No echoes were found", str(problem), icon_name="warning")
            self.show_content()
        elif self.require_recordings() and prepared is not None:
            self.place.follow(prepared)
            self._show_views()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.overlays.isHidden() != self._cramped:
            self.invalidate()

    @property
    def _cramped(self) -> bool:
        """In a small window, a side panel takes the place of the plots on the right."""
        panel_open = self.flags_button.isChecked() or self.settings_button.isChecked()
        return panel_open and self.window().width() < ROOMY_WIDTH

    def _plots(self) -> QGridLayout:
        grid = self._grid = QGridLayout()
        grid.setSpacing(10)
        for place, card in enumerate((self.image, self.overlays, self.waveform, self.spectrum)):
            grid.addWidget(card, *divmod(place, 2))
        grid.setColumnStretch(0, 11)
        grid.setRowStretch(0, 6)
        return grid

    def _opener(self, panel: QWidget, text: str, icon_name: str, tooltip: str) -> QPushButton:
        opener = button(text, lambda: self._open_only(opener), icon_name=icon_name, tooltip=tooltip)
        opener.setCheckable(True)
        panel.setFixedWidth(PANEL_WIDTH)
        self.tools.addWidget(opener)
        return opener

    def _open_only(self, opener: QPushButton) -> None:
        for other in {self.flags_button, self.settings_button} - {opener}:
            other.setChecked(False)
        self.invalidate()

    def _show_views(self) -> None:
        prepared, recordings = self.place.prepared, self.state.recordings
        raw = not prepared.recipe.takes_curves
        self.waveform.setVisible(raw)
        self.spectrum.setVisible(raw and not self._cramped)
        self.overlays.setVisible(not self._cramped)
        self._grid.setColumnStretch(1, 0 if self._cramped else 9)
        self._grid.setRowStretch(1, 4 if raw else 0)
        for view in (self.bar, self.image, self.overlays, self.flags):
            view.refresh()
        if raw and recordings.ready:  # until then, what was dragged stays where it was dropped
            self.ping_views.refresh()
        flagged = recordings.flags
        self.flags_button.setText(f"Flags ({len(flagged)})" if flagged else "Flags")
        unused = sum(one.failed for one in prepared.skipped)
        self.skipped_button.setText(f"{counted(unused, 'item')} not used" if unused else "Import notes")
        self.remarks.setText(self._remarks(flagged.get(self.place.name, [])))
        self.remarks.setProperty("role", "error" if self.place.name in flagged else "muted")
        self.remarks.style().polish(self.remarks)

    def _remarks(self, flags: list[str]) -> str:
        prepared, name = self.place.prepared, self.place.name
        if not self.state.recordings.ready:
            return "Finding the echoes again…"
        if name not in self.place.places:
            flags = [f"Not used: {one.reason}" for one in prepared.skipped if one.item == name]
        return f"{name}: {' '.join(flags)}" if flags else prepared.recipe.describe()

    def _warnings(self) -> list[str]:
        prepared, excluded = self.state.recordings.prepared, self.state.excluded
        if prepared is None:
            return []
        used = [flag for flag in prepared.flags if flag.footprint not in excluded]
        return list(lopsided_flags(used, prepared.curves.footprints))

    def _show_skipped(self) -> None:
        prepared = self.place.prepared
        show_import_summary(self, prepared.skipped, prepared.notes)
