import datetime
import io

import openpyxl
import pytest
import xlsxwriter
import xlwt
from openpyxl.comments import Comment
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from ingestion.errors import FileTooLarge
from ingestion.readers.sheets import sheet
from ingestion.text.blocks import Kind, Place
from tests.ingestion.formats.files import open_document

DAY = datetime.date(2025, 3, 14)
TABLE = "| Part | Price |\n|---|---|\n| Valve | 4,5 |\n| Pump | 9,5 |"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        page = book.create_sheet(name)
        for row in rows:
            page.append(row)
    return book


def layout(reading):
    """The first line of each block, with its row numbers."""
    return [(block.text.split("\n")[0], block.place.rows) for block in reading.blocks]


def test_each_sheet_has_its_own_heading_header_and_place(read):
    book = workbook(Staff=[["Role", "Desk"], ["Clerk", 4]], Stock=[["Part", "Count"], ["Valve", 7]])
    *_, heading, table = read("a.xlsx", book).blocks
    assert (heading.kind, heading.text) == (Kind.HEADING, "Stock")
    assert table.text == "| Part | Count |\n|---|---|\n| Valve | 7 |"
    assert table.place == Place(sheet="Stock", rows=(1, 2))


def test_a_title_and_a_blank_column_leave_the_real_header(read):
    rows = [["Stock list"], [], [], ["Part", "Town", None, "Count", "Price"], ["Valve", "York", None, 7, 4]]
    assert layout(read("a.xlsx", workbook(Stock=rows)))[1:] == [
        ("Stock list", (1,)),
        ("| Part | Town | Count | Price |", (4, 5)),
    ]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (DAY, "yyyy-mm-dd", "2025-03-14"),
        (DAY, "mm-dd-yy", "2025-03-14"),  # The built-in format that follows the reader's locale.
        (DAY, "DD.MM.YYYY", "14.03.2025"),
        (DAY, "[$-409]mmmm d, yyyy;@", "March 14, 2025"),
        (1.5, "[h]:mm", "36:00"),
        (0.15, "0%", "15%"),
        (40, '"€"#,##0', "€40"),
        (-1234.5, "#,##0.00_);(#,##0.00)", "(1,234.50)"),
        (2.5, "0", "3"),
        (1.005, "0.00", "1.01"),
        (1234567, '0.0,,"M"', "1.2M"),
        (1.75, "# ?/?", "1 3/4"),
        (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
        (DAY, "d/m/bbbb", "2025-03-14"),
        (123, "00000", "00123"),
        (0.1 + 0.2, "General", "0.3"),
        (4006381333931, "General", "4006381333931"),
        (True, "General", "TRUE"),
    ],
)
def test_values_are_read_as_displayed(text, value, code, shown):
    book = workbook(Sheet=[["Name", "Value"], ["a", value]])
    book["Sheet"]["B2"].number_format = code
    assert text("a.xlsx", book).endswith(f"| a | {shown} |")


def test_the_1904_date_system_gives_the_same_day(text):
    book = workbook(Sheet=[["Due"], [DAY]])
    book.epoch = CALENDAR_MAC_1904
    assert text("a.xlsx", book).endswith("2025-03-14")


def test_a_formula_without_a_saved_result_is_calculated(read):
    reading = read(
        "a.xlsx", workbook(Sheet=[["Part", "Price"], ["a", 40], ["b", 2], ["Total", "=SUM(B2:B3)"]])
    )
    assert reading.blocks[-1].text.endswith("| Total | 42 |")
    assert not reading.warnings


@pytest.mark.parametrize(("saved_result", "shown"), [(0, "42"), (41, "41")])
def test_a_saved_result_is_used_unless_it_is_a_dummy(text, saved_result, shown):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        page = book.add_worksheet()
        page.write_column("A1", ["Price", 40, 2])
        page.write_formula("A4", "=SUM(A2:A3)", None, saved_result)
    assert text("a.xlsx", buffer.getvalue()).endswith(f"2\n{shown}")


def test_a_formula_that_cannot_be_calculated_is_shown_with_a_warning(read):
    reading = read("a.xlsx", workbook(Sheet=[["=OWNMACRO(1)"]]))
    assert reading.blocks[-1].text == "=OWNMACRO(1)"
    assert "without a saved result" in reading.warnings[0]


def test_merged_cells_are_repeated_and_comments_kept(read):
    book = workbook(Sheet=[["Town", "Sales"], [None, "Q1", "Q2"], ["York", 1, 2], [None, 3, 4]])
    for cells in ("A1:A2", "B1:C1", "A3:A4"):
        book["Sheet"].merge_cells(cells)
    book["Sheet"]["B3"].comment = Comment("Estimate", "Sales")
    _, table, comment = read("a.xlsx", book).blocks
    assert table.text.startswith("| Town | Sales | Sales |\n|---|---|---|\n| Town | Q1 | Q2 |")
    assert table.text.endswith("| York | 3 | 4 |")
    assert (table.header_rows, comment.text) == (2, "Comment on B3: Estimate")


