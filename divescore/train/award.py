"""Fits the award head and the line head to marked dives, and to altered copies of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from divescore.analyse.analysis import Evidence
from divescore.rows import ROTATIONS
from divescore.rules import Dive
from divescore.scoring.award.appearance import (
    CEILING,
    AwardHead,
    balance,
    cues,
    line_kernel,
    novelty,
)
from divescore.scoring.award.assess import Heads, corrected
from divescore.scoring.award.geometry import deduct, filled
from divescore.scoring.award.line import KINDS, VERTICAL_WITHIN_DEG, LineHead, entry_kind
from divescore.scoring.recognise import Recognition
from divescore.sheet import Mark
from divescore.train.augment import COPIES

SCENE_COMPONENTS = 48
SCENE_COPIES = 3  # the dive and its nearer copies show what counts as the same venue
RIDGE, MOST_GAIN = 0.25, 1.2
COVERAGE = 0.8
FEWEST_OF_A_KIND = 10  # dives, before their line is taken as the usual one
USUAL_SPREAD_DEG = 12.0
FEWEST_CALLS = 20  # of short, vertical or over, before those words are fitted
CALL_SLACK_DEG = 1.5  # how sharply commentators tell a lean from none
_COUNTS = np.array([1, *(count for _, count in COPIES)])


@dataclass(frozen=True)
class Graded:
    """A marked dive."""

    copies: tuple[Evidence, ...]  # as it was filmed, and then for each of `COPIES`
    mark: Mark
    seen: Recognition

    @property
    def dive(self) -> Dive:
        return self.seen.likeliest_dive

    @property
    def height_m(self) -> float:
        return self.seen.likeliest_height_m

    @property
    def award(self) -> float:
        """Every judge's award counts, since the mean of seven is steadier than the middle three."""
        return float(np.mean(self.mark.awards or self.mark.score or 0))

    @property
    def diver(self) -> str:
        return self.mark.diver or self.mark.file

    def line(self, head: LineHead) -> np.ndarray:
        seen = self.copies[0]
        return head.deviations(seen.measurements.entry_angle_deg, seen.line_deg, self.dive)


def _fit_line(dives: Sequence[Graded]) -> LineHead:
    leans = [np.r_[d.copies[0].measurements.entry_angle_deg, d.copies[0].line_deg] for d in dives]
    leans_deg = np.ma.masked_invalid(leans)
    kinds, awards = (
        np.array([entry_kind(d.dive) for d in dives]),
        np.array([d.award for d in dives]),
    )
    centre_deg = np.zeros((KINDS, leans_deg.shape[1]))
    for kind in np.flatnonzero(np.bincount(kinds) >= FEWEST_OF_A_KIND):
        good = (kinds == kind) & (awards >= np.median(awards[kinds == kind]))
        centre_deg[kind] = np.ma.median(leans_deg[good], 0).filled(0)
    spread_deg = (leans_deg - centre_deg[kinds]).std(0).filled(USUAL_SPREAD_DEG).clip(1)
    return LineHead(centre_deg, spread_deg, np.zeros(()), np.array([VERTICAL_WITHIN_DEG, 0]))


def _fit_words(head: LineHead, dives: Sequence[Graded], awards: np.ndarray) -> LineHead:
    """Ordinal regression on the sheet's `rotation` column, with each word counting alike."""
    called = np.array([[d.mark.extra.get("rotation") == w for d in dives] for w in ROTATIONS])
    if called.sum() < FEWEST_CALLS or not called.any(1).all():
        return head
    angles_deg = np.array([head.angle_deg(dive.line(head)) for dive in dives])

    def surprise(values: np.ndarray) -> float:
        off_deg, within_deg = angles_deg - values[0], values[1] + values[2] * (awards - 10)
        short, over = (
            expit((way * off_deg - within_deg.clip(1)) / CALL_SLACK_DEG) for way in (-1, 1)
        )
        chances = np.array([short, 1 - short - over, over]) + 0.1  # some calls are plain wrong
        return -float((np.log(chances) * called / called.sum(1, keepdims=True)).sum())

    best = minimize(surprise, (0, VERTICAL_WITHIN_DEG, 1), bounds=((-20, 20), (3, 30), (0, 10))).x
    return replace(head, vertical_deg=np.asarray(best[0]), within_deg=best[1:])


