"""Times C3D-AVG's encoder on one dive: six clips of 16 x 112 x 112, with random weights.

python benchmarks/baseline.py    prints seconds in fp32, then in our precision and layout
"""

import statistics
import time

import torch
from torch import nn

from divescore.network.device import choose_device, fast_precision

WIDTHS = (64, 128, 256, 256, 512, 512, 512, 512)
POOLS = {0: (1, 2, 2), 1: 2, 3: 2, 5: 2, 7: 2}


@torch.inference_mode()
def seconds_a_dive(device, precision=torch.float32, layout=torch.contiguous_format):
    layers = []
    for index, (before, after) in enumerate(zip((3, *WIDTHS), WIDTHS, strict=False)):
        layers += [nn.Conv3d(before, after, 3, padding=1), nn.ReLU(inplace=True)]
        layers += [nn.MaxPool3d(POOLS[index])] if index in POOLS else []
    encoder = nn.Sequential(*layers).to(device, precision, memory_format=layout)
    clips = torch.randn(6, 3, 16, 112, 112).to(device, precision, memory_format=layout)
    times = []
    for _ in range(4):
        start = time.perf_counter()
        encoder(clips).sum().item()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:])


if __name__ == "__main__":
    device = choose_device("auto")
    like_ours = seconds_a_dive(device, fast_precision(device), torch.channels_last_3d)
    print(seconds_a_dive(device), like_ours)
