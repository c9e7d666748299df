import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def footage():
    """The folder of real footage, which may not be redistributed."""
    folder = os.environ.get("DIVESCORE_FOOTAGE")
    if not folder:
        pytest.skip("needs real footage: set DIVESCORE_FOOTAGE to the data folder")
    return Path(folder)
