"""OpenAI's chat API, with a collection, or all of them, as the model."""

import json
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from itertools import pairwise
from typing import Any

from django.contrib.auth.models import User
from django.http import StreamingHttpResponse
from ninja import Router

from answers import asking
from answers.bots.chat_schemas import ChatIn, Message
from answers.conversations.access import act_for, answers_for, end_user_of
from answers.conversations.events import HEARTBEAT, event_stream, follow, server_sent
from answers.conversations.markdown import claim_as_markdown, remarks_and_sources
from answers.conversations.presenting import present, present_all
from answers.conversations.shown import NOT_FOUND, ShownAnswer, ShownClaim
from answers.errors import SourceDeleted
from answers.models import Answer
from answers.understanding.inquiry import TURNS
from foundation.api import ApiRequest, storable
from foundation.errors import NotFound
from ingestion.corpus.access import collection_named, collections_for
from ingestion.models import Collection
from retrieval.question.query import LONGEST_QUESTION

ALL_COLLECTIONS = "All collections"
_MOST_ALIKE = 10  # Answers to one wording among which an earlier reply is looked for.

router = Router()


@router.get("/models")
def list_models(request: ApiRequest) -> dict[str, Any]:
    """A collection goes by its name, or by its id where two share a name."""
    collections = collections_for(request.auth)
    namesakes = Counter(collection.name.casefold() for collection in collections)
    models = [_model(c.name if namesakes[c.name.casefold()] == 1 else str(c.id), [c]) for c in collections]
    if models and ALL_COLLECTIONS.casefold() not in namesakes:
        models.append(_model(ALL_COLLECTIONS, collections))
    return {"object": "list", "data": models}


@router.get("/models/{path:model}")
def get_model(request: ApiRequest, model: str) -> dict[str, Any]:
    return _model(model, _meant_by(request.auth, storable(model)) or collections_for(request.auth))


@router.post("/chat/completions")
def complete(request: ApiRequest, body: ChatIn) -> dict[str, Any] | StreamingHttpResponse:
    user = request.auth
    if not end_user_of(user) and (name := body.user or body.safety_identifier):
        act_for(user, name)
    question = asking.Question(
        body.messages[-1].text,
        [collection.id for collection in _meant_by(user, body.model)],
        body.filters,
        as_of=body.as_of,
        earlier=_earlier(user, body.messages),
    )
    if body.stream:
        return event_stream(_chunks(request, body, asking.start_asking(user, question)))
    answer = asking.ask(user, question)
    shown = present(user, answer)
    paragraphs = filter(None, ["".join(map(claim_as_markdown, shown.claims)), *_closing(request, shown)])
    message = {"role": "assistant", "content": "\n\n".join(paragraphs)}
    return _heading(body, answer, "chat.completion") | {
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": _tokens(shown),
        "footnote": shown.model_dump(mode="json", context={"request": request}),
    }


def error_body(code: str, message: str, status: int) -> dict[str, Any]:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"code": code, "message": message, "type": kind, "param": None}}


def _model(name: str, collections: Iterable[Collection]) -> dict[str, Any]:
    created = min((int(collection.created_at.timestamp()) for collection in collections), default=0)
    return {"id": name, "object": "model", "created": created, "owned_by": "footnote"}


def _meant_by(user: User, model: str) -> list[Collection]:
    """Empty for all of them. A collection that has the very name keeps it."""
    try:
        return [collection_named(user, model)]
    except NotFound:
        if model.casefold() == ALL_COLLECTIONS.casefold():
            return []
        raise


def _earlier(user: User, messages: list[Message]) -> list[ShownAnswer | str]:
    """A chat client sends the whole conversation each time, and may have edited it or be asking again."""
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    turns = [(asked, reply) for asked, reply in pairwise(spoken) if asked.role == "user" and asked.text]
    return [_recognized(user, asked.text[:LONGEST_QUESTION], reply.text) for asked, reply in turns[-TURNS:]]


def _recognized(user: User, question: str, reply: str) -> ShownAnswer | str:
    """The stored answer that a reply came from, or else just the question.

    The reply's own text is never used: it may be from a collection whose text must not reach the LLM.
    """
    alike = answers_for(user).filter(question=question).order_by("-created_at")[:_MOST_ALIKE]
    for answer in present_all(user, alike):
        if answer.citations and all(f"{citation.url})" in reply for citation in answer.citations):
            return answer
    return question


def _closing(request: ApiRequest, answer: ShownAnswer) -> list[str]:
    verdict = [NOT_FOUND] if answer.is_not_found else []
    return verdict + remarks_and_sources(answer, request.build_absolute_uri("/"))


def _heading(body: ChatIn, answer: Answer, kind: str) -> dict[str, Any]:
    created = int(answer.created_at.timestamp())
    return {"id": f"chatcmpl-{answer.id}", "object": kind, "created": created, "model": body.model}


def _tokens(answer: ShownAnswer) -> dict[str, int]:
    given, written = answer.usage.prompt_tokens, answer.usage.completion_tokens
    return {"prompt_tokens": given, "completion_tokens": written, "total_tokens": given + written}


async def _chunks(request: ApiRequest, body: ChatIn, answer: Answer) -> AsyncIterator[str]:
    heading = _heading(body, answer, "chat.completion.chunk")

    def chunk(delta: dict[str, str], finish_reason: str | None = None, **more: Any) -> str:
        choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
        return server_sent(json.dumps(heading | {"choices": choices} | more))

    yield chunk({"role": "assistant", "content": ""})
    gap, whole = "", None
    async for event in follow(request.auth, answer.id):
        if isinstance(event, ShownClaim):
            yield chunk({"content": claim_as_markdown(event)})
            gap = "\n\n"
        elif isinstance(event, ShownAnswer):
            whole = event
        else:
            yield HEARTBEAT
    if whole is None or whole.error:
        failure = (whole and whole.error) or SourceDeleted()
        yield server_sent(json.dumps(error_body(failure.code, failure.message, 500)))
        return
    yield chunk({"content": gap + "\n\n".join(_closing(request, whole))})
    yield chunk({}, "stop", footnote=whole.model_dump(mode="json", context={"request": request}))
    if body.stream_options and body.stream_options.include_usage:
        yield chunk({}, choices=[], usage=_tokens(whole))
    yield server_sent("[DONE]")
