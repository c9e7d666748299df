"""The moments of a dive that are measured, and what was seen of the body at each."""

from dataclasses import dataclass, replace

import numpy as np

from divescore.analyse.analysis import Geometry
from divescore.anatomy import Point, Visibility
from divescore.pages.framing import from_scene, placed
from divescore.rows import Row
from divescore.track.signals import spin_sign
from divescore.track.splash import MOMENTS_S

SEEN = 0.3  # the chance that a point is in sight and where it is said to be, for it to be drawn
Chain = tuple[Point, ...]
HIP = (Point.SHOULDERS, Point.HIPS, Point.KNEES)
LEGS, TRUNK = (Point.HIPS, Point.KNEES, Point.FEET), (Point.HIPS, Point.SHOULDERS)
# The body's fall from contact until the hips are in, and the legs have closed their bend. From 10 m
# it falls half a metre in a frame.
HIPS_IN_M, HIPS_IN_WITHIN_M = 0.9, 0.6
PLUME_S = 0.5  # after contact, when the splash is at its largest
# A frame shows the entry angle only if the body in it leans within this of the angle, and not
# visibly the other way.
SAME_LEAN_DEG, VISIBLE_LEAN_DEG = 10.0, 3.0


@dataclass(frozen=True)
class Moment:
    """Places are in scene pixels."""

    name: str  # "takeoff", "position", "contact", "line" or "splash"
    time_s: float  # of its frame
    centre: np.ndarray  # (2,)
    joints: np.ndarray  # (N, 2) the chain of points that was measured; empty unless all were seen
    upright: bool = False  # it was measured against the vertical through its lowest joint


def seen(geometry: Geometry) -> np.ndarray:
    """(T, 8) whether each point was seen in each step's own frame."""
    track = geometry.track
    chance = track.poses.visibility[..., Visibility.SEEN] * track.poses.confidence
    return (chance > SEEN) & track.fresh[:, None]


def frame_time_s(geometry: Geometry, step: int) -> float:
    """Of the frame in which a step's points were found."""
    times_s = geometry.frame_times_s
    return float(times_s[np.abs(times_s - geometry.track.times_s[step]).argmin()])


def nearest_step(geometry: Geometry, step: float) -> int:
    """Among those that have a frame of their own."""
    fresh = np.flatnonzero(geometry.track.fresh)
    return int(fresh[np.abs(fresh - step).argmin()])


def lean_deg(geometry: Geometry, step: int, chain: Chain) -> float:
    """From a chain's first point to its last, as the frame shows it. Positive is past vertical."""
    ends = geometry.track.poses.points[step, [chain[0], chain[-1]]]
    shown = placed(from_scene(geometry, frame_time_s(geometry, step)), ends) * geometry.frame_size
    across, down = shown[1] - shown[0]
    return spin_sign(geometry.track) * float(
        np.degrees(np.arctan2(across / geometry.aspect, -down))
    )


def moments(geometry: Geometry, row: Row) -> list[Moment]:
    """At most four, in order. The splash is among them when there is room."""
    found = (each(geometry, row) for each in (_takeoff, _position, _contact, _line, _splash))
    return list(filter(None, found))[:4]


def _moment(
    geometry: Geometry, name: str, step: int, chain: Chain, upright: bool = False
) -> Moment:
    in_sight, points = seen(geometry)[step], geometry.track.poses.points[step]
    centre = points[Point.CENTRE] if in_sight[Point.CENTRE] else geometry.track.centre(step)
    joints = points[list(chain) if in_sight[list(chain)].all() else []]
    return Moment(name, frame_time_s(geometry, step), centre, joints, upright)


def _takeoff(geometry: Geometry, row: Row) -> Moment | None:
    """The lean is from what stands on the board to the centre of mass."""
    if row.flight_s is None and row.takeoff_lean_deg is None:
        return None
    step = nearest_step(geometry, geometry.takeoff)
    down = geometry.track.poses.points[step, :, 1]
    support = max(Point.FEET, Point.HANDS, key=lambda point: down[point])
    chain = () if row.takeoff_lean_deg is None else (support, Point.CENTRE)
    return _moment(geometry, "takeoff", step, chain, upright=True)


def _position(geometry: Geometry, row: Row) -> Moment | None:
    steps = np.flatnonzero(seen(geometry)[:, HIP].all(1))
    steps = steps[(geometry.takeoff < steps) & (steps < geometry.entry)]
    if row.tightest_deg is None or not len(steps):
        return None
    held = np.abs(geometry.track.poses.flexion_deg[steps, 0] - row.tightest_deg).argmin()
    return _moment(geometry, "position", steps[held], HIP)


def _contact(geometry: Geometry, row: Row) -> Moment:
    """The last frame up to the contact, since by the next the arms are gone."""
    step = nearest_step(geometry, geometry.entry - 0.5)
    return _moment(geometry, "contact", step, () if row.hips_at_entry_deg is None else HIP)


def _line(geometry: Geometry, row: Row) -> Moment | None:
    """The half of the body that goes in last, as the hips pass the surface."""
    if row.entry_angle_deg is None:
        return None
    track = geometry.track
    down = track.poses.points[nearest_step(geometry, geometry.entry - 0.5), :, 1]
    last_in = LEGS if down[Point.SHOULDERS] > down[Point.HIPS] else TRUNK
    steps = np.flatnonzero(seen(geometry)[:, last_in].all(1))
    fallen_m = (track.centre(steps) - track.centre(geometry.entry))[:, 1] / track.px_per_m
    off_m = np.where(steps > geometry.entry, abs(fallen_m - HIPS_IN_M), np.inf)
    for step in steps[off_m.argsort()][: (off_m < HIPS_IN_WITHIN_M).sum()]:
        if _same_lean(lean_deg(geometry, step, last_in), row.entry_angle_deg):
            moment = _moment(geometry, "line", step, last_in, upright=True)
            return replace(moment, centre=moment.joints.mean(0))  # the rest is under water
    return None


def _splash(geometry: Geometry, row: Row) -> Moment | None:
    if not row.splash:
        return None
    splash, at = geometry.splash, np.abs(MOMENTS_S - PLUME_S).argmin()
    return Moment("splash", float(splash.times_s[at]), splash.centres[at], np.empty((0, 2)))


def _same_lean(shown_deg: float, said_deg: float) -> bool:
    opposed = shown_deg * said_deg < 0 and max(abs(shown_deg), abs(said_deg)) > VISIBLE_LEAN_DEG
    return abs(shown_deg - said_deg) <= SAME_LEAN_DEG and not opposed
