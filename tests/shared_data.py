"""The public data that some tests read, which is no part of the repository."""

import os
from pathlib import Path

import pytest

DATA_FOLDER = Path(os.environ.get("NOSOGRAPH_DATA", Path(__file__).resolve().parents[2] / "shared" / "data"))


def shared_data(*parts: str) -> Path:
    """A path in the data folder. Skips the test if it is not there."""
    path = DATA_FOLDER.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"{path} is absent; set NOSOGRAPH_DATA to the folder of evaluation data")
    return path
