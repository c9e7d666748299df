"""Reports from the real command, visit in headless Chromium with no network."""

import shutil
from dataclasses import replace

import pytest

from divescore.pages import Report
from divescore.scoring.announce import Judged

MARKUP = "<img src=x onerror=alert(1)> & Zoë"


@pytest.fixture(scope="module")
def practice(divescore, examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("practice")
    for name, example in (("a #1 &amp; 100%", 2), ("b", 2), ("c", 1)):
        shutil.copy(examples / f"simulated-{example}.mp4", folder / f"{name}.mp4")
    (folder / "d.mp4").write_text("not a video")
    sheet = f"file,diver,score\na #1 &amp; 100%,{MARKUP},1\nb,{MARKUP},5\nc,Other,8\n"
    (folder / "marks.csv").write_text(sheet, encoding="utf-8")
    result = divescore("score", folder, "--sheet", folder / "marks.csv", "--report", folder / "out")
    return folder, result.rows


def test_each_dive_has_its_pictures_its_score_and_what_it_lost(visit, practice):
    folder, rows = practice
    page = visit(folder / "out")
    assert page.locator(".score b").all_inner_texts() == [row["score"] for row in rows[:3]]
    first = page.locator("article").first
    assert "short on entry" in first.locator(".losses").inner_text()
    assert first.locator("figcaption").inner_text() == f"{rows[0]['entry_angle_deg'][1:]}°, short"
    for picture in first.locator("img").all():
        picture.scroll_into_view_if_needed()
        assert picture.evaluate("async img => (await img.decode(), img.naturalHeight)") >= 360
    assert "not a video" in page.locator("article").last.inner_text()
    assert str(folder) not in page.content()


def test_the_clip_plays(visit, practice):
    video = visit(practice[0] / "out").locator("video").first
    assert 2 < video.evaluate("async video => (await video.play(), video.duration)") < 4


def test_names_stay_text_and_repetitions_are_taken_together(visit, practice):
    folder, rows = practice
    page = visit(folder / "out")
    assert page.locator("img[src=x]").count() == 0
    assert "a #1 &amp; 100%.mp4" in page.locator("article").first.inner_text()
    cells = page.locator("details", has_text=MARKUP).locator("td").all_inner_texts()
    assert cells == ["203C 1\xa0m", "2", rows[0]["score"], rows[0]["score"], "short, 2 of 2"]


def test_a_reports_clips_are_not_scored_as_dives(judge, practice):
    assert len(judge.score(practice[0])) == 4


def test_three_hundred_dives_load_no_clip_until_one_is_played(visit, judge, examples, tmp_path):
    (dive,) = judge.examine([examples / "simulated-1.mp4"])
    report = Report(tmp_path)
    for index in range(300):
        row = replace(dive.row, file=f"{'long' * 30}{index}.mp4", diver=f"Diver {index % 40}")
        report.add(Judged(dive.video, row, None, dive.analysis, dive.assessment))
    report.write_practice()
    page = visit(tmp_path)
    assert (page.locator("article").count(), page.locator("details").count()) == (300, 40)
    assert page.evaluate("[...document.querySelectorAll('video')].every(v => !v.readyState)")


def test_an_evaluation_plots_every_dive_and_leads_with_the_worst_miss(
    visit, divescore, practice, tmp_path
):
    folder, rows = practice
    divescore("evaluate", folder, "--sheet", folder / "marks.csv", "--report", tmp_path)
    page = visit(tmp_path)
    points = page.locator("circle").evaluate_all(
        "dots => dots.map(dot => [dot.cx.baseVal.value / 10, -dot.cy.baseVal.value / 10])"
    )
    assert sorted(points) == [
        [mark, float(row["score"])] for mark, row in zip((1, 5, 8), rows, strict=False)
    ]
    assert "a #1" in page.locator("article").first.inner_text()
