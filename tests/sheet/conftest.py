import pytest

from divescore.sheet import read_sheet


@pytest.fixture
def read(tmp_path):
    """Read a sheet made of the given lines."""

    def read(*lines, encoding="utf-8"):
        path = tmp_path / "marks.csv"
        path.write_bytes("\r\n".join(lines).encode(encoding))
        return read_sheet(path)

    return read
