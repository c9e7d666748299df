"""A simulated dive, spoiled as a real pool deck spoils it, from the file to its analysis."""

from dataclasses import replace
from functools import cache

import av
import cv2
import numpy as np
import pytest

from divescore.analyse.measurements import Upset
from divescore.network.reading import TABLE
from divescore.track.splash import MOMENTS_S
from divescore.train.simulate.video import film

SIZE = (320, 220)
TAKEOFF_S, AFTER_S = 0.7, 1.3
PLUME = (MOMENTS_S > 0.35) & (MOMENTS_S < 0.75)


@pytest.fixture(scope="module")
def deck(stage):
    shoot, turn = stage("103B", size=SIZE)
    return shoot, replace(turn, takeoff_s=TAKEOFF_S)


@pytest.fixture(scope="module")
def picture(deck):
    """The frame at a real time, drawn once."""
    drawn = cache(lambda tick: next(film(deck[0], [deck[1]], [tick / 240])))
    return lambda time_s: drawn(round(time_s * 240))


@pytest.fixture(scope="module")
def times_s(deck):
    return np.arange(0, deck[1].entry_s + AFTER_S, 1 / 30)


@pytest.fixture(scope="module")
def analyse(judge, tmp_path_factory):
    def dives(pictures, stamps=None):
        """`stamps` are in thirtieths of a second."""
        path, pictures = tmp_path_factory.mktemp("deck") / "dive.mp4", list(pictures)
        with av.open(str(path), "w") as container:
            stream = container.add_stream("libx264", 30, {"preset": "ultrafast", "crf": "20"})
            stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
            for index, pixels in enumerate(pictures):
                frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
                frame.pts = index if stamps is None else int(stamps[index])
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return [judged.analysis for judged in judge.examine([path]) if judged.analysis]

    return dives


@pytest.fixture(scope="module")
def plain(analyse, picture, times_s):
    (found,) = analyse(map(picture, times_s))
    return found


def plume_m2(found):
    return found.geometry.splash.area_m2[PLUME].mean()


def named(found):
    dive, height_m = TABLE[found.evidence.table.argmax()]
    return dive.number, height_m


def assert_alike(found, plain, real_s=lambda time_s: time_s):
    """The same dive, with the same flight in real time and the same splash."""
    assert named(found) == named(plain) == ("103B", 1)
    assert real_s(found.entry_s) == pytest.approx(plain.entry_s, abs=0.07)
    steps = [each.geometry.entry - each.geometry.takeoff for each in (found, plain)]
    assert steps[0] == pytest.approx(steps[1], abs=3)
    assert plume_m2(found) == pytest.approx(plume_m2(plain), rel=0.3)


def upset(found):
    return found.evidence.measurements.upset


def timed(found):
    return np.isfinite(found.evidence.measurements.down_s)


@pytest.mark.parametrize(
    "light",
    [
        lambda time_s: (1, 12 * np.sin(2 * np.pi * 7 * time_s)),
        lambda time_s: (1 + 0.08 * np.sin(2 * np.pi * 10 * time_s), 0),
        lambda time_s: (1, 40 * (time_s > 2)),
    ],
    ids=["flicker", "flickering gain", "exposure step"],
)
def test_a_change_of_light_is_evened_out_and_named(analyse, picture, times_s, plain, light):
    def lit(time_s):
        gain, offset = light(time_s)
        return (picture(time_s) * float(gain) + offset).clip(0, 255).astype(np.uint8)

    (found,) = analyse(map(lit, times_s))
    assert_alike(found, plain)
    assert (upset(found), upset(plain)) == (Upset.LIGHT, None)


def crossed(picture, times_s, place_px, crossing_s, colour):
    """Someone near the camera passes a place at a time."""
    for time_s in times_s:
        x = round(place_px + 100 * (time_s - crossing_s))
        yield cv2.rectangle(picture(time_s).copy(), (x - 12, 90), (x + 12, SIZE[1]), colour, -1)


def test_someone_in_white_hides_the_splash_and_is_not_taken_for_it(
    analyse, picture, times_s, plain
):
    (found,) = analyse(
        crossed(picture, times_s, plain.place_px[0], plain.entry_s + 0.55, [238] * 3)
    )
    assert named(found) == named(plain)
    assert np.isnan(found.geometry.splash.area_m2[PLUME]).all()
    assert upset(found) == Upset.CROSSED


