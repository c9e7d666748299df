"""What is drawn on a dive's pictures is true of them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from divescore.anatomy import Point
from divescore.pages.illustrate import illustrate
from divescore.pages.moments import moments
from divescore.track.signals import spin_sign

MEASURED = {"takeoff_lean_deg": 5, "tightest_deg": 130, "hips_at_entry_deg": 10}
REAL = ["london/videos/246.mp4", "london/videos/003.mp4", "other_pools/phone/k05.mp4"]


@pytest.fixture(scope="module")
def dive(judge, examples):
    (dive,) = judge.examine([examples / "simulated-2.mp4"])
    return replace(dive, row=replace(dive.row, **MEASURED))


def drawn(geometry, row):
    return {moment.name for moment in moments(geometry, row) if len(moment.joints)}


def on_a_body(still, shift=0.0):
    """The share of its line that is much redder than the water, which fills most of the still."""
    blue, _, red = cv2.split(cv2.imdecode(np.frombuffer(still.jpeg, np.uint8), 1).astype(float))
    line = np.linspace(still.joints[:-1], still.joints[1:], 20).reshape(-1, 2) + (shift, 0)
    across, down = (line.clip(0, 0.999) * len(red)).astype(int).T
    return np.mean((red - blue)[down, across] > np.median(red - blue) + 50)


def test_nothing_is_drawn_that_was_not_measured(dive):
    geometry = dive.analysis.geometry
    assert drawn(geometry, dive.row) == {"takeoff", "position", "contact", "line"}
    blank = replace(dive.row, **dict.fromkeys([*MEASURED, "entry_angle_deg"]))
    assert not drawn(geometry, blank)
    assert "contact" in [moment.name for moment in moments(geometry, blank)]


def test_nothing_is_drawn_on_a_part_that_was_not_seen(dive):
    geometry = dive.analysis.geometry
    confidence = geometry.track.poses.confidence.copy()
    confidence[:, Point.KNEES] = 0
    track = replace(geometry.track, poses=replace(geometry.track.poses, confidence=confidence))
    assert drawn(replace(geometry, track=track), dive.row) == {"takeoff"}


def test_no_line_is_drawn_for_an_angle_that_no_frame_shows(dive):
    opposite = replace(dive.row, entry_angle_deg=-dive.row.entry_angle_deg)
    assert "line" not in drawn(dive.analysis.geometry, opposite)


@pytest.mark.parametrize("clip", REAL)
def test_on_real_footage_the_entrys_lines_lie_on_the_diver(judge, footage, clip):
    (dive,) = judge.examine([footage / clip])
    row = replace(dive.row, **MEASURED)
    stills = {each.moment.name: each for each in illustrate(dive.video, dive.analysis, row).stills}
    for still in filter(None, (stills["contact"], stills.get("line"))):
        assert on_a_body(still) > 0.8
        assert on_a_body(still, 0.25) < 0.2
    if "line" in stills:
        across, down = stills["line"].joints[-1] - stills["line"].joints[0]
        lean_deg = spin_sign(dive.analysis.geometry.track) * np.degrees(np.arctan2(across, -down))
        assert lean_deg == pytest.approx(row.entry_angle_deg, abs=10.5)
        assert lean_deg * row.entry_angle_deg >= 0 or abs(lean_deg) <= 3
