from pathlib import Path

import pytest
from rich.console import Console

from divescore.output.table import table_lines
from divescore.rows import Row, Status

ROWS = [
    Row(
        "season/[bold]a.mp4",
        185.04,
        "[/red]\x1b",
        "5253B",
        "Back 2½ somersaults 1½ twists pike",
        7.5,
        3.2,
        9.5,
        8.9,
        10,
        91.2,
        "A tight shape and an early come-out. " * 3,
    ),
    Row(f"season/{'long ' * 12}.mp4", status=Status.NO_DIVE, note="nothing falls"),
]


@pytest.mark.parametrize("width", [80, 120])
def test_the_table_fits_the_screen_and_shows_user_text_as_typed(width):
    console = Console(width=width, color_system=None)
    first, second = table_lines(ROWS, [Path(row.file) for row in ROWS], console)
    header, figures, words, *_ = first.splitlines()
    assert header.split() == ["file", "entry", "dive", "height", "DD", "score", "range", "total"]
    assert " ".join(figures.split()) == "[bold]a.mp4 3:05.0 5253B 7.5 m 3.2 9.5 8.9-10.0 91.20"
    assert len(header) == len(figures)
    assert words.startswith("  [/red] , Back 2½")
    assert second.count("long") == 12
    assert second.endswith("  no dive: nothing falls\n")
    assert max(map(len, (first + second).splitlines())) <= width