def test_someone_who_crosses_the_flight_changes_nothing(analyse, picture, times_s, plain):
    (found,) = analyse(crossed(picture, times_s, plain.place_px[0], TAKEOFF_S + 0.5, (48, 56, 72)))
    assert_alike(found, plain)


@pytest.mark.parametrize(
    ("slowdown", "from_s", "to_s", "repeats"),
    [(4, 0.3, 0.9, False), (8, 0.4, 1.5, True), (4, -0.4, 0.5, True)],
    ids=["4x in flight", "8x into the splash", "4x from the board"],
)
def test_a_slow_section_is_tracked_in_real_time_but_not_timed(
    analyse, picture, times_s, plain, slowdown, from_s, to_s, repeats
):
    real_s = np.array([0, TAKEOFF_S + from_s, TAKEOFF_S + to_s, times_s[-1]])
    file_s = np.r_[0, np.cumsum(np.diff(real_s) * (1, slowdown, 1))]
    shown_s = np.interp(np.arange(0, file_s[-1], 1 / 30), file_s, real_s)
    (found,) = analyse(map(picture, np.round(shown_s * 30) / 30 if repeats else shown_s))
    assert found.geometry.slowdown == slowdown
    assert_alike(found, plain, lambda time_s: np.interp(time_s, file_s, real_s))
    assert not timed(found)


def test_double_speed_is_put_right(analyse, picture, times_s, plain):
    (found,) = analyse(map(picture, times_s[::2]))
    assert_alike(found, plain, lambda time_s: 2 * time_s)
    assert timed(found)


def test_dropped_frames_are_bridged_and_named(analyse, picture, times_s, plain):
    kept = np.flatnonzero(np.r_[1, np.random.default_rng(0).random(len(times_s) - 1)] > 0.3)
    (found,) = analyse(map(picture, times_s[kept]), kept)
    assert_alike(found, plain)
    assert timed(found)
    assert upset(found) == Upset.GAP


def test_a_pan_inside_a_busy_border_is_one_shot(analyse, stage):
    shoot, turn = stage("105B", 10, size=SIZE)
    turn = replace(turn, takeoff_s=TAKEOFF_S)
    tiles = np.random.default_rng(0).integers(30, 220, (32, 44, 3), np.uint8)
    border = cv2.resize(tiles, (440, 320), interpolation=cv2.INTER_NEAREST)

    def framed(pixels):
        whole = border.copy()
        whole[20 : 20 + SIZE[1], 80 : 80 + SIZE[0]] = pixels
        return whole

    (found,) = analyse(map(framed, film(shoot, [turn], np.arange(0, turn.entry_s + 0.9, 1 / 30))))
    assert named(found) == ("105B", 10)
    assert found.entry_s == pytest.approx(turn.entry_s, abs=0.07)


def test_two_dives_a_moment_apart_on_neighbouring_boards_are_both_found(analyse, stage):
    shoot, first = stage("103B", camera={"yaw_deg": 30}, size=(400, 280))
    first = replace(first, takeoff_s=TAKEOFF_S)
    second = replace(stage("103C", seed=1)[1], takeoff_s=TAKEOFF_S + 0.3, side_m=3)
    found = analyse(film(shoot, [first, second], np.arange(0, second.entry_s + 0.9, 1 / 30)))
    assert [each.entry_s for each in found] == pytest.approx(
        [first.entry_s, second.entry_s], abs=0.07
    )


@pytest.mark.parametrize(
    ("name", "entry_s", "changes"),
    [
        ("phone/k14.mp4", 6.31, False),
        ("ucf/v_diving_04_02.avi", 1.49, True),
        ("ucf/v_diving_04_04.avi", 8.08, True),
        ("ucf/v_diving_04_05.avi", 2.63, True),
    ],
)
def test_real_dives_are_found_whatever_their_speed(judge, footage, name, entry_s, changes):
    (judged,) = judge.examine([footage / "other_pools" / name])
    found = judged.analysis
    assert abs(found.entry_s - entry_s) < 0.15 * found.geometry.slowdown
    assert timed(found) != changes
