"""A report's folder. Only files that divescore wrote there are ever replaced or removed."""

import os
import re
from hashlib import sha256
from pathlib import Path

from divescore.errors import DivescoreError
from divescore.files import write_whole, writing_in
from divescore.video.files import REPORT_MEDIA

PAGE = "index.html"
SIGNATURE = b'<meta name="generator" content="divescore">'
_MEDIA_NAME = re.compile(r"[0-9a-f]{16}\.(jpg|mp4)")


class Folder:
    """Making one refuses, before any work, a folder that cannot take a report."""

    def __init__(self, path: Path) -> None:
        self.path, self.page = path, path / PAGE
        with writing_in(self.path):
            nearest = next(each for each in (path, *path.absolute().parents) if each.exists())
            if not nearest.is_dir():
                raise self._refusal(f"{nearest} is not a folder")
            if not os.access(nearest, os.W_OK):
                raise self._refusal(f"{nearest} is read-only")
            if self.page.exists() and SIGNATURE not in self.page.read_bytes():
                raise self._refusal(f"its {PAGE} is not divescore's, and would be lost")

    def _refusal(self, reason: str) -> DivescoreError:
        return DivescoreError(
            f"will not write a report in {self.path}: {reason}. Give --report another folder"
        )

    def _put(self, target: Path, content: bytes) -> None:
        with writing_in(self.path):
            write_whole(target, content)

    def store(self, content: bytes, suffix: str) -> str:
        """Gives its address. It is named for its content, so an older page keeps its pictures."""
        address = f"{REPORT_MEDIA}/{sha256(content).hexdigest()[:16]}{suffix}"
        self._put(self.path / address, content)
        return address

    def publish(self, html: str) -> None:
        """Replaces the page in one step, and then removes the pictures that it does not show."""
        self._put(self.page, html.encode("utf-8", "backslashreplace"))
        shown = {found[0] for found in _MEDIA_NAME.finditer(html)}
        with writing_in(self.path):
            for media in (self.path / REPORT_MEDIA).glob("*"):
                if _MEDIA_NAME.fullmatch(media.name) and media.name not in shown:
                    media.unlink()