def test_a_hidden_sheet_is_named_and_left_out_but_filtered_rows_are_read(read):
    book = workbook(Open=[["Part", "Count"], ["Valve", 7]], Old=[["Stale"]])
    book["Old"].sheet_state = "hidden"
    book["Open"].row_dimensions[2].hidden = True
    reading = read("a.xlsx", book)
    assert reading.blocks[-1].text.endswith("| Valve | 7 |")
    assert '"Old"' in reading.warnings[0]


def test_a_long_table_is_one_block(read):
    rows = [["Part", "Lead time"], *([f"P{number}", number] for number in range(300))]
    assert layout(read("a.xlsx", workbook(Sheet=rows)))[1:] == [
        ("| Part | Lead time |", tuple(range(1, 302)))
    ]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a,b\nx,1\n\ny,2", [("| a | b |", (1, 2, 4))]),
        ("a,b\n\nx,y\nz,w", [("| a | b |", (1, 3, 4))]),
        ("a,b\nx,1\n\nc,d\ny,2", [("| a | b |", (1, 2)), ("| c | d |", (4, 5))]),
        ("a,b\nx,y\n\nNext\nc,d\nz,w", [("| a | b |", (1, 2)), ("Next", (4,)), ("| c | d |", (5, 6))]),
        ("a,2025\nx,1\n\nCosts\n\ny,2\n\nSource", [("| a | 2025 |", (1, 2, 4, 6)), ("Source", (8,))]),
        ("Exported,today\na,b,c\nx,1,2", [("Exported | today", (1,)), ("| a | b | c |", (2, 3))]),
        ("Who,,Sum,\na,b,c,d\nx,y,1,2", [("| Who | Who | Sum | Sum |", (1, 2, 3))]),
        ("a,b,,c,d\nx,1,,y,2\nz,3,,,", [("| a | b |", (1, 2, 3)), ("| c | d |", (1, 2))]),
        ("a,b,,c,d\nx,1,,2,3\nz,3,,,", [("| a | b | c | d |", (1, 2, 3))]),
        ("a,b,,c,d\nx,1,,y,2\nz,3,,w,4", [("| a | b | c | d |", (1, 2, 3))]),
    ],
)
def test_tables_are_told_apart_from_titles_notes_and_each_other(read, source, expected):
    assert layout(read("a.csv", source)) == expected


@pytest.mark.parametrize(
    "source",
    [
        "Part;Price\rValve;4,5\rPump;9,5",
        "Part\tPrice\t\r\nValve\t4,5\t\r\nPump\t9,5\t\r\n\t\t\r\n",
        'Part, Price\nValve, "4,5"\n"Pump","9,5"',
        "sep=|\nPart|Price\nValve|4,5\nPump|9,5",
        "Prices, net, 2025\n\nPart;Price\nValve;4,5\nPump;9,5",
    ],
)
def test_any_csv_dialect_gives_the_same_table(read, source):
    assert read("a.csv", source).blocks[-1].text == TABLE


def test_an_unclosed_quotation_mark_does_not_swallow_later_rows(text):
    assert text("a.csv", 'Part,Size\n"Valve,4\nPump,9\n').endswith('| "Valve | 4 |\n| Pump | 9 |')


def test_a_sheet_over_the_cell_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(sheet, "MAX_CELLS", 3)
    with pytest.raises(FileTooLarge, match="3 cells"):
        read("a.csv", "a,b\n1,2")


def test_an_old_workbook_is_read_as_displayed(text):
    book = xlwt.Workbook()
    page = book.add_sheet("Stock")
    page.write_merge(0, 0, 0, 1, "Terms")
    page.write(1, 0, DAY, xlwt.easyxf(num_format_str="YYYY-MM-DD"))
    page.write(1, 1, 0.15, xlwt.easyxf(num_format_str="0%"))
    for column, name in enumerate(["Part", "Valve"]):
        page.write(column, 2, name)
    assert (
        text("a.xls", book)
        == "# Stock\n\n| Terms | Terms | Part |\n|---|---|---|\n| 2025-03-14 | 15% | Valve |"
    )


def test_an_opendocument_sheet_unfolds_its_repeats_but_not_its_empty_space(read):
    body = """<table:table table:name="Stock">
        <table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>
        <table:table-row><table:table-cell><text:p>Part</text:p></table:table-cell>
          <table:table-cell><text:p>Net<text:s/>share</text:p></table:table-cell></table:table-row>
        <table:table-row table:number-rows-repeated="2">
          <table:table-cell table:number-columns-repeated="2" office:value="0.15"><text:p>15%</text:p>
          </table:table-cell><table:table-cell table:number-columns-repeated="16000"/></table:table-row>
        <table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row></table:table>"""
    _, table = read("a.ods", open_document("spreadsheet", body)).blocks
    assert table.text == "| Part | Net share |\n|---|---|\n| 15% | 15% |\n| 15% | 15% |"
    assert table.place == Place(sheet="Stock", rows=(3, 4, 5))


def test_group_names_that_are_not_merged_stand_over_all_their_columns(text):
    shown = text("a.csv", ",Adults,,Children,\nPool,Day,Week,Day,Week\nLido,7,30,4,15\n")
    assert shown.startswith("|  | Adults | Adults | Children | Children |\n")
