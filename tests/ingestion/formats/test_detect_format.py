import random

import docx
import openpyxl
import pptx
import pytest

from ingestion.errors import CorruptFile, EmptyFile, PasswordProtected, UnsupportedFormat
from ingestion.readers.detection import Format, detect
from tests.ingestion.formats.files import compound_file, open_document, picture, saved, zipped

PROSE = "Dear team, hello.\nWe moved, at last.\nCome by, any time.\n"
CASES = [
    ("report.pdf", saved(docx.Document()), Format.DOCX),
    ("deck", saved(pptx.Presentation()), Format.PPTX),
    ("book.XLS", saved(openpyxl.Workbook()), Format.XLSX),
    ("letter.zip", open_document("text", ""), Format.ODT),
    ("bundle.docx", zipped({"word/notes.txt": "x"}), Format.ZIP),
    ("scan.txt", b"%PDF-1.7\n", Format.PDF),
    ("download", b"HTTP junk\r\n%PDF-1.4\n1 0 obj", Format.PDF),
    ("notes.md", "Each file starts with\n%PDF-1.7\nand so on.", Format.MARKDOWN),
    *[("photo.pdf", picture(kind), Format.IMAGE) for kind in ("PNG", "JPEG", "TIFF", "WEBP")],
    ("photo", b"\0\0\0\x18ftypheic\0\0\0\0", Format.IMAGE),
    ("export.xls", "<table><tr><td>1</td></tr></table>", Format.HTML),
    ("export.xls", "part\tprice\nvalve\t4\n", Format.CSV),
    ("export.txt", "part\tprice\nvalve\t4\npump\t9\n".encode("utf-16"), Format.CSV),
    ("PRICES.CSV", "part\nvalve\n", Format.CSV),
    ("letter.txt", PROSE, Format.TEXT),
    ("steps.txt", "1.\tOpen it\n2.\tFill it\n3.\tClose it\n", Format.TEXT),
    ("cars.txt", "BMW and MZ make motorcycles.", Format.TEXT),
    ("README", "# Title\n\nSome text.\n", Format.MARKDOWN),
    ("README.md", '<p align="center">Logo</p>\n\n# Title\n', Format.MARKDOWN),
    ("data", '[{"a": 1}]', Format.JSON),
    ("saved.msg", "From: a@example.com\r\nMIME-Version: 1.0\r\n\r\nHello", Format.EML),
    ("old.docx", compound_file({"WordDocument": b"x"}), Format.DOC),
    ("old.ppt", compound_file({"PowerPoint Document": b"x"}), Format.PPT),
    ("letter.doc", b"{\\rtf1 Hello}", Format.RTF),
    ("memo.txt", "From: Sales\nTo: All\n\nHello", Format.TEXT),
]


@pytest.mark.parametrize(("name", "content", "format"), CASES, ids=[f"{case[0]}-{case[2]}" for case in CASES])
def test_content_decides_before_the_name(store, name, content, format):
    assert detect(store(content), name) is format


REFUSALS = [
    ("empty.txt", b"", EmptyFile, "empty"),
    ("blank.txt", b"\xef\xbb\xbf \r\n", EmptyFile, "empty"),
    ("locked.xlsx", compound_file({"EncryptedPackage": b"x"}), PasswordProtected, "password"),
    ("files.7z", b"7z\xbc\xaf\x27\x1c", UnsupportedFormat, "ZIP"),
    ("cut.docx", saved(docx.Document())[:5000], CorruptFile, "damaged"),
    ("zeros.pdf", bytes(3000), CorruptFile, "damaged"),
    ("noise.bin", random.Random(1).randbytes(5000), UnsupportedFormat, "cannot read"),
]


@pytest.mark.parametrize(("name", "content", "error", "cause"), REFUSALS, ids=[case[0] for case in REFUSALS])
def test_a_refusal_names_the_true_cause(store, name, content, error, cause):
    with pytest.raises(error, match=cause):
        detect(store(content), name)
