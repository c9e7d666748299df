"""Practice reports, opened in headless Chromium with no network."""

import threading
from dataclasses import replace
from functools import cache

import pytest

from divescore import DivescoreError
from divescore.pages import Report, cards

MARKUP = "<img src=x onerror=alert(1)></script> & Zoë"
BOTH = pytest.mark.parametrize("screen", ["laptop", "phone"])
# Each dive's diver, number, score, coach's mark and entry angle.
SESSION = [
    ("Zoë", "103B", 5.0, None, -20),
    ("Émile", "103B", 8.0, None, 0),
    ("ZOE\u0308", "103B", 7.0, None, -2),
    ("zoë", "103B", 7.5, 4.0, -1),
    ("Zoë", "403C", 6.0, None, 0),
    ("", "103B", 3.0, None, 0),
    ("", "103B", 6.5, None, 0),
    ("Émile", "", 6.1, None, 0),
    ("Émile", "", 6.2, None, 0),
]


@pytest.fixture(scope="module")
def report_of(dive):
    """Writes a report of the one dive under many rows. Its pictures are drawn only once."""
    drawn = cache(lambda draw=cards.illustrate: draw(dive.video, dive.analysis, dive.row))

    def write(folder, changes, **options):
        drawn()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(cards, "illustrate", lambda *_: drawn())
            report = Report(folder, **options)
            for change in changes:
                report.add(replace(dive, row=replace(dive.row, **change)))
            report.write_practice()
        return folder

    return write


@pytest.fixture(scope="module")
def session(report_of, tmp_path_factory):
    names = ("diver", "dive", "score", "coach_score", "entry_angle_deg")
    changes = [dict(zip(names, each, strict=True)) for each in SESSION]
    for place, change in enumerate(changes):
        change |= {"file": f"{place}.mp4", "height_m": 1, "recorded": "2027-01-13 16:05:00"}
    changes[3]["coach_comment"] = f"Too flat {MARKUP}"
    return report_of(tmp_path_factory.mktemp("session"), changes, venue="/home/me/Brown.sqlite")


def shown(page):
    places = "cards => cards.map(card => Number(card.dataset.place))"
    return page.locator("article:visible").evaluate_all(places)


def texts(locator):
    return [" ".join(text.split()) for text in locator.all_inner_texts()]


@BOTH
def test_the_command_gives_each_dive_its_pictures_and_its_score(visit, practice, screen):
    folder, rows = practice
    page = visit(folder / "out", screen)
    assert texts(page.locator("article .score:not(.given) b")) == [row["score"] for row in rows[:3]]
    assert texts(page.locator("article .given b")) == ["1", "5", "8"]
    first = page.locator("article").first
    assert first.locator(".losses li").count() and first.locator(".contact").count()
    for picture in first.locator("img").all():
        picture.scroll_into_view_if_needed()
        assert picture.evaluate("async img => (await img.decode(), img.naturalHeight)") >= 360
    assert f"d.mp4: {rows[3]['note']}" in page.locator("#unscored").inner_text()
    assert str(folder) not in page.content()


def test_names_of_divers_and_files_stay_text(visit, practice):
    page = visit(practice[0] / "out")
    page.locator("[data-compare]").first.tap()
    assert page.locator("img[src=x]").count() == 0
    for part in ("article", "#viewer-title"):
        said = page.locator(part).first.text_content()
        assert "a #1 &amp; 100%.mp4" in said and MARKUP in said


def test_a_reports_clips_are_not_scored_as_dives(judge, practice):
    assert len(judge.score(practice[0])) == 4


@BOTH
def test_it_opens_with_the_day_the_venue_and_the_best_and_worst(visit, session, screen):
    page = visit(session, screen)
    assert page.locator("h1").inner_text() == "Wednesday 13 January 2027 at Brown"
    assert texts(page.locator(".highlight h3")) == ["Émile · 103B, 1 m", "103B, 1 m"]
    assert texts(page.locator(".highlight b")) == ["8.0", "3.0"]
    last = page.locator(".highlight").last.bounding_box()
    assert last["y"] + last["height"] < page.viewport_size["height"]
    assert texts(page.locator("#dive-3 blockquote")) == [f"Coach Too flat {MARKUP}"]


def test_only_one_divers_attempts_at_one_dive_are_repetitions(visit, session):
    page = visit(session)
    assert texts(page.locator(".divers summary")) == ["Émile", "Zoë", "Diver not named"]
    lines = [texts(line.locator("td"))[:4] for line in page.locator(".divers tbody tr").all()]
    assert lines == [
        ["103B, 1 m", "1", "8.0", "8.0"],
        ["103B, 1 m", "3", "5.0", "7.0"],  # the coach's 4 counts in place of a 7.5
        ["403C, 1 m", "1", "6.0", "6.0"],
    ]
    assert texts(page.locator(".divers li")) == ["number unsure × 2", "103B, 1 m × 2"]


