"""Plants personal data in every place of every format, and then reads every route as a viewer."""

import io
import re
from email.message import EmailMessage

import docx
import openpyxl
import pptx
import pymupdf
import pytesseract
import pytest
from PIL import Image

from ingestion.corpus.editing import rename_document, set_metadata
from ingestion.corpus.links import link
from ingestion.corpus.queueing import reread_collection
from ingestion.models import Collection, Document
from tests.files import scanned_pdf, typed_pdf
from tests.ingestion.formats.files import open_document, saved, zipped
from tests.library import queue, run_jobs
from tests.permissions.routes import address_of, routes_of
from tests.portal.pages import HTMX, body

SENTENCE = "The gate permit was signed by Margaret Holloway on Monday."
# Only the first is in any sentence. A tagger can do little with the others, where they stand.
PLANTED = re.compile(r"Holloway|Okonkwo|Lindqvist|Raghunathan|Whitfield|55501234|王伟", re.I)
QUESTION = "Who signed the gate permit?"


def pdf():
    pages = [f"\n\n{SENTENCE} The {part} is checked weekly." for part in ("pump", "valve", "boiler")]
    document = pymupdf.open(stream=typed_pdf(*pages, title="For Priya Raghunathan", author="D. Whitfield"))
    badge = pymupdf.open(stream=typed_pdf("Anna Lindqvist"))[0].get_pixmap(dpi=200, clip=(60, 60, 260, 100))
    for page in document:
        page.insert_text((72, 40), "Prepared for Chidi Okonkwo", fontsize=11)
        page.insert_text((72, 810), f"Checked by Margaret Holloway, page {page.number + 1}", fontsize=11)
        page.insert_image((72, 300, 272, 340), pixmap=badge)
    return document.tobytes(deflate=True)


def word():
    document = docx.Document()
    document.core_properties.title, document.core_properties.author = "For Priya Raghunathan", "Whitfield"
    document.sections[0].header.paragraphs[0].text = "Prepared for Chidi Okonkwo"
    document.add_comment(document.add_paragraph(SENTENCE).runs, "Ask Anna Lindqvist.", "Darnell Whitfield")
    return saved(document)


def workbook():
    book = openpyxl.Workbook()
    book.properties.creator, book.active.title = "Whitfield", "okonkwo 2024"
    for row in (
        ["Permit", "Surname", "Phone"],
        ["Gate", "Lindqvist", 55501234],
        ["Yard", "Holloway", 55501299],
    ):
        book.active.append(row)
    return saved(book)


def slides():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text, slide.placeholders[1].text = "A talk by Priya Raghunathan", SENTENCE
    slide.notes_slide.notes_text_frame.text = "Thank Anna Lindqvist."
    return saved(deck)


def mail():
    message = EmailMessage()
    message["From"], message["Subject"] = "Chidi Okonkwo <c.okonkwo@example.org>", "For Priya Raghunathan"
    message.set_content(SENTENCE)
    message.add_attachment(b"The yard is locked at night.", "text", "plain", filename="alindqvist.txt")
    return message.as_bytes()


FILES = {
    "Holloway permit.pdf": pdf,
    "scan_dwhitfield.pdf": lambda: scanned_pdf(SENTENCE),
    "MargaretHolloway.docx": word,
    "permits.xlsx": workbook,
    "talk.pptx": slides,
    "mail.eml": mail,
    "all.zip": lambda: zipped({"okonkwo/lindqvist-cv.txt": SENTENCE, "whitfield.pdf": b"%PDF-1.7 broken"}),
    "permit.odt": lambda: open_document("text", f"<text:p>{SENTENCE}</text:p>"),
    "page.html": lambda: (
        f"<title>For Priya Raghunathan</title><meta name=author content=Whitfield><p>{SENTENCE}"
    ),
    "permit.json": lambda: f'{{"note": "{SENTENCE}", "phone": "55501234"}}',
    "mixed.md": lambda: f"{SENTENCE} {'The yard is locked at night. ' * 8}\n\n合同由王伟签署。",
    "合同.txt": lambda: "合同由王伟于五月四日签署。",
    "okonkwo-broken.pdf": lambda: b"%PDF-1.7 broken",
}
DETAILS = {"author": "Whitfield", "tags": ["Holloway"], "fields": {"Phone": "55501234"}}


