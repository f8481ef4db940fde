"""Refuses a request that is oversized, or that the disk has no room for. Django would first spool all of it to disk."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from django.conf import settings

from ingestion.errors import FileTooLarge
from ingestion.uploads import too_large
from rag_project.foundation import disk
from rag_project.foundation.errors import FootnoteError
from rag_project.foundation.outages import DiskFull

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[dict[str, Any], Receive, Send], Awaitable[None]]

FORM_ALLOWANCE = 2**20  # For the fields and boundaries around a file.


def limit_bodies(application: Callable[..., Awaitable[None]]) -> Application:
    async def limited(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        limit, error = _limit(headers.get(b"content-type", b""))
        received = 0

        async def counting_receive() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                await _refuse(error, send)
                return {"type": "http.disconnect"}
            return message

        length = int(headers.get(b"content-length", 0))
        if length > limit:
            await _refuse(error, send)
        # A long body is written twice: as it arrives, and as the file in it.
        elif length > settings.FILE_UPLOAD_MAX_MEMORY_SIZE and not disk.has_room(2 * length):
            await _refuse(DiskFull(), send)
        else:
            await application(scope, counting_receive, send)

    return limited


def _limit(content_type: bytes) -> tuple[int, FileTooLarge]:
    if content_type.lower().startswith(b"multipart/"):
        return settings.MAX_FILE_BYTES + FORM_ALLOWANCE, too_large()
    limit = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    return limit, FileTooLarge(
        f"A request has at most {limit / 2**20:g} MB. Send files as multipart/form-data."
    )


async def _refuse(error: FootnoteError, send: Send) -> None:
    body = json.dumps({"code": error.code, "message": error.message}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": error.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
