import csv
import json
from dataclasses import replace
from pathlib import Path

import pytest

from divescore.errors import DivescoreError
from divescore.output import Destination, RowWriter
from divescore.rows import COLUMNS, Row, Status
from divescore.sheet import read_sheet

DIVE = Row(
    "pool/é.mp4",
    entry_s=2.5,
    dive="103B",
    dive_name="Forward 1½ somersaults pike",
    height_m=1,
    dd=1.7,
    score=7,
    score_low=6.4,
    score_high=7.6,
    total=35.7,
    entry_angle_deg=-12,
)
LATER = replace(DIVE, entry_s=30)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out.csv"


def write(path, rows, format=None):
    RowWriter(Destination(path, format), [Path(DIVE.file)]).write(rows)


def records(path):
    with path.open(encoding="utf-8-sig", newline="") as lines:
        return list(csv.DictReader(lines))


def type_into(path, *typed, delimiter=","):
    """Type cells into the first rows and save, as a spreadsheet would."""
    rows = records(path)
    for row, cells in zip(rows, typed, strict=False):
        row.update(cells)
    with path.open("w", encoding="utf-8", newline="") as lines:
        writer = csv.DictWriter(lines, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def interrupted():
    yield DIVE
    raise KeyboardInterrupt


def test_a_csv_file_tells_excel_that_it_is_utf8(out):
    write(out, [DIVE, LATER])
    assert out.read_bytes().startswith(b"\xef\xbb\xbffile,entry_s,")
    assert records(out) == [DIVE.cells(), LATER.cells()]


def test_a_pipe_gets_plain_csv(capsysbinary):
    write(None, [DIVE])
    header, row = capsysbinary.readouterr().out.decode().splitlines()
    assert header == ",".join(COLUMNS)
    assert row.startswith("pool/é.mp4,2.50,,103B,")


def test_a_name_like_a_formula_stays_text_and_reads_back(out):
    write(out, [replace(DIVE, file="=1+1.mp4", coach_score=6)])
    assert (records(out)[0]["file"], records(out)[0]["entry_angle_deg"]) == ("'=1+1.mp4", "-12")
    assert list(read_sheet(out).by_video([Path("=1+1.mp4")])) == [Path("=1+1.mp4")]


def test_json_lines_hold_numbers_and_nulls(tmp_path):
    write(tmp_path / "out.jsonl", [replace(DIVE, score=7.04)])
    values = json.loads((tmp_path / "out.jsonl").read_text("utf-8"))
    assert tuple(values) == COLUMNS
    assert (values["score"], values["status"], values["coach_score"]) == (7, "ok", None)


def test_an_interrupted_run_leaves_whole_rows_in_a_new_file(out):
    with pytest.raises(KeyboardInterrupt):
        write(out, interrupted())
    assert records(out) == [DIVE.cells()]


def test_an_interrupted_run_leaves_an_old_file_as_it_was(out):
    write(out, [DIVE, LATER])
    before = out.read_bytes()
    with pytest.raises(KeyboardInterrupt):
        write(out, interrupted())
    assert out.read_bytes() == before
    assert list(out.parent.iterdir()) == [out]


@pytest.mark.parametrize("format", ["table", "csv", "jsonl"])
def test_earlier_output_is_replaced(out, format):
    write(out, [DIVE, LATER], format)
    write(out, [LATER])
    assert records(out) == [LATER.cells()]


def test_typed_cells_follow_their_dive_into_the_new_file(out):
    write(out, [DIVE, LATER])
    typed = {"coach_score": "6½", "diver": "Diver A", "Drill": "lead-up"}
    type_into(out, typed, {"dive": "403b"}, delimiter=";")
    write(out, [replace(DIVE, entry_s=0.4), replace(DIVE, entry_s=2.6), LATER])
    new, first, second = records(out)
    assert (new["coach_score"], new["Drill"]) == ("", "")
    assert first == replace(DIVE, entry_s=2.6).cells() | typed
    assert (second["dive"], second["coach_dive"]) == ("103B", "403b")


def test_a_typed_row_outlives_its_dive_and_its_video(out):
    write(out, [DIVE, replace(DIVE, file="gone.mp4"), replace(DIVE, file="unmarked.mp4")])
    type_into(out, {"coach_score": "6"}, {"coach_score": "5"})
    for _ in range(2):
        write(out, [Row(DIVE.file, status=Status.NO_DIVE)])
        assert [(row["file"], row["entry_s"], row["coach_score"]) for row in records(out)] == [
            (DIVE.file, "", ""),
            (DIVE.file, "2.50", "6"),
            ("gone.mp4", "2.50", "5"),
        ]


def test_cells_typed_during_the_run_are_carried_too(out):
    def rows():
        yield DIVE
        type_into(out, {"coach_score": "6"})

    write(out, [DIVE])
    write(out, rows())
    assert records(out)[0]["coach_score"] == "6"


def test_a_typed_cell_wins_over_a_sheet_that_differs(out):
    write(out, [DIVE])
    type_into(out, {"coach_score": "6", "coach_height_m": "1m"})
    write(out, [replace(DIVE, coach_score=7, coach_height_m=1)])
    (row,) = records(out)
    assert (row["coach_score"], row["note"]) == ("6", "the sheet has coach_score 7")


@pytest.mark.parametrize(
    ("typed", "format", "message"),
    [
        ({"coach_score": "6"}, "jsonl", "only a CSV can keep"),
        ({"score": "5"}, "csv", "belongs in coach_score"),
        ({"dive": "403B", "coach_dive": "203B"}, "csv", "retyped dive"),
    ],
)
def test_typed_cells_that_cannot_be_carried_stop_the_run_first(out, typed, format, message):
    write(out, [DIVE])
    type_into(out, typed)
    with pytest.raises(DivescoreError, match=message):
        RowWriter(Destination(out, format), [])


@pytest.mark.parametrize("content", [b"file,score\na,6\n", b"\x00\x00\xff\xd8", b'{"a": 1}\n'])
def test_a_foreign_file_is_never_replaced(out, content):
    out.write_bytes(content)
    with pytest.raises(DivescoreError, match="would be lost"):
        write(out, [DIVE])
    assert out.read_bytes() == content


def test_a_retyped_height_becomes_the_coachs(out):
    write(out, [DIVE])
    type_into(out, {"height_m": "3"})
    sheet = read_sheet(out)
    assert (sheet.marks[0].height_m, "retyped" in sheet.warnings[0]) == (3, True)
    write(out, [DIVE])
    assert records(out)[0]["coach_height_m"] == "3"
