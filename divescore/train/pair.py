"""Trains the pair head on the finished body branch's view of one diver and of two."""

from collections.abc import Sequence
from functools import partial
from itertools import count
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
from divescore.train.spread import spread

BATCH, PASSES = 128, 25
CROPS_A_DIVE = 8


def _flying_crops(
    scenes: Sequence[np.ndarray], seed: int, index: int
) -> list[tuple[bool, np.ndarray]]:
    """Crops of one dive in the air, each after whether a second diver is beside it."""
    rng = np.random.default_rng([seed, index, 0, 4])
    performance = random_performance(rng)
    drawn = (
        (pair, draw_crop(performance, scenes, rng, pair)) for pair in [False, True] * CROPS_A_DIVE
    )
    return [(pair, each.crop) for pair, each in drawn if each.truth.phase[0] == Phase.FLIGHT]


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
    device = backbone.conv1.weight.device
    overviews: list[Tensor] = []
    pairs: list[float] = []
    for flying in spread(partial(_flying_crops, scenes, seed), count()):
        if flying:
            batch = torch.from_numpy(np.stack([crop for _, crop in flying])).to(device)
            with torch.no_grad():
                overviews.append(body(backbone.stem(batch), batch).overview.cpu())
            pairs += [float(pair) for pair, _ in flying]
        if len(pairs) >= max(crops, CROPS_A_DIVE):
            break
    seen, wanted = torch.cat(overviews), torch.tensor(pairs)

    def losses(_: int, rng: np.random.Generator) -> dict[str, Tensor]:
        chosen = rng.integers(len(wanted), size=BATCH).tolist()
        logits = head(seen[chosen])[:, 0]
        return {"pair": nn.functional.binary_cross_entropy_with_logits(logits, wanted[chosen])}

    fit(head, losses, steps=steps, rate=2e-3, seed=seed, checkpoint=checkpoint, report=report)
    return head
