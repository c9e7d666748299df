"""What a dive's clip and its diver's folder are called."""

import re
import unicodedata
from hashlib import sha256

from divescore.names import name_key
from divescore.rows import Row

UNNAMED = "Unnamed"
LONGEST_BYTES = 80  # leaves room in Windows' 260 characters for the rest of the path
CLIP_NAME = re.compile(r"((?:\d{4}-\d\d-\d\d|undated)_(?:\d+[A-D]|dive)(?:_[\d.]+m)?)_(\d\d+)\.mp4")
_ILLEGAL = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f-\x9f\ud800-\udfff]|^\.')
_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|(com|lpt)[\d¹²³]|conin\$|conout\$) *(?=\.|$)")


def clip_stem(row: Row) -> str:
    """The name without its number, such as 2027-01-13_103B_1m."""
    dive, height_m = row.coach_dive or row.dive, row.coach_height_m or row.height_m
    height = f"_{height_m:g}m" if height_m else ""
    return f"{row.recorded[:10] or 'undated'}_{dive or 'dive'}{height}"


def folder_name(diver: str, taken: bool = False) -> str:
    """One plain name that is legal on every system.

    A name that had to be changed, or is `taken`, gets a suffix, so that no two divers share one.
    """
    if not name_key(diver) and not taken:
        return UNNAMED
    typed = " ".join(unicodedata.normalize("NFC", diver).split()).rstrip(". ") or diver
    legal = _ILLEGAL.sub("_", typed).encode()[:LONGEST_BYTES].decode(errors="ignore")
    legal = f"_{legal}" if _DEVICE.match(legal) else legal
    if legal == typed and not taken and name_key(legal) != name_key(UNNAMED):
        return legal
    suffix = sha256(name_key(diver).encode(errors="replace")).hexdigest()[:6]
    return f"{legal or UNNAMED}-{suffix}"
