"""Simulated dives filmed and followed by the real body branch, whose true mistakes they show."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import repeat

import cv2
import numpy as np

from divescore.anatomy import Point
from divescore.find import Arc, Proposal, RegisteredFrame
from divescore.network import PoseModel
from divescore.network.reading import Kind
from divescore.track.follow import track_diver
from divescore.train.simulate import paint
from divescore.train.simulate.body import Build
from divescore.train.simulate.crops import CAMOUFLAGE_SHARE, LONGEST_SHUTTER_S
from divescore.train.simulate.damage import crossed, dimmed, through_h264
from divescore.train.simulate.flight import Performance, perform, random_dive
from divescore.train.simulate.technique import Faults
from divescore.train.simulate.tracks import TrackSample
from divescore.train.simulate.video import Shoot, Turn, film, set_up

BEFORE_S, AFTER_S = 0.45, 0.55  # filmed before take-off and after entry
CROSSED_SHARE = 0.1


def _proposal(shoot: Shoot, turn: Turn, rng: np.random.Generator) -> Arc:
    """The arc that the finder would give, about: running it would triple the cost."""
    flight_s = np.linspace(0, turn.performance.entry_s, 9)
    centres, _ = shoot.camera.project(turn.performance.keypoints(flight_s)[:, Point.CENTRE])
    start_s, end_s = rng.normal((0, flight_s[-1] + 0.04), (0.06, 0.04))
    end_s += rng.exponential(0.15) * (rng.random() < 0.25)  # the splash may carry the path on
    half, velocity, position = np.polyfit(
        flight_s - start_s, centres + rng.normal(0, 3, centres.shape), 2
    )
    return Arc(
        start_s=turn.takeoff_s + start_s,
        end_s=turn.takeoff_s + end_s,
        px_per_m=shoot.camera.px_per_m * np.exp(rng.normal(0, 0.1)),
        slowdown=1,
        confidence=1,
        entered=True,
        body_px=1.4 * shoot.camera.px_per_m,
        position=tuple(position),
        velocity=tuple(velocity),
        acceleration=tuple(2 * half),
    )


def _performance(rng: np.random.Generator) -> Performance:
    """Half are a club's dives. Twists are the hardest thing to read, so the rest favour them."""
    club = rng.random() < 0.5
    for _ in range(20 if club else 2):
        dive, height_m = random_dive(rng)
        simple = height_m <= 3 and dive.half_somersaults + dive.half_twists <= 5
        if (simple and (not dive.half_twists or rng.random() < 0.4)) if club else dive.half_twists:
            break
    return perform(dive, height_m, Faults.random(rng), Build.random(rng), rng)


def rough_shoot(scenes: Sequence[np.ndarray], rng: np.random.Generator) -> tuple[Shoot, Turn]:
    """A random dive, and a small view of it in which the diver may be hard to make out."""
    turn = Turn(_performance(rng), paint.Look.random(rng))
    photograph, height_m = scenes[int(rng.integers(len(scenes)))], turn.performance.height_m
    px_per_m = rng.triangular(17, 34, 55)
    size = (int(5 * px_per_m), int(min(height_m + 5, 8) * px_per_m))
    angles = {"yaw_deg": rng.normal(0, 20) + rng.choice([0, 180]), "pitch_deg": rng.uniform(-3, 38)}
    shoot = set_up(height_m, rng, photograph, size, **angles)
    backdrop = shoot.backdrop
    if rng.random() < CAMOUFLAGE_SHARE:
        towards = 0.8 * turn.look.skin - cv2.mean(backdrop[: len(backdrop) // 2])[:3]
        backdrop = cv2.add(backdrop, (*(rng.uniform(0.4, 1) * towards), 0))
    height, width = backdrop.shape[:2]
    if rng.random() < 0.15:  # the water is at the very bottom of the picture
        height = min(int(shoot.camera.project(np.zeros(3))[0][1] + rng.uniform(-10, 10)), height)
    backdrop = backdrop[: height // 2 * 2, : width // 2 * 2]
    return replace(
        shoot,
        backdrop=backdrop,
        size=backdrop.shape[1::-1],
        follows=False,
        shutter_s=rng.uniform(0.004, LONGEST_SHUTTER_S),
        clarity=rng.uniform(0, 0.5),
        spray=min(rng.uniform(0.15, 2), 1),
    ), turn


def rough_frames(
    shoot: Shoot, turn: Turn, times_s: np.ndarray, rng: np.random.Generator
) -> list[np.ndarray]:
    """The frames at these times, dim, and now and then with someone walking in front."""
    pictures = list(film(shoot, [turn], times_s))
    if rng.random() < CROSSED_SHARE:
        pictures = crossed(pictures, times_s - rng.uniform(turn.takeoff_s, turn.entry_s + 0.6), rng)
    return dimmed(pictures, 0.25, rng)


def _frame_times_s(turn: Turn, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """When each frame was filmed, and when its file says that it was."""
    rate, start_s = rng.choice([30, 24, 15], p=(0.7, 0.15, 0.15)), turn.takeoff_s - BEFORE_S
    stamps_s = np.arange(start_s + rng.random() / rate, turn.entry_s + AFTER_S, 1 / rate)
    if rate == 30 and rng.random() < 0.1:  # a busy phone drops frames
        stamps_s = stamps_s[rng.random(len(stamps_s)) > 0.3]
    if rate == 24 and rng.random() < 0.6:  # an editor has kept four frames in five
        return np.round(stamps_s * 30) / 30, stamps_s
    return stamps_s, stamps_s


def film_track(
    scenes: Sequence[np.ndarray], pose: PoseModel, rng: np.random.Generator
) -> TrackSample | None:
    shoot, turn = rough_shoot(scenes, rng)
    times_s, stamps_s = _frame_times_s(turn, rng)
    pictures = rough_frames(shoot, turn, times_s, rng)
    pictures = through_h264(pictures, int(rng.triangular(20, 30, 42)))
    frames = map(RegisteredFrame, stamps_s, pictures, repeat(np.eye(2, 3)))
    followed = track_diver(Proposal(_proposal(shoot, turn, rng), tuple(frames)), pose)
    if followed is None or followed[0].arc.slowdown != 1:
        return None
    track, performance = (
        replace(followed[1], picture_shape=rng.choice([4 / 3, 16 / 9])),
        turn.performance,
    )
    takeoff, entry = track.step(turn.takeoff_s), track.step(turn.entry_s)
    return TrackSample(
        track, Kind.DIVE, takeoff, entry, performance.dive, performance.height_m, performance.form
    )
