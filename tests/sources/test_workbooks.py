import io
import tracemalloc
import zipfile
from datetime import date
from decimal import ROUND_HALF_UP, Decimal

import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from artjury.sources.catalogue import read_entries
from artjury.sources.sheets.shown import number_cell
from artjury.sources.table import read_table
from artjury_contracts.failures import BadItem

SITE = "https://example.org"
SHOWN = [
    (1979.1, "0.00", "1979.10"),
    (1979.1, "General", "1979.1"),
    (123456789012345, "General", "123456789012345"),
    (42, '"INV-"0000', "INV-0042"),
    (5, r"\A\-00", "A-05"),
    (1234567, "000-0000", "123-4567"),
    (12345, "[<=9999]0000;0-0000", "1-2345"),
    (1250.5, "[$£-809]#,##0.00", "£1,250.50"),
    (-42.5, "#,##0.00_);[Red](#,##0.00)", "(42.50)"),
    (1234567, '0.0,,"M"', "1.2M"),
    (0.256, "0%", "26%"),
    (46450, "dd/mm/yy", "2027-03-04"),
    (46450, "yyyymmdd", "20270304"),
    (46450, "mmm yy", "2027-03"),
]


def xlsx(path, fill):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["File", "Title"])
        fill(book, sheet)
    return path


def xls(path, fill):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Entries")
    sheet.write(0, 0, "File")
    fill(book, sheet)
    book.save(path)
    return path


def ods(path, *rows):
    spaces = " ".join(f'xmlns:{name}="urn:{name}"' for name in ["office", "table", "text", "xlink"])
    table = "".join(row if row.startswith("<table:table-row") else ods_row(row) for row in rows)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr(
            "content.xml",
            f'<office:document-content {spaces}><table:table table:name="Entries">'
            f"{ods_row(ods_cell('File'))}{table}</table:table></office:document-content>",
        )
    return path


def ods_row(cells, repeated=1):
    return f'<table:table-row table:number-rows-repeated="{repeated}">{cells}</table:table-row>'


def ods_cell(text, attributes=""):
    return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"


def names(path):
    return [entry.name for entry in read_entries(path)]


def test_a_number_is_read_as_its_cell_shows_it(tmp_path):
    def new(book, sheet):
        for row, (value, pattern, _) in enumerate(SHOWN, 1):
            sheet.write(row, 0, value, book.add_format({"num_format": pattern}))

    def old(book, sheet):
        for row, (value, pattern, _) in enumerate(SHOWN, 1):
            sheet.write(row, 0, value, xlwt.easyxf(num_format_str=pattern))

    for path in [xlsx(tmp_path / "a.xlsx", new), xls(tmp_path / "a.xls", old)]:
        assert names(path) == [shown for _, _, shown in SHOWN]
        rows = read_table(path, "file")
        assert rows[10].number("file") == 0.256
        with pytest.raises(BadItem, match="'2027-03-04', not a number"):
            rows[11].number("file")


@settings(derandomize=True, deadline=None)
@given(st.decimals(0, 10**9, places=4), st.integers(1, 3))
def test_rounding_and_grouping_agree_with_decimal_arithmetic(value, places):
    rounded = value.quantize(Decimal(10) ** -places, ROUND_HALF_UP)
    cell = number_cell(float(value), "#,##0." + "0" * places, date1904=False)
    assert cell.text == f"{rounded:,f}"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.floats(), st.text('0#?.,%;"\\[]<=$-_*@/ymdhE1', max_size=10))
def test_no_number_format_makes_a_workbook_unreadable(value, pattern):
    assert isinstance(number_cell(value, pattern, date1904=False).text, str)


def test_a_link_gives_its_target_and_not_its_label(tmp_path):
    def fill(book, sheet):
        sheet.write_url(1, 0, f"{SITE}/1.jpg", string="View")
        sheet.write_url(2, 0, r"external:ben\sun set.jpg", string="sunset.jpg")
        sheet.write_formula(3, 0, f'=HYPERLINK("{SITE}/3.jpg","creek.jpg")', value="creek.jpg")
        sheet.write_formula(4, 0, f'=_xlfn.IMAGE("{SITE}/"&B5&".jpg")', value="")
        sheet.write(4, 1, 4)
        sheet.write_formula(5, 0, '=HYPERLINK(LOWER(B6),"creek.jpg")', value="creek.jpg")

    *linked, unresolved = read_entries(xlsx(tmp_path / "a.xlsx", fill))
    expected = [f"{SITE}/1.jpg", r"ben\sun set.jpg", f"{SITE}/3.jpg", f"{SITE}/4.jpg"]
    assert [entry.name for entry in linked] == expected
    assert "paste the address as text" in unresolved.problem


