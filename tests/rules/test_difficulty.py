import pytest

from divescore.errors import DivescoreError
from divescore.rules import HEIGHTS_M, check_height, dd, listed_dives, parse_dive


def test_dd_depends_on_the_height():
    assert [dd(parse_dive("105B"), height_m) for height_m in (1, 3, 10)] == [2.6, 2.4, 2.3]


def test_a_legal_dive_that_is_not_listed_has_no_dd():
    assert dd(parse_dive("409B"), 1) is None


def test_the_table_is_whole_and_lists_only_what_a_height_allows():
    listed = [(dive, height_m) for height_m in HEIGHTS_M for dive in listed_dives(height_m)]
    assert len(listed) == 950
    assert set(listed_dives()) == {dive for dive, _ in listed}
    for dive, height_m in listed:
        check_height(dive, height_m)


@pytest.mark.parametrize(("height_m", "message"), [(3, "needs a platform"), (4, "no board is 4 m")])
def test_an_impossible_height_is_refused(height_m, message):
    with pytest.raises(DivescoreError, match=message):
        check_height(parse_dive("624C"), height_m)
