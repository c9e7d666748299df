import math
from itertools import pairwise

import av
import numpy as np
import pytest

from divescore import Judge
from divescore.analyse import analyser, pieces
from divescore.video import Video


def write(path, pictures, rate=30):
    with av.open(str(path), "w", options={"movflags": "faststart"}) as container:
        stream = container.add_stream("libx264", rate, {"preset": "superfast", "g": str(rate)})
        stream.codec_context.height, stream.codec_context.width = pictures[0].shape[:2]
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture)))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="module")
def recording(examples, tmp_path_factory):
    """A dive between two waits."""
    with Video(examples / "simulated-1.mp4") as video:
        pictures = [frame.pixels for frame in video.full_frames(0, math.inf, 640)]
    waited = pictures[:1] * 90 + pictures + pictures[-1:] * 90
    return write(tmp_path_factory.mktemp("pieces") / "a.mp4", waited)


@pytest.fixture(scope="module")
def uncached():
    with Judge.load(device="cpu", jobs=2, cache=False) as judge:
        yield judge


@pytest.fixture(scope="module")
def whole(uncached, recording):
    (row,) = uncached.score(recording)
    return row


def split_at(monkeypatch, *times_s):
    monkeypatch.setattr(analyser, "pieces_of", lambda _: list(pairwise([0, *times_s, math.inf])))


@pytest.mark.parametrize("after_entry_s", [-2.5, -1.3, -0.1, 0.4])
def test_a_split_anywhere_in_a_dive_gives_it_once(
    uncached, recording, whole, monkeypatch, after_entry_s
):
    split_at(monkeypatch, whole.entry_s + after_entry_s)
    read_s = []
    (row,) = uncached.score_videos(recording, progress=lambda _, at_s, __: read_s.append(at_s))
    assert (row.dive, row.status) == (whole.dive, whole.status)
    assert row.entry_s == pytest.approx(whole.entry_s, abs=0.04)
    assert row.score == pytest.approx(whole.score, abs=0.31)
    assert whole.entry_s + 2 < max(read_s) < whole.entry_s + 5


def test_a_split_file_gives_the_same_rows_to_any_number_of_workers(
    uncached, recording, monkeypatch
):
    split_at(monkeypatch, 3, 6)
    with Judge.load(device="cpu", jobs=1, cache=False) as lone:
        assert lone.score(recording) == uncached.score(recording)


def test_a_split_file_that_is_cut_short_says_where(uncached, recording, tmp_path, monkeypatch):
    with av.open(recording) as container:
        end = [packet.pos for packet in container.demux(video=0)][75]
    (tmp_path / "cut.mp4").write_bytes(recording.read_bytes()[:end])
    expected = uncached.score(tmp_path / "cut.mp4")
    split_at(monkeypatch, 1, 6, 9)
    assert uncached.score(tmp_path / "cut.mp4") == expected
    assert "cut short at 2." in expected[0].note


@pytest.mark.parametrize(("length_s", "count"), [(119, 1), (120, 2), (500, 8)])
def test_pieces_are_a_minute_or_two_and_leave_nothing_out(tmp_path, monkeypatch, length_s, count):
    monkeypatch.setattr(pieces, "CLIP_BYTES", 0)
    video = write(tmp_path / "a.mp4", [np.zeros((16, 16, 3), np.uint8)] * length_s, rate=1)
    starts_s, ends_s = zip(*pieces.pieces_of(video), strict=True)
    assert (len(starts_s), [*starts_s, math.inf]) == (count, [0, *ends_s])
    assert all(60 <= step_s <= 120 for step_s in np.diff([*starts_s, length_s]))
