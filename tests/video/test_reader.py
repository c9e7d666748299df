import os
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from divescore.video import UnreadableVideo, Video
from divescore.video.writer import write_video

SPEED_PX_S = 60


def sweep(rate=30, seconds=1.0):
    """A white bar that crosses a blue picture with one red corner, so its place tells the time."""
    pictures = np.full((round(rate * seconds), 96, 256, 3), (40, 110, 170), np.uint8)
    pictures[:, :24, :24] = (200, 40, 40)
    for index, picture in enumerate(pictures):
        left = round(SPEED_PX_S * index / rate)
        picture[48:, left : left + 16] = 235
    return list(pictures)


def shown_s(frame):
    return (frame.pixels[72, :, 0] > 140).argmax() / SPEED_PX_S


def read(path):
    with Video(path) as video:
        return list(video.frames()), video.damage


def assert_alike(pixels, expected, levels=4):
    assert pixels.shape == expected.shape
    assert pixels.dtype == np.uint8
    assert np.abs(pixels - expected.astype(float)).mean() < levels


@pytest.mark.parametrize(
    ("name", "codec"),
    [
        ("a.mp4", "libx264"),
        ("b-frames.avi", "libx264"),
        ("raw.h264", "libx264"),
        ("a.ts", "libx264"),
        ("a.flv", "libx264"),
        ("a.webm", "libvpx"),
        ("a.avi", "mjpeg"),
        ("a.wmv", "wmv2"),
        ("a.mpg", "mpeg2video"),
    ],
)
def test_every_frame_comes_at_its_own_time(encode, name, codec):
    frames, damage = read(encode(name, sweep(), codec=codec))
    assert damage is None
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(30) / 30, abs=0.002)
    assert [shown_s(frame) for frame in frames] == pytest.approx(np.arange(30) / 30, abs=0.02)


def test_a_late_start_and_a_varying_rate_keep_the_players_times(encode):
    kept = [*range(10), *range(10, 30, 3)]
    pictures = [sweep()[index] for index in kept]
    frames, _ = read(encode("a.mkv", pictures, stamps=[9000 + index for index in kept]))
    assert [frame.time_s for frame in frames] == pytest.approx(np.divide(kept, 30), abs=0.002)


def test_a_high_rate_is_thinned_to_thirty_a_second(encode):
    frames, _ = read(encode("a.mp4", sweep(120), rate=120))
    assert len(frames) == 30
    assert all(abs(shown_s(frame) - frame.time_s) < 0.02 for frame in frames)


def test_repeated_frames_are_dropped(encode):
    frames, _ = read(encode("a.mp4", list(np.repeat(sweep(10), 3, axis=0))))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(10) / 10)


def test_time_moves_on_through_a_frozen_picture(encode):
    frames, _ = read(encode("a.mp4", sweep()[:1] * 90))
    assert len(frames) < 8
    assert frames[-1].time_s > 2.4


@pytest.mark.parametrize("turns", [0, 1, 2, 3])
@pytest.mark.parametrize("mirrored", [False, True])
def test_the_display_matrix_is_obeyed(encode, turns, mirrored):
    upright = sweep()[0]
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, -turns)
    path = encode("a.mov", [stored], prepare=lambda s: s.set_display_rotation(90 * turns, mirrored))
    assert_alike(read(path)[0][0].pixels, upright)


