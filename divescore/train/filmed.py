"""Simulated dives filmed and followed by the real body branch, whose true mistakes they show."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from divescore.anatomy import Point
from divescore.find import Arc, Proposal, RegisteredFrame
from divescore.network import PoseModel
from divescore.network.reading import Kind
from divescore.track.follow import track_diver
from divescore.train.simulate import paint
from divescore.train.simulate.flight import random_performance
from divescore.train.simulate.tracks import TrackSample
from divescore.train.simulate.video import Shoot, Turn, film, set_up

AROUND_S = 0.4  # filmed before take-off and after entry
TWISTER_TRIES = 2  # twists are the hardest thing to read, so they are drawn more often


def _proposal(shoot: Shoot, turn: Turn, rng: np.random.Generator) -> Arc:
    """The arc that the finder would give, about: running it would triple the cost."""
    flight_s = np.linspace(0, turn.performance.entry_s, 9)
    centres, _ = shoot.camera.project(turn.performance.keypoints(flight_s)[:, Point.CENTRE])
    start_s, end_s = rng.normal((0, flight_s[-1] + 0.04), (0.06, 0.04))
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


def film_track(
    scenes: Sequence[np.ndarray], pose: PoseModel, rng: np.random.Generator
) -> TrackSample | None:
    for _ in range(TWISTER_TRIES):
        performance = random_performance(rng)
        if performance.dive.half_twists:
            break
    turn = Turn(performance, paint.Look.random(rng))
    photograph, size = scenes[int(rng.integers(len(scenes)))], (220, int(rng.integers(220, 420)))
    shoot = set_up(
        performance.height_m,
        rng,
        photograph,
        size,
        yaw_deg=rng.normal(0, 18) + rng.choice([0, 180]),
    )
    shoot = replace(shoot, size=shoot.backdrop.shape[1::-1], follows=False)
    rate = rng.choice([30, 25, 15], p=(0.8, 0.1, 0.1))
    times_s = np.arange(
        turn.takeoff_s - AROUND_S + rng.random() / rate, turn.entry_s + AROUND_S, 1 / rate
    )
    quality, registered = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(20, 90))], []
    for time_s, frame in zip(times_s, film(shoot, [turn], times_s), strict=True):
        compressed = cv2.imdecode(cv2.imencode(".jpg", frame, quality)[1], cv2.IMREAD_COLOR)
        registered.append(RegisteredFrame(time_s, np.asarray(compressed), np.eye(2, 3)))
    followed = track_diver(Proposal(_proposal(shoot, turn, rng), tuple(registered)), pose)
    if followed is None or followed[0].arc.slowdown != 1:
        return None
    track = followed[1]
    moments = track.step(turn.takeoff_s), track.step(turn.entry_s)
    return TrackSample(track, Kind.DIVE, *moments, performance.dive, performance.height_m)
