"""divescore score"""

from itertools import tee
from pathlib import Path

import click

from divescore.cli import exits, options
from divescore.cli.watch import Watch
from divescore.output import Destination, RowWriter
from divescore.rules import Dive
from divescore.scoring.comment import STYLES
from divescore.sheet import warn_unplaced


@click.command()
@options.paths
@options.height
@options.dive
@options.sheet(required=False)
@options.venue
@options.output
@options.format
@options.report
@click.option(
    "--commentary",
    type=click.Choice(STYLES, case_sensitive=False),
    default=STYLES[0],
    show_default=True,
    help="A coach's words for what was measured, or a caption in the manner of television.",
)
@options.judge
def score(
    paths: tuple[Path, ...],
    height_m: float | None,
    dive: Dive | None,
    sheet: Path | None,
    venue: str | None,
    output: Path | None,
    format: str | None,
    report: Path | None,
    commentary: str,
    load_judge: options.LoadJudge,
) -> None:
    """Score every dive in videos and folders of videos.

    There is one row for each dive, and one for each file without a dive. The exit code is 1 if a
    file could not be read.
    """
    options.check_announced(dive, height_m)
    videos = options.find_videos(paths)
    marks = options.read_marks(sheet, videos) if sheet else None
    writer = RowWriter(Destination(output, format), videos)
    page = options.open_report(report, venue)
    judge = load_judge(venue)
    with Watch(videos) as watch:
        rows = judge.score_videos(
            videos,
            dive=dive,
            height_m=height_m,
            marks=marks,
            commentary=commentary,
            report=page,
            progress=watch.reading,
        )
        to_write, written = tee(watch.rows(rows))
        writer.write(to_write)
    if sheet and marks:
        warn_unplaced(sheet, marks, written)
    if page:
        exits.say(f"Wrote {page.folder.page}")
    exits.report_unreadable(watch.unreadable)
