"""The files that rows name. Any model's file field counts, so that a new one is neither swept nor left behind."""

import hashlib
from collections.abc import Iterable, Iterator

from django.db.models import FileField, Model, Value

from foundation.storage import store


def named_files(models: Iterable[type[Model]]) -> Iterator[tuple[str, str]]:
    """Each file's name in the storage, and its SHA-256 where the row records one."""
    for model in models:
        fields = model._meta.local_fields
        checksum = "sha256" if any(field.name == "sha256" for field in fields) else Value("")
        for field in fields:
            if isinstance(field, FileField):
                rows = model._base_manager.order_by().values_list(field.name, checksum)
                yield from ((name, sha256) for name, sha256 in rows.iterator() if name)


def checksum_of(name: str) -> str:
    with store.open(name) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
