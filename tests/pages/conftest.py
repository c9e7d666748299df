import shutil

import av
import numpy as np
import pytest
from playwright.sync_api import sync_playwright

SCREENS = {
    "laptop": {"viewport": {"width": 1366, "height": 768}},
    "phone": {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True},
}


@pytest.fixture(scope="module")
def browser():
    program = next(filter(None, map(shutil.which, ("chromium", "google-chrome"))), None)
    if not program:
        pytest.skip("needs the chromium or google-chrome command")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture
def visit(browser):
    """Opens a folder's page with no network, and keeps the addresses that it asks for in `asked`.
    A page that is wider than the screen, or whose script fails, fails the test."""
    contexts, asked, errors = [], [], []

    def open_page(folder, screen="phone"):
        contexts.append(browser.new_context(**SCREENS[screen], offline=True))
        page = contexts[-1].new_page()
        page.asked = asked
        page.on("request", lambda request: asked.append(request.url))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((folder / "index.html").as_uri())
        width = SCREENS[screen]["viewport"]["width"]
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not errors
    assert all(url.startswith(("file:", "data:")) for url in asked)


@pytest.fixture(scope="session")
def counting_video():
    """Writes a video in which frame `n` shows `n` in binary, as ten upright stripes."""

    def write(path, fps, seconds, without=()):
        with av.open(path, "w") as container:
            stream = container.add_stream("libx264", fps, {"preset": "ultrafast"})
            stream.codec_context.width, stream.codec_context.height = 160, 96
            for index in range(round(fps * seconds)):
                bits = 60 + 140 * (index >> np.arange(10) & 1).repeat(16)
                pixels = np.broadcast_to(bits[:, None], (96, 160, 3)).astype(np.uint8)
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
                frame.pts = index
                container.mux([] if index in without else stream.encode(frame))
            container.mux(stream.encode())
        return path

    return write


@pytest.fixture(scope="session")
def practice(divescore, examples, tmp_path_factory):
    """A folder of three dives and a broken file, with a sheet and a report; and its rows."""
    folder = tmp_path_factory.mktemp("practice")
    for name, example in (("a #1 &amp; 100%", 2), ("b", 2), ("c", 1)):
        shutil.copy(examples / f"simulated-{example}.mp4", folder / f"{name}.mp4")
    (folder / "d.mp4").write_text("not a video")
    markup = "<img src=x onerror=alert(1)></script> & Zoë"
    sheet = f"file,diver,score\na #1 &amp; 100%,{markup},1\nb,{markup},5\nc,Diver B,8\n"
    (folder / "marks.csv").write_text(sheet, encoding="utf-8")
    result = divescore("score", folder, "--sheet", folder / "marks.csv", "--report", folder / "out")
    return folder, result.rows


@pytest.fixture(scope="session")
def dive(judge, examples):
    (dive,) = judge.examine([examples / "simulated-1.mp4"])
    return dive
