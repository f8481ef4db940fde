import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from ingestion.errors import CorruptFile, FileTooLarge, PasswordProtected
from ingestion.readers.common import package
from ingestion.text.blocks import Kind, Properties
from tests.ingestion.formats.files import open_document, parts_of, picture, zipped

NAMESPACES = nsdecls("w", "m") + ' xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006"'


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(content, style=""):
    return f"<w:p><w:pPr>{style}</w:pPr>{content}</w:p>"


def clause(text, level, list_id=90, style=""):
    return paragraph(
        run(text), f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr>{style}'
    )


def word_file(*body):
    document = docx.Document()
    document.element.body[:0] = parse_xml(f"<w:body {NAMESPACES}>{''.join(body)}</w:body>")
    levels = "".join(
        f'<w:lvl w:ilvl="{level}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{form}"/></w:lvl>'
        for level, (style, form) in enumerate(
            [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")]
        )
    )
    document.part.numbering_part.element.extend(
        parse_xml(f"""<w:numbering {NAMESPACES}><w:abstractNum w:abstractNumId="90">{levels}</w:abstractNum>
        <w:num w:numId="90"><w:abstractNumId w:val="90"/></w:num>
        <w:num w:numId="91"><w:abstractNumId w:val="90"/>
        <w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>""")
    )
    return document


def test_tracked_changes_are_read_as_accepted(text):
    change = f"<w:del><w:r><w:delText>30</w:delText></w:r></w:del><w:ins>{run('45')}</w:ins>"
    moved = paragraph(f"<w:moveFrom>{run('Moved away')}</w:moveFrom>")
    assert (
        text("a.docx", word_file(paragraph(run("Notice: ") + change + run(" days")), moved))
        == "Notice: 45 days"
    )


def test_struck_out_raised_and_hidden_text_does_not_run_into_a_number(text):
    runs = run("30", "<w:strike/>") + run("45") + run("2", '<w:vertAlign w:val="superscript"/>')
    assert text("a.docx", word_file(paragraph(runs + run("9", "<w:vanish/>")))) == "[struck out: 30] 45²"


def test_a_text_box_is_read_once(text):
    box = f"<w:txbxContent>{paragraph(run('max load 250 kg'))}</w:txbxContent>"
    both = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"
    body = paragraph(f"{run('Crane')}<w:r><mc:AlternateContent>{both}</mc:AlternateContent></w:r>")
    assert text("a.docx", word_file(body)) == "Crane\n\nmax load 250 kg"


def test_clauses_get_the_numbers_that_word_shows(text):
    body = [clause(name, 0) for name in "ABCD"]
    body += [clause("Rent", 1), clause("Monthly", 2), clause("", 1, style="<w:rPr><w:del/></w:rPr>")]
    body += [clause("Notice", 1), clause("In writing", 2), clause("Annex", 0, 91), clause("Plan", 0, 91)]
    assert text("a.docx", word_file(*body)).split("\n")[3:] == [
        *("4. D", "4.1 Rent", "(a) Monthly", "4.2 Notice", "(a) In writing", "1. Annex", "2. Plan")
    ]


def test_headings_lists_tables_comments_and_margins_are_read(text):
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Policy 7"
    document.add_heading("Leave", 2)
    document.add_comment(document.add_paragraph("Ask first", "List Bullet").runs, "Whom?", author="HR")
    table = document.add_table(3, 2)
    table.cell(1, 0).merge(table.cell(2, 0))
    for row, column, value in [(0, 0, "Town"), (0, 1, "Days"), (1, 0, "York"), (1, 1, "25"), (2, 1, "28")]:
        table.cell(row, column).text = value
    assert text("a.docx", document).split("\n\n") == [
        *("Policy 7", "## Leave", "- Ask first", "Comment by HR: Whom?"),
        "| Town | Days |\n|---|---|\n| York | 25 |\n| York | 28 |",
    ]


def test_a_footnote_follows_its_paragraph(text):
    parts = parts_of(word_file(paragraph(run("Fee 40") + '<w:r><w:footnoteReference w:id="5"/></w:r>')))
    note = f'<w:footnote w:id="5">{paragraph(run("Net of tax"))}</w:footnote>'
    parts["word/footnotes.xml"] = f"<w:footnotes {NAMESPACES}>{note}</w:footnotes>"
    link = b'<Relationship Id="n" Type="x/footnotes" Target="footnotes.xml"/></Relationships>'
    parts["word/_rels/document.xml.rels"] = parts["word/_rels/document.xml.rels"].replace(
        b"</Relationships>", link
    )
    assert text("a.docx", zipped(parts)) == "Fee 40[^1]\n\n[^1] Net of tax"


def test_an_equation_keeps_its_structure(text):
    fraction = "<m:f><m:num><m:r><m:t>a+b</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f>"
    assert text("a.docx", word_file(paragraph(f"<m:oMath>{fraction}</m:oMath>"))) == "(a+b)/2"


def test_properties_are_taken_but_not_the_defaults_of_a_program(read):
    document = docx.Document()
    assert read("a.docx", document).properties == Properties()
    document.core_properties.title, document.core_properties.author = "Lease", "Legal"
    assert read("a.docx", document).properties == Properties("Lease", "Legal")


@pytest.mark.parametrize(
    ("words", "ending", "is_read"), [(0, b"", True), (50, b"", False), (0, b"blurred", False)]
)
def test_a_legible_picture_is_read_where_it_stands_in_for_text(read, words, ending, is_read):
    document = docx.Document()
    document.add_paragraph("word " * words)
    document.add_picture(io.BytesIO(picture() + ending))
    reading = read("a.docx", document)
    assert any(block.text.startswith("paged") for block in reading.blocks) is is_read
    assert len(reading.notes) == 1


def test_an_entity_cannot_read_a_file_of_the_server(text, tmp_path):
    (tmp_path / "secret").write_text("private")
    parts = parts_of(word_file(paragraph(run("Open MARK"))))
    doctype = f'<!DOCTYPE d [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]><w:document'.encode()
    parts["word/document.xml"] = (
        parts["word/document.xml"].replace(b"<w:document", doctype).replace(b"MARK", b"&x;")
    )
    assert text("a.docx", zipped(parts)) == "Open"


def test_a_damaged_part_is_a_corrupt_file(read):
    with pytest.raises(CorruptFile):
        read("a.docx", zipped(parts_of(docx.Document()) | {"word/document.xml": "<w:document"}))


def test_a_part_that_unpacks_too_large_is_refused(read, monkeypatch):
    monkeypatch.setattr(package, "MAX_PART_BYTES", 1000)
    with pytest.raises(FileTooLarge):
        read("a.docx", docx.Document())


def test_opendocument_text_has_numbers_notes_and_tables_but_no_deletions(read):
    styles = """<text:list-style style:name="L">
        <text:list-level-style-number text:level="1" style:num-format="1" text:start-value="4"/>
        <text:list-level-style-number text:level="2" style:num-format="1" text:display-levels="2"/>
        </text:list-style>"""
    body = """<text:tracked-changes><text:deletion><text:p>30</text:p></text:deletion></text:tracked-changes>
        <text:h text:outline-level="2">Terms</text:h>
        <text:list text:style-name="L"><text:list-item><text:p>Notice</text:p><text:list><text:list-item>
        <text:p>45<text:s/><text:span>days</text:span></text:p></text:list-item></text:list></text:list-item></text:list>
        <text:p>Fee<text:note><text:note-citation>1</text:note-citation>
        <text:note-body><text:p>Net</text:p></text:note-body></text:note></text:p>
        <table:table><table:table-row><table:table-cell table:number-columns-spanned="2"><text:p>A</text:p>
        </table:table-cell><table:covered-table-cell/></table:table-row>
        <table:table-row><table:table-cell/><table:table-cell><text:p>B</text:p></table:table-cell>
        </table:table-row></table:table>"""
    blocks = read("a.odt", open_document("text", body, styles)).blocks
    assert [block.text for block in blocks] == [
        *("Terms", "4 Notice\n4.1 45 days", "Fee[^1]", "[^1] Net", "| A | A |\n|---|---|\n|  | B |")
    ]
    assert (blocks[0].kind, blocks[0].level) == (Kind.HEADING, 2)


def test_a_locked_opendocument_file_asks_for_an_unlocked_copy(read):
    manifest = {"META-INF/manifest.xml": "<manifest><file-entry><encryption-data/></file-entry></manifest>"}
    with pytest.raises(PasswordProtected):
        read("a.odt", open_document("text", "", parts=manifest))
