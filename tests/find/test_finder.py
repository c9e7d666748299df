"""The finder on drawn dives, whose true paths are known, after a trip through H.264."""

import csv
import weakref
from dataclasses import dataclass
from functools import cache

import av
import cv2
import numpy as np
import pytest

from divescore.find import find_proposals
from divescore.video import Frame, Video

GRAVITY = 9.81
SIZE = (320, 240)
WATER_PX = 500  # down the scene, of which a fixed camera sees rows 300 to 540
CORNER = np.array([40.0, 300.0])


@dataclass(frozen=True)
class Diver:
    takeoff_s: float = 1.2
    board_px: float = 130
    height_m: float = 3
    lift_m_s: float = 4.5
    px_per_m: float = 28
    hurdle: bool = False

    @property
    def entry_s(self):
        rise_s = self.lift_m_s / GRAVITY
        return self.takeoff_s + rise_s + np.sqrt(rise_s**2 + 2 * self.height_m / GRAVITY)

    def centre(self, time_s):
        t = time_s - self.takeoff_s
        driven_s = max(t, -0.15)  # the legs straighten before the feet leave
        up_m = self.lift_m_s * driven_s - GRAVITY / 2 * driven_s**2
        if self.hurdle and -1.1 < t < -0.3:
            up_m += GRAVITY / 2 * (t + 1.1) * (-0.3 - t)
        place_m = np.array([max(t, 0), -(self.height_m + 0.9 + up_m)])
        return (self.board_px, WATER_PX) + self.px_per_m * place_m

    def draw(self, scene, time_s):
        def ellipse(centre, axes_m, angle, colour):
            box = (tuple(centre), tuple(np.multiply(axes_m, self.px_per_m)), angle)
            cv2.ellipse(scene[:WATER_PX], box, colour, -1, cv2.LINE_AA)

        flown = np.clip((time_s - self.takeoff_s) / (self.entry_s - self.takeoff_s), 0, 1)
        ellipse(self.centre(time_s), (0.4, 1.8), 540 * flown, (235, 180, 150))
        if 0 < (t := time_s - self.entry_s - 0.1) < 0.8:
            spray_px = WATER_PX - self.px_per_m * GRAVITY / 2 * t * (0.8 - t)
            ellipse((self.centre(self.entry_s)[0], spray_px), (0.6, 0.9), 0, (255, 255, 255))


@cache
def pool(seed):
    tiles = np.random.default_rng(seed).integers(20, 150, (50, 36, 3), np.uint8)
    return cv2.blur(cv2.resize(tiles, (432, 600), interpolation=cv2.INTER_NEAREST), (3, 3))


def film(divers, seconds=4.0, rate=30, camera=lambda _: CORNER, seed=0):
    for time_s in np.arange(0, seconds, 1 / rate):
        scene = pool(seed).copy()
        for diver in divers:
            diver.draw(scene, time_s)
        yield cv2.warpAffine(scene, np.column_stack([np.eye(2), -camera(time_s)]), SIZE)


@pytest.fixture
def watch(tmp_path):
    def proposals(pictures, rate=30):
        with av.open(str(tmp_path / "dive.mp4"), "w") as container:
            stream = container.add_stream("libx264", rate, {"preset": "ultrafast", "crf": "20"})
            stream.codec_context.width, stream.codec_context.height = SIZE
            for picture in pictures:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
            container.mux(stream.encode())
        with Video(tmp_path / "dive.mp4") as video:
            return list(find_proposals(video.frames()))

    return proposals


def assert_follows(proposal, diver, camera=lambda _: CORNER, slowdown=1, delay_s=0):
    arc = proposal.arc
    assert arc.entered
    assert arc.slowdown == slowdown
    assert (arc.start_s - delay_s) / slowdown == pytest.approx(diver.takeoff_s, abs=0.25)
    assert (arc.end_s - delay_s) / slowdown == pytest.approx(diver.entry_s, abs=0.15)
    assert arc.px_per_m == pytest.approx(diver.px_per_m, rel=0.25)
    for frame in proposal.frames:
        time_s = (frame.time_s - delay_s) / slowdown
        if arc.start_s <= frame.time_s and time_s < diver.entry_s:
            centre = frame.to_scene @ (*diver.centre(time_s) - camera(time_s), 1)
            assert np.linalg.norm(arc.at(frame.time_s) - centre) < 0.45 * diver.px_per_m


@pytest.mark.parametrize(
    "diver",
    [Diver(), Diver(height_m=1, px_per_m=45), Diver(px_per_m=15), Diver(1.5, hurdle=True)],
    ids=["3 m", "1 m", "distant", "hurdle"],
)
def test_a_dive_gives_one_arc_from_take_off_to_water(watch, diver):
    (proposal,) = watch(film([diver]))
    assert_follows(proposal, diver)


def test_fifteen_frames_a_second_are_enough(watch):
    (proposal,) = watch(film([Diver()], rate=15), rate=15)
    assert_follows(proposal, Diver())


def test_a_shaking_hand_is_steadied(watch):
    def camera(time_s):
        return CORNER + 8 * np.sin(np.array([9, 13]) * time_s)

    (proposal,) = watch(film([Diver()], camera=camera))
    assert_follows(proposal, Diver(), camera)
    landmarks = [s.to_scene @ (*(200, 420) - camera(s.time_s), 1) for s in proposal.frames]
    assert np.ptp(landmarks, axis=0).max() < 3


