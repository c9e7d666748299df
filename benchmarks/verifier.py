"""The verifier on real clips without a dive, each kind of clip left out of its training in turn.

python benchmarks/verifier.py DATA_FOLDER WORK_FOLDER    (after `divescore train`)
"""

import re
import sys
from pathlib import Path

from london import london_marks

from divescore.network.verifier import dive_chance
from divescore.train.perception import Perception
from divescore.train.recipe import Recipe
from divescore.train.scenes import read_scenes
from divescore.train.verifier import fit_verifier
from divescore.video import list_videos


def sport(video):
    return re.sub(r"(_[gc]?\d+)+$", "", video.name.partition(".")[0])


def main():
    data, work = map(Path, sys.argv[1:])
    scenes, negatives = read_scenes(data / "pool_scenes")[0], list_videos([data / "no_dive"])
    arcs = Recipe(Perception(london_marks(data), scenes, work, lambda *_: None), negatives).arcs
    believed = set()
    for name in set(map(sport, negatives)):
        weights = fit_verifier(arc for arc in arcs if sport(arc[0]) != name)
        left_out = (arc for arc in arcs if sport(arc[0]) == name)
        believed |= {v.name for v, signs, _ in left_out if dive_chance(weights, signs) >= 0.5}
    print(f"{sum(arc[0] in negatives for arc in arcs)} arcs in {len(negatives)} clips")
    print(f"clips with an arc taken for a dive: {len(believed)} {sorted(believed)}")


if __name__ == "__main__":
    main()
