"""Numbers and users' text, as the window words them."""

import html


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def plain_tooltip(text: str) -> str:
    """Tooltips guess whether they hold markup. This one shows the text as it is, and wraps it."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>" if text else ""


def plain_caption(text: str) -> str:
    """In buttons, tabs and menus, a single ampersand marks a shortcut."""
    return text.replace("&", "&&")
