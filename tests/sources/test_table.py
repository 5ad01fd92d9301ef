import csv
import io
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from artjury.sources.sheets.delimited import NotText
from artjury.sources.table import read_table
from artjury_contracts.failures import BadItem

CLEAN = 'file,title,artist\na.jpg,"Harbour, 5 a.m.; fog",Zoë Ibáñez\nb.jpg,€5 – “Città”,\n'  # noqa: RUF001
CELLS = [dict(row) for row in csv.DictReader(io.StringIO(CLEAN))]


@pytest.fixture
def read(tmp_path):
    def read(content, *names, **options):
        path = tmp_path / "entries.csv"
        if isinstance(content, Workbook):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, *(names or ["file", "image"]), **options)

    return read


def delimited(delimiter, rows=None):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows or csv.reader(io.StringIO(CLEAN)))
    return text.getvalue()


SAVED = {
    **{name: CLEAN.encode(name) for name in ["utf-8", "utf-8-sig"]},
    "semicolons": delimited(";"),
    "tabs": delimited("\t"),
    "separator hint": "sep=;\n" + delimited(";"),
    "carriage returns": CLEAN.replace("\n", "\r"),
    "title above": "Spring show, 2027; entries\n\n" + CLEAN,
    "title that is a column's name": "Image,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "loud, spaced header": CLEAN.replace("file,title,artist", " FILE , Title,ARTIST "),
    "repeated header": CLEAN.replace("b.jpg", "file,title,artist\nb.jpg"),
    "short last row": CLEAN.removesuffix(",\n"),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_cells(read, way):
    assert [row.cells for row in read(SAVED[way])] == CELLS


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.sampled_from(",;\t|"), st.lists(st.text('aé画 ,;|"\n\t', max_size=8), min_size=1))
def test_any_text_comes_through_any_delimiter(tmp_path_factory, delimiter, titles):
    path = tmp_path_factory.mktemp("table") / "entries.csv"
    rows = [["file", "title"], *(["a.jpg", title] for title in titles)]
    path.write_bytes(delimited(delimiter, rows).encode())
    assert [row.text("title") for row in read_table(path, "file")] == [t.strip() for t in titles]


def test_a_workbook_gives_what_its_cells_show_on_every_visible_sheet(read):
    book = Workbook()
    for row in [["Spring show"], [], ["File", "Entry", "Year", "Received"]]:
        book.active.append(row)
    book.active.append(["a.jpg", 7, 1984.0, date(2027, 3, 1), "late"])
    book.active["B4"].number_format = "000"
    for name in ["Late", "Withdrawn"]:
        book.create_sheet(name).append(["file"])
        book[name].append([f"{name}.jpg"])
    book["Withdrawn"].sheet_state = "hidden"
    book.create_sheet("Notes").append(["Ring the framer"])
    first, second = read(book)
    assert list(first.cells.values()) == ["a.jpg", "007", "1984", "2027-03-01", "late"]
    assert (second.place, second.text("file")) == ("entries.csv, Late, row 2", "Late.jpg")


def test_a_repeated_or_missing_header_loses_no_cell(read):
    (row,) = read("file,note,note,\na.jpg,one,two,three")
    assert row.cells == {"file": "a.jpg", "note": "one", "note 3": "two", "column 4": "three"}


def test_a_comma_belongs_to_the_value_in_a_table_of_one_column(read):
    assert read("file\nHarbour, evening.jpg")[0].text("file") == "Harbour, evening.jpg"


@pytest.mark.parametrize(("text", "value"), [("6,5", 6.5), ("6.5", 6.5), ("25%", 0.25), ("", None)])
def test_numbers_are_read_as_people_write_them(read, text, value):
    assert read(f"file;Total Score\na;{text}")[0].number("score", "total_score") == value


@pytest.mark.parametrize("text", ["good", "inf", "1.234,5"])
def test_what_is_no_number_is_named_with_its_row(read, text):
    with pytest.raises(BadItem, match=f"row 3: score is '{text}'"):
        read(f"file;score\n\na;{text}")[0].number("score")


def test_a_row_with_too_many_cells_is_not_read_under_the_wrong_headers(read):
    with pytest.raises(BadItem, match="row 2: it has more cells"):
        read("file,score,mood\na,6,5,7")[0].number("score")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row has a column named file"),
        ("name,title\na,b", "no header row has a column named file"),
        ('file,title\na.jpg,"Harbour\nb.jpg,Fog', "line 2 has a quotation mark"),
        (b"PK\x03\x04 cut short", "is no XLSX, XLS or ODS"),
        (b"\xd0\xcf\x11\xe0", "has a password"),
    ],
)
def test_an_unreadable_table_is_named_with_the_cause(read, content, cause):
    with pytest.raises(BadItem, match=f"entries.csv: .*{cause}"):
        read(content)


@pytest.mark.parametrize(
    ("encoding", "title", "line"),
    [("cp1251", "Берег", 3), ("cp1252", "Été", 3), ("gbk", "风景画", 3), ("utf-16", "Été", 1)],
)
def test_an_encoding_is_named_and_never_guessed(read, encoding, title, line):
    content = f"file,title\r\na.jpg,Fog\r\nb.jpg,{title}".encode(encoding)
    with pytest.raises(
        NotText, match=f"entries.csv: line {line} is not UTF-8.*CSV UTF-8.*--encoding"
    ):
        read(content)
    assert read(content, encoding=encoding)[1].text("title") == title


@pytest.mark.parametrize(("encoding", "cause"), [("klingon", "no known"), ("utf-32", "not utf-32")])
def test_a_wrong_encoding_is_named(read, encoding, cause):
    with pytest.raises(NotText, match=cause):
        read(CLEAN, encoding=encoding)


def test_only_a_column_that_is_not_read_may_hold_stray_bytes(read):
    content = b"file,comment\na.jpg,6\xa1\xa2 Rich colours\n"
    assert read(content, unread=["comment"])[0].cells == {"file": "a.jpg"}
    with pytest.raises(NotText, match="line 3"):
        read(content + b"\xe9t\xe9.jpg,Calm", unread=["comment"])


def test_a_very_long_cell_is_read(read):
    statement = "word, " * 100_000
    assert read(f'file,statement\na.jpg,"{statement}"')[0].text("statement") == statement.strip()


@pytest.mark.parametrize(
    "summary",
    [
        "Total,,13,£90.00",
        "TOTAL: 2 works,,,",
        ",Average,6.5,EUR 45",
        "Grand total,2 entries,13,n/a",
        "2,Total,13,",
        ",,13,90",
    ],
)
def test_units_and_totals_are_left_out_and_named(read, summary):
    said = []
    lines = ["file,title,mark,price", ",,1-10,(GBP)", "a.jpg,Fog,6,40", "b.jpg,Sun,7,50", summary]
    assert [row.text("file") for row in read("\n".join(lines), say=said.append)] == [
        "a.jpg",
        "b.jpg",
    ]
    assert [notice.split(":")[0][-5:] for notice in said] == ["row 2", "row 5"]


@pytest.mark.parametrize(
    "row", ["c.jpg,Total,1", "total,Sum of parts,1", ",Total eclipse,1", "12,Total,1"]
)
def test_a_work_is_not_taken_for_a_total(read, row):
    assert len(read(f"file,title,mark\n10,Fog,6\n11,Sun,7\n{row}")) == 3
