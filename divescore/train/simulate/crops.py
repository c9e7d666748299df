"""Single crops of simulated divers over photographs, with their truth, to train the body branch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import cv2
import numpy as np

from divescore.anatomy import Phase, Point, Visibility
from divescore.track.crops import CROP_PX, CROP_PX_PER_M, MOTION_GAP_S, with_motion
from divescore.train.simulate.camera import Camera, Truth, observe
from divescore.train.simulate.damage import degrade
from divescore.train.simulate.flight import Performance
from divescore.train.simulate.paint import (
    Look,
    overlay,
    paint_board,
    paint_body,
    paint_diver,
    paint_splash,
)

SIZE = (CROP_PX, CROP_PX)
MIDDLE = np.full(2, (CROP_PX - 1) / 2)
EMPTY_SHARE = 0.07  # crops with no diver, as the finder's false arcs give
CAMOUFLAGE_SHARE = 0.3  # decks and walls are often the colour of skin
LONGEST_SHUTTER_S = 1 / 30  # a phone's, in a dim hall


@dataclass(frozen=True)
class CropSample:
    crop: np.ndarray  # (CROP_PX, CROP_PX, 4) uint8
    truth: Truth  # of one frame
    visibility: np.ndarray  # (8,)
    zoom: float  # log of the body's size against the nominal one
    board_side: int  # 0 left, 1 right

    def mirrored(self) -> CropSample:
        truth = replace(
            self.truth,
            points_px=self.truth.points_px * (-1, 1) + (CROP_PX - 1, 0),
            torso=-self.truth.torso,
            facing=np.pi - self.truth.facing,
        )
        return replace(self, crop=self.crop[:, ::-1], truth=truth, board_side=1 - self.board_side)


def random_camera(rng: np.random.Generator, target: np.ndarray) -> Camera:
    """A view from either side, usually near square-on, of a diver near the crop's middle."""
    yaw_deg = rng.normal(0, 20) if rng.random() < 0.85 else rng.uniform(-60, 60)
    return Camera(
        target=target,
        centre_px=MIDDLE + rng.normal(0, rng.choice([4, 4, 12]), 2),
        px_per_m=CROP_PX_PER_M
        * np.exp(np.clip(rng.normal(0, rng.choice([0.12, 0.12, 0.35])), -0.7, 0.7)),
        yaw_deg=yaw_deg + rng.choice([0, 180]),
        pitch_deg=rng.triangular(-22, 5, 42),
        roll_deg=rng.normal(0, 3),
        aspect=1.0 if rng.random() < 0.6 else rng.uniform(0.7, 1),
        distance_m=rng.uniform(7, 25),
    )


def _moment(performance: Performance, rng: np.random.Generator) -> float:
    entry_s = performance.entry_s
    spans = [(-0.6, 0), (-0.2, 0.2), (0, entry_s)]
    spans += [(entry_s - 0.15, entry_s + 0.25), (entry_s + 0.15, entry_s + 0.7)]
    return rng.uniform(*spans[rng.choice(5, p=(0.06, 0.14, 0.5, 0.26, 0.04))])


def patch(scenes: Sequence[np.ndarray], rng: np.random.Generator, lowest: float) -> np.ndarray:
    """A square of a photograph, centred below the share `lowest` of its height."""
    scene = scenes[int(rng.integers(len(scenes)))]
    step = np.exp(rng.triangular(-0.9, 0.3, 0.9))
    centre = rng.uniform((0.1, lowest), 0.92) * scene.shape[1::-1]
    turn = np.diag([step * rng.choice([-1, 1]), step])
    return cv2.warpAffine(
        scene,
        np.c_[turn, centre - turn @ MIDDLE],
        SIZE,
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REFLECT,
    )


