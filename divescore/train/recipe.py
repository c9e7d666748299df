"""The whole recipe, from photographs of pools and marked dives to a weights file."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from divescore.analyse.codec import flatten
from divescore.errors import DivescoreError
from divescore.network import backbone
from divescore.network.model import export
from divescore.network.temporal import Ensemble
from divescore.network.weights import SHIPPED, Stored, read_stored, write_stored
from divescore.scoring.award.assess import Heads
from divescore.train.award import Graded, fit_heads
from divescore.train.caption import Script, train_caption
from divescore.train.footage import Found, find_marked, graded, rough_copy, track_sample
from divescore.train.perception import Perception, digest
from divescore.train.temporal import REAL_SLACK, Example
from divescore.train.verifier import Signed, fit_verifier, signed
from divescore.train.verifier_clips import altered_copies, simulated_clips
from divescore.venue.identity import video_id

REAL_STEPS, CAPTION_STEPS, SIMULATED_CLIPS = 600, 400, 240
FEWEST_REMARKS = 20
FEWEST_DIVERS = 2  # the range is fitted on divers left out


@dataclass(frozen=True)
class Recipe:
    """The stages that learn from marks, on top of those that do not."""

    perception: Perception
    negatives: Sequence[Path] = ()  # videos without a dive; with none, the shipped verifier is kept

    @cached_property
    def observed(self) -> list[tuple[Found, Graded]]:
        """Seen by heads that know no mark, so that every fold can use the same analyses."""
        stages = self.perception
        rng = np.random.default_rng(stages.seed)
        with closing(stages.analyser()) as analyser:
            found = find_marked(stages.marks, analyser, stages.report)
            return [(each, graded(each, analyser, rng)) for each in found]

    @cached_property
    def roughened(self) -> list[Found]:
        """Real dives at their hardest to read, which teach the temporal heads when to doubt."""
        stages = self.perception
        copies = dict(
            rough_copy(found, stages.folder / "rough", np.random.default_rng([stages.seed, index]))
            for index, (found, _) in enumerate(self.observed)
        )
        with closing(stages.analyser()) as analyser:
            found = list(find_marked(copies, analyser, stages.report))
        return [each for each in found if each.geometry.steady]

    @cached_property
    def arcs(self) -> list[Signed]:
        """What the verifier learns from."""
        stages = self.perception
        count, folder = stages.scaled(SIMULATED_CLIPS), stages.folder / "clips"
        entries_s = simulated_clips(stages.scenes, count, stages.seed, folder, stages.report)
        copies = altered_copies(
            self.negatives, stages.seed, stages.folder / "others", stages.report
        )
        with closing(stages.analyser()) as analyser:
            others = list(signed(entries_s | dict.fromkeys([*self.negatives, *copies]), analyser))
        dives = (*(found for found, _ in self.observed), *self.roughened)
        return others + [(found.video, found.signs, True) for found in dives]

    @cached_property
    def verifier(self) -> dict[str, np.ndarray]:
        if not self.negatives:
            return read_stored(SHIPPED, "model").under("verifier")
        return {"weights": fit_verifier(self.arcs)}

    def weights(self, without_fold: str | None = None) -> Stored:
        """Trained on every marked dive, or on all but one value of the sheet's `fold` column."""
        stages = self.perception
        pairs = [
            (found, dive)
            for found, dive in self.observed
            if without_fold is None or dive.mark.extra.get("fold") != without_fold
        ]
        scored = [dive for _, dive in pairs if dive.mark.score is not None]
        if len({dive.diver for dive in scored}) < FEWEST_DIVERS:
            raise DivescoreError(
                f"found {len(scored)} scored dives: training needs two divers' or more"
            )
        lines = {found.mark.line for found, _ in pairs}
        tracked = [*(f for f, _ in pairs), *(f for f in self.roughened if f.mark.line in lines)]
        real = [Example.of(track_sample(found), REAL_SLACK) for found in tracked]
        data = digest(np.r_[e.classes, e.moments, e.signals.ravel()] for e in real)
        temporal = stages.tuned(f"real-{data}", stages.from_filmed, REAL_STEPS, real)
        heads = fit_heads(scored)
        caption, words = self._caption(scored, heads)
        parts = {
            "temporal": export(Ensemble(temporal)),
            "verifier": self.verifier,
            "award": {name: array.astype(np.float32) for name, array in flatten(heads).items()},
            "caption": caption,
        }
        facts = {
            "divescore": version("divescore"),
            "backbone": f"{backbone.REPOSITORY}@{backbone.REVISION}",
            "seed": stages.seed,
            "effort": stages.effort,
            "scored_dives": len(scored),
            "scenes": len(stages.scenes),
            "without_fold": without_fold,
            "trained_on": sorted({video_id(found.video) or "" for found, _ in pairs}),
        }
        return Stored.of(stages.per_frame | parts, facts | words)

    def _caption(
        self, dives: Sequence[Graded], heads: Heads
    ) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The caption head's tensors and its words. Both are empty without enough remarks."""
        remarked = [dive for dive in dives if dive.mark.extra.get("remarks")]
        if len(remarked) < FEWEST_REMARKS:
            return {}, {}
        script = Script.of(
            [(d.mark, heads.assess(d.copies[0], d.dive, d.height_m)) for d in remarked]
        )
        data = digest(each.numpy() for each in (script.words, script.facts, script.features))
        steps, stage = (
            self.perception.scaled(CAPTION_STEPS),
            self.perception.stage(f"caption-{data}"),
        )
        trained = train_caption(script, steps=steps, **stage)
        return export(trained.head), {"vocabulary": trained.vocabulary, "heard": trained.heard}

    def write(self, path: Path, folds: bool = False) -> None:
        """With `folds`, also writes `without-fold-N.safetensors` under `work` for each fold."""
        write_stored(path, "model", self.weights())
        stages = self.perception
        named = {mark.extra.get("fold") for marks in stages.marks.values() for mark in marks}
        for fold in sorted(filter(None, named)) if folds else ():
            path = stages.work / f"without-fold-{fold}.safetensors"
            write_stored(path, "model", self.weights(fold))
