from dataclasses import replace

import pytest

from divescore.rules import parse_dive
from divescore.scoring.comment.broadcast import Facts, contradicts, fingerprint, sentence, words_of

SHORT = Facts(parse_dive("203C"), 1, 5.0, "short", "big")


def test_remarks_lose_their_pronouns():
    said = sentence(words_of("He's tight; his hands missed, and she knew."))
    assert said == "The diver's tight. Their hands missed, and the diver knew."


@pytest.mark.parametrize(
    ("text", "false"),
    [
        ("Short of vertical, and a big splash.", False),
        ("That wasn't vertical.", False),
        ("The legs came over.", True),
        ("Dead vertical.", True),
        ("No splash at all.", True),
        ("A lovely dive.", True),
        ("Tight in the pike.", True),
        ("Well away from the platform.", True),
    ],
)
def test_a_caption_is_checked_against_the_dive(text, false):
    assert contradicts(text, SHORT) == false


def test_what_is_unknown_contradicts_nothing():
    assert not contradicts("The legs came over.", replace(SHORT, rotation=""))


def test_captions_are_new_fit_their_rows_and_leave_the_scores_alone(divescore, judge, examples):
    rows = divescore("score", examples, "--commentary", "broadcast").rows
    assert [float(row["score"]) for row in rows] == [row.score for row in judge.score(examples)]
    assert len({row["commentary"] for row in rows}) > 1
    for row in rows:
        said, words = row["commentary"], words_of(row["commentary"])
        numbers = float(row["height_m"]), float(row["score"])
        assert said.startswith("“")
        assert 5 <= len(words) <= 101
        assert not contradicts(
            said, Facts(parse_dive(row["dive"]), *numbers, row["rotation"], row["splash"])
        )
        assert fingerprint(words) not in judge.weights.facts["heard"]
