"""Learns a venue's dives and its coach's awards from the marks that it holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from divescore.analyse.analysis import Analysis
from divescore.rules import parse_dive
from divescore.scoring.award.assessment import Assessment
from divescore.scoring.award.learned import VenueAward
from divescore.scoring.scorer import Scorer
from divescore.venue.check import Check, Marked, cross_validate
from divescore.venue.dives import KnownDive
from divescore.venue.recognition import Label, VenueRecognition
from divescore.venue.record import assessed

FEWEST_MARKS = 5  # with fewer, leaving some out says nothing of whether calibration helps
MOST_MARKS = 2000  # only the newest are fitted, which takes time as the cube of their number
MOST_CHECKED = 150  # a check is up to twenty fits
ACCEPTED_WEIGHT = 0.5  # of a number that a coach let stand, against one that was typed

Scored = Sequence[tuple[KnownDive, Assessment]]


@dataclass(frozen=True)
class Fit:
    """What a venue adds to the model."""

    recognition: VenueRecognition
    award: VenueAward | None = None

    def adapt(self, scorer: Scorer) -> Scorer:
        return replace(scorer, venue_chances=self.recognition.chances, venue_award=self.award)


@dataclass(frozen=True)
class Learned:
    fit: Fit
    scored: Scored  # the dives whose awards could be used, with the model's own opinion of each
    in_use: frozenset[int]  # those of them that move awards
    check: Check | None


def newest(dives: Sequence[KnownDive]) -> list[KnownDive]:
    """At most `MOST_MARKS` with a score and as many without, in the order that they were seen."""
    latest = sorted(dives, key=lambda dive: -dive.changed_ns)
    scored = [dive for dive in latest if dive.said.score is not None]
    others = [dive for dive in latest if dive.said.score is None]
    return sorted(scored[:MOST_MARKS] + others[:MOST_MARKS], key=lambda dive: dive.id)


def learn(
    scorer: Scorer, dives: Sequence[KnownDive], analyses: Mapping[int, Analysis], check: bool = True
) -> Learned:
    """New marks move awards only if they help. Unless asked to `check`, it is only for that."""
    labels = [_label(dive, analyses.get(dive.id)) for dive in dives]
    fit = Fit(VenueRecognition.fit([each for each in labels if each.dive or each.height_m]))
    scorer = fit.adapt(scorer)
    scored = [
        (dive, seen)
        for dive in dives
        if dive.said.score is not None and (seen := assessed(scorer, dive, analyses.get(dive.id)))
    ]
    used, checked = [each for each in scored if each[0].fitted], None
    if len(scored) >= FEWEST_MARKS and (check or len(used) < len(scored)):
        sample = _sample(scored)
        checked = cross_validate([_marked(dive) for dive, _ in sample], [s for _, s in sample])
        used = scored if checked.helps else used
    if used:
        scores = [_marked(dive).score for dive, _ in used]
        fit = replace(fit, award=VenueAward.fit([seen for _, seen in used], scores))
    return Learned(fit, scored, frozenset(dive.id for dive, _ in used), checked)


def _label(dive: KnownDive, analysis: Analysis | None) -> Label:
    said = dive.said
    number = said.dive or said.accepted_dive
    return Label(
        analysis.evidence if analysis and not analysis.refusal else None,
        parse_dive(number) if number else None,
        said.height_m,
        ACCEPTED_WEIGHT if number and not said.dive else 1,
    )


def _marked(dive: KnownDive) -> Marked:
    day, score = str(dive.day or dive.said.day), dive.said.score or 0
    return Marked(dive.video.name, dive.video_id, dive.entry_s, score, dive.diver, day, dive.fitted)


def _sample(scored: Scored) -> Scored:
    """An even sample, in which the new marks have at least half of the room."""
    old = [each for each in scored if each[0].fitted]
    new = [each for each in scored if not each[0].fitted]
    new = evenly(new, max(MOST_CHECKED // 2, MOST_CHECKED - len(old)))
    return sorted([*new, *evenly(old, MOST_CHECKED - len(new))], key=lambda each: each[0].id)


def evenly[T](items: Sequence[T], most: int) -> list[T]:
    count = min(len(items), most)
    return [items[index * len(items) // count] for index in range(count)]
