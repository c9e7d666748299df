"""The whole recipe, from photographs of pools and marked dives to a weights file."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from divescore.analyse.analyser import Analyser
from divescore.errors import DivescoreError
from divescore.network import backbone
from divescore.network.device import choose_device, place
from divescore.network.model import export
from divescore.network.temporal import Ensemble, Temporal
from divescore.network.weights import Stored, write_stored
from divescore.scoring.award.assess import Heads, assess
from divescore.sheet import Mark
from divescore.train.award import Graded, fit_heads
from divescore.train.body import train_body
from divescore.train.caption import Script, train_caption
from divescore.train.filmed import film_track
from divescore.train.footage import Found, find_marked, graded, track_sample
from divescore.train.loop import Report
from divescore.train.pair import train_pair
from divescore.train.temporal import (
    REAL_SLACK,
    SIMULATED_SLACK,
    Example,
    simulated_examples,
    train_temporal,
)

BODY_STEPS, PAIR_CROPS = 8500, 8000
SIMULATED_TRACKS, TEMPORAL_STEPS = 24000, 6000
FILMED_DIVES, FILMED_STEPS, FILMED_REPEATS = 1400, 900, 10  # repeated, to be a third of each batch
REAL_STEPS, CAPTION_STEPS = 300, 400
FEWEST_REMARKS = 20
HELD_OUT_SCENES = 1 / 7  # the last photographs are kept back, as backgrounds for benchmarks
FEWEST_DIVERS = 2  # the range is fitted on divers left out


def read_scenes(folder: Path) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """A folder's photographs, as those to train on and those held out."""
    paths = sorted(p for p in folder.glob("*") if p.suffix.lower() in (".jpg", ".jpeg", ".png"))
    decoded = (
        cv2.imdecode(np.fromfile(p, np.uint8), cv2.IMREAD_COLOR_RGB)
        for p in paths
        if p.stat().st_size
    )
    scenes = [scene for scene in decoded if scene is not None]
    if not scenes:
        raise DivescoreError(f"no photographs (JPEG or PNG) in {folder}")
    kept = max(int(len(scenes) * (1 - HELD_OUT_SCENES)), 1)
    return scenes[:kept], scenes[kept:]


def _digest(arrays: Iterable[np.ndarray]) -> str:
    return Stored({str(index): array for index, array in enumerate(arrays)}, {}).checksum()[:8]


