from pathlib import Path

import pytest

from divescore.errors import DivescoreError
from divescore.rules import parse_dive
from divescore.sheet import Mark, pair_marks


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
        ("old name/a.mp4", "new name/a.mp4", []),
        ("a.mp4", "a.mp4", ["sub/a.mp4"]),
    ],
)
def test_a_row_finds_its_video(read, typed, video, others):
    assert scores(read("file,score", f"{typed},6"), *others, video) == {video: [6]}


def test_rows_that_match_no_video_or_several_are_all_named(read):
    sheet = read("file,score", "a,6", "gone,7", "unmarked,")
    with pytest.raises(DivescoreError) as error:
        scores(sheet, "mon/a.mp4", "tue/a.mp4")
    assert str(error.value).splitlines()[1:] == [
        "  line 2: 'a' matches several videos (mon/a.mp4, tue/a.mp4): add its folder or extension",
        "  line 3: 'gone' matches no video",
    ]


def test_a_row_for_an_absent_folder_does_not_take_another_rows_video(read):
    with pytest.raises(DivescoreError, match="'mon/a.mp4' matches no video"):
        scores(read("file,time,score", "mon/a.mp4,5,6", "tue/a.mp4,9,7"), "tue/a.mp4")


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
