"""Venues of older formats, and venues whose marks were made with another model."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from divescore import Judge
from divescore.venue import location, migrate, open_venue, refit
from divescore.venue.analyses import pack, stored_analyses, unpack
from divescore.venue.calibrate import calibrate

FORMATS = ["format-1.safetensors", "format-2.safetensors"]
SCORES = [5.5, 3, 3.5, 4.5, 2]


def scores(venue, *videos):
    return np.array([row.score for row in Judge.load(venue=venue).score(videos)])


def age(venue, change=lambda arrays: arrays):
    """As if another model had made the venue."""
    with venue.writing() as tables:
        tables.db.execute("UPDATE models SET id = 'older'")
        tables.db.execute("UPDATE dives SET model_id = 'older'")
        for dive_id, packed in tables.db.execute("SELECT * FROM analyses").fetchall():
            changed = pack(change(unpack(packed)))
            tables.db.execute("UPDATE analyses SET arrays = ? WHERE id = ?", (changed, dive_id))


@pytest.mark.parametrize("name", FORMATS)
def test_a_released_venue_opens_whole_and_its_file_is_kept(name, released, judge, tmp_path):
    path = Path(shutil.copy(released / name, tmp_path))
    venue = open_venue(path)
    dives = venue.dives()
    assert [dive.said.score for dive in dives] == SCORES
    assert [dive.said.dive for dive in dives] == ["103B", "103B", "203C", "", "403C"]
    assert [dive.diver[-1] for dive in dives] == list("ABCAB")
    assert [dive.said.day for dive in dives] == ["2027-01-13"] * 4 + ["Wednesday"]
    assert all(dive.fitted and dive.row.dive and dive.row.height_m == 1 for dive in dives)
    with venue.reading() as tables:
        analyses = stored_analyses(tables, dives, judge.analyser.model_id).values()
    flights_s = [each.evidence.measurements.flight_s for each in analyses]
    assert flights_s == pytest.approx([1.2] * 5, abs=0.15)
    assert {file.name for file in tmp_path.iterdir()} == {name, f"{name}.old"}
    assert (tmp_path / f"{name}.old").read_bytes() == (released / name).read_bytes()


@pytest.mark.parametrize("name", FORMATS)
def test_a_released_venue_scores_as_a_new_one_would(name, released, venue, video, tmp_path):
    old = Path(shutil.copy(released / name, tmp_path))
    renamed = video.rename(video.with_name("tuesday.mp4"))
    assert scores(old, renamed) == pytest.approx(scores(venue.path, renamed), abs=0.11)
    assert [row.coach_score for row in Judge.load(venue=old).score(renamed)] == [*SCORES, None]


@pytest.mark.parametrize("name", FORMATS)
def test_without_its_videos_a_released_venue_is_still_strict(name, released, examples, tmp_path):
    other = examples / "simulated-2.mp4"
    assert scores(shutil.copy(released / name, tmp_path), other) < scores(None, other) - 1


def test_a_named_venue_is_migrated_beside_its_old_file(released, tmp_path, monkeypatch):
    monkeypatch.setattr(location, "_folder", lambda: tmp_path)
    old = Path(shutil.copy(released / FORMATS[1], tmp_path / "brown.safetensors"))
    with ThreadPoolExecutor() as threads:
        opened = list(threads.map(open_venue, ["Brown", old, "brown"]))
    assert {(each.path.name, len(each.dives())) for each in opened} == {("brown.sqlite", 5)}
    assert old.read_bytes() == (released / FORMATS[1]).read_bytes()


def test_an_old_venue_that_cannot_be_replaced_is_still_read(released, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(migrate, "replacing", refuse)  # permissions do not bind every user
    path = Path(shutil.copy(released / FORMATS[1], tmp_path))
    assert [dive.said.score for dive in open_venue(path).dives()] == SCORES
    assert list(tmp_path.iterdir()) == [path]


def test_after_an_upgrade_marks_are_refitted_from_their_videos(venue, video, examples):
    other = examples / "simulated-2.mp4"
    before = scores(venue.path, other)
    age(venue, lambda arrays: {name: a for name, a in arrays.items() if "evidence" not in name})
    stored = venue.path.read_bytes()
    assert scores(venue.path, other) == pytest.approx(before, abs=0.11)
    assert venue.path.read_bytes() == stored


def test_calibrate_stores_the_new_models_evidence(venue, judge):
    age(venue)
    calibrate(judge.analyser, judge.scorer, venue.path)
    assert [dive.model_id for dive in venue.dives()] == [judge.analyser.model_id] * 6


def test_evidence_that_no_longer_fits_is_passed_over(venue, video, examples, judge):
    video.unlink()
    age(venue, lambda arrays: arrays | {"evidence.scene": np.zeros(7)})
    other = examples / "simulated-2.mp4"
    assert scores(venue.path, other) == scores(None, other)
    result = calibrate(judge.analyser, judge.scorer, venue.path)
    assert result.unused == ("5 earlier marks are kept but not used: their videos are not here",)
    assert [dive.said.score for dive in venue.dives()] == [*SCORES, None]


def test_a_fit_is_made_once(venue, video, monkeypatch):
    def fitted_again(*_, **__):
        raise AssertionError

    with monkeypatch.context() as patch:  # calibrate stored it
        patch.setattr(refit, "learn", fitted_again)
        before = scores(venue.path, video)
    age(venue)
    refitted = scores(venue.path, video)
    monkeypatch.setattr(refit, "learn", fitted_again)  # the cache has it
    assert list(scores(venue.path, video)) == list(refitted)
    assert refitted == pytest.approx(before, abs=0.11)
