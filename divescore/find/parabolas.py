"""Parabolas that many blobs lie on: seeded from three, then grown outwards, many at once."""

from dataclasses import dataclass

import numpy as np

from divescore.anatomy import G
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
    """A path in a track's coordinates, and the blobs that were on it."""

    origin_s: float
    terms: np.ndarray  # (3,) complex: the place is terms @ (1, t, t^2), t seconds from origin_s
    time_s: np.ndarray  # (N,) every keyframe from the first blob to the last
    match: np.ndarray  # (N,) from 0, no blob, to 1
    extent: float
    mass: float
    salience: float  # the blobs' mass, as a share of the strongest in their keyframes

    def at(self, time_s: float | np.ndarray) -> np.ndarray:
        return np.polynomial.polynomial.polyval(time_s - self.origin_s, self.terms)


def find_parabolas(track: BlobTable, rows: np.ndarray, slowdown: float) -> list[Parabola]:
    """The best parabola through each of the given rows of a track, where there is one.

    `slowdown` need be right only within a factor of two or so. The track should have one
    keyframe for about each fifteenth of a real second.
    """
    seeds = [_seeds(track, rows, steps, slowdown) for steps in SEED_STEPS]
    rows, terms, extent, mass = (np.concatenate(column) for column in zip(*seeds, strict=True))
    for reach in REACH_STEPS:
        if not len(rows):
            return []
        window = rows[:, None] + np.arange(-reach, reach + 1)
        inside = (window >= 0) & (window < len(track.time_s))
        near = track[np.clip(window, 0, len(track.time_s) - 1)]
        t = (near.time_s - track.time_s[rows, None]) / slowdown
        match, best = _match(near, t, terms, extent, mass)
        centres, extents, masses = (
            np.take_along_axis(column, best[..., None], 2)[..., 0]
            for column in (near.centre, near.extent, near.mass)
        )
        match = _unbroken(match * inside * _pace(centres, match, t, terms))
        terms = _fit(t, centres, match)
        support = match.sum(axis=1) + 1e-9
        extent = (match * extents).sum(axis=1) / support
        mass = np.exp((match * np.log1p(masses)).sum(axis=1) / support)
        alive = np.flatnonzero(_plausible(terms, extent) & (support >= MIN_SUPPORT))
        rows, terms, extent, mass = rows[alive], terms[alive], extent[alive], mass[alive]

    salience = (match * masses / (near.mass.max(axis=2) + 1)).sum(axis=1) / support
    found: dict[int, Parabola] = {}
    for seed in np.argsort(-(support * np.sqrt(salience))[alive]):
        if rows[seed] not in found:
            row = alive[seed]
            first, last = np.flatnonzero(match[row])[[0, -1]]
            found[rows[seed]] = Parabola(
                track.time_s[rows[seed]],
                terms[seed] / slowdown ** np.arange(3),
                near.time_s[row, first : last + 1],
                match[row, first : last + 1],
                float(extent[seed]),
                float(mass[seed]),
                float(salience[row]),
            )
    return list(found.values())


def _seeds(
    track: BlobTable, rows: np.ndarray, steps: int, slowdown: float
) -> tuple[np.ndarray, ...]:
    """Rows (S,), terms (S, 3), extents (S,) and masses (S,) of the likeliest blob triples."""
    rows = rows[(rows >= steps) & (rows < len(track.time_s) - steps)]
    before, now, after = track[rows - steps], track[rows], track[rows + steps]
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
    merit = lightest / np.sqrt(heaviest + 1) * upright * _plausible(terms, extent)

    triple_count = SEED_BLOBS**3
    merit = merit.reshape(len(rows), triple_count)
    best = np.argpartition(-merit, SEEDS_PER_KEYFRAME, axis=1)[:, :SEEDS_PER_KEYFRAME]
    best = (best + triple_count * np.arange(len(rows))[:, None]).ravel()
    best = best[merit.ravel()[best] > 0]
    mass = np.sqrt(lightest * heaviest).ravel()[best]
    return rows[best // triple_count], terms.reshape(-1, 3)[best], extent.ravel()[best], mass


def _px_per_m(terms: np.ndarray) -> np.ndarray:
    return 2 * terms[..., 2].imag / G


def _plausible(terms: np.ndarray, extent: np.ndarray) -> np.ndarray:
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
    offset = (near.centre - _places(terms, t)[..., None]) * (velocity.conj() / speed)[..., None]
    along, across = offset.real / (reach + LAG_S * speed)[..., None], offset.imag / reach[..., None]
    closeness = np.maximum(1 - along**2 - across**2, 0)
    weight = np.minimum(near.mass / (FAINT_SHARE * mass[:, None, None]), 1)
    compactness = np.minimum(2 * extent[:, None, None] / (near.extent + 1e-9), 1)
    match = closeness * weight * compactness
    return match.max(axis=2), match.argmax(axis=2)


def _pace(centres: np.ndarray, match: np.ndarray, t: np.ndarray, terms: np.ndarray) -> np.ndarray:
    """(S, T) from 1, for a blob that has moved on from the last as the path does, down to 0."""
    expected, moved = np.diff(_places(terms, t)), np.diff(centres)
    length = abs(expected) + 1e-9
    kept_up = (moved * expected.conj()).real / length + BRISK_M * _px_per_m(terms)[:, None] / 2
    pace = np.clip(kept_up / (KEEP_PACE * length), 0, 1) ** 2
    pace[(match[:, 1:] == 0) | (match[:, :-1] == 0)] = 1
    return np.insert(pace, t.shape[1] // 2, 1, axis=1)


def _places(terms: np.ndarray, t: np.ndarray) -> np.ndarray:
    return terms[:, :1] + (terms[:, 1:2] + terms[:, 2:] * t) * t


def _unbroken(match: np.ndarray) -> np.ndarray:
    """Keep, either side of the middle column, the stretch whose blobs best outweigh its gaps."""
    middle = match.shape[1] // 2
    for side in (match[:, middle:], match[:, middle::-1]):
        last = np.cumsum(side - MISS_COST, axis=1).argmax(axis=1)
        side *= np.arange(middle + 1) <= last[:, None]
    return match


def _fit(t: np.ndarray, centres: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(S, 3) weighted least-squares terms."""
    powers = np.stack([np.ones_like(t), t, t * t], axis=-1)
    weighted = (powers * weights[..., None]).swapaxes(1, 2)
    normal = weighted @ powers + 1e-6 * np.eye(3)
    stiff = normal + np.diag([0, 0, SIDEWAYS_STIFFNESS])
    x = np.linalg.solve(stiff, weighted @ centres.real[..., None])
    y = np.linalg.solve(normal, weighted @ centres.imag[..., None])
    return (x + 1j * y)[..., 0]
