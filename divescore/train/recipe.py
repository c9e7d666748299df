"""The whole recipe, from photographs of pools and marked dives to a weights file."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np

from divescore.errors import DivescoreError
from divescore.network import backbone
from divescore.network.model import Network, choose_device, export, place
from divescore.network.temporal import Temporal
from divescore.sheet import Mark
from divescore.train.award import fit_award
from divescore.train.body import train_body
from divescore.train.footage import Observed, observe_marked
from divescore.train.loop import Report
from divescore.train.temporal import REAL_SLACK, Example, simulated_examples, train_temporal
from divescore.weights import Stored, write_stored

BODY_STEPS = 8500
SIMULATED_TRACKS, TEMPORAL_STEPS, REAL_STEPS = 24000, 4000, 500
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

    def _scaled(self, count: int) -> int:
        return math.ceil(count * self.effort)

    @cached_property
    def folder(self) -> Path:
        folder = self.work / f"seed-{self.seed}-effort-{self.effort:g}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise DivescoreError(f"cannot make {folder}: {error.strerror}") from error
        return folder

    @cached_property
    def body(self) -> dict[str, np.ndarray]:
        stem = backbone.Backbone()
        place(stem, choose_device(self.device))
        steps = self._scaled(BODY_STEPS)
        return export(
            train_body(
                stem, self.scenes, steps=steps, seed=self.seed, work=self.folder, report=self.report
            )
        )

    @cached_property
    def simulated(self) -> list[Example]:
        return simulated_examples(self._scaled(SIMULATED_TRACKS), self.seed)

    def _temporal(
        self, name: str, steps: int, real: Sequence[Example] = (), start: Temporal | None = None
    ) -> Temporal:
        checkpoint = self.folder / f"{name}.safetensors"
        return train_temporal(
            self.simulated,
            real,
            start,
            steps=self._scaled(steps),
            seed=self.seed,
            checkpoint=checkpoint,
            report=self.report,
        )

    def _network(self, temporal: Temporal) -> Network:
        return Network(self.body, export(temporal), choose_device(self.device))

    @cached_property
    def from_simulation(self) -> Temporal:
        return self._temporal("temporal", TEMPORAL_STEPS)

    @cached_property
    def observed(self) -> list[tuple[Mark, Observed]]:
        return observe_marked(
            self.marks, self._network(self.from_simulation), self.seed, self.report
        )

    def weights(self, without_fold: str | None = None) -> Stored:
        """Trained on every marked dive, or on all but one value of the sheet's `fold` column."""
        pairs = [
            (m, o)
            for m, o in self.observed
            if without_fold is None or m.extra.get("fold") != without_fold
        ]
        scored = [(mark, seen) for mark, seen in pairs if mark.score is not None]
        if len({mark.diver or mark.file for mark, _ in scored}) < FEWEST_DIVERS:
            raise DivescoreError(
                f"found {len(scored)} scored dives: training needs two divers' or more"
            )
        real = [Example.of(seen.lesson(mark), REAL_SLACK) for mark, seen in pairs]
        # A checkpoint is named for its data, so that a changed sheet is never mistaken for the old.
        data = Stored(
            {str(i): np.r_[e.classes, e.moments] for i, e in enumerate(real)}, {}
        ).checksum()
        temporal = self._temporal(f"real-{data[:8]}", REAL_STEPS, real, self.from_simulation)
        network = self._network(temporal)
        award = asdict(fit_award([seen.graded(mark, network) for mark, seen in scored]))
        award = {
            name: np.asarray(a, "f2" if name in ("axes", "anchors") else "f4")
            for name, a in award.items()
        }
        parts = {"body": self.body, "temporal": export(temporal), "award": award}
        facts = {
            "divescore": version("divescore"),
            "backbone": f"{backbone.REPOSITORY}@{backbone.REVISION}",
            "seed": self.seed,
            "effort": self.effort,
            "scored_dives": len(scored),
            "scenes": len(self.scenes),
            "without_fold": without_fold,
        }
        return Stored(
            {f"{part}.{k}": v for part, arrays in parts.items() for k, v in arrays.items()}, facts
        )

    def write(self, path: Path, folds: bool = False) -> None:
        """With `folds`, also writes `without-fold-N.safetensors` under `work` for each fold."""
        write_stored(path, "model", self.weights())
        named = {mark.extra.get("fold") for marks in self.marks.values() for mark in marks}
        for fold in sorted(filter(None, named)) if folds else ():
            write_stored(
                self.work / f"without-fold-{fold}.safetensors", "model", self.weights(fold)
            )
