"""What the two commands say about an export."""

from django.contrib.auth.models import User

from answers.models import Conversation
from ingestion.models import Collection, Document, Version
from operations.transfer.archive import Manifest


def contents(manifest: Manifest) -> str:
    rows = {name: entry.rows for name, entry in manifest.tables.items()}
    counts = (
        (model._meta, rows.get(model._meta.db_table, 0))
        for model in (User, Collection, Document, Version, Conversation)
    )
    return ", ".join(f"{n} {kind.verbose_name if n == 1 else kind.verbose_name_plural}" for kind, n in counts)


def flaws(manifest: Manifest) -> str:
    """Empty if every original was sound."""
    if not (manifest.missing or manifest.altered):
        return ""
    return (
        f"When this export was made, originals were missing ({len(manifest.missing)}) or altered "
        f"({len(manifest.altered)}). The doctor command names them."
    )
