"""The one optimisation loop: seeded, with checkpoints that a later run takes up."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load, save
from torch import Tensor, nn

from divescore.files import write_whole

CHECKPOINT_STEPS = 100
UNKNOWN = -100  # the class that torch's losses pass over
WARM_UP_SHARE, COOL_DOWN_SHARE = 0.03, 0.6

Report = Callable[[str, int, int, dict[str, float]], None]
"""Told the stage, the steps done, the steps in all, and the latest losses."""


def _save(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer, step: int) -> None:
    tensors = {f"model.{name}": value for name, value in model.state_dict().items()}
    for index, state in optimiser.state_dict()["state"].items():
        tensors |= {f"optimiser.{index}.{name}": value for name, value in state.items()}
    tensors["step"] = torch.tensor(step)
    write_whole(path, save({name: value.contiguous() for name, value in tensors.items()}))


def _restore(path: Path, model: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    tensors = load(path.read_bytes())  # not mapped, or Windows could not replace it
    model.load_state_dict({name: tensors[f"model.{name}"] for name in model.state_dict()})
    saved = optimiser.state_dict()
    for key, value in tensors.items():
        if key.startswith("optimiser."):
            _, index, name = key.split(".")
            saved["state"].setdefault(int(index), {})[name] = value
    optimiser.load_state_dict(saved)
    return int(tensors["step"])


def is_finished(checkpoint: Path, model: nn.Module, steps: int) -> bool:
    """Loads `model` if an earlier run has trained it, so that its data need not be made again."""
    tensors = load(checkpoint.read_bytes()) if checkpoint.exists() else {}
    if tensors.get("step") != steps:
        return False
    model.eval().load_state_dict({name: tensors[f"model.{name}"] for name in model.state_dict()})
    return True


def fit(
    model: nn.Module,
    losses: Callable[[int, np.random.Generator], dict[str, Tensor]],
    *,
    steps: int,
    rate: float,
    seed: int,
    checkpoint: Path,
    report: Report,
) -> None:
    """Minimises the sum of `losses`. Each step has its own seed, so resuming changes nothing."""
    optimiser = torch.optim.AdamW(model.parameters(), rate, betas=(0.9, 0.98), weight_decay=0.05)
    done = _restore(checkpoint, model, optimiser) if checkpoint.exists() else 0
    model.train()
    for step in range(done + 1, steps + 1):
        share = step / (steps + 1)
        for group in optimiser.param_groups:
            group["lr"] = rate * min(share / WARM_UP_SHARE, 1, (1 - share) / COOL_DOWN_SHARE)
        rng = np.random.default_rng([seed, step])
        torch.manual_seed(rng.integers(2**31))
        parts = losses(step, rng)
        optimiser.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        nn.utils.clip_grad_norm_(model.parameters(), 5.0)
        optimiser.step()
        if step % CHECKPOINT_STEPS == 0 or step == steps:
            _save(checkpoint, model, optimiser, step)
        report(checkpoint.stem, step, steps, {name: loss.item() for name, loss in parts.items()})
    model.eval()
