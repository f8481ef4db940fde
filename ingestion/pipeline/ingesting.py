"""Ingests one version: read, redact, chunk, publish. Safe to run twice."""

import functools
import threading
from contextlib import suppress

from django.conf import settings
from django.db import transaction
from django.db.models import Q

from foundation import jobs
from foundation.errors import FootnoteError
from foundation.jobs.declaring import cancellation_check
from ingestion.corpus.originals import original_path
from ingestion.models import Document, PageScan, Status, Version
from ingestion.ocr.scan import Scan
from ingestion.ocr.storage import from_json, to_json
from ingestion.pipeline import contexts, page_steps
from ingestion.pipeline.preparing import prepare
from ingestion.pipeline.publishing import keep_if_same, publish
from ingestion.pipeline.reading import FILE_SECONDS, Request, read
from ingestion.pipeline.uploads import fall_back_from
from ingestion.readers.versions import READER_VERSION
from ingestion.redaction.text import redact_reading
from ingestion.sandbox.pool import Children
from ingestion.sandbox.process import Hung, Killed
from ingestion.text.blocks import DOUBTFUL, Reading
from ingestion.text.chunking import ChunkSize

OCR_ROUTES = ("tesseract", "rapidocr")
READER_NICENESS = 11  # Questions go first, and vectors last.
UPDATE_FAILED = "The last update failed."


class Withdrawn(Exception):
    """The version was deleted while it was being read."""


@functools.cache
def readers() -> Children:
    return Children(settings.CORES, READER_NICENESS)


def warm_up() -> None:
    """Starts the children and loads their parsers in the background, so that the first upload does not wait."""
    for is_small in (True, False, False):  # The spare one, and two to share a long file.
        children = readers().for_job(is_small, lambda: None)
        threading.Thread(target=_load_parsers, args=(children,), name="warm-up", daemon=True).start()


def _load_parsers(children: Children) -> None:
    with suppress(Killed, Hung):  # The first upload then starts a child of its own.
        children.run(FILE_SECONDS, page_steps.load_parsers)


def ingest(version_id: str, only_if_different: bool = False) -> None:
    wanted = Q(document__version=version_id) | Q(document__pending=version_id)
    version = Version.objects.filter(wanted, id=version_id).select_related("document__collection").first()
    if version is None:
        return
    document, collection = version.document, version.document.collection
    unread = Version.objects.filter(id=version.id, status=Status.QUEUED)
    unread.update(status=Status.READING, reader_version=READER_VERSION)
    children = readers().for_job(jobs.is_small(), cancellation_check())
    try:
        reading = _read(version, children)
    except Withdrawn:
        return
    reading, redaction = redact_reading(reading) if collection.redact else (reading, None)
    document.unredact()
    size = _chunk_size(document)
    prepared = children.run(FILE_SECONDS, prepare, reading.blocks, size)
    if only_if_different and keep_if_same(version, reading, prepared):
        return
    if written := contexts.write(document, prepared, reading):
        prepared = children.run(FILE_SECONDS, prepare, reading.blocks, size, written)
    publish(version, reading, prepared, redaction)


@transaction.atomic
def record_failure(version_id: str, error: FootnoteError) -> None:
    """A version that is live keeps answering with its last good reading."""
    list(Document.objects.select_for_update(no_key=True, of=["self"]).filter(versions__id=version_id))
    versions = Version.objects.filter(id=version_id)
    unpublished = versions.filter(status__in=[Status.QUEUED, Status.READING, Status.FAILED])
    if unpublished.update(status=Status.FAILED, error_code=error.code, error_message=error.message):
        fall_back_from(version_id)
    else:
        for version in versions:
            warnings = dict.fromkeys([*version.warnings, f"{UPDATE_FAILED} {error.message}"])
            versions.update(warnings=list(warnings))


def forget_failure(version: Version) -> None:
    warnings = [warning for warning in version.warnings if not warning.startswith(UPDATE_FAILED)]
    Version.objects.filter(id=version.id, warnings=version.warnings).update(warnings=warnings)


def _read(version: Version, children: Children) -> Reading:
    def on_progress(done: int, total: int) -> None:
        if not Version.objects.filter(id=version.id).update(pages_read=done, page_count=total):
            raise Withdrawn

    known = {scan.number: from_json(scan.data) for scan in version.scans.all()}
    languages = version.document.collection.ocr_languages
    on_scan = functools.partial(store_scan, version)
    # Only a version that answers already can afford to wait for its pictures.
    is_live = version.document.version_id == version.id and version.document.chunk_set_id is not None
    with original_path(version) as path:
        return read(
            Request(path, version.file_name, languages, known, on_scan, on_progress, is_live), children
        )


@transaction.atomic
def store_scan(version: Version, scan: Scan) -> None:
    record = scan.record
    fields = {
        "data": to_json(scan),
        "needs_review": record.route in OCR_ROUTES and (record.confidence or 0) < DOUBTFUL,
    }
    if Document.objects.select_for_update(no_key=True).filter(id=version.document_id):
        PageScan.objects.update_or_create(version=version, number=record.number, defaults=fields)


def _chunk_size(document: Document) -> ChunkSize:
    rules = {rule.doc_type.casefold(): rule for rule in document.collection.chunking_rules.all()}
    rule = rules.get(document.given.get("doc_type", "").casefold()) or rules.get("")
    return ChunkSize(rule.size, rule.overlap) if rule else ChunkSize()
