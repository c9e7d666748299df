"""Whole simulated videos through the shipped model."""

import csv
from dataclasses import replace
from itertools import chain

import av
import cv2
import numpy as np
import pytest

from divescore import DivescoreError
from divescore.rules import Dive
from divescore.train.simulate import flight
from divescore.train.simulate.video import film
from divescore.video.writer import write_video


def frames_of(shoot, turn, start_s=0.0, end_s=None, rate=30):
    return film(shoot, [turn], np.arange(start_s, end_s or turn.entry_s + 1.2, 1 / rate))


@pytest.fixture
def rows_of(judge, tmp_path):
    def score(frames, name="clip.mp4", **encoding):
        write_video(tmp_path / name, frames, **encoding)
        return judge.score(tmp_path / name)

    return score


@pytest.mark.parametrize(
    ("number", "height_m"), [("201A", 1), ("305C", 3), ("104C", 1), ("405B", 5), ("624C", 10)]
)
def test_dives_are_named_timed_and_measured(rows_of, stage, number, height_m):
    shoot, turn = stage(number, height_m, entry_deg=-30)
    (row,) = rows_of(frames_of(shoot, turn))
    assert row.entry_angle_deg == pytest.approx(turn.performance.entry_angle_deg, abs=13)
    assert (row.dive, row.height_m, row.rotation) == (number, height_m, "short")
    assert row.entry_s == pytest.approx(turn.entry_s, abs=0.07)
    assert row.flight_s == pytest.approx(turn.performance.entry_s, abs=0.12)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize(("entry_deg", "word"), [(-30, "short"), (30, "over")])
@pytest.mark.parametrize("number", ["103B", "203C"])
def test_short_and_over_follow_the_spin_not_the_picture(
    rows_of, stage, number, entry_deg, word, mirrored
):
    shoot, turn = stage(number, entry_deg=entry_deg)
    frames = frames_of(shoot, turn, 1, turn.entry_s + 0.8)
    (row,) = rows_of(cv2.flip(frame, 1) if mirrored else frame for frame in frames)
    assert row.rotation == word


def test_each_phase_is_measured(rows_of, stage):
    shoot, turn = stage("103B", lean_deg=14, loose=0.6, knees_deg=25, late=0.8)
    (row,), true = rows_of(frames_of(shoot, turn)), turn.performance.form
    for name, value in vars(true).items():
        assert getattr(row, name) == pytest.approx(value, abs=0.05 if name.endswith("_s") else 10)


def test_a_flat_landing_is_under_three(rows_of, stage):
    (row,) = rows_of(frames_of(*stage("203C", entry_deg=-75)))
    assert row.score < 3


def test_a_leap_that_lands_far_out_is_not_scored(rows_of, stage):
    shoot, turn = stage("101A", 10, size=(640, 360), close=-6)
    (row,) = rows_of(frames_of(shoot, turn))
    assert (row.status, row.score) == ("unjudged", None)
    assert "too far out" in row.note


def test_soft_knees_are_seen_and_named(rows_of, stage):
    (row,) = rows_of(frames_of(*stage("103B", knees_deg=40)))
    assert "soft knees" in row.commentary.lower()


@pytest.mark.parametrize("loose", [0, 0.9])
def test_a_pike_that_is_only_touched_is_judged_at_its_tightest(rows_of, stage, loose):
    (row,) = rows_of(frames_of(*stage("201B", loose=loose), 1))
    assert ("open pike" in row.commentary) == bool(loose)


@pytest.fixture(scope="module")
def plain(judge, stage, tmp_path_factory):
    shoot, turn = stage("403C", 1, entry_deg=15)
    path = tmp_path_factory.mktemp("plain") / "plain.mp4"
    write_video(path, frames_of(shoot, turn))
    return shoot, turn, judge.score(path)[0]


