"""OpenAI's chat API, with a collection, or all of them, as the model."""

import json
from collections import Counter
from collections.abc import AsyncIterator
from itertools import pairwise
from typing import Any

from django.contrib.auth.models import User
from django.http import StreamingHttpResponse
from ninja import Router

from answers import asking
from answers.bots.chat_schemas import (
    ChatIn,
    Choice,
    CompletionOut,
    Message,
    ModelOut,
    ModelsOut,
    Reply,
    TokensOut,
)
from answers.conversations.access import act_for, answers_for, end_user_of
from answers.conversations.events import HEARTBEAT, event_stream, follow, server_sent
from answers.conversations.markdown import claim_as_markdown, remarks_and_sources
from answers.conversations.presenting import present, present_all
from answers.conversations.shown import NOT_FOUND, ShownAnswer, ShownClaim
from answers.errors import SourceDeleted
from answers.models import Answer
from answers.schemas import answer_out
from answers.understanding.inquiry import TURNS
from foundation.api import ApiRequest, storable
from foundation.errors import NotFound
from ingestion.corpus.access import collection_named, collections_for
from ingestion.models import Collection
from retrieval.question.query import LONGEST_QUESTION

ALL_COLLECTIONS = "All collections"
_MOST_ALIKE = 10  # Answers to one wording among which an earlier reply is looked for.

router = Router()


@router.get("/models", response=ModelsOut)
def list_models(request: ApiRequest) -> ModelsOut:
    """A collection goes by its name, or by its id where two share a name."""
    collections = collections_for(request.auth)
    namesakes = Counter(collection.name.casefold() for collection in collections)
    models = [
        ModelOut(
            id=c.name if namesakes[c.name.casefold()] == 1 else str(c.id),
            created=int(c.created_at.timestamp()),
        )
        for c in collections
    ]
    if models and ALL_COLLECTIONS.casefold() not in namesakes:
        models.append(ModelOut(id=ALL_COLLECTIONS, created=min(model.created for model in models)))
    return ModelsOut(data=models)


@router.get("/models/{path:model}", response=ModelOut)
def get_model(request: ApiRequest, model: str) -> ModelOut:
    collections = _meant_by(request.auth, storable(model)) or collections_for(request.auth)
    return ModelOut(
        id=model, created=min((int(one.created_at.timestamp()) for one in collections), default=0)
    )


@router.post("/chat/completions", response=CompletionOut)
def complete(request: ApiRequest, body: ChatIn) -> CompletionOut | StreamingHttpResponse:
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
    return CompletionOut(
        **_heading(body, answer),
        choices=[Choice(message=Reply(content="\n\n".join(paragraphs)))],
        usage=_tokens(shown),
        footnote=answer_out(shown, request.build_absolute_uri),
    )


def error_body(code: str, message: str, status: int) -> dict[str, Any]:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"code": code, "message": message, "type": kind, "param": None}}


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


def _heading(body: ChatIn, answer: Answer) -> dict[str, Any]:
    return {"id": f"chatcmpl-{answer.id}", "created": int(answer.created_at.timestamp()), "model": body.model}


def _tokens(answer: ShownAnswer) -> TokensOut:
    given, written = answer.record.prompt_tokens, answer.record.completion_tokens
    return TokensOut(prompt_tokens=given, completion_tokens=written, total_tokens=given + written)


async def _chunks(request: ApiRequest, body: ChatIn, answer: Answer) -> AsyncIterator[str]:
    heading = _heading(body, answer) | {"object": "chat.completion.chunk"}

    def chunk(delta: dict[str, str], finish_reason: str | None = None, **more: Any) -> str:
        return _data(
            heading | {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]} | more
        )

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
        yield _data(error_body(failure.code, failure.message, 500))
        return
    yield chunk({"content": gap + "\n\n".join(_closing(request, whole))})
    yield chunk({}, "stop", footnote=answer_out(whole, request.build_absolute_uri).model_dump(mode="json"))
    if body.stream_options and body.stream_options.include_usage:
        yield _data(heading | {"choices": [], "usage": _tokens(whole).model_dump()})
    yield server_sent("[DONE]")


def _data(content: dict[str, Any]) -> str:
    return server_sent(json.dumps(content))
