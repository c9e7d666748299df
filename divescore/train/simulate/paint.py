"""Draws the diver, the board and the splash. Layers are premultiplied RGBA, uint8."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from divescore.anatomy import G
from divescore.train.simulate.body import KNOTS, Build
from divescore.train.simulate.camera import Camera
from divescore.train.simulate.flight import HIGHEST_SPRINGBOARD_M, Performance

SUBPIXEL_BITS = 4
SUPERSAMPLE = 2
SKIN_TONES = np.array(
    [(246, 214, 194), (224, 172, 140), (190, 132, 96), (128, 82, 56), (66, 44, 34)]
)


@dataclass(frozen=True)
class Look:
    """Everything about a diver's appearance that should not move the award. Colours are RGB."""

    skin: np.ndarray
    suit: np.ndarray
    hair: np.ndarray
    light: np.ndarray  # (2,) where highlights lie, as a share of a limb's radius
    shadow: float  # brightness of a limb's dark edge
    long_shorts: bool = False
    covered_back: bool = False  # of a one-piece suit
    ponytail: bool = False

    @staticmethod
    def random(rng: np.random.Generator, tone: float | None = None) -> Look:
        """`tone` runs from 0, the lightest skin, to 1, the darkest."""
        place = (rng.random() if tone is None else tone) * (len(SKIN_TONES) - 1)
        skin = np.array([np.interp(place, range(len(SKIN_TONES)), c) for c in SKIN_TONES.T])
        fair = np.array([170, 135, 85]) * rng.uniform(0.5, 1.1)
        return Look(
            skin=skin * rng.uniform(0.95, 1.05, 3),
            suit=rng.uniform(0, 255, 3) * rng.choice([0.15, 0.35, 1]),
            hair=fair if rng.random() < 0.2 else np.array([50, 38, 32]) * rng.uniform(0.3, 1.6),
            light=rng.normal((0, -0.25), 0.2).clip(-0.45, 0.45),
            shadow=rng.uniform(0.45, 0.9),
            long_shorts=bool(rng.random() < 0.1),
            covered_back=bool(rng.random() < 0.5),
            ponytail=bool(rng.random() < 0.5),
        )


# Each limb is tapered capsules: two knots, their radii in metres, and what covers it.
_LEG = (
    ("hip", "knee", 0.088, 0.054, "thigh"),
    ("knee", "calf", 0.052, 0.056, "skin"),
    ("calf", "ankle", 0.056, 0.03, "skin"),
    ("ankle", "toe", 0.036, 0.02, "skin"),
    ("hip", "seat", 0.086, 0.088, "suit"),
)
_ARM = (
    ("shoulder", "elbow", 0.056, 0.039, "skin"),
    ("elbow", "wrist", 0.041, 0.026, "skin"),
    ("wrist", "finger", 0.03, 0.024, "skin"),
)
_TRUNK = (
    ("side", "blade", 0.086, 0.09, "back"),
    ("blade", "shoulder", 0.088, 0.056, "skin"),
    ("side", "chest", 0.086, 0.086, "front"),
    ("hip", "side", 0.084, 0.086, "front"),
    ("neck", "face", 0.055, 0.045, "skin"),
)
_HEAD = (
    ("skull", "skull", 0.098, 0.098, "hair"),
    ("bun", "bun", 0.045, 0.045, "bun"),
    ("bun", "ponytail", 0.04, 0.025, "ponytail"),
    ("face", "chin", 0.072, 0.04, "face"),
    ("eye", "eye", 0.012, 0.012, "hair"),
)
_CAPSULES = list(
    {
        (
            2 * limb + (side == "r" and parts in (_LEG, _ARM)),
            *(KNOTS.get(f"{knot}_{side}", KNOTS.get(knot)) for knot in capsule[:2]),
            *capsule[2:],
        ): None
        for limb, parts in enumerate((_LEG, _ARM, _TRUNK, _HEAD))
        for side in "lr"
        for capsule in parts
    }
)
_LIMB, _ENDS = np.array([c[0] for c in _CAPSULES]), np.array([c[1:3] for c in _CAPSULES])
_RADII_M, _COVER = np.array([c[3:5] for c in _CAPSULES]), np.array([c[5] for c in _CAPSULES])
# From the side the face shows in front of the hair, and the suit over the thigh.
_NEARER_M = 0.012 * (_COVER == "face") + 0.05 * (_COVER == "suit")
_CAP = np.linspace(np.pi / 2, 3 * np.pi / 2, 6)
_SHADE_WIDTHS = np.array([1.0, 0.72, 0.36])


