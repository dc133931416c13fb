"""What the hooks would bundle and the app never uses. `sonargui self-test` shows if this goes too far."""

import re
from pathlib import PurePath

UNUSED_MODULES = [
    # In a developer's environment, and imported by our libraries only if present.
    "arviz", "hypothesis", "IPython", "mypy", "openpyxl", "pandas", "pytest", "setuptools", "xarray", "yaml",
    "tkinter", "pyqtgraph.opengl", "pyqtgraph.examples", "numba.cuda.tests", "numba.tests",
    *(f"PySide6.Qt{name}" for name in ("DBus", "Designer", "Network", "Qml", "Quick", "QuickWidgets", "Sql")),
    *(f"scipy.{name}" for name in ("integrate", "interpolate", "optimize", "signal", "spatial", "stats")),
]  # fmt: skip

_UNUSED_FILES = re.compile(
    r"""
    PySide6/.*(translations/|opengl32sw|Qt6?(Qml|Quick|Pdf|VirtualKeyboard|EglF|Designer))
    | PySide6/.*plugins/(egldeviceintegrations|generic|networkinformation|tls)/
    | PySide6/.*plugins/imageformats/(lib)?q(gif|icns|pdf|tga|tiff|wbmp|webp)
    | PySide6/.*plugins/platforms/(lib)?q(direct2d|eglfs|linuxfb|minimal|vkkhrdisplay|vnc)
    | PySide6/.*plugins/platformthemes/libqgtk3
    | mpl-data/sample_data/
    | PIL/_avif
    """,
    re.VERBOSE,
)


def pruned(entries: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """PyInstaller's (name, source, kind) entries. A link's source is the name of what it points to."""
    return [
        (name, source, kind)
        for name, source, kind in entries
        if not _UNUSED_FILES.search(PurePath(source if kind == "SYMLINK" else name).as_posix())
    ]
