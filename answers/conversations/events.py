"""Follows an answer while it is written. All comes from the database, so any process can follow any answer."""

import asyncio
import re
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from uuid import UUID

from asgiref.sync import sync_to_async
from django.contrib.auth.models import User
from django.http import HttpRequest, StreamingHttpResponse

from answers.conversations.access import answer_for
from answers.conversations.liveness import end_if_abandoned, is_waiting_here
from answers.conversations.presenting import present
from answers.conversations.shown import ShownAnswer, ShownClaim
from answers.errors import SourceDeleted
from answers.models import AnswerStatus
from foundation.database.connection import release_connection
from foundation.errors import NotFound

HEARTBEAT_SECONDS = 2.0
HEARTBEAT = ": heartbeat\n\n"  # Sending something keeps a proxy from closing the stream.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.05, 0.4


@dataclass(frozen=True)
class LookedUp:
    text: str
    position: int


async def follow(
    user: User, answer_id: UUID, after: int = -1
) -> AsyncIterator[ShownClaim | LookedUp | ShownAnswer | None]:
    """Each claim whose position is above `after`, and last the whole answer. None calls for a heartbeat.

    That answer may have failed. Call `answer_for` before the response starts, to get a 404: here, an answer
    that is gone only ends the stream.
    """
    pause, last_sent, steps = _SHORTEST_PAUSE, time.monotonic(), 0
    await sync_to_async(release_connection)()  # The view's, which would otherwise wait in line too.
    yield None
    while True:
        try:
            # A long line of followers would otherwise keep the database from the answers that they wait for.
            is_waiting = is_waiting_here(answer_id)
            answer = None if is_waiting else await sync_to_async(_if_moved_on)(user, answer_id, after, steps)
        except (NotFound, SourceDeleted):
            return
        if answer:
            for step in answer.steps[steps:]:
                yield LookedUp(step, steps)
                steps += 1
            for claim in answer.claims:
                if claim.position > after:
                    yield claim
                    after, last_sent = claim.position, time.monotonic()
            after = max(after, answer.record.passed - 1)
            if answer.status != AnswerStatus.WORKING:
                yield answer
                return
        if time.monotonic() - last_sent >= HEARTBEAT_SECONDS:
            yield None
            last_sent = time.monotonic()
        await asyncio.sleep(pause)
        pause = min(pause * 1.15, _LONGEST_PAUSE)


def last_seen(request: HttpRequest) -> int:
    """The position of the last claim that a client had before it reconnected."""
    position = request.headers.get("Last-Event-ID", "")
    return int(position) if position.isdecimal() and len(position) < 10 else -1


def server_sent(data: str, name: str | None = None, id: int | None = None) -> str:
    """`id` is what a client that reconnects sends back, as Last-Event-ID."""
    # Not `splitlines`, which also splits at characters that JSON may hold.
    lines = re.split(r"\r\n?|\n", data)
    fields = [("id", id), ("event", name), *(("data", line) for line in lines)]
    return "".join(f"{field}: {value}\n" for field, value in fields if value is not None) + "\n"


def event_stream(events: AsyncIterator[str]) -> StreamingHttpResponse:
    """A response for server-sent events, which no cache or proxy may hold back."""
    headers = {"Cache-Control": "no-store, no-transform", "X-Accel-Buffering": "no"}
    return StreamingHttpResponse(events, content_type="text/event-stream", headers=headers)


def _if_moved_on(user: User, answer_id: UUID, after: int, steps: int) -> ShownAnswer | None:
    try:
        answer = end_if_abandoned(answer_for(user, answer_id))
        has_more = answer.claim_count > after + 1 or answer.steps[steps:]
        return present(user, answer) if has_more or answer.status != AnswerStatus.WORKING else None
    finally:
        release_connection()
