import pytest

from divescore.errors import DivescoreError
from divescore.rules import panel_score, total


@pytest.mark.parametrize(
    ("awards", "net"),
    [
        ([6.5], 19.5),
        ([6, 7], 19.5),
        ([6, 6.5, 6], 18.5),
        ([4, 6, 6, 9], 18.5),
        ([2, 6, 6.5, 7, 10], 19.5),
        ([7, 7.5, 6.5, 8, 8, 7.5, 7], 22),
    ],
)
def test_a_panel_scores_a_third_of_its_net(awards, net):
    assert panel_score(awards) == pytest.approx(net / 3)


def test_a_synchronised_panel_is_refused():
    with pytest.raises(DivescoreError, match="not 9"):
        panel_score([7] * 9)


def test_the_total_follows_from_the_printed_score():
    assert total(7.349, 2.8) == 61.32
    assert total(6.1, 2.3) == 42.09
