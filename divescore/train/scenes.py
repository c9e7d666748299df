"""Photographs of pools, as backgrounds for simulated dives."""

from pathlib import Path

import cv2
import numpy as np

from divescore.errors import DivescoreError

HELD_OUT_SCENES = 1 / 7  # the last photographs are kept back, as backgrounds for benchmarks


def read_scenes(folder: Path) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """A folder's photographs, as those to train on and those held out."""
    paths = sorted(p for p in folder.glob("*") if p.suffix.lower() in (".jpg", ".jpeg", ".png"))
    decoded = (
        cv2.imdecode(np.fromfile(p, np.uint8), cv2.IMREAD_COLOR_RGB)
        for p in paths
        if p.stat().st_size
    )
    scenes = [scene for scene in decoded if scene is not None]
    if not scenes:
        raise DivescoreError(f"no photographs (JPEG or PNG) in {folder}")
    kept = max(int(len(scenes) * (1 - HELD_OUT_SCENES)), 1)
    return scenes[:kept], scenes[kept:]
