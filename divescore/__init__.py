"""A judge for springboard and platform diving.

>>> from divescore import Judge
>>> rows = Judge.load().score("practice/")  # doctest: +SKIP
"""

from typing import TYPE_CHECKING, Any

from divescore.errors import DivescoreError
from divescore.rows import Row, Status

if TYPE_CHECKING:
    from divescore.judge import Judge

__all__ = ["DivescoreError", "Judge", "Row", "Status"]


def __getattr__(name: str) -> Any:
    if name == "Judge":  # on first use, because the command must start quickly
        from divescore.judge import Judge

        return Judge
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
