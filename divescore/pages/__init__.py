"""Pages that open offline: a practice dive by dive, and an evaluation against a sheet.

`Report` is imported on first use, so that a page without footage does not wait for the decoder.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from divescore.pages.report import Report

__all__ = ["Report"]


def __getattr__(name: str) -> Any:
    if name == "Report":
        from divescore.pages.report import Report

        return Report
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