def test_squeezed_pixels_are_widened(encode):
    def squeeze(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    frames, _ = read(encode("a.mp4", [sweep()[0][:, ::2]], prepare=squeeze))
    assert_alike(frames[0].pixels, sweep()[0])


def test_a_large_picture_is_scaled_down(encode):
    frames, _ = read(encode("a.mp4", [np.full((1280, 720, 3), 99, np.uint8)]))
    assert frames[0].pixels.shape == (640, 360, 3)


def test_black_bars_cost_no_resolution(encode):
    boxed = [np.pad(picture, ((0, 0), (384, 384), (0, 0))) for picture in sweep()[:3]]
    frames, _ = read(encode("a.mp4", [np.zeros_like(boxed[0]), *boxed]))
    assert frames[-1].pixels.shape[:2] == pytest.approx((96, 256), abs=4)


def test_bars_that_light_up_are_no_longer_cropped(encode):
    boxed = np.pad(sweep()[0], ((32, 32), (0, 0), (0, 0)))
    frames, _ = read(encode("a.mp4", [boxed, np.full_like(boxed, 120)]))
    assert [len(frame.pixels) for frame in frames] == [96, 160]


def test_interlaced_video_shows_one_moment(encode):
    def interlace(stream):
        stream.codec_context.options = {"flags": "+ildct+ilme", "crf": "10"}

    woven = sweep()[0]
    woven[1::2] = sweep()[20][1::2]
    frames, _ = read(encode("a.ts", [woven] * 3, prepare=interlace))
    assert_alike(frames[0].pixels, sweep()[0])
    assert frames[0].pixels[60:, 40:56, 0].max() < 100


@pytest.mark.parametrize(("transfer", "grey_signal"), [(18, 0.467), (16, 0.428)], ids=["hlg", "pq"])
def test_hdr_grey_looks_as_it_would_in_sdr(encode, transfer, grey_signal):
    """The signals are those of 43 nits, which is level 134 when white is 203 nits."""

    def tag(stream):
        stream.codec_context.pix_fmt = "yuv420p10le"
        stream.codec_context.color_trc, stream.codec_context.color_primaries = transfer, 9

    picture = np.full((64, 64, 3), grey_signal * 65535, np.uint16)
    frames, _ = read(encode("a.mov", [picture], prepare=tag))
    assert_alike(frames[0].pixels, np.full((64, 64, 3), 134))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi"])
def test_a_file_cut_short_keeps_its_start_and_says_so(encode, name):
    noise = np.random.default_rng(0).integers(0, 20, (90, 96, 256, 1), np.uint8)
    path = encode(name, list(sweep(seconds=3) + noise), movflags="faststart")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames, damage = read(path)
    assert 1 < frames[-1].time_s < 2
    assert f"cut short at {frames[-1].time_s:.1f} s" in damage


def test_a_cut_between_packets_is_noticed_beside_a_timecode(encode):
    def timecode(stream):
        stream.metadata["timecode"] = "10:00:00:00"

    path = encode("a.mov", sweep(seconds=3), prepare=timecode, movflags="faststart")
    assert read(path)[1] is None
    with av.open(path) as container:
        assert container.streams.data
        end = [packet.pos for packet in container.demux(video=0)][45]
    path.write_bytes(path.read_bytes()[:end])
    assert "cut short at 1.5 s of 3.0 s" in read(path)[1]


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_packets_lost_from_a_broadcast_stream_are_reported(encode, codec):
    noise = np.random.default_rng(0).integers(0, 20, (60, 96, 256, 1), np.uint8)
    path = encode("a.ts", list(sweep(seconds=2) + noise), codec=codec)
    data = path.read_bytes()
    middle = len(data) // 188 // 3 * 188
    path.write_bytes(data[:middle] + data[middle + 3 * 188 :])
    assert "damaged at 0." in read(path)[1]


@pytest.mark.parametrize("scales", [(1, 2), (2, 1)])
def test_a_change_of_size_alone_does_not_show(encode, scales):
    halves = sweep()[:15], sweep()[15:]
    first, second = (
        encode(f"{scale}.ts", [picture.repeat(scale, 0).repeat(scale, 1) for picture in half])
        for scale, half in zip(scales, halves, strict=True)
    )
    first.write_bytes(first.read_bytes() + second.read_bytes())
    frames, damage = read(first)
    assert (len(frames), damage) == (30, None)
    assert_alike(frames[-1].pixels, sweep()[-1].repeat(scales[0], 0).repeat(scales[0], 1))


@pytest.mark.parametrize(
    ("size", "matrix"), [((720, 1280), "ITU709"), ((1280, 720), "ITU709"), ((480, 854), "ITU601")]
)
def test_untagged_colours_are_those_that_players_show(encode, size, matrix):
    picture = np.full((*size, 3), (30, 190, 90), np.uint8)
    planes = av.VideoFrame.from_ndarray(picture).reformat(format="yuv420p", dst_colorspace=matrix)
    path = encode("a.mp4", [av.VideoFrame.from_ndarray(planes.to_ndarray(), "yuv420p")])
    assert read(path)[0][0].pixels[9, 9].tolist() == pytest.approx([30, 190, 90], abs=3)


def test_a_large_picture_that_we_write_keeps_its_colours(tmp_path):
    write_video(tmp_path / "a.mp4", [np.full((720, 1280, 3), (30, 190, 90), np.uint8)])
    shown = read(tmp_path / "a.mp4")[0][0].pixels
    assert shown[9, 9].tolist() == pytest.approx([30, 190, 90], abs=3)


def test_reading_goes_on_past_damage(encode):
    noise = np.random.default_rng(0).integers(0, 20, (90, 96, 256, 1), np.uint8)
    path = encode("a.mp4", list(sweep(seconds=3) + noise))
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 20_000] = bytes(20_000)
    path.write_bytes(data)
    frames, damage = read(path)
    assert "damaged at 1." in damage
    assert shown_s(frames[-1]) == pytest.approx(89 / 30, abs=0.02)
    assert frames[-1].time_s == pytest.approx(89 / 30)


