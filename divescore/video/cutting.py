"""Writes a stretch of a video as an MP4 that phones play, with none of its source's tags."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
from av.container import OutputContainer
from av.sidedata.sidedata import Type as SideData
from av.video.frame import PictureType
from av.video.reformatter import ColorRange, VideoReformatter

from divescore.video import hdr
from divescore.video.container import MAX_SIDE_PX
from divescore.video.faults import Fault
from divescore.video.files import UnreadableVideo
from divescore.video.picture import Converter, Framing
from divescore.video.stretches import Source, Stretch, Timed

PHONE_FORMATS = {"h264": ("yuv420p", "yuvj420p"), "hevc": ("yuv420p", "yuvj420p", "yuv420p10le")}
PROGRESSIVE = (0, 1)  # field orders: unknown, or none
CAMCORDER_NOTES = b"MDPM"  # AVCHD keeps the place of filming inside its keyframes
BT709 = 1  # as numbered in ITU-T H.273
# The quickest preset, with the two cheap tools that do most to keep its files small.
ENCODING = {"crf": "23", "preset": "ultrafast", "x264-params": "cabac=1:deblock=0,0"}
TICK = Fraction(1, 90_000)
SOUND_RATE = 48_000


def write_clip(
    source: Source, stretch: Stretch, target: Path, comment: str, hidden_from_s: float
) -> None:
    """Copies the packets where it can, which is quick and loses nothing.

    A copy holds, unshown, the frames since the keyframe before its start. If that keyframe is
    earlier than `hidden_from_s`, the clip is encoded. Raises UnreadableVideo if it cannot be.
    """
    copied = _can_copy(source, stretch) and stretch.pictures[0].time_s >= hidden_from_s
    try:
        with av.open(f"file:{target}", "w", "mp4", {"movflags": "faststart"}) as clip:
            clip.metadata["comment"] = comment
            packets = list((_copied if copied else _encoded)(source, stretch, clip))
            if not packets:
                raise UnreadableVideo(Fault.UNDECODED)
            packets += _sound(source, stretch, clip)
            packets.sort(key=lambda packet: (packet.dts or 0) * (packet.time_base or 0))
            clip.mux(packets)
    except av.FFmpegError as error:
        if isinstance(error, OSError):
            raise
        raise UnreadableVideo(Fault.DAMAGED.format(stretch.start_s)) from error


def _can_copy(source: Source, stretch: Stretch) -> bool:
    codec, pictures = source.picture.codec_context, stretch.pictures
    return (
        source.stamped
        and codec.pix_fmt in PHONE_FORMATS.get(codec.codec.canonical_name, ())
        and codec.field_order in PROGRESSIVE
        and CAMCORDER_NOTES not in bytes(pictures[0].packet)[:4096]
        and len({round(each.time_s / source.tick_s) for each in pictures}) == len(pictures)
    )


def _copied(source: Source, stretch: Stretch, clip: OutputContainer) -> Iterator[av.Packet]:
    """Frames before the start get negative times, which the file tells players to skip."""
    stream = _like(source.picture, clip)
    if source.picture.codec_context.codec.canonical_name == "hevc":
        stream.codec_context.codec_tag = "hvc1"  # the only label under which Apple plays it
    shown = [round((each.time_s - stretch.start_s) / source.tick_s) for each in stretch.pictures]
    # Not every container stores the times of decoding, so they are worked out afresh.
    in_order = sorted(shown)
    delay = max(turn - own for turn, own in zip(in_order, shown, strict=True))
    for each, pts, turn in zip(stretch.pictures, shown, in_order, strict=True):
        yield _restamped(each, stream, pts, turn - delay)


def _like(template: Any, clip: OutputContainer) -> Any:
    stream = clip.add_stream_from_template(template, opaque=True)
    stream.metadata.clear()
    return stream


def _restamped(timed: Timed, stream: Any, pts: int, dts: int) -> av.Packet:
    """A new packet, as the next stretch may need this one too."""
    old, packet = timed.packet, av.Packet(bytes(timed.packet))
    packet.stream, packet.time_base, packet.is_keyframe = stream, old.time_base, old.is_keyframe
    packet.pts, packet.dts, packet.duration = pts, dts, old.duration or 0
    return packet


def _encoded(source: Source, stretch: Stretch, clip: OutputContainer) -> Iterator[av.Packet]:
    """Upright, with square pixels and ordinary brightness, as `picture` shows it."""
    rate = Fraction(1 / source.interval_s).limit_denominator(1001)
    stream = clip.add_stream("libx264", rate, dict(ENCODING), time_base=TICK)
    codec = stream.codec_context
    codec.colorspace = codec.color_primaries = codec.color_trc = BT709
    aspect = float(source.picture.sample_aspect_ratio or 1)
    convert, last = Converter(aspect, Framing(bars=(0, 0)), lambda: None), -1
    scaler = VideoReformatter()
    turns_s = iter(sorted(each.time_s for each in stretch.pictures))
    for frame in _decoded(source.picture, stretch.pictures):
        time_s = frame.opaque if source.stamped else next(turns_s, None)
        pts = -1 if time_s is None else round((time_s - stretch.start_s) / TICK)
        if pts <= last:
            continue
        shown = frame
        if aspect != 1 or not _is_plain(frame):
            if (pixels := convert(frame, MAX_SIDE_PX)) is None:
                continue
            shown = av.VideoFrame.from_ndarray(pixels, "rgb24")
        if last < 0:
            codec.width, codec.height = (max(n - n % 2, 2) for n in (shown.width, shown.height))
            if shown is frame:
                codec.colorspace = frame.colorspace
        size, matrix = (codec.width, codec.height), None if shown is frame else "ITU709"
        shown = scaler.reformat(shown, *size, "yuv420p", dst_colorspace=matrix)
        shown.pict_type = PictureType.NONE  # or the encoder would copy the source's choices
        shown.pts, shown.time_base, last = pts, TICK, pts
        yield from stream.encode(shown)
    yield from stream.encode() if last >= 0 else ()


def _is_plain(frame: av.VideoFrame) -> bool:
    """Whether it can be encoded as it is, which is much quicker than by way of RGB."""
    return (
        frame.format.name == "yuv420p"
        and frame.color_range != ColorRange.JPEG
        and frame.color_trc not in (hdr.PQ, hdr.HLG)
        and not frame.interlaced_frame
        and frame.side_data.get(SideData.DISPLAYMATRIX) is None
    )


def _decoded(stream: Any, packets: Sequence[Timed]) -> Iterator[Any]:
    """Each frame has its packet's time as `opaque`. A damaged packet costs only its frame."""
    codec = stream.codec_context
    codec.copy_opaque = True
    codec.flush_buffers()
    for each in (*packets, None):
        if each:
            each.packet.opaque = each.time_s
        with suppress(av.FFmpegError):
            yield from codec.decode(each and each.packet)


def _sound(source: Source, stretch: Stretch, clip: OutputContainer) -> Iterator[av.Packet]:
    if source.sound is None or not stretch.sounds:
        return
    if source.sound.codec_context.name == "aac":
        stream, last = _like(source.sound, clip), None
        for each in stretch.sounds:
            stamp = round((each.time_s - stretch.start_s) / (each.packet.time_base or 1))
            if last is None or stamp > last:
                yield _restamped(each, stream, stamp, stamp)
                last = stamp
        return
    encoded = clip.add_stream("aac", SOUND_RATE, layout="stereo")
    resampler = av.AudioResampler("fltp", "stereo", SOUND_RATE)
    samples = round((stretch.sounds[0].time_s - stretch.start_s) * SOUND_RATE)
    for frame in _decoded(source.sound, stretch.sounds):
        for part in resampler.resample(frame):
            part.pts, part.time_base = samples, Fraction(1, SOUND_RATE)
            samples += part.samples
            yield from encoded.encode(part)
    yield from encoded.encode()
