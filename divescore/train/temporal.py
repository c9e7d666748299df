"""Trains the temporal heads: first on simulated tracks, then with real ones among them."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import astuple, dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from divescore.network.reading import TABLE
from divescore.network.temporal import (
    FORM_MIDDLES,
    FORM_UNITS,
    Temporal,
    TemporalHeads,
    attribute_classes,
    pad,
)
from divescore.track.signals import signals
from divescore.train.loop import UNKNOWN, Report, fit
from divescore.train.simulate.tracks import TrackSample

BATCH = 64
REAL_IN_BATCH = 20
# Steps of doubt about a moment. People's marks on real clips are a few frames loose.
SIMULATED_SLACK, REAL_SLACK = 0.7, 3.0


@dataclass(frozen=True)
class Example:
    """A sample as numbers. NaN and `UNKNOWN` stand for what is not known."""

    signals: np.ndarray
    moments: np.ndarray  # (2,)
    slack: float
    classes: np.ndarray  # kind, place in the table, then the attributes
    form: np.ndarray  # as the heads give it

    @staticmethod
    def of(sample: TrackSample, slack: float) -> Example:
        classes: tuple[int, ...] = (UNKNOWN,) * 7
        form = np.array(astuple(sample.form))
        if sample.dive and sample.height_m:
            entry = (sample.dive, sample.height_m)
            classes = (_PLACES.get(entry, UNKNOWN), *attribute_classes(*entry))
            form[0] *= 1 if sample.dive.direction <= 2 else -1
        return Example(
            signals(sample.track),
            np.array([sample.takeoff, sample.entry], np.float32),
            slack,
            np.array([sample.kind, *classes]),
            ((form - FORM_MIDDLES) / FORM_UNITS).astype(np.float32),
        )


_PLACES = {entry: place for place, entry in enumerate(TABLE)}


def _losses(heads: TemporalHeads, examples: Sequence[Example]) -> dict[str, Tensor]:
    classes = torch.tensor(np.array([example.classes for example in examples])).T
    kind, table, *attributes = (
        torch.nn.functional.nll_loss(head, wanted, reduction="sum") / len(examples)
        for head, wanted in zip((heads.kind, heads.table, *heads.attributes), classes, strict=True)
    )
    moments = torch.tensor(np.array([example.moments for example in examples]))
    slack = torch.tensor([example.slack for example in examples])[:, None, None]
    # The chance of landing within the slack: a loose mark must not blur a sharp moment.
    nearness = (
        -(((torch.arange(heads.entry.shape[1]) - moments.nan_to_num()[..., None]) / slack) ** 2) / 2
    )
    landing = (torch.stack([heads.takeoff, heads.entry], 1) + nearness.clamp(min=-8)).logsumexp(2)
    form = torch.tensor(np.array([example.form for example in examples]))
    # Laplace's likelihood, weighted by the scale so that the doubtful parts are still learned.
    surprise = (heads.form - form.nan_to_num()).abs() / heads.form_scale + heads.form_scale.log()
    return {
        "form": (surprise * heads.form_scale.detach().sqrt() * form.isfinite()).sum(1).mean() / 2,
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

    def noisy(examples: Sequence[Example]) -> dict[str, Tensor]:
        batch, mask = pad([example.signals for example in examples])
        noise = 0.06 * torch.randn_like(batch) * mask * (torch.arange(batch.shape[1]) > 1)[:, None]
        return _losses(model(batch + noise, mask), examples)

    def losses(_: int, rng: np.random.Generator) -> dict[str, Tensor]:
        chosen = rng.integers(len(real), size=REAL_IN_BATCH).tolist() if real else []
        others = rng.integers(len(simulated), size=BATCH - len(chosen)).tolist()
        examples = [real[i] for i in chosen] + [simulated[i] for i in others]
        examples.sort(key=lambda example: len(example.signals))  # so that little is padding
        parts = [noisy(examples[at : at + BATCH // 2]) for at in (0, BATCH // 2)]
        return {name: (parts[0][name] + parts[1][name]) / 2 for name in parts[0]}

    rate = 1e-3 if start else 3e-3
    fit(model, losses, steps=steps, rate=rate, seed=seed, checkpoint=checkpoint, report=report)
    return model
