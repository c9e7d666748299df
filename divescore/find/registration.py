"""How the camera moved between two pictures, and whether they belong to one shot."""

import cv2
import numpy as np

from divescore.find.camera import Similarity, View

FLOW_WINDOW_PX = 9
AGREE_PX = 1.0  # corners that move with the scene agree this closely, and ripples do not
MIN_AGREEING = 6  # fewer can agree by chance
SURE_SHARE = 0.33  # when this share of corners agrees, there is no better answer and no cut
MAX_WARP = 0.12  # no camera zooms or rolls by this much in a fifteenth of a second
CHANGE_LEVEL = 20  # grey levels: beyond noise
STILL_SHARE = 0.004  # when less of the picture changes, the camera stood still
PANNING_SHARE = 0.05  # a pan changes more of it than this
WINDOW_SHARES = (0.3, 0.9)  # a smaller part that moves is a passer-by, and a larger is the picture
SEARCHED_LIKENESS = 0.75  # a search of all shifts can make two pools look nearly this alike
CUT_LIKENESS = 0.5  # registered pictures of one shot correlate better, even through a splash


def register(view: View, other: View, guess: Similarity) -> tuple[Similarity, bool] | None:
    """The map from `view`'s pixels to `other`'s, and whether the light changed between them.

    None if a cut lies there.
    """
    step = _align(view, other, guess) if view.size == other.size else None
    if step is None:
        return None
    lit = view.lit_like(other, step)
    if lit is view:
        return step, False
    return _align(lit, other, guess) or step, True  # optical flow took the change for motion


def _align(view: View, other: View, guess: Similarity) -> Similarity | None:
    changed = cv2.threshold(cv2.absdiff(view.grey, other.grey), CHANGE_LEVEL, 1, 0)[1]
    changed_share = cv2.countNonZero(changed) / changed.size
    if changed_share < STILL_SHARE:
        return Similarity()
    step, sure = _match(view, other, guess)
    middle = complex(*view.size) / 2
    stood_still = step is not None and abs(step(middle) - middle) < AGREE_PX
    if changed_share < PANNING_SHARE or (sure and not stood_still):
        return step
    # A border or an overlay stays put while the scene slides inside it.
    shares = (cv2.reduce(changed, axis, cv2.REDUCE_AVG, dtype=cv2.CV_32F) for axis in (1, 0))
    window = rows, columns = tuple(_stretch(line.ravel() > changed_share / 4) for line in shares)
    if not WINDOW_SHARES[0] < changed[window].size / changed.size < WINDOW_SHARES[1]:
        return step
    inside = [View(each.colour[window]) for each in (view, other)]
    out = Similarity(1, complex(columns.start, rows.start))
    inner, inner_sure = _match(inside[0], inside[1], out.inverse() @ guess @ out)
    return out @ inner @ out.inverse() if inner and (inner_sure or not sure) else step


def _stretch(flags: np.ndarray) -> slice:
    """The stretch in which the true flags most outnumber the false."""
    lead = np.r_[0, np.cumsum(flags - 0.5)]
    stop = int((lead - np.minimum.accumulate(lead)).argmax())
    return slice(int(lead[: stop + 1].argmin()), stop)


def _match(view: View, other: View, guess: Similarity) -> tuple[Similarity | None, bool]:
    """The map, or None at a cut, and whether enough corners agree on it to be sure."""
    step, share = _follow_corners(view, other, guess)
    if share >= SURE_SHARE:
        return step, True
    retried, share = _follow_corners(view, other, _shift_by_search(view, other))
    if share >= SURE_SHARE:
        return retried, True
    likeness = _likeness(view, other, step)
    # A search that finds the camera still panning the same way has not just been lucky.
    turn = np.angle(retried.shift * np.conj(guess.shift), deg=True)
    panning = min(abs(guess.shift), abs(retried.shift)) > FLOW_WINDOW_PX and abs(turn) < 45
    enough = CUT_LIKENESS if panning else SEARCHED_LIKENESS
    if _likeness(view, other, retried) > max(likeness, enough):
        return retried, False
    return step if likeness > CUT_LIKENESS else None, False


def _follow_corners(view: View, other: View, guess: Similarity) -> tuple[Similarity, float]:
    """The similarity that most corners agree on and their share, or else the guess and 0."""
    if len(view.corners) < MIN_AGREEING:
        return guess, 0.0
    source = _xy(view.corners)
    target, found, _ = cv2.calcOpticalFlowPyrLK(
        view.grey,
        other.grey,
        source,
        _xy(guess(view.corners)),
        winSize=(FLOW_WINDOW_PX, FLOW_WINDOW_PX),
        maxLevel=2,
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.05),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    kept = found.ravel() > 0
    if kept.sum() < MIN_AGREEING:
        return guess, 0.0
    matrix, agreeing = cv2.estimateAffinePartial2D(
        source[kept], target[kept], ransacReprojThreshold=AGREE_PX, maxIters=200, refineIters=3
    )
    if matrix is None or agreeing.sum() < MIN_AGREEING:
        return guess, 0.0
    step = Similarity(complex(*matrix[:, 0]), complex(*matrix[:, 2]))
    if abs(step.gain - 1) > MAX_WARP:
        return guess, 0.0
    return step, float(agreeing.sum() / len(source))


def _shift_by_search(view: View, other: View) -> Similarity:
    """A shift of up to half the picture: a whip pan is too far for corners to follow."""
    shrink = 4
    small, whole = (
        cv2.resize(v.coarse, None, fx=2 / shrink, fy=2 / shrink, interpolation=cv2.INTER_AREA)
        for v in (view, other)
    )
    high, wide = small.shape[0] // 2, small.shape[1] // 2
    shifts = []
    for y, x in ((0, wide // 2), (high, wide // 2), (high // 2, 0), (high // 2, wide)):
        scores = cv2.matchTemplate(whole, small[y : y + high, x : x + wide], cv2.TM_CCOEFF_NORMED)
        shifts.append(Similarity(1, shrink * (complex(*cv2.minMaxLoc(scores)[3]) - complex(x, y))))
    return max(shifts, key=lambda shift: _likeness(view, other, shift))


def _likeness(view: View, other: View, step: Similarity) -> float:
    """The correlation of the two pictures where they overlap."""
    halved = Similarity(step.gain, step.shift / 2).matrix()
    size = view.coarse.shape[::-1]
    moved = cv2.warpAffine(view.coarse, halved, size)
    overlap = cv2.warpAffine(np.ones_like(view.coarse), halved, size, flags=cv2.INTER_NEAREST)
    if cv2.countNonZero(overlap) < 0.4 * overlap.size:
        return 0.0
    apart = cv2.subtract(moved, other.coarse, dtype=cv2.CV_16S)
    a, b, c = (cv2.meanStdDev(p, mask=overlap)[1].item() for p in (moved, other.coarse, apart))
    return (a * a + b * b - c * c) / (2 * a * b + 1e-3)


def _xy(points: np.ndarray) -> np.ndarray:
    return points.astype(np.complex64).view(np.float32).reshape(-1, 2)
