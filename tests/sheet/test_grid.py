import zipfile

import pytest

from divescore.errors import DivescoreError
from divescore.sheet import read_sheet
from divescore.sheet.grid import MAX_ROWS

MAIN = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = 'xmlns="http://schemas.openxmlformats.org/package/2006/relationships"'


def xml_cell(value):
    """Text, a number, or a time as (hours, minutes, seconds)."""
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
    if isinstance(value, tuple):
        return f'<c s="1"><v>{(3600 * value[0] + 60 * value[1] + value[2]) / 86400}</v></c>'
    return f"<c><v>{value}</v></c>"


def workbook(path, *tabs):
    names = "".join(f'<sheet name="t{n}" sheetId="{n + 1}" r:id="r{n}"/>' for n in range(len(tabs)))
    links = "".join(
        f'<Relationship Id="r{n}" Type="{LINKS}/worksheet" Target="worksheets/{n}.xml"/>'
        for n in range(len(tabs))
    )
    root = f'<Relationship Id="r" Type="{LINKS}/officeDocument" Target="xl/workbook.xml"/>'
    tabs_xml = f"<sheets>{names}</sheets>"
    styles = '<cellXfs><xf numFmtId="0"/><xf numFmtId="21"/></cellXfs>'
    parts = {
        "_rels/.rels": f"<Relationships {PACKAGE}>{root}</Relationships>",
        "xl/workbook.xml": f'<workbook {MAIN} xmlns:r="{LINKS}">{tabs_xml}</workbook>',
        "xl/_rels/workbook.xml.rels": f"<Relationships {PACKAGE}>{links}</Relationships>",
        "xl/styles.xml": f"<styleSheet {MAIN}>{styles}</styleSheet>",
    }
    for n, rows in enumerate(tabs):
        data = "".join(f"<row>{''.join(map(xml_cell, row))}</row>" for row in rows)
        sheet = f"<worksheet {MAIN}><sheetData>{data}</sheetData></worksheet>"
        parts[f"xl/worksheets/{n}.xml"] = sheet
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return path


@pytest.mark.parametrize("delimiter", ",;\t")
def test_the_header_is_found_under_a_title_whatever_the_delimiter(read, delimiter):
    lines = ("\ufeffPractice, week 3", "", "Clip|Score", "|", "é.mp4|6", "Clip|Score", "b|7")
    marks = read(*(line.replace("|", delimiter) for line in lines)).marks
    assert [(mark.line, mark.file, mark.score) for mark in marks] == [(5, "é.mp4", 6), (7, "b", 7)]


def test_a_workbook_reads_like_the_text_that_was_typed_into_it(tmp_path):
    rows = [
        ("file", "time", "dive", "pos", "score"),
        ("a", (3, 5, 0), 104, "C", 6.5),
        ("a", (1, 2, 15), 5132, "", 7),
    ]
    sheet = read_sheet(workbook(tmp_path / "marks.xlsx", [("Export summary",)], rows))
    assert [(mark.entry_s, mark.dive.number, mark.score) for mark in sheet.marks] == [
        (185, "104C", 6.5),
        (3735, "5132D", 7),
    ]
    assert "3:05 are read as minutes and seconds" in sheet.warnings[0]


def test_a_workbook_with_times_typed_in_full_keeps_its_hours(tmp_path):
    rows = [("file", "time"), ("a", (0, 3, 5)), ("a", (0, 4, 0)), ("a", (1, 2, 0))]
    marks = read_sheet(workbook(tmp_path / "marks.xlsx", rows)).marks
    assert [mark.entry_s for mark in marks] == [185, 240, 3720]


@pytest.mark.parametrize(
    ("typed", "times_s"),
    [
        (("3:05:00", "03:31:00", "25:10:00"), [185, 211, 1510]),
        (("3:05:00", "1:02:15"), [185, 3735]),
        (("00:03:05", "00:04:00", "01:02:00"), [185, 240, 3720]),
        (("3:05", "58:10", "1:02:00"), [185, 3490, 3720]),
    ],
)
def test_a_csv_saved_by_a_spreadsheet_keeps_its_minutes(read, typed, times_s):
    marks = read("file,time", *(f"a,{text}" for text in typed)).marks
    assert [mark.entry_s for mark in marks] == times_s


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_read_as_excel_and_powershell_save_it(read, encoding):
    (mark,) = read("file,diver,score", "é.mp4,Ø,6½", encoding=encoding).marks
    assert (mark.file, mark.diver, mark.score) == ("é.mp4", "Ø", 6.5)


def test_utf8_that_mixes_alphabets_is_not_taken_for_another_encoding(read):
    assert read("file,diver,score", "Вход.mp4,Søjle,6").marks[0].diver == "Søjle"


def test_marks_on_several_tabs_are_refused(tmp_path):
    rows = [("file", "score"), ("a", 6)]
    with pytest.raises(DivescoreError, match=r"several tabs \(t0, t1\)"):
        read_sheet(workbook(tmp_path / "marks.xlsx", rows, rows))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "has no header"),
        ("a.csv", b"a.mp4,6\n", "has no header"),
        ("a.csv", bytes(range(256)), "has no header"),
        ("a.xlsx", b"file,score\na.mp4,6", "sound Excel workbook"),
        ("a.csv", b'file,score,note\na,6,"open\nb,7,\n', 'line 2: a " is stray'),
        ("a.csv", b"file,score\n" + b"a,6\n" * (MAX_ROWS + 1), "10 MB and 20,000 rows"),
    ],
    ids=["empty", "headless", "not text", "not a workbook", "open quote", "too long"],
)
def test_a_file_that_is_no_sheet_is_refused_with_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DivescoreError, match=message):
        read_sheet(tmp_path / name)