def test_a_camera_may_follow_the_diver_down(watch):
    diver = Diver(height_m=10, lift_m_s=2, px_per_m=34)

    def camera(time_s):
        return np.array([40, min(diver.centre(time_s - 0.05)[1] - 110, 350)])

    (proposal,) = watch(film([diver], camera=camera))
    assert_follows(proposal, diver, camera)


@pytest.mark.parametrize("slowdown", [2, 4])
def test_slow_motion_is_found_and_named(watch, slowdown):
    diver = Diver(0.6)
    (proposal,) = watch(film([diver], 2.6, rate=15 * slowdown), rate=15)
    assert_follows(proposal, diver, slowdown=slowdown)


def test_deep_slow_motion_is_found_whole(watch):
    diver = Diver(0.6)
    proposals = watch(film([diver], 2.6, rate=120), rate=15)
    assert_follows(max(proposals, key=lambda found: found.arc.confidence), diver, slowdown=8)


@pytest.mark.parametrize("slowness", [4, 8])
def test_a_slow_drift_elsewhere_does_not_hide_a_dive(watch, slowness):
    class Drifter(Diver):
        def draw(self, scene, time_s):
            super().draw(scene, self.takeoff_s + time_s / slowness)

    diver = Diver(2.5, height_m=1, lift_m_s=3)
    proposals = watch(film([diver, Drifter(board_px=220, lift_m_s=0)], 9))
    (real_time,) = (proposal for proposal in proposals if proposal.arc.slowdown == 1)
    assert real_time.arc.end_s == pytest.approx(diver.entry_s, abs=0.15)


def test_a_motionless_pool_does_not_cost_a_dive_its_frames(watch):
    pictures = list(film([Diver()]))
    (proposal,) = watch(pictures + pictures[-1:] * 450)
    assert_follows(proposal, Diver())
    flown_s = [frame.time_s for frame in proposal.frames if 1.2 < frame.time_s < 2.5]
    assert np.diff(flown_s).max() < 0.04


def test_two_boards_at_once_give_two_proposals_in_order(watch):
    divers = [Diver(1.0, board_px=240), Diver(1.3, board_px=100)]
    for proposal, diver in zip(watch(film(divers)), divers, strict=True):
        assert_follows(proposal, diver)


def test_a_clip_that_ends_in_the_air_has_no_entry(watch):
    (proposal,) = watch(film([Diver()], seconds=2.2))
    assert not proposal.arc.entered


def test_frames_surround_the_flight_and_centre_on_its_middle(watch):
    (proposal,) = watch(film([Diver()], 4.5, camera=lambda time_s: CORNER + (12 * time_s, 0)))
    arc, times_s = proposal.arc, np.array([frame.time_s for frame in proposal.frames])
    assert times_s[[0, -1]] == pytest.approx([arc.start_s - 0.9, arc.end_s + 1.3], abs=0.07)
    middle = proposal.frames[abs(times_s - (arc.start_s + arc.end_s) / 2).argmin()]
    assert middle.to_scene == pytest.approx(np.eye(2, 3))
    assert arc.at(times_s).shape == (len(times_s), 2)


def test_frames_never_cross_a_cut_or_a_black_lead_in(watch):
    diver, black = Diver(0.4), np.zeros((*SIZE[::-1], 3), np.uint8)
    first, second = watch([*[black] * 30, *film([diver], 2.5), *film([diver], 2.5, seed=1)])
    for proposal, delay_s in ((first, 1.0), (second, 3.5)):
        assert_follows(proposal, diver, delay_s=delay_s)
        assert all(0 <= round(frame.time_s - delay_s, 3) < 2.5 for frame in proposal.frames)


def test_an_empty_pool_and_an_empty_stream_give_nothing(watch):
    assert not watch(film([], 2, camera=lambda time_s: CORNER + 15 * np.sin(3 * time_s)))
    assert not list(find_proposals([]))


@pytest.mark.parametrize("shape", [(1, 1, 3), (2, 640, 3), (640, 40, 3)])
def test_odd_pictures_of_noise_give_nothing(shape):
    noise = np.random.default_rng(0).integers(0, 256, (20, *shape), np.uint8)
    assert not list(find_proposals(Frame(i / 30, pixels) for i, pixels in enumerate(noise)))


def test_a_long_practice_streams_in_bounded_memory():
    pictures = list(film([Diver()], 5))
    alive, now_s = weakref.WeakSet(), 0.0

    def frames():
        nonlocal now_s
        for index in range(12 * len(pictures)):
            now_s = index / 30
            alive.add(frame := Frame(now_s, pictures[index % len(pictures)]))
            assert len(alive) < 14 * 30
            yield frame

    delays_s = [now_s - proposal.arc.end_s for proposal in find_proposals(frames())]
    assert len(delays_s) == 12
    assert max(delays_s) < 5


@pytest.mark.parametrize(
    ("folder", "name"),
    [
        ("london", "videos/002.mp4"),
        ("other_pools", "ucf/v_diving_04_01.avi"),
        ("other_pools", "broadcast/springboard_slow_motion.mp4"),
    ],
)
def test_real_dives_end_at_the_water(footage, folder, name):
    with (footage / folder / "labels.csv").open(encoding="utf-8") as file:
        label = next(row for row in csv.DictReader(file) if row["file"] == name)
    with Video(footage / folder / name) as video:
        (proposal,) = find_proposals(video.frames())
    assert proposal.arc.end_s == pytest.approx(float(label["entry_s"]), abs=0.25)
    assert (proposal.arc.slowdown > 1) == (label.get("slow_motion") == "1")
