import csv
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from threading import Barrier

import pytest
from openpyxl import load_workbook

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


def columns(path, *names):
    return [tuple(row[name] for name in names) for row in records(path)]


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
    assert out.with_name("out.backup-1.csv").exists()


def test_typed_cells_follow_their_dive_into_the_new_file(out):
    write(out, [DIVE, LATER])
    typed = {"coach_score": "6½", "diver": "Diver A", "Drill": "lead-up"}
    type_into(out, typed, {"dive": "403b"}, delimiter=";")
    write(out, [replace(DIVE, entry_s=0.4), replace(DIVE, entry_s=2.6), LATER])
    new, first, second = records(out)
    assert (new["coach_score"], new["Drill"]) == ("", "")
    assert first == replace(DIVE, entry_s=2.6).cells() | typed
    assert (second["dive"], second["coach_dive"]) == ("103B", "403b")


def test_a_typed_row_outlives_its_dive(out):
    write(out, [DIVE, LATER, replace(DIVE, entry_s=60)])
    type_into(out, {}, {"coach_score": "6"})
    for _ in range(2):
        write(out, [DIVE])
        assert columns(out, "entry_s", "coach_score") == [("2.50", ""), ("30.00", "6")]
    assert "kept from an earlier run" in records(out)[1]["note"]


def test_a_video_that_cannot_be_read_now_keeps_its_dives(out):
    write(out, [DIVE])
    write(out, [Row(DIVE.file, status=Status.UNREADABLE)])
    assert columns(out, "status") == [("ok",), ("unreadable",)]
    write(out, [DIVE])
    assert records(out) == [DIVE.cells()]


MONDAY = replace(DIVE, file="mon/a.mp4", flight_s=1.2, recorded="2027-01-11 18:02:10")
UNDATED = replace(MONDAY, recorded="")


@pytest.mark.parametrize(
    ("first", "changes"),
    [
        (UNDATED, {"file": "thu/a.mp4", "entry_s": 2.55}),
        (UNDATED, {"file": "mon/a.mov"}),
        (UNDATED, {"entry_s": 2.9, "flight_s": 1.5}),
        (MONDAY, {"recorded": "2027-01-14 18:03:44"}),
        (MONDAY, {"file": "thu/a.mp4", "recorded": "2027-01-14 18:02:10"}),
    ],
)
def test_a_second_day_is_added_and_takes_no_mark_from_the_first(out, first, changes):
    second = replace(first, **changes)
    write(out, [first])
    type_into(out, {"coach_score": "6"})
    write(out, [second])
    assert records(out) == [first.cells() | {"coach_score": "6"}, second.cells()]
    assert list(out.parent.iterdir()) == [out]


def test_a_video_still_on_disk_keeps_its_mark_from_a_namesake_that_measures_alike(out):
    (out.parent / "mon").mkdir()
    (out.parent / "mon/a.mp4").touch()
    write(out, [UNDATED])
    type_into(out, {"coach_score": "6"})
    write(out, [replace(UNDATED, file="thu/a.mp4")])
    assert columns(out, "file", "coach_score") == [("mon/a.mp4", "6"), ("thu/a.mp4", "")]


@pytest.mark.parametrize(("first", "flight_s"), [(MONDAY, 1.25), (UNDATED, 1.2)])
def test_marks_follow_a_renamed_folder(out, first, flight_s):
    write(out, [first])
    type_into(out, {"coach_score": "6"})
    write(out, [replace(first, file="11 January/a.mp4", flight_s=flight_s)])
    assert columns(out, "file", "coach_score") == [("11 January/a.mp4", "6")]


def test_what_cannot_be_carried_is_kept_in_a_backup_that_is_named(out, caplog):
    saved = []
    for words in ("late kick", "bent knees"):
        write(out, [DIVE])
        type_into(out, {"commentary": words})
        saved.append(out.read_bytes())
    write(out, [DIVE])
    backups = [out.with_name(f"out.backup-{number}.csv") for number in (1, 2)]
    assert [backup.read_bytes() for backup in backups] == saved
    assert [message.split("kept as ")[1] for message in caplog.messages] == list(map(str, backups))


def test_a_spreadsheets_way_of_saving_needs_no_backup(out):
    write(out, [MONDAY, LATER])
    respelled = {"entry_s": "2,5", "dd": "1,7", "recorded": "11.01.2027 18:02", "diver": "Ø"}
    type_into(out, respelled, {"dd": "1,7"}, delimiter=";")
    out.write_bytes(out.read_text("utf-8").encode("cp1252"))
    write(out, [MONDAY])
    assert list(out.parent.iterdir()) == [out]
    assert records(out)[0] == MONDAY.cells() | {"diver": "Ø"}


