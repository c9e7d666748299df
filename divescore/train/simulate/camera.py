"""A pinhole camera beside the pool, and what it would see of a performance."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from divescore.anatomy import Point
from divescore.train.simulate.body import KNOTS
from divescore.train.simulate.flight import Performance


@dataclass(frozen=True)
class Camera:
    target: np.ndarray  # (3,) the place in the pool that appears at `centre_px`
    centre_px: np.ndarray  # (2,)
    px_per_m: float
    yaw_deg: float = 0.0  # 0 and 180 are the two side views, 90 is head-on
    pitch_deg: float = 0.0  # positive looks down
    roll_deg: float = 0.0
    aspect: float = 1.0  # below 1 the picture is squeezed sideways
    distance_m: float = 12.0

    @cached_property
    def axes(self) -> np.ndarray:
        """(3, 3) rows: picture right, picture down, towards the camera."""
        yaw, pitch, roll = np.radians([self.yaw_deg, self.pitch_deg, self.roll_deg])
        right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
        level = np.array([np.sin(yaw), 0, np.cos(yaw)])
        near = level * np.cos(pitch) + (0, np.sin(pitch), 0)
        down = level * np.sin(pitch) - (0, np.cos(pitch), 0)
        cos, sin = np.cos(roll), np.sin(roll)
        return np.array([cos * right + sin * down, cos * down - sin * right, near])

    def project(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(..., 3) places to (..., 2) pixels and (...) pixels a metre there."""
        seen = (places - self.target) @ self.axes.T
        scale = self.px_per_m * self.distance_m / np.maximum(self.distance_m - seen[..., 2], 1)
        return self.centre_px + seen[..., :2] * scale[..., None] * (self.aspect, 1), scale

    def shifted(self, by_px: np.ndarray) -> Camera:
        return replace(self, centre_px=self.centre_px + by_px)


@dataclass(frozen=True)
class Truth:
    """What the per-frame heads should say, for N frames."""

    points_px: np.ndarray  # (N, 8, 2)
    under_water: np.ndarray  # (N, 8)
    phase: np.ndarray  # (N,)
    torso: np.ndarray  # (N,) radians clockwise from upright
    facing: np.ndarray  # (N,) radians about the spine: 0 faces clockwise, pi/2 the camera
    flexion_deg: np.ndarray  # (N, 2) hip and knee


def observe(performance: Performance, camera: Camera, times_s: np.ndarray) -> Truth:
    index = performance.index(times_s)
    points = performance.keypoints(times_s)
    pixels, _ = camera.project(points)
    spine = pixels[:, Point.SHOULDERS] - pixels[:, Point.HIPS]
    torso = np.arctan2(spine[:, 0], -spine[:, 1])
    knots = performance.knots[index]
    chest = (knots[:, KNOTS["chest_l"]] - knots[:, KNOTS["blade_l"]]) @ camera.axes.T
    clockwise = chest[:, 0] * np.cos(torso) + chest[:, 1] * np.sin(torso)
    return Truth(
        points_px=pixels,
        under_water=points[..., 1] < 0,
        phase=performance.phase(times_s),
        torso=torso,
        facing=np.arctan2(chest[:, 2], clockwise),
        flexion_deg=performance.poses[index, :2],
    )