def _reach(awards: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """Half-ranges that hold `COVERAGE` of the misses. Poor dives are harder to call."""
    design = np.c_[np.ones(len(awards)), np.maximum(10 - awards, 0)]
    shape = np.maximum(np.linalg.lstsq(design, misses)[0], (0.1, 0))
    return shape * np.quantile(misses / (design @ shape), COVERAGE)


def _axes(scenes: np.ndarray) -> np.ndarray:
    flat = scenes.reshape(-1, scenes.shape[-1])
    return np.linalg.svd(flat, full_matrices=False)[2][:SCENE_COMPONENTS].T


def _unfitted(dives: Sequence[Graded], all_cues: np.ndarray, lines: np.ndarray) -> AwardHead:
    """A head that knows the training venue's look, and nothing yet of its awards."""
    entries = np.array([seen.appearance for dive in dives for seen in dive.copies[:2]], float)
    scenes = np.array([[seen.scene for seen in d.copies[:SCENE_COPIES]] for d in dives], float)
    centre, scale = scenes[:, :2].mean((0, 1)), balance(scenes[:, :2].std((0, 1)))
    scenes = (scenes - centre) * scale
    aside = np.unique([dive.diver for dive in dives], return_inverse=True)[1] % 4 == 0
    known_cues, nothing = np.ma.masked_invalid(all_cues), np.zeros(0)
    return AwardHead(
        centre=entries.mean(0),
        scale=balance(entries.std(0)),
        scene_centre=centre,
        scene_scale=scale,
        cue_centre=known_cues.mean(0).filled(0),
        cue_spread=known_cues.std(0).filled(1) + 1e-3,
        level=np.sqrt(CEILING - np.array([dive.award for dive in dives])).mean(),
        slopes=nothing,
        lines=lines,
        pulls=nothing,
        reach=nothing,
        scene_axes=_axes(scenes),
        scene_reach=np.quantile(novelty(scenes[aside], _axes(scenes[~aside])), 0.99),
        heights_m=np.unique([dive.height_m for dive in dives]),
    )


def _fit_award(dives: Sequence[Graded], line_head: LineHead) -> tuple[AwardHead, np.ndarray]:
    """The head, and the award that it would have given each dive had it never seen the diver."""
    lines = np.array([dive.line(line_head) for dive in dives])
    facts = [
        (corrected(d.copies[0].measurements, line_head.angle_deg(line)), d.dive, d.height_m)
        for d, line in zip(dives, lines, strict=True)
    ]
    head = _unfitted(dives, np.array([cues(*each) for each in facts]), lines)
    inputs = np.array(
        [
            head.inputs(seen.appearance, seen.scene, filled(deduct(*each)), cues(*each))
            for dive, each in zip(dives, facts, strict=True)
            for seen in dive.copies
        ]
    )
    whose = np.repeat(np.arange(len(dives)), len(_COUNTS))
    roots = np.sqrt(CEILING - np.array([dive.award for dive in dives]))[whose]
    noise = np.diag(np.tile(RIDGE * _COUNTS.sum() / _COUNTS, len(dives)))
    inverse = np.linalg.inv(inputs @ inputs.T + line_kernel(lines[whose], lines[whose]) + noise)
    pulls = inverse @ (roots - head.level)
    divers, misses = np.array([dive.diver for dive in dives])[whose], np.zeros(len(roots))
    for diver in set(divers):  # in closed form
        own = divers == diver
        misses[own] = np.linalg.solve(inverse[np.ix_(own, own)], pulls[own])
    # Ridge regression leaves awards too near the mean, so spread them as divers left out ask.
    true, held_out = (each[:: len(_COUNTS)] - head.level for each in (roots, roots - misses))
    gain = np.clip(true @ held_out / (held_out @ held_out + 1e-9), 1, MOST_GAIN)
    pulls, said = gain * pulls, CEILING - np.square(head.level + gain * held_out)
    reach = _reach(said, np.abs(said - np.array([dive.mark.score for dive in dives])))
    return replace(head, slopes=pulls @ inputs, pulls=np.bincount(whose, pulls), reach=reach), said


def fit_heads(dives: Sequence[Graded]) -> Heads:
    line_head = _fit_line(dives)
    line_head = _fit_words(line_head, dives, _fit_award(dives, line_head)[1])
    return Heads(_fit_award(dives, line_head)[0], line_head)