def test_a_stretch_lost_from_a_webm_is_reported_and_a_pause_is_not(encode):
    def keyed_each_second(stream):
        stream.codec_context.gop_size = 30

    noise = np.random.default_rng(0).integers(0, 20, (90, 96, 256, 1), np.uint8)
    pictures, stamps = list(sweep(seconds=3) + noise), [*range(70), *range(130, 150)]
    path = encode("a.webm", pictures, codec="libvpx", stamps=stamps, prepare=keyed_each_second)
    assert read(path)[1] is None
    with av.open(path) as container:
        start = [packet.pos for packet in container.demux()][35] - 8
    data = bytearray(path.read_bytes())
    data[start : start + 100] = bytes(100)
    path.write_bytes(data)
    frames, damage = read(path)
    assert ("damaged at 1." in damage, round(frames[-1].time_s)) == (True, 5)


@pytest.mark.parametrize(
    ("content", "reason"), [(None, "does not exist"), ("", "empty"), ("Hello", "not a video")]
)
def test_what_is_not_a_video_gets_a_reason(tmp_path, content, reason):
    if content is not None:
        (tmp_path / "a.mp4").write_text(content)
    with pytest.raises(UnreadableVideo, match=reason):
        Video(tmp_path / "a.mp4")


def test_sound_alone_is_refused(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("aac", rate=8000, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.float32), "fltp", "mono")
        sound.sample_rate = 8000
        container.mux(stream.encode(sound) + stream.encode())
    with pytest.raises(UnreadableVideo, match="sound only"):
        Video(tmp_path / "a.mp4")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_rather_than_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.mp4")
    with pytest.raises(UnreadableVideo, match="not an ordinary file"):
        Video(tmp_path / "a.mp4")


def test_a_picture_beyond_8k_is_refused_on_opening(encode):
    path = encode("a.avi", [np.zeros((16, 8208, 3), np.uint8)], codec="mjpeg")
    with pytest.raises(UnreadableVideo, match="8208x16"):
        Video(path)


@pytest.mark.parametrize(
    ("name", "playlist"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_opens_no_other_file(encode, name, playlist):
    path = encode("other.ts", sweep()).with_name(name)
    path.write_text(playlist)
    with pytest.raises(UnreadableVideo, match="not a video"):
        Video(path)


def test_a_colon_in_a_relative_name_is_not_a_protocol(encode, monkeypatch):
    monkeypatch.chdir(encode("dive:1 Zoë.mp4", sweep()).parent)
    assert len(read(Path("dive:1 Zoë.mp4"))[0]) == 30


def test_a_title_that_is_not_utf8_does_no_harm(encode):
    path = encode("a.mkv", sweep(), prepare=lambda stream: stream.metadata.update(title="Zo?"))
    path.write_bytes(path.read_bytes().replace(b"Zo?", "Zoë".encode("latin-1")))
    assert len(read(path)[0]) == 30
