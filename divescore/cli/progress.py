"""divescore progress"""

from pathlib import Path

import click

from divescore.cli import exits, options
from divescore.errors import DivescoreError
from divescore.names import name_key
from divescore.output import Destination
from divescore.rules import Dive
lazy from divescore.output.season import SeasonWriter
lazy from divescore.pages.folder import Folder
lazy from divescore.pages.progress import progress_page
lazy from divescore.venue import open_venue
lazy from divescore.venue.season import histories, season_rows


@click.command()
@options.venue
@options.diver
@options.only_dive
@options.output
@options.format
@click.option(
    "--report",
    type=options.FILE,
    metavar="DIR",
    help="Also write a page of charts, in this folder.",
)
def progress(
    venue: str | None,
    diver: str | None,
    dive: Dive | None,
    output: Path | None,
    format: str | None,
    report: Path | None,
) -> None:
    """Give the season from a venue, without its videos.

    There is one row for each day, diver, dive and height. A coach's award counts in place of the
    model's. With --diver, the page of --report is one file that can be sent to them.
    """
    if not venue:
        raise click.UsageError("give --venue, or set DIVESCORE_VENUE")
    writer = SeasonWriter(Destination(output, format))
    folder = Folder(report) if report else None
    found = everyone = histories(open_venue(venue).dives())
    if not found:
        raise DivescoreError(f"{venue} holds no dives yet: add some with divescore review")
    if diver is not None:
        found = [each for each in found if name_key(each.diver) == name_key(diver)]
        if not found:
            raise options.no_such_diver(diver, (each.diver for each in everyone), venue)
    if dive:
        numbers = ", ".join(sorted({each.dive for each in found if each.dive})) or "none"
        found = [each for each in found if each.dive == dive.number]
        if not found:
            by = f" by {diver}" if diver else ""
            raise DivescoreError(f"{venue} has no {dive.number}{by}: the numbers are {numbers}")
    if folder:
        folder.publish(progress_page(found, Path(venue).stem, with_lists=not dive))
    writer.write(season_rows(found))
    if folder:
        exits.say(f"Wrote {folder.page}")
