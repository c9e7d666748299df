"""The divescore command. Heavy libraries are imported late, so that usage errors answer at once."""

import click

from divescore.cli.calibrate import calibrate
from divescore.cli.clips import clips
from divescore.cli.evaluate import evaluate
from divescore.cli.exits import Commands
from divescore.cli.progress import progress
from divescore.cli.review import review
from divescore.cli.score import score
from divescore.cli.train import train


@click.group(
    cls=Commands,
    commands=[score, review, calibrate, clips, progress, evaluate, train],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="divescore", prog_name="divescore")
def main() -> None:
    """A judge for springboard and platform diving."""
