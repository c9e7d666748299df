"""Open a video file, and choose its picture."""

from pathlib import Path

import av
from av.container import InputContainer

from divescore.video.faults import Fault
from divescore.video.files import UnreadableVideo, check_readable

MAX_SIDE_PX = 8192  # 8K; the decoder alone needs gigabytes beyond it

# Only containers that hold their own pictures: a playlist could name other files or addresses.
_OPEN_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,dv,rm,nut,gif,ivf,obu,"
    "h264,hevc,m4v,mpegvideo,yuv4mpegpipe",
}
# Two cameras' transport streams, joined end to end, may number their pictures differently.
_JOINED_OPTIONS = {"merge_pmt_versions": "1"}


def open_container(path: Path) -> InputContainer:
    check_readable(path)
    address = f"file:{path.absolute()}"
    try:
        container = av.open(address, container_options=_OPEN_OPTIONS)
        if container.format.name != "mpegts":
            return container
        container.close()  # other formats would warn of the option
        return av.open(address, container_options=_OPEN_OPTIONS | _JOINED_OPTIONS)
    except av.FFmpegError:
        raise UnreadableVideo(Fault.NOT_VIDEO) from None


def picture_stream(container: InputContainer) -> av.VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, av.VideoStream) or (
        stream.disposition & av.stream.Disposition.attached_pic
    ):
        raise UnreadableVideo(Fault.NO_PICTURE)
    if stream.codec_context is None:
        raise UnreadableVideo(Fault.UNSUPPORTED)
    check_size(stream.codec_context.width, stream.codec_context.height)
    return stream


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PX:
        raise UnreadableVideo(Fault.TOO_LARGE.format(width, height, MAX_SIDE_PX))
