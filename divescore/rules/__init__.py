"""The World Aquatics rules that a judge needs: dive numbers, difficulty and panel arithmetic."""

from divescore.rules.difficulty import HEIGHTS_M, check_height, dd, listed_dives
from divescore.rules.dives import Dive, parse_dive
from divescore.rules.panel import panel_score, total

__all__ = [
    "HEIGHTS_M",
    "Dive",
    "check_height",
    "dd",
    "listed_dives",
    "panel_score",
    "parse_dive",
    "total",
]
