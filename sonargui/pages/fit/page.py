"""The model's settings beside the run."""

from PySide6.QtWidgets import QStackedWidget

from engine.settings import Settings
from engine.signal.curves import FootprintTable
from engine.signal.quality import lopsided_flags
from engine.store.project import Result

from ...exports import export_model
from ...state import runs
from ...state.project import ProjectState
from ...state.results import MODEL
from ...widgets.basics import Card, button, label, row, scrolling
from ...widgets.settings_form import SettingsForm
from ...words import counted
from ..page import Page, Placeholder
from .queue import RunQueue
from .run_view import RunView

PANEL_WIDTH = 280


class FitPage(Page):
    def __init__(self, state: ProjectState) -> None:
        super().__init__(state, "Fit", "Learn what each terrain's echoes look like, and how much they vary.")
        self._checked: tuple[FootprintTable, Settings] | None = None
        self._design_warnings: tuple[str, ...] = ()
        self._flag_warnings: tuple[str, ...] = ()
        self.export_button = button(
            "Export model…",
            lambda: export_model(self, state),
            icon_name="export",
            tooltip="Save the one file that classifies new footprints, on any computer and offline.",
        )
        self.fit_button = button("Fit", lambda: runs.start_fit(state), icon_name="play", role="primary")
        self.fit_button.setMinimumWidth(96)
        self.tools.addWidget(self.export_button)
        self.tools.addWidget(self.fit_button)
        self.form = SettingsForm(state, "model", "sampling", "classifier", "seed", "threads")
        self._data = label(role="muted", wrap=True)
        self.queue = RunQueue(state)
        panel = scrolling(self.queue, Card("Settings", self.form), Card("Data", self._data), None)
        panel.setFixedWidth(PANEL_WIDTH)
        self.run, self.waiting = RunView(state), Placeholder()
        self._views = QStackedWidget()
        self._views.addWidget(self.waiting)
        self._views.addWidget(self.run)
        self.body.addLayout(row(panel, self._views, spacing=10))
        self.watch(
            state.recordings.changed, state.results.changed, state.settings_changed, state.jobs.changed
        )

    def refresh(self) -> None:
        state, results = self.state, self.state.results
        running = next(
            (one for one in results.all(MODEL) if one.page == runs.PAGE and self._is_live(one)), None
        )
        current = results.current(MODEL)
        self.fit_button.setEnabled(runs.can_fit(state))
        self.fit_button.setText("Add to queue" if any(job.queued for job in state.jobs.active) else "Fit")
        self.export_button.setEnabled(current is not None)
        self.queue.refresh(running)
        self._show_data()
        warnings: tuple[str, ...] = ()
        if running:
            self.run.show_running(running, results.running[running.id])
            self._show(self.run)
        elif current and current.page == runs.PAGE:
            warnings = self._show_model(current)
        elif self.require_recordings():
            self._invite()
        self.banner.set_messages((*warnings, *self._flag_warnings, *self._design_warnings))

    def _is_live(self, result: Result) -> bool:
        job = self.state.results.running.get(result.id)
        return result.status == "unfinished" and job is not None and not job.cancelled

    def _show(self, view: RunView | Placeholder) -> None:
        self._views.setCurrentWidget(view)
        self.show_content()

    def _show_model(self, result: Result) -> tuple[str, ...]:
        results = self.state.results
        if model := results.model(result):
            self.run.show_finished(result, model)
            self._show(self.run)
            return (results.staleness(result), *model.confounding.warnings)
        problem = results.problems.get(result.id, "")
        title = f"“{result.title}” cannot be opened" if problem else f"Opening “{result.title}”…"
        self.waiting.present(title, problem, icon_name="warning" if problem else "hourglass")
        self._show(self.waiting)
        return ()

    def _invite(self) -> None:
        if len(self.state.recordings.terrains) < 2:
            text = (
                "Select footprints in the project tree and choose Edit ▸ Label footprints, "
                "or choose File ▸ Choose a field sheet."
            )
            self.waiting.present("A fit needs two terrains or more", text, icon_name="tag")
        else:
            text = (
                "Press Fit. The settings suit most surveys as they are. The run ends by itself "
                "once its results can be relied on, and you can watch it get there."
            )
            self.waiting.present("Ready to fit", text, icon_name="activity")
        self._show(self.waiting)

    def _show_data(self) -> None:
        state = self.state
        everything = state.recordings.prepared
        if everything is None or not state.recordings.ready:
            self._data.setText("Being read…" if state.recordings.loading else "The recordings are not open.")
            self._checked, self._design_warnings, self._flag_warnings = None, (), ()
            return
        curves = state.recordings.training().curves
        self.run.lay_out(curves)
        table, labelled = curves.footprints, curves.footprints.terrain_index >= 0
        lines = [
            f"{counted(int(labelled.sum()), 'footprint')} of {counted(len(table.terrains), 'terrain')}",
            f"{counted(int(labelled[curves.footprint].sum()), 'echo', 'echoes')} in "
            + counted(len(curves.channels), "channel"),
        ]
        left_out = {
            "excluded": len(everything.curves.footprints) - len(table),
            "without a label": int((~labelled).sum()),
        }
        lines += [f"Left out: {count:,} {why}" for why, count in left_out.items() if count]
        self._data.setText("\n".join(lines))
        self._flag_warnings = tuple(lopsided_flags(everything.flags, table))
        self._check_design(table.take(labelled.nonzero()[0]), state.settings)

    def _check_design(self, footprints: FootprintTable, settings: Settings) -> None:
        """Confounding is worth knowing about before the fit."""

        def check(_: object) -> tuple[str, ...]:
            from engine.analysis.confounding import check_confounding

            return check_confounding(footprints, settings).warnings if len(footprints.terrains) > 1 else ()

        def show(warnings: tuple[str, ...]) -> None:
            self._design_warnings = warnings
            self.invalidate()

        if (footprints, settings) != self._checked:
            self._checked = footprints, settings
            self.state.jobs.start(
                "Checking the survey",
                check,
                show,
                on_failed=lambda error: show((str(error),)),
                key="confounding",
            )
