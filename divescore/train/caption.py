"""Trains the caption head on the `remarks` column of a sheet."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from divescore.network.caption import END, MOST_WORDS, RARE, Captioner
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.comment.broadcast import Facts, fingerprint, words_of
from divescore.scoring.comment.commentator import Commentator, clip_features, encode, facts_of
from divescore.sheet import Mark
from divescore.train.loop import Report, fit

BATCH = 32
FEWEST_USES = 3  # a rarer word cannot be learned, and might be a name
UNSAID = frozenset(("safe", "safely", "hair", "head", "tall", "young", "man", "body", "weight"))
BLIND_SHARE = 0.3  # of dives, whose features are hidden as they are at a strange pool
_PADDING = -100  # the class that torch's losses pass over


def labelled_facts(mark: Mark, seen: Assessment) -> Facts:
    """What the sheet says of a dive, with a blank for a word that it does not give."""
    splash = mark.extra.get("splash", "").replace("none", "small")
    facts = facts_of(seen, mark.score or 0)
    return replace(facts, rotation=mark.extra.get("rotation", ""), splash=splash)


@dataclass(frozen=True)
class Script:
    """N dives and what was said of them."""

    features: Tensor  # (N, 6, 448)
    facts: Tensor  # (N, 16)
    words: Tensor  # (N, T), all padding where nothing was said
    vocabulary: list[str]
    heard: list[str]

    @staticmethod
    def of(dives: Sequence[tuple[Mark, Assessment]]) -> Script:
        remarks = [words_of(mark.extra.get("remarks", ""))[:MOST_WORDS] for mark, _ in dives]
        uses = Counter(*remark for remark in remarks)
        known = sorted(word for word in uses.keys() - UNSAID if uses[word] >= FEWEST_USES)
        vocabulary = ["", "?", *known]
        numbers = {word: number for number, word in enumerate(vocabulary)}
        spoken = [
            torch.tensor([*(numbers.get(w, RARE) for w in remark), END if remark else _PADDING])
            for remark in remarks
        ]
        facts = []
        for mark, seen in dives:  # where the commentator is silent, the measurement speaks
            said = labelled_facts(mark, seen)
            rotation, splash = said.rotation or seen.rotation, said.splash or seen.splash
            facts.append(encode(replace(said, rotation=rotation, splash=splash)))
        return Script(
            torch.tensor(np.array([clip_features(seen) for _, seen in dives]), dtype=torch.float32),
            torch.tensor(np.array(facts), dtype=torch.float32),
            nn.utils.rnn.pad_sequence(spoken, True, _PADDING),
            vocabulary,
            sorted({fingerprint(remark) for remark in remarks}),
        )


def caption_loss(head: Captioner, clips: Tensor, facts: Tensor, words: Tensor) -> Tensor:
    words = words[:, : int((words != _PADDING).sum(1).max().clamp(min=1))]
    before = nn.functional.pad(words[:, :-1].clamp(min=END), (1, 0), value=END)
    chances, _ = head(head.gist(clips, facts), before)
    losses = nn.functional.nll_loss(chances.mT, words, reduction="sum")
    return losses / (words != _PADDING).sum().clamp(min=1)


def train_caption(
    script: Script, *, steps: int, seed: int, checkpoint: Path, report: Report
) -> Commentator:
    torch.manual_seed(seed)
    head = Captioner(len(script.vocabulary))

    def losses(_: int, rng: np.random.Generator) -> dict[str, Tensor]:
        chosen = rng.integers(len(script.words), size=BATCH).tolist()
        clips = head.clip(script.features[chosen] * (torch.rand(BATCH, 1, 1) > BLIND_SHARE))
        return {"words": caption_loss(head, clips, script.facts[chosen], script.words[chosen])}

    fit(head, losses, steps=steps, rate=6e-3, seed=seed, checkpoint=checkpoint, report=report)
    return Commentator(head, script.vocabulary, script.heard)
