import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest

from divescore import DivescoreError, Judge
from divescore.sheet import Mark
from divescore.train.simulate.video import film_dive
from divescore.venue.calibrate import adapted, calibrate, suggest
from divescore.venue.store import load_venue, save_venue, venue_path
from divescore.video import list_videos

STRICTER = 1.5


@pytest.fixture(scope="module")
def practice(tmp_path_factory, stage):
    folder = tmp_path_factory.mktemp("practice")
    for seed, angle in enumerate((0, 25, -20, 10, -35, 15, -8)):
        film_dive(folder / f"dive{seed}.mp4", *stage("103B", seed=seed, entry_deg=angle))
    return folder


@pytest.fixture(scope="module")
def shipped(judge, practice):
    return judge.score(practice)


def parts(judge):
    return judge.analyser, judge.scorer


def marks_of(rows, videos, shifts):
    return {
        video: (Mark(line, video.name, score=row.score + shift),)
        for line, (row, video, shift) in enumerate(zip(rows, videos, shifts, strict=False), 2)
    }


@pytest.fixture(scope="module")
def venue(practice, shipped):
    videos = list_videos([practice])
    return calibrate(*parts(Judge.load()), videos, marks_of(shipped, videos, [-STRICTER] * 5)).venue


def test_score_mark_calibrate_and_score_again(divescore, practice, tmp_path):
    sheet, venue = tmp_path / "marks.csv", tmp_path / "brown.safetensors"
    divescore("score", practice, "-o", sheet)
    with sheet.open(encoding="utf-8-sig") as file:
        before = list(csv.DictReader(file))
    for row in before[:6]:
        row["coach_score"] = round(2 * (float(row["score"]) - STRICTER)) / 2
    with sheet.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, before[0], delimiter=";")
        writer.writeheader()
        writer.writerows(before)

    fitted = divescore("calibrate", practice, "--sheet", sheet, "--venue", venue)
    assert fitted.returncode == 0
    assert "6 marks, each dive left out in turn" in fitted.stdout
    assert "always the coach's median" in fitted.stdout
    unmarked = divescore("score", practice, "--venue", venue).rows[6]
    assert unmarked["status"] == "ok"
    assert float(unmarked["score"]) == pytest.approx(float(before[6]["score"]) - STRICTER, abs=0.4)
    suggested = divescore("calibrate", practice, "--suggest", 3, "--venue", venue).rows
    assert [row["file"] for row in suggested] == [unmarked["file"]]


def test_a_renamed_copy_marked_again_counts_once(practice, shipped, venue, tmp_path):
    copy = shutil.copy(practice / "dive0.mp4", tmp_path / "renamed.mp4")
    again = calibrate(*parts(Judge.load()), [copy], marks_of(shipped, [copy], [-1]), venue)
    assert (len(again.venue.marks), again.corrected) == (5, 1)
    assert again.venue.marks[0].score == shipped[0].score - 1


def test_marks_that_do_not_help_are_kept_but_move_nothing(practice, shipped):
    judge, videos = Judge.load(), list_videos([practice])
    result = calibrate(*parts(judge), videos, marks_of(shipped, videos, [0, 0, 0.5, 0, 0, -0.5]))
    assert not result.check.helps
    assert len(result.venue.marks) == 6
    judge.scorer = adapted(judge.scorer, result.venue)
    assert judge.score(videos[0])[0].score == shipped[0].score


def test_a_venue_from_another_model_says_how_to_refit_and_can_be(practice, venue, tmp_path):
    path, judge = tmp_path / "old.safetensors", Judge.load()
    save_venue(path, replace(venue, model_id="an older model"))
    with pytest.raises(DivescoreError, match="divescore calibrate FOLDER --venue"):
        Judge.load(venue=path)
    refitted = calibrate(
        *parts(judge), list_videos([practice]), {}, load_venue(path, judge.analyser.model_id)
    ).venue
    assert refitted.marks == venue.marks
    assert all(refitted.evidence)


def test_a_venue_comes_back_whole_from_its_file(venue, tmp_path):
    save_venue(tmp_path / "v.safetensors", venue)
    loaded = load_venue(tmp_path / "v.safetensors", venue.model_id)
    assert loaded.marks == venue.marks
    np.testing.assert_allclose(
        loaded.evidence[2].appearance, venue.evidence[2].appearance, 1e-3, 1e-4
    )


def test_too_few_marks_are_said_plainly(judge, practice, shipped):
    videos = list_videos([practice])
    with pytest.raises(DivescoreError, match="only 3 dives have a usable score"):
        calibrate(*parts(judge), videos, marks_of(shipped, videos, [0] * 3))


def test_suggestions_are_distinct_dives(judge, practice):
    assert len({row.file for row in suggest(*parts(judge), None, list_videos([practice]), 3)}) == 3


def test_a_name_is_kept_in_the_data_folder_and_a_path_where_it_is():
    assert venue_path("Brown").parts[-2:] == ("venues", "brown.safetensors")
    assert venue_path("pools/brown.safetensors").as_posix() == "pools/brown.safetensors"
