"""Refuses a request that is oversized, or that the disk has no room for. Django would first spool all of it."""

import json
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import DatabaseError
from django.http import parse_cookie

from accounts.keys import user_with_key
from foundation.database.connection import release_connection
from foundation.errors import FootnoteError
from foundation.files import disk
from foundation.outages import DatabaseUnavailable, DiskFull
from ingestion.errors import FileTooLarge
from ingestion.pipeline.uploads import too_large

Message = Mapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[dict[str, Any], Receive, Send], Awaitable[None]]

FORM_ALLOWANCE = 2**20  # For the fields and boundaries around a file.


class Unauthorized(FootnoteError):
    code = "unauthorized"
    status = 401
    default_message = "Sign in again, or send a valid key as “Authorization: Bearer KEY”."


def limit_bodies(application: Callable[..., Awaitable[None]]) -> Application:
    async def limited(scope: dict[str, Any], receive: Receive, send: Send) -> None:
        body, received = _Body(scope), 0

        async def counting_receive() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if error := await body.fault_at(received):
                await _refuse(error, send)
                return {"type": "http.disconnect"}
            return message

        if error := await body.fault_at(body.stated_length):
            await _refuse(error, send)
        else:
            await application(scope, counting_receive, send)

    return limited


class _Body:
    def __init__(self, scope: dict[str, Any]) -> None:
        self._headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}
        self.stated_length = int(self._headers.get("content-length", 0))
        self._may_be_long = False

    async def fault_at(self, length: int) -> FootnoteError | None:
        """Only an upload may be long, and only from somebody who is known."""
        usual = settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if not self._headers.get("content-type", "").lower().startswith("multipart/"):
            message = f"A request has at most {usual / 2**20:g} MB. Send files as multipart/form-data."
            return FileTooLarge(message) if length > usual else None
        if length > settings.MAX_FILE_BYTES + FORM_ALLOWANCE:
            return too_large()
        if length <= usual or self._may_be_long:
            return None
        self._may_be_long = True
        return await sync_to_async(self._fault_of_upload, thread_sensitive=False)()

    def _fault_of_upload(self) -> FootnoteError | None:
        try:
            if not self._sender_is_known():
                return Unauthorized()
        except DatabaseError:
            return DatabaseUnavailable()
        finally:
            release_connection()
        # A long body is written twice: as it arrives, and as the file in it.
        return None if disk.has_room(2 * self.stated_length) else DiskFull()

    def _sender_is_known(self) -> bool:
        """What they may do is for the view to say."""
        key = self._headers.get("authorization", "").partition(" ")[2].strip()
        session = parse_cookie(self._headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
        return SESSION_KEY in SessionStore(session) or bool(user_with_key(key))


async def _refuse(error: FootnoteError, send: Send) -> None:
    body = json.dumps({"code": error.code, "message": error.message}).encode()
    headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
    await send({"type": "http.response.start", "status": error.status, "headers": headers})
    await send({"type": "http.response.body", "body": body})
