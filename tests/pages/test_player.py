"""The player, on loops whose frames show their own numbers."""

import base64
import json

import numpy as np
import pytest

from divescore.analyse.analysis import Analysis
from divescore.pages.media import make_loop
from divescore.pages.templates import asset

SHOWN = """async () => {
  const videos = player.videos;
  while (videos.some((video) => video.seeking || video.readyState < 2))
    await new Promise(requestAnimationFrame);
  return Promise.all(videos.map(async (video) => {
    const pen = Object.assign(document.createElement("canvas"), {width: 160}).getContext("2d");
    pen.drawImage(video, 0, 0);
    const bit = (place) => (pen.getImageData(8 + 16 * place, 48, 1, 1).data[0] > 128) << place;
    return [...Array(10).keys()].reduce((sum, place) => sum + bit(place), 0);
  }));
}"""


@pytest.fixture(scope="module")
def folder(counting_video, tmp_path_factory):
    folder, loops = tmp_path_factory.mktemp("player"), []
    for fps, takeoff_s, entry_s in ((30, 1.0, 2.0), (60, 0.5, 1.7)):
        video = counting_video(folder / f"{fps}.mp4", fps, 2.4)
        loop = make_loop(video, Analysis(takeoff_s, entry_s, np.zeros(2), 50, 1))
        src = f"data:video/mp4;base64,{base64.b64encode(loop.mp4).decode()}"
        loops.append({"src": src, **loop.timing()})
    (folder / "index.html").write_text(
        f"""<!doctype html><meta charset=utf-8><meta name=viewport content="width=device-width">
        <style>{asset("player.css")}</style><div style="height: 80vh"></div><input>
        <script>{asset("player.js")}
        const loops = {json.dumps(loops)}, player = new Player(document.querySelector("div"));
        player.load(loops[0]);
        addEventListener("keydown", (event) => player.handleKey(event));</script>""",
        encoding="utf-8",
    )
    return folder


def test_keys_jump_to_the_entry_and_step_by_single_frames(visit, folder):
    page = visit(folder, "laptop")
    presses = {"e": 60, "ArrowLeft": 59, "t": 30, "ArrowRight": 31}
    for key, frame in presses.items():
        page.keyboard.press(key)
        assert page.evaluate(SHOWN) == [frame]
    page.locator("body > input").press_sequentially("e t")
    assert (page.locator("body > input").input_value(), page.evaluate(SHOWN)) == ("e t", [31])


def test_buttons_do_the_same_by_touch(visit, folder):
    page = visit(folder, "phone")
    for label, frame in (("Jump to the entry", 60), ("One frame on", 61), ("One frame back", 60)):
        page.get_by_label(label).tap()
        assert page.evaluate(SHOWN) == [frame]
    page.get_by_label("Slow motion").tap()
    page.wait_for_function("!player.videos[0].paused && player.videos[0].playbackRate === 0.5")
    page.locator(".player-stage").tap()
    assert page.evaluate("player.videos[0].paused")


def test_dragging_across_the_picture_steps_through_it(visit, folder):
    page = visit(folder, "laptop")
    page.keyboard.press("t")
    page.mouse.move(300, 200)
    page.mouse.down()
    page.mouse.move(355, 200, steps=3)
    page.mouse.up()
    assert page.evaluate(SHOWN) == [35]


def test_it_starts_again_at_the_end(visit, folder):
    page = visit(folder, "laptop")
    page.keyboard.press("e")
    page.keyboard.press(" ")
    page.wait_for_function("!player.videos[0].paused && player.videos[0].currentTime < 1.9")


def test_two_loops_keep_in_step_from_the_takeoff_or_from_the_entry(visit, folder):
    page = visit(folder, "laptop")
    page.evaluate("player.load(...loops)")
    page.wait_for_function("player.position > 0.3")
    first_s, second_s = page.evaluate("player.videos.map((video) => video.currentTime)")
    assert first_s - 1.0 == pytest.approx(second_s - 0.5, abs=0.15)
    page.keyboard.press("e")
    assert page.evaluate(SHOWN) == [60, 90]
    page.evaluate("player.align('entry_s')")
    page.keyboard.press("e")
    assert page.evaluate(SHOWN) == [60, 102]
