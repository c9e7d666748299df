"""The stages of training that see no award: the body branch, and the simulated temporal heads."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from divescore.analyse.analyser import Analyser
from divescore.errors import DivescoreError
from divescore.network import PoseModel
from divescore.network.backbone import Backbone
from divescore.network.body import BodyBranch, pair_head
from divescore.network.device import choose_device, place
from divescore.network.model import Network, export
from divescore.network.temporal import Ensemble, Temporal
from divescore.network.weights import Stored
from divescore.sheet import Mark
from divescore.train.body import train_body
from divescore.train.examples import drawn_examples
from divescore.train.filmed import film_track
from divescore.train.loop import Report, is_finished
from divescore.train.pair import train_pair
from divescore.train.real_crops import label_crops
from divescore.train.simulate.crops import CropSample
from divescore.train.simulate.tracks import draw_track
from divescore.train.spread import spread
from divescore.train.temporal import Example, train_temporal
from divescore.train.verifier import UNTRAINED
from divescore.video import UnreadableVideo

BODY_STEPS, BODY_RATE, PAIR_CROPS = 20_000, 2.5e-3, 16_000
REAL_BODY_STEPS, REAL_BODY_RATES = (5000, 1300), (1.2e-3, 5e-4)  # each round is labelled afresh
MEMBERS, SIMULATED_TRACKS, TEMPORAL_STEPS = 2, 16_000, 4500
FILMED_DIVES, FILMED_STEPS, FILMED_REPEATS = 3000, 2200, 6  # repeated, to be half of each batch

Parts = dict[str, dict[str, np.ndarray]]


def digest(arrays: Iterable[np.ndarray]) -> str:
    return Stored({str(index): array for index, array in enumerate(arrays)}, {}).checksum()[:8]


def _moments_s(marks: Sequence[Mark]) -> list[float]:
    return [float(s or 0) for mark in marks for s in (mark.extra.get("takeoff_s"), mark.entry_s)]


def _weights(per_frame: Parts, temporal: Sequence[Temporal] = ()) -> Stored:
    heads = {"temporal": export(Ensemble(temporal)), "verifier": {"weights": UNTRAINED}}
    return Stored.of(per_frame | heads, {})


def _pose_on_cpu(per_frame: Parts) -> PoseModel:
    return Network(_weights(per_frame), choose_device("cpu")).model.pose


def _crops(pose: PoseModel, marks: Mapping[Path, Sequence[Mark]], video: Path) -> list[CropSample]:
    try:
        return label_crops(video, pose, marks[video])
    except UnreadableVideo:  # the later stages pass over it too
        return []


@dataclass(frozen=True)
class Perception:
    """Each stage is run when first needed, and taken up from its checkpoint under `work`.

    A checkpoint is named for all that it depends on, so that none is wrongly taken up.
    """

    marks: Mapping[Path, Sequence[Mark]]
    scenes: Sequence[np.ndarray]
    work: Path
    report: Report
    seed: int = 0
    effort: float = 1.0  # the share of the full number of steps
    device: str = "auto"
    body_from: Stored | None = None  # a model whose body branch is kept, to save most of the time

    def scaled(self, count: int) -> int:
        return math.ceil(count * self.effort)

    def stage(self, name: str, member: int = 0) -> dict[str, Any]:
        """What every trainer is told."""
        checkpoint = self.folder / f"{name}.safetensors"
        return {
            "seed": MEMBERS * self.seed + member,
            "checkpoint": checkpoint,
            "report": self.report,
        }

    @cached_property
    def folder(self) -> Path:
        name = f"seed-{self.seed}-effort-{self.effort:g}-scenes-{digest(self.scenes)}"
        try:
            (self.work / name).mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DivescoreError(f"cannot make {self.work / name}: {error.strerror}") from error
        return self.work / name

    def analyser(self) -> Analyser:
        """With heads that know no mark."""
        weights = _weights(self.per_frame, self.from_filmed)
        return Analyser(weights, self.device, cache_folder=self.work)

    def _with_real_crops(self, stem: Backbone, start: BodyBranch, round: int) -> BodyBranch:
        facts = (np.r_[v.stat().st_size, _moments_s(marks)] for v, marks in self.marks.items())
        stage = self.stage(f"body-real-{round}-{digest(facts)}", round)
        body, steps = BodyBranch(), self.scaled(REAL_BODY_STEPS[round])
        if is_finished(stage["checkpoint"], body, steps):
            return body
        teacher = _pose_on_cpu({"body": export(start), "pair": export(pair_head())})
        real = []
        for done, crops in enumerate(spread(partial(_crops, teacher, self.marks), self.marks), 1):
            real += crops
            self.report("real crops", done, len(self.marks), {})
        rate = REAL_BODY_RATES[round]
        return train_body(stem, self.scenes, real, start, steps=steps, rate=rate, **stage)

    @cached_property
    def per_frame(self) -> Parts:
        """The tensors of the body branch and the pair head."""
        if self.body_from:
            return {part: self.body_from.under(part) for part in ("body", "pair")}
        stem, device = Backbone(), choose_device(self.device)
        place(stem, device)
        steps = self.scaled(BODY_STEPS)
        body = train_body(stem, self.scenes, steps=steps, rate=BODY_RATE, **self.stage("body"))
        for round in range(len(REAL_BODY_STEPS)):
            body = self._with_real_crops(stem, body, round)
        place(body, device)
        stage = self.stage(f"pair-{digest(export(body).values())}")
        pair = train_pair(stem, body, self.scenes, crops=self.scaled(PAIR_CROPS), **stage)
        return {"body": export(body), "pair": export(pair)}

    @cached_property
    def body_id(self) -> str:
        return digest(self.per_frame["body"].values())

    @cached_property
    def simulated(self) -> list[Example]:
        count, folder = self.scaled(SIMULATED_TRACKS), self.folder / "tracks"
        return list(drawn_examples(draw_track, count, self.seed, folder, self.report))

    @cached_property
    def with_filmed(self) -> list[Example]:
        film = partial(film_track, self.scenes, _pose_on_cpu(self.per_frame))
        count, folder = self.scaled(FILMED_DIVES), self.folder / f"filming-{self.body_id}"
        filmed = list(drawn_examples(film, count, self.seed, folder, self.report))
        return self.simulated + filmed * FILMED_REPEATS

    @cached_property
    def from_tracks(self) -> list[Temporal]:
        steps = self.scaled(TEMPORAL_STEPS)
        return [
            train_temporal(self.simulated, steps=steps, **self.stage(f"temporal-{at}", at))
            for at in range(MEMBERS)
        ]

    @cached_property
    def from_filmed(self) -> list[Temporal]:
        return self.tuned(f"filmed-{self.body_id}", self.from_tracks, FILMED_STEPS)

    def tuned(
        self, name: str, starts: Sequence[Temporal], steps: int, real: Sequence[Example] = ()
    ) -> list[Temporal]:
        stages = (self.stage(f"{name}-{at}", at) for at in range(MEMBERS))
        return [
            train_temporal(self.with_filmed, real, start, steps=self.scaled(steps), **stage)
            for start, stage in zip(starts, stages, strict=True)
        ]
