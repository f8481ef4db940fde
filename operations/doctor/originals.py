"""Compares every original with the checksum that was taken when it arrived."""

import shutil
from collections.abc import Iterator
from functools import partial

from foundation.storage import store
from ingestion.models import Version
from operations.doctor.findings import REPAIR, Finding, State
from operations.stored_files import checksum_of


def check() -> Iterator[Finding]:
    count, is_sound = 0, True
    for version in Version.objects.only("name", "number", "file", "sha256", "document").iterator():
        count += 1
        # A file goes only after its row, so a row that is still there was not deleted meanwhile.
        if (flaw := _flaw(version)) and Version.objects.filter(id=version.id).exists():
            is_sound = False
            yield _fault(version, flaw)
    if is_sound:
        yield Finding(State.OK, "originals", f"All match their checksums: {count}.")


def _flaw(version: Version) -> str:
    try:
        return "" if checksum_of(str(version.file)) == version.sha256 else "was altered"
    except FileNotFoundError:
        return "is missing"
    except OSError as error:
        return f"cannot be read ({error.strerror})"


def _fault(version: Version, flaw: str) -> Finding:
    message = f"The original of “{version}” (document {version.document_id}) {flaw}."
    twins = Version.objects.filter(sha256=version.sha256).exclude(id=version.id)
    if twin := next((twin for twin in twins if not _flaw(twin)), None):
        return Finding(State.FAULT, "originals", message, REPAIR, partial(_copy, twin, version))
    remedy = (
        f"Put it back at {store.place(str(version.file))} (an export has it as originals/{version.file.name}), "
        "or delete the document for good and upload it again."
    )
    return Finding(State.FAULT, "originals", message, remedy)


def _copy(twin: Version, version: Version) -> None:
    with store.open(str(twin.file)) as source, store.writing(str(version.file)) as target:
        shutil.copyfileobj(source, target)
