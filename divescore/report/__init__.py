"""Pages that open offline: a practice dive by dive, and an evaluation against a sheet."""

from divescore.report.pages import Report

__all__ = ["Report"]
