import pytest

from divescore.errors import DivescoreError
from divescore.rules import parse_dive
from divescore.sheet import Mark

OWN = "file,entry_s,diver,dive,dive_name,height_m,dd,score,total,rotation,coach_score,coach_dive"
GUESS = "Forward 1½ somersaults pike,1,1.7,7.0,35.70,over"


def test_a_coachs_own_headings_and_spellings_are_read(read):
    sheet = read(
        "Video,Name,Date,Dive #,Board,Score,Notes",
        "a,Diver A ,Monday,105 b,3m,5 1/2,short",
        "b,,,5132,1,,",
    )
    assert sheet.marks == (
        Mark(
            2,
            "a",
            diver="Diver A",
            day="Monday",
            dive=parse_dive("105B"),
            height_m=3,
            score=5.5,
            awards=(5.5,),
            extra={"notes": "short"},
        ),
        Mark(3, "b", dive=parse_dive("5132D"), height_m=1, extra={"notes": ""}),
    )
    assert sheet.warnings == ()


def test_a_meet_sheet_gives_scores_from_judges_or_from_totals(read):
    sheet = read(
        "Clip;Dive;Pos;Height;DD;J1;J2;J3;Total",
        "a;103;B;1;1,7;7;7,5;7;36,55",
        "b;403;tuck;1;;;;;39,60",
        "c;5231;D;1;2,1;0;0;0;0",
        "d;201,0;B;1;1,6;5;5;5;42,00",
        ";;;;;;;;118,15",
    )
    assert [mark.score for mark in sheet.marks] == [pytest.approx(21.5 / 3), 6, None, 5]
    assert [mark.total for mark in sheet.marks] == [36.55, 39.6, None, 24]
    assert [mark.failed for mark in sheet.marks] == [False, False, True, False]
    assert [warning.split(", ", 1)[1] for warning in sheet.warnings] == [
        "line 4: a failed dive has no award to learn from",
        "line 5: the total should be 24.00, not 42.00",
    ]


def test_a_typed_dd_overrides_the_table_with_one_warning(read):
    sheet = read("file,dive,height,dd,total", "a,307C,10,3.3,79.2", "b,307C,10,3.3,69.3")
    assert [(mark.dd, mark.score) for mark in sheet.marks] == [(3.3, 8), (3.3, 7)]
    (warning,) = sheet.warnings
    assert "lines 2, 3: using the typed DD 3.3" in warning


def test_a_score_without_a_video_is_pointed_out(read):
    sheet = read("file,score", ",6")
    assert sheet.marks == ()
    assert "line 2: names no video" in sheet.warnings[0]


def test_all_mistakes_come_in_one_message_by_line_and_cell(read):
    with pytest.raises(DivescoreError) as error:
        read(
            "file,dive,height,score,total",
            "a,103B,3,6,",
            "b,203,2,7/7/2006,",
            "c,612B,1,6,",
            "A,103B,3,4,",
            "d,,,,40",
            "e,103B,3,6,5,33",
        )
    starts = [
        "line 3, cell B3 (dive): 203 needs a position",
        "line 3, cell C3 (height): no board is 2 m",
        "line 3, cell D3 (score): '7/7/2006' is a date",
        "line 4, cell B4 (dive): 612B is an armstand",
        "line 5: gives line 2's dive another score",
        "line 6, cell E6 (total): a total needs its DD",
        "line 7: has more cells than the header",
    ]
    title, *mistakes = str(error.value).split("\n  ")
    assert title.endswith("has 7 mistakes:")
    assert [text[: len(start)] for text, start in zip(mistakes, starts, strict=True)] == starts


def test_two_columns_with_one_meaning_are_refused(read):
    with pytest.raises(DivescoreError, match="'Score' and 'Award' mean the same"):
        read("file,Score,Award", "a,6,7")


def test_divescores_own_guesses_are_never_labels(read):
    sheet = read(f"{OWN},Drill", f"a,2.5,,103B,{GUESS},,,", f"'=b,4,B,103B,{GUESS},6,103c,yes")
    assert sheet.marks[0] == Mark(2, "a", 2.5, extra={"drill": ""})
    second = sheet.marks[1]
    assert (second.file, second.diver, second.score, second.dive.number) == ("=b", "B", 6, "103C")
    assert (second.height_m, second.dd, second.total) == (None, None, None)
    assert sheet.warnings == ()


def test_a_retyped_dive_is_kept_and_pointed_out(read):
    sheet = read(OWN, f"a,2.5,,403B,{GUESS},,")
    assert sheet.marks[0].dive.number == "403B"
    assert "line 2: dive was retyped" in sheet.warnings[0]


@pytest.mark.parametrize("name", ["Forward 1Â½ somersaults pike", ""])
def test_a_garbled_or_cleared_dive_name_is_not_taken_for_retyping(read, name):
    assert read(OWN, f"a,2.5,,103B,{name},1,1.7,7.0,35.70,,,").marks[0].dive is None


def test_a_retyped_score_is_pointed_out_but_not_learned(read):
    sheet = read(OWN, f"a,2.5,,103B,{GUESS.replace('7.0', '5')},,")
    assert sheet.marks[0].score is None
    assert "only coach_score counts" in sheet.warnings[0]


@pytest.mark.parametrize("heading", ["Comment", "coach_comment"])
def test_a_comment_is_read_beside_the_other_columns(read, heading):
    (mark,) = read(f"file,score,{heading}", "a.mp4,6,Late kick").marks
    assert (mark.score, mark.comment) == (6, "Late kick")


@pytest.mark.parametrize(
    "heading", ["Score (0-10)", "Score /10", "Mark out of 10", "Coach Score", "Coach's award"]
)
def test_a_heading_may_give_its_scale_or_its_owner(read, heading):
    sheet = read(f"Video,Time (m:ss),Dive,Height (metres),{heading}", "a,3:05,103B,3,6")
    (mark,) = sheet.marks
    assert (mark.entry_s, mark.dive.number, mark.height_m, mark.score) == (185, "103B", 3, 6)
    assert sheet.warnings == ()


def test_the_plainest_heading_counts_and_a_coachs_before_it(read):
    assert read("File,Score /10,Score", "a,5,6").marks[0].score == 6
    assert read("File,Coach Score,Score", "a,5,6").marks[0].score == 5


def test_a_column_that_may_hold_the_missing_score_is_pointed_out(read):
    sheet = read("file,dive,Score /100", "a,103B,65")
    assert sheet.marks[0].score is None
    assert "'Score /100' is not read" in sheet.warnings[0]


def test_a_column_added_beside_the_guesses_is_not_a_label(read):
    (mark,) = read(f"{OWN},Points,Mark", f"a,2.5,,103B,{GUESS},,,35.7,7").marks
    assert (mark.score, mark.total) == (None, None)


@pytest.mark.parametrize("drill", ["100A", "200", "001b", "1", "5201A", "back line-up"])
def test_a_drill_keeps_its_diver_and_teaches_nothing(read, drill):
    sheet = read("file,diver,dive,dd,score", f"a,Diver A,{drill},0,7", "b,,101A,,6")
    assert sheet.marks[0] == Mark(2, "a", diver="Diver A")
    assert sheet.marks[1].score == 6
    assert "line 2: a drill" in sheet.warnings[0]
