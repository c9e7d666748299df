"""Whole simulated videos: dives at a pool, filmed by a fixed, hand-held or panning camera."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import cv2
import numpy as np

from divescore.anatomy import Point
from divescore.train.simulate.camera import Camera
from divescore.train.simulate.flight import LEAD_S, STEP_S, TAIL_S, Performance
from divescore.train.simulate.paint import (
    Look,
    overlay,
    paint_board,
    paint_body,
    paint_diver,
    paint_slab,
    paint_splash,
)
from divescore.video.writer import write_video

SPLASH_S = 3.0  # by when the foam has faded
WALL_M = -7.0  # the pool's far side


@dataclass(frozen=True)
class Turn:
    """One diver's turn on the board."""

    performance: Performance
    look: Look
    takeoff_s: float = LEAD_S
    side_m: float = 0.0  # the board's distance towards the camera from the main one

    @property
    def entry_s(self) -> float:
        return self.takeoff_s + self.performance.entry_s


@dataclass(frozen=True)
class Shoot:
    """How a video is filmed. The camera sees the whole `backdrop`, and the frame a part of it."""

    camera: Camera
    backdrop: np.ndarray
    size: tuple[int, int]  # width, height
    follows: bool = False
    shake_px: float = 0.0
    bystanders: int = 0
    seed: int = 0
    shutter_s: float = 0.016
    clarity: float = 0.2  # the share of a body under water that shows through
    spray: float = 1.0  # how solid the splash looks


def draw_pool(camera: Camera, size: tuple[int, int], rng: np.random.Generator) -> np.ndarray:
    """A hall with a panelled wall, windows, banners and a deck, drawn from nothing."""
    picture = np.full((size[1], size[0], 3), rng.uniform(150, 205) + rng.normal(0, 8, 3), np.uint8)

    def panel(x: float, y: float, width: float, height: float, colour: np.ndarray) -> None:
        corners = [(x + dx, y + dy, WALL_M) for dx in (0, width) for dy in (0, height)]
        paint_slab(picture, camera, corners, colour)

    for x in np.arange(-24, 24, 1.5):
        for y in np.arange(0.4, 22, 1.1):
            panel(x, y, 1.42, 1.02, picture[0, 0] * rng.uniform(0.85, 1.1))
            if rng.random() < 0.16:
                width, height = rng.uniform(0.4, 1, 2)
                panel(x + 0.2, y + 0.2, width, height, rng.uniform(30, 220, 3))
    panel(-24, 0, 48, 0.4, np.array([215, 210, 200]))
    return picture


