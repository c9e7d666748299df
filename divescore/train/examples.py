"""Examples for the temporal heads, made in blocks that a later run takes up."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from divescore.analyse.codec import flatten, unflatten
from divescore.network.weights import Stored, read_stored, write_stored
from divescore.train.loop import Report
from divescore.train.simulate.tracks import TrackSample
from divescore.train.spread import spread
from divescore.train.temporal import SIMULATED_SLACK, Example

BLOCK = 40

Draw = Callable[[np.random.Generator], TrackSample | None]


def _block(draw: Draw, seed: int, folder: Path, indices: range) -> list[Example]:
    path = folder / f"{indices.start}.safetensors"
    if not path.exists():
        samples = (draw(np.random.default_rng([seed, index, 0, 1])) for index in indices)
        made = (Example.of(sample, SIMULATED_SLACK) for sample in samples if sample)
        parts = {str(index): flatten(example) for index, example in enumerate(made)}
        write_stored(path, "examples", Stored.of(parts, {"count": len(parts)}))
    stored = read_stored(path, "examples")
    return [unflatten(Example, stored.arrays, f"{at}.") for at in range(stored.facts["count"])]


def drawn_examples(
    draw: Draw, count: int, seed: int, folder: Path, report: Report
) -> Iterator[Example]:
    """What `draw` gives in `count` tries. The folder's name is the stage's."""
    blocks = [range(start, min(start + BLOCK, count)) for start in range(0, count, BLOCK)]
    made = spread(partial(_block, draw, seed, folder), blocks)
    for indices, examples in zip(blocks, made, strict=True):
        yield from examples
        report(folder.name, indices.stop, count, {})
