from math import nan

import pytest

from divescore.analyse.measurements import Upset
from divescore.rows import Row
from divescore.scoring.announce import scored
from divescore.scoring.notes import Note
from divescore.scoring.recognise import Recognition


def row_of(dive):
    seen = Recognition(dive.dive, dive.height_m, dive.dive, dive.height_m, ())
    return scored(Row("dive.mp4", 1.0), seen, dive, dive.award, None, Note.UNFAMILIAR)


@pytest.mark.parametrize(
    ("trouble", "note"),
    [
        *(({"upset": upset}, upset) for upset in Upset),
        ({"doubts": {"entry_angle_deg": 20}}, Note.ENTRY_UNCLEAR),
        ({"splash_m2": nan}, Note.SPLASH_UNSEEN),
    ],
)
def test_a_wider_range_comes_with_its_cause(assessed, trouble, note):
    plain, troubled = (row_of(assessed(tightest_deg=110, **each)) for each in ({}, trouble))
    assert troubled.note == f"{note}; {plain.note}"
    assert troubled.score_high - troubled.score_low > plain.score_high - plain.score_low
