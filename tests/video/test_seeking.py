import gc

import numpy as np
import pytest

from divescore.video import Video
from divescore.video.decoder import Decoder
from divescore.video.packets import Packets

FORMS = [
    ("a.mp4", "libx264", 30),
    ("a.mp4", "libx264", 60),
    ("a.mov", "libx265", 30),
    ("a.mkv", "libx264", 50),
    ("b-frames.avi", "libx264", 30),
    ("a.avi", "mjpeg", 30),
    ("a.ts", "libx264", 30),
    ("a.flv", "libx264", 30),
    ("a.mpg", "mpeg2video", 25),
    ("a.wmv", "wmv2", 30),
    ("raw.h264", "libx264", 30),
]


def drifting(count, height=48, width=64):
    texture = np.random.default_rng(0).integers(30, 230, (height // 8, count + width, 3), np.uint8)
    texture = texture.repeat(8, axis=0).repeat(8, axis=1)
    return [texture[:, 3 * index :][:, :width] for index in range(count)]


def assert_same(frames, expected):
    assert [frame.time_s for frame in frames] == [frame.time_s for frame in expected]
    assert all(np.array_equal(a.pixels, b.pixels) for a, b in zip(frames, expected, strict=True))


@pytest.fixture
def decoded(monkeypatch):
    """The packets that have reached a decoder."""
    packets, decode = [], Decoder._decode
    monkeypatch.setattr(Decoder, "_decode", lambda self, p: packets.append(p) or decode(self, p))
    return packets


@pytest.mark.parametrize(("name", "codec", "rate"), FORMS)
def test_a_stretch_is_that_of_a_whole_read_and_costs_less(encode, decoded, name, codec, rate):
    def key_often(stream):
        stream.codec_context.gop_size = 20

    with Video(encode(name, drifting(7 * rate), rate, codec, prepare=key_often)) as video:
        whole = list(video.frames())
        for from_s in (0.5, 3.32, 4.0, 4.61, 5.33, 6.8):
            decoded.clear()
            expected = [frame for frame in whole if from_s <= frame.time_s <= from_s + 0.5]
            assert_same(list(video.frames(from_s, from_s + 0.5)), expected)
            assert name == "raw.h264" or len(decoded) < 2.5 * rate
            assert_same(list(video.frames_at([f.time_s for f in expected[::3]])), expected[::3])
        assert list(video.frames(8, 9)) == []
        assert video.damage is None


@pytest.mark.parametrize(("second_starts", "pid"), [(0, 256), (120, 256), (9000, 256), (0, 4113)])
def test_joined_broadcast_streams_are_one_whole_video(encode, second_starts, pid):
    first = encode("a.ts", drifting(120))
    stamps = range(second_starts, second_starts + 60)
    second = encode("b.ts", drifting(60), stamps=stamps, mpegts_start_pid=str(pid))
    first.write_bytes(first.read_bytes() + second.read_bytes())
    with Video(first) as video:
        whole = list(video.frames())
        assert_same(list(video.frames(whole[150].time_s)), whole[150:])
        assert video.damage is None
    times_s = [frame.time_s for frame in whole]
    if pid == 256:
        assert times_s == pytest.approx(np.arange(180) / 30, abs=0.002)
    else:  # the reader holds back the first recording's last frame
        assert (len(times_s), times_s[-1]) == (179, pytest.approx(179 / 30, abs=0.04))


@pytest.mark.parametrize(
    "options",
    [
        {"x264-params": "b-adapt=0:bframes=3:keyint=30:open-gop=1"},
        {"x264-params": "b-adapt=0:bframes=7:b-pyramid=none:keyint=30"},
        {"x264-params": "bframes=0:keyint=30"},
    ],
    ids=["as a phone", "as an editor", "nothing to skip"],
)
def test_rough_frames_keep_their_times_and_leave_no_long_gap(encode, options):
    def prepare(stream):
        stream.codec_context.options = options

    with Video(encode("a.mp4", drifting(180), prepare=prepare)) as video:
        whole = {frame.time_s: frame.pixels for frame in video.frames()}
        rough = list(video.rough_frames(3.9, 6, 640))
        assert video.damage is None
    gaps_s = np.diff([3.9, *(frame.time_s for frame in rough), 6])
    assert gaps_s.max() < 0.11 and len(rough) <= 32
    assert all(np.abs(f.pixels - whole[f.time_s].astype(float)).mean() < 4 for f in rough)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_late_stretch_is_reached_without_reading_what_comes_before(encode, monkeypatch, name):
    with Video(encode(name, drifting(300))) as video:
        assert video.seekable
        expected = [frame for frame in video.frames() if frame.time_s >= 9]
        seen, restarts = [], Packets._restarts
        monkeypatch.setattr(Packets, "_restarts", lambda *all: seen.append(1) or restarts(*all))
        assert_same(list(video.frames(9)), expected)
    assert len(seen) < 90


def test_a_video_with_one_keyframe_cannot_be_sought(encode):
    def key_once(stream):
        stream.codec_context.options = {"x264-params": "keyint=infinite:scenecut=0"}

    with Video(encode("a.mp4", drifting(120), prepare=key_once)) as video:
        assert not video.seekable
        assert_same(list(video.frames(3.5)), list(video.frames())[105:])


def test_a_finished_read_frees_its_decoder_at_once(encode):
    """Each holds tens of megabytes of a phone's frames, too few objects to stir the collector."""
    with Video(encode("a.mp4", drifting(150))) as video:
        gc.collect()
        list(video.frames(4, 4.2))
        assert not any(type(each) is Decoder for each in gc.get_objects())


def test_full_frames_are_the_same_picture_larger_and_all_there(encode):
    pictures = [np.pad(p, ((24, 24), (0, 0), (0, 0))) for p in drifting(230, 96, 960)]
    with Video(encode("a.mp4", pictures, 60)) as video:
        small = next(video.frames(3.5))
        full = list(video.full_frames(3.5, 3.71, 4000))
        (smaller,) = video.full_frames(3.5, 3.51, 800)
    assert [frame.time_s for frame in full] == pytest.approx(np.arange(210, 223) / 60)
    shapes = [frame.pixels.shape[:2] for frame in (small, smaller, full[0])]
    assert shapes == [(64, 640), (80, 800), (96, 960)]
    assert np.abs(full[0].pixels - pictures[210][24:-24].astype(float)).mean() < 8
