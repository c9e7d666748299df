"""An opinion of one dive, with all that a venue or a comment may go by."""

from dataclasses import dataclass, replace

import numpy as np

from divescore.analyse.measurements import Measurements
from divescore.rows import ROTATIONS, SPLASHES
from divescore.rules import Dive
from divescore.scoring.award.deductions import MOST_DOUBT, Deductions, Margins, splash_doublings

VERTICAL_WITHIN_DEG = 8.0  # about twice the angle's error
SPLASH_LIMITS = (0.7, 1.8)  # doublings of a rip's white water, between each of `SPLASHES`
# About the medians of amateurs on a springboard, until a venue has shown its own.
CLUB_DEDUCTIONS = Deductions(0.15, 0.35, 0.05, 0.35, 0.1, 0.2, 0.5, 0.4)
CLUB_PIKE_DEDUCTIONS = CLUB_DEDUCTIONS._replace(loose=0.65)  # a pike is harder to close


@dataclass(frozen=True)
class Award:
    score: float
    half_range: float
    calibrated: bool

    def printed(self) -> tuple[float, float, float]:
        """The score and its range, on the scale and to one decimal."""
        score = np.clip(self.score, 0, 10)
        values = np.clip(score + self.half_range * np.array([0, -1, 1]), 0, 10)
        middle, low, high = (round(float(value), 1) for value in values)
        return middle, low, high


@dataclass(frozen=True)
class Assessment:
    award: Award
    dive: Dive
    height_m: float
    measurements: Measurements
    deductions: Deductions
    line_deg: np.ndarray
    appearance: np.ndarray  # (5, 448) standardised
    scene: np.ndarray  # (448,) likewise
    familiarity: float = 0.0  # of the footage to the model's own venue
    home_shift: float = 0.0  # what that venue would add to the award, beyond what it has
    margins: Margins = Margins()  # hidden from that venue, whose panels' awards they do not explain
    usual: Deductions = CLUB_DEDUCTIONS  # on this board, at this venue

    @property
    def seen(self) -> Measurements:
        """The measurements that apply to this dive and are sure enough to be given."""
        measured = self.measurements
        unsure = [name for name, sd in vars(measured.sd).items() if sd > getattr(MOST_DOUBT, name)]
        if abs(measured.entry_angle_deg) > 2 * measured.sd.entry_angle_deg + VERTICAL_WITHIN_DEG:
            unsure = [name for name in unsure if name != "entry_angle_deg"]  # it is plainly off
        if self.dive.position not in "BC":
            unsure += ["tightest_deg", "come_out_s"]
        return replace(measured, **dict.fromkeys(unsure, np.nan))  # type: ignore[arg-type]

    @property
    def rotation(self) -> str:
        angle_deg = self.seen.entry_angle_deg
        if np.isnan(angle_deg):
            return ""
        astray = abs(round(angle_deg)) > VERTICAL_WITHIN_DEG
        return ROTATIONS[1 + int(np.sign(angle_deg)) * astray]

    @property
    def splash(self) -> str:
        doublings = splash_doublings(self.measurements, self.height_m)
        return "" if np.isnan(doublings) else SPLASHES[np.searchsorted(SPLASH_LIMITS, doublings)]
