"""The whole network on its device, as three calls that any thread may make."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from divescore.errors import DivescoreError
from divescore.network.backbone import Backbone, fold_batch_norms
from divescore.network.batcher import Batcher
from divescore.network.body import BodyBranch, pair_head
from divescore.network.poses import Poses
from divescore.network.temporal import Committee, Temporal, pad
from divescore.weights import Stored

CHUNK_CROPS = {"cpu": 16, "mps": 128, "cuda": 256}  # a CPU is quickest on what fits its cache
POOLING_SPREAD = 0.25  # of the crop: features count most at its middle, where the subject is


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def choose_device(name: str) -> torch.device:
    present = {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
        "cpu": True,
    }
    if name == "auto":
        name = next(kind for kind in present if present[kind])
    if not present.get(name):
        raise DivescoreError(f"there is no {name.upper()} device here: use --device cpu")
    return torch.device(name)


def place(module: nn.Module, device: torch.device) -> None:
    """Moves a 2-D network to its device, in the memory layout that the crops already have."""
    module.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def export(module: nn.Module) -> dict[str, np.ndarray]:
    """A module's tensors for the weights file: matrices in half precision, to halve its size."""
    tensors = module.state_dict().items()
    return {name: (t.half() if t.ndim > 1 else t).cpu().numpy() for name, t in tensors}


@dataclass(frozen=True)
class Reading:
    """What the temporal heads made of one track. Moments are in steps, classes are chances."""

    takeoff: float
    entry: float
    kind: np.ndarray  # (4,) by `Kind`
    table: np.ndarray  # (len(TABLE),)


def _moment(chances: Tensor) -> float:
    """The mean step near the likeliest one."""
    steps = torch.arange(len(chances))
    chances = chances * ((steps - chances.argmax()).abs() <= 3)
    return float((chances * steps).sum() / chances.sum())


def _pool(maps: Tensor) -> Tensor:
    places = (torch.arange(maps.shape[-1], device=maps.device) + 0.5) / maps.shape[-1] - 0.5
    weights = (-(places[:, None] ** 2 + places**2) / (2 * POOLING_SPREAD**2)).exp()
    return (maps.permute(0, 2, 3, 1).flatten(1, 2).mT @ (weights / weights.sum()).flatten()).sqrt()


class Network:
    """`look` gives the poses in crops, `describe` the backbone's features, `read` the rest."""

    def __init__(self, weights: Stored, device: torch.device) -> None:
        self.device = device
        self._backbone, self._body = Backbone(), BodyBranch()
        members = {name.split(".")[0] for name in weights.under("temporal")}
        self._pair, self._temporal = pair_head(), Committee(Temporal() for _ in members)
        trained = {"body": self._body, "pair": self._pair, "temporal": self._temporal}
        for part, module in trained.items():
            module.eval().load_state_dict(
                {k: torch.tensor(v) for k, v in weights.under(part).items()}
            )
        self._pair.to(device)
        fold_batch_norms(self._body)
        place(self._backbone, device)
        place(self._body, device)
        # Cores do best each on its own dive; a GPU does best on everything at once.
        lanes = usable_cores() if device.type == "cpu" else 1
        self.look = Batcher(self._look, lanes)
        self.describe = Batcher(self._describe, lanes)

    def _chunks(self, crops: np.ndarray) -> Iterator[Tensor]:
        for chunk in torch.from_numpy(crops).split(CHUNK_CROPS[self.device.type]):
            yield chunk.to(self.device)

    @torch.inference_mode()
    def _look(self, crops: np.ndarray) -> Poses:
        heads = (self._body(self._backbone.stem(chunk), chunk) for chunk in self._chunks(crops))
        return Poses.join([Poses.read(each, self._pair(each.overview)) for each in heads])

    @torch.inference_mode()
    def _describe(self, pictures: np.ndarray) -> np.ndarray:
        """(N, H, W, 3) to (N, 448): the pooled features of layers 1, 2 and 3."""
        pooled = []
        for stem in map(self._backbone.stem, self._chunks(pictures)):
            maps = (stem, *self._backbone.appearance(stem))
            pooled.append(torch.cat([_pool(each) for each in maps], 1))
        return torch.cat(pooled).cpu().numpy()

    @torch.inference_mode()
    def read(self, signals: np.ndarray) -> Reading:
        takeoff, entry, kind, table = (chances[0] for chances in self._temporal(*pad([signals])))
        return Reading(_moment(takeoff), _moment(entry), kind.numpy(), table.double().numpy())
