"""Settings panels, made from the schema."""

from collections.abc import Iterator
from functools import partial
from operator import attrgetter
from typing import Any

from pydantic.fields import FieldInfo
from PySide6.QtWidgets import QFormLayout, QWidget

from engine.errors import InvalidSettings
from engine.settings import Settings

from ..state.project import ProjectState
from ..theme import icon
from ..words import plain_tooltip
from .basics import button, column, holder, label, row
from .setting_editors import Editor, editor_for, written

NAME_COLUMNS = {
    "model.covariates",
    "model.group",
    "classifier.folds_from",
    "selection.batch",
    "model.categorical",
}
EDITOR_WIDTH = 124


class SettingsForm(QWidget):
    """Edits the project's settings, undoably. Name sections ("model") or fields ("model.group", "seed")."""

    def __init__(self, state: ProjectState, *names: str, without: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.editors: dict[str, Editor] = {}
        self._state = state
        self._fields = {path: field for name in names for path, field in _fields(name) if path not in without}
        usual, advanced = _form(), _form()
        self._advanced = holder(advanced)
        self._problem = label(role="error", wrap=True)
        self._unfold = button("Advanced", self._toggle, role="quiet", icon_name="caret-right")
        self._reset = button(
            "Reset", self._restore, role="quiet", tooltip="Put these settings back to their defaults."
        )
        controls = row(self._unfold, None, self._reset)
        self.setLayout(column(usual, self._problem, controls, self._advanced, spacing=6))
        for wanted, form in ((False, usual), (True, advanced)):  # in this order, for the Tab key
            for path, field in self._fields.items():
                if _is_advanced(field) == wanted:
                    self._add(form, path, field)
        self._unfold.setVisible(advanced.rowCount() > 0)
        self._advanced.hide()
        state.settings_changed.connect(self._show_values)
        state.recordings.changed.connect(self._show_columns)
        self._show_values()

    def _add(self, form: QFormLayout, path: str, field: FieldInfo) -> None:
        columns = (lambda: self._state.recordings.columns) if path in NAME_COLUMNS else None
        editor = self.editors[path] = editor_for(field.annotation, partial(self._commit, path), columns)
        editor.widget.setToolTip(plain_tooltip(field.description or ""))
        editor.widget.setAccessibleName(field.title or path)
        editor.widget.setFixedWidth(EDITOR_WIDTH)
        line = row(label(field.title or path, wrap=True, tooltip=field.description or ""), editor.widget)
        line.setStretch(0, 1)
        form.addRow(line)

    def _commit(self, path: str, value: Any) -> None:
        title = self._fields[path].title
        try:
            self._state.change_settings(f"Change {title}", **_nested({path: value}))
        except InvalidSettings as error:
            self._show_values()
            self._problem.setText(f"{title} was not changed: {error.reason}.")
            self._problem.show()
        else:
            self._show_values()

    def _restore(self) -> None:
        defaults = {path: field.default for path, field in self._fields.items()}
        self._state.change_settings("Reset settings", **_nested(defaults))

    def _toggle(self) -> None:
        self._advanced.setVisible(self._advanced.isHidden())
        self._unfold.setIcon(icon("caret-right" if self._advanced.isHidden() else "caret-down"))

    def _value(self, path: str) -> Any:
        return attrgetter(path)(self._state.settings)

    def _show_values(self) -> None:
        self._problem.hide()
        for path, editor in self.editors.items():
            editor.show(self._value(path))
        self._reset.setVisible(any(self._value(path) != one.default for path, one in self._fields.items()))

    def _show_columns(self) -> None:
        for path in NAME_COLUMNS & self.editors.keys():
            self.editors[path].show(self._value(path))


def unusual_settings(settings: Settings) -> list[str]:
    """Those that are not at their defaults, as the panels name them."""
    fields = (entry for name in Settings.model_fields for entry in _fields(name))
    values = ((field, attrgetter(path)(settings)) for path, field in fields)
    return [f"{field.title}: {written(value)}" for field, value in values if value != field.default]


def _form() -> QFormLayout:
    form = QFormLayout()
    form.setContentsMargins(0, 0, 0, 0)
    form.setVerticalSpacing(6)
    return form


def _is_advanced(field: FieldInfo) -> bool:
    return isinstance(field.json_schema_extra, dict) and bool(field.json_schema_extra["advanced"])


def _fields(name: str) -> Iterator[tuple[str, FieldInfo]]:
    section, _, only = name.partition(".")
    field = Settings.model_fields[section]
    inner: dict[str, FieldInfo] | None = getattr(field.annotation, "model_fields", None)
    if inner is None:
        yield name, field
    else:
        yield from ((f"{section}.{key}", inner[key]) for key in ([only] if only else inner))


def _nested(values: dict[str, Any]) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for path, value in values.items():
        section, _, name = path.rpartition(".")
        (changes.setdefault(section, {}) if section else changes)[name] = value
    return changes