@pytest.mark.parametrize(
    "form", ["mirrored", "120 fps", "25 fps", "2x slow", "4x slow", "letterbox"]
)
def test_another_form_of_a_video_scores_alike(rows_of, plain, form):
    shoot, turn, expected = plain
    filmed, played = {
        "120 fps": (120, 120),
        "25 fps": (25, 25),
        "2x slow": (60, 30),
        "4x slow": (120, 30),
    }.get(form, (30, 30))
    frames = frames_of(shoot, turn, rate=filmed)
    if form == "mirrored":
        frames = (cv2.flip(frame, 1) for frame in frames)
    if form == "letterbox":
        frames = (np.pad(frame, ((100, 100), (0, 0), (0, 0))) for frame in frames)
    (row,) = rows_of(frames, fps=played)
    assert (row.dive, row.height_m) == ("403C", 1)
    assert row.score == pytest.approx(expected.score, abs=0.3)


def test_a_change_of_speed_in_flight_gives_no_timed_measurement(rows_of, plain):
    shoot, turn, _ = plain
    change_s = turn.entry_s - 0.35
    frames = chain(
        frames_of(shoot, turn, end_s=change_s), frames_of(shoot, turn, change_s, rate=75)
    )
    (row,) = rows_of(frames)
    assert row.entry_s == pytest.approx(change_s + 0.35 * 2.5, abs=0.2)
    assert (row.flight_s, row.rise_m, row.height_m) == (None, None, None)


def test_a_clip_that_ends_in_the_air_is_incomplete(rows_of, plain):
    shoot, turn, _ = plain
    (row,) = rows_of(frames_of(shoot, turn, end_s=turn.entry_s - 0.25))
    assert (row.status, row.score) == ("incomplete", None)


def test_an_empty_pool_has_no_dive(rows_of, plain):
    shoot, turn, _ = plain
    (row,) = rows_of(frames_of(replace(shoot, bystanders=3, shake_px=10), turn, 10, 13))
    assert (row.status, row.entry_s) == ("no_dive", None)


@pytest.mark.parametrize("reason", ["jump", "take-off", "head-on", "too small", "synchronised"])
def test_what_cannot_be_judged_says_why(rows_of, stage, reason):
    camera = {
        "head-on": {"yaw_deg": 85},
        "too small": {"px_per_m": 12},
        "synchronised": {"yaw_deg": 15},
    }
    dive = Dive(1, 0, 0, "A") if reason == "jump" else "105C"
    shoot, turn = stage(dive, 3, camera=camera.get(reason))
    turns = [replace(turn, side_m=-2.6, takeoff_s=turn.takeoff_s + 0.02)] * (
        reason == "synchronised"
    )
    start_s = turn.takeoff_s + 0.45 if reason == "take-off" else 0
    (row,) = rows_of(film(shoot, [*turns, turn], np.arange(start_s, turn.entry_s + 1.2, 1 / 30)))
    assert (row.status, row.dive, row.score, row.total) == ("unjudged", "", None, None)
    assert reason in row.note
    assert row.entry_s == pytest.approx(turn.entry_s - start_s, abs=0.2)


def test_a_line_up_gets_no_dive_number(rows_of, stage, monkeypatch):
    monkeypatch.setattr(flight, "_rise_m", lambda *_: 0.0)
    (row,) = rows_of(frames_of(*stage("101A", 3)))
    assert (row.status, row.dive, row.total) == ("unjudged", "", None)


@pytest.fixture(scope="module")
def two_boards(judge, stage, tmp_path_factory):
    shoot, first = stage("105B", 3, camera={"yaw_deg": 25}, size=(640, 360))
    second = replace(stage("201B", 1, seed=1)[1], takeoff_s=2.6, side_m=-4)
    third = replace(stage("403C", 3, seed=2)[1], takeoff_s=10)
    path, turns = tmp_path_factory.mktemp("boards") / "practice.ts", [first, second, third]
    write_video(path, film(replace(shoot, bystanders=2), turns, np.arange(0, 14, 1 / 30)))
    return judge.score(path), turns


def test_a_practice_on_two_boards_gives_one_row_for_each_dive_and_no_wrong_number(two_boards):
    rows, turns = two_boards
    assert [row.entry_s for row in rows] == pytest.approx([t.entry_s for t in turns], abs=0.1)
    assert [row.dive for row in rows] in (["105B", far, "403C"] for far in ("201B", ""))


