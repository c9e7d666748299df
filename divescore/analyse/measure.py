"""From a track and the temporal heads' reading of it to a dive's measurements."""

from dataclasses import asdict, replace

import numpy as np

from divescore.analyse.analysis import Geometry
from divescore.analyse.measurements import Measurements
from divescore.anatomy import Point, Visibility
from divescore.network.reading import Reading
from divescore.track.signals import spin_sign
from divescore.track.spin import STEP_S
from divescore.track.splash import MOMENTS_S

PLUME_S = (0.35, 0.75)  # after contact, when the splash is at its largest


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


def measure(geometry: Geometry, reading: Reading) -> Measurements:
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
    )
    timed = ["up_s", "down_s", "launch_deg", "come_out_s"] * (not geometry.steady)
    leaving = ["up_s", "distance_m", "launch_deg", "takeoff_lean_deg"] * geometry.joined_late
    return replace(measured, **dict.fromkeys(timed + leaving, np.nan))  # type: ignore[arg-type]
