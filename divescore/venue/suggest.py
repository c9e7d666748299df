"""Which dives are most worth a coach's time."""

from collections.abc import Sequence
from pathlib import Path

from divescore.analyse.analyser import Analyser, Progress
from divescore.errors import DivescoreError
from divescore.scoring.announce import Judged
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.award.learned import most_telling
from divescore.scoring.scorer import Scorer
from divescore.venue.fit import evenly
from divescore.venue.recall import recall_all
from divescore.venue.refit import marked_opinions
from divescore.venue.store import Venue

# Even samples of the marked dives and of the others bound the time.
MOST_MARKED, MOST_UNMARKED = 150, 600


def worth_marking(
    marked: Sequence[Assessment], dives: Sequence[Assessment], count: int
) -> list[int]:
    """Places in `dives`, the one whose mark would teach the most first."""
    places = evenly(range(len(dives)), max(MOST_UNMARKED, count))
    if not places:
        return []
    chosen = most_telling(evenly(marked, MOST_MARKED), [dives[at] for at in places], count)
    return [places[index] for index in chosen]


def suggest(
    analyser: Analyser,
    scorer: Scorer,
    venue: Venue | None,
    videos: Sequence[Path],
    count: int,
    progress: Progress | None = None,
) -> list[Judged]:
    """The unmarked dives whose marks would teach the most, in the videos' order. `scorer`
    is the venue's."""
    unmarked = [
        (each, each.assessment)
        for video in recall_all(analyser, venue, videos, progress)
        for each in scorer.judge_video(video, video.marks(()))
        if each.assessment and each.row.coach_score is None
    ]
    if not unmarked:
        raise DivescoreError("these videos hold no dive that can be scored and is not marked yet")
    marked = marked_opinions(scorer, venue, analyser.model_id) if venue else []
    chosen = worth_marking(marked, [seen for _, seen in unmarked], count)
    return [unmarked[place][0] for place in sorted(chosen)]