@BOTH
def test_dives_are_sorted_and_filtered(visit, session, screen):
    page = visit(session, screen)
    choices = [
        ("order", "Best first", [1, 2, 6, 8, 7, 4, 0, 3, 5]),
        ("order", "By diver", [1, 7, 8, 0, 2, 3, 4, 5, 6]),
        ("diver", "Zoë", [0, 2, 3, 4]),
        ("dive", "103B, 1\xa0m", [0, 2, 3]),
        ("order", "Lowest first", [3, 0, 2]),
        ("band", "5 to 6.9", [0]),
    ]
    for menu, label, places in choices:
        page.select_option(f"[name={menu}]", label=label)
        assert shown(page) == places
    page.locator(".divers a", has_text="403C").click()
    assert shown(page) == [4]


@BOTH
def test_the_player_is_large_and_opens_at_a_stills_frame(visit, session, screen):
    page = visit(session, screen)
    page.locator("#dive-0 .cover").click()
    page.wait_for_function("document.querySelector('video').currentTime > 0.1")
    box, window = page.locator("video").bounding_box(), page.viewport_size
    assert box["width"] > 0.7 * window["width"] and box["height"] > 0.45 * window["height"]
    for button in page.locator("#viewer button").all():
        box = button.bounding_box()
        assert min(box["width"], box["height"]) >= 40
        assert box["x"] + box["width"] <= window["width"]
    page.get_by_label("Next dive").click()
    assert "1.mp4" in page.locator("#viewer-title").inner_text()
    page.get_by_role("button", name="Close").click()
    page.locator("#dive-0 .contact a").click()
    page.wait_for_function("document.querySelector('video').readyState > 1")
    video = page.locator("video")
    assert video.evaluate("video => video.paused")
    early_s = video.evaluate("video => dives[0].loop.entry_s - video.currentTime")
    assert abs(early_s) < 1 / 30


@BOTH
def test_a_dive_is_compared_with_its_divers_best_or_with_any_other(visit, session, screen):
    page = visit(session, screen)
    page.locator("#dive-0 [data-compare]").click()
    left, right = (video.bounding_box() for video in page.locator("video").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] <= right["x"]
    assert "2.mp4" in page.locator("#player figcaption").last.inner_text()
    differing = texts(page.locator("#measured tr"))[1:]
    assert differing == ["score 5.0 7.0", "entry angle -20° -2°"]
    assert "flight" in page.locator("#same").inner_text()
    page.select_option("#against", "5")
    page.select_option("#align", "entry_s")
    assert "5.mp4" in page.locator("#player figcaption").last.inner_text()
    assert page.evaluate("viewer.player.at('entry_s')") == 0
    page.keyboard.press("Escape")
    page.locator("#dive-2 [data-compare]").click()  # the best goes against the next best
    assert "0.mp4" in page.locator("#player figcaption").last.inner_text()


def test_three_hundred_dives_load_no_clip_until_one_is_played(visit, report_of, tmp_path):
    changes = ({"file": f"{'long' * 30}{n}.mp4", "diver": f"Diver {n % 40}"} for n in range(300))
    page = visit(report_of(tmp_path, changes))
    assert page.locator("article .cover").count() == 300
    assert texts(page.locator(".divers summary")) == [f"Diver {n}" for n in range(40)]
    assert not any(url.endswith(".mp4") for url in page.asked)
    page.locator(".cover").last.tap()
    page.wait_for_function("document.querySelector('video').currentTime > 0")


def test_a_dive_whose_pictures_fail_loses_only_those(visit, dive, tmp_path):
    report = Report(tmp_path)
    broken = replace(dive.analysis.geometry, to_scene=dive.analysis.geometry.to_scene[:1])
    report.add(replace(dive, video=tmp_path / "gone.mp4"))
    report.add(replace(dive, analysis=replace(dive.analysis, geometry=broken)))
    report.add(replace(dive, analysis=replace(dive.analysis, geometry=None)))
    report.write_practice()
    page = visit(tmp_path)
    articles = page.locator("article").all()
    assert ["No pictures" in each.inner_text() for each in articles] == [True, True, False]
    assert [each.locator("img").count() for each in articles] == [0, 0, 1]
    assert page.locator("article .score").count() == 3


def test_scoring_goes_on_while_pictures_are_drawn_but_never_far_ahead(dive, tmp_path, monkeypatch):
    drawing, added = threading.Event(), []
    monkeypatch.setattr(cards, "illustrate", lambda *_: drawing.wait(30) / 0)
    report = Report(tmp_path, jobs=2)
    scoring = threading.Thread(target=lambda: [added.append(report.add(dive)) for _ in range(9)])
    scoring.start()
    scoring.join(0.3)
    ahead = len(added)
    drawing.set()
    scoring.join()
    assert (ahead, len(added)) == (2, 9)


def test_pictures_that_cannot_be_stored_are_an_error(report_of, tmp_path):
    (tmp_path / "divescore-media").write_text("in the way")
    with pytest.raises(DivescoreError, match="cannot write"):
        report_of(tmp_path, [{}])
