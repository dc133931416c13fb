"""Which software made a result."""

import platform
from importlib import metadata

VERSION = "1.1.0"
NUMERICAL_LIBRARIES = ("numpy", "scipy", "numba", "PyWavelets")


def versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in NUMERICAL_LIBRARIES}
    return {"sonargui": VERSION, "python": platform.python_version(), **libraries}
