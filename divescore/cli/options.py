"""The arguments and options that commands share, and what they are turned into."""

import os
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from divescore.cli.exits import say
from divescore.errors import DivescoreError
from divescore.names import name_key, name_order
from divescore.output import FORMATS
from divescore.output.clip_tags import without_own_clips
from divescore.rules import Dive, check_height, parse_dive
from divescore.sheet import Mark, cells, read_sheet
from divescore.video import list_videos
lazy from divescore.judge import Judge
lazy from divescore.pages import Report

Decorator = Callable[[Any], Any]
type LoadJudge = Callable[[str | None], Judge]
"""From a venue's name, or None. Call it after every check that can be made without a judge."""

MOST_KINDS = 5  # of file, in one line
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
only_dive = click.option(
    "--dive", metavar="105B", callback=_parsed(parse_dive), help="Only this dive."
)
venue = click.option(
    "--venue",
    metavar="NAME|FILE",
    envvar="DIVESCORE_VENUE",
    show_envvar=True,
    help="A venue made by divescore review or calibrate.",
)
diver = click.option("--diver", metavar="NAME", help="Only this diver, and nothing of any other.")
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
jobs = click.option(
    "--jobs", type=click.IntRange(1), metavar="N", help="Use this many cores, and not all."
)
no_cache = click.option(
    "--no-cache", is_flag=True, help="Analyse every video afresh, and keep nothing."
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
    others: list[Path] = []
    videos = list_videos(paths, others)
    kinds = sorted({other.suffix.lower() or "no extension" for other in others})
    passed = (
        f"passed over {len(others)} other file{'s' * (len(others) > 1)} "
        f"({', '.join(kinds[:MOST_KINDS])}{', ...' * (len(kinds) > MOST_KINDS)}); "
        "name a file to have it read"
    )
    if not videos:
        raise DivescoreError(f"no videos in {named}" + f": {passed}" * bool(others))
    if others:
        say(f"Note: {passed}")
    return without_own_clips(videos)


def read_marks(path: Path, videos: Sequence[Path]) -> dict[Path, tuple[Mark, ...]]:
    """The sheet's marks by video, once its warnings have been shown."""
    sheet = read_sheet(path)
    marks = sheet.by_video(videos)
    for warning in sheet.warnings:
        say(f"Warning: {warning}")
    return marks


def no_such_diver(diver: str, known: Iterable[str], place: str) -> DivescoreError:
    names = ", ".join(
        sorted({name_key(name): name for name in known if name}.values(), key=name_order)
    )
    others = f"the divers are {names}" if names else "no diver is named there"
    return DivescoreError(f"no dive in {place} is by {diver}: {others}")


def open_report(path: Path | None, venue: str | None) -> Report | None:
    if path is None:
        return None
    return Report(path, venue, click.get_current_context().params["jobs"])


def judge(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that make a judge, and passes the command `load_judge` in their place."""

    @model
    @device
    @jobs
    @no_cache
    @wraps(command)
    def with_judge(
        model: str | None, device: str, jobs: int | None, no_cache: bool, **others: Any
    ) -> None:
        def load_judge(venue: str | None) -> Judge:
            judge = Judge.load(model, device, venue, jobs=jobs, cache=not no_cache)
            return click.get_current_context().with_resource(judge)

        command(load_judge=load_judge, **others)

    return with_judge
