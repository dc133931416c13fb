import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, which cannot be redistributed with the project."""
    folder = Path(os.environ.get("SONARGUI_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the public data sets are absent; set SONARGUI_DATA to their folder")
    return folder
