"""The trunk's angle through a flight, unwrapped so that somersaults can be counted."""

import numpy as np

STEP_S = 1 / 30  # real seconds between the frames of a track
ANGLES = 72
RATES = np.arange(-1, 14)  # angle bins a step; 12 is five somersaults a second
RATE_CHANGE_COST = 0.45  # log score for each bin, squared and halved: spin changes smoothly
UPSIDE_DOWN_SHARE = 0.12  # a blurred body is easily taken for its opposite
FLOOR = 0.004  # no one frame may veto a path

_CHANGE = np.abs(RATES[:, None] - RATES)
_TRANSITION = (-RATE_CHANGE_COST * _CHANGE * (1 + _CHANGE / 3) / 2).astype(np.float32)
_CAME_FROM = (np.arange(ANGLES) - RATES[:, None]) % ANGLES
_BACKWARDS_COST = np.float32(0.4) * (RATES < 0)[:, None]


def trace_spin(torso: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest path, by Viterbi over angle and rate, that turns one way throughout.

    Takes (T, 36) probabilities and (T,) weights. Gives (T,) radians clockwise, and (T,) the
    probability that each frame gave to the neighbourhood of the path.
    """
    fine = np.stack([torso, (torso + np.roll(torso, -1, 1)) / 2], 2).reshape(len(torso), ANGLES)
    likely = fine + UPSIDE_DOWN_SHARE * np.roll(fine, ANGLES // 2, 1) + FLOOR
    evidence = (weights[:, None] * np.log(likely)).astype(np.float32)
    both_ways = np.stack([evidence, evidence[:, -np.arange(ANGLES)]], 1)[:, :, None]
    rows = np.arange(len(RATES))[:, None]
    scores = [both_ways[0] - 0.5 * np.abs(rows - 1, dtype=np.float32)]
    for seen in both_ways[1:]:
        best = (scores[-1][:, None] + _TRANSITION[:, :, None]).max(2)
        scores.append(best[:, rows, _CAME_FROM] + seen - _BACKWARDS_COST)

    way, rate, angle = np.unravel_index(scores[-1].argmax(), scores[-1].shape)
    path = [angle]
    for score in scores[-2::-1]:
        path.append(path[-1] - RATES[rate])
        rate = (score[way, :, path[-1] % ANGLES] + _TRANSITION[rate]).argmax()
    bins = np.array(path[::-1]) * (1 - 2 * way)
    near = np.take_along_axis(fine, (bins[:, None] + np.arange(-5, 6)) % ANGLES, 1).sum(1) / 2
    return bins * 2 * np.pi / ANGLES, near