def _rails(picture: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Draws bars, level or upright more often than not, and returns the mask of them."""
    mask = np.zeros(SIZE, np.uint8)
    for _ in range(count):
        angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)]) + rng.normal(0, 0.08)
        middle, half = rng.uniform(0, CROP_PX, 2), rng.uniform(15, 90)
        reach = half * np.array([np.cos(angle), np.sin(angle)])
        ends = [end.astype(int).tolist() for end in (middle - reach, middle + reach)]
        colour, width = rng.uniform(20, 240) + rng.normal(0, 20, 3), int(rng.integers(1, 6))
        cv2.line(picture, ends[0], ends[1], colour.tolist(), width, cv2.LINE_AA)
        cv2.line(mask, ends[0], ends[1], 1, width)
    return mask


def _backdrop(
    performance: Performance, camera: Camera, scenes: Sequence[np.ndarray], rng: np.random.Generator
) -> np.ndarray:
    picture = patch(scenes, rng, 0.08)
    if rng.random() < 0.25:
        picture = np.ascontiguousarray(picture[..., rng.permutation(3)])
    if rng.random() < 0.3:
        picture = cv2.addWeighted(picture, 0.6, patch(scenes, rng, 0.08), 0.4, 0)
    picture = cv2.convertScaleAbs(picture, alpha=rng.triangular(0.3, 1, 1.2))
    far_edge = camera.project(performance.water)[0][1] - rng.exponential(rng.choice([30, 110])) - 3
    if far_edge < CROP_PX:
        tint = np.full_like(picture, rng.uniform((10, 80, 120), (90, 180, 235)))
        share = rng.random()
        water = cv2.addWeighted(patch(scenes, rng, 0.65), share, tint, 1 - share, 0)
        picture[max(int(far_edge), 0) :] = water[max(int(far_edge), 0) :]
    _rails(picture, rng.poisson(0.7), rng)
    if rng.random() < 0.25:
        aside = replace(camera, px_per_m=camera.px_per_m * rng.uniform(0.3, 0.9))
        aside = replace(aside, yaw_deg=rng.uniform(0, 360), centre_px=rng.uniform(0, CROP_PX, 2))
        aside = replace(aside, target=performance.knots[0].mean(0))
        bystander = paint_body(
            performance.knots[0], performance.build, Look.random(rng), aside, SIZE
        )
        picture = overlay(picture, bystander)
    if rng.random() < 0.25:  # a camera that follows the diver smears the background
        picture = cv2.blur(picture, (1, int(rng.integers(2, 8))))
    return picture


def _with_boards(
    backdrop: np.ndarray,
    performance: Performance,
    times_s: np.ndarray,
    camera: Camera,
    rng: np.random.Generator,
) -> list[np.ndarray]:
    """The backdrop at each time. A board that moves quickly is a faint smear."""
    colour = rng.uniform(110, 235) + rng.normal(0, 12, 3) - (rng.uniform(0, 50), 0, 0)
    for z in rng.normal(0, 3, rng.choice(3, p=(0.5, 0.35, 0.15))):
        paint_board(backdrop, camera, rng.choice([performance.height_m, 1]), 0, colour, z)
    pictures, solid = [], min(rng.uniform(0.25, 2), 1)
    for dip_m in performance.board_dip_m[performance.index(times_s)]:
        picture = backdrop.copy()
        paint_board(picture, camera, performance.height_m, dip_m, colour)
        pictures.append(cv2.addWeighted(picture, solid, backdrop, 1 - solid, 0))
    return pictures


def _moved(layer: np.ndarray, truth: Truth, other: int, share: float, travel: float) -> np.ndarray:
    """The layer carried rigidly `share` of the way to another frame: cheaper than painting."""
    here, there = truth.points_px[[0, other], Point.CENTRE]
    turn = np.angle(np.exp(1j * (truth.torso[other] - truth.torso[0])))
    matrix = cv2.getRotationMatrix2D(here.tolist(), -np.degrees(turn) * share, 1)
    matrix[:, 2] += (there - here) * share * travel
    return cv2.warpAffine(layer, matrix, SIZE)


def _exposed(layer: np.ndarray, around: Truth, rng: np.random.Generator) -> np.ndarray:
    """The diver as a shutter that stays open smears them, sometimes with the last frame's ghost."""
    travel = rng.choice([0.15, 1], p=(0.3, 0.7))  # little is left when the camera follows
    if rng.random() < 0.75:
        reach = rng.triangular(0, 0.4, 1) * LONGEST_SHUTTER_S / MOTION_GAP_S / 2
        total = layer.astype(np.float32)
        for other, share in product((1, 2), (1 / 3, 2 / 3, 1)):
            cv2.accumulate(_moved(layer, around, other, share * reach, travel), total)
        layer = cv2.convertScaleAbs(total, alpha=1 / 7)
    if rng.random() < 0.18:
        ghost, share = rng.uniform(0.15, 0.4), rng.choice([1, 1, 2]) / 30 / MOTION_GAP_S
        layer = cv2.addWeighted(layer, 1 - ghost, _moved(layer, around, 1, share, travel), ghost, 0)
    return layer


def _reflected(layer: np.ndarray, surface_px: float, rng: np.random.Generator) -> np.ndarray:
    """With the diver's dim image in calm water."""
    image = cv2.warpAffine(layer, np.array([[1, 0, 0], [0, -1, 2 * surface_px]]), SIZE)
    image[: int(np.clip(surface_px, 0, CROP_PX))] = 0
    image = cv2.convertScaleAbs(cv2.blur(image, (5, 2)), alpha=rng.uniform(0.1, 0.35))
    return np.maximum(layer, image)


def _passer_by(pictures: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """Draws someone crossing close to the lens, in place. Returns the first picture's mask."""
    colour = rng.uniform(20, 245) + rng.normal(0, 12, 3)
    width, stride = rng.uniform(14, 45), rng.normal(0, 20)
    left, top = rng.uniform(-width, CROP_PX), max(int(rng.uniform(-60, 60)), 0)
    mask = np.zeros(SIZE, np.uint8)
    for picture, shift in zip((mask, *pictures), (0, 0, -stride, stride), strict=True):
        corners = (int(left + shift), top), (int(left + shift + width), CROP_PX)
        cv2.rectangle(picture, *corners, colour.clip(1).tolist(), -1)
    return mask


def _cut_edges(pictures: list[np.ndarray], rng: np.random.Generator) -> np.ndarray:
    """Blanks what lies beyond the frame, in place. Returns the first picture's mask of it."""
    depths = rng.triangular(0, 0, (50, 50, 35, 35)) * (rng.random(4) < (0.3, 0.3, 0.08, 0.08))
    pan = rng.uniform(0, 40) * (rng.random() < 0.3)  # a camera that follows the fall
    masks, border = [], int(rng.integers(200)) * (rng.random() < 0.15)
    for picture, shift in zip(pictures, (0, -pan, pan), strict=True):
        top, bottom, left, right = (depths + (shift, -shift, 0, 0)).clip(0).astype(int)
        beyond = np.ones(SIZE, bool)
        beyond[top : CROP_PX - bottom, left : CROP_PX - right] = False
        picture[beyond] = border
        masks.append(beyond)
    return masks[0]


def draw_crop(
    performance: Performance,
    scenes: Sequence[np.ndarray],
    rng: np.random.Generator,
    pair: bool = False,
) -> CropSample:
    """One crop of a random moment of `performance`, seen by a random camera.

    In a `pair`, a second diver does the same from the next board.
    """
    time_s = _moment(performance, rng)
    centre = performance.keypoints(np.array([time_s]))[0, Point.CENTRE]
    camera = random_camera(rng, np.maximum(centre, (-np.inf, rng.uniform(-0.6, 0.5), -np.inf)))
    times_s = time_s + np.array([0, -1, 1]) * MOTION_GAP_S * rng.choice([1, 1, 1, 0.5])
    around, truth = observe(performance, camera, times_s), observe(performance, camera, times_s[:1])
    backdrop = _backdrop(performance, camera, scenes, rng)

    look, light = Look.random(rng), rng.triangular(0.45, 1, 1.1)
    if rng.random() < CAMOUFLAGE_SHARE:
        towards = 0.8 * light * look.skin - cv2.mean(backdrop)[:3]
        backdrop = cv2.add(backdrop, (*(rng.uniform(0.5, 1) * towards), 0))
    layer = paint_diver(performance, time_s, look, camera, SIZE, rng.uniform(-0.3, 0.55) ** 2 * 2)
    if pair:
        beside = replace(
            camera, target=camera.target + (0, 0, rng.choice([-1, 1]) * rng.uniform(1.5, 3))
        )
        partner = paint_diver(
            performance, time_s + rng.normal(0, 0.03), Look.random(rng), beside, SIZE, 0
        )
        layer = np.where(layer[..., 3:] > partner[..., 3:], layer, partner)
    layer = cv2.multiply(layer, (light, light, light, 1.0))
    if rng.random() < EMPTY_SHARE and truth.phase[0] <= Phase.FLIGHT:
        layer, truth = 0 * layer, replace(truth, phase=np.array([Phase.NO_DIVER]))
    layer = _exposed(layer, around, rng)
    if rng.random() < 0.15:
        layer = _reflected(layer, camera.project(performance.water)[0][1], rng)

    backdrops = _with_boards(backdrop, performance, times_s, camera, rng)
    pictures = [overlay(backdrops[0], layer)]
    drift = rng.exponential(0.5)
    for other in (1, 2):
        slip = np.c_[np.eye(2), rng.normal(0, drift, 2)]
        behind = cv2.warpAffine(backdrops[other], slip, SIZE, borderMode=cv2.BORDER_REPLICATE)
        pictures.append(overlay(behind, _moved(layer, around, other, 1, 1)))
    if time_s > performance.entry_s:
        spray = paint_splash(performance, time_s, camera, SIZE, int(rng.integers(2**31)))
        # A clean entry shows no spray until the hips are in, and a dim hall shows little then.
        spray = cv2.convertScaleAbs(spray, alpha=min(rng.uniform(-0.3, 2) ** 2, 1))
        grown = min((time_s - performance.entry_s) / 0.6, 0.8)
        layers = (spray, cv2.convertScaleAbs(spray, alpha=grown), np.roll(spray, -3, 0))
        pictures = [overlay(*pair) for pair in zip(pictures, layers, strict=True)]

    x, y = truth.points_px[0].round().astype(int).T
    outside = (np.minimum(x, y) < 0) | (np.maximum(x, y) >= CROP_PX)
    hidden = np.zeros(len(Point), bool)
    if rng.random() < 0.15:
        seed = rng.integers(2**31)
        masks = [_rails(picture, 2, np.random.default_rng(seed)) for picture in pictures]
        hidden = masks[0][y.clip(0, CROP_PX - 1), x.clip(0, CROP_PX - 1)] > 0
    if rng.random() < 0.08:
        hidden |= _passer_by(pictures, rng)[y.clip(0, CROP_PX - 1), x.clip(0, CROP_PX - 1)] > 0
    pictures = degrade(pictures, rng)
    outside |= _cut_edges(pictures, rng)[y.clip(0, CROP_PX - 1), x.clip(0, CROP_PX - 1)]
    if rng.random() < 0.05:  # frozen or unregistered neighbours say nothing of motion
        pictures[1] = pictures[0]
    hidden[Point.WATER] |= truth.phase[0] < Phase.ENTRY
    hidden |= truth.phase[0] == Phase.NO_DIVER
    visibility = np.select(
        [truth.under_water[0], outside, hidden],
        [Visibility.UNDER_WATER, Visibility.OUT_OF_FRAME, Visibility.HIDDEN],
    )
    zoom = np.log(camera.project(centre)[1] * performance.build.stature / CROP_PX_PER_M)
    return CropSample(with_motion(*pictures), truth, visibility, zoom, int(camera.axes[0, 0] < 0))
