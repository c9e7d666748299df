"""divescore evaluate"""

from contextlib import closing
from pathlib import Path

import click

from divescore.cli import exits, options
from divescore.cli.watch import Watch
from divescore.errors import DivescoreError
from divescore.output import Destination
from divescore.rules import Dive


@click.command()
@options.paths
@options.sheet(required=True)
@options.height
@options.dive
@options.venue
@options.output
@options.format
@options.report
@options.judge
def evaluate(
    paths: tuple[Path, ...],
    sheet: Path,
    height_m: float | None,
    dive: Dive | None,
    venue: str | None,
    output: Path | None,
    format: str | None,
    report: Path | None,
    load_judge: options.LoadJudge,
) -> None:
    """Measure agreement with the marks in a sheet.

    The videos that the sheet marks are scored without sight of it. Each figure stands beside what
    a trivial guess achieves.
    """
    from divescore.output.figures import FigureWriter
    from divescore.scoring.evaluate import evaluate, is_checkable, pair_rows

    options.check_announced(dive, height_m)
    marks = options.read_marks(sheet, options.find_videos(paths))
    videos = [video for video in marks if any(map(is_checkable, marks[video]))]
    if not videos:
        raise DivescoreError(f"{sheet} gives no score, dive or height for any of these videos")
    writer = FigureWriter(Destination(output, format))
    page = options.open_report(report)
    judge = load_judge(venue)
    with Watch(videos) as watch:
        examined = judge.examine(videos, dive, height_m, None, watch.reading)
        with closing(examined):
            rows = (page.add(judged) if page else judged.row for judged in examined)
            pairs = pair_rows(marks, watch.rows(rows))
    evaluation = evaluate(pairs)
    writer.write(evaluation)
    if page:
        page.write_evaluation(pairs, evaluation)
        exits.say(f"Wrote {page.folder.page}")
    exits.report_unreadable(watch.unreadable)
