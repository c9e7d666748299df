"""Each dive's card, whose pictures are drawn and stored on a few threads."""

from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from divescore.analyse.pool import usable_cores
from divescore.pages.folder import Folder
from divescore.pages.illustrate import Illustration, illustrate
from divescore.rows import Row
from divescore.scoring.announce import Judged
from divescore.scoring.comment.coach import Loss, losses
from divescore.video import UnreadableVideo

MOST_THREADS = 4  # each holds a decoder and an encoder, which for 4K come to some 300 MB


@dataclass(frozen=True)
class Tile:
    """A still, with what is drawn over it in hundredths of its side."""

    name: str
    src: str
    after_takeoff_s: float  # where it is in the loop
    joints: list[list[float]]
    upright: bool


@dataclass(frozen=True)
class Card:
    """Pictures are addresses within the report."""

    row: Row
    losses: Sequence[Loss] = ()
    loop: Mapping[str, object] | None = None  # for the player
    cover: str = ""
    tiles: Sequence[Tile] = ()
    fault: str = ""  # why it has no pictures, if it should have


class Cards:
    """Pictures go to the folder as they are drawn, and `add` waits while every thread is busy, so
    memory does not grow with them."""

    def __init__(self, folder: Folder, jobs: int | None = None) -> None:
        self._folder, self._threads = folder, min(jobs or usable_cores(), MOST_THREADS)
        self._pool = ThreadPoolExecutor(self._threads, "pictures")
        self._cards: list[Future[Card]] = []
        self._busy: set[Future[Card]] = set()

    def add(self, judged: Judged) -> None:
        """Raises DivescoreError once an earlier dive's pictures could not be stored."""
        if len(self._busy) == self._threads:
            done, self._busy = wait(self._busy, return_when=FIRST_COMPLETED)
            for card in done:
                card.result()
        self._cards.append(self._pool.submit(self._card, judged))
        self._busy.add(self._cards[-1])

    def finished(self) -> list[Card]:
        """In the order in which they were added."""
        return [card.result() for card in self._cards]

    def _card(self, judged: Judged) -> Card:
        row, analysis = judged.row, judged.analysis
        lost = losses(judged.assessment, row.score or 0) if judged.assessment else ()
        if analysis is None:
            return Card(row, lost)
        try:
            drawn = illustrate(judged.video, analysis, row)
        except UnreadableVideo as error:
            return Card(row, lost, fault=f"the video could not be read again: {error}")
        except Exception:  # a fault of ours costs one dive's pictures, and not the page
            return Card(row, lost, fault="they could not be drawn")
        store = self._folder.store
        loop = {"src": store(drawn.loop.mp4, ".mp4"), **drawn.loop.timing()}
        return Card(row, lost, loop, store(drawn.cover_jpeg, ".jpg"), self._tiles(drawn))

    def _tiles(self, drawn: Illustration) -> list[Tile]:
        return [
            Tile(
                still.moment.name,
                self._folder.store(still.jpeg, ".jpg"),
                round(drawn.loop.within(still.moment.time_s) - drawn.loop.takeoff_s, 4),
                (100 * still.joints).round(1).tolist(),
                still.moment.upright,
            )
            for still in drawn.stills
        ]
