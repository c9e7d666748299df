"""divescore calibrate"""

from pathlib import Path

import click

from divescore.cli import exits, options
from divescore.cli.watch import Watch
from divescore.output import Destination, RowWriter


@click.command()
@options.paths
@options.sheet(required=False)
@click.option("--venue", metavar="NAME|FILE", help="The venue to make, add to or suggest for.")
@click.option(
    "--suggest",
    type=click.IntRange(1),
    metavar="N",
    help="Write a sheet of the N dives most worth marking.",
)
@options.output
@options.judge
def calibrate(
    paths: tuple[Path, ...],
    sheet: Path | None,
    venue: str | None,
    suggest: int | None,
    output: Path | None,
    load_judge: options.LoadJudge,
) -> None:
    """Fit a venue to a coach's marks, or suggest which dives to mark.

    Give --sheet and --venue to fit, and then use divescore score --venue. Without --sheet, a
    venue's own marks are refitted, as a new model needs.
    """
    if suggest and sheet:
        raise click.UsageError("give --sheet to fit a venue or --suggest to choose dives, not both")
    if not suggest and (output or not venue):
        raise click.UsageError("give --sheet and --venue, or --suggest and -o")
    videos = options.find_videos(paths)
    if suggest:
        writer = RowWriter(Destination(output, "csv"), videos)
        judge = load_judge(venue)
        from divescore.venue.calibrate import suggest as choose
        from divescore.venue.store import load_venue

        known = load_venue(venue, judge.analyser.model_id) if venue else None
        with Watch(videos) as watch:
            rows = choose(judge.analyser, judge.scorer, known, videos, suggest, watch.reading)
        writer.write(rows)
        exits.say(f"Type your awards for these {len(rows)} dives into the coach_score column.")
    elif venue:
        _fit(videos, sheet, venue, load_judge)


def _fit(videos: list[Path], sheet: Path | None, name: str, load_judge: options.LoadJudge) -> None:
    marks = options.read_marks(sheet, videos) if sheet else {}

    from divescore.output.calibration import calibration_tables
    from divescore.output.table import render
    from divescore.venue.calibrate import calibrate as fit
    from divescore.venue.store import load_venue, save_venue, venue_path

    judge, path = load_judge(None), venue_path(name)
    old = load_venue(name, judge.analyser.model_id) if path.exists() or not sheet else None
    with Watch(list(marks) or videos) as watch:
        result = fit(judge.analyser, judge.scorer, videos, marks, old, watch.reading)
    save_venue(path, result.venue)
    for reason in result.unused:
        exits.say(f"Not used: {reason}")
    screen = Destination(format="table")
    screen.write([render(screen.console(), *calibration_tables(result.check))])
    if result.corrected:
        exits.say(f"Your new marks for {result.corrected} dives have replaced the old ones.")
    if result.corrected and not result.check.helps:
        exits.say("Any other new marks make it no better, so they are kept but not used.")
    elif not result.check.helps:
        exits.say(
            "These marks make it no better, so the scores stay as they were. The marks are kept."
        )
    exits.say(f"Saved {path}. Use it with: divescore score FOLDER --venue {name}")
