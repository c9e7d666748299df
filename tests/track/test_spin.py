import numpy as np
import pytest
from scipy.special import softmax

from divescore.track.spin import trace_spin


@pytest.mark.parametrize("turns", [0.5, -1.5, 2.5, -4.5])
def test_somersaults_are_counted_through_lost_and_upside_down_frames(turns):
    rng = np.random.default_rng(0)
    angles = 2 * np.pi * turns * np.linspace(0, 1, 50)
    seen = angles + rng.normal(0, 0.15, 50) + np.pi * (np.arange(50) % 9 == 4)
    torso = softmax(25 * np.cos(np.arange(36) * np.pi / 18 - seen[:, None]), 1)
    torso[20:25] = 1 / 36
    path, support = trace_spin(torso, np.ones(50))
    assert (path[-1] - path[0]) / (2 * np.pi) == pytest.approx(turns, abs=0.12)
    assert support[22] < 0.25 < np.median(support)
