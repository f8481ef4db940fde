"""Checks the set-up and the stored data, and repairs what can be derived. Work in progress is no fault."""

from collections.abc import Iterator
from dataclasses import replace

from foundation.errors import FootnoteError
from foundation.storage import StorageUnavailable, store
from operations.doctor import database, index, originals, orphans, set_up
from operations.doctor.findings import Finding, State


def examine(repair: bool = False, trust_database: bool = False) -> Iterator[Finding]:
    """Reads every original. `trust_database` lets a repair remove originals that may be another database's."""
    for finding in _findings(trust_database):
        yield _repaired(finding) if repair else finding


def faults() -> list[Finding]:
    return [finding for finding in examine() if finding.is_fault]


def _findings(trust_database: bool) -> Iterator[Finding]:
    yield from set_up.check_data_folder()
    about_database, is_usable = database.check()
    yield from about_database
    if not is_usable:
        yield Finding(State.NOTE, "stored data", "It was not checked, because the database cannot be used.")
        return
    yield from set_up.check_llm()
    yield from set_up.check_models()
    yield from set_up.check_ocr()
    yield from set_up.check_worker()
    yield from index.check()
    try:
        yield from set_up.check_bucket()
        yield from originals.check()
        yield from orphans.check(trust_database)
    except StorageUnavailable as error:
        yield Finding(State.FAULT, "bucket", f"{store.place()} could not be checked.", error.message)


def _repaired(finding: Finding) -> Finding:
    if finding.repair is None:
        return finding
    try:
        finding.repair()
    except (OSError, FootnoteError) as error:
        return replace(finding, remedy=f"The repair failed: {error}")
    return replace(finding, state=State.QUEUED if finding.needs_worker else State.REPAIRED, remedy="")
