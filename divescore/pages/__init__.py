"""Pages that open offline: a practice dive by dive, and an evaluation against a sheet.

`Report` is imported on first use, so that a page without footage does not wait for the decoder.
"""

lazy from divescore.pages.report import Report

__all__ = ["Report"]
