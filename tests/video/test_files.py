import subprocess
import sys
from pathlib import Path

import pytest

from divescore.video import UnreadableVideo, Video, list_videos


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def listed(folder):
    return [path.relative_to(folder).as_posix() for path in list_videos([folder])]


def test_folders_are_walked_in_natural_order(tmp_path):
    touch(tmp_path, "dive10.mp4", "Dive2.MOV", "dive.MTS", "day 10/a.avi", "day 9/a.webm")
    assert listed(tmp_path) == [
        "day 9/a.webm",
        "day 10/a.avi",
        "dive.MTS",
        "Dive2.MOV",
        "dive10.mp4",
    ]


def test_hidden_files_and_sidecars_are_passed_over(tmp_path):
    touch(tmp_path, "a.mp4", "._a.mp4", "a.AAE", "Thumbs.db", ".trash/b.mp4", "__MACOSX/c.mp4")
    assert listed(tmp_path) == ["a.mp4"]


def test_a_named_file_is_kept_whatever_it_is_called(tmp_path):
    named = [tmp_path / ".notes.txt", tmp_path / "missing.mp4"]
    touch(tmp_path, ".notes.txt")
    assert list_videos(named) == named


def test_links_and_loops_list_no_file_twice(tmp_path):
    touch(tmp_path, "a.mp4")
    (tmp_path / "b.mp4").symlink_to(tmp_path / "a.mp4")
    (tmp_path / "loop").symlink_to(tmp_path)
    (tmp_path / "knot").symlink_to(tmp_path / "knot")
    assert list_videos([tmp_path, tmp_path / "a.mp4"]) == [tmp_path / "a.mp4"]


def test_a_locked_folder_gives_its_reason_and_spares_the_rest(tmp_path, monkeypatch):
    touch(tmp_path, "locked/a.mp4", "z.mp4")
    iterdir = Path.iterdir

    def refuse_locked(path):  # file modes do not bind an administrator
        if path.name == "locked":
            raise PermissionError
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", refuse_locked)
    assert listed(tmp_path) == ["locked", "z.mp4"]
    with pytest.raises(UnreadableVideo, match="permission"):
        Video(tmp_path / "locked")


@pytest.mark.skipif(sys.platform == "darwin", reason="there it is loaded at once, to hush it")
def test_listing_loads_no_decoder():
    code = "import sys; from divescore.video import list_videos; sys.exit('av' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True, cwd=Path(__file__).parents[2])


def test_files_that_are_not_taken_are_collected(tmp_path):
    touch(tmp_path, "a.gif", "b.braw", "named.bin", "day/c.jpg", "a.AAE", "Thumbs.db", "._a.gif")
    passed_over = []
    videos = list_videos([tmp_path, tmp_path / "named.bin"], passed_over)
    assert [video.name for video in videos] == ["named.bin"]
    assert passed_over == [tmp_path / name for name in ("a.gif", "b.braw", "day/c.jpg")]
