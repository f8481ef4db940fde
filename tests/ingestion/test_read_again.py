"""Readings that are improved in the background: by pictures, and after an upgrade."""

import io

import docx
import pymupdf
import pytest
from procrastinate.contrib.django.models import ProcrastinateJob

from foundation import jobs
from ingestion.corpus.rereading import IMPROVE_READING, reread_outdated
from ingestion.models import Chunk, Status, StoredBlock, Version
from ingestion.viewer.locations import locate, markdown_of
from tests.ingestion.formats.files import saved
from tests.ingestion.ocr.pictures import PROSE, picture
from tests.library import queue, run_job, run_jobs, take

SIGN = "The gate code for the north yard is 4471."


def sign():
    png = io.BytesIO()
    picture(SIGN).save(png, "PNG")
    return png


def word_file():
    document = docx.Document()
    document.add_paragraph(PROSE)
    document.add_picture(sign())
    return saved(document)


def pdf_file():
    document = pymupdf.open()
    page = document.new_page()
    page.insert_textbox((60, 60, 500, 200), PROSE)
    page.insert_image((60, 300, 380, 430), stream=sign().getvalue())
    return document.tobytes()


def text_of(document):
    document.refresh_from_db()
    return markdown_of(document.chunk_set_id)


@pytest.mark.parametrize("make", [word_file, pdf_file])
def test_a_picture_beside_text_is_read_after_the_document_is_searchable(collection, make):
    document = queue(collection, "notice", make())
    run_job(take(ProcrastinateJob.objects.get(task_name="ingestion.tasks.read_version")), is_last=True)
    assert text_of(document) == PROSE
    assert ProcrastinateJob.objects.get(task_name=IMPROVE_READING).priority == jobs.IDLE
    run_jobs()
    text = text_of(document)
    assert text == f"{PROSE}\n\n{SIGN}"
    assert document.current.status == Status.READY
    for place in locate(document.chunk_set_id, text.index("4471"), len(text)).rectangles:
        assert 300 / 842 < place.box[1] < 430 / 842


def test_pictures_wait_for_the_vectors_which_then_stay_in_use(collection):
    pdf = pymupdf.open(stream=pdf_file())
    pdf.new_page(0).insert_text((60, 60), "Visitors sign in at the front desk.")
    document = queue(collection, "notice.pdf", pdf.tobytes())

    def run(queue_name):
        run_job(take(jobs.waiting(queue_name).get()), is_last=True)

    run(jobs.READING)
    run(jobs.READING)
    assert SIGN not in text_of(document) and jobs.waiting(jobs.READING).get().scheduled_at
    run(jobs.EMBEDDING)
    unchanged = document.chunk_set.embeddings.values_list("position", "text_hash").get(position=0)
    run(jobs.READING)
    assert SIGN in text_of(document)
    assert list(document.chunk_set.embeddings.values_list("position", "text_hash")) == [unchanged]


def test_an_upgrade_reads_again_and_replaces_only_what_reads_differently(add):
    same, changed, refused = (
        add("a.md", "Rent is 900."),
        add("b.md", "Pay ~~30~~45."),
        add("c.md", "Code 4471."),
    )
    before = {document: document.chunk_set_id for document in (same, changed)}
    reread_outdated()
    assert not jobs.waiting(jobs.READING).exists()

    Chunk.objects.filter(chunk_set=changed.chunk_set).update(text="Pay 3045.")
    Version.objects.filter(id=refused.version_id).update(
        status=Status.FAILED, error_code="unsupported_format"
    )
    Version.objects.update(reader_version=0, format="")
    reread_outdated()
    reread_outdated()
    assert [job.priority for job in jobs.waiting(jobs.READING)] == [jobs.IDLE] * 3
    run_jobs()

    assert text_of(same) == "Rent is 900." and same.chunk_set_id == before[same]
    assert text_of(changed) == "Pay [struck out: 30] 45." and changed.chunk_set_id != before[changed]
    assert StoredBlock.objects.filter(chunk_set=before[changed]).exists()  # For old citations.
    assert set(Version.objects.values_list("status", "format")) == {(Status.READY, "markdown")}
