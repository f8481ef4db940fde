"""Older formats, and what other programs export. LibreOffice saved the files in `saved/`."""

import gzip
import json
from pathlib import Path

import pytest

from ingestion.text.blocks import Kind
from tests.ingestion.formats.files import zipped


def saved(name):
    return gzip.decompress((Path(__file__).parent / "saved" / f"{name}.gz").read_bytes())


def test_an_old_word_file_is_read_with_its_formatting(text):
    shown = text("a.doc", saved("berth_rules.doc")).split("\n\n")
    assert shown[:2] == ["# Berth rules", "Notice is [struck out: 30] 45 days and [struck out: 12] 15 euros."]
    assert shown[2].endswith("whatever their size.] [struck out: Cats are too.]")
    assert shown[3:7] == [
        "Limit 10³ units of CO₂ per m², 10⁻⁶ on the 1st. Zürich Привет 日本.[^1]",
        "[^1] A footnote.",
        "Give 50 μg or 60 μg at −20, ≥5. Seen ✓ and ✓: ☐ Yes ☑ No",
        "1. First step\n2. Second step",
    ]
    assert shown[-2:] == ["Harbour office header", "Comment: Check this dose."]


def test_an_old_deck_is_read_by_slide_and_by_column(read):
    blocks = [(block.place.slide, block.text) for block in read("a.ppt", saved("plans.ppt")).blocks]
    assert blocks[7:10] == [(1, "Gold"), (1, "Reply within 1 hour"), (1, "Costs 900 euros a month")]
    assert blocks[11][1].endswith("10³ CO₂ 50 μg")
    assert blocks[-1] == (2, "Speaker notes:\nSpeak slowly.")


def test_the_symbols_and_check_boxes_that_word_writes_as_fields_are_read(text):
    symbol = r'{\field{\*\fldinst SYMBOL 163 \\f "Symbol" \\s 11}{\fldrslt\f3\fs22}}'
    box = r"{\field{\*\fldinst{ FORMCHECKBOX }{\*\formfield{\fftype1\ffres%d\ffhps20\ffdefres1}}}{\fldrslt }}"
    assert text("a.doc", rf"{{\rtf1\ansi {symbol}5 {box % 25}Yes {box % 0}No\par}}") == "≤5 ☒ Yes ☐ No"


def test_a_saved_web_page_is_read_as_a_page(read):
    page = "<title>Rota</title><nav>Home</nav><p>Pay 85 =E2=82=AC<i class=3Dx> no</i></p>"
    parts = [
        f"text/html; charset=UTF-8\nContent-Transfer-Encoding: quoted-printable\n\n{page}",
        "text/css\n\n.x{display:none}",
    ]
    head = 'Subject: Exported\nMIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n'
    reading = read("a.doc", head + "".join(f"--b\nContent-Type: {part}\n" for part in parts) + "--b--")
    assert ([block.text for block in reading.blocks], reading.properties.title) == (["Pay 85 €"], "Rota")


