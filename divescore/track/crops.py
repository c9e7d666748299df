"""Crops that follow the diver. Training and scoring both cut them here."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from divescore.find import Proposal, RegisteredFrame
from divescore.network import PoseModel
from divescore.network.poses import Poses

CROP_PX = 96
CROP_PX_PER_M = 32.0  # a 3 m window, which holds a stretched diver with room to spare
MOTION_GAP_S = 2 / 15  # long enough for a diver to leave their own outline
FAST_PAN_SHARE = 0.35  # of the picture; past this the neighbours no longer show the same place


def with_motion(picture: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """(H, W, 4): RGB, and how far each pixel differs from both registered neighbours."""
    changes = [cv2.split(cv2.absdiff(picture, other)) for other in (before, after)]
    earlier, later = (cv2.max(cv2.max(red, green), blue) for red, green, blue in changes)
    return cv2.merge([picture, cv2.min(earlier, later)])


def nearest_frames(frames: Sequence[RegisteredFrame], times_s: np.ndarray) -> list[RegisteredFrame]:
    shown_s = np.array([frame.time_s for frame in frames])
    return [frames[index] for index in np.abs(shown_s - times_s[:, None]).argmin(1)]


def cut_picture(
    frame: RegisteredFrame,
    centre: np.ndarray,
    step_px: float,
    size: int = CROP_PX,
    border: int = cv2.BORDER_CONSTANT,
) -> np.ndarray:
    """A `size` square about a scene place, `step_px` scene pixels to each of its own."""
    # Warping skips pixels when it shrinks, so warp large and then average.
    over = max(round(step_px - 0.1), 1)
    fine_px = step_px / over
    matrix = np.asarray(cv2.invertAffineTransform(frame.to_scene), float)
    matrix[:, 2] += matrix[:, :2] @ (centre - fine_px * (size * over - 1) / 2)
    matrix[:, :2] *= fine_px
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    picture = cv2.warpAffine(
        frame.pixels, matrix, (size * over, size * over), flags=flags, borderMode=border
    )
    return cv2.resize(picture, (size, size), interpolation=cv2.INTER_AREA)


def cut_crops(
    proposal: Proposal, frames: Sequence[RegisteredFrame], centres: np.ndarray, px_per_m: float
) -> np.ndarray:
    """(N, CROP_PX, CROP_PX, 4) crops of `frames` about (N, 2) scene places."""
    times_s = np.array([frame.time_s for frame in frames])
    after = proposal.arc.playback.after
    ahead = nearest_frames(proposal.frames, after(times_s, MOTION_GAP_S))
    pans_px = [
        np.hypot(*(a.to_scene - s.to_scene)[:, 2]) for a, s in zip(ahead, frames, strict=True)
    ]
    fast = np.array(pans_px) > FAST_PAN_SHARE * min(frames[0].pixels.shape[:2])
    gaps_s = np.where(fast, MOTION_GAP_S / 2, MOTION_GAP_S)
    neighbours = (nearest_frames(proposal.frames, after(times_s, way * gaps_s)) for way in (-1, 1))
    crops = []
    for frame, earlier, later, centre in zip(frames, *neighbours, centres, strict=True):
        # At either end of a shot the one neighbour serves twice.
        moments = (
            frame,
            later if earlier is frame else earlier,
            earlier if later is frame else later,
        )
        crops.append(
            with_motion(*(cut_picture(m, centre, px_per_m / CROP_PX_PER_M) for m in moments))
        )
    return np.stack(crops)


def to_scene(points_px: np.ndarray, centres: np.ndarray, px_per_m: float) -> np.ndarray:
    """(N, K, 2) places in crops, as places in the scene."""
    return centres[:, None] + (points_px - (CROP_PX - 1) / 2) * px_per_m / CROP_PX_PER_M


def look(
    proposal: Proposal, pose: PoseModel, times_s: np.ndarray, centres: np.ndarray, px_per_m: float
) -> Poses:
    """The body in the frame nearest each time, looked for about (N, 2) scene places."""
    frames = nearest_frames(proposal.frames, times_s)
    _, firsts, copies = np.unique([frame.time_s for frame in frames], True, True)
    poses = pose(cut_crops(proposal, [frames[i] for i in firsts], centres[firsts], px_per_m))
    return replace(poses, points=to_scene(poses.points, centres[firsts], px_per_m))[copies]
