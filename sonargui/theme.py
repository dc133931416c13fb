"""The look, in light and dark."""

from dataclasses import asdict, dataclass
from string import Template

import qtawesome
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from resources import resource_path

APPEARANCES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}
ICON_GREY = "#7d8896"  # legible on both themes, so that icons need no repainting
GAP = 12  # pixels between the parts of a page


@dataclass(frozen=True)
class Theme:
    window: str
    sidebar: str
    surface: str  # cards and plots
    hover: str
    border: str
    ink: str
    muted: str
    faint: str
    accent: str  # as text or a line
    accent_fill: str  # behind white text
    accent_wash: str
    good: str
    good_wash: str
    warning: str
    warning_wash: str
    danger: str
    danger_wash: str


LIGHT = Theme(
    window="#f5f7f9", sidebar="#ebeff3", surface="#ffffff", hover="#e0e6ec", border="#d9dfe6",
    ink="#1b2430", muted="#586474", faint="#9aa4b1",
    accent="#0b6e85", accent_fill="#0b7289", accent_wash="#d5e9ef",
    good="#1d7044", good_wash="#e1f3e8", warning="#855600", warning_wash="#fdf2d6",
    danger="#b3261e", danger_wash="#fce8e6",
)  # fmt: skip
DARK = Theme(
    window="#161a20", sidebar="#101318", surface="#1e242c", hover="#2a323c", border="#323b47",
    ink="#e4e9ef", muted="#a0abb9", faint="#667180",
    accent="#5cc4dc", accent_fill="#137d95", accent_wash="#173b46",
    good="#6fd39b", good_wash="#17332a", warning="#efc462", warning_wash="#3a3018",
    danger="#f59a92", danger_wash="#43211f",
)  # fmt: skip


def theme() -> Theme:
    """The colours in force. A widget gets `QEvent.StyleChange` when they change."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def icon(name: str, colour: str = ICON_GREY) -> QIcon:
    """One of the Phosphor icons, by its name, such as "play" or "folder-open"."""
    return qtawesome.icon(f"ph.{name}", color=colour, color_disabled=QColor(125, 136, 150, 110))


def apply_theme(appearance: str = "system") -> None:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    hints = application.styleHints()
    schemes = {"light": Qt.ColorScheme.Light, "dark": Qt.ColorScheme.Dark}
    hints.setColorScheme(schemes.get(appearance, Qt.ColorScheme.Unknown))  # for title bars and file dialogs
    colours = DARK if schemes.get(appearance, hints.colorScheme()) == Qt.ColorScheme.Dark else LIGHT
    if not application.styleSheet():
        application.setStyle("Fusion")
        application.setFont(_font(application.font()))
    application.setPalette(_palette(colours))
    sheet = Template(resource_path("style.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(asdict(colours), icons=resource_path("icons").as_posix()))


def _font(system: QFont) -> QFont:
    font = QFont(system)
    if system.family() in ("Sans Serif", "DejaVu Sans") and QFontDatabase.hasFamily("Inter"):
        font.setFamily("Inter")  # no desktop has chosen a font, and Qt's last resort is very wide
    return font


def _palette(colours: Theme) -> QPalette:
    role = QPalette.ColorRole
    roles = {
        colours.window: (role.Window, role.AlternateBase),
        colours.surface: (role.Base, role.Button, role.ToolTipBase, role.Light),
        colours.ink: (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText),
        colours.faint: (role.PlaceholderText,),
        colours.border: (role.Mid, role.Midlight, role.Dark),
        colours.accent: (role.Link, role.LinkVisited, role.Accent),
        colours.accent_wash: (role.Highlight,),
    }
    palette = QPalette(QColor(colours.window))
    for colour, painted in roles.items():
        for one in painted:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(colours.faint))
    return palette
