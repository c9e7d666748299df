"""divescore evaluate"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

import click

from divescore.cli import exits, options
from divescore.cli.watch import Watch
from divescore.errors import DivescoreError
from divescore.output import Destination
from divescore.rules import Dive
from divescore.sheet import warn_unplaced
lazy from divescore.output.figures import FigureWriter
lazy from divescore.pages.evaluation import EvaluationReport
lazy from divescore.scoring.evaluate import evaluate as compare
lazy from divescore.scoring.evaluate import is_checkable, pair_rows
lazy from divescore.venue import Venue
lazy from divescore.venue.identity import aliases, video_id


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
    options.check_announced(dive, height_m)
    marks = options.read_marks(sheet, options.find_videos(paths))
    videos = [video for video in marks if any(map(is_checkable, marks[video]))]
    if not videos:
        raise DivescoreError(f"{sheet} gives no score, dive or height for any of these videos")
    writer = FigureWriter(Destination(output, format))
    page = EvaluationReport(report) if report else None
    judge = load_judge(venue)
    with Watch(videos) as watch:
        examined = judge.examine(videos, dive, height_m, None, watch.reading, blind=True)
        with closing(examined):
            rows = (page.add(judged) if page else judged.row for judged in examined)
            scored = list(watch.rows(rows))
    warn_unplaced(sheet, {video: marks[video] for video in videos}, scored)
    pairs = pair_rows(marks, scored)
    evaluation = compare(pairs)
    writer.write(evaluation)
    trained_on = judge.weights.facts.get("trained_on")
    warnings = list(_seen_before(videos, trained_on or (), judge.venue))
    for warning in warnings:
        exits.say(warning)
    if page:
        page.write(marks, pairs, evaluation, warnings, trained_on is not None)
        exits.say(f"Wrote {page.folder.page}")
    exits.report_unreadable(watch.unreadable)


def _seen_before(
    videos: Sequence[Path], trained_on: Iterable[str], venue: Venue | None
) -> Iterator[str]:
    """A warning for the model, and one for the venue, if it has learned from these very videos."""
    identities = [aliases(each) for each in map(video_id, videos) if each]
    taught = {dive.video_id for dive in venue.dives() if dive.said.teaches} if venue else set()
    learners = {"The model was trained on": set(trained_on), "The venue has marks for": taught}
    for words, known in learners.items():
        if seen := sum(not known.isdisjoint(names) for names in identities):
            yield (
                f"{words} {seen} of these {len(videos)} videos, "
                "so the figures flatter it: expect less on other footage."
            )
