"""What the user should know before trusting a page."""

from collections.abc import Iterable

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QFrame, QLabel

from ..theme import icon, theme
from .basics import button, label, row

ICONS = {"info": "info", "good": "check-circle", "warning": "warning", "danger": "warning-octagon"}
SHOWN_FOLDED = 2


class Banner(QFrame):
    """Hidden while it has nothing to say. Tones: info, good, warning, danger."""

    def __init__(self, tone: str = "warning") -> None:
        super().__init__()
        self.messages: tuple[str, ...] = ()
        self._unfolded = False
        self._icon, self._text = QLabel(), label(wrap=True)
        self._text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._more = button("", self._toggle, role="quiet")
        self.line = row(self._icon, self._text, self._more, spacing=10)  # add a button here if one helps
        self.line.setContentsMargins(12, 7, 10, 7)
        self.line.setStretchFactor(self._text, 1)
        self.setLayout(self.line)
        self.set_messages((), tone)

    def set_messages(self, messages: Iterable[str], tone: str = "") -> None:
        """Empty and repeated messages are dropped."""
        self.messages = tuple(dict.fromkeys(filter(None, messages)))
        if tone and tone != self.property("tone"):
            self.setProperty("tone", tone)
            self.style().polish(self)
            self._paint_icon()
        hidden = len(self.messages) - SHOWN_FOLDED
        self._text.setText("\n".join(self.messages if self._unfolded else self.messages[:SHOWN_FOLDED]))
        self._more.setText("Show less" if self._unfolded else f"{hidden} more")
        self._more.setVisible(hidden > 0)
        self.setVisible(bool(self.messages))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange and self.property("tone"):
            self._paint_icon()
        super().changeEvent(event)

    def _toggle(self) -> None:
        self._unfolded = not self._unfolded
        self.set_messages(self.messages)

    def _paint_icon(self) -> None:
        tone = self.property("tone")
        self._icon.setPixmap(icon(ICONS[tone], getattr(theme(), tone, theme().accent)).pixmap(18, 18))
