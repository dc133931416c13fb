"""Where both frozen programs start."""

import os
import sys

import platformdirs

from engine.version import VERSION
from sonargui.cli import main

# Kernels are compiled for this processor, so they are kept for each user and never shipped.
os.environ.setdefault("NUMBA_CACHE_DIR", platformdirs.user_cache_dir("sonargui", False, VERSION))

# A windowed program has no standard streams.
sys.stdout = sys.stdout or open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115, PTH123
sys.stderr = sys.stderr or sys.stdout

main()
