"""Where the network runs, in what precision, and how crops get there."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from divescore.errors import DivescoreError

T = TypeVar("T")

CHUNK_CROPS = {"cpu": 16, "mps": 128, "cuda": 256}  # a CPU is quickest on what fits its cache


def choose_device(name: str) -> torch.device:
    present = {
        "cuda": torch.cuda.is_available(),
        "cpu": True,
        "mps": torch.backends.mps.is_available(),  # never yet tried, so only when asked for
    }
    if name == "auto":
        name = next(kind for kind in present if present[kind])
    if not present.get(name):
        raise DivescoreError(f"there is no {name.upper()} device here: use --device cpu")
    return torch.device(name)


def fast_precision(device: torch.device) -> torch.dtype:
    """Half precision where the hardware has it. Elsewhere it is emulated, many times slower."""
    if device.type == "cuda":
        return torch.float16
    if device.type == "cpu" and torch.cpu._is_avx512_bf16_supported():
        return torch.bfloat16
    return torch.float32


def place(module: nn.Module, device: torch.device) -> None:
    """Moves a 2-D network to its device, in the memory layout that the crops already have."""
    module.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


class Feeder:
    """Hands crops to a device in chunks, which it halves whenever the device runs out of memory."""

    def __init__(self, device: torch.device) -> None:
        self.device, self.chunk = device, CHUNK_CROPS[device.type]

    def __call__(self, run: Callable[[Tensor], T], crops: np.ndarray) -> list[T]:
        tensor = torch.from_numpy(np.ascontiguousarray(crops))
        if pinned := self.device.type == "cuda":
            tensor = tensor.pin_memory()
        while True:
            try:
                chunks = tensor.split(self.chunk)
                return [run(chunk.to(self.device, non_blocking=pinned)) for chunk in chunks]
            except torch.OutOfMemoryError:
                if self.chunk == 1:
                    raise DivescoreError("the GPU has no memory free: use --device cpu") from None
                self.chunk //= 2
