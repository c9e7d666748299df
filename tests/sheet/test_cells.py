import pytest

from divescore.errors import DivescoreError
from divescore.sheet import cells


@pytest.mark.parametrize(
    ("read", "text", "value"),
    [
        (cells.awards, "6,5", (6.5,)),
        (cells.awards, "5 1/2", (5.5,)),
        (cells.awards, "6½", (6.5,)),
        (cells.awards, "6 / 6.5 / 7", (6, 6.5, 7)),
        (cells.awards, "6, 6 1/2, 7", (6, 6.5, 7)),
        (cells.height_m, "3M", 3),
        (cells.height_m, "1 meter", 1),
        (cells.height_m, "7,5 m platform", 7.5),
        (cells.time_s, "12.5", 12.5),
        (cells.time_s, "3:05", 185),
        (cells.time_s, "75:05,5", 4505.5),
        (cells.time_s, "1:02:15", 3735),
        (cells.time_s, "25:10:00", 1510),
    ],
)
def test_a_cell_is_read_as_a_coach_means_it(read, text, value):
    assert read(text) == value


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (cells.awards, "6/6/2007", "is a date"),
        (cells.awards, "6/6/07", "is a date"),
        (cells.awards, "06-May", "is a date"),
        (cells.awards, "6/7", "not an award"),
        (cells.awards, "65", "from 0 to 10"),
        (cells.awards, "nan", "not an award"),
        (cells.awards, "-1", "not an award"),
        (cells.dd, "24", "not a DD"),
        (cells.height_m, "4m", "no board is 4 m"),
        (cells.time_s, "3:75", "not a time"),
        (cells.time_s, "3,735", "two ways"),
    ],
)
def test_a_doubtful_cell_is_refused_rather_than_guessed(read, text, message):
    with pytest.raises(DivescoreError, match=message):
        read(text)


@pytest.mark.parametrize("text", ["=1+1.mp4", "-a.mp4", "@a", "+1", "'=a", "'tis.mp4", "-12"])
def test_guarded_text_reads_back_unchanged(text):
    assert cells.unguard(cells.guard(text)) == text
    assert cells.guard(text) == "-12" or cells.guard(text)[0] == "'"


@pytest.mark.parametrize(
    "text",
    [
        *("2027-01-13", "2027-01-13 00:00:00", "2027-01-13T18:30", "2027/1/13", "13.01.2027"),
        *("1/13/2027 6:30 PM", "1/13/27", "13-Jan-27", "Wed 13th January 2027", "Jan 13, 2027"),
    ],
)
def test_a_day_that_can_be_read_one_way_is_a_date(text):
    assert str(cells.day(text)) == "2027-01-13"


@pytest.mark.parametrize("text", ["3/1/2027", "13/01/27", "Monday", "13 Jan", "2027-02-30", ""])
def test_any_other_day_is_no_date(text):
    assert cells.day(text) is None
