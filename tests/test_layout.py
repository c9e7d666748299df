"""Data flows one way: a stage imports only those before it."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import divescore

PACKAGE = Path(divescore.__file__).parent
STAGES = [
    *("errors", "files", "names", "anatomy", "rules", "rows"),
    *("video", "find", "network", "track", "analyse"),
    *("sheet", "scoring", "venue", "output", "pages", "judge", "train", "cli"),
]


def imported_stages(file):
    for node in ast.walk(ast.parse(file.read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("divescore"):
            yield from node.module.split(".")[1:2] or (alias.name for alias in node.names)


@pytest.mark.parametrize("stage", STAGES)
def test_no_stage_reaches_forward(stage):
    files = list((PACKAGE / stage).rglob("*.py")) or [PACKAGE / f"{stage}.py"]
    used = {name for file in files for name in imported_stages(file)}
    assert used <= set(STAGES[: STAGES.index(stage) + 1])


def test_every_part_of_the_package_is_a_stage():
    parts = {path.stem for path in PACKAGE.iterdir() if path.is_dir() or path.suffix == ".py"}
    assert {part for part in parts if not part.startswith("__")} == set(STAGES)


def test_workers_start_without_scipy():
    program = "import sys, divescore.analyse.worker; exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_workers_and_the_judge_start_without_torch():
    program = "import sys, divescore.analyse.worker, divescore.judge; exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
