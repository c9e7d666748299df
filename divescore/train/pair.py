"""Trains the pair head on the finished body branch's view of one diver and of two."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from divescore.anatomy import Phase
from divescore.network.backbone import Backbone
from divescore.network.body import BodyBranch, pair_head
from divescore.train.loop import Report, fit, is_finished
from divescore.train.simulate.crops import draw_crop
from divescore.train.simulate.flight import random_performance

BATCH, PASSES = 128, 25
CROPS_A_DIVE = 8


def train_pair(
    backbone: Backbone,
    body: BodyBranch,
    scenes: Sequence[np.ndarray],
    *,
    crops: int,
    seed: int,
    checkpoint: Path,
    report: Report,
) -> nn.Module:
    torch.manual_seed(seed)
    head, steps = pair_head(), PASSES * crops // BATCH + 1
    if is_finished(checkpoint, head, steps):
        return head
    rng, device = np.random.default_rng(seed), backbone.conv1.weight.device
    overviews: list[Tensor] = []
    pairs: list[float] = []
    while len(pairs) < max(crops, CROPS_A_DIVE):
        performance = random_performance(rng)
        drawn = [
            (pair, draw_crop(performance, scenes, rng, pair))
            for pair in [False, True] * CROPS_A_DIVE
        ]
        flying = [
            (pair, sample.crop) for pair, sample in drawn if sample.truth.phase[0] == Phase.FLIGHT
        ]
        if flying:
            batch = torch.from_numpy(np.stack([crop for _, crop in flying])).to(device)
            with torch.no_grad():
                overviews.append(body(backbone.stem(batch), batch).overview.cpu())
            pairs += [float(pair) for pair, _ in flying]
    seen, wanted = torch.cat(overviews), torch.tensor(pairs)

    def losses(_: int, rng: np.random.Generator) -> dict[str, Tensor]:
        chosen = rng.integers(len(wanted), size=BATCH)
        logits = head(seen[chosen])[:, 0]
        return {"pair": nn.functional.binary_cross_entropy_with_logits(logits, wanted[chosen])}

    fit(head, losses, steps=steps, rate=2e-3, seed=seed, checkpoint=checkpoint, report=report)
    return head
