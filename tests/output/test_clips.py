import unicodedata
from pathlib import Path, PureWindowsPath

import numpy as np
import pytest

from divescore.analyse.analysis import Analysis
from divescore.output.clip_names import folder_name
from divescore.output.clips import ClipFolder, span_s
from divescore.rows import Row
from divescore.scoring.announce import Judged

NAMES = ["../up", "..", ".", "/top", "C:\\x", "a/b", "a\\b", "a_b", "CON", "nul.txt", "COM¹", "a\0"]
NAMES += ["Unnamed", "", "why?", "é" * 200, "é" * 201, "Jr.", ".hidden", "\udcff"]


def found(takeoff_s, x_px=0):
    return Analysis(takeoff_s, takeoff_s + 1, np.array([x_px, 0]), 50, 1)


@pytest.fixture
def add(examples, tmp_path):
    """Files an example's dive, as a new run would, and gives the folder's clips."""

    def run(diver="", takeoff_s=1, only=None, **cells):
        row = Row("", diver=diver, dive="103B", height_m=1, recorded="2027-01-13 18:00:00", **cells)
        dive = Judged(examples / "simulated-1.mp4", row, None, found(takeoff_s))
        list(ClipFolder(tmp_path / "out").add([dive], only))
        clips = (tmp_path / "out").rglob("*.mp4")
        return sorted(clip.relative_to(tmp_path / "out").as_posix() for clip in clips)

    return run


def test_every_name_is_its_own_plain_folder_on_any_system():
    folders = list(map(folder_name, NAMES))
    assert len({folder.casefold() for folder in folders}) == len(NAMES)
    for folder in folders:
        assert PureWindowsPath(folder).parts == (folder,) and len(folder.encode()) < 100
        assert folder.split(".")[0].upper() not in ("", "CON", "NUL", "COM¹")
        assert folder[-1] not in ". " and not set(folder) & set('<>:"/\\|?*\0')


def test_spellings_of_a_name_share_a_folder(add):
    add("Diver É", 0.2)
    assert add(unicodedata.normalize("NFD", "diver é"), 1.6) == [
        f"Diver É/2027-01-13_103B_1m_0{number}.mp4" for number in (1, 2)
    ]


def test_a_users_file_is_never_replaced_and_a_clip_that_they_renamed_is_not_cut_again(
    add, tmp_path
):
    theirs = tmp_path / "out/Diver A/2027-01-13_103B_1m_01.mp4"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("theirs")
    assert add("Diver A")[1] == "Diver A/2027-01-13_103B_1m_02.mp4"
    theirs.with_name("2027-01-13_103B_1m_02.mp4").rename(theirs.with_name("best.mp4"))
    assert [Path(clip).stem for clip in add("Diver A", 1.1)] == [theirs.stem, "best"]
    assert theirs.read_text() == "theirs"


def test_a_clip_follows_corrections_and_never_a_lack_of_them(add):
    assert add() == ["Unnamed/2027-01-13_103B_1m_01.mp4"]
    assert add("Diver A") == ["Diver A/2027-01-13_103B_1m_01.mp4"]
    corrected = ["Diver B/2027-01-13_403C_1m_01.mp4"]
    assert add("Diver B", coach_dive="403C", only="Diver A") == corrected
    assert add() == corrected


def test_a_link_in_the_folder_is_not_followed_out_of_it(add, tmp_path):
    for name in ("out", "elsewhere"):
        (tmp_path / name).mkdir()
    (tmp_path / "out/Diver A").symlink_to(tmp_path / "elsewhere")
    assert len(add("Diver A")) == 1
    assert not list((tmp_path / "elsewhere").iterdir())


def test_a_clip_has_the_whole_approach_unless_the_board_was_still_in_use():
    assert span_s([found(10)], 0) == span_s([found(7, x_px=300), found(10)], 1) == (5.5, 13.5)
    in_turn = [found(7), found(10), found(13)]
    assert span_s(in_turn, 1) == pytest.approx((8.8, 12.2))
