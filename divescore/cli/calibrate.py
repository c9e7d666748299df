"""divescore calibrate"""

from pathlib import Path

import click

from divescore.cli import exits, options
from divescore.cli.watch import Watch
from divescore.output import Destination
from divescore.output.suggestions import SuggestionWriter
lazy from divescore.output.calibration import calibration_tables
lazy from divescore.output.table import render
lazy from divescore.venue.calibrate import Calibration
lazy from divescore.venue.calibrate import calibrate as fit
lazy from divescore.venue.suggest import suggest


@click.command()
@click.argument("paths", metavar="[PATH...]", nargs=-1, type=options.FILE)
@options.sheet(required=False)
@options.venue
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

    Give --sheet and --venue to add a sheet's marks, and then use divescore score --venue. With
    --venue alone, it is fitted to the marks that it already holds.
    """
    if suggest and sheet:
        raise click.UsageError("give --sheet to fit a venue or --suggest to choose dives, not both")
    if not suggest and (output or not venue):
        raise click.UsageError("give --sheet and --venue, or --suggest and -o")
    if not paths and (suggest or sheet):
        raise click.UsageError("give the videos or their folder as well")
    videos = options.find_videos(paths) if paths else []
    if suggest:
        _suggest(videos, suggest, output, venue, load_judge)
    elif venue:
        marks = options.read_marks(sheet, videos) if sheet else None
        judge = load_judge(None)

        with Watch(list(marks or videos)) as watch:
            result = fit(judge.analyser, judge.scorer, venue, videos, marks, watch.reading)
        _tell(result, venue)


def _suggest(
    videos: list[Path],
    count: int,
    output: Path | None,
    venue: str | None,
    load_judge: options.LoadJudge,
) -> None:
    writer = SuggestionWriter(Destination(output, "csv"), videos)
    judge = load_judge(venue)

    with Watch(videos) as watch:
        scorer = judge.at_venue(judge.scorer, videos, watch.reading)
        chosen = suggest(judge.analyser, scorer, judge.venue, videos, count, watch.reading)
    writer.write(each.row for each in chosen)
    exits.say(f"Type your awards for these {len(chosen)} dives into the coach_score column.")


def _tell(result: Calibration, name: str) -> None:
    learned = result.learned
    for reason in result.unused:
        exits.say(f"Not used: {reason}")
    if learned.check:
        screen = Destination(format="table")
        tables = calibration_tables(learned.check, len(learned.scored))
        screen.write([render(screen.console(), *tables)])
    if result.numbers:
        exits.say(f"It has learned from the numbers of {result.numbers} dives.")
    if result.corrected:
        exits.say(f"Your new marks for {result.corrected} dives have replaced the old ones.")
    if len(learned.in_use) < len(learned.scored):
        if not learned.check:
            exits.say("There are too few awards to move the scores yet. They are kept.")
        elif result.corrected:
            exits.say("Any other new marks make it no better, so they are kept but not used.")
        else:
            exits.say(
                "These marks make it no better, so the scores stay as they were. "
                "The marks are kept."
            )
    exits.say(f"Saved {result.venue.path}. Use it with: divescore score FOLDER --venue {name}")
