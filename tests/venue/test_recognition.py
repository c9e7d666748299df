from types import SimpleNamespace

import numpy as np
import pytest

from divescore import Judge
from divescore.network.reading import TABLE
from divescore.rules import parse_dive
from divescore.scoring.recognise import recognise
from divescore.venue.recognition import Label, VenueRecognition

LOOKS = dict(zip(("103B", "103C", "405C"), np.eye(3, 40), strict=True))
LOOKS["103B"] += LOOKS["103C"]  # a blurred pike is much like a tuck


def seen(number, taken_for, rng):
    table = np.full(len(TABLE), 1e-7)
    table[TABLE.index((parse_dive(taken_for), 3))] = 1
    return SimpleNamespace(table=table, embedding=LOOKS[number] + rng.normal(0, 0.04, 40))


@pytest.mark.parametrize("height_m", [3, None])
def test_a_sure_mistake_is_unlearned_and_other_dives_are_still_named(height_m):
    rng = np.random.default_rng(0)
    labels = [Label(seen(n, "103C", rng), parse_dive(n), height_m) for n in ("103B", "103C") * 6]
    chances = VenueRecognition.fit(labels).chances
    for number, taken_for in (("103B", "103C"), ("103C", "103C"), ("405C", "405C")):
        assert recognise(chances(seen(number, taken_for, rng)), None, None).dive.number == number


def test_numbers_alone_teach_a_venue(mark, sheet, video, shipped):
    """The coach calls the first three 103Bs tucks, so the fourth becomes one."""
    numbers = ["103C", "103C", "203C", "103C", "403C"]
    rows = [{"time": row.entry_s, "dive": n} for row, n in zip(shipped, numbers, strict=False)]
    venue = mark(sheet(*rows)).venue
    last = Judge.load(venue=venue.path).score(video)[-1]
    assert (shipped[-1].dive, last.dive, last.coach_dive) == ("103B", "103C", "")
