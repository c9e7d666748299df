import json
import os
import shutil
import signal
import subprocess
import sys

import pytest
import torch

from divescore.network import weights
from divescore.network.weights import SHIPPED
from divescore.rows import COLUMNS


def test_the_examples_get_their_dives_heights_and_totals(divescore, examples):
    result = divescore("score", examples)
    assert result.returncode == 0
    assert [(row["dive"], row["height_m"], row["dd"]) for row in result.rows] == [
        ("105B", "3", "2.4"),
        ("203C", "1", "2.0"),
        ("403B", "1", "2.4"),
        ("5132D", "3", "2.1"),
    ]
    for row in result.rows:
        score = float(row["score"])
        assert float(row["total"]) == pytest.approx(3 * score * float(row["dd"]))
        assert float(row["score_low"]) < score < float(row["score_high"])
        assert row["status"] == "uncalibrated"
    good, short, loose, _ = result.rows
    assert float(good["score"]) > max(float(short["score"]), float(loose["score"])) + 1.5
    assert [row["rotation"] for row in (good, short, loose)] == ["vertical", "short", "over"]
    assert "short on entry" in short["commentary"]


def test_bad_files_get_a_reason_and_the_rest_are_scored(divescore, examples, tmp_path):
    shutil.copy(examples / "simulated-1.mp4", tmp_path / "=1+1 Zoë.mp4")
    (tmp_path / "broken.mp4").write_text("not a video")
    (tmp_path / "._hidden.mp4").write_text("passed over")
    result = divescore("score", ".", "--dive", "103B", cwd=tmp_path)
    assert result.returncode == 1
    scored, broken = result.rows
    assert (scored["file"], scored["dive"], scored["dd"]) == ("'=1+1 Zoë.mp4", "103B", "1.6")
    assert "looks like 105B" in scored["note"]
    assert (broken["status"], broken["score"]) == ("unreadable", "")
    assert "not a video" in broken["note"]


def test_evaluate_compares_with_a_sheet_that_scoring_never_sees(divescore, examples, tmp_path):
    sheet = tmp_path / "marks.csv"
    sheet.write_text("file,dive,score\nsimulated-1,105B,8\nsimulated-2,303C,5\n")
    result = divescore("evaluate", examples, "--sheet", sheet, "--format", "jsonl")
    figures = {
        next(iter(f.values())): f["value"] for f in map(json.loads, result.stdout.splitlines())
    }
    assert figures["dive_accuracy"] == 0.5
    assert figures["award_rank_correlation"] == pytest.approx(1)


def one_line(result):
    assert (result.returncode, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    return line


def test_a_damaged_model_gets_one_line(divescore, examples, tmp_path):
    model = tmp_path / "model.safetensors"
    model.write_bytes(SHIPPED.read_bytes()[:-50] + bytes(range(50)))
    assert "damaged" in one_line(divescore("score", examples, "--model", model))


def test_a_model_of_the_last_release_is_left_alone_with_the_command_that_rebuilds_it(
    divescore, examples, tmp_path, monkeypatch
):
    model = tmp_path / "old.safetensors"
    shipped = weights.read_stored(SHIPPED, "model")
    monkeypatch.setitem(weights.FORMAT_VERSIONS, "model", 2)
    weights.write_stored(model, "model", shipped)
    before = model.read_bytes()
    assert "divescore train PATH" in one_line(divescore("score", examples, "--model", model))
    assert model.read_bytes() == before


def test_a_dive_marked_zero_has_failed(divescore, examples, tmp_path):
    sheet = tmp_path / "marks.csv"
    sheet.write_text("file,day,score\nsimulated-1,2027-01-13,0\n")
    (row,) = divescore("score", examples / "simulated-1.mp4", "--sheet", sheet).rows
    assert (row["score"], row["total"], row["commentary"]) == ("0.0", "0.00", "Failed dive.")
    assert (row["dive"], row["recorded"]) == ("105B", "2027-01-13")


def test_an_empty_cache_without_a_network_gets_one_line(divescore, examples, tmp_path):
    offline = os.environ | {"HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    assert "needs the internet" in one_line(divescore("score", examples, "--no-cache", env=offline))


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has a GPU")
def test_cuda_without_a_gpu_gets_one_line(divescore, examples):
    assert "no CUDA device" in one_line(divescore("score", examples, "--device", "cuda"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize(("ending", "code"), [("interrupt", 130), ("close", 141)])
def test_stopping_early_leaves_whole_rows_and_no_traceback(examples, tmp_path, ending, code):
    for index in range(40):
        shutil.copy(examples / "simulated-2.mp4", tmp_path / f"{index}.mp4")
    with subprocess.Popen(
        [sys.executable, "-m", "divescore", "score", tmp_path, "--format", "jsonl", "--no-cache"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        lines = [process.stdout.readline()]
        if ending == "close":
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
            lines += process.stdout.readlines()
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == code
    assert len(lines) < 40
    assert all(tuple(json.loads(line)) == COLUMNS for line in lines)
