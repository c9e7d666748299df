"""Pages that open offline: a practice dive by dive, and an evaluation against a sheet."""

from divescore.pages.report import Report

__all__ = ["Report"]
