"""Parabolas that many blobs lie on: seeded from three, then grown outwards, many at once."""

from dataclasses import dataclass

import numpy as np

from divescore.anatomy import G
from divescore.find.playback import Playback
from divescore.find.shot import BlobTable

SEED_STEPS = (2, 5)  # keyframes either way: for a flight cut short, and for a ragged one
REACH_STEPS = (6, 9, 13, 18, 24, 24)  # either way from the seed, in each round of growth
SEED_EXTENT_M = (0.25, 3.5)  # from a limb to a stretched, smeared body
MIN_PX_PER_M = 4.0  # a smaller diver leaves no blob
MAX_SIDEWAYS_M_S = 4.0  # a diver leaves the board at under 2 m/s, but the scale is rough
SEEDS_PER_KEYFRAME = 3  # of each spacing; the diver is nearly always in the first
SEED_BLOBS = 7  # fainter blobs may join a path but not start one
NEAR_M = 0.55  # a blob's centre strays this far when only half of the body shows
SMALLEST_BODY_M = 0.8  # a tuck; a blob that seems smaller has been given too large a scale
LAG_S = 0.04  # and along the path by this much more, through perspective and repeated frames
KEEP_PACE = 0.6  # a splash, or a diver still on the board, falls behind this share of the speed
BRISK_M = 0.15  # a shorter step is lost in a blob's jitter
FAINT_SHARE = 0.3  # a blob with less of the usual mass than this is partly something else
MISS_COST = 0.35  # against 1 for a perfect blob: an arc bridges short gaps but not long ones
SIDEWAYS_STIFFNESS = 0.1  # s^4; only a long flight can show the bend that a rolled camera gives
MIN_SUPPORT = 4.0  # perfect blobs; any three lie on some parabola


@dataclass(frozen=True)
class Parabola:
    """A path in a blob table's coordinates, and the blobs that were on it."""

    origin_s: float
    playback: Playback
    terms: np.ndarray  # (3,) complex: the place is terms @ (1, t, t^2), t real s from origin_s
    time_s: np.ndarray  # (N,) every keyframe from the first blob to the last
    centre: np.ndarray  # (N,) complex
    match: np.ndarray  # (N,) from 0, no blob, to 1
    extent: float
    mass: float
    salience: float  # the blobs' mass, as a share of the strongest in their keyframes

    @property
    def middle_s(self) -> float:
        """The time of the middle one of its blobs."""
        support = self.match.cumsum()
        return float(self.time_s[support.searchsorted(support[-1] / 2)])

    def at(self, time_s: float | np.ndarray) -> np.ndarray:
        t = self.playback.between(self.origin_s, time_s)
        return self.terms[0] + (self.terms[1] + self.terms[2] * t) * t


@dataclass(frozen=True)
class Paths:
    """S parabolas that were grown together, each over T keyframes about its seed."""

    seed: np.ndarray  # (S,) which of the seeds each grew from
    terms: np.ndarray  # (S, 3)
    time_s: np.ndarray  # (S, T)
    centre: np.ndarray  # (S, T)
    match: np.ndarray  # (S, T)
    extent: np.ndarray  # (S,)
    mass: np.ndarray  # (S,)
    salience: np.ndarray  # (S,)

    @property
    def extent_m(self) -> np.ndarray:
        return self.extent / _px_per_m(self.terms)

    def parabola(self, index: int, origin_s: float, playback: Playback) -> Parabola:
        first, last = np.flatnonzero(self.match[index])[[0, -1]]
        blobs = (part[index, first : last + 1] for part in (self.time_s, self.centre, self.match))
        sizes = (float(part[index]) for part in (self.extent, self.mass, self.salience))
        return Parabola(origin_s, playback, self.terms[index], *blobs, *sizes)  # type: ignore[arg-type]


