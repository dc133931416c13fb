"""Files that the builds need and that are made from others: icons and the licence notices."""

from pathlib import Path

from notices import notices
from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from resources import resource_path

ICON_PIXELS = 1024


def write_assets(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    reader = QImageReader(str(resource_path("icon.svg")))
    reader.setScaledSize(QSize(ICON_PIXELS, ICON_PIXELS))
    reader.read().save(str(folder / "sonargui.png"))
    with Image.open(folder / "sonargui.png") as icon:
        icon.save(folder / "sonargui.ico")
        icon.save(folder / "sonargui.icns")
    (folder / "THIRD-PARTY-NOTICES.txt").write_text(notices(), encoding="utf-8")
