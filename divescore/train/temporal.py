"""Trains the temporal heads: first on simulated tracks, then with real ones among them."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from divescore.network.reading import TABLE
from divescore.network.temporal import Temporal, TemporalHeads, attribute_classes, pad
from divescore.track.signals import signals
from divescore.train.loop import Report, fit
from divescore.train.simulate.tracks import TrackSample, draw_track

BATCH = 64
REAL_IN_BATCH = 20
# Steps of doubt about a moment. People's marks on real clips are a few frames loose.
SIMULATED_SLACK, REAL_SLACK = 0.7, 3.0
UNKNOWN = -100  # the class that torch's losses pass over


@dataclass(frozen=True)
class Example:
    """A sample as numbers."""

    signals: np.ndarray
    moments: tuple[float, float]  # NaN where unknown
    slack: float
    classes: tuple[int, ...]  # kind, place in the table, then the attributes

    @staticmethod
    def of(sample: TrackSample, slack: float) -> "Example":
        classes: tuple[int, ...] = (UNKNOWN,) * 7
        if sample.dive and sample.height_m:
            entry = (sample.dive, sample.height_m)
            classes = (_PLACES.get(entry, UNKNOWN), *attribute_classes(*entry))
        takeoff, contact = np.array([sample.takeoff, sample.entry], float)
        return Example(signals(sample.track), (takeoff, contact), slack, (sample.kind, *classes))


_PLACES = {entry: place for place, entry in enumerate(TABLE)}


def simulated_examples(count: int, seed: int) -> list[Example]:
    rng = np.random.default_rng(seed)
    return [Example.of(draw_track(rng), SIMULATED_SLACK) for _ in range(count)]


def _losses(heads: TemporalHeads, examples: Sequence[Example]) -> dict[str, Tensor]:
    classes = torch.tensor([example.classes for example in examples]).T
    kind, table, *attributes = (
        torch.nn.functional.nll_loss(head, wanted, reduction="sum") / len(examples)
        for head, wanted in zip((heads.kind, heads.table, *heads.attributes), classes, strict=True)
    )
    moments = torch.tensor([example.moments for example in examples], dtype=torch.float32)
    slack = torch.tensor([example.slack for example in examples])[:, None, None]
    # The chance of landing within the slack: a loose mark must not blur a sharp moment.
    nearness = (
        -(((torch.arange(heads.entry.shape[1]) - moments.nan_to_num()[..., None]) / slack) ** 2) / 2
    )
    landing = (torch.stack([heads.takeoff, heads.entry], 1) + nearness.clamp(min=-8)).logsumexp(2)
    return {
        "kind": kind,
        "table": table,
        "attributes": 0.3 * torch.stack(attributes).sum(),
        "moments": -(landing * moments.isfinite()).sum(1).mean(),
    }


def train_temporal(
    simulated: Sequence[Example],
    real: Sequence[Example] = (),
    start: Temporal | None = None,
    *,
    steps: int,
    seed: int,
    checkpoint: Path,
    report: Report,
) -> Temporal:
    """Trains afresh or goes on from `start`, on the CPU: it is too small for a GPU."""
    torch.manual_seed(seed)
    model = deepcopy(start) if start else Temporal()

    def losses(_: int, rng: np.random.Generator) -> dict[str, Tensor]:
        examples = [real[i] for i in rng.integers(len(real), size=REAL_IN_BATCH)] if real else []
        examples += [simulated[i] for i in rng.integers(len(simulated), size=BATCH - len(examples))]
        batch, mask = pad([example.signals for example in examples])
        batch = (
            batch
            + 0.06 * torch.randn_like(batch) * mask * (torch.arange(batch.shape[1]) > 1)[:, None]
        )
        return _losses(model(batch, mask), examples)

    rate = 1e-3 if start else 3e-3
    fit(model, losses, steps=steps, rate=rate, seed=seed, checkpoint=checkpoint, report=report)
    return model
