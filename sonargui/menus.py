"""The menu bar. Qt turns Ctrl into Command, and moves About and Quit, on macOS."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QUndoGroup
from PySide6.QtWidgets import QMenu

from engine.store.project import Source

from .errors import show_log
from .exports import export_model, export_report
from .help import show_about, show_help
from .jobs import Job
from .pages.catalogue import PAGES
from .places import preferences, recent_projects
from .state.results import MODEL
from .state.runs import can_fit, start_fit
from .theme import APPEARANCES, apply_theme
from .widgets.reading_dialog import show_reading_settings
from .widgets.relink import relink
from .words import plain_caption
from .workspace import Workspace

if TYPE_CHECKING:
    from .main_window import MainWindow

Key = QKeySequence.StandardKey


class Menus(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.actions: dict[str, QAction] = {}  # by text, without the marks
        self._window = window
        self._conditions: dict[QAction, Callable[[], object]] = {}
        self._undo = QUndoGroup(self)
        titles = ("&File", "&Edit", "&View", "&Run", "&Help")
        file, self._edit, view, run, help_menu = (QMenu(title, window) for title in titles)
        for menu in (file, self._edit, view, run, help_menu):
            window.menuBar().addMenu(menu)
        self._fill_file(file)
        self._fill_edit(self._edit)
        self._fill_view(view)
        self._fill_run(run)
        self._fill_help(help_menu)

    def follow(self, workspace: Workspace) -> None:
        state = workspace.state
        self._undo.addStack(state.document.undo_stack)
        self._undo.setActiveStack(state.document.undo_stack)
        self._edit.addActions([*workspace.tree.edits.for_footprints, *workspace.tree.edits.for_results])
        changes = (
            state.recordings.changed,
            state.results.changed,
            state.jobs.changed,
            workspace.page_changed,
        )
        for signal in changes:
            signal.connect(self._enable)
        self._enable()

    def _add(
        self,
        menu: QMenu,
        text: str,
        act: Callable[[], object],
        keys: str | Key = "",
        when: Callable[[], object] | None = None,
    ) -> QAction:
        action = self.actions[text.replace("&", "").rstrip("…")] = QAction(text, self)
        action.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else QKeySequence.keyBindings(keys))
        action.setMenuRole(QAction.MenuRole.NoRole)  # or macOS takes "settings" for its Preferences
        action.triggered.connect(self._window.finish_typing)
        action.triggered.connect(lambda: act())
        menu.addAction(action)
        if when:
            self._conditions[action] = when
        return action

    def _enable(self) -> None:
        for action, condition in self._conditions.items():
            action.setEnabled(bool(condition()))

    def _fill_file(self, menu: QMenu) -> None:
        window, commands = self._window, self._window.commands
        add = partial(self._add, menu)

        def is_open() -> object:
            return window.page_name or source()

        def source() -> Source | None:
            return window.state.document.project.source

        def model() -> object:
            return window.state.results.current(MODEL)

        add("Open &recordings…", commands.open_folder, "Ctrl+Shift+O")
        add("Open a &table or array file…", commands.open_file)
        add("&Open a project…", commands.open_project, Key.Open)
        recent = menu.addMenu("Open re&cent")
        recent.aboutToShow.connect(lambda: self._fill_recent(recent))
        add("Try the e&xample", commands.try_example)
        menu.addSeparator()
        add("Choose a &field sheet…", commands.choose_sheet, when=source)
        add("Remove the field sheet", commands.remove_sheet, when=lambda: (one := source()) and one.sheet)
        add("&How the files are read…", lambda: show_reading_settings(window, window.state), when=source)
        add("Rea&d the recordings again", lambda: window.state.recordings.reload(), Key.Refresh, source)
        add(
            "&Locate recordings…",
            lambda: relink(window, window.state),
            when=lambda: window.state.recordings.missing,
        )
        menu.addSeparator()
        add("&Save", commands.save, Key.Save, is_open)
        add("Save &as…", commands.save_as, "Ctrl+Shift+S", is_open)
        add("Export the &model…", lambda: export_model(window, window.state), "Ctrl+E", model)
        add("Export a re&port…", lambda: export_report(window, window.state), "Ctrl+Shift+E", model)
        menu.addSeparator()
        add("Load settings…", commands.load_settings, when=is_open)
        add("Save settings…", commands.save_settings, when=is_open)
        menu.addSeparator()
        add("Clos&e the project", lambda: window.switch_project(None), Key.Close, is_open)
        add("&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)

    def _fill_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in recent_projects():
            action = menu.addAction(plain_caption(f"{path.stem}  ({path.parent})"))
            action.triggered.connect(lambda _=False, path=path: self._window.commands.open_path(path))
        if menu.isEmpty():
            menu.addAction("No projects yet").setEnabled(False)

    def _fill_edit(self, menu: QMenu) -> None:
        undo, redo = self._undo.createUndoAction(self, "&Undo"), self._undo.createRedoAction(self, "&Redo")
        undo.setShortcuts(Key.Undo)
        redo.setShortcuts(Key.Redo)
        self.actions.update(Undo=undo, Redo=redo)
        menu.addActions([undo, redo])
        menu.addSeparator()

    def _fill_view(self, menu: QMenu) -> None:
        for number, (name, entry) in enumerate(PAGES.items(), 1):
            self._add(menu, entry.title, partial(self._window.show_page, name), f"Ctrl+{number}")
        menu.addSeparator()
        submenu, group = menu.addMenu("&Appearance"), QActionGroup(self)
        for appearance, text in APPEARANCES.items():
            action = group.addAction(self._add(submenu, text, partial(_choose_appearance, appearance)))
            action.setCheckable(True)
            action.setChecked(appearance == preferences().value("appearance", "system"))

    def _fill_run(self, menu: QMenu) -> None:
        window = self._window

        def fit() -> None:
            window.show_page("fit")
            start_fit(window.state)

        def running() -> Job | None:
            return next((job for job in window.state.jobs.active if job.queued), None)

        def stoppable() -> bool:
            return (job := running()) is not None and job.stoppable

        def end(how: Callable[[Job], None]) -> None:
            if job := running():
                how(job)

        self._add(menu, "&Fit a model", fit, "Ctrl+Return", lambda: can_fit(window.state))
        self._add(menu, "&Stop and keep", lambda: end(Job.stop), "Ctrl+.", stoppable)
        self._add(menu, "&Discard the run", lambda: end(Job.cancel), when=running)

    def _fill_help(self, menu: QMenu) -> None:
        window = self._window
        self._add(menu, "&Help on this page", lambda: show_help(window, window.page_name), Key.HelpContents)
        self._add(menu, "What the &statistics mean", lambda: show_help(window, "statistics"))
        self._add(menu, "&Keyboard shortcuts", lambda: show_help(window, "shortcuts"))
        menu.addSeparator()
        self._add(menu, "Show the &log", show_log)
        self._add(menu, "&About sonargui", lambda: show_about(window)).setMenuRole(QAction.MenuRole.AboutRole)


def _choose_appearance(appearance: str) -> None:
    preferences().setValue("appearance", appearance)
    apply_theme(appearance)
