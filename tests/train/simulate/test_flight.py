import numpy as np
import pytest

from divescore.anatomy import PARTS_M, G, Point
from divescore.rules import HEIGHTS_M, listed_dives
from divescore.train.simulate.body import KNOTS, MASS, Build
from divescore.train.simulate.flight import OWN_INERTIA_M2, STEP_S, perform, random_performance
from divescore.train.simulate.technique import Faults


@pytest.fixture(scope="module")
def performances():
    rng = np.random.default_rng(0)
    return [random_performance(rng) for _ in range(40)]


def in_flight(performance):
    return (performance.times_s > 0.03) & (performance.times_s < performance.entry_s - 0.25)


def test_the_centre_of_mass_falls_at_g(performances):
    for performance in performances:
        centre = MASS @ performance.knots[in_flight(performance)]
        assert np.diff(centre, 2, axis=0).mean(0) / STEP_S**2 == pytest.approx((0, -G, 0), abs=0.05)


def test_angular_momentum_is_conserved(performances):
    for performance in performances:
        knots = performance.knots - (MASS @ performance.knots)[:, None]
        x, y = knots[..., 0], knots[..., 1]
        momentum = (y * np.gradient(x, axis=0) - x * np.gradient(y, axis=0)) @ MASS
        momentum = (momentum + OWN_INERTIA_M2 * np.gradient(performance.spin)) / STEP_S
        held = momentum[in_flight(performance)]
        wobble = np.abs(held - np.median(held))  # differencing errs where the shape snaps
        assert np.percentile(wobble, 80) < 0.1 * abs(held.mean()) + 0.02


def test_limbs_keep_their_lengths(performances):
    for performance in performances:
        knots = performance.knots
        thigh_m = np.linalg.norm(knots[:, KNOTS["knee_l"]] - knots[:, KNOTS["hip_l"]], axis=1)
        build = performance.build
        assert thigh_m == pytest.approx(
            PARTS_M[Point.HIPS, Point.KNEES] * build.stature * build.legs
        )


@pytest.mark.parametrize("height_m", HEIGHTS_M)
def test_every_listed_dive_turns_as_announced_and_enters_the_right_way_up(height_m):
    rng = np.random.default_rng(1)
    for dive in listed_dives(height_m):
        performance = perform(dive, height_m, Faults(), Build(), rng)
        first, last = performance.index(np.array([0, performance.entry_s + 0.1]))
        halves = (performance.spin[last] - np.pi * dive.armstand) / np.pi
        assert round(halves) == dive.half_somersaults * (1 if dive.direction <= 2 else -1)
        points = performance.keypoints(np.array([performance.entry_s]))[0]
        assert (points[Point.HEAD, 1] < points[Point.FEET, 1]) == dive.head_first, dive.number
        across = (performance.knots[:, KNOTS["hip_r"]] - performance.knots[:, KNOTS["hip_l"]])[:, 2]
        assert np.count_nonzero(np.diff(across[first:last] > 0)) == dive.half_twists, dive.number
