import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from divescore import DivescoreError, Judge
from divescore.venue import Said, open_venue, venue_path

STRICTER = 1.5


def read(path):
    with path.open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def write(path, rows, **style):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, rows[0], **style)
        writer.writeheader()
        writer.writerows(rows)


def test_suggest_mark_calibrate_and_score_again(divescore, video, shipped, tmp_path):
    sheet, venue = tmp_path / "marks.csv", tmp_path / "brown.safetensors"
    divescore("calibrate", video.parent, "--suggest", 5, "-o", sheet)
    rows, left = read(sheet), {f"{row.entry_s:.2f}": row for row in shipped}
    opinions = {"dive", "height_m", "score", "total", "commentary", "rotation", "splash", "note"}
    assert not opinions & set(rows[0])
    for row in rows:
        minutes, seconds = row["time"].split(":")
        assert 60 * int(minutes) + float(seconds) == pytest.approx(float(row["entry_s"]), abs=0.06)
        row["coach_score"] = round(2 * (left.pop(row["entry_s"]).score - STRICTER)) / 2
    write(sheet, rows, delimiter=";")

    fitted = divescore("calibrate", video.parent, "--sheet", sheet, "--venue", venue)
    assert fitted.returncode == 0
    assert "5 marks, each dive left out in turn" in fitted.stdout
    assert "always the coach's median" in fitted.stdout
    (unmarked,) = (row for row in Judge.load(venue=venue).score(video) if row.coach_score is None)
    assert unmarked.status == "ok"
    assert unmarked.score == pytest.approx(left.popitem()[1].score - STRICTER, abs=0.5)

    divescore("calibrate", video, "--suggest", 3, "--venue", venue, "-o", sheet)
    first, *kept = read(sheet)
    assert (float(first["entry_s"]), first["coach_score"]) == (unmarked.entry_s, "")
    assert kept == [{name: str(cell) for name, cell in row.items()} for row in rows]


def test_every_dive_is_kept_with_its_row_and_what_was_said(venue, video):
    dives, rows = venue.dives(), Judge.load(venue=venue.path).score(video)
    assert [dive.said.score for dive in dives] == [5.5, 3, 3.5, 4.5, 2, None]
    assert [row.diver for row in rows] == [f"Diver {name}" for name in "ABCAB"] + [""]
    assert [dive.day for dive in dives] == [date(2027, 1, 13)] * 4 + [None] * 2
    for dive, row in zip(dives, rows, strict=True):
        assert dive.video == video
        assert (dive.row.dive, dive.row.recorded) == (row.dive, row.recorded)
        assert dive.row.score == pytest.approx(row.score, abs=0.11)
    assert 0 < sum(dives[4].losses.values()) <= 10.05 - 2


def test_a_sheet_wins_over_the_venue_and_leaves_it_alone(venue, video, sheet):
    before = venue.path.read_bytes()
    typed = sheet({"time": 10, "score": 9, "comment": "better"})
    row = Judge.load(venue=venue.path).score(video, sheet=typed)[1]
    assert (row.diver, row.coach_score, row.coach_dive) == ("Diver B", 9, "103B")
    assert row.coach_comment == "better"
    assert venue.path.read_bytes() == before


def test_a_blind_judge_sees_nothing_that_was_said(venue, video):
    rows = [each.row for each in Judge.load(venue=venue.path).examine(video, blind=True)]
    assert {(row.diver, row.coach_score, row.coach_dive) for row in rows} == {("", None, "")}


def test_what_is_not_a_dive_has_no_row(venue, video):
    with venue.writing() as tables:
        tables.say(venue.dives()[5].id, Said(not_a_dive=True))
    assert len(venue.dives()) == len(Judge.load(venue=venue.path).score(video)) == 5


def test_a_renamed_copy_marked_again_counts_once(venue, video, mark, sheet, tmp_path):
    copy = shutil.move(video, tmp_path / "renamed.mp4")
    again = mark(sheet({"file": copy.name, "time": 4, "score": 6}), [copy])
    first, *others = venue.dives()
    assert (len(others), again.corrected) == (5, 1)
    assert (first.said.score, first.diver, first.video) == (6, "Diver A", copy)


def test_a_failed_dive_loses_its_score_and_teaches_nothing(venue, video, mark, sheet):
    again = mark(sheet({"time": 4, "score": 0}, {"time": 34, "score": 5}))
    assert venue.dives()[0].id not in again.learned.in_use
    assert Judge.load(venue=venue.path).score(video)[0].coach_score == 0


def test_marks_that_do_not_help_are_kept_but_move_nothing(video, shipped, mark, sheet):
    shifts = zip(shipped, [0, 0, 0.5, 0, 0, -0.5], strict=True)
    result = mark(sheet(*({"time": row.entry_s, "score": row.score + by} for row, by in shifts)))
    assert not result.learned.check.helps
    rows = Judge.load(venue=result.venue.path).score(video)
    assert [row.score for row in rows] == [row.score for row in shipped]
    assert all(row.coach_score for row in rows)


def test_runs_at_once_lose_no_mark(divescore, video, sheet, tmp_path):
    def run(extra):
        rows = [{"time": 4 + 6 * at, "score": 4 + at / 2} for at in range(5)] + [extra]
        typed = sheet(*rows, name=f"{list(extra)[1]}.csv")
        return divescore("calibrate", video, "--sheet", typed, "--venue", tmp_path / "v.sqlite")

    with ThreadPoolExecutor() as threads:
        results = threads.map(run, [{"time": 34, "score": 7}, {"time": 34, "diver": "Diver D"}])
    assert [result.returncode for result in results] == [0, 0]
    *others, last = open_venue(tmp_path / "v.sqlite").dives()
    assert (len(others), last.said.score, last.diver) == (5, 7, "Diver D")


def test_a_venue_is_refitted_with_its_videos_gone(divescore, venue, video):
    video.unlink()
    result = divescore("calibrate", "--venue", venue.path)
    assert result.returncode == 0
    assert "5 marks, each diver left out in turn" in result.stdout


def test_too_few_marks_are_said_plainly_and_make_no_venue(mark, sheet, tmp_path):
    rows = [{"time": time_s, "score": 5} for time_s in (4, 10, 16, 100, 200)]
    with pytest.raises(DivescoreError, match="only 3 dives have a usable score") as error:
        mark(sheet(*rows))
    assert "line 5 (practice.mp4): no dive was found at that time" in str(error.value)
    assert not (tmp_path / "pool.sqlite").exists()


def test_a_name_is_kept_in_the_data_folder_and_a_path_where_it_is():
    assert venue_path("Brown").parts[-2:] == ("venues", "brown.sqlite")
    assert venue_path("pools/brown.safetensors").as_posix() == "pools/brown.safetensors"