@pytest.mark.xfail(
    strict=True, reason="the far diver's blob joins the near one's for half a flight"
)
def test_a_far_dive_that_overlaps_a_near_one_is_named(two_boards):
    assert two_boards[0][1].dive == "201B"


def test_a_file_cut_short_keeps_its_earlier_dive(judge, plain, tmp_path):
    shoot, turn, _ = plain
    path = tmp_path / "cut.avi"
    write_video(path, frames_of(replace(shoot, shake_px=10), turn, end_s=12))
    with av.open(path) as container:
        cut_at = [packet.pos for packet in container.demux()][200]
    path.write_bytes(path.read_bytes()[:cut_at])
    dive, damage = judge.score(path)
    assert dive.dive == "403C"
    assert damage.status == "unreadable"
    assert "cut short" in damage.note


def test_a_score_does_not_depend_on_its_company(judge, examples):
    assert judge.score(examples / "simulated-3.mp4") == judge.score(examples)[2:3]


def test_london_as_published_is_scored_as_familiar(judge, footage):
    with (footage / "london/labels.csv").open(encoding="utf-8") as file:
        labels = {label["file"][-7:-4]: label for label in csv.DictReader(file)}
    rows = judge.score(footage / "london/as_published")
    assert len(rows) == 3
    for row in rows:
        label = labels[row.file[-7:-4]]
        assert (row.status, row.dive, row.height_m) == ("ok", label["dive"], 10)
        assert row.score == pytest.approx(float(label["total"]) / 3 / float(label["dd"]), abs=0.7)


def test_an_amateur_at_another_pool_is_named_and_marked_uncalibrated(judge, footage):
    (row,) = judge.score(footage / "other_pools/ucf/v_diving_01_01.avi")
    assert (row.status, row.dive, row.height_m) == ("uncalibrated", "405C", 1)


def test_a_broadcast_that_cuts_in_after_the_take_off_is_scored_without_it(judge, footage):
    (row,) = judge.score(footage / "london/videos/307.mp4")
    assert (row.status, row.dive, row.flight_s) == ("ok", "307C", None)
    assert "after the take-off" in row.note
    (row,) = judge.score(footage / "other_pools/broadcast/platform_starts_in_flight.mp4")
    assert row.status == "unjudged"


def test_a_gymnasts_dismount_is_not_a_dive(judge, footage):
    (row,) = judge.score(footage / "no_dive/v_StillRings_g03_c01.mp4")
    assert row.status == "no_dive"


def test_paths_may_be_text_lists_or_generators(judge, examples):
    videos = sorted(examples.glob("*.mp4"))
    expected = judge.score(examples)
    assert judge.score(videos) == judge.score(map(str, videos)) == expected
    assert list(judge.score_videos(list(map(str, videos)))) == expected
    assert list(judge.score_videos(str(examples))) == expected


def test_a_dive_and_a_height_may_be_typed_as_for_the_command(judge, examples):
    (row,) = judge.score_videos([examples / "simulated-1.mp4"], dive="103b", height_m="3")
    assert (row.dive, row.height_m, row.dd) == ("103B", 3, 1.6)


@pytest.mark.parametrize(
    "arguments", [{"dive": 103}, {"height_m": "high"}, {"height_m": 4}, {"commentary": None}]
)
def test_a_wrong_argument_gets_our_own_error(judge, examples, arguments):
    with pytest.raises(DivescoreError):
        judge.score(examples, **arguments)
    with pytest.raises(DivescoreError, match="not the path"):
        judge.score(None)


def test_a_dive_is_found_at_the_time_that_a_person_gives(judge, examples):
    (row,) = judge.score(examples / "simulated-1.mp4")
    found = judge.analyser.analyse_at(examples / "simulated-1.mp4", row.entry_s - 1)
    assert found.entry_s == pytest.approx(row.entry_s, abs=0.05)
