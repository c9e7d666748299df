import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from divescore import DivescoreError, Judge


@pytest.fixture
def lone():
    with Judge.load(device="cpu", jobs=1, cache=False) as judge:
        yield judge


def test_rows_do_not_depend_on_order_or_on_the_number_of_workers(judge, examples):
    videos, expected = sorted(examples.glob("*.mp4")), judge.score(examples)
    for jobs in (1, 4):
        with Judge.load(device="cpu", jobs=jobs, cache=False) as other:
            assert other.score(*reversed(videos)) == expected[::-1]


def test_a_worker_that_dies_costs_only_its_own_file(lone, examples):
    lone.score(examples / "simulated-1.mp4")
    (worker,) = lone.analyser.pool.idle
    videos = sorted(examples.glob("*.mp4"))[:2]

    def kill(video, *_):
        if video == videos[0]:
            worker.process.kill()

    lost, scored = lone.score_videos(videos, progress=kill)
    assert (lost.status, scored.dive) == ("unreadable", "203C")
    assert "stopped abruptly" in lost.note


def test_a_worker_that_died_idle_costs_nothing(lone, examples):
    expected = lone.score(examples / "simulated-1.mp4")
    (worker,) = lone.analyser.pool.idle
    worker.process.kill()
    worker.process.wait()
    assert lone.score(examples / "simulated-1.mp4") == expected


def test_an_exception_in_one_dive_costs_one_row(lone, examples, monkeypatch):
    model, videos, doomed = lone.analyser.network.model(), sorted(examples.glob("*.mp4"))[:2], []

    def describe(pictures):
        """Fails on the first dive that it meets, whenever it meets it."""
        doomed.append(pictures.tobytes())
        return 1 / 0 if doomed[-1] == doomed[0] else model.describe(pictures)

    broken = replace(model, describe=describe)
    monkeypatch.setattr(lone.analyser.network.loaded, "model", broken)
    lone.score(videos[0])  # two videos may reach the worker in either order
    lost, scored = lone.score(videos)
    assert (lost.status, lost.score, scored.dive) == ("unreadable", None, "203C")
    assert lost.entry_s == pytest.approx(3.2, abs=0.3)
    assert "failed on this dive" in lost.note


def test_closing_a_judge_ends_its_workers(examples):
    with Judge.load(device="cpu", cache=False) as judge:
        judge.score(examples / "simulated-1.mp4")
        (worker,) = judge.analyser.pool.idle
    assert worker.process.poll() is not None


def test_several_threads_may_use_one_judge(judge, lone, examples):
    video = examples / "simulated-1.mp4"
    (expected,) = judge.score(video)
    with ThreadPoolExecutor(3) as threads:
        scored = [threads.submit(lone.score, video) for _ in range(2)]
        sought = threads.submit(lone.analyser.analyse_at, video, expected.entry_s - 1)
    assert [each.result() for each in scored] == [[expected]] * 2
    assert sought.result().entry_s == pytest.approx(expected.entry_s, abs=0.05)
    assert len(lone.analyser.pool.idle) == 1


def test_closing_a_judge_stops_another_threads_run_and_blames_no_video(lone, examples):
    reading, closed = threading.Event(), threading.Event()

    def progress(*_):
        reading.set()
        closed.wait(60)

    with ThreadPoolExecutor(1) as thread:
        rows = thread.submit(list, lone.score_videos(examples, progress=progress))
        reading.wait(60)
        lone.close()
        closed.set()
        with pytest.raises(DivescoreError, match="stopped before"):
            rows.result()
    assert not lone.analyser.pool.idle


def test_a_video_left_over_from_a_closed_run_does_not_hang(lone, examples):
    videos = lone.analyser.analyse(sorted(examples.glob("*.mp4")))
    *_, last = (next(videos) for _ in range(4))
    videos.close()
    for _ in range(2):
        with pytest.raises(DivescoreError, match="stopped before"):
            list(last)


def test_a_plain_script_works_beside_files_named_like_libraries(examples, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "numpy.py").write_text("raise SystemExit('the wrong numpy')")
    shutil.copy(examples / "simulated-1.mp4", tmp_path / "work")
    script = tmp_path / "script.py"
    script.write_text(
        "import divescore\nprint(divescore.Judge.load(cache=False).score('.')[0].dive)"
    )
    result = subprocess.run([sys.executable, script], cwd=tmp_path / "work", capture_output=True)
    assert (result.stdout.split(), result.stderr) == ([b"105B"], b"")
