import math
from contextlib import closing
from fractions import Fraction

import av
import numpy as np
import pytest

from divescore.video import Video
from divescore.video.cutting import write_clip
from divescore.video.stretches import Source

RATE, SOUND_RATE, BEEP_S = 25, 48_000, 21.0


def film(path, codec="libx264", sound="aac", seconds=24, rotation=0):
    """Frame `n` shows `n` in ten stripes above a black half, and there is one beep."""
    with av.open(path, "w") as container:
        container.metadata["location"] = "+48.8584+002.2945/"
        options = {"x265-params": "log-level=none:keyint=50"} if "265" in codec else {"g": "50"}
        picture = container.add_stream(codec, RATE, options, width=160, height=64)
        picture.metadata["title"] = "+48.8584"
        if rotation:
            picture.set_display_rotation(rotation)
        track = container.add_stream(sound, SOUND_RATE, layout="mono")
        for index in range(RATE * seconds):
            pixels = np.zeros((64, 160, 3), np.uint8)
            pixels[:32] = (60 + 140 * (index >> np.arange(10) & 1)).repeat(16)[:, None]
            frame = av.VideoFrame.from_ndarray(pixels)
            frame.pts, frame.time_base = index, Fraction(1, RATE)
            wave = np.sin(np.arange(SOUND_RATE // RATE) / 8, dtype="f4") * (index == BEEP_S * RATE)
            samples = av.AudioFrame.from_ndarray(wave[None], "fltp", "mono")
            samples.sample_rate, samples.pts = SOUND_RATE, index * len(wave)
            container.mux([*picture.encode(frame), *track.encode(samples)])
        container.mux([*picture.encode(), *track.encode()])
    return path


def cut(video, *spans, hidden_from_s=-math.inf):
    """The clip of the last span."""
    clip = video.with_name("clip.mp4")
    with closing(Source(video)) as source:
        for span in spans:
            write_clip(source, source.stretch(*span), clip, "", hidden_from_s)
    return clip


def pictures(path, from_s=0, to_s=math.inf):
    with Video(path) as video:
        return [frame.pixels for frame in video.full_frames(from_s, to_s, 640)]


def numbers(path):
    return [int((each[16, 8::16, 1] > 130) @ 2 ** np.arange(10)) for each in pictures(path)]


@pytest.mark.parametrize(
    ("name", "codec", "sound", "tag"),
    [
        ("a.mov", "libx264", "aac", "avc1"),
        ("a.mkv", "libx265", "pcm_s16le", "hvc1"),
        ("a.ts", "libx264", "ac3", "avc1"),
        ("a.avi", "mpeg4", "pcm_s16le", "avc1"),
    ],
)
def test_a_clip_has_every_frame_of_its_stretch_its_sound_and_no_place(
    tmp_path, name, codec, sound, tag
):
    clip = cut(film(tmp_path / name, codec, sound), (1, 2), (19, 21), (20.4, 22))
    shown = numbers(clip)
    assert shown == list(range(510, 510 + len(shown))) and 41 <= len(shown) < 50
    assert b"48.8584" not in clip.read_bytes()
    with av.open(clip) as container:
        picture, track = container.streams
        assert (picture.codec_context.codec_tag, picture.guessed_rate) == (tag, RATE)
        assert (picture.codec_context.width, track.codec_context.name) == (160, "aac")
        loud = (frame for frame in container.decode(track) if abs(frame.to_ndarray()).max() > 0.2)
        assert next(loud).time == pytest.approx(BEEP_S - 20.4, abs=0.04)


def test_recordings_joined_end_to_end_are_cut_on_the_players_clock(tmp_path):
    joined = tmp_path / "joined.ts"
    joined.write_bytes(2 * film(tmp_path / "a.ts", seconds=3).read_bytes())
    assert numbers(cut(joined, (4, 5)))[0] == 25


@pytest.mark.parametrize("hidden_from_s", [-math.inf, 0.5])
def test_a_clip_is_upright_and_hides_no_frame_that_it_may_not(tmp_path, hidden_from_s):
    video = film(tmp_path / "a.mov", seconds=2, rotation=90)
    clip = cut(video, (1, 1.5), hidden_from_s=hidden_from_s)
    first, filmed = pictures(clip)[0], pictures(video, 0.99)[0]
    assert first.shape == (160, 64, 3)
    assert np.abs(first.astype(int) - filmed).mean() < (2 if hidden_from_s > 0 else 0.01)
    with av.open(clip) as container:
        hidden = container.streams.video[0].frames - len(pictures(clip))
    assert hidden == (0 if hidden_from_s > 0 else RATE)