def test_an_xml_spreadsheet_is_read_as_displayed(read):
    def cell(kind, value, more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data></Cell>'

    names = "".join(cell("String", name) for name in ("Due", "Note", "Rate"))
    values = cell("DateTime", "2026-03-02T00:00:00.000") + cell("Number", 0.15, 'ss:Index="3" ss:StyleID="p"')
    [_, table] = read(
        "a.xls",
        '<?xml version="1.0"?><Workbook xmlns="urn:x" xmlns:ss="urn:x"><Styles><Style ss:ID="p">'
        '<NumberFormat ss:Format="Percent"/></Style></Styles><Worksheet ss:Name="Fees"><Table>'
        f'<Row ss:Index="3">{names}</Row><Row>{values}</Row></Table></Worksheet></Workbook>',
    ).blocks
    assert table.text.endswith("| 2026-03-02 |  | 15.00% |")
    assert (table.place.sheet, table.place.rows) == ("Fees", (3, 4))


@pytest.mark.parametrize(
    ("source", "seen"),
    [
        (
            "<rss><channel><title>News</title><item><title>Lift</title><pubDate>2 Mar 2026</pubDate>"
            "<description>&lt;p&gt;It is &lt;b&gt;shut&lt;/b&gt;.&lt;/p&gt;</description></item></channel></rss>",
            "# News\n\n## Lift\n\nDate: 2 Mar 2026\n\nIt is shut.",
        ),
        (
            '<stock><site>Leeds</site><part id="A1"><price unit="EUR">4</price></part>'
            '<part id="B2"><price>7</price></part></stock>',
            "site: Leeds\n\n| id | price |\n|---|---|\n| A1 | 4 (unit: EUR) |\n| B2 | 7 |",
        ),
        (
            "<topic><title>Oil</title><body><p>Use 10<sup>3</sup> drops.</p><p>Wait.</p></body></topic>",
            "# Oil\n\n# body\n\nUse 10³ drops.\nWait.",
        ),
        ("<a><b>Nuts & bolts</b><c>9</c></a>", "Nuts & bolts\n9"),
        (
            '<w:wordDocument xmlns:w="http://schemas.microsoft.com/office/word/2003/wordml"><w:body><w:p><w:r>'
            "<w:rPr><w:strike/></w:rPr><w:t>30</w:t></w:r><w:r><w:t>45</w:t></w:r></w:p></w:body></w:wordDocument>",
            "[struck out: 30] 45",
        ),
    ],
    ids=["feed", "records", "prose", "broken", "word"],
)
def test_xml_is_read_without_its_markup(text, source, seen):
    assert text("a.xml", source) == seen


@pytest.mark.parametrize(
    "source",
    [
        "WEBVTT\n\nNOTE draft\n\nid/1\n00:01.000 --> 00:03.000\n<v Ana Roy>The van\ncosts</v>\n\n"
        "00:03.000 --> 00:05.000\n<v Ana Roy>90 &amp; tax.</v>\n\n01:02:03.000 --> 01:02:05.000\n<v Ben>Fine.</v>",
        "1\r\n00:00:01,000 --> 00:00:03,000\r\nAna Roy: The van\r\n<i>costs</i>\r\n\r\n"
        "2\r\n00:00:03,000 --> 00:00:05,000"
        "\r\n90 & tax.\r\n\r\n3\r\n01:02:03,000 --> 01:02:05,000\r\nBen: Fine.\r\n",
    ],
    ids=["vtt", "srt"],
)
def test_a_transcript_gives_each_speakers_whole_sentences_with_their_time(read, source):
    assert [(block.place.time, block.text) for block in read("a.txt", source).blocks] == [
        ("0:00:01", "Ana Roy: The van costs 90 & tax."),
        ("1:02:03", "Ben: Fine."),
    ]


def test_a_slack_export_has_names_dates_and_threads(text):
    def day(*messages):
        return json.dumps(
            [{"type": "message", "user": user, "ts": ts, **rest} for user, ts, rest in messages]
        )

    asked = "1772442000.000100"
    export = {
        "users.json": json.dumps([{"id": "U1", "real_name": "Ana Roy"}, {"id": "U2", "name": "ben"}]),
        "channels.json": "[]",
        "move/2026-03-02.json": day(
            ("U1", asked, {"text": "<@U2>, when?"}), ("U1", "1772442060.1", {"text": "Lunch!"})
        ),
        "move/2026-03-03.json": day(("U2", "1772528400.1", {"text": "~Monday~ Friday", "thread_ts": asked})),
    }
    assert text("a.zip", zipped(export)).split("\n\n") == [
        "# #move",
        "## 2026-03-02",
        "Ana Roy (2026-03-02 09:00 UTC): ben, when?\n"
        "ben (2026-03-03 09:00 UTC, replying to Ana Roy): [struck out: Monday] Friday",
        "Ana Roy (2026-03-02 09:01 UTC): Lunch!",
    ]


@pytest.mark.parametrize("name", ["limits.yaml", "Dockerfile", "run.py"])
def test_code_and_configuration_keep_their_lines(read, name):
    source = "# Limits for each of the services.\nbilling:\n  replicas: 3\n\n  limits:\n    memory: 1Gi"
    assert [(block.kind, block.text) for block in read(name, source).blocks] == [(Kind.CODE, source)]


def test_the_picture_on_an_old_slide_goes_to_ocr(read):
    assert read("a.ppt", saved("sign.ppt")).blocks[-1].text.startswith("paged")


def test_a_heading_in_rich_text_is_told_by_the_name_of_its_style(text):
    styles = r"{\stylesheet{\s0 Normal;}{\s2\sbasedon0\b Heading 2;}}"
    assert text("a.rtf", rf"{{\rtf1\ansi{styles}\pard\s2 Fees\par\pard\s0 None.\par}}") == "## Fees\n\nNone."
