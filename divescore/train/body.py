"""Trains the body branch: on simulated crops, and then with real ones among them."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, smooth_l1_loss

from divescore.analyse.cores import usable_cores
from divescore.anatomy import Phase, Visibility
from divescore.network.backbone import Backbone, pretrained_tensors
from divescore.network.body import FLEXION_UNIT_DEG, BodyBranch, BodyHeads, map_cells_px
from divescore.network.device import fast_precision, place
from divescore.train.loop import Report, fit
from divescore.train.real_crops import roughen
from divescore.train.simulate.crops import CropSample, draw_crop
from divescore.train.simulate.crowd import draw_crowd
from divescore.train.simulate.flight import Performance, random_performance
from divescore.train.spread import MOST_WORKERS, spread

BATCH, REAL_IN_BATCH = 32, 10
PERFORMANCES = 6000  # each is seen from a new camera, in a new suit, every time
REUSE_STEPS = 60  # drawing is slow, so each crop serves twice: once mirrored, this far apart
POINT_SPREAD_PX = 2.6


def _start_from_backbone(branch: BodyBranch) -> None:
    """Copies in the backbone's layers 2 and 3, cut down to the branch's widths."""
    pretrained = pretrained_tensors()
    for name, tensor in branch.state_dict().items():
        if name in pretrained:
            tensor.copy_(pretrained[name][tuple(slice(size) for size in tensor.shape)])


def _around(angles: Tensor, bins: int) -> Tensor:
    """(N, bins) targets about a bin wide, on the circle."""
    centres = torch.arange(bins, device=angles.device) * 2 * torch.pi / bins
    return (torch.cos(centres - angles[:, None]) * bins**2 / 18).softmax(1)


def _mean_where(losses: Tensor, wanted: Tensor) -> Tensor:
    return (losses * wanted).sum() / wanted.sum().clamp(min=1)


def body_losses(heads: BodyHeads, samples: Sequence[CropSample]) -> dict[str, Tensor]:
    def gather(values: Sequence[object]) -> Tensor:
        array = np.array(values)
        kind = torch.float32 if array.dtype.kind == "f" else torch.int64
        return torch.tensor(array, dtype=kind, device=heads.maps.device)

    def binned(logits: Tensor, angles: Tensor) -> Tensor:
        losses = cross_entropy(
            logits, _around(angles.nan_to_num(), logits.shape[1]), reduction="none"
        )
        return _mean_where(losses, present & angles.isfinite())

    truths = [sample.truth for sample in samples]
    phase = gather([truth.phase[0] for truth in truths])
    visibility = gather([sample.visibility for sample in samples])
    points = gather([truth.points_px[0] for truth in truths])
    distances = (points[:, :, None] - map_cells_px(heads.maps)).square().sum(3)
    targets = (-distances / (2 * POINT_SPREAD_PX**2)).softmax(2)
    maps = -(targets * heads.maps.flatten(2).log_softmax(2)).sum(2)
    present = (phase >= Phase.BOARD) & (phase <= Phase.ENTRY)
    flexion = gather([truth.flexion_deg[0] for truth in truths]) / FLEXION_UNIT_DEG
    bend = smooth_l1_loss(heads.flexion, flexion, beta=0.1, reduction="none").sum(1)
    zoom = (heads.zoom[:, 0] - gather([sample.zoom for sample in samples])).abs()
    side = cross_entropy(
        heads.board_side, gather([s.board_side for s in samples]), reduction="none"
    )
    return {
        "points": 1.5 * _mean_where(maps, visibility == Visibility.SEEN),
        "visibility": cross_entropy(heads.visibility.mT, visibility),
        "phase": cross_entropy(heads.phase, phase),
        "torso": binned(heads.torso, gather([t.torso[0] for t in truths])),
        "facing": binned(heads.facing, gather([t.facing[0] for t in truths])),
        "flexion": 1.5 * _mean_where(bend, present),
        "zoom": 3 * _mean_where(zoom, present),
        "board_side": 0.15 * _mean_where(side, phase == Phase.BOARD),
    }


@dataclass
class _Batches:
    """The samples of each step, which depend on nothing but the seed and the step."""

    performances: Sequence[Performance]
    scenes: Sequence[np.ndarray]
    real: Sequence[CropSample]
    seed: tuple[int, ...]
    _ahead: dict[int, list[CropSample]] = field(default_factory=dict)

    def _drawn(self, step: int) -> list[CropSample]:
        rng = np.random.default_rng([*self.seed, step])
        chosen = rng.integers(len(self.performances), size=BATCH // 2).tolist()
        return [draw_crop(self.performances[index], self.scenes, rng) for index in chosen]

    def __call__(self, step: int) -> list[CropSample]:
        ahead = self._ahead[step + REUSE_STEPS] = self._drawn(step + REUSE_STEPS)
        samples = self._ahead.pop(step, None) or self._drawn(step)
        rng = np.random.default_rng([*self.seed, step, REAL_IN_BATCH])
        chosen = rng.integers(len(self.real), size=REAL_IN_BATCH).tolist() if self.real else ()
        real = [roughen(self.real[index], self.scenes, rng) for index in chosen]
        return samples + [sample.mirrored() for sample in ahead] + real


def _drawers(device: torch.device) -> int:
    """How many processes draw. A crop's two steps must be dealt to the one that drew it."""
    spare = usable_cores() // 2 if device.type == "cpu" else usable_cores() - 1
    spare = min(max(spare, 1), MOST_WORKERS)
    return max(workers for workers in range(1, spare + 1) if REUSE_STEPS % workers == 0)


def train_body(
    backbone: Backbone,
    scenes: Sequence[np.ndarray],
    real: Sequence[CropSample] = (),
    start: BodyBranch | None = None,
    *,
    steps: int,
    rate: float,
    seed: int,
    checkpoint: Path,
    report: Report,
) -> BodyBranch:
    """Trains afresh, or goes on from `start`."""
    device = backbone.conv1.weight.device
    torch.manual_seed(seed)
    branch = deepcopy(start) if start else BodyBranch()
    if not start:
        _start_from_backbone(branch)
    place(branch, device)
    stage = (seed, int(start is not None))

    def batches() -> _Batches:
        rng = np.random.default_rng(stage)
        crowds = [draw_crowd(rng) for _ in range(len(scenes) // 3)]
        performances = [random_performance(rng) for _ in range(min(PERFORMANCES, steps * BATCH))]
        return _Batches(performances, [*scenes, *crowds], real, stage)

    threads, drawers = torch.get_num_threads(), _drawers(device)
    coming: Iterator[list[CropSample]] | None = None

    def losses(step: int, _: np.random.Generator) -> dict[str, Tensor]:
        nonlocal coming
        coming = coming or spread(batches(), count(step), drawers)
        samples = next(coming)
        crops = torch.from_numpy(np.stack([sample.crop for sample in samples])).to(device)
        # Unlike float16, bfloat16 has the range to train without scaling the loss.
        with torch.autocast(device.type, torch.bfloat16, fast_precision(device) != torch.float32):
            maps = branch.encode(backbone.stem(crops), crops)
        return body_losses(branch.read(*(each.float() for each in maps)), samples)

    torch.set_num_threads(max(threads - drawers, 1))  # all would wait on one that shares a core
    try:
        fit(branch, losses, steps=steps, rate=rate, seed=seed, checkpoint=checkpoint, report=report)
    finally:
        torch.set_num_threads(threads)
    return branch
