"""Times the whole `divescore score` command beside C3D-AVG's encoder, in one run.

python benchmarks/speed.py FOLDER_OF_CLIPS
"""

import argparse
import csv
import io
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

BASELINE = """
import time, torch
from torch import nn
layers, before = [], 3
for index, width in enumerate((64, 128, 256, 256, 512, 512, 512, 512)):
    layers += [nn.Conv3d(before, width, 3, padding=1), nn.ReLU(inplace=True)]
    layers += {0: [nn.MaxPool3d((1, 2, 2))], 2: [], 4: [], 6: []}.get(index, [nn.MaxPool3d(2)])
    before = width
device = "cuda" if torch.cuda.is_available() else "cpu"
encoder, clips = nn.Sequential(*layers).to(device), torch.randn(6, 3, 16, 112, 112, device=device)
with torch.inference_mode():
    for _ in range(4):
        start = time.perf_counter()
        encoder(clips).sum().item()
        print(time.perf_counter() - start)
"""


def run(*arguments):
    """Runs Python, and gives its seconds, its peak memory in MB and its output."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True)
    output = process.stdout.read()
    peak = os.wait4(process.pid, 0)[2].ru_maxrss
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    return time.perf_counter() - start, megabytes, output


def score(path):
    """The command's seconds, megabytes and rows."""
    seconds, megabytes, output = run("-m", "divescore", "score", str(path))
    return seconds, megabytes, list(csv.DictReader(io.StringIO(output)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder

    seconds, memory_mb, rows = score(folder)
    per_dive_s = seconds / sum(bool(row["score"]) for row in rows)
    one_s = min(score(rows[0]["file"])[0] for _ in range(2))
    import_s = min(run("-c", "import torch")[0] for _ in range(2))
    baseline_s = statistics.median(map(float, run("-c", BASELINE)[2].split()[1:]))
    print(f"folder: {len(rows)} rows in {seconds:.1f} s, {per_dive_s:.3f} s a dive")
    print(
        f"C3D-AVG encoder: {baseline_s:.2f} s a dive, {baseline_s / per_dive_s:.1f} times as long"
    )
    print(f"peak memory: {memory_mb:.0f} MB")
    print(f"one clip: {one_s:.2f} s, {one_s / import_s:.1f} times importing torch")


if __name__ == "__main__":
    main()
