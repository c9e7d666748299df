"""A venue: the dives that a coach has marked, kept in one file so that any model can refit them."""

import re
from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, fields, replace
from pathlib import Path

import numpy as np
from platformdirs import user_data_path

from divescore.analyse.analysis import Evidence
from divescore.analyse.deduplicate import SAME_DIVE_S
from divescore.analyse.measurements import Measurements
from divescore.errors import DivescoreError
from divescore.network.weights import SHIPPED, Stored, read_stored, write_stored
from divescore.rules import Dive, parse_dive
from divescore.scoring.recognise import table_odds


@dataclass(frozen=True)
class Marked:
    """What a coach said of one dive."""

    file: str
    video_id: str  # from the video's content, so that a renamed copy is the same video
    entry_s: float
    score: float | None
    dive: Dive | None = None
    height_m: float | None = None
    diver: str = ""
    day: str = ""
    fitted: bool = False  # its score moves awards only once that has been shown to help

    def is_at(self, video_id: str, entry_s: float) -> bool:
        return video_id == self.video_id and abs(entry_s - self.entry_s) < SAME_DIVE_S


@dataclass(frozen=True)
class Venue:
    """`evidence[i]` is what the model `model_id` saw of `marks[i]`, if anything."""

    model_id: str
    marks: tuple[Marked, ...] = ()
    evidence: tuple[Evidence | None, ...] = ()

    def seen(self) -> list[tuple[Marked, Evidence]]:
        return [(mark, seen) for mark, seen in zip(self.marks, self.evidence, strict=True) if seen]

    def odds(self) -> np.ndarray:
        """A factor for the chance of each entry of `TABLE`."""
        return table_odds(
            frozenset(m.height_m for m in self.marks), frozenset(m.dive for m in self.marks)
        )


def venue_path(venue: str | Path) -> Path:
    """A plain name lives in the user's data folder; anything else is a path."""
    if isinstance(venue, str) and re.fullmatch(r"\w[\w '-]*", venue):
        return user_data_path("divescore", False) / "venues" / f"{venue.casefold()}{SHIPPED.suffix}"
    return Path(venue)


def save_venue(path: Path, venue: Venue) -> None:
    seen = [evidence for _, evidence in venue.seen()]
    arrays = {
        "table": np.log(np.array([each.table for each in seen]) + 1e-30).astype(np.float16),
        "measurements": np.array([astuple(each.measurements) for each in seen], np.float32),
        "line_deg": np.array([each.line_deg for each in seen], np.float32),
        "appearance": np.array([each.appearance for each in seen], np.float16),
        "scene": np.array([each.scene for each in seen], np.float16),
    }
    marks = [
        asdict(mark) | {"dive": mark.dive and mark.dive.number, "seen": evidence is not None}
        for mark, evidence in zip(venue.marks, venue.evidence, strict=True)
    ]
    facts = {"model": venue.model_id, "marks": marks}
    write_stored(path, "venue", Stored(arrays, facts))


def load_venue(name: str | Path, model_id: str) -> Venue:
    """Under another model than it was fitted to, the venue has its marks and no evidence."""
    path = venue_path(name)
    if not path.exists():
        known = sorted(each.stem for each in path.parent.glob(f"*{SHIPPED.suffix}"))
        others = f" (there is {', '.join(known)})" if known else ""
        raise DivescoreError(f"there is no venue {name}{others}: make it with divescore calibrate")
    stored = read_stored(path, "venue")
    fits = stored.facts["model"] == model_id
    columns = (stored.arrays[part.name].astype(float) for part in fields(Evidence)[:-1])
    rows = zip(*columns, strict=True) if fits else iter(())
    marks, evidence = [], []
    for facts in stored.facts["marks"]:
        row = next(rows) if facts.pop("seen") and fits else None
        evidence.append(Evidence(np.exp(row[0]), Measurements(*row[1]), *row[2:]) if row else None)
        marks.append(Marked(**facts | {"dive": facts["dive"] and parse_dive(facts["dive"])}))
    return Venue(stored.facts["model"], tuple(marks), tuple(evidence))


def load_fitted(name: str | Path, model_id: str) -> Venue:
    venue = load_venue(name, model_id)
    if venue.model_id != model_id:
        raise DivescoreError(
            f"venue {name} was fitted to another model. Its marks are safe: refit them "
            f"with divescore calibrate FOLDER --venue {name}, on the marked videos"
        )
    return venue


def with_marks(venue: Venue, added: Sequence[tuple[Marked, Evidence]], model_id: str) -> Venue:
    """The venue with more dives. A dive marked again takes its new mark, and counts once."""
    marks, evidence = list(venue.marks), list(venue.evidence)
    for mark, seen in added:
        same = (index for index, old in enumerate(marks) if old.is_at(mark.video_id, mark.entry_s))
        index = next(same, None)
        if index is None:
            marks.append(mark)
            evidence.append(seen)
        else:
            said = {name: value for name, value in vars(mark).items() if value not in (None, "")}
            del said["fitted"]
            marks[index], evidence[index] = replace(marks[index], **said), seen
    return Venue(model_id, tuple(marks), tuple(evidence))
