import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from divescore import Judge
from divescore.analyse import cache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DIVESCORE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache" / "analyses"


@pytest.fixture
def clip(examples, tmp_path):
    return shutil.copy(examples / "simulated-1.mp4", tmp_path / "clip.mp4")


def scored(*paths, **options):
    """The rows, and whether the network was needed for them."""
    with Judge.load(**options) as judge:
        return judge.score(*paths), judge.analyser.network.loaded is not None


def test_a_second_pass_gives_the_same_rows_without_the_slow_imports(folder, clip, divescore):
    first = divescore("score", clip).stdout
    barred = dict.fromkeys(["torch", "huggingface_hub", "scipy.stats", "flask", "openpyxl"])
    program = f"import sys; sys.modules.update({barred}); from divescore.cli import main; main()"
    command = [sys.executable, "-c", program, "score", clip]
    assert subprocess.run(command, capture_output=True, encoding="utf-8").stdout == first
    assert "105B" in first


def test_a_renamed_video_is_not_analysed_again(folder, clip):
    (row,), _ = scored(clip)
    moved = clip.rename(clip.with_name("moved.mp4"))
    assert scored(moved) == ([replace(row, file=moved.as_posix())], False)


@pytest.mark.parametrize("small_bytes", [0, 10**9])
def test_other_content_under_the_same_name_size_and_date_is_analysed(
    folder, clip, examples, monkeypatch, small_bytes
):
    monkeypatch.setattr(cache, "SMALL_BYTES", small_bytes)
    dives = []
    for name in ("simulated-1.mp4", "simulated-2.mp4"):
        content = (examples / name).read_bytes()
        padding = 10**6 - len(content)
        clip.write_bytes(content + (padding.to_bytes(4) + b"free").ljust(padding, b"\0"))
        os.utime(clip, (0, 0))
        dives += [row.dive for row in scored(clip)[0]]
    assert dives == ["105B", "203C"]


def test_new_code_does_not_use_old_analyses(folder, clip, monkeypatch):
    rows, _ = scored(clip)
    monkeypatch.setattr(cache, "_code_id", lambda: "a later release")
    assert scored(clip) == (rows, True)


def test_an_interrupted_folder_resumes(folder, examples):
    videos, read = sorted(examples.glob("*.mp4")), set()
    with Judge.load(jobs=1) as judge:
        rows = judge.score_videos(videos)
        next(rows), next(rows)
        rows.close()
        resumed = list(judge.score_videos(videos, progress=lambda video, *_: read.add(video)))
    assert [row.dive for row in resumed] == ["105B", "203C", "403B", "5132D"]
    assert videos[0] not in read


@pytest.mark.parametrize("damage", ["cut", "flipped", "unwritable"])
def test_a_damaged_or_unwritable_cache_only_costs_time(folder, clip, damage):
    rows, _ = scored(clip)
    (entry,) = folder.iterdir()
    content = entry.read_bytes()
    entry.write_bytes(content[:999] if damage == "cut" else content[:-99] + bytes(range(99)))
    if damage == "unwritable":
        shutil.rmtree(folder)
        folder.write_text("a file where the folder should be")
    assert scored(clip) == (rows, True)


def test_the_least_recently_used_entries_go_first(folder, examples, monkeypatch):
    first, second, third, _ = sorted(examples.glob("*.mp4"))
    for video in (first, second, first):
        scored(video)
    monkeypatch.setattr(
        cache, "LIMIT_BYTES", 1.25 * sum(f.stat().st_size for f in folder.iterdir())
    )
    scored(third)
    assert [scored(video)[1] for video in (first, second)] == [False, True]


def test_no_cache_keeps_nothing(folder, clip):
    assert scored(clip, cache=False)[1]
    assert not folder.exists()
