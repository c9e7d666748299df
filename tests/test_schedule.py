import shutil
import subprocess
import sys

from divescore import Judge
from divescore.schedule import Crew


def test_rows_do_not_depend_on_order_or_on_the_number_of_workers(judge, examples):
    videos, expected = sorted(examples.glob("*.mp4")), judge.score(examples)
    other = Judge(judge.weights, "cpu")
    for cores in (1, 4):
        other.crew = Crew(other.network.senses, cores)
        assert other.score(*reversed(videos)) == expected[::-1]


def test_a_worker_that_dies_costs_only_its_own_file(judge, examples):
    other = Judge(judge.weights, "cpu")
    other.crew = Crew(other.network.senses, 1)
    other.score(examples / "simulated-1.mp4")
    (worker,) = other.crew.idle
    videos = sorted(examples.glob("*.mp4"))[:2]

    def kill(video, *_):
        if video == videos[0]:
            worker.process.kill()

    lost, scored = other.score_videos(videos, progress=kill)
    assert (lost.status, scored.dive) == ("unreadable", "203C")
    assert "stopped abruptly" in lost.note


def test_a_plain_script_works_beside_files_named_like_libraries(examples, tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "numpy.py").write_text("raise SystemExit('the wrong numpy')")
    shutil.copy(examples / "simulated-1.mp4", tmp_path / "work")
    script = tmp_path / "script.py"
    script.write_text("from divescore import Judge\nprint(Judge.load().score('.')[0].dive)")
    result = subprocess.run([sys.executable, script], cwd=tmp_path / "work", capture_output=True)
    assert (result.stdout.split(), result.stderr) == ([b"105B"], b"")


def test_workers_need_no_torch_and_scoring_no_training():
    program = """
import sys, divescore.worker, divescore.study
assert "torch" not in sys.modules
import divescore.judge
assert not [name for name in sys.modules if name.startswith(("divescore.train", "divescore.sim"))]
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