@pytest.fixture
def read_everything(api_as, collection, member, portal_as):
    """All the text that a viewer gets, with what OCR reads on the page images."""
    viewer = member("viewer")
    portal, api = portal_as(viewer), api_as(viewer)

    def read():
        calls = {"search": {"query": QUESTION, "limit": 100}, "ask": {"question": QUESTION}}
        seen = [api.post(f"/api/v1/{name}", sent, "application/json").text for name, sent in calls.items()]
        seen.append(portal.post("/questions", {"question": QUESTION}, follow=True).text)
        for client, address in addresses():
            for query, headers in (({}, {}), ({"q": "permit"}, HTMX))[: 1 + (address.count("/") == 1)]:
                response = client.get(address, query, headers=headers)
                assert response.status_code < 500, address
                if response["Content-Type"].startswith("image/"):
                    seen.append(pytesseract.image_to_string(Image.open(io.BytesIO(response.content))))
                    break
                seen.append(
                    f"{address} {body(response).decode('unicode_escape' if client is api else 'utf-8')}"
                )
        return "\n".join(seen)

    def addresses():
        found = {}
        for document in Document.objects.all():
            for reading in document.current.chunk_sets.all() or [None]:
                for number in range(1, (document.current.page_count or 1) + 1):
                    ids = {"collection_id": collection.id, "document_id": document.id, "number": number}
                    ids |= {"chunk_set_id": reading.id} if reading else {}
                    for client, part in ((portal, "portal"), (api, "api")):
                        for pattern, _ in routes_of(part):
                            if set(re.findall(r"(\w+)>", pattern)) <= ids.keys() and "sign" not in pattern:
                                found[address_of(pattern, ids)] = client
        return [(client, address) for address, client in found.items()]

    return read


def leaks(seen):
    return {seen[max(found.start() - 60, 0) : found.end() + 20] for found in PLANTED.finditer(seen)}


def test_a_viewer_reads_no_personal_data_anywhere(collection, owner, portal, read_everything):
    Collection.objects.update(redact=True)
    documents = [queue(collection, name, make(), key=f"hr/Whitfield/{name}") for name, make in FILES.items()]
    Document.objects.update(origin="/srv/hr/Okonkwo")
    run_jobs()
    link(documents[-1], "amends", documents[0], owner)
    set_metadata(documents[0], DETAILS)
    rename_document(documents[3], "raghunathan.xlsx", "", "")
    queue(collection, "lindqvist.pdf", b"%PDF-1.7 broken", key=documents[0].key)
    run_jobs()
    seen = read_everything()
    assert not leaks(seen), leaks(seen)
    assert "█████ permit.pdf" in seen and re.search(
        r"on Monday\. The boiler\s+is\s+checked\s+weekly\.\n", seen
    )

    owners = portal.get(f"/collections/{collection.id}").text
    assert "Redaction is done. 1 document is withheld" in owners and "Holloway permit.pdf" in owners
    assert "script without capitals" in owners


def test_a_viewer_gets_nothing_until_it_is_redacted_and_all_comes_back_without_redaction(
    add, api, collection, portal, read_everything
):
    document = add("Holloway.md", f"# For Priya Raghunathan\n\n{SENTENCE}", **DETAILS)
    assert len({found.lower() for found in PLANTED.findall(read_everything())}) == 4
    Collection.objects.update(redact=True)
    assert leaks(read_everything()) == set()
    assert "1 document left" in portal.get(f"/collections/{collection.id}").text
    for redact in (True, False):
        Collection.objects.update(redact=redact)
        reread_collection(collection)
        run_jobs()
        assert DETAILS.items() <= api.get(f"/api/v1/documents/{document.id}").json()["metadata"].items()
        document.refresh_from_db()
        assert (document.name == "Holloway.md" == document.current.name) != redact
    assert (document.given, document.unredacted) == (DETAILS, None)
