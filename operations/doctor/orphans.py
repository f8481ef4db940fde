"""What the sweep would remove, and what it holds back from."""

from collections.abc import Iterator
from functools import partial

from operations import sweep
from operations.doctor.findings import REPAIR, Finding, State


def check(trust_database: bool) -> list[Finding]:
    return list(_faults(trust_database)) or [Finding(State.OK, "orphans", "None is over a day old.")]


def _faults(trust_database: bool) -> Iterator[Finding]:
    unclaimed = sweep.unclaimed_originals()
    message = f"Originals that belong to no version: {len(unclaimed.names)}."
    if unclaimed.doubt and not trust_database:
        remedy = (
            "Check that DATABASE_URL belongs with RAG_DATA_DIR or RAG_S3_BUCKET. If it does, "
            f"doctor --repair --trust-database sets these files aside for {sweep.ASIDE_DAYS} days."
        )
        yield Finding(State.FAULT, "orphans", f"{message} {unclaimed.doubt}", remedy)
    elif unclaimed.names:
        yield Finding(State.FAULT, "orphans", message, REPAIR, partial(sweep.set_aside, unclaimed.names))
    if paths := sweep.old_temporary_files():
        message = f"Temporary files over a day old: {len(paths)}."
        yield Finding(State.FAULT, "orphans", message, REPAIR, partial(sweep.remove, paths))
    for rows in sweep.orphaned_index_rows():
        if count := rows.count():
            message = f"Rows of {rows.model._meta.db_table} that belong to no chunk set: {count}."
            yield Finding(State.FAULT, "orphans", message, REPAIR, rows.delete)
