import subprocess
import sys

import pytest
from click.testing import CliRunner

from divescore.cli import main


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    (tmp_path / "a.mp4").write_bytes(b"video")
    (tmp_path / "good.csv").write_text("file,score\na,6\n")
    (tmp_path / "blank.csv").write_text("file,score\na,\n")
    (tmp_path / "bad.csv").write_text("file,score\na,65\nb,x\n")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("score . --dive 105D", "--dive: 105D is not a legal dive"),
        ("score . --height 4", "--height: no board is 4 m high"),
        ("score . --dive 624C --height 3m", "624C is an armstand"),
        ("score empty", "no videos in empty"),
        ("score typo", "no such file or folder: typo"),
        ("score . --sheet typo.csv", "cannot read typo.csv"),
        ("score . -o a.mp4", "will not write a.mp4"),
        ("score . -o out.ods", "will not write out.ods"),
        ("score . -o out.xlsx --format jsonl", "a workbook cannot hold"),
        ("score . -o empty", "will not write empty: it is a folder"),
        ("score . -o typo/out.csv", "its folder does not exist"),
        ("score . --sheet good.csv -o good.csv", "will not write good.csv"),
        ("score . --report a.mp4", "a.mp4 is not a folder"),
        ("evaluate . --sheet good.csv -o good.csv", "will not write good.csv"),
        ("evaluate . --sheet blank.csv", "gives no score, dive or height"),
    ],
)
def test_wrong_usage_gets_one_line_and_touches_nothing(folder, command, message):
    def contents():
        return {path: path.read_bytes() for path in folder.rglob("*.*")}

    before = contents()
    result = CliRunner().invoke(main, command)
    assert (result.exit_code, result.stdout) == (2, "")
    (line,) = result.stderr.splitlines()
    assert message in line
    assert contents() == before


def test_a_bad_sheet_is_listed_in_full_and_nothing_is_written(folder):
    result = CliRunner().invoke(main, "score . --sheet bad.csv -o out.csv")
    assert result.exit_code == 2
    assert result.stderr.count("(score)") == 2
    assert not (folder / "out.csv").exists()


def test_help_and_usage_errors_answer_without_torch():
    program = """
import sys
from click.testing import CliRunner
from divescore.cli import main
codes = [CliRunner().invoke(main, command).exit_code for command in sys.argv[1:]]
print(*codes, "torch" in sys.modules)
"""
    commands = ["--help", "score -h", "score . -o good.csv", "evaluate . --sheet good.csv -o a.mp4"]
    result = subprocess.run([sys.executable, "-c", program, *commands], capture_output=True)
    assert result.stdout.split() == [b"0", b"0", b"2", b"2", b"False"]