def _colours(look: Look, build: Build) -> np.ndarray:
    """(3 shades, capsules, 4)"""
    covers = {
        "suit": look.suit,
        "hair": look.hair,
        "bun": look.hair,
        "ponytail": look.hair,
        "back": look.suit if build.woman and look.covered_back else look.skin,
        "front": look.suit if build.woman else look.skin,
        "thigh": look.suit if look.long_shorts else look.skin,
    }
    base = np.array([covers.get(cover, look.skin) for cover in _COVER])
    shades = np.array([look.shadow, (look.shadow + 1.1) / 2, 1.08])[:, None, None] * base
    return np.dstack([shades.clip(0, 255), np.full(shades.shape[:2], 255)])


def paint_body(
    knots: np.ndarray, build: Build, look: Look, camera: Camera, size: tuple[int, int]
) -> np.ndarray:
    """A layer `size` (width, height) of the body with (K, 3) knots."""
    pixels, scale = camera.project(knots)
    ends = (pixels[_ENDS] + 0.5) * SUPERSAMPLE - 0.5
    radii = _RADII_M * scale[_ENDS] * build.stature * SUPERSAMPLE
    radii[_LIMB < 6] *= build.girth
    along = ends[:, 1] - ends[:, 0]
    angles = np.arctan2(along[:, 1], along[:, 0])[:, None, None] + [_CAP, _CAP + np.pi]
    rim = np.stack([np.cos(angles) * camera.aspect, np.sin(angles)], -1)
    widths = _SHADE_WIDTHS[:, None, None, None, None]
    outlines = ends[:, :, None] + (radii[..., None, None] - 0.4) * (
        widths * rim + (1 - widths) * look.light
    )
    polygons = (outlines * 2**SUBPIXEL_BITS).astype(np.int32).reshape(3, len(ends), -1, 2)
    colours = _colours(look, build).tolist()
    nearness = (knots @ camera.axes[2])[_ENDS].mean(1) + _NEARER_M
    drawn = (_COVER != "bun") | build.woman
    drawn &= (_COVER != "ponytail") | (build.woman and look.ponytail)

    canvas = np.zeros((size[1] * SUPERSAMPLE, size[0] * SUPERSAMPLE, 4), np.uint8)
    order = np.argsort(nearness)
    limbs = [order[(_LIMB[order] == limb) & drawn[order]] for limb in np.unique(_LIMB)]
    for limb in sorted(limbs, key=lambda capsules: nearness[capsules].sum() / len(capsules)):
        # A head's pieces cover one another; other limbs are shaded as a whole, hiding the joints.
        whole = _LIMB[limb[0]] < 6
        strokes = [(shade, capsule) for capsule in limb for shade in range(3)]
        for shade, capsule in sorted(strokes, key=lambda stroke: stroke[0] * whole):
            polygon = polygons[shade, capsule]
            cv2.fillConvexPoly(canvas, polygon, colours[shade][capsule], cv2.LINE_8, SUBPIXEL_BITS)
    return cv2.resize(canvas, size, interpolation=cv2.INTER_AREA)


