"""The arguments and options that commands share, and what they are turned into."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from divescore.cli.exits import say
from divescore.errors import DivescoreError
from divescore.output import FORMATS
from divescore.rules import Dive, check_height, parse_dive
from divescore.sheet import Mark, cells, read_sheet
from divescore.video import list_videos

if TYPE_CHECKING:
    from divescore.judge import Judge
    from divescore.report import Report

Decorator = Callable[[Any], Any]

# Unchecked here: a video that cannot be read gets a row, and other files their own message.
FILE = click.Path(readable=False, path_type=Path)


def _parsed(parse: Callable[[str], Any]) -> Callable[..., Any]:
    def callback(_: click.Context, option: click.Parameter, text: str | None) -> Any:
        try:
            return None if text is None else parse(text)
        except DivescoreError as error:
            raise DivescoreError(f"{option.opts[0]}: {error}") from error

    return callback


paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True, type=FILE)
height = click.option(
    "--height",
    "height_m",
    metavar="M",
    callback=_parsed(cells.height_m),
    help="The board's height in metres: 1, 3, 5, 7.5 or 10.",
)
dive = click.option(
    "--dive", metavar="105B", callback=_parsed(parse_dive), help="The announced dive."
)
venue = click.option("--venue", metavar="NAME|FILE", help="A venue made by divescore calibrate.")
output = click.option("-o", "--output", type=FILE, metavar="FILE", help="Write to this file.")
format = click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    help="The default is a table on a terminal, and CSV into a pipe or a file.",
)
report = click.option(
    "--report", type=FILE, metavar="DIR", help="Also write a page with pictures, in this folder."
)
model = click.option(
    "--model", metavar="NAME", help="Other weights: a file or a Hugging Face repository."
)
device = click.option(
    "--device",
    type=click.Choice(("auto", "cpu", "cuda", "mps"), case_sensitive=False),
    default="auto",
    show_default=True,
    help="Where the network runs.",
)


def sheet(required: bool) -> Decorator:
    help = "A CSV, TSV or .xlsx sheet of dives and marks."
    return click.option("--sheet", type=FILE, metavar="FILE", required=required, help=help)


def check_announced(dive: Dive | None, height_m: float | None) -> None:
    if height_m is not None:
        check_height(dive, height_m)


def find_videos(paths: Sequence[Path]) -> list[Path]:
    named = ", ".join(map(str, paths))
    if not any(map(os.path.lexists, paths)):
        raise DivescoreError(f"no such file or folder: {named}")
    videos = list_videos(paths)
    if not videos:
        raise DivescoreError(f"no videos in {named}")
    return videos


def read_marks(path: Path, videos: Sequence[Path]) -> dict[Path, tuple[Mark, ...]]:
    """The sheet's marks by video, once its warnings have been shown."""
    sheet = read_sheet(path)
    marks = sheet.by_video(videos)
    for warning in sheet.warnings:
        say(f"Warning: {warning}")
    return marks


def open_report(path: Path | None) -> "Report | None":
    from divescore.report import Report

    return None if path is None else Report(path)


def load_judge(model: str | None, device: str, venue: str | None) -> "Judge":
    """Call this after every check that can be made without it: it imports torch."""
    from divescore.judge import Judge

    return Judge.load(model=model, device=device, venue=venue)
