"""Which video a typed name means, and which dive a typed time means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple


class _Fit(NamedTuple):
    """How well a name fits a video. The greater fit wins."""

    folders: int
    same_name: bool
    verbatim: bool


def path_parts(name: str) -> tuple[str, ...]:
    """Folders and file name, whatever the case, the slashes or the kind of accent or space."""
    parts = re.split(r"[\\/]", unicodedata.normalize("NFKC", name).casefold())
    return tuple(part for part in parts if part not in ("", ".", "..")) or ("",)


def match_files(names: Iterable[str], videos: Sequence[Path]) -> dict[str, list[Path]]:
    """The videos that fit each name best: one if all is well, else none or several."""
    by_stem = defaultdict(list)
    for video in dict.fromkeys(videos):
        parts = path_parts(str(video.absolute()))
        by_stem[_stem(parts[-1])].append((video, parts))

    fits: dict[str, dict[Path, _Fit]] = {}
    best_claim: dict[Path, _Fit] = {}
    for name in set(names):
        typed = path_parts(name)
        fits[name] = {}
        for video, parts in by_stem[_stem(typed[-1])]:
            folders = zip(typed[-2::-1], parts[-2::-1], strict=False)
            shared = len(list(takewhile(lambda pair: pair[0] == pair[1], folders)))
            fit = _Fit(shared, typed[-1] == parts[-1], name == video.as_posix())
            fits[name][video] = fit
            best_claim[video] = max(fit, best_claim.get(video, fit))

    def allowed(name: str, video: Path, fit: _Fit) -> bool:
        # monday/a.mp4 may mean tuesday/a.mp4, a renamed folder, unless a row names that too.
        typed, claim = path_parts(name), best_claim[video]
        other_folder = fit.folders < min(len(typed) - 1, claim.folders)
        other_extension = _extension(typed[-1]) and claim.same_name and not fit.same_name
        return not (other_folder or other_extension)

    return {
        name: [
            video
            for video, fit in candidates.items()
            if fit == max(candidates.values()) and allowed(name, video, fit)
        ]
        for name, candidates in fits.items()
    }


def match_times(
    typed_s: Sequence[float | None], found_s: Sequence[float | None], within_s: float
) -> dict[int, int]:
    """For each found time, the index of its typed time: one to one, the closest pairs first."""
    gaps = sorted(
        (abs(typed - found), at_found, at_typed)
        for at_found, found in enumerate(found_s)
        for at_typed, typed in enumerate(typed_s)
        if found is not None and typed is not None and abs(typed - found) <= within_s
    )
    pairs: dict[int, int] = {}
    for _, at_found, at_typed in gaps:
        if at_found not in pairs and at_typed not in pairs.values():
            pairs[at_found] = at_typed
    return pairs


def _extension(name: str) -> str:
    match = re.search(r"\.(?!\d+m?$)[a-z0-9]{2,4}$", name)
    return match[0] if match else ""


def _stem(name: str) -> str:
    stem = name.removesuffix(_extension(name))
    return stem.lstrip("0") if stem.isdigit() else stem  # a spreadsheet turns 002 into 2
