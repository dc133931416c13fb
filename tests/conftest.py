import os

import pytest

from tests.benchmarks.shared import DATA

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def shared_data():
    """The public data sets, which cannot be redistributed with the project."""
    if not DATA.is_dir():
        pytest.skip("the public data sets are absent; set SONARGUI_DATA to their folder")
    return DATA
