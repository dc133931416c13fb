"""The manual, shown from files that ship with the app."""

from PySide6.QtGui import QKeySequence, QTextBlockFormat, QTextCursor
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QMessageBox, QTextBrowser, QWidget

from resources import resource_path

from .widgets import dialogs
from .widgets.basics import column, row

TOPICS = (
    "start", "echoes", "fit", "effects", "compare", "validation", "selection", "field",
    "projects", "statistics", "shortcuts",
)  # fmt: skip


class HelpWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("sonargui help")
        self._texts = [resource_path(f"help/{topic}.md").read_text(encoding="utf-8") for topic in TOPICS]
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        self.topics = QListWidget()
        self.topics.setAccessibleName("Topics")
        self.topics.setSpacing(4)
        for narrow in (self.search, self.topics):
            narrow.setMaximumWidth(210)
        self.topics.addItems([text.partition("\n")[0].lstrip("# ") for text in self._texts])
        self.text = QTextBrowser(openLinks=False)
        self.text.document().setDocumentMargin(20)
        layout = row(column(self.search, self.topics, spacing=8), self.text, spacing=12)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        self.resize(900, 620)
        self.topics.currentRowChanged.connect(self._show_text)
        self.search.textChanged.connect(self._filter)

    def show_topic(self, topic: str) -> None:
        self.search.clear()
        self.topics.setCurrentRow(TOPICS.index(topic or "start"))

    def _show_text(self, place: int) -> None:
        control = QKeySequence("Ctrl+A").toString(QKeySequence.SequenceFormat.NativeText)[:-1]
        self.text.setMarkdown(self._texts[place].replace("Ctrl+", control))
        block = self.text.document().begin()
        while block.isValid():
            spacing = block.blockFormat()
            spacing.setLineHeight(120, QTextBlockFormat.LineHeightTypes.ProportionalHeight.value)
            spacing.setTopMargin(16 if spacing.headingLevel() > 1 else 3)
            spacing.setBottomMargin(5)
            QTextCursor(block).setBlockFormat(spacing)
            block = block.next()
        self.text.find(self.search.text())

    def _filter(self, words: str) -> None:
        matches = [words.casefold() in text.casefold() for text in self._texts]
        for place, matching in enumerate(matches):
            self.topics.setRowHidden(place, not matching)
        if any(matches) and not matches[self.topics.currentRow()]:
            self.topics.setCurrentRow(matches.index(True))
        self._show_text(self.topics.currentRow())


def show_help(parent: QWidget, topic: str) -> None:
    window = parent.window().findChild(HelpWindow) or HelpWindow(parent.window())
    window.show_topic(topic)
    window.show()
    window.raise_()


def show_about(parent: QWidget) -> None:
    from engine.version import VERSION

    text = (
        f"sonargui {VERSION}\n\nIt works offline, and sends nothing anywhere.\n\nThe methods follow Zhu, "
        "Caspers, Morris, Wu and Müller (2018), Technometrics 60(1), and Zhu, Vannucci and Cox (2010), "
        "Biometrics 66(2).\n\nThe window is built with Qt, under the LGPL."
    )
    box = dialogs.message_box(parent, text, QMessageBox.Icon.NoIcon)
    box.setIconPixmap(parent.windowIcon().pixmap(64, 64))
    box.open()
