import shutil

import pytest
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=60_000)


@pytest.fixture
def tab(browser):
    """A script's error, or a request to anywhere else, fails the test."""
    contexts, errors = [], []

    def open_tab(run, screen=LAPTOP):
        contexts.append(browser.new_context(**screen))
        page, ours = contexts[-1].new_page(), (run.address, "blob:", "data:")
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda sent: sent.url.startswith(ours) or errors.append(sent.url))
        page.goto(run.address)
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert not errors


def playing(page, number):
    expect(page.locator("#where")).to_contain_text(f"Dive {number} ·")
    expect(page.locator("video")).to_have_js_property("readyState", 4)
    expect(page.locator("video")).to_have_js_property("paused", False)


def answer(page, keys):
    page.keyboard.type(keys)
    expect(page.locator("dialog[open]")).to_have_count(0)


def test_a_practice_is_named_and_marked_by_keyboard(review, tab, six_dives):
    run = review(six_dives, "--order", "Diver A,Diver B,Diver G")
    run.read()
    page, other = tab(run), tab(run)
    expect(page.locator("#where")).to_contain_text("Dive")
    page.select_option("#order", "filmed")
    playing(page, 1)
    expect(page.locator("#verdict")).to_be_hidden()
    page.keyboard.type("7\n")
    playing(page, 2)
    expect(page.locator("#ours")).to_contain_text(".")
    page.keyboard.type("g3.\n")  # a correction, and a half
    playing(page, 3)
    expect(page.locator("#divers .turn")).to_contain_text("Diver A")
    page.keyboard.type("d999\n")
    expect(page.locator("dialog[open] .error")).to_contain_text("not a dive number")
    page.keyboard.press("Escape")
    answer(page, "d203b\n")
    answer(page, "h3\n")
    answer(page, f"c{MARKUP}\n")
    expect(page.locator("#where")).to_contain_text(MARKUP)
    page.keyboard.type("4.5\n")
    playing(page, 4)
    page.keyboard.type("10\n")
    playing(page, 5)
    page.reload()
    playing(page, 5)
    page.keyboard.type("u")
    playing(page, 4)
    page.keyboard.press("ArrowDown")
    playing(page, 5)
    answer(page, f"n{MARKUP}\n")
    page.keyboard.type("fx")
    playing(page, 4)
    expect(other.locator("#count")).to_have_text("4 of 5 marked")
    expect(other.locator("#divers")).to_contain_text(MARKUP)
    assert other.locator("main img").count() == 0

    dives = run.stored()
    assert [dive.row.coach_score for dive in dives] == [7, 3.5, 4.5, None, 0]
    assert [dive.diver for dive in dives] == ["Diver A", "Diver G", "Diver A", "Diver B", MARKUP]
    assert (dives[2].row.dive, dives[2].row.height_m, dives[2].said.comment) == ("203B", 3, MARKUP)
    run.process.kill()
    expect(page.locator("#trouble")).to_contain_text("has stopped")


def test_by_touch_it_comes_to_say_how_close_it_is(review, tab, six_dives):
    run = review(six_dives)
    run.read()
    page = tab(run, PHONE)
    expect(page.locator("#closeness")).to_contain_text("Mark 5 dives")
    expect(page.locator("#actions [data-do=skip]")).to_be_in_viewport(ratio=1)
    for count in range(1, 7):
        page.get_by_role("button", name="3½", exact=True).first.dblclick()
        expect(page.locator("#count")).to_contain_text(f"{count} of 6" if count < 6 else "All 6")
    expect(page.locator("#closeness")).to_contain_text("after 6 marks")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.get_by_role("button", name="Missed dive").tap()
    page.get_by_label("Time of the entry").fill("0:00.2")
    expect(page.locator("#still")).to_have_js_property("naturalWidth", 480)
    page.get_by_role("button", name="Add", exact=True).tap()
    playing(page, 1)
    expect(page.locator("#count")).to_have_text("6 of 7 marked")
    page.get_by_role("button", name="Undo").tap()
    page.get_by_role("button", name="Finish").tap()
    assert run.process.wait(60) == 0
    assert [(dive.said.score, dive.fitted) for dive in run.stored()] == [(3.5, True)] * 6


def test_watching_loops_the_newest_dive_once_its_video_is_whole(review, tab, examples, tmp_path):
    (folder := tmp_path / "camera").mkdir()
    page = tab(review(folder, "--watch"))
    expect(page.locator("#curtain")).to_contain_text("Waiting for a video")
    shutil.copy(examples / "simulated-2.mp4", folder / "z.mp4")
    playing(page, 1)
    content = (examples / "simulated-3.mp4").read_bytes()
    (folder / "a.mp4").write_bytes(content[:50_000])
    expect(page.locator("#activity")).to_contain_text("Waiting for the rest of a.mp4")
    (folder / "a.mp4").write_bytes(content)
    playing(page, 2)
    expect(page.locator("#where")).to_contain_text("a.mp4")
