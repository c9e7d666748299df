"""Convolutions over time: from a track's signals to its timing, its kind and its attributes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from divescore.anatomy import G
from divescore.network.reading import TABLE, Kind
from divescore.rules import HEIGHTS_M, Dive

SIGNALS, WIDTH = 28, 64
DILATIONS = (1, 2, 4, 8, 1)


SHAPES = ("A", "B", "C", "D", "flying B", "flying C")
ATTRIBUTE_SIZES = {
    "position": len(SHAPES),
    "armstand": 2,
    "direction": 5,
    "somersaults": 14,
    "twists": 10,
    "height": len(HEIGHTS_M),
}


def attribute_classes(dive: Dive, height_m: float) -> tuple[int, ...]:
    shape = SHAPES.index("flying " * dive.flying + dive.position)
    counts = (dive.direction, dive.half_somersaults, dive.half_twists)
    return (shape, int(dive.armstand), *counts, HEIGHTS_M.index(height_m))


TABLE_CLASSES = np.array([attribute_classes(*entry) for entry in TABLE])


class TemporalHeads(NamedTuple):
    """Log probabilities for N tracks."""

    takeoff: Tensor  # (N, T)
    entry: Tensor  # (N, T)
    kind: Tensor  # (N, 4)
    attributes: tuple[Tensor, ...]  # (N, size) each, as in ATTRIBUTE_SIZES
    table: Tensor  # (N, len(TABLE)): the attributes, held to the dives that exist
    embedding: Tensor  # (N, 192) what the attributes are read from


def pad(tracks: Sequence[np.ndarray]) -> tuple[Tensor, Tensor]:
    """(T, SIGNALS) arrays to an (N, SIGNALS, T) batch and its (N, 1, T) mask."""
    batch = nn.utils.rnn.pad_sequence([torch.from_numpy(track) for track in tracks], True).mT
    lengths = torch.tensor([len(track) for track in tracks])
    return batch, (torch.arange(batch.shape[2]) < lengths[:, None, None]).float()


def _bumps(values: Tensor, step: float, count: int) -> Tensor:
    """(N,) to (N, count): nearness to 0, step, 2 step..., which makes counting linear."""
    return torch.exp(-((values[:, None] / step - torch.arange(count, device=values.device)) ** 2))


class Temporal(nn.Module):
    table_classes: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv1d(SIGNALS, WIDTH, 3, padding=1)
        self.layers = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, 3, 1, d, d) for d in DILATIONS)
        self.norm = nn.LayerNorm(WIDTH)
        self.moments = nn.Conv1d(WIDTH, 2, 1)
        self.heads = nn.Sequential(
            nn.Linear(4 * WIDTH + 28 + 12 + 2, 192),
            nn.GELU(),
            nn.Dropout(0.1),
            nn.Linear(192, len(Kind) + sum(ATTRIBUTE_SIZES.values())),
        )
        self.register_buffer("table_classes", torch.from_numpy(TABLE_CLASSES), persistent=False)

    def forward(self, signals: Tensor, mask: Tensor) -> TemporalHeads:
        features = self.first(signals) * mask
        for layer in self.layers:
            features = (features + layer(nn.functional.gelu(features))) * mask
        features = self.norm(features.mT).mT * mask
        moments = (self.moments(features) + 1e4 * (mask - 1)).log_softmax(2)

        when = moments.detach().exp()
        flying = when[:, :1].cumsum(2) * (1 - when[:, 1:].cumsum(2))
        (first_turns, last_turns), (up_s, down_s) = (signals[:, :2] @ when.mT).permute(1, 2, 0)
        fall_m = G / 2 * (down_s**2 - up_s**2)
        summary = [
            (features @ when.mT).flatten(1),
            (features * flying).sum(2) / 15,
            (features.relu()).amax(2),
            _bumps(last_turns - first_turns, 0.25, 28),
            _bumps(fall_m, 1.0, 12),
            torch.stack([up_s, down_s], 1),
        ]
        sizes = [len(Kind), *ATTRIBUTE_SIZES.values()]
        embedding = self.heads[:2](torch.cat(summary, 1))
        kind, *logits = self.heads[2:](embedding).split(sizes, 1)
        columns = zip(logits, self.table_classes.T, strict=True)
        table = torch.stack([head[:, classes] for head, classes in columns]).sum(0)
        attributes = tuple(head.log_softmax(1) for head in logits)
        takeoff, entry = moments.unbind(1)
        return TemporalHeads(
            takeoff, entry, kind.log_softmax(1), attributes, table.log_softmax(1), embedding
        )


class Ensemble(nn.ModuleList):
    """Networks taught differently, whose chances are averaged.

    Each alone is too sure of itself on real footage. Their disagreement turns a guess into a blank.
    """

    def forward(self, signals: Tensor, mask: Tensor) -> list[Tensor]:
        """The chances of take-off, entry, kind and table; and the embeddings, joined."""
        heads = [member(signals, mask) for member in self]
        answers = zip(*((h.takeoff, h.entry, h.kind, h.table) for h in heads), strict=True)
        chances = [torch.stack(each).exp().mean(0) for each in answers]
        return [*chances, torch.cat([each.embedding for each in heads], 1)]
