"""Removes what a crash has left behind, once it is too old to be work in progress."""

import logging
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Exists, ForeignKey, OuterRef, QuerySet

from foundation.alerts import clear_alert, raise_alert
from foundation.files.drafts import DRAFT_PREFIX
from foundation.files.temporary import temporary_folder
from foundation.storage import store
from ingestion.models import ChunkSet
from operations.stored_files import named_files

ORPHAN_SECONDS = 24 * 3600
MOST_ORPHANS = 20  # A crash leaves one or two. More suggest a database from an older backup.
ASIDE, ASIDE_DAYS = "set-aside/", 30
ALERT = "sweep"
_ORIGINAL = re.compile(r"[0-9a-f]{2}/[0-9a-f]{32}")  # Any other file is not Footnote's to remove.

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Unclaimed:
    """The originals that no row names."""

    names: list[str]
    doubt: str  # Why the database may not be theirs. Empty if it seems to be.


def sweep() -> None:
    review_set_aside()
    unclaimed = unclaimed_originals()
    if unclaimed.doubt:
        raise_alert(ALERT, f"Orphans are not being removed. {unclaimed.doubt} Run the doctor command.")
        return
    set_aside(unclaimed.names)
    remove(old_temporary_files())
    for rows in orphaned_index_rows():
        rows.delete()


def unclaimed_originals() -> Unclaimed:
    # The files are listed first, so a row that commits meanwhile still claims its file.
    stored = {name: changed for name, changed in store.listing() if _ORIGINAL.fullmatch(name)}
    claimed = {name for name, _ in named_files(apps.get_models())}
    # No upload in progress can be older than the database.
    born = MigrationRecorder.Migration.objects.earliest("applied").applied.timestamp()
    cutoff = max(born, time.time() - ORPHAN_SECONDS)
    orphans = {name: changed for name, changed in stored.items() if name not in claimed and changed < cutoff}
    present = len(claimed & stored.keys())
    doubt = ""
    if any(changed < born for changed in orphans.values()):
        doubt = f"{store.place()} has originals from before this database was made."
    elif orphans and present <= len(claimed) / 2:
        doubt = f"The database is empty, or half or more of its originals are not in {store.place()}."
    elif len(orphans) > min(present, MOST_ORPHANS):
        doubt = f"{store.place()} has more unknown originals than a crash would leave."
    return Unclaimed(list(orphans), doubt)


def old_temporary_files() -> list[Path]:
    """A folder is as young as the youngest thing in it."""
    cutoff = time.time() - ORPHAN_SECONDS
    candidates = [*temporary_folder().glob("*"), *settings.MEDIA_ROOT.glob(f"*/{DRAFT_PREFIX}*")]
    return [path for path in candidates if max(map(_changed_at, _with_contents(path))) < cutoff]


def _with_contents(path: Path) -> Iterator[Path]:
    yield path
    if not path.is_symlink():
        with suppress(FileNotFoundError):
            yield from path.rglob("*")


def _changed_at(path: Path) -> float:
    try:
        return path.lstat().st_mtime
    except FileNotFoundError:
        return time.time()  # Its process has just removed it.


def orphaned_index_rows() -> Iterator[QuerySet]:
    """Such rows commit together with their chunk set, so one without it is an orphan at any age."""
    for model in apps.get_models():
        for key in model._meta.local_fields:
            if isinstance(key, ForeignKey) and key.related_model is ChunkSet and not key.db_constraint:  # type: ignore[attr-defined]
                owner = ChunkSet.objects.filter(id=OuterRef(key.attname))
                yield model._base_manager.filter(~Exists(owner), **{f"{key.attname}__isnull": False})


def set_aside(names: list[str]) -> None:
    """After a database was restored from an older backup, these may be the only copies of newer uploads."""
    for name in names:
        _move(name, ASIDE + name.rpartition("/")[2])
    if names:
        logger.warning("Originals that no row names were moved to %s: %d.", store.place(ASIDE), len(names))
    clear_alert(ALERT)


def review_set_aside() -> None:
    """One that the database names again comes back, and the others go when their time is up."""
    aside = {name: moved for name, moved in store.listing() if name.startswith(ASIDE)}
    claimed = {name for name, _ in named_files(apps.get_models())} if aside else set()
    for name, moved in aside.items():
        file = name.removeprefix(ASIDE)
        if (original := f"{file[:2]}/{file}") in claimed:
            _move(name, original)
        elif moved < time.time() - ASIDE_DAYS * 24 * 3600:
            store.delete(name)


def _move(name: str, new_name: str) -> None:
    with suppress(FileNotFoundError), store.open(name) as old, store.writing(new_name) as new:
        shutil.copyfileobj(old, new)
    store.delete(name)


def remove(paths: list[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
