"""Chooses a dive's broadcast caption from those that the caption head offers."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from divescore.errors import DivescoreError
from divescore.network.caption import Captioner
from divescore.network.model import restore
from divescore.network.weights import Stored
from divescore.rows import ROTATIONS, SPLASHES
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.comment.broadcast import Facts, contradicts, fingerprint, sentence

AWARD_MARKS = np.array([5.0, 6.5, 7.5, 8.5, 9.5])  # commentators' words change between these
FEATURE_GAINS = np.array([47.0] * 5 + [21.0])[:, None]  # to a spread of about 1


def facts_of(dive: Assessment, score: float) -> Facts:
    return Facts(dive.dive, dive.height_m, score, dive.rotation, dive.splash)


def encode(facts: Facts) -> np.ndarray:
    """(16,)"""
    dive = facts.dive
    return np.r_[
        np.tanh(facts.award - AWARD_MARKS),
        [2.0 * (facts.rotation == word) for word in ROTATIONS],
        [2.0 * (facts.splash == word) for word in SPLASHES],
        [dive.position == "B", dive.position == "C", dive.half_twists > 0],
        [dive.armstand, dive.spins_forward],
    ]


def clip_features(dive: Assessment) -> np.ndarray:
    """(6, 448) the flight and then the entry's stages. At a strange pool they say nothing."""
    stages = np.vstack([dive.appearance, dive.scene]) * FEATURE_GAINS * dive.familiarity
    return np.roll(stages, 1, 0)


@dataclass(frozen=True)
class Commentator:
    head: Captioner
    vocabulary: Sequence[str]
    heard: Sequence[str]  # a fingerprint of each remark in training

    @staticmethod
    def load(weights: Stored) -> Commentator:
        if "vocabulary" not in weights.facts:
            raise DivescoreError("this model was trained without remarks: use --commentary coach")
        head = Captioner(len(weights.facts["vocabulary"]))
        restore(head, weights.under("caption"))
        return Commentator(head, weights.facts["vocabulary"], weights.facts["heard"])

    def caption(self, dive: Assessment, score: float) -> str:
        """The likeliest that is new and agrees with the measurements, or "" if there is none."""
        facts = facts_of(dive, score)
        for numbers in self.head.captions(clip_features(dive), encode(facts)):
            words = [self.vocabulary[number] for number in numbers]
            if fingerprint(words) not in self.heard and not contradicts(sentence(words), facts):
                return f"“{sentence(words)}”"
        return ""