def paint_diver(
    performance: Performance,
    time_s: float,
    look: Look,
    camera: Camera,
    size: tuple[int, int],
    clarity: float,
) -> np.ndarray:
    """The diver's layer, with `clarity` (0-1) of whatever is under water showing through."""
    layer = paint_body(
        performance.knots[performance.index(time_s)], performance.build, look, camera, size
    )
    if time_s > performance.entry_s:
        surface = max(round(camera.project(performance.water)[0][1]), 0)
        layer[surface:] = layer[surface:] * (clarity * np.exp(3 * (performance.entry_s - time_s)))
    return layer


def paint_slab(
    picture: np.ndarray,
    camera: Camera,
    corners: Sequence[tuple[float, float, float]],
    colour: np.ndarray,
) -> None:
    """Fills the convex outline of 3-D corners, in place."""
    outline = cv2.convexHull((camera.project(np.array(corners))[0] * 2**SUBPIXEL_BITS).astype("i4"))
    cv2.fillConvexPoly(picture, outline, colour.tolist(), cv2.LINE_AA, SUBPIXEL_BITS)


def paint_board(
    picture: np.ndarray,
    camera: Camera,
    height_m: float,
    dip_m: float,
    colour: np.ndarray,
    z: float = 0,
) -> None:
    thick, half = (0.05, 0.25) if height_m <= HIGHEST_SPRINGBOARD_M else (0.3, 1.0)
    ends = ((0, height_m - dip_m), (-3.4, height_m), (-5, height_m))
    top = [(x, y, z + side) for x, y in ends for side in (-half, half)]
    paint_slab(picture, camera, top + [(x, y - thick, z) for x, y, z in top], colour * 0.65)
    paint_slab(picture, camera, top, colour)


def paint_splash(
    performance: Performance, time_s: float, camera: Camera, size: tuple[int, int], seed: int
) -> np.ndarray:
    """A layer of spray and foam. One `seed` gives the same drops at every time."""
    rng = np.random.default_rng(seed)
    force, age_s = performance.splash, time_s - performance.entry_s
    count = int(250 + 2500 * force)
    # A sheet is thrown out at contact, and a plume follows as the cavity closes.
    plume = rng.random(count) < 0.5
    aloft = age_s - np.where(plume, rng.uniform(0.2, 0.55, count), rng.uniform(0, 0.22, count))
    speeds = rng.normal(0, 0.25 + 0.9 * force, (count, 3)) * np.where(plume, 0.5, 1)[:, None]
    speeds[:, 1] = rng.beta(2, 2.5, count) * (2.6 + 4.5 * force)
    starts = rng.normal(0, 0.07 + 0.16 * force, (count, 3)) * (1, 0, 1)
    fallen = np.minimum(aloft, 2 * speeds[:, 1] / G + 0.2)[:, None]
    drops = performance.water + starts + speeds * fallen
    drops[:, 1] = np.maximum(drops[:, 1] - G * fallen[:, 0] ** 2 / 2, 0)
    x, y = camera.project(drops[aloft > 0])[0].T
    counts, _, _ = np.histogram2d(y, x, size[::-1], ((0, size[1]), (0, size[0])))
    density = cv2.GaussianBlur(counts.astype("f4"), (0, 0), max(0.022 * camera.px_per_m, 0.5))
    cover = 1 - np.exp(-density * rng.uniform(0.0006, 0.0016) * camera.px_per_m**2)
    cover *= 240 * min(np.exp(1.1 - age_s), 1)
    return cv2.merge([cover * tint for tint in (rng.uniform(0.78, 0.95), 0.95, 0.98, 1)]).astype(
        "u1"
    )


def overlay(picture: np.ndarray, layer: np.ndarray) -> np.ndarray:
    """`layer` over an RGB picture."""
    clear = cv2.cvtColor(255 - layer[..., 3], cv2.COLOR_GRAY2RGB)
    under = cv2.multiply(picture, clear, scale=1 / 255)
    return cv2.add(under, cv2.cvtColor(layer, cv2.COLOR_RGBA2RGB))
