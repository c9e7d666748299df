"""A judge for springboard and platform diving.

>>> from divescore import Judge
>>> rows = Judge.load().score("practice/")  # doctest: +SKIP
"""

from divescore.errors import DivescoreError
from divescore.rows import Row, Status
lazy from divescore.judge import Judge

__all__ = ["DivescoreError", "Judge", "Row", "Status"]
