"""The data folder, the bucket, the models, OCR, the worker and the LLM server."""

import datetime
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from django.conf import settings
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from foundation import jobs
from foundation.errors import FootnoteError
from foundation.inference.idling import try_loading
from foundation.inference.needed import question_models
from foundation.inference.runtime import LATE
from foundation.inference.spec import Role
from foundation.inference.store import compiled_folder, is_compiled
from foundation.jobs.heartbeats import live_workers
from foundation.llm.server import current_server
from foundation.llm.trial import try_out
from foundation.remote_models import checks as remote
from foundation.storage import store
from ingestion.index.embedders import is_remote
from ingestion.models import Collection, Embedder
from ingestion.ocr import tesseract
from ingestion.ocr.languages import packs_for, rapidocr_reads
from operations.doctor.findings import Finding, State

LEAST_FREE_BYTES = 500 * 2**20
LONGEST_WAIT_FOR_WORKER = datetime.timedelta(minutes=10)  # Long enough for a restart.


def check_data_folder() -> Iterator[Finding]:
    folders = [settings.DATA_DIR]
    if settings.MEDIA_ROOT.is_dir():
        folders.append(settings.MEDIA_ROOT.resolve())  # It may be a link to another disk.
    found = [fault for folder in folders for fault in _folder_faults(folder)]
    free = filesizeformat(shutil.disk_usage(settings.DATA_DIR).free)
    yield from found or [
        Finding(State.OK, "data folder", f"{settings.DATA_DIR} is private, with {free} free.")
    ]


def _folder_faults(folder: Path) -> Iterator[Finding]:
    if folder.stat().st_mode & 0o077 and settings.DATA_DIR not in folder.parents:
        message, remedy = f"Other users can open {folder}.", f"Run chmod 700 {folder}."
        yield Finding(State.FAULT, "data folder", message, remedy, lambda: folder.chmod(0o700))
    if (free := shutil.disk_usage(folder).free) < LEAST_FREE_BYTES:
        message = f"{folder} has only {filesizeformat(free)} free."
        yield Finding(State.FAULT, "data folder", message, "Free some space, or move it to a larger disk.")
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        message = f"{folder} cannot be written to ({error.strerror})."
        yield Finding(State.FAULT, "data folder", message, "Let the user that runs Footnote write there.")


def check_bucket() -> Iterator[Finding]:
    """Raises StorageUnavailable if the key may not write or delete."""
    if settings.S3_BUCKET:
        with store.writing("doctor") as file:
            file.write(b"Footnote may write here.")
        store.delete("doctor")
        yield Finding(State.OK, "bucket", f"{store.place()} can be written to.")


def check_models() -> Iterator[Finding]:
    for role, name in _needed_models():
        yield _compiled_model(role, name) if is_compiled(role, name) else _absent_model(role, name)
    for endpoint in remote.configured():
        try:
            remote.try_out(endpoint)
            yield Finding(State.OK, "models", f"The {endpoint.role} {endpoint.model} answers on its server.")
        except FootnoteError as error:
            yield Finding(
                State.FAULT, "models", f"The {endpoint.role} {endpoint.model} fails.", error.message
            )


def _needed_models() -> list[tuple[Role, str]]:
    embedders = list(Embedder.objects.filter(id__in=Collection.objects.values("embedder")))
    embedders = [one for one in embedders if not is_remote(one)]
    names = [settings.EMBEDDER, *(one.name for one in embedders)]
    needed = [(Role.EMBEDDER, name.removeprefix(LATE)) for name in names]
    needed += [(Role.ENCODER, name.removeprefix(LATE)) for name in names if name.startswith(LATE)]
    needed += [*question_models(), (Role.JUDGE, settings.JUDGE)]
    if any(embedder.multilingual for embedder in embedders):
        needed += [(Role.RERANKER, settings.MULTILINGUAL_RERANKER), (Role.JUDGE, settings.MULTILINGUAL_JUDGE)]
    if remote.needs_masking() or Collection.objects.filter(redact=True).exists():
        needed.append((Role.TAGGER, settings.NAME_TAGGER))
    return list(dict.fromkeys(needed))


def _compiled_model(role: Role, name: str) -> Finding:
    try:
        device = try_loading(role, name)
    except Exception:  # ONNX Runtime and the tokenizer share no narrower class.
        remedy = f"Delete {compiled_folder(role, name)}, and run doctor --repair to compile it again."
        return Finding(State.FAULT, "models", f"The {role} {name} does not load.", remedy)
    return Finding(State.OK, "models", f"The {role} {name} loads, on the {device}.")


def _absent_model(role: Role, name: str) -> Finding:
    message = f"The {role} {name} is not on this machine yet."
    nearest = next(folder for folder in [settings.MODEL_DIR, *settings.MODEL_DIR.parents] if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        remedy = f"Set RAG_MODEL_DIR: {settings.MODEL_DIR} cannot be written to."
        return Finding(State.FAULT, "models", message, remedy)
    remedy = "It is downloaded when it is first needed, or now by doctor --repair."
    return Finding(State.NOTE, "models", message, remedy, lambda: compiled_folder(role, name))


def check_ocr() -> Iterator[Finding]:
    packs = tesseract.installed_packs()
    if packs:
        yield Finding(State.OK, "OCR", f"Tesseract has {', '.join(sorted(packs))}.")
    else:
        message = (
            "Without Tesseract, scans are read more slowly, and only in Latin script, Chinese and Japanese."
        )
        yield Finding(State.NOTE, "OCR", message, "Install it: apt install tesseract-ocr.")
    for collection in Collection.objects.exclude(ocr_languages=[]):
        for language in collection.ocr_languages:
            if not packs_for([language], packs) and not rapidocr_reads(language):
                message = f"Nothing reads scans in “{language}”, which the collection “{collection}” expects."
                remedy = "Install Tesseract's pack for it. apt install tesseract-ocr-all has every pack."
                yield Finding(State.FAULT, "OCR", message, remedy)


def check_worker() -> Iterator[Finding]:
    remedy = "Start serve or worker."
    waiting = jobs.waiting(jobs.READING, jobs.EMBEDDING)
    if live_workers().exists():
        yield Finding(State.OK, "worker", f"It is running. Jobs in hand or waiting: {waiting.count()}.")
    elif waiting.filter(procrastinateevent__at__lt=timezone.now() - LONGEST_WAIT_FOR_WORKER).exists():
        yield Finding(State.FAULT, "worker", "None is running, and documents are waiting for one.", remedy)
    else:
        yield Finding(State.NOTE, "worker", "None is running.", remedy)


def check_llm() -> Iterator[Finding]:
    if not (server := current_server()).model:
        yield Finding(State.OK, "LLM", "None is set up, so answers are the documents' own sentences.")
        return
    try:
        yield Finding(State.OK, "LLM", try_out(server))
    except FootnoteError as error:
        cause = f"{server.model} does not answer. {getattr(error, 'server_words', '')}"
        yield Finding(State.FAULT, "LLM", cause.strip(), error.message)
