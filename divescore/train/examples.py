"""Examples for the temporal heads, made in blocks that a later run takes up."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from divescore.analyse.codec import flatten, unflatten
from divescore.network.weights import Stored, read_stored, write_stored
from divescore.train.loop import Report
from divescore.train.simulate.tracks import TrackSample
from divescore.train.temporal import SIMULATED_SLACK, Example

BLOCK = 200


def drawn_examples(
    draw: Callable[[np.random.Generator], TrackSample | None],
    count: int,
    seed: int,
    folder: Path,
    report: Report,
) -> Iterator[Example]:
    """What `draw` gives in `count` tries. The folder's name is the stage's."""
    for start in range(0, count, BLOCK):
        path, indices = folder / f"{start}.safetensors", range(start, min(start + BLOCK, count))
        if not path.exists():
            samples = (draw(np.random.default_rng([seed, index, 0, 1])) for index in indices)
            made = (Example.of(sample, SIMULATED_SLACK) for sample in samples if sample)
            parts = {str(index): flatten(example) for index, example in enumerate(made)}
            write_stored(path, "examples", Stored.of(parts, {"count": len(parts)}))
        stored = read_stored(path, "examples")
        for index in range(stored.facts["count"]):
            yield unflatten(Example, stored.arrays, f"{index}.")
        report(folder.name, indices.stop, count, {})
