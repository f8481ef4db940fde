import datetime

import pymupdf
import pytest

from ingestion.errors import CorruptFile, PasswordProtected
from ingestion.readers.pdf import inspect
from ingestion.text.blocks import Properties


def test_pages_title_author_and_date_come_from_the_file(pdf):
    pdf.new_page()
    pdf.document.set_metadata(
        {"title": "Pump manual", "author": "Works office", "creationDate": "D:20240314093000Z"}
    )
    assert inspect(pdf.save()) == (2, Properties("Pump manual", "Works office", datetime.date(2024, 3, 14)))


@pytest.mark.parametrize(
    "title",
    ["Microsoft Word - x.doc", "untitled", "Untitled-1", "plan.indd", "0001558370-19-000470", "Slide 1"],
)
def test_a_title_that_a_program_made_up_is_ignored(pdf, title):
    pdf.document.set_metadata({"title": title, "creationDate": "D:20241399"})
    assert inspect(pdf.save())[1] == Properties()


def test_nul_is_removed_from_the_title_and_the_text(pdf):
    pdf.text(60, 100, "The boiler~ is serviced every spring")
    pdf.map_characters(lambda code: 0 if code == ord("~") else code)
    pdf.document.set_metadata({"title": "x"})
    info = int(pdf.document.xref_get_key(-1, "Info")[1].split()[0])
    pdf.document.update_object(info, r"<</Title (Boiler notes\000) /Producer (a\000b)>>")
    assert inspect(pdf.save())[1].title == "Boiler notes"
    [text] = pdf.texts()
    assert "\0" not in text
    assert text.startswith("The boiler") and text.endswith("is serviced every spring")


def test_a_file_that_needs_a_password_is_refused(pdf):
    with pytest.raises(PasswordProtected):
        inspect(pdf.save(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="open", owner_pw="own"))


def test_a_file_that_only_restricts_editing_is_read(pdf):
    assert inspect(pdf.save(encryption=pymupdf.PDF_ENCRYPT_AES_256, owner_pw="own"))[0] == 1


@pytest.mark.parametrize("content", [b"%PDF-1.7\nnothing more", b"plain words", b""])
def test_a_damaged_file_is_refused(tmp_path, content):
    (tmp_path / "bad.pdf").write_bytes(content)
    with pytest.raises(CorruptFile):
        inspect(tmp_path / "bad.pdf")