@dataclass(frozen=True)
class Recipe:
    """Each stage is run when first needed, and taken up from its checkpoint under `work`."""

    marks: Mapping[Path, Sequence[Mark]]
    scenes: Sequence[np.ndarray]
    work: Path
    report: Report
    seed: int = 0
    effort: float = 1.0  # the share of the full number of steps
    device: str = "auto"
    body_from: Stored | None = None  # a model whose body branch is kept, to save most of the time

    def _scaled(self, count: int) -> int:
        return math.ceil(count * self.effort)

    @cached_property
    def _body_id(self) -> str:
        return _digest(self.per_frame["body"].values())

    @cached_property
    def folder(self) -> Path:
        """Named for all that the simulated stages depend on, so that none is wrongly taken up."""
        body = f"-body-{self._body_id}" if self.body_from else ""
        scenes = _digest(self.scenes)
        folder = self.work / f"seed-{self.seed}-effort-{self.effort:g}-scenes-{scenes}{body}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DivescoreError(f"cannot make {folder}: {error.strerror}") from error
        return folder

    @cached_property
    def per_frame(self) -> dict[str, dict[str, np.ndarray]]:
        """The tensors of the body branch and the pair head."""
        if self.body_from:
            return {part: self.body_from.under(part) for part in ("body", "pair")}
        stem = backbone.Backbone()
        place(stem, choose_device(self.device))
        shared: dict[str, Any] = {"seed": self.seed, "work": self.folder, "report": self.report}
        body = train_body(stem, self.scenes, steps=self._scaled(BODY_STEPS), **shared)
        pair = train_pair(stem, body, self.scenes, crops=self._scaled(PAIR_CROPS), **shared)
        return {"body": export(body), "pair": export(pair)}

    @cached_property
    def simulated(self) -> list[Example]:
        return simulated_examples(self._scaled(SIMULATED_TRACKS), self.seed)

    @cached_property
    def with_filmed(self) -> list[Example]:
        pose, count, filmed = (
            self._analyser(self.from_tracks).network.model().pose,
            self._scaled(FILMED_DIVES),
            [],
        )
        for index in range(count):
            if sample := film_track(
                self.scenes, pose, np.random.default_rng([self.seed, index, 0, 1])
            ):
                filmed.append(Example.of(sample, SIMULATED_SLACK))
            self.report("filming", index + 1, count, {})
        return self.simulated + filmed * FILMED_REPEATS

    def _temporal(
        self,
        name: str,
        steps: int,
        simulated: Sequence[Example],
        real: Sequence[Example] = (),
        start: Temporal | None = None,
    ) -> Temporal:
        checkpoint = self.folder / f"{name}.safetensors"
        return train_temporal(
            simulated,
            real,
            start,
            steps=self._scaled(steps),
            seed=self.seed,
            checkpoint=checkpoint,
            report=self.report,
        )

    def _analyser(self, *temporal: Temporal) -> Analyser:
        weights = Stored.of(self.per_frame | {"temporal": export(Ensemble(temporal))}, {})
        return Analyser(weights, self.device, cache_folder=self.work)

    @cached_property
    def from_tracks(self) -> Temporal:
        return self._temporal("temporal", TEMPORAL_STEPS, self.simulated)

    @cached_property
    def from_filmed(self) -> Temporal:
        return self._temporal("filmed", FILMED_STEPS, self.with_filmed, start=self.from_tracks)

    @cached_property
    def observed(self) -> list[tuple[Found, Graded]]:
        """Seen by the heads that time an entry most as the finished ones will, without any mark."""
        rng = np.random.default_rng(self.seed)
        with closing(self._analyser(self.from_filmed)) as analyser:
            found = find_marked(self.marks, analyser, self.report)
            return [(each, graded(each, analyser, rng)) for each in found]

    def weights(self, without_fold: str | None = None) -> Stored:
        """Trained on every marked dive, or on all but one value of the sheet's `fold` column."""
        pairs = [
            (m, o)
            for m, o in self.observed
            if without_fold is None or o.mark.extra.get("fold") != without_fold
        ]
        scored = [dive for _, dive in pairs if dive.mark.score is not None]
        if len({dive.diver for dive in scored}) < FEWEST_DIVERS:
            raise DivescoreError(
                f"found {len(scored)} scored dives: training needs two divers' or more"
            )
        real = [Example.of(track_sample(*found[1:3]), REAL_SLACK) for found, _ in pairs]
        # A checkpoint is named for its data, so that a changed sheet is never mistaken for the old.
        data = _digest(np.r_[e.classes, e.moments, e.signals.ravel()] for e in real)
        temporal = [
            self._temporal(f"real-{data}", REAL_STEPS, self.simulated, real, self.from_tracks),
            self._temporal(
                f"filmed-real-{data}", REAL_STEPS, self.with_filmed, real, self.from_filmed
            ),
        ]
        heads = fit_heads(scored)
        caption, words = self._caption(scored, heads)
        parts = self.per_frame | {"temporal": export(Ensemble(temporal)), "caption": caption}
        facts = {
            "divescore": version("divescore"),
            "backbone": f"{backbone.REPOSITORY}@{backbone.REVISION}",
            "seed": self.seed,
            "effort": self.effort,
            "scored_dives": len(scored),
            "scenes": len(self.scenes),
            "without_fold": without_fold,
        }
        return Stored.of(parts | heads.export(), facts | words)

    def _caption(
        self, graded: Sequence[Graded], heads: Heads
    ) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """The caption head's tensors and its words. Both are empty without enough remarks."""
        remarked = [dive for dive in graded if dive.mark.extra.get("remarks")]
        if len(remarked) < FEWEST_REMARKS:
            return {}, {}
        script = Script.of([(d.mark, assess(d.copies[0], d.seen, heads)) for d in remarked])
        data = _digest(each.numpy() for each in (script.words, script.facts, script.features))
        trained = train_caption(
            script,
            steps=self._scaled(CAPTION_STEPS),
            seed=self.seed,
            checkpoint=self.folder / f"caption-{data}.safetensors",
            report=self.report,
        )
        return export(trained.head), {"vocabulary": trained.vocabulary, "heard": trained.heard}

    def write(self, path: Path, folds: bool = False) -> None:
        """With `folds`, also writes `without-fold-N.safetensors` under `work` for each fold."""
        write_stored(path, "model", self.weights())
        named = {mark.extra.get("fold") for marks in self.marks.values() for mark in marks}
        for fold in sorted(filter(None, named)) if folds else ():
            write_stored(
                self.work / f"without-fold-{fold}.safetensors", "model", self.weights(fold)
            )
