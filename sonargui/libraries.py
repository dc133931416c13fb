"""The large libraries, imported once the window is up."""

import threading
from importlib import import_module

LIBRARIES = ("pyqtgraph", "numba", "scipy.fft", "scipy.special", "h5py", "h5netcdf", "pywt", "soundfile")

_lock = threading.Lock()


def load_libraries() -> None:
    """Called before any job or page, since two threads can deadlock while importing parts of one package."""
    with _lock:
        for name in LIBRARIES:
            import_module(name)