def test_a_formula_that_was_filled_down_gives_each_row_its_own_link(tmp_path):
    def fill(book, sheet):
        for row in (1, 2):
            sheet.write_formula(row, 0, f"=HYPERLINK(B{row + 1})", value="View")
            sheet.write_string(row, 1, f"{SITE}/{row}.jpg")

    with (
        zipfile.ZipFile(xlsx(tmp_path / "a.xlsx", fill)) as plain,
        zipfile.ZipFile(tmp_path / "b.xlsx", "w") as filled,
    ):
        for name in plain.namelist():
            part = plain.read(name).replace(b"<f>HYPERLINK(B3)</f>", b'<f t="shared" si="0"/>')
            filled.writestr(name, part.replace(b"<f>", b'<f t="shared" ref="A2:A3" si="0">'))
    assert names(tmp_path / "b.xlsx") == [f"{SITE}/1.jpg", f"{SITE}/2.jpg"]


def test_xls_gives_links_and_skips_hidden_sheets(tmp_path):
    def fill(book, sheet):
        sheet.write(1, 0, xlwt.Formula(f'HYPERLINK("{SITE}/"&B2&".jpg";"View")'))
        sheet.write(1, 1, "été")
        hidden = book.add_sheet("Withdrawn")
        hidden.write(0, 0, "File")
        hidden.write(1, 0, xlwt.Formula(f'HYPERLINK("{SITE}/gone.jpg")'))
        hidden.visibility = 1

    assert names(xls(tmp_path / "a.xls", fill)) == [f"{SITE}/été.jpg"]


def test_ods_gives_what_is_shown_and_its_links(tmp_path):
    nothing = '<table:table-cell table:number-columns-repeated="16384"/>'
    path = ods(
        tmp_path / "a.ods",
        ods_cell("1979.10", 'office:value="1979.1"') + nothing,
        ods_cell('<text:a xlink:href="../ben/sun%20set.jpg">sunset.jpg</text:a>'),
        ods_cell("View", f'table:formula=\'of:=HYPERLINK("{SITE}/3.jpg";"View")\''),
        ods_cell("a<text:s/><text:span>b</text:span>.jpg"),
        ods_row(nothing, repeated=1_000_000),
    )
    assert names(path) == ["1979.10", "ben/sun set.jpg", f"{SITE}/3.jpg", "a b.jpg"]


def test_a_cell_repeated_past_the_limit_is_refused(tmp_path):
    row = ods_row(ods_cell("a.jpg", 'table:number-columns-repeated="16384"'), repeated=1_000_000)
    with pytest.raises(BadItem, match="limit of 10,000,000 cells"):
        names(ods(tmp_path / "a.ods", row))


def test_a_merged_cell_belongs_to_each_row_beside_it(tmp_path):
    def fill(book, sheet):
        sheet.write_column(1, 0, ["a.jpg", "b.jpg", "c.jpg"])
        sheet.merge_range(1, 1, 2, 1, "Diptych")
        sheet.write_datetime(3, 1, date(2027, 3, 4), book.add_format({"num_format": 14}))

    rows = read_table(xlsx(tmp_path / "a.xlsx", fill), "file")
    assert [row.text("title") for row in rows] == ["Diptych", "Diptych", "2027-03-04"]


def test_pictures_inside_a_workbook_are_said_not_to_be_read(tmp_path):
    Image.new("RGB", (8, 8)).save(png := io.BytesIO(), "PNG")

    def fill(book, sheet):
        sheet.write_column(1, 1, ["In its cell", "Over its cell"])
        sheet.embed_image(1, 0, "a.png", {"image_data": png})
        sheet.insert_image(2, 0, "b.png", {"image_data": png})

    with pytest.raises(BadItem, match="pictures inside a workbook are not read"):
        names(xlsx(tmp_path / "a.xlsx", fill))


def test_empty_styled_cells_in_the_last_column_take_no_memory(tmp_path):
    def fill(book, sheet):
        bold = book.add_format({"bold": True})
        for row in range(1, 1001):
            sheet.write(row, 0, f"{row}.jpg")
            sheet.write_blank(row, 16_383, None, bold)

    path = xlsx(tmp_path / "a.xlsx", fill)
    tracemalloc.start()
    count, (_, peak) = len(names(path)), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 1000
    assert peak < 10 * 2**20
