"""The same sentence, formatted in each format's own way, reads the same."""

import io

import docx
import pptx
import pytest
import xlsxwriter
import xlwt
from docx.enum.style import WD_STYLE_TYPE

from ingestion.errors import FileTooLarge
from tests.ingestion.formats.files import open_document, zipped
from tests.ingestion.formats.test_read_documents import paragraph, run, word_file

RUNS = [
    *(("Pay ", ""), ("3", "struck"), ("0", "struck"), ("45 for 10", ""), ("3", "raised"), (" CO", "")),
    *(("2", "lowered"), (" at 50 ", ""), ("m", "Symbol"), ("g ", ""), ("ü", "Wingdings")),
]
SEEN = "Pay [struck out: 30] 45 for 10³ CO₂ at 50 μg ✓"
WITH_HIDDEN = [*RUNS, (" secret", "hidden")]
OPEN_STYLES = "".join(
    f'<style:style style:name="base {name}"><style:text-properties {setting}/></style:style>'
    f'<style:style style:name="{name}" style:parent-style-name="base {name}"/>'
    for name, setting in {
        "struck": 'style:text-line-through-style="solid"',
        "raised": 'style:text-position="super 58%"',
        "lowered": 'style:text-position="-33% 58%"',
        "Symbol": 'style:font-name="Symbol"',
        "Wingdings": 'style:font-name="Wingdings"',
        "hidden": 'text:display="none"',
    }.items()
)
OPEN_TEXT = "<text:p>{}</text:p>".format(
    "".join(f'<text:span text:style-name="{kind}">{text}</text:span>' for text, kind in WITH_HIDDEN)
)
CSS = """.struck { text-decoration: line-through }
    p > .raised { vertical-align: super } .lowered { vertical-align: sub }
    .Symbol { font-family: "Symbol", serif } .Wingdings { font-family: Wingdings } .hidden { display: none }
    @media print { p { display: none } }"""
SPANS = "<p>{}</p>".format("".join(f'<span class="{kind}">{text}</span>' for text, kind in WITH_HIDDEN))


def word():
    document = docx.Document()
    line = document.add_paragraph()
    for kind in {kind for _, kind in WITH_HIDDEN}:
        font = document.styles.add_style(f"my {kind}", WD_STYLE_TYPE.CHARACTER).font
        font.strike, font.hidden, font.name = kind == "struck", kind == "hidden", kind
        font.superscript, font.subscript = kind == "raised", kind == "lowered"
    for text, kind in WITH_HIDDEN:
        line.add_run(text, f"my {kind}")
    return document


def slides():
    deck = pptx.Presentation()
    line = (
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9).text_frame.paragraphs[0]
    )
    settings = {
        "struck": {"strike": "sngStrike"},
        "raised": {"baseline": "30000"},
        "lowered": {"baseline": "-25000"},
    }
    for text, kind in RUNS:
        piece = line.add_run()
        piece.text, piece.font.name = text, kind
        piece.font._element.attrib.update(settings.get(kind, {}))
    return deck


def workbook():
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        fonts = {"struck": {"font_strikeout": 1}, "raised": {"font_script": 1}, "lowered": {"font_script": 2}}
        formats = [book.add_format(fonts.get(kind, {"font_name": kind or "Arial"})) for _, kind in RUNS]
        book.add_worksheet().write_rich_string(
            0, 0, *(x for f, (t, _) in zip(formats, RUNS, strict=True) for x in (f, t))
        )
    return saved.getvalue()


def old_workbook():
    book = xlwt.Workbook()
    fonts = {"struck": "struck_out on", "raised": "escapement superscript", "lowered": "escapement subscript"}
    rich = [(text, xlwt.easyfont(fonts.get(kind, f"name {kind or 'Arial'}"))) for text, kind in RUNS]
    book.add_sheet("Fees").write_rich_text(0, 0, rich)
    return book


def xml_workbook():
    tags = {"struck": "S", "raised": "Sup", "lowered": "Sub"}
    rich = "".join(
        f'<{tags.get(kind, "Font")} Face="{kind}">{text}</{tags.get(kind, "Font")}>' for text, kind in RUNS
    )
    return f'<?xml version="1.0"?><Workbook><Worksheet><Table><Row><Cell><Data>{rich}</Data></Cell></Row></Table></Worksheet></Workbook>'  # noqa: E501


def rich_text():
    words = {
        "struck": r"\strike",
        "raised": r"\super",
        "lowered": r"\sub",
        "Symbol": r"\f1",
        "Wingdings": r"\f2",
    }
    body = "".join(
        f"{{{(words | {'hidden': chr(92) + 'v'}).get(kind, words['lowered'] + '0')} {text}}}"
        for text, kind in WITH_HIDDEN
    )
    fonts = r"{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 0505}Symbol;}{\f2\fcharset2 Wingdings;}}"
    return r"{\rtf1\ansi" + fonts + body.replace("ü", r"\'fc") + r"{\deleted gone}\par}"


def book():
    index = '<package><manifest><item id="a" href="a.html"/></manifest><spine><itemref idref="a"/></spine></package>'
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
            **{"book.opf": index, "a.html": f'<link rel="stylesheet" href="a.css">{SPANS}', "a.css": CSS},
        }
    )


