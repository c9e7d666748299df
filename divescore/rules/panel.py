"""From judges' awards to a score, and from a score to points."""

from collections.abc import Sequence
from decimal import ROUND_HALF_UP, Decimal
from math import floor
from statistics import fmean

from divescore.errors import DivescoreError

LARGEST_PANEL = 7


def panel_score(awards: Sequence[float]) -> float:
    """The mean of the awards that count: the middle three, or all of a smaller panel's.

    Four or six awards are a panel with one missing, which becomes the others' mean to the
    nearest half.
    """
    if not 1 <= len(awards) <= LARGEST_PANEL:
        raise DivescoreError(f"a panel gives 1 to {LARGEST_PANEL} awards, not {len(awards)}")
    if len(awards) in (4, 6):
        awards = [*awards, floor(2 * fmean(awards) + 0.5) / 2]
    dropped = max(0, (len(awards) - 3) // 2)
    return fmean(sorted(awards)[dropped : len(awards) - dropped])


def total(score: float, dd: float) -> float:
    """3 x score x DD, exactly as worked out by hand from a score printed to one decimal."""
    points = 3 * Decimal(f"{score:.1f}") * Decimal(f"{dd:.2f}")
    return float(points.quantize(Decimal("0.01"), ROUND_HALF_UP))
