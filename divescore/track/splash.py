"""Follows the splash: where white water appears after the entry, and how much."""

from dataclasses import dataclass

import cv2
import numpy as np

from divescore.anatomy import Phase, Point
from divescore.find import Proposal, RegisteredFrame
from divescore.network import PoseModel
from divescore.track.body import Track
from divescore.track.crops import cut_crops, cut_picture, nearest_frames
from divescore.track.passers import ACROSS_M, passers_by, usual

# Real seconds from contact. The plume that judges weigh most rises after a third of a second.
MOMENTS_S = np.array([-0.07, 0, 0.07, 0.13, 0.2, 0.3, 0.4, 0.5, 0.6, 0.73, 0.87])
CALM_S = np.array([-0.5, -0.3, -0.15, -0.07, 0])  # frames that show the same water undisturbed
WATCHED_S = np.arange(-0.8, 1.3, 0.1)  # long enough to see where a passer-by comes from or goes
WINDOW_M, WINDOW_PX = 3.2, 64
WHITER = (18, 70)  # grey levels over calm water: ripples stay under one, and foam passes the other
REACH_M = 0.7  # foam further than this from the entry is likely to be someone else's
MIDDLE_ABOVE_WATER_M = 0.3
AFTERMATH_S = np.array([0.35, 0.6, 0.85])  # a diver is gone by then, and a gymnast is not
AFTERMATH_ABOVE_M = 0.7
BODY_REACH_M = 1.2  # from the centre of a stretched body to the hands


@dataclass(frozen=True)
class Splash:
    """One entry for each of `MOMENTS_S`. Places are in scene pixels."""

    water: np.ndarray  # (2,) where the body goes in
    roll: float  # radians by which the scene has drifted from the upright of the picture
    times_s: np.ndarray  # (N,)
    centres: np.ndarray  # (N, 2) on the diver, and then on the splash
    area_m2: np.ndarray  # (N,) of white water; NaN when it is out of the picture or hidden
    crossed: bool = False  # whether it is a passer-by who hides it


def _water(track: Track, entry_step: float) -> np.ndarray:
    poses = track.poses
    near = np.abs(np.arange(len(track.times_s)) - entry_step - 1.5) < 4
    weights = np.r_[near * poses.phase[:, Phase.ENTRY] * poses.confidence[:, Point.WATER], 0.05]
    below = track.centre(entry_step) + (0, BODY_REACH_M * track.px_per_m)
    return np.average(np.vstack([poses.points[:, Point.WATER], below]), 0, weights)


def _whiteness(frame: RegisteredFrame, centre: np.ndarray, px_per_m: float) -> np.ndarray:
    """The darkest channel, which is low in blue or green water. NaN beyond the picture."""
    picture = cut_picture(frame, centre, px_per_m * WINDOW_M / WINDOW_PX, WINDOW_PX)
    red, green, blue = cv2.split(picture)
    beyond = cv2.erode(cv2.max(green, blue), None) == 0  # type: ignore[call-overload]
    return np.where(beyond, np.nan, cv2.min(cv2.min(red, green), blue).astype(np.float32))


def aftermath(
    proposal: Proposal, track: Track, entry_step: float, pose: PoseModel
) -> np.ndarray | None:
    """(5,) the chance of each `Phase` where the flight ended, later on. None if not filmed."""
    wanted_s = proposal.arc.playback.after(track.time_s(entry_step), AFTERMATH_S)
    if proposal.frames[-1].time_s < wanted_s[0] - 0.1:
        return None
    above = _water(track, entry_step) - (0, AFTERMATH_ABOVE_M * track.px_per_m)
    frames, centres = nearest_frames(proposal.frames, wanted_s), np.tile(above, (len(wanted_s), 1))
    return pose(cut_crops(proposal, frames, centres, track.px_per_m)).phase.mean(0)


def follow_splash(proposal: Proposal, track: Track, entry_step: float) -> Splash:
    entry_s, playback, px_per_m = track.time_s(entry_step), proposal.arc.playback, track.px_per_m
    water = _water(track, entry_step)
    start = centre = water - (0, MIDDLE_ABOVE_WATER_M * px_per_m)
    ticks_m = np.linspace(-WINDOW_M / 2, WINDOW_M / 2, WINDOW_PX)
    grid_m = np.dstack(np.meshgrid(ticks_m, ticks_m))
    watched = nearest_frames(proposal.frames, playback.after(entry_s, WATCHED_S))
    crossed = passers_by(watched, water, px_per_m)[:, ACROSS_M.searchsorted(ticks_m)]

    def look(frame: RegisteredFrame) -> tuple[np.ndarray, bool]:
        """The whiteness with passers-by left out, and whether one is in front of the splash."""
        hidden = crossed[np.argmin([abs(each.time_s - frame.time_s) for each in watched])]
        whiteness = np.where(hidden, np.nan, _whiteness(frame, start, px_per_m))
        return whiteness, bool(hidden[abs(ticks_m) < REACH_M].any())

    before = nearest_frames(proposal.frames, playback.after(entry_s, CALM_S))
    calm = usual(np.stack([look(frame)[0] for frame in before]))

    wanted_s = playback.after(entry_s, MOMENTS_S)
    frames = nearest_frames(proposal.frames, wanted_s)
    centres, areas, ever_hidden = [], [], False
    for moment_s, time_s, frame in zip(MOMENTS_S, wanted_s, frames, strict=True):
        now, hidden = look(frame)
        shown, ever_hidden = np.isfinite(now), ever_hidden or hidden
        level = np.median(now[shown]) if shown.any() else 0
        ground = cv2.dilate(np.fmax(calm, level), np.ones((3, 3)))
        white = np.nan_to_num((now - ground - WHITER[0]) / np.ptp(WHITER)).clip(0, 1)
        for _ in range(3):  # a camera that follows the diver lets the scene drift
            away = np.square(grid_m - (centre - start) / px_per_m).sum(2) / REACH_M**2
            pull = white * np.exp(-away / 2) * (moment_s > 0)
            centre = (pull.ravel() @ (start + grid_m.reshape(-1, 2) * px_per_m) + 4 * centre) / (
                pull.sum() + 4
            )
        falling = track.centre(track.step(frame.time_s))
        centres.append(falling if falling[1] < start[1] and moment_s <= 0.1 else centre)
        foot = np.square(grid_m - (0, MIDDLE_ABOVE_WATER_M)).sum(2) < MIDDLE_ABOVE_WATER_M**2
        in_view = shown[foot].mean() > 0.9 and abs(playback.between(frame.time_s, time_s)) < 0.1
        area_m2 = (white * np.exp(-((away / 4) ** 2))).sum() * (WINDOW_M / WINDOW_PX) ** 2
        areas.append(area_m2 if in_view and not hidden else np.nan)
    roll = np.arctan2(*frames[1].to_scene[::-1, 0])
    return Splash(water, roll, wanted_s, np.array(centres), np.array(areas), ever_hidden)
