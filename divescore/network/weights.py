"""Safetensors files that say what they are: the trained weights, cached analyses and venues."""

import json
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from divescore.errors import DivescoreError
from divescore.files import write_whole

SHIPPED = Path(__file__).parents[1] / "weights.safetensors"
FORMAT_VERSIONS = {"model": 3, "venue": 2, "analyses": 1, "examples": 1}


@dataclass(frozen=True)
class Stored:
    """Named arrays, and JSON facts about them."""

    arrays: dict[str, np.ndarray]
    facts: dict[str, Any]

    @staticmethod
    def of(parts: dict[str, dict[str, np.ndarray]], facts: dict[str, Any]) -> Stored:
        named = (
            (f"{part}.{name}", arrays[name]) for part, arrays in parts.items() for name in arrays
        )
        return Stored(dict(named), facts)

    def under(self, prefix: str) -> dict[str, np.ndarray]:
        names = (name for name in self.arrays if name.startswith(f"{prefix}."))
        return {name.removeprefix(f"{prefix}."): self.arrays[name] for name in names}

    def checksum(self) -> str:
        digest = sha256()
        for name in sorted(self.arrays):
            digest.update(name.encode() + self.arrays[name].tobytes())
        return digest.hexdigest()


def write_stored(path: Path, kind: str, stored: Stored) -> None:
    """Replaces `path` in one step, so that an interrupted write leaves the old file whole."""
    header = {"kind": kind, "format": FORMAT_VERSIONS[kind], "checksum": stored.checksum()}
    arrays = {name: np.array(array, order="C") for name, array in stored.arrays.items()}
    try:
        write_whole(path, save(arrays, {"divescore": json.dumps(stored.facts | header)}))
    except OSError as error:
        raise DivescoreError(f"cannot write {path}: {error.strerror}") from error


def read_stored(path: Path, kind: str) -> Stored:
    damaged = f"{path} is damaged, or is not a divescore {kind}: restore it from a good copy"
    try:
        with safe_open(path, "numpy") as file:
            facts = json.loads(file.metadata()["divescore"])
            stored = Stored({name: file.get_tensor(name) for name in list(file.keys())}, facts)
        if facts["kind"] == kind and facts["format"] > FORMAT_VERSIONS[kind]:
            raise DivescoreError(f"{path} was made by a newer divescore: upgrade to use it")
        if facts["kind"] == kind == "model" and facts["format"] < FORMAT_VERSIONS[kind]:
            raise DivescoreError(
                f"{path} has heads that this divescore cannot use, and is left as it is. "
                "Rebuild it with: divescore train PATH... --sheet FILE --scenes DIR --keep-body "
                "-o NEW.safetensors"
            )
        if facts["kind"] != kind or facts["checksum"] != stored.checksum():
            raise DivescoreError(damaged)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise DivescoreError(damaged) from error
    return stored
