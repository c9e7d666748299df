"""Trains the body branch on simulated crops."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, smooth_l1_loss

from divescore.anatomy import Phase, Visibility
from divescore.network.backbone import Backbone, pretrained_tensors
from divescore.network.body import FLEXION_UNIT_DEG, BodyBranch, BodyHeads, map_cells_px
from divescore.network.device import place
from divescore.train.loop import Report, fit
from divescore.train.simulate.crops import CropSample, draw_crop
from divescore.train.simulate.crowd import draw_crowd
from divescore.train.simulate.flight import random_performance

BATCH = 32
PERFORMANCES = 3000  # each is seen from a new camera, in a new suit, every time
REUSE_STEPS = 50  # drawing is slow, so each crop serves twice: once mirrored, this far apart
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
        return cross_entropy(logits, _around(angles, logits.shape[1]), reduction="none")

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
        "torso": _mean_where(binned(heads.torso, gather([t.torso[0] for t in truths])), present),
        "facing": _mean_where(binned(heads.facing, gather([t.facing[0] for t in truths])), present),
        "flexion": _mean_where(bend, present),
        "zoom": 3 * _mean_where(zoom, present),
        "board_side": 0.15 * _mean_where(side, phase == Phase.BOARD),
    }


def train_body(
    backbone: Backbone,
    scenes: Sequence[np.ndarray],
    *,
    steps: int,
    seed: int,
    work: Path,
    report: Report,
) -> BodyBranch:
    device = backbone.conv1.weight.device
    torch.manual_seed(seed)
    branch = BodyBranch()
    _start_from_backbone(branch)
    place(branch, device)
    dives = np.random.default_rng(seed)
    scenes = [*scenes, *(draw_crowd(dives) for _ in range(len(scenes) // 3))]
    performances = [random_performance(dives) for _ in range(min(PERFORMANCES, steps * BATCH))]

    @lru_cache(maxsize=2 * REUSE_STEPS + 2)
    def drawn(step: int) -> list[CropSample]:
        rng = np.random.default_rng([seed, step, BATCH])
        chosen = rng.integers(len(performances), size=BATCH // 2)
        return [draw_crop(performances[index], scenes, rng) for index in chosen]

    def losses(step: int, _: np.random.Generator) -> dict[str, Tensor]:
        samples = drawn(step) + [sample.mirrored() for sample in drawn(step + REUSE_STEPS)]
        crops = torch.from_numpy(np.stack([sample.crop for sample in samples])).to(device)
        return body_losses(branch(backbone.stem(crops), crops), samples)

    checkpoint = work / "body.safetensors"
    fit(branch, losses, steps=steps, rate=2.5e-3, seed=seed, checkpoint=checkpoint, report=report)
    return branch
