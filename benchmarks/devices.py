"""Checks the fastest device and half precision against the CPU in fp32, and times them.

python benchmarks/devices.py FOLDER_OF_CLIPS

With a GPU this is the whole CUDA check. Without one it tries bfloat16, emulated if need be.
"""

import sys
import time
from pathlib import Path

import torch
from baseline import seconds_a_dive

from divescore import Judge
from divescore.network.device import choose_device
from divescore.network.model import Network
from divescore.video import list_videos

ALLOWED = 0.1


def timed_rows(paths, device, precision):
    """The rows, and clips a second after start-up."""
    judge = Judge.load(device="cpu", cache=False)
    judge.analyser.network.loaded = Network(judge.weights, device, precision)
    judge.score(*paths[: judge.analyser.pool.cores])
    start = time.perf_counter()
    return judge.score(*paths), len(paths) / (time.perf_counter() - start)


def differ(one, other):
    moved = round(abs((one.score or 0) - (other.score or 0)), 1) > ALLOWED
    return moved or (one.dive, one.status) != (other.dive, other.status)


def main():
    paths, device = list_videos(map(Path, sys.argv[1:])), choose_device("auto")
    plain, plain_rate = timed_rows(paths, torch.device("cpu"), torch.float32)
    fast, rate = timed_rows(paths, device, torch.bfloat16 if device.type == "cpu" else None)
    print(f"clips a second: {plain_rate:.1f} on the CPU in fp32, {rate:.1f} on {device} halved")
    print(f"C3D-AVG's encoder on {device}, in fp32: {1 / seconds_a_dive(device):.1f} a second")
    if [row.file for row in plain] != [row.file for row in fast]:
        sys.exit("they found different dives")
    odd = [(one, other) for one, other in zip(plain, fast, strict=True) if differ(one, other)]
    print(f"of {len(plain)} rows, {len(odd)} change dive or status, or move by over {ALLOWED}")
    for rows in odd:
        print(" ", rows[0].file, *(f"({row.status} {row.dive} {row.score})" for row in rows))


if __name__ == "__main__":
    main()
