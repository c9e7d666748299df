import csv
import shutil
from pathlib import Path

import pytest

from divescore import Judge
from divescore.sheet import read_sheet
from divescore.venue.calibrate import calibrate

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(scope="session")
def released():
    """Six simulated dives, a strict coach's marks for five, and the venues that releases made."""
    return RELEASED


@pytest.fixture(scope="session")
def judge(private_cache):
    """On the default device, so that the command finds its analyses in the cache."""
    with Judge.load() as loaded:
        yield loaded


@pytest.fixture(scope="session")
def shipped(judge):
    return judge.score(RELEASED / "practice.mp4")


@pytest.fixture
def video(tmp_path, shipped):
    (tmp_path / "videos").mkdir()
    return Path(shutil.copy(RELEASED / "practice.mp4", tmp_path / "videos"))


@pytest.fixture
def sheet(tmp_path):
    """Writes a sheet whose rows are these dictionaries, for `practice.mp4` unless they say."""

    def write(*rows, name="sheet.csv"):
        rows = [{"file": "practice.mp4"} | row for row in rows]
        with (tmp_path / name).open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list({key: 0 for row in rows for key in row}))
            writer.writeheader()
            writer.writerows(rows)
        return tmp_path / name

    return write


@pytest.fixture
def mark(judge, video, tmp_path):
    """Calibrates the test's venue with a sheet."""

    def run(sheet, videos=(video,)):
        marks = read_sheet(sheet).by_video(videos)
        return calibrate(judge.analyser, judge.scorer, tmp_path / "pool.sqlite", videos, marks)

    return run


@pytest.fixture
def venue(mark):
    return mark(RELEASED / "marks.csv").venue
