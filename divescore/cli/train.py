"""divescore train"""

from pathlib import Path

import click
lazy from rich.console import Console
lazy from rich.progress import Progress

from divescore.cli import exits, options
from divescore.errors import DivescoreError
lazy from divescore.network.weights import SHIPPED, read_stored
lazy from divescore.train.perception import Perception
lazy from divescore.train.recipe import Recipe
lazy from divescore.train.scenes import read_scenes

FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@options.paths
@options.sheet(required=True)
@click.option("--scenes", type=FOLDER, required=True, help="Photographs of pools, as backgrounds.")
@click.option("--negatives", type=FOLDER, help="Videos without a dive, to train the verifier.")
@click.option(
    "-o", "--output", type=options.FILE, metavar="FILE", required=True, help="The weights to write."
)
@click.option(
    "--work", type=FOLDER, default="divescore-training", show_default=True, help="For checkpoints."
)
@click.option("--seed", type=click.IntRange(0), default=0, show_default=True)
@click.option(
    "--effort",
    type=click.FloatRange(0, 100, min_open=True),
    default=1.0,
    show_default=True,
    help="The share of the recipe's steps to run.",
)
@click.option("--keep-body", is_flag=True, help="Keep the shipped body branch, and train the rest.")
@click.option("--folds", is_flag=True, help="Also write a model without each of the sheet's folds.")
@options.device
def train(
    paths: tuple[Path, ...],
    sheet: Path,
    scenes: Path,
    negatives: Path | None,
    output: Path,
    work: Path,
    seed: int,
    effort: float,
    keep_body: bool,
    folds: bool,
    device: str,
) -> None:
    """Train new weights from simulation and marked dives.

    Run the same command again to go on after an interruption.
    """
    if output.suffix != ".safetensors":
        raise DivescoreError(f"will not write {output}: a weights file's name ends in .safetensors")
    marks = options.read_marks(sheet, options.find_videos(paths))
    if not any(mark.score for its_marks in marks.values() for mark in its_marks):
        raise DivescoreError(f"{sheet} gives no score for any of these videos")
    others = options.find_videos([negatives]) if negatives else []

    body_from = read_stored(SHIPPED, "model") if keep_body else None
    with Progress(console=Console(stderr=True)) as bar:
        tasks = {}

        def report(stage: str, done: int, total: int, losses: dict[str, float]) -> None:
            if stage not in tasks:
                tasks[stage] = bar.add_task(stage, total=total)
            loss = f", loss {sum(losses.values()):.2f}" if losses else ""
            bar.update(tasks[stage], completed=done, description=stage + loss)

        photographs = read_scenes(scenes)[0]
        stages = Perception(marks, photographs, work, report, seed, effort, device, body_from)
        Recipe(stages, others).write(output, folds)
    exits.say(f"Wrote {output}. Use it with --model.")
