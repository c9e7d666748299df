from datetime import datetime
from pathlib import Path

import pytest

from divescore.errors import DivescoreError
from divescore.rules import parse_dive
from divescore.sheet import Mark, pair_marks, unplaced


def scores(sheet, *videos):
    found = sheet.by_video([Path(video) for video in videos])
    return {video.as_posix(): [mark.score for mark in marks] for video, marks in found.items()}


@pytest.mark.parametrize(
    ("typed", "video", "others"),
    [
        ("img_1", "day/IMG_1.MOV", ["day/IMG_11.MOV"]),
        ("IMG_1.mp4", "day/IMG_1.MOV", []),
        ("a.mov", "a.MOV", ["a.mp4"]),
        ("tues 7.5m", "tues 7.5m.mov", ["tues 7.mov"]),
        ("3.05 PM", "3.05\u202fPM.mov", []),
        ("2", "002.mp4", ["020.mp4"]),
        ("cafe\u0301", "caf\u00e9.mp4", []),
        (r"C:\clips\mon\a.mp4", "pool/mon/a.mp4", ["pool/tue/a.mp4"]),
        ("mon/a.mp4", "mon/phone/a.mp4", ["thu/phone/a.mp4"]),
        ("a.mp4", "a.mp4", ["sub/a.mp4"]),
    ],
)
def test_a_row_finds_its_video(read, typed, video, others):
    assert scores(read("file,score", f"{typed},6"), *others, video) == {video: [6]}


def test_a_row_that_matches_several_videos_is_a_mistake(read):
    with pytest.raises(DivescoreError, match=r"line 2: 'a' matches several videos \(mon/a.mp4, t"):
        scores(read("file,score", "a,6"), "mon/a.mp4", "tue/a.mp4")


def test_rows_for_other_videos_are_passed_over_and_counted(read, caplog):
    sheet = read("file,score", "a,6", "b,7", "c,5", "unmarked,")
    assert scores(sheet, "a.mp4") == {"a.mp4": [6]}
    (message,) = caplog.messages
    assert "passed over 2 rows for other videos (line 3: b, ...)" in message


@pytest.mark.parametrize(
    ("typed", "video"),
    [
        ("mon/a.mp4", "thu/a.mp4"),
        ("mon/DCIM/a.mp4", "thu/DCIM/a.mp4"),
        ("/clips/week 1/mon/a.mp4", "/clips/week 2/mon/a.mp4"),
        (r"C:\clips\mon\a.mp4", "thu/a.mp4"),
    ],
)
def test_a_row_never_takes_a_namesake_in_another_folder(read, typed, video):
    assert scores(read("file,score", f"{typed},6"), video) == {}


def test_a_name_means_the_video_beside_the_sheet_or_a_copy_of_it(read, tmp_path):
    own, copy, other = videos = [tmp_path / folder / "a.mp4" for folder in (".", "copy", "thu")]
    for video, content in zip(videos, ("mon", "mon", "thu"), strict=True):
        video.parent.mkdir(exist_ok=True)
        video.write_text(content)
    sheet = read("file,score", "a,6")
    assert list(sheet.by_video(videos)) == [own]
    assert list(sheet.by_video([copy, other])) == [copy]
    assert sheet.by_video([other]) == {}


@pytest.mark.parametrize(
    ("name", "recorded", "matched"),
    [
        ("a.mp4", "2027-01-14 18:30:07", True),
        ("a.mp4", "1/14/2027 6:30 PM", True),
        ("a.mp4", "2027-01-14 20:30:07", True),  # scored in another time zone
        ("a.mp4", "2027-01-11 18:31:40", False),
        ("a.mp4", "11.01.2027 18:30", False),
        ("renamed/a.mp4", "2027-01-14 18:30:07", True),
        ("renamed/a.mp4", "2027-01-11 18:30:07", False),
        ("renamed/a.mp4", "", False),
    ],
)
def test_the_time_of_filming_tells_namesakes_apart(read, monkeypatch, name, recorded, matched):
    filmed = datetime(2027, 1, 14, 18, 30, 5)
    monkeypatch.setattr("divescore.sheet.marks.recorded_at", lambda _: filmed)
    sheet = read("file,entry_s,recorded,coach_score", f"{name},2.5,{recorded},6")
    assert bool(scores(sheet, "thu/a.mp4")) == matched


def test_each_mark_that_meets_no_dive_is_named():
    marks = [Mark(2, "a", 10, score=6), Mark(3, "a", 60, score=7), Mark(4, "a", score=5)]
    assert list(unplaced([*marks, Mark(5, "a", 90)], [11, 30])) == [
        "line 3: a has no dive within 5 s of 60 s, so the mark is not used",
        "line 4: a has 2 dives, and the row gives no time, so the mark is not used",
    ]


def test_two_spellings_of_one_video_must_agree(read):
    assert scores(read("file,score", "a,6", "a.mp4,6", "A,"), "a.mp4") == {"a.mp4": [6]}
    with pytest.raises(DivescoreError, match="line 3: gives line 2's dive another score"):
        scores(read("file,score", "a,6", "a.mp4,7"), "a.mp4")


def test_timed_marks_go_one_to_one_to_the_nearest_dive():
    marks = [Mark(2, "a", 10), Mark(3, "a", 13), Mark(4, "a", 60)]
    assert pair_marks(marks, [12.5, 14, 40]) == [marks[1], marks[0], None]


def test_an_untimed_mark_goes_to_the_only_dive():
    mark = Mark(2, "a", score=6)
    assert pair_marks([mark], [3]) == [mark]
    assert pair_marks([mark], []) == []


def test_among_several_dives_an_untimed_mark_gives_only_its_diver_and_height():
    untimed = Mark(2, "a", diver="A", dive=parse_dive("103B"), height_m=3, score=6)
    assert pair_marks([untimed, Mark(3, "a", 30, score=7)], [3, 31]) == [
        Mark(2, "a", diver="A", height_m=3),
        Mark(3, "a", 30, diver="A", height_m=3, score=7),
    ]
