"""Frozen dataclasses as arrays by name, which is how analyses and venues are stored."""

from collections.abc import Mapping
from dataclasses import MISSING, Field, fields, is_dataclass
from enum import Enum
from functools import cache
from typing import Any, get_args, get_type_hints

import numpy as np


def flatten(value: Any, prefix: str = "") -> dict[str, np.ndarray]:
    """Each field under its dotted name, such as `measurements.up_s`. None is left out."""
    arrays: dict[str, np.ndarray] = {}
    for field in fields(value):
        part, name = getattr(value, field.name), prefix + field.name
        if is_dataclass(part):
            arrays |= flatten(part, f"{name}.")
        elif isinstance(part, Enum):
            arrays[name] = np.frombuffer(part.name.encode(), np.uint8)
        elif part is not None:
            arrays[name] = np.asarray(part)
    return arrays


@cache
def _parts(kind: type) -> list[tuple[Field[Any], Any, bool]]:
    """Each field, its type, and whether it may be None."""
    hints = get_type_hints(kind)
    options = (
        (field, get_args(hints[field.name]) or (hints[field.name],)) for field in fields(kind)
    )
    return [(field, each[0], type(None) in each) for field, each in options]


def unflatten[T](kind: type[T], arrays: Mapping[str, np.ndarray], prefix: str = "") -> T:
    """Undoes `flatten`. Unknown names are passed over, and a missing one takes its field's default
    or None; where it has neither, KeyError is raised."""
    values: dict[str, Any] = {}
    for field, part, optional in _parts(kind):  # type: ignore[arg-type]
        name = prefix + field.name
        if hasattr(part, "__dataclass_fields__"):
            stored = not optional or any(key.startswith(f"{name}.") for key in arrays)
            values[field.name] = unflatten(part, arrays, f"{name}.") if stored else None
        elif name not in arrays and (optional or field.default is not MISSING):
            values[field.name] = None if optional else field.default
        elif issubclass(part, Enum):
            values[field.name] = part[arrays[name].tobytes().decode()]
        else:
            values[field.name] = arrays[name] if part is np.ndarray else part(arrays[name])
    return kind(**values)
