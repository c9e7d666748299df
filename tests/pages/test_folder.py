import pytest

from divescore import DivescoreError
from divescore.pages.folder import SIGNATURE, Folder
from divescore.pages.summary import tendency


def test_someone_elses_page_or_a_file_is_refused(tmp_path):
    (tmp_path / "index.html").write_text("the team's own page")
    with pytest.raises(DivescoreError, match="would be lost"):
        Folder(tmp_path)
    with pytest.raises(DivescoreError, match="not a folder"):
        Folder(tmp_path / "index.html" / "inside")


def test_a_new_report_removes_only_the_old_ones_pictures(tmp_path):
    old = Folder(tmp_path).store(b"old", ".jpg")
    theirs = (tmp_path / old).with_name("team.jpg")
    theirs.write_bytes(b"theirs")
    folder = Folder(tmp_path)
    new = folder.store(b"new", ".jpg")
    assert (tmp_path / old).exists()
    folder.publish(f"{SIGNATURE.decode()}{new}")
    assert set(theirs.parent.iterdir()) == {theirs, tmp_path / new}


@pytest.mark.parametrize(
    ("rotations", "said"),
    [
        (["short", "short", "vertical", ""], "short, 2 of 3"),
        (["short", "over"], "mixed"),
        (["over"], "over"),
        ([""], ""),
    ],
)
def test_a_tendency_needs_most_of_the_entries_seen(rotations, said):
    assert tendency(rotations) == said
