"""From a track and the temporal heads' reading of it to a dive's measurements."""

from dataclasses import asdict, replace

import numpy as np

from divescore.analyse.analysis import Geometry
from divescore.analyse.measurements import Measurements, Upset
from divescore.anatomy import Point, Visibility
from divescore.network.reading import Reading
from divescore.track.signals import spin_sign
from divescore.track.spin import STEP_S
from divescore.track.splash import MOMENTS_S

PLUME_S = (0.35, 0.75)  # after contact, when the splash is at its largest
LONGEST_GAP_S = 0.09  # between frames; video at 15 a second has none so long


def _distance_m(geometry: Geometry) -> float:
    track = geometry.track
    steps, poses = np.arange(len(track.times_s)), track.poses
    support = np.where(np.cos(track.spin[0]) > 0, Point.FEET, Point.HANDS)
    leaving = track.near(geometry.takeoff - 1, 1.5) * poses.confidence[steps, support]
    tip_x = np.average(poses.points[steps, support, 0], weights=leaving + 1e-9)
    return abs(geometry.splash.water[0] - tip_x) / track.px_per_m / geometry.aspect


def _hidden_share(geometry: Geometry) -> float:
    track = geometry.track
    seen = track.poses.visibility[:, Point.HEAD : Point.CENTRE, Visibility.SEEN].mean(1)
    flight = (seen * track.present)[int(geometry.takeoff) + 2 : max(int(geometry.entry) - 1, 0)]
    return float(np.mean(flight < 0.6)) if len(flight) else 0.0


def _upset(geometry: Geometry, relit: bool) -> Upset | None:
    ends_s = [geometry.track.time_s(step) for step in (geometry.takeoff, geometry.entry + 3)]
    first, last = geometry.frame_times_s.searchsorted(ends_s)
    gap_s = np.diff(geometry.frame_times_s[max(first - 1, 0) : last + 1]).max(initial=0)
    causes = (
        (geometry.splash.crossed, Upset.CROSSED),
        (gap_s > LONGEST_GAP_S * max(geometry.slowdown, 1), Upset.GAP),
        (relit, Upset.LIGHT),
    )
    return next((upset for happened, upset in causes if happened), None)


def measure(geometry: Geometry, reading: Reading, relit: bool) -> Measurements:
    """`relit` says that the frames had to be brought to one light."""
    track, splash = geometry.track, geometry.splash
    plume = splash.area_m2[(PLUME_S[0] < MOMENTS_S) & (PLUME_S[1] > MOMENTS_S)]
    plume = plume[np.isfinite(plume)]
    # The track lies in the scene, which may have drifted from the picture's upright by the entry.
    angle_deg = reading.form.entry_angle_deg - spin_sign(track) * np.degrees(splash.roll)
    measured = Measurements(
        **asdict(reading.form) | {"entry_angle_deg": angle_deg},
        splash_m2=float(plume.mean()) / geometry.aspect if len(plume) > 1 else np.nan,
        distance_m=_distance_m(geometry),
        up_s=(track.apex_step - reading.takeoff) * STEP_S,
        down_s=(reading.entry - track.apex_step) * STEP_S,
        hidden_share=_hidden_share(geometry),
        sd=reading.form_sd,
        upset=_upset(geometry, relit),
    )
    timed = ["up_s", "down_s", "launch_deg", "come_out_s"] * (not geometry.steady)
    leaving = ["up_s", "distance_m", "launch_deg", "takeoff_lean_deg"] * geometry.joined_late
    return replace(measured, **dict.fromkeys(timed + leaving, np.nan))  # type: ignore[arg-type]
