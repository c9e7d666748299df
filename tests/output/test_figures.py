import json

import pytest

from divescore.errors import DivescoreError
from divescore.output import Destination
from divescore.output.figures import FigureWriter
from divescore.scoring.evaluate import Evaluation, Figure

EVALUATION = Evaluation(
    (
        Figure("award_blank", 2, None, None, None, 30),
        Figure("award_mean_error", 0.41234, 0.3, 0.5, 0.9, 28),
    )
)


def test_figures_are_written_in_each_format_over_the_last(tmp_path):
    def lines(format):
        FigureWriter(Destination(tmp_path / "out", format)).write(EVALUATION)
        return (tmp_path / "out").read_text("utf-8-sig").splitlines()

    assert " ".join(lines("table")[2].split()) == "award mean error 0.412 0.300 0.500 0.900 28"
    assert json.loads(lines("jsonl")[1])["value"] == 0.412
    assert lines("csv") == [
        "figure,value,low,high,guess,dives",
        "award_blank,2,,,,30",
        "award_mean_error,0.412,0.300,0.500,0.900,28",
    ]


def test_figures_never_replace_a_sheet(tmp_path):
    (tmp_path / "marks.csv").write_text("file,coach_score\na,6\n")
    with pytest.raises(DivescoreError, match="would be lost"):
        FigureWriter(Destination(tmp_path / "marks.csv"))
