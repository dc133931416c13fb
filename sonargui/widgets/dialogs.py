"""Questions and file choosers. Call them as `dialogs.name(...)`, so that tests can answer."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QInputDialog, QMessageBox, QWidget

from engine.store.atomic import check_target

from ..places import file_name, preferences
from ..words import plain_caption
from .basics import Part, column

MODEL_FILES = "Models (*.h5)"
CSV_FILES = "CSV table (*.csv)"
SHEET_FILES = "Field sheets (*.csv *.xlsx *.xls *.txt *.tsv);;All files (*)"
DATA_FILES = "Echo data (*.npz *.npy *.mat *.h5 *.hdf5 *.csv *.xlsx *.txt *.wav *.flac);;All files (*)"


def choose_folder(parent: QWidget, title: str) -> Path | None:
    return _chosen(QFileDialog.getExistingDirectory(parent, title, str(_last_folder())))


def choose_file(parent: QWidget, title: str, kinds: str) -> Path | None:
    return _chosen(QFileDialog.getOpenFileName(parent, title, str(_last_folder()), kinds)[0])


def choose_target(parent: QWidget, title: str, name: str, kinds: str, inputs: Iterable[Path]) -> Path | None:
    """Where to save, never over `inputs`. `name` has no ending; `kinds` is like "A (*.a);;B (*.b)"."""
    if path := ask_target(parent, title, name, kinds):
        check_target(path, inputs)
    return path


def ask_target(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    dialog = QFileDialog(parent, title, str(_last_folder()), kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.selectFile(file_name(name).replace(".", "-"))

    def use_ending(kind: str) -> None:
        dialog.setDefaultSuffix(kind.partition("*.")[2].split()[0].rstrip(")"))

    use_ending(kinds)
    dialog.filterSelected.connect(use_ending)
    chosen = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return _chosen(chosen)


def ask_text(parent: QWidget, title: str, question: str, suggestions: list[str]) -> str | None:
    text, accepted = QInputDialog.getItem(parent, title, question, suggestions or [""], editable=True)
    return text.strip() if accepted else None


def tell(parent: QWidget | None, message: str) -> None:
    box = message_box(parent, message, QMessageBox.Icon.Warning)
    box.open()


def confirm(parent: QWidget, message: str, action: str) -> bool:
    box = message_box(parent, message, QMessageBox.Icon.Question)
    box.addButton(plain_caption(action), QMessageBox.ButtonRole.AcceptRole)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    return box.exec() != QMessageBox.StandardButton.Cancel


def offer(parent: QWidget, message: str) -> bool:
    """For something harmless, so Yes is the default."""
    box = message_box(parent, message, QMessageBox.Icon.Question)
    box.addButton(QMessageBox.StandardButton.No)
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Yes))
    return box.exec() == QMessageBox.StandardButton.Yes


def show_panel(parent: QWidget, title: str, width: int, *parts: Part) -> QDialog:
    """A dialog with nothing to confirm."""
    dialog, buttons = QDialog(parent), QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = column(*parts, buttons)
    layout.setContentsMargins(18, 16, 18, 16)
    dialog.setLayout(layout)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(width)
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
    return dialog


def message_box(parent: QWidget | None, message: str, kind: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(kind, "sonargui", message, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.finished.connect(box.deleteLater)
    return box


def _last_folder() -> Path:
    return Path(str(preferences().value("folder", str(Path.home()))))


def _chosen(text: str) -> Path | None:
    if not text:
        return None
    preferences().setValue("folder", str(Path(text).parent))
    return Path(text)
