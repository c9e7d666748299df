from dataclasses import replace

import numpy as np
import pytest

from divescore.analyse.measurements import Measurements
from divescore.anatomy import Form
from divescore.rules import parse_dive
from divescore.scoring.award.assessment import Assessment, Award
from divescore.scoring.award.deductions import deduct, margins

FLAWLESS = Measurements(
    takeoff_lean_deg=4,
    launch_deg=9,
    tightest_deg=158,
    knees_deg=2,
    come_out_s=0.35,
    hips_at_entry_deg=5,
    entry_angle_deg=1,
    splash_m2=0.25,
    distance_m=1.2,
    up_s=0.57,
    down_s=0.72,
    sd=Form(2, 2, 5, 3, 0.02, 5, 4),
)


@pytest.fixture
def assessed():
    """A flawless 103B from 1 m, but for the measurements and the doubts that are given."""

    def make(dive="103B", height_m=1, doubts=None, **faults):
        measured = replace(FLAWLESS, sd=replace(FLAWLESS.sd, **doubts or {}), **faults)
        dive = parse_dive(dive)
        lost, score, half_range = deduct(measured, dive, height_m)
        award, features = Award(score, half_range, False), np.zeros(10)
        past = margins(measured, dive, height_m)
        return Assessment(award, dive, height_m, measured, lost, *[features] * 3, margins=past)

    return make