def find_parabolas(blobs: BlobTable, rows: np.ndarray, slowdown: float) -> list[Parabola]:
    """The best parabola through each of the given rows of a table, where there is one.

    `slowdown` need be right only within a factor of two or so. The table should have one
    row for about each fifteenth of a real second.
    """
    seeds = [_seeds(blobs, rows, steps, slowdown) for steps in SEED_STEPS]
    rows, terms, extent, mass = (np.concatenate(column) for column in zip(*seeds, strict=True))
    if not len(rows):
        return []
    windows = rows[:, None] + np.arange(-REACH_STEPS[-1], REACH_STEPS[-1] + 1)
    t = (blobs.time_s.take(windows, mode="clip") - blobs.time_s[rows, None]) / slowdown
    paths = grow(blobs, np.where(windows < len(blobs.time_s), windows, -1), t, terms, extent, mass)
    order = np.argsort(-paths.match.sum(axis=1) * np.sqrt(paths.salience))
    _, firsts = np.unique(rows[paths.seed[order]], return_index=True)
    # The seeds along one flight mostly grow to the same blobs.
    found: dict[bytes, Parabola] = {}
    for first in np.sort(firsts):
        best = order[first]
        blobs_on = paths.centre[best, paths.match[best] > 0].tobytes()
        if blobs_on not in found:
            origin_s = blobs.time_s[rows[paths.seed[best]]]
            found[blobs_on] = paths.parabola(best, origin_s, Playback(float(slowdown)))
    return list(found.values())


def grow(
    blobs: BlobTable,
    windows: np.ndarray,
    times: np.ndarray,
    terms: np.ndarray,
    extent: np.ndarray,
    mass: np.ndarray,
    reaches: tuple[int, ...] = REACH_STEPS,
) -> Paths:
    """Grow S seeds outwards from the middle of their windows, and keep those that thrive.

    `windows` (S, T) holds rows of the table, negative where there is none, and `times` their real
    seconds from the seed.
    """
    seed, middle = np.arange(len(terms)), windows.shape[1] // 2
    for reach in reaches:
        window, t = (part[seed, middle - reach : middle + reach + 1] for part in (windows, times))
        near = blobs[window.clip(min=0)]
        match, best = _match(near, t, terms, extent, mass)
        centres, extents, masses = (
            np.take_along_axis(column, best[..., None], 2)[..., 0]
            for column in (near.centre, near.extent, near.mass)
        )
        match = _unbroken(match * (window >= 0) * _pace(centres, match, t, terms))
        terms = fit(t, centres, match)
        support = match.sum(axis=1) + 1e-9
        extent = (match * extents).sum(axis=1) / support
        mass = np.exp((match * np.log1p(masses)).sum(axis=1) / support)
        alive = plausible(terms, extent) & (support >= MIN_SUPPORT)
        seed, terms, extent, mass = seed[alive], terms[alive], extent[alive], mass[alive]
        if not len(seed):
            break
    salience = (match * masses / (near.mass.max(axis=2) + 1)).sum(axis=1) / support
    time_s, centres, match = near.time_s[alive], centres[alive], match[alive]
    return Paths(seed, terms, time_s, centres, match, extent, mass, salience[alive])


