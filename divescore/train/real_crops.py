"""Crops of real divers, model-labelled by the body branch, to be learned again when spoiled.

A label is kept only where a crop and its mirror image agree, and is mended by the whole track.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from divescore.anatomy import Phase, Point, Visibility
from divescore.find import Proposal, find_proposals
from divescore.network import PoseModel
from divescore.network.poses import circular_mean
from divescore.sheet import Mark
from divescore.track.body import Track
from divescore.track.crops import (
    CROP_PX,
    CROP_PX_PER_M,
    MOTION_GAP_S,
    cut_crops,
    cut_picture,
    nearest_frames,
    with_motion,
)
from divescore.track.follow import HELD_DEG, track_diver
from divescore.train.loop import UNKNOWN
from divescore.train.simulate.camera import Truth
from divescore.train.simulate.crops import MIDDLE, SIZE, CropSample, patch
from divescore.train.simulate.damage import degrade
from divescore.video import Video

WIDE_PX = 120  # room to turn and to move a crop
CROPS_A_DIVE, ENTRY_CROPS, MOST_DIVES_A_VIDEO = 18, 7, 20
AGREE_PX = 5.0
MARK_SLACK_S = 0.1
PIKE_KNEES_DEG, TUCK_KNEES_DEG = (10.0, 45.0), (85.0, 115.0)


def _knees_deg(flexion_deg: np.ndarray) -> np.ndarray:
    """A diver holds one position, so a frame that disagrees with the others is misread."""
    hips_deg, knees_deg = flexion_deg.T
    held = hips_deg > HELD_DEG
    usual_deg = np.median(knees_deg[held]) if held.any() else np.nan
    if usual_deg < PIKE_KNEES_DEG[1]:
        return np.where(held, knees_deg.clip(max=PIKE_KNEES_DEG[0]), knees_deg)
    if usual_deg > TUCK_KNEES_DEG[0]:
        return np.where(held, knees_deg.clip(TUCK_KNEES_DEG[1]), knees_deg)
    return knees_deg


def _mend_phases(phase: np.ndarray, times_s: np.ndarray, mark: Mark) -> None:
    """Real divers on the board or half in the water are often taken to be in the air. Near a
    marked moment no phase is given, since people mark them a few frames out."""
    if takeoff_s := mark.extra.get("takeoff_s"):
        early_s = float(takeoff_s) - times_s
        phase[(early_s > 0) & (early_s < 1)] = np.eye(len(Phase))[Phase.BOARD]
        phase[abs(early_s) < MARK_SLACK_S] = 0
    # A time that was read off a player may be seconds out, and is of no use here.
    if mark.entry_s and 0 < times_s[-1] - mark.entry_s + MARK_SLACK_S < 0.5:
        late_s = times_s - mark.entry_s + MARK_SLACK_S  # people mark the splash, after contact
        gone = phase[:, Phase.SPLASH] > phase[:, Phase.ENTRY]
        phase[late_s > 0] = np.eye(len(Phase))[Phase.ENTRY + gone[late_s > 0]]
        phase[(late_s > -MARK_SLACK_S) & (late_s < MARK_SLACK_S / 3)] = 0


def _labelled(
    proposal: Proposal, track: Track, pose: PoseModel, marks: Sequence[Mark]
) -> Iterator[CropSample]:
    """Each `crop` is (3, WIDE_PX, WIDE_PX, 3): the frame, and its neighbours before and after."""
    last = len(track.times_s) - 1
    spaced = np.r_[np.linspace(0, last, CROPS_A_DIVE).round(), last - np.arange(ENTRY_CROPS)]
    steps: np.ndarray = np.unique(spaced.clip(0).astype(int))
    steps -= ~track.fresh[steps] & (steps > 0)
    frames = nearest_frames(proposal.frames, track.times_s[steps])
    centres = track.poses.points[steps, Point.CENTRE]
    crops = cut_crops(proposal, frames, centres, track.px_per_m)
    plain, mirrored = pose(crops), pose(crops[:, :, ::-1])
    flipped = mirrored.points * (-1, 1) + (CROP_PX - 1, 0)
    phase, visibility, flexion_deg = (
        (getattr(plain, name) + getattr(mirrored, name)) / 2
        for name in ("phase", "visibility", "flexion_deg")
    )
    for mark in marks:
        _mend_phases(phase, track.times_s[steps], mark)
    knees_deg = _knees_deg(flexion_deg)
    agreed = np.linalg.norm(plain.points - flipped, axis=2) < AGREE_PX
    agreed[abs(knees_deg - flexion_deg[:, 1]) > PIKE_KNEES_DEG[1], Point.KNEES : Point.CENTRE] = 0
    seen = visibility.argmax(2)
    seen[(visibility.max(2) < 0.7) | ((seen == Visibility.SEEN) & ~agreed)] = UNKNOWN
    facing = (circular_mean(plain.facing) - circular_mean(mirrored.facing).conj()) / 2
    torso, support = (part[steps] for part in track.spin)
    gaps_s = np.array([0, -1, 1]) * MOTION_GAP_S * proposal.arc.slowdown
    for at in np.flatnonzero((phase.max(1) > 0.7) & (phase.argmax(1) != Phase.NO_DIVER)):
        truth = Truth(
            points_px=(plain.points + flipped)[at, None] / 2 + (WIDE_PX - CROP_PX) / 2,
            under_water=seen[at, None] == Visibility.UNDER_WATER,
            phase=phase[at, None].argmax(1),
            torso=np.where(support > 0.3, torso, np.nan)[at, None],
            facing=np.where(abs(facing) > 0.5, np.angle(facing), np.nan)[at, None],
            flexion_deg=np.array([[flexion_deg[at, 0], knees_deg[at]]]),
        )
        pictures = [
            cut_picture(frame, centres[at], track.px_per_m / CROP_PX_PER_M, WIDE_PX)
            for frame in nearest_frames(proposal.frames, frames[at].time_s + gaps_s)
        ]
        yield CropSample(np.stack(pictures), truth, seen[at], 0.0, UNKNOWN)


def label_crops(video: Path, pose: PoseModel, marks: Sequence[Mark]) -> list[CropSample]:
    """From the clear dives of a video, with any moments that a person marked in it."""
    samples: list[CropSample] = []
    with Video(video) as opened:
        for proposal in find_proposals(opened.frames()):
            if proposal.arc.confidence > 0.8 and (followed := track_diver(proposal, pose)):
                samples += _labelled(*followed, pose, marks)
            if len(samples) > CROPS_A_DIVE * MOST_DIVES_A_VIDEO:
                break
    return samples


def _warped(picture: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.warpAffine(picture, matrix, SIZE, borderMode=cv2.BORDER_REFLECT)


def _darker_skinned(pictures: list[np.ndarray], rng: np.random.Generator) -> list[np.ndarray]:
    """With whatever is warm in colour darkened. The real divers at hand are nearly all fair."""
    strip = np.vstack(pictures)
    red, _, blue = cv2.split(strip)
    warmth = cv2.blur(cv2.subtract(cv2.add(red, (10,)), blue).clip(max=25), (3, 3))
    shade = cv2.convertScaleAbs(warmth, alpha=-rng.uniform(0.3, 0.7) * 255 / 25, beta=255)
    return np.vsplit(cv2.multiply(strip, cv2.merge([shade] * 3), scale=1 / 255), len(pictures))


def roughen(
    sample: CropSample, scenes: Sequence[np.ndarray], rng: np.random.Generator
) -> CropSample:
    """One of `label_crops`, turned, smeared, faded into another scene and compressed."""
    truth, zoom = sample.truth, rng.normal(0, 0.12)
    turn_deg = rng.normal(0, 60 if truth.phase[0] == Phase.FLIGHT else 8)
    linear = cv2.getRotationMatrix2D((0, 0), turn_deg, np.exp(zoom))[:, :2]
    linear = linear * (rng.uniform(1, 4 / 3), 1)  # broadcasts are often stored squeezed
    centre = MIDDLE + rng.normal(0, 4, 2)
    matrix = np.c_[linear, centre - linear.sum(1) * (WIDE_PX - 1) / 2]
    pictures = [_warped(picture, matrix) for picture in sample.crop]
    if rng.random() < 0.3:
        pictures = _darker_skinned(pictures, rng)
    if rng.random() < 0.5:
        spun_deg, moved_px = rng.normal(0, 8), rng.normal(0, 1.5, 2)
        total = np.zeros((*SIZE, 3), np.float32)
        # A long shutter smears both ways, and a noise filter leaves one ghost of the last frame.
        for share in (-1, -0.5, 0, 0.5, 1) if rng.random() < 0.6 else (0, 0, 0, 0.5, 4):
            smear = cv2.getRotationMatrix2D(centre.tolist(), share * spun_deg, 1)
            cv2.accumulate(
                _warped(pictures[0], smear + share * np.c_[np.zeros((2, 2)), moved_px]), total
            )
        pictures[0] = cv2.convertScaleAbs(total, alpha=1 / 5)
    scene, fade = patch(scenes, rng, 0.08), rng.triangular(0, 0.15, 0.55)
    pictures = [cv2.addWeighted(picture, 1 - fade, scene, fade, 0) for picture in pictures]

    points = truth.points_px @ linear.T + matrix[:, 2]
    spine = linear @ np.r_[np.sin(truth.torso), -np.cos(truth.torso)]
    moved = replace(truth, points_px=points, torso=np.arctan2(spine[:1], -spine[1:]))
    outside = ((points[0] < 0) | (points[0] > CROP_PX - 1)).any(1)
    visibility = np.where(outside, UNKNOWN, sample.visibility)
    rough = CropSample(with_motion(*degrade(pictures, rng)), moved, visibility, zoom, 0)
    return replace(rough.mirrored() if rng.random() < 0.5 else rough, board_side=UNKNOWN)
