"""A track as the signals that the temporal heads read: the body's geometry, and no pixels."""

import numpy as np

from divescore.anatomy import Phase, Point, Visibility
from divescore.network.poses import circular_mean
from divescore.track.body import Track
from divescore.track.limbs import limbs_of
from divescore.track.spin import STEP_S


def spin_sign(track: Track) -> int:
    """1 if the diver turns clockwise in the picture, else -1."""
    angles, _ = track.spin
    return 1 if angles[-1] >= angles[0] else -1


def signals(track: Track) -> np.ndarray:
    """(T, 50), as if mirrored to spin clockwise. The first two are turns and time from the apex."""
    poses, sign = track.poses, spin_sign(track)
    angles, support = track.spin
    steps = np.arange(len(angles))
    turns = sign * (angles - 2 * np.pi * np.round(angles[0] / (2 * np.pi))) / (2 * np.pi)
    off_path = circular_mean(poses.torso) * np.exp(-1j * angles)
    facing, side_on = circular_mean(poses.facing), circular_mean(poses.facing, 2).real
    # A trunk read upside down has its chest on the other side.
    leading = sign * facing.real * np.tanh(4 * off_path.real)
    across_m_s = (
        sign * np.polyval(np.polyder(track.path[:, 0]), steps.mean()) / STEP_S / track.px_per_m
    )
    off_centre = (poses.points[:, Point.CENTRE] - track.centre(steps)) / track.px_per_m
    limbs = limbs_of(track)
    vectors = sign * limbs.vectors.real + 1j * limbs.vectors.imag
    # Only a vector's direction is well seen, and its confidence stands in for its length.
    pointing = np.exp(1j * np.angle(vectors)) * limbs.confidence
    joints = pointing[:, 1:3] * pointing[:, :2].conj()  # hip and knee, with the side they bend to
    above_m = (poses.points[:, Point.WATER] - poses.points[:, Point.CENTRE])[:, 1] / track.px_per_m
    columns = [
        turns,
        np.clip((steps - track.apex_step) * STEP_S, -2.5, 2.5),
        np.cos(2 * np.pi * turns),
        np.sin(2 * np.pi * turns),
        np.gradient(turns) * 10,
        support,
        off_path.real,
        sign * off_path.imag,
        leading,
        sign * facing.real,
        facing.imag,
        side_on,
        np.abs(np.gradient(leading)) * 2,
        *poses.flexion_deg.T / 80,
        *poses.phase.T,
        sign * (poses.board_side[:, 0] - poses.board_side[:, 1]) * poses.phase[:, 1],
        np.full(len(steps), np.tanh(across_m_s)),
        np.tanh(2 * off_centre[:, 1]) * track.present,
        np.tanh(2 * np.hypot(*off_centre.T)) * track.present,
        poses.confidence[:, Point.CENTRE],
        track.fresh,
        steps == 0,
        steps == steps[-1],
        *(2 * pointing.real.T),
        *(2 * pointing.imag.T),
        *limbs.confidence[:, :3].T,
        *(2 * joints.real.T),
        *(2 * joints.imag.T),
        np.abs(vectors[:, 1] + vectors[:, 2]).clip(max=1) * 2 * limbs.confidence[:, 2],
        np.tanh(above_m) * poses.phase[:, Phase.ENTRY],
        *poses.visibility[:, [Point.HANDS, Point.HIPS, Point.FEET], Visibility.UNDER_WATER].T,
    ]
    return np.stack(columns, 1).astype(np.float32)
