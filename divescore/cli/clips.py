"""divescore clips"""

from collections import Counter
from contextlib import closing
from itertools import groupby
from pathlib import Path

import click

from divescore.cli import exits, options
from divescore.cli.watch import Watch
from divescore.errors import DivescoreError
from divescore.output import Destination
from divescore.output.clip_tags import clip_tag
from divescore.output.table import printable
from divescore.rows import Row
from divescore.rules import Dive
from divescore.sheet import warn_unplaced
from divescore.video import UnreadableVideo
lazy from divescore.output.clips import ClipFolder, Outcome


@click.command()
@options.paths
@click.option(
    "-o", "--output", type=options.FILE, metavar="DIR", required=True, help="The folder for them."
)
@options.venue
@options.sheet(required=False)
@options.diver
@options.height
@options.dive
@options.judge
def clips(
    paths: tuple[Path, ...],
    output: Path,
    venue: str | None,
    sheet: Path | None,
    diver: str | None,
    height_m: float | None,
    dive: Dive | None,
    load_judge: options.LoadJudge,
) -> None:
    """Cut each dive out, into a folder for its diver.

    The names come from --venue or --sheet. Cutting again adds only the dives that are missing.
    """
    if diver and not (venue or sheet):
        raise DivescoreError("--diver needs the divers' names: give --venue or --sheet")
    options.check_announced(dive, height_m)
    videos = [video for video in options.find_videos(paths) if not clip_tag(video)]
    if not videos:
        raise DivescoreError("these videos are all clips that divescore has cut already")
    marks = options.read_marks(sheet, videos) if sheet else None
    folder, listing = ClipFolder(output), Destination(format="table")
    judge = load_judge(venue)
    rows: list[Row] = []
    made: list[Path] = []
    done = Counter[Outcome]()
    with (
        Watch(videos) as watch,
        closing(judge.examine(videos, dive, height_m, marks, watch.reading)) as examined,
    ):
        for _, group in groupby(examined, lambda judged: judged.video):
            dives = list(group)
            rows += watch.rows(judged.row for judged in dives)
            try:
                for clip in folder.add(dives, diver):
                    done[clip.outcome] += 1
                    made.append(clip.path)
            except UnreadableVideo as error:
                watch.unreadable.append(Row(rows[-1].file, note=str(error)))
    listing.write(f"{printable(path.as_posix())}\n" for path in made)
    if sheet and marks:
        warn_unplaced(sheet, marks, rows)
    if done:
        counts = ", ".join(f"{done[outcome]} {outcome}" for outcome in Outcome if done[outcome])
        exits.say(f"Clips in {output}: {counts}.")
    elif diver and not watch.unreadable:
        raise options.no_such_diver(diver, (row.diver for row in rows), "these videos")
    else:
        exits.say("No dive was found, so there are no clips.")
    exits.report_unreadable(watch.unreadable)
