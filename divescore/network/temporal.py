"""Convolutions over time: from a track's signals to its timing, kind, attributes and form."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from divescore.anatomy import Form, G
from divescore.network.reading import TABLE, Kind, Reading
from divescore.rules import HEIGHTS_M, Dive

SIGNALS, WIDTH = 50, 80
DILATIONS = (1, 2, 4, 8, 1)
# Each part of the form is learned as so many of these units from its middle.
FORM_MIDDLES = astuple(Form(10, 15, 130, 10, 0.2, 20, 0))
FORM_UNITS = astuple(Form(10, 10, 20, 15, 0.1, 25, 20))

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
# 1 for the dives that turn away from the board, whose lean is the way of their spin, and else -1.
_AWAY = [1.0 if dive.direction <= 2 else -1.0 for dive, _ in TABLE]


class TemporalHeads(NamedTuple):
    """For N tracks. Classes and moments are log probabilities."""

    takeoff: Tensor  # (N, T)
    entry: Tensor  # (N, T)
    kind: Tensor  # (N, 4)
    attributes: tuple[Tensor, ...]  # (N, size) each, as in ATTRIBUTE_SIZES
    table: Tensor  # (N, len(TABLE)): the attributes, held to the dives that exist
    embedding: Tensor  # (N, 192) what the attributes are read from
    form: Tensor  # (N, 7) in `FORM_UNITS`, with the lean taken the way of the spin
    form_scale: Tensor  # (N, 7) of the Laplace distribution of its error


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
        self.form = nn.Sequential(
            nn.Linear(5 * WIDTH + 2, 160), nn.GELU(), nn.Linear(160, 2 * len(FORM_UNITS))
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
        sinking = features @ when[:, 1:].roll(3, 2).mT  # when the legs show their line
        form, scale = self.form(torch.cat([*summary[:3], sinking[..., 0], summary[-1]], 1)).chunk(
            2, 1
        )
        return TemporalHeads(
            moments[:, 0],
            moments[:, 1],
            kind.log_softmax(1),
            attributes,
            table.log_softmax(1),
            embedding,
            form,
            nn.functional.softplus(scale) + 0.03,
        )


def _moment(chances: Tensor) -> float:
    """The mean step near the likeliest one."""
    steps = torch.arange(len(chances))
    chances = chances * ((steps - chances.argmax()).abs() <= 3)
    return float((chances * steps).sum() / chances.sum())


class Ensemble(nn.ModuleList):
    """Networks taught apart, whose answers are averaged.

    Each alone is too sure of itself on real footage. Their disagreement turns a guess into a blank.
    """

    @torch.inference_mode()
    def read(self, signals: np.ndarray) -> Reading:
        heads = [member(*pad([signals])) for member in self]

        def each(name: str) -> Tensor:
            return torch.cat([getattr(member, name) for member in heads])

        takeoff, entry, kind, table = (
            each(name).exp().mean(0) for name in ("takeoff", "entry", "kind", "table")
        )
        form, units = each("form"), torch.tensor(FORM_UNITS)
        sd = (2 * each("form_scale").square().mean(0) + form.var(0, correction=0)).sqrt() * units
        form = form.mean(0) * units + torch.tensor(FORM_MIDDLES)
        form[0] *= table @ torch.tensor(_AWAY)
        return Reading(
            _moment(takeoff),
            _moment(entry),
            kind.numpy(),
            table.double().numpy(),
            each("embedding").flatten().numpy(),
            Form(*form.tolist()),
            Form(*sd.tolist()),
        )
