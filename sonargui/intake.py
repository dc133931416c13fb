"""What the files that a user opens or drops stand for."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.errors import InputError

from .libraries import load_libraries
from .widgets import dialogs


def is_ours(path: Path) -> bool:
    if path.suffix.lower() != ".h5":
        return False
    load_libraries()
    from engine.store.model_file import is_sonargui_file

    return is_sonargui_file(path)


def recordings_and_sheet(paths: list[Path]) -> tuple[Path | None, Path | None]:
    """Several recordings or terrain folders stand for the folder that holds them."""
    load_libraries()
    from engine.readers.sheet import is_field_sheet

    sheet = next((path for path in paths[:2] if is_field_sheet(path)), None)
    others = [path for path in paths if path != sheet]
    if len({path.parent for path in others}) > 1:
        raise InputError("These come from several folders. Put them in one, and drop that.")
    return others[0].parent if len(others) > 1 else next(iter(others), None), sheet


def offer_sheet(parent: QWidget, folder: Path, contents: str = "labels and columns") -> Path | None:
    """Without it, the names of memory cards or days would be taken for terrains, and positions be missed."""
    load_libraries()
    from engine.readers.sheet import field_sheets_in

    for sheet in field_sheets_in(folder):
        question = f"{sheet.name}, in this folder, looks like a field sheet. Take {contents} from it?"
        if dialogs.offer(parent, question):
            return sheet
    return None
