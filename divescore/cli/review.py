"""divescore review"""

import _thread
import os
import signal
import time
import webbrowser
from contextlib import suppress
from pathlib import Path
from threading import Thread

import click

from divescore.cli import exits, options
from divescore.errors import DivescoreError
from divescore.rows import Row
lazy from divescore.pages.review import changes, server
lazy from divescore.pages.review.intake import Intake
lazy from divescore.pages.review.learner import Learner
lazy from divescore.pages.review.practice import Practice
lazy from divescore.venue import open_venue
lazy from divescore.venue.fit import Learned
lazy from divescore.venue.refit import settle


@click.command()
@options.paths
@options.venue
@click.option("--order", metavar="NAME,NAME...", help="The divers, in the order that they go.")
@click.option("--watch", is_flag=True, help="Take in videos as they land, and loop the newest.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, a free one."
)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@options.judge
def review(
    paths: tuple[Path, ...],
    venue: str | None,
    order: str | None,
    watch: bool,
    port: int,
    no_browser: bool,
    load_judge: options.LoadJudge,
) -> None:
    """Watch and mark a practice in the browser, and have the venue learn from it.

    Each mark is saved as it is made. End with the page's Finish button, or with Ctrl-C.
    """
    if not venue:
        raise click.UsageError("give --venue NAME, to keep the marks in")
    if watch and (absent := [path for path in paths if not os.path.lexists(path)]):
        raise DivescoreError(f"no such file or folder: {absent[0]}")
    videos = [] if watch else options.find_videos(paths)

    names = list(filter(None, map(changes.name, (order or "").split(","))))
    listener, judge = server.listen(port), load_judge(None)
    practice = Practice(open_venue(venue, write=True), judge.scorer, judge.analyser.model_id, names)
    intake, learner = Intake(practice, judge.analyser), Learner(practice, judge.scorer)
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, signal.default_int_handler)
    learner.start()
    title = Path(venue).stem if Path(venue).suffix else Path(venue).name
    page = server.serving(listener, practice, intake, title, watch, _thread.interrupt_main)
    with suppress(KeyboardInterrupt), page as address:
        click.echo(address)
        exits.say("Mark the dives at that address. End with its Finish button, or with Ctrl-C.")
        if not no_browser:
            Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        intake.watch(paths) if watch else intake.read(videos)
        while True:
            time.sleep(0.2)
    exits.say("Your marks are saved. Fitting the venue to them...")
    learner.stop()
    _tell(practice, settle(judge.scorer, practice.venue, practice.model_id, practice.dives), venue)


def _tell(practice: Practice, learned: Learned, name: str) -> None:
    dives = [dive.known.said for dive in practice.filmed() if not dive.known.said.not_a_dive]
    exits.say(f"You have marked {sum(said.marked for said in dives)} of {len(dives)} dives.")
    if (check := learned.check) and len(learned.in_use) == len(learned.scored):
        exits.say(
            f"On dives that it was not told about, it is {check.error(check.after):.2f} from your "
            f"award on average, against {check.error(check.shipped):.2f} without your marks."
        )
    exits.say(f"Saved {practice.venue.path}. Use it with: divescore score FOLDER --venue {name}")
    exits.report_unreadable(
        [Row(each.path.as_posix(), note=each.note) for each in practice.recordings if each.note]
    )
