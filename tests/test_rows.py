import numpy as np

from divescore.rows import COLUMNS, Row, Status


def test_cells_are_printed_to_each_columns_precision():
    row = Row("a.mp4", 3.14159, height_m=3.0, dd=2, score=np.float32(6.96), entry_angle_deg=-0.2)
    cells = row.cells()
    assert tuple(cells) == COLUMNS
    assert [cells[name] for name in ("entry_s", "height_m", "dd", "score", "entry_angle_deg")] == [
        "3.14",
        "3",
        "2.0",
        "7.0",
        "0",
    ]


def test_a_blank_is_not_a_zero():
    cells = Row("a.mp4", status=Status.NO_DIVE, coach_score=0).cells()
    assert (cells["score"], cells["coach_score"], cells["status"]) == ("", "0", "no_dive")