def set_up(
    height_m: float,
    rng: np.random.Generator,
    photograph: np.ndarray | None = None,
    size: tuple[int, int] = (640, 360),
    **camera_angles: float,
) -> Shoot:
    """A camera beside a board. It holds springboard dives whole, and follows higher ones."""
    follows = height_m > 5
    span_m = rng.uniform(6, 7.5) if follows else (height_m + 4.6) * rng.uniform(1, 1.2)
    px_per_m = size[1] / span_m
    whole = (size[0] + 80, size[1] + 80 + follows * round((height_m + 1) * px_per_m))
    camera = Camera(
        target=np.array([0.6, height_m / 2 + 1.3, 0]),
        centre_px=np.array(whole) / 2,
        px_per_m=px_per_m,
        yaw_deg=rng.normal(0, 12),
        pitch_deg=rng.uniform(0, 20),
        distance_m=rng.uniform(9, 16) + height_m,
    )
    camera = replace(camera, **camera_angles)  # type: ignore[arg-type]
    backdrop = (
        draw_pool(camera, whole, rng) if photograph is None else cv2.resize(photograph, whole)
    )
    water = np.zeros_like(backdrop)
    edges = [(x, 0.0, z) for x in (-24, 24) for z in (WALL_M, 6)]
    paint_slab(water, camera, edges, np.ones(3))
    water[int(camera.project(np.zeros(3))[0][1]) - 8 :] = 1
    ripples = cv2.resize(rng.normal(1, 0.07, (whole[1] // 4, whole[0] // 22)), whole)[..., None]
    tint = rng.uniform((25, 110, 160), (70, 165, 215)) * ripples
    tint += 0.2 * (backdrop - tint) * (photograph is not None)
    backdrop = np.where(water > 0, tint, backdrop).clip(0, 255).astype(np.uint8)
    return Shoot(camera, backdrop, size, follows, seed=int(rng.integers(2**31)))


def _patch(
    picture: np.ndarray, camera: Camera, place: np.ndarray, half_m: float
) -> tuple[np.ndarray, Camera, tuple[int, int]]:
    """A view of the picture about a place, with its camera and size: painting less is quicker."""
    centre, scale = camera.project(place)
    limit = np.array(picture.shape[1::-1])
    start = np.clip(centre - half_m * scale, 0, limit - 2).astype(int)
    stop = np.clip(centre + half_m * scale, start + 2, limit).astype(int)
    view = picture[start[1] : stop[1], start[0] : stop[0]]
    return view, camera.shifted(-start), (view.shape[1], view.shape[0])


def _paint_turn(
    picture: np.ndarray, camera: Camera, turn: Turn, time_s: float, shoot: Shoot
) -> None:
    performance, since_s = turn.performance, time_s - turn.takeoff_s
    camera = replace(camera, target=camera.target - (0, 0, turn.side_m))
    if -2 * LEAD_S < since_s < performance.entry_s + TAIL_S:
        centre = performance.keypoints(np.array([since_s]))[0, Point.CENTRE]
        view, local, size = _patch(picture, camera, centre, 1.6)
        count, exposed = max(round(shoot.shutter_s / STEP_S), 1), np.zeros((*size[::-1], 4), "f4")
        for lag_s in (np.arange(count) - (count - 1) / 2) * STEP_S:
            layer = paint_diver(performance, since_s + lag_s, turn.look, local, size, shoot.clarity)
            cv2.accumulate(layer, exposed)
        view[:] = overlay(view, cv2.convertScaleAbs(exposed, alpha=1 / count))
    if 0 < since_s - performance.entry_s < SPLASH_S:
        view, local, size = _patch(picture, camera, performance.water, 2.6)
        spray = paint_splash(performance, since_s, local, size, shoot.seed)
        view[:] = overlay(view, cv2.convertScaleAbs(spray, alpha=shoot.spray))


def film(shoot: Shoot, turns: Sequence[Turn], times_s: Iterable[float]) -> Iterator[np.ndarray]:
    """The RGB frame at each time."""
    rng = np.random.default_rng(shoot.seed)
    rates, phases = rng.uniform(1, 7, (3, 2)), rng.uniform(0, 7, (3, 2))
    walkers = [
        (Look.random(rng), rng.uniform(0, 7), rng.uniform(0.05, 0.2))
        for _ in range(shoot.bystanders)
    ]
    first = turns[0].performance
    standing = first.knots[0] - (0, first.height_m, 0)
    boards = {(turn.performance.height_m, turn.side_m) for turn in turns}
    spare = np.array(shoot.backdrop.shape[1::-1]) - shoot.size
    for time_s in times_s:
        active = [turn for turn in turns if -2 * LEAD_S < time_s - turn.takeoff_s < 2 * SPLASH_S]
        corner = spare / 2
        if shoot.follows:
            turn = min(turns, key=lambda turn: abs(turn.takeoff_s - time_s))
            lagged_s = np.linspace(-0.2, 0.15, 12) + time_s - turn.takeoff_s
            aim = turn.performance.keypoints(lagged_s.clip(max=turn.performance.entry_s))
            row = shoot.camera.project(aim[:, Point.CENTRE].mean(0))[0][1] - shoot.size[1] / 2
            corner[1] = np.clip(row, 20, spare[1] - 20)
        corner = corner + shoot.shake_px * np.sin(rates * time_s + phases).mean(0)
        picture = cv2.warpAffine(shoot.backdrop, np.c_[np.eye(2), -corner], shoot.size)
        camera = shoot.camera.shifted(-corner)
        for look, phase, pace in walkers:
            knots = standing + (7 * np.sin(phase + pace * time_s), 0.3, WALL_M)
            view, local, size = _patch(picture, camera, knots.mean(0), 1.4)
            view[:] = overlay(view, paint_body(knots, first.build, look, local, size))
        for height_m, side_m in sorted(boards):
            dip_m = sum(
                turn.performance.board_dip_m[turn.performance.index(time_s - turn.takeoff_s)]
                for turn in active
                if turn.side_m == side_m
            )
            paint_board(picture, camera, height_m, dip_m, np.array([175, 222, 212]), side_m)
        for turn in active:
            _paint_turn(picture, camera, turn, time_s, shoot)
        yield picture


def film_dive(
    path: Path | BinaryIO, shoot: Shoot, turn: Turn, mirrored: bool = False, crf: int = 23
) -> None:
    """Writes a 30 fps clip of one dive, from the approach until the splash has fallen."""
    frames = film(shoot, [turn], np.arange(0, turn.entry_s + 1.3, 1 / 30))
    write_video(path, (cv2.flip(frame, 1) if mirrored else frame for frame in frames), crf=crf)
