from collections.abc import Iterator
from contextlib import contextmanager

import django.db

from foundation.errors import Conflict, FootnoteError


class ExportFailed(FootnoteError):
    code = "export_failed"


class ImportFailed(FootnoteError):
    code = "import_failed"


class NotEmpty(Conflict):
    code = "not_empty"
    default_message = (
        "This installation already has users or groups, and an import never merges or replaces. "
        "Set RAG_DATA_DIR to a new folder, or DATABASE_URL to an empty database."
    )


class NewerExport(FootnoteError):
    code = "newer_export"
    default_message = "A newer release of Footnote made this export. Upgrade Footnote, and import it then."


class DamagedExport(FootnoteError):
    code = "damaged_export"

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"This file is damaged, or is no Footnote export: {cause}. Copy it again, or make a new export."
        )


@contextmanager
def failing_as(failure: type[FootnoteError]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        raise failure(
            f"{place}{error.strerror}. Check the path, its permissions and the free space."
        ) from error
    except django.db.Error as error:
        raise failure(f"The database failed: {first_line(error)}. Mend that, and try again.") from error


def first_line(error: Exception) -> str:
    """The lines after it quote the row, which may hold a document's text."""
    return str(error).partition("\n")[0][:200]