@pytest.mark.parametrize("format", ["table", "jsonl"])
def test_other_formats_are_backed_up_when_rows_would_go(out, format):
    write(out, [DIVE], format)
    write(out, [DIVE, LATER], format)
    before = out.read_bytes()
    write(out, [DIVE], format)
    assert [path.read_bytes() for path in out.parent.glob("*backup*")] == [before]


def test_the_first_versions_csv_gains_the_new_columns(out):
    cells = dict(list(DIVE.cells().items())[:23]) | {"coach_score": "6", "Drill": "x"}
    out.write_text(f"{','.join(cells)}\n{','.join(cells.values())}\n", "utf-16")
    assert read_sheet(out).marks[0].score == 6
    new = replace(DIVE, entry_s=2.56, entry_angle_deg=8, recorded="2027-01-11 18:02:10")
    write(out, [new])
    assert records(out) == [new.cells() | {"coach_score": "6", "Drill": "x"}]


def test_a_new_file_saved_by_rename_during_the_run_loses_neither_rows_nor_marks(out):
    def rows():
        yield DIVE
        draft = out.with_name("draft")
        draft.write_bytes(out.read_bytes())
        type_into(draft, {"coach_score": "6"})
        draft.replace(out)
        yield LATER

    write(out, rows())
    assert columns(out, "entry_s", "coach_score") == [("2.50", "6"), ("30.00", "")]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_runs_at_one_time_keep_each_others_rows(tmp_path, name):
    out, together = tmp_path / name, Barrier(3)

    def rows(file):
        for entry_s in (2, 30, 60):
            together.wait()
            yield replace(DIVE, file=file, entry_s=entry_s)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda file: write(out, rows(file)), ("a.mp4", "b.mp4", "c.mp4")))
    assert sorted((mark.file[0], mark.entry_s) for mark in read_sheet(out).marks) == [
        (file, entry_s) for file in "abc" for entry_s in (2, 30, 60)
    ]


def test_rows_are_saved_beside_a_file_that_is_locked_when_the_run_ends(out, monkeypatch):
    def replace_unless_open(draft, target, replace=Path.replace):
        if target == out:  # as Windows does while Excel has it
            raise PermissionError(13, "Permission denied")
        return replace(draft, target)

    write(out, [DIVE])
    monkeypatch.setattr(Path, "replace", replace_unless_open)
    with pytest.raises(DivescoreError, match=r"open in a spreadsheet.*out\.new-1\.csv"):
        write(out, [replace(DIVE, score=8, total=40.8)])
    assert {path.name: records(path)[0]["score"] for path in out.parent.iterdir()} == {
        "out.csv": "7.0",
        "out.new-1.csv": "8.0",
    }


def test_rows_are_saved_beside_a_file_that_becomes_foreign(out):
    def rows():
        yield DIVE
        out.write_text("a shopping list")

    with pytest.raises(DivescoreError, match=r"would be lost.*out\.new-1\.csv"):
        write(out, rows())
    assert out.read_text() == "a shopping list"
    assert records(out.with_name("out.new-1.csv")) == [DIVE.cells()]


def test_a_workbook_holds_numbers_and_text_and_never_a_formula(tmp_path):
    out = tmp_path / "out.xlsx"
    for _ in range(2):
        write(out, [replace(DIVE, file="=1+1.mp4", diver="007", coach_comment="'=a\x07b")])
    header, row = load_workbook(out).active.rows
    cells = {heading.value: cell for heading, cell in zip(header, row, strict=True)}
    assert tuple(cells) == COLUMNS
    assert (cells["file"].value, cells["file"].data_type) == ("=1+1.mp4", "s")
    assert [cells[name].value for name in ("diver", "dd", "entry_angle_deg")] == ["007", 1.7, -12]
    assert read_sheet(out).marks[0].comment == "'=a b"
    assert list(tmp_path.iterdir()) == [out]


def test_a_workbook_keeps_its_marks_and_its_other_tabs(tmp_path):
    out = tmp_path / "out.xlsx"
    write(out, [MONDAY])
    book = load_workbook(out)
    book.active.cell(2, COLUMNS.index("coach_score") + 1, 6.5)
    book.create_sheet("Plan")["A1"] = "=1+1"
    book.save(out)
    saved = out.read_bytes()
    for _ in range(2):
        write(out, [replace(MONDAY, entry_s=2.6), LATER])
    assert [(mark.entry_s, mark.score) for mark in read_sheet(out).marks] == [
        (2.6, 6.5),
        (30, None),
    ]
    assert load_workbook(out)["Plan"]["A1"].value == "=1+1"
    assert out.with_name("out.backup-1.xlsx").read_bytes() == saved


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
    assert (row["coach_score"], row["note"]) == ("6", "the sheet or venue has coach_score 7")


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
