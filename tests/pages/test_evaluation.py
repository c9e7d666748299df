"""The page of the real `divescore evaluate`."""

from dataclasses import replace

import pytest

from divescore.network.weights import write_stored
from divescore.pages.evaluation import LEAST_MISS
from divescore.venue import open_venue
from divescore.venue.dives import Said
from divescore.venue.identity import video_id

SHEET = "file,dive,score\na #1 &amp; 100%,,0.5\nb,5152B,9.5\nc,,10\nd,103B,6\n"


@pytest.fixture(scope="module")
def evaluate(divescore, judge, practice, tmp_path_factory):
    """Evaluates with the shipped weights, as if they had been trained on these videos."""

    def run(trained_on):
        folder = tmp_path_factory.mktemp("evaluation")
        facts = {name: fact for name, fact in judge.weights.facts.items() if name != "trained_on"}
        if trained_on is not None:
            facts["trained_on"] = [video_id(practice[0] / name) for name in trained_on]
        write_stored(folder / "model", "model", replace(judge.weights, facts=facts))
        (folder / "marks.csv").write_text(SHEET)
        options = ("--sheet", folder / "marks.csv", "--model", folder / "model")
        return folder, divescore("evaluate", practice[0], *options, "--report", folder)

    return run


@pytest.fixture(scope="module")
def evaluated(evaluate):
    return evaluate(["c.mp4"])


@pytest.mark.parametrize("screen", ["laptop", "phone"])
def test_it_starts_in_plain_words_and_plots_every_dive(visit, evaluated, practice, screen):
    (folder, result), rows = evaluated, practice[1]
    page = visit(folder, screen)
    error = next(row["value"] for row in result.rows if row["figure"] == "award_mean_error")
    summary = page.locator(".plain").inner_text()
    assert "found 3 of the sheet's 4 dives" in summary and f"by {float(error):.2f}" in summary
    assert "right for 0 of 2 dives, wrong for 1 and blank for 1" in summary
    points = page.locator("circle").evaluate_all(
        "dots => dots.map(dot => [dot.cx.baseVal.value / 10, -dot.cy.baseVal.value / 10])"
    )
    expected = [
        [mark, float(row["score"])] for mark, row in zip((0.5, 9.5, 10), rows, strict=False)
    ]
    assert sorted(points) == expected
    misses = [
        abs(float(given) - float(score))
        for given, score in (
            each.locator(".score b").all_inner_texts() for each in page.locator("article").all()
        )
    ]
    gaps = sorted((abs(mark - score) for mark, score in expected), reverse=True)
    assert misses == [gap for gap in gaps if gap > LEAST_MISS]
    assert "Orange" in page.locator(".legend").inner_text()
    assert all(page.locator(".figures td:first-child .quiet").all_inner_texts())
    page.locator(".cover").first.click()
    page.wait_for_function("document.querySelector('video').currentTime > 0")


def test_it_lists_wrong_numbers_and_gives_an_unreadable_files_reason(visit, evaluated, practice):
    page, rows = visit(evaluated[0]), practice[1]
    assert page.locator("#misnamed td").all_inner_texts()[1:] == ["5152B", rows[1]["dive"]]
    assert page.locator("#unscored").inner_text() == f"Line 5, d.mp4: {rows[3]['note']}"


def test_it_says_when_the_model_was_trained_on_the_clips(visit, evaluated):
    folder, result = evaluated
    for said in (visit(folder).locator(".notice").inner_text(), result.stderr):
        assert "trained on 1 of these 4 videos" in said


@pytest.mark.parametrize(("trained_on", "unknown"), [([], False), (None, True)])
def test_a_model_may_not_have_seen_them_or_may_not_know(evaluate, trained_on, unknown):
    folder, result = evaluate(trained_on)
    html = (folder / "index.html").read_text("utf-8")
    assert ("does not record" in html) == unknown
    assert "of these 4 videos" not in html + result.stderr


def test_a_venues_marks_are_warned_of_and_not_shown_to_the_judge(divescore, practice, tmp_path):
    (folder, rows), said = practice, {"b.mp4": Said(score=5), "c.mp4": Said(not_a_dive=True)}
    with open_venue(tmp_path / "venue", write=True).writing() as tables:
        for name, row in zip(said, rows[1:3], strict=True):
            identity = video_id(folder / name)
            tables.put_video(identity, folder / name, None)
            tables.say(tables.add_dive(identity, float(row["entry_s"])), said[name])
    (tmp_path / "marks.csv").write_text("file,score\nb,5\nc,7\n")
    options = ("--sheet", tmp_path / "marks.csv", "--venue", tmp_path / "venue")
    result = divescore("evaluate", folder, *options)
    assert "venue has marks for 1 of these 2 videos" in result.stderr
    assert {row["figure"]: row["value"] for row in result.rows}["dives_not_found"] == "0"