def _seeds(
    blobs: BlobTable, rows: np.ndarray, steps: int, slowdown: float
) -> tuple[np.ndarray, ...]:
    """Rows (S,), terms (S, 3), extents (S,) and masses (S,) of the likeliest blob triples."""
    rows = rows[(rows >= steps) & (rows < len(blobs.time_s) - steps)]
    before, now, after = blobs[rows - steps], blobs[rows], blobs[rows + steps]
    back_s = ((now.time_s - before.time_s) / slowdown)[:, None, None, None]
    on_s = ((after.time_s - now.time_s) / slowdown)[:, None, None, None]

    def triples(name: str) -> tuple[np.ndarray, ...]:
        a, b, c = (getattr(keyframes, name)[:, :SEED_BLOBS] for keyframes in (before, now, after))
        return a[:, :, None, None], b[:, None, :, None], c[:, None, None, :]

    a, b, c = triples("centre")
    arriving, leaving = (b - a) / back_s, (c - b) / on_s
    bend = (leaving - arriving) / (back_s + on_s)
    terms = np.stack(np.broadcast_arrays(b, arriving + bend * back_s, 1j * bend.imag), axis=-1)
    a, b, c = triples("extent")
    extent = (a + b + c) / 3
    a, b, c = triples("mass")
    lightest, heaviest = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    upright = np.maximum(1 - abs(bend.real) / np.maximum(bend.imag, 1e-9), 0)
    merit = lightest / np.sqrt(heaviest + 1) * upright * plausible(terms, extent)

    triple_count = SEED_BLOBS**3
    merit = merit.reshape(len(rows), triple_count)
    best = np.argpartition(-merit, SEEDS_PER_KEYFRAME, axis=1)[:, :SEEDS_PER_KEYFRAME]
    best = (best + triple_count * np.arange(len(rows))[:, None]).ravel()
    best = best[merit.ravel()[best] > 0]
    mass = np.sqrt(lightest * heaviest).ravel()[best]
    return rows[best // triple_count], terms.reshape(-1, 3)[best], extent.ravel()[best], mass


def _px_per_m(terms: np.ndarray) -> np.ndarray:
    return 2 * terms[..., 2].imag / G


def plausible(terms: np.ndarray, extent: float | np.ndarray) -> np.ndarray:
    scale = _px_per_m(terms)
    return (
        (scale > MIN_PX_PER_M)
        & (extent > SEED_EXTENT_M[0] * scale)
        & (extent < SEED_EXTENT_M[1] * scale)
        & (abs(terms[..., 1].real) < MAX_SIDEWAYS_M_S * scale)
    )


def _match(
    near: BlobTable, t: np.ndarray, terms: np.ndarray, extent: np.ndarray, mass: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(S, T) how well the best blob of each keyframe suits each path, and which blob that is."""
    reach = NEAR_M * np.minimum(_px_per_m(terms), extent / SMALLEST_BODY_M)[:, None]
    velocity = terms[:, 1:2] + 2 * terms[:, 2:] * t
    speed = abs(velocity) + 1e-9
    offset = (near.centre - places(terms, t)[..., None]) * (velocity.conj() / speed)[..., None]
    along, across = offset.real / (reach + LAG_S * speed)[..., None], offset.imag / reach[..., None]
    closeness = np.maximum(1 - along**2 - across**2, 0)
    weight = np.minimum(near.mass / (FAINT_SHARE * mass[:, None, None]), 1)
    compactness = np.minimum(2 * extent[:, None, None] / (near.extent + 1e-9), 1)
    match = closeness * weight * compactness
    return match.max(axis=2), match.argmax(axis=2)


def _pace(centres: np.ndarray, match: np.ndarray, t: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """(S, T) from 1, for a blob that has moved on from the last as the path does, down to 0."""
    expected, moved = np.diff(places(terms, t)), np.diff(centres)
    length = abs(expected) + 1e-9
    kept_up = (moved * expected.conj()).real / length + BRISK_M * _px_per_m(terms)[:, None] / 2
    pace = np.clip(kept_up / (KEEP_PACE * length), 0, 1) ** 2
    pace[(match[:, 1:] == 0) | (match[:, :-1] == 0)] = 1
    return np.insert(pace, t.shape[1] // 2, 1, axis=1)


def places(terms: np.ndarray, t: np.ndarray) -> np.ndarray:
    return terms[:, :1] + (terms[:, 1:2] + terms[:, 2:] * t) * t


def _unbroken(match: np.ndarray) -> np.ndarray:
    """Keep, either side of the middle column, the stretch whose blobs best outweigh its gaps."""
    middle = match.shape[1] // 2
    for side in (match[:, middle:], match[:, middle::-1]):
        last = np.cumsum(side - MISS_COST, axis=1).argmax(axis=1)
        side *= np.arange(middle + 1) <= last[:, None]
    return match


def fit(t: np.ndarray, centres: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(S, 3) weighted least-squares terms."""
    powers = np.stack([np.ones_like(t), t, t * t], axis=-1)
    weighted = (powers * weights[..., None]).swapaxes(1, 2)
    normal = weighted @ powers + 1e-6 * np.eye(3)
    stiff = normal + np.diag([0, 0, SIDEWAYS_STIFFNESS])
    x = np.linalg.solve(stiff, weighted @ centres.real[..., None])
    y = np.linalg.solve(normal, weighted @ centres.imag[..., None])
    return (x + 1j * y)[..., 0]
