"""Where the public data sets and the peers' scripts are. Neither can ship with the project."""

import os
import sys
from pathlib import Path

DATA = Path(os.environ.get("SONARGUI_DATA", Path(__file__).parents[3] / "shared" / "data"))
PEERS = DATA.parent / "peers"
PEER_PYTHON = os.environ.get("SONARGUI_PEER_PYTHON", sys.executable)  # one with aeon and scikit-learn


def print_table(header, rows):
    for cells in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
