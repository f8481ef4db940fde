"""Serves originals, only ever as downloads: no uploaded file runs in the browser."""

from collections.abc import AsyncIterator

from asgiref.sync import sync_to_async
from django.contrib.auth.models import User
from django.core.files import File
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

from foundation.database.connection import release_connection
from foundation.errors import Forbidden
from ingestion.corpus import audit
from ingestion.corpus.access import can_download
from ingestion.corpus.originals import open_original
from ingestion.models import Version

PIECE_BYTES = 2**20


def original_response(user: User, version: Version) -> StreamingHttpResponse:
    if not can_download(user, version.document.collection):
        raise Forbidden("This collection is redacted, so only its editors get the original files.")
    file = open_original(version)
    audit.record(user, "downloaded", version.document, f"Version {version.number}")
    release_connection()  # A slow download would keep it to the end.
    headers = {
        "Content-Disposition": content_disposition_header(True, version.file_name),
        "Content-Length": file.size,
    }
    return StreamingHttpResponse(_pieces(file), content_type="application/octet-stream", headers=headers)


async def _pieces(file: File) -> AsyncIterator[bytes]:
    """Under ASGI, Django would load all of an ordinary file response into memory."""
    with file:
        while piece := await sync_to_async(file.read, thread_sensitive=False)(PIECE_BYTES):
            yield piece
