"""Rows and figures as a table, CSV or JSON Lines, on standard output or in a file."""

from divescore.output.destination import Destination
from divescore.output.formats import FORMATS
from divescore.output.rows import RowWriter

__all__ = ["FORMATS", "Destination", "RowWriter"]
