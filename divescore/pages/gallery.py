"""What card.html and viewer.html need to show some dives, and to play and compare them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from divescore.output.table import clock, shared_folder
from divescore.pages import summary
from divescore.pages.cards import Card


class Measure(NamedTuple):
    column: str
    label: str
    unit: str = ""
    noise: float = 0  # two dives that differ by less are called the same; words have none
    shown_in: str = ""  # the part of a card that gives it, if not its list


MEASURES = (
    Measure("coach_score", "coach's mark", "", 0.1, "header"),
    Measure("score", "score", "", 0.3, "header"),
    Measure("takeoff_lean_deg", "take-off lean", "°", 5, "takeoff"),
    Measure("launch_deg", "launch angle", "°", 4),
    Measure("flight_s", "flight", "\xa0s", 0.1),
    Measure("rise_m", "rise", "\xa0m", 0.2),
    Measure("distance_m", "distance out", "\xa0m", 0.2),
    Measure("tightest_deg", "hips in the position", "°", 10, "position"),
    Measure("knees_deg", "knee bend", "°", 10),
    Measure("come_out_s", "come-out", "\xa0s", 0.07),
    Measure("hips_at_entry_deg", "hips at contact", "°", 10, "contact"),
    Measure("entry_angle_deg", "entry angle", "°", 5, "line"),
    Measure("rotation", "entry", shown_in="line"),
    Measure("splash", "splash", shown_in="splash"),
)


def gallery(cards: Sequence[Card], files: Sequence[str]) -> dict[str, object]:
    """`files` are all the videos that the page names."""
    rows = [card.row for card in cards]
    divers, names = summary.divers(rows), _short_names(files)
    diver_of = {place: index for index, diver in enumerate(divers) for place in diver.places}
    dives = []
    for place, (card, row) in enumerate(zip(cards, rows, strict=True)):
        cells, award = row.cells(), summary.award(row)
        name = divers[diver_of[place]].name
        dives.append(
            {
                "diver": diver_of[place],
                "name": name,
                "dive": summary.dive_label(row),
                "where": names[row.file] + (f" at {clock(row.entry_s)}" if row.entry_s else ""),
                "award": award,
                "mark": "" if award is None else cells["coach_score"] or cells["score"],
                "marked": row.coach_score is not None,
                "loop": card.loop,
                "cells": [cells[measure.column] for measure in MEASURES],
            }
        )
    return {
        "cards": cards,
        "dives": dives,
        "divers": divers,
        "measures": MEASURES,
        "short_names": names,
        "shared_notes": summary.shared_notes(rows),
    }


def _short_names(files: Sequence[str]) -> dict[str, str]:
    """A page may be passed around, and the folders above the videos are nobody's business."""
    videos = {file: Path(file).absolute() for file in files}
    folder = shared_folder(list(videos.values()))
    return {file: video.as_posix().removeprefix(folder) for file, video in videos.items()}
