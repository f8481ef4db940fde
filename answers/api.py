"""The API's routes for questions and answers."""

from collections.abc import AsyncIterator
from uuid import UUID

from django.http import HttpResponse, StreamingHttpResponse
from ninja import Query, Router, Schema, Status

from answers import asking
from answers.conversations.access import answer_for, conversation_for, conversations_for
from answers.conversations.events import HEARTBEAT, LookedUp, event_stream, follow, server_sent
from answers.conversations.feedback import give_feedback, report, take_report_back
from answers.conversations.history import delete_conversation
from answers.conversations.markdown import as_markdown
from answers.conversations.presenting import present, present_all
from answers.conversations.receipts import Receipt, receipt_of
from answers.conversations.shown import ShownAnswer, ShownClaim
from answers.models import Answer, Feedback
from answers.schemas import (
    AnswerOut,
    AskIn,
    ConversationOut,
    ErrorOut,
    FeedbackIn,
    FeedbackOut,
    Report,
    answer_out,
    claim_out,
)
from foundation.api import ApiRequest, Listing, Paging

router = Router(tags=["Answers"])


@router.post("/ask", response=AnswerOut)
def ask(request: ApiRequest, body: AskIn) -> AnswerOut | StreamingHttpResponse:
    """An answer whose quotes code has checked, or NOT FOUND. With `stream`, the events of that answer."""
    question = asking.Question(
        body.question, body.collections or (), body.filters, body.conversation, body.as_of
    )
    if body.stream:
        return event_stream(_events(request, asking.start_asking(request.auth, question), after=-1))
    return answer_out(present(request.auth, asking.ask(request.auth, question)), request.build_absolute_uri)


@router.get("/answers/{uuid:answer_id}", response=AnswerOut)
def get_answer(request: ApiRequest, answer_id: UUID) -> AnswerOut:
    """One of your own answers, less whatever came from a source that you can no longer read."""
    return answer_out(_shown(request, answer_id), request.build_absolute_uri)


@router.get("/answers/{uuid:answer_id}/events")
def get_events(request: ApiRequest, answer_id: UUID) -> StreamingHttpResponse:
    """Server-sent events: `started`, each `step` and `claim`, then `answer` or `error`. Last-Event-ID resumes."""
    last_seen = request.headers.get("Last-Event-ID", "")
    after = int(last_seen) if last_seen.isdecimal() and len(last_seen) < 10 else -1
    return event_stream(_events(request, answer_for(request.auth, answer_id), after))


@router.post("/answers/{uuid:answer_id}/feedback", response=FeedbackOut)
def post_feedback(request: ApiRequest, answer_id: UUID, body: FeedbackIn) -> Feedback:
    """Replaces any earlier feedback on this answer."""
    return give_feedback(answer_for(request.auth, answer_id), body.helpful, body.comment)


@router.post("/answers/{uuid:answer_id}/report", response=Report)
def post_report(request: ApiRequest, answer_id: UUID, body: Report) -> Report:
    """Shows a question that got NOT FOUND to the collection's owner, without its asker, or takes that back."""
    answer = answer_for(request.auth, answer_id)
    if body.reported:
        report(request.auth, answer, body.collection)
    else:
        take_report_back(answer)
    return Report(reported=answer.reported, collection=answer.reported_to)


@router.get("/answers/{uuid:answer_id}/receipt", response=Receipt)
def get_receipt(request: ApiRequest, answer_id: UUID) -> Receipt:
    """Each quote with its page and its document's checksum, for the `verify_receipt` command."""
    return receipt_of(_shown(request, answer_id))


@router.get("/answers/{uuid:answer_id}/markdown")
def get_markdown(request: ApiRequest, answer_id: UUID) -> HttpResponse:
    text = as_markdown(_shown(request, answer_id), request.build_absolute_uri("/"))
    return HttpResponse(text, content_type="text/markdown; charset=utf-8")


@router.get("/answers/{uuid:answer_id}/claims/{int:position}/csv")
def get_csv(request: ApiRequest, answer_id: UUID, position: int) -> HttpResponse:
    """A claim's `table`. A cell that could run as a formula starts with an apostrophe."""
    return _shown(request, answer_id).table_at(position).as_download(f"answer-{answer_id}")


@router.get("/conversations", response=Listing[ConversationOut])
def list_conversations(request: ApiRequest, paging: Query[Paging]) -> Listing[ConversationOut]:
    """Your own or, with X-End-User, those of that user of your bot. The most recently used first."""
    conversations = conversations_for(request.auth)
    items = [ConversationOut.from_orm(conversation) for conversation in conversations[paging.rows]]
    return Listing(items=items, count=conversations.count())


@router.get("/conversations/{uuid:conversation_id}/answers", response=Listing[AnswerOut])
def list_answers(request: ApiRequest, conversation_id: UUID, paging: Query[Paging]) -> Listing[AnswerOut]:
    """Oldest first."""
    answers = conversation_for(request.auth, conversation_id).answers.all()
    shown = present_all(request.auth, answers[paging.rows])
    return Listing(
        items=[answer_out(one, request.build_absolute_uri) for one in shown], count=answers.count()
    )


@router.delete("/conversations/{uuid:conversation_id}", response={204: None})
def remove_conversation(request: ApiRequest, conversation_id: UUID) -> Status[None]:
    """For good, with its questions, answers and feedback."""
    delete_conversation(conversation_for(request.auth, conversation_id))
    return Status(204, None)


def _shown(request: ApiRequest, answer_id: UUID) -> ShownAnswer:
    return present(request.auth, answer_for(request.auth, answer_id))


class _Started(Schema):
    id: UUID
    conversation: UUID


class _Step(Schema):
    text: str
    position: int


async def _events(request: ApiRequest, answer: Answer, after: int) -> AsyncIterator[str]:
    yield _event("started", _Started(id=answer.id, conversation=answer.conversation_id))
    async for event in follow(request.auth, answer.id, after):
        if isinstance(event, ShownClaim):
            yield _event("claim", claim_out(event, request.build_absolute_uri), event.position)
        elif isinstance(event, LookedUp):
            yield _event("step", _Step(text=event.step, position=event.position))
        elif not isinstance(event, ShownAnswer):
            yield HEARTBEAT
        elif event.error:
            yield _event("error", ErrorOut.model_validate(event.error))
        else:
            yield _event("answer", answer_out(event, request.build_absolute_uri))


def _event(name: str, data: Schema, position: int | None = None) -> str:
    return server_sent(data.model_dump_json(), name, position)
