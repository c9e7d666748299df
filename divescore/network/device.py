"""Where the network runs, in what precision, and how crops get there."""

import logging
import warnings
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor, nn

from divescore.errors import DivescoreError
from divescore.network.poses import Poses

# A CPU is quickest on what fits its cache. From 16 up, torch gives a batch to NNPACK where it has
# no oneDNN, as on Apple Silicon, and that is far slower.
CHUNK_CROPS = {"cpu": 15, "mps": 128, "cuda": 256}
LEAST_GPU_CROPS = 16
TRIAL_BYTES = 256 * 2**20  # the network and a small batch fit in this


def choose_device(name: str) -> torch.device:
    """A GPU is tried first. Apple's has never been measured, so it is used only when asked for."""
    if name == "cpu":
        return torch.device(name)
    device = torch.device("cuda" if name == "auto" else name)
    # Torch gives the cause, an old driver or an old card, only in a warning.
    with warnings.catch_warnings(record=True, action="always") as warned:
        present = torch.get_device_module(device).is_available()
        failure = _trial(device) if present else None
    if present and not failure:
        return device
    causes = (str(each.message) for each in warned if "CUDA" in str(each.message).upper())
    cause = " ".join(next(causes, failure or "").split()).split(". ")[0]
    if name != "auto":
        trouble = f"the GPU cannot be used ({cause})" if cause else _absence(device)
        raise DivescoreError(f"{trouble}: use --device cpu")
    if cause:
        logging.getLogger("divescore").warning("The GPU cannot be used (%s): using the CPU", cause)
    return torch.device("cpu")


def _trial(device: torch.device) -> str | None:
    """Why the device cannot run a convolution, if it cannot."""
    try:
        room = torch.empty(TRIAL_BYTES, dtype=torch.uint8, device=device)
        maps = torch.ones(8, 8, 3, 3, dtype=fast_precision(device), device=room.device)
        nn.functional.conv2d(maps, maps).sum().item()
    except Exception as error:  # torch raises several unrelated kinds
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


def _absence(device: torch.device) -> str:
    if device.type == "cuda" and not torch.backends.cuda.is_built():
        return "there is no CUDA device for this build of torch, which is for the CPU alone"
    return f"there is no {device.type.upper()} device here"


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
    """Hands crops to a device in chunks, which it halves whenever the device runs out of memory.

    A GPU plans afresh for each new size of batch, so its chunks are padded to a power of two.
    """

    def __init__(self, device: torch.device) -> None:
        self.device, self.chunk = device, CHUNK_CROPS[device.type]
        self.pads = device.type != "cpu"

    def __call__[T: (Tensor, Poses)](
        self, run: Callable[[Tensor], T], crops: np.ndarray
    ) -> list[T]:
        tensor = torch.from_numpy(np.ascontiguousarray(crops))
        if self.device.type == "cuda":
            tensor = tensor.pin_memory()
        while True:
            try:
                return [run(self._moved(part))[: len(part)] for part in tensor.split(self.chunk)]
            except torch.OutOfMemoryError:
                if self.chunk == 1:
                    raise DivescoreError("the GPU has no memory free: use --device cpu") from None
                self.chunk //= 2

    def _moved(self, crops: Tensor) -> Tensor:
        crops = crops.to(self.device, non_blocking=self.device.type == "cuda")
        if not self.pads:
            return crops
        size = min(max(2 ** (len(crops) - 1).bit_length(), LEAST_GPU_CROPS), self.chunk)
        return torch.cat([crops, crops.new_zeros(size - len(crops), *crops.shape[1:])])