FILES = {
    "a.docx": word,
    "a.pptx": slides,
    "a.xlsx": workbook,
    "a.xls": old_workbook,
    "xml.xls": xml_workbook,
    "a.rtf": rich_text,
    "a.epub": book,
    "a.html": lambda: f"<style>{CSS}</style>{SPANS}",
    "a.eml": lambda: (
        f"From: a@example.com\nContent-Type: text/html; charset=utf-8\n\n<style>{CSS}</style>{SPANS}"
    ),
    "a.odt": lambda: open_document("text", OPEN_TEXT, OPEN_STYLES),
    "a.odp": lambda: open_document(
        "presentation", f"<draw:page><draw:frame>{OPEN_TEXT}</draw:frame></draw:page>", OPEN_STYLES
    ),
    "a.ods": lambda: open_document(
        "spreadsheet",
        f"<table:table><table:table-row><table:table-cell>{OPEN_TEXT}</table:table-cell></table:table-row></table:table>",
        OPEN_STYLES,
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_formatting_that_carries_meaning_is_read_in_every_format(read, name):
    assert read(name, FILES[name]()).blocks[-1].text == SEEN


def test_a_whole_cell_that_is_struck_out_is_marked_and_has_no_value(read):
    saved = io.BytesIO()
    with xlsxwriter.Workbook(saved) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Item", "Fee"])
        sheet.write_row(1, 0, ["Old", 99.4], book.add_format({"font_strikeout": 1, "num_format": "0"}))
    cells = "<table:table-cell><text:p>{}</text:p></table:table-cell>"
    struck = '<table:table-cell table:style-name="struck" office:value="99.4"><text:p>99</text:p></table:table-cell>'
    rows = (cells.format("Item") + cells.format("Fee"), cells.format("Old") + struck)
    table = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    for content in (
        saved.getvalue(),
        open_document("spreadsheet", f"<table:table>{table}</table:table>", OPEN_STYLES),
    ):
        block = read("a", content).blocks[-1]
        assert block.text.endswith("| [struck out: 99] |")
        assert not block.raw


def test_an_empty_form_field_does_not_give_its_prompt(text):
    prompt = "<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr><w:sdtContent>{}</w:sdtContent></w:sdt>"
    body = (
        paragraph(run("Fee: ") + prompt.format(run("Click here"))),
        prompt.format(paragraph(run("Type here"))),
    )
    assert text("a.docx", word_file(*body)) == "Fee:"
    assert (
        text("a.odt", open_document("text", "<text:p>Fee: <text:placeholder>Sum</text:placeholder></text:p>"))
        == "Fee:"
    )
    assert text("a.html", '<p>Fee: <select><option value="">Choose one<option>9</select></p>') == "Fee:"


def test_text_that_a_click_unfolds_is_kept(text):
    css = "<style>.open .answer, .row { display: block } .answer, .draft { display: none }</style>"
    assert (
        text("a.html", f'{css}<p class="answer">Yes, daily.</p><p class="draft row">No.</p>') == "Yes, daily."
    )


def test_hidden_sections_are_left_out_and_grouped_rows_are_not(text):
    row = (
        "<table:table-row>"
        + "<table:table-cell><text:p>{}</text:p></table:table-cell>" * 2
        + "</table:table-row>"
    )
    table = f"{row.format('A', 'B')}<table:table-row-group>{row.format('c', 'd')}</table:table-row-group>"
    hidden = '<text:section text:is-hidden="true"><text:p>No</text:p></text:section>'
    assert text("a.odt", open_document("text", f"<table:table>{table}</table:table>{hidden}")) == (
        "| A | B |\n|---|---|\n| c | d |"
    )


def test_a_table_inside_a_cell_follows_with_its_rows_label(text):
    inner = "<table><tr><th>Room<th>Seats<tr><td>Loft<td>25</table>"
    shown = text("a.html", f"<table><tr><th>Venue<th>Rooms<tr><td>Birch<td>{inner}</table>")
    assert shown.endswith(
        "| Birch | (table below) |\n\n| Venue | Room | Seats |\n|---|---|---|\n| Birch | Loft | 25 |"
    )


@pytest.mark.parametrize(
    ("grid", "seen"),
    [
        (
            [["Basic", "Plus"], ["Mail\n9 euros", "Phone\n30 euros"]],
            "## Basic/Mail/9 euros/## Plus/Phone/30 euros",
        ),
        ([["Cost", "It is low."], ["Risk", "It is high."]], "Cost/It is low./Risk/It is high."),
        ([["Basic", "Plus"], ["9 euros", "30 euros"]], "| Basic | Plus |\n|---|---|\n| 9 euros | 30 euros |"),
    ],
)
def test_a_slide_is_read_by_the_places_of_its_shapes(text, grid, seen):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for y, x in (1, 1), (0, 0), (0, 1), (1, 0):
        shapes.add_textbox(x * 1000, y * 1000, 1050, 1050).text_frame.text = grid[y][x]
    assert "/".join(text("a.pptx", deck).split("\n\n")[1:]) == seen


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "a," * 4000 + "\n" + "1,2\n" * 4000),
        ("a.html", "<table><tr>" + "<th>a" * 4000 + "<tr><td>1" * 4000),
    ],
    ids=["csv", "html"],
)
def test_a_small_table_that_would_pad_out_to_millions_of_cells_is_refused(read, name, content):
    with pytest.raises(FileTooLarge, match="4,000 columns"):
        read(name, content)
