"""Times the whole `divescore score` command beside C3D-AVG's encoder, in one run.

python benchmarks/speed.py FOLDER_OF_CLIPS
"""

import argparse
import csv
import io
import resource
import statistics
import subprocess
import sys
import time
from pathlib import Path

# Run in a process of its own, so that its memory is not counted as divescore's.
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


def run(*command):
    """The command's seconds and its output."""
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - start, output


def score(path):
    """The command's seconds and its rows."""
    seconds, output = run(sys.executable, "-m", "divescore", "score", str(path))
    return seconds, list(csv.DictReader(io.StringIO(output)))


def peak_mb():
    """The most memory that any child process so far has held."""
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    return peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder

    seconds, rows = score(folder)
    memory_mb, per_dive_s = peak_mb(), seconds / sum(bool(row["score"]) for row in rows)
    one_s = min(score(rows[0]["file"])[0] for _ in range(2))
    import_s = min(run(sys.executable, "-c", "import torch")[0] for _ in range(2))
    baseline_s = statistics.median(map(float, run(sys.executable, "-c", BASELINE)[1].split()[1:]))
    print(f"folder: {len(rows)} rows in {seconds:.1f} s, {per_dive_s:.3f} s a dive")
    print(
        f"C3D-AVG encoder: {baseline_s:.2f} s a dive, {baseline_s / per_dive_s:.1f} times as long"
    )
    print(f"peak memory: {memory_mb:.0f} MB")
    print(f"one clip: {one_s:.2f} s, {one_s / import_s:.1f} times importing torch")


if __name__ == "__main__":
    main()
