import csv
import shutil


def test_mondays_mark_stays_mondays(divescore, examples, tmp_path):
    for day, example in (("mon", 1), ("thu", 2)):
        (tmp_path / day).mkdir()
        shutil.copy(examples / f"simulated-{example}.mp4", tmp_path / day / "IMG_0001.mp4")
    (tmp_path / "log.csv").write_text(
        "Video,Time,Coach Score\nmon/IMG_0001,,6½\nmon/IMG_0001,3:05:00,4\nIMG_0002,,7\n", "cp1252"
    )
    monday = divescore("score", "mon", "--sheet", "log.csv", "-o", "m.csv", cwd=tmp_path)
    assert "passed over 1 row for other videos (line 4: IMG_0002)" in monday.stderr
    assert "line 3: mon/IMG_0001 has no dive within 5 s of 185 s" in monday.stderr

    thursday = divescore("score", "thu", "--sheet", "m.csv", "-o", "m.csv", cwd=tmp_path)
    assert (monday.returncode, thursday.returncode) == (0, 0)
    rows = csv.DictReader((tmp_path / "m.csv").read_text("utf-8-sig").splitlines())
    assert [(row["file"], row["coach_score"]) for row in rows] == [
        ("mon/IMG_0001.mp4", "6.5"),
        ("thu/IMG_0001.mp4", ""),
    ]


def test_every_reader_of_a_sheet_names_a_mark_that_meets_no_dive(
    divescore, judge, examples, tmp_path, caplog
):
    sheet, video = tmp_path / "marks.csv", examples / "simulated-1.mp4"
    sheet.write_text("file,time,score\nsimulated-1,3,7\nsimulated-1,40,6\n")
    judge.score(video, sheet=sheet)
    for said in (caplog.text, divescore("evaluate", video, "--sheet", sheet).stderr):
        assert "line 3: simulated-1 has no dive within 5 s of 40 s" in said
