"""The API's routes for questions and answers."""

from collections.abc import AsyncIterator
from uuid import UUID

from django.http import HttpResponse, StreamingHttpResponse
from ninja import Query, Router, Status
from pydantic_core import to_json

from answers import asking
from answers.conversations.access import answer_for, conversation_for, conversations_for
from answers.conversations.events import HEARTBEAT, LookedUp, event_stream, follow, last_seen, server_sent
from answers.conversations.feedback import give_feedback, report, take_report_back
from answers.conversations.history import delete_conversation
from answers.conversations.markdown import as_markdown
from answers.conversations.presenting import present, present_all, shown_answer
from answers.conversations.receipts import Receipt, receipt_of
from answers.conversations.shown import ShownAnswer, ShownClaim, ShownFeedback
from answers.models import Answer, Feedback
from answers.schemas import AskIn, ConversationOut, FeedbackIn, Report
from foundation.api import ApiRequest, Listing, Paging

router = Router(tags=["Answers"])


@router.post("/ask", response=ShownAnswer)
def ask(request: ApiRequest, body: AskIn) -> ShownAnswer | StreamingHttpResponse:
    """An answer whose quotes code has checked, or NOT FOUND. With `stream`, the events of that answer."""
    question = asking.Question(
        body.question, body.collections or (), body.filters, body.conversation, body.as_of
    )
    if body.stream:
        return event_stream(_events(request, asking.start_asking(request.auth, question)))
    return present(request.auth, asking.ask(request.auth, question))


@router.get("/answers/{uuid:answer_id}", response=ShownAnswer)
def get_answer(request: ApiRequest, answer_id: UUID) -> ShownAnswer:
    """One of your own answers, less whatever came from a source that you can no longer read."""
    return shown_answer(request.auth, answer_id)


@router.get("/answers/{uuid:answer_id}/events")
def get_events(request: ApiRequest, answer_id: UUID) -> StreamingHttpResponse:
    """Server-sent events: `started`, each `step` and `claim`, then `answer` or `error`. Last-Event-ID resumes."""
    return event_stream(_events(request, answer_for(request.auth, answer_id), last_seen(request)))


@router.post("/answers/{uuid:answer_id}/feedback", response=ShownFeedback)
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
    return receipt_of(shown_answer(request.auth, answer_id))


@router.get("/answers/{uuid:answer_id}/markdown")
def get_markdown(request: ApiRequest, answer_id: UUID) -> HttpResponse:
    text = as_markdown(shown_answer(request.auth, answer_id), request.build_absolute_uri("/"))
    return HttpResponse(text, content_type="text/markdown; charset=utf-8")


@router.get("/answers/{uuid:answer_id}/claims/{int:position}/csv")
def get_csv(request: ApiRequest, answer_id: UUID, position: int) -> HttpResponse:
    """A claim's `table`. A cell that could run as a formula starts with an apostrophe."""
    return shown_answer(request.auth, answer_id).table_at(position).as_download(f"answer-{answer_id}")


@router.get("/conversations", response=Listing[ConversationOut])
def list_conversations(request: ApiRequest, paging: Query[Paging]) -> Listing[ConversationOut]:
    """Your own or, with X-End-User, those of that user of your bot. The most recently used first."""
    conversations = conversations_for(request.auth)
    items = [ConversationOut.from_orm(conversation) for conversation in conversations[paging.rows]]
    return Listing(items=items, count=conversations.count())


@router.get("/conversations/{uuid:conversation_id}/answers", response=Listing[ShownAnswer])
def list_answers(request: ApiRequest, conversation_id: UUID, paging: Query[Paging]) -> Listing[ShownAnswer]:
    """Oldest first."""
    answers = conversation_for(request.auth, conversation_id).answers.all()
    return Listing(items=present_all(request.auth, answers[paging.rows]), count=answers.count())


@router.delete("/conversations/{uuid:conversation_id}", response={204: None})
def remove_conversation(request: ApiRequest, conversation_id: UUID) -> Status[None]:
    """For good, with its questions, answers and feedback."""
    delete_conversation(conversation_for(request.auth, conversation_id))
    return Status(204, None)


async def _events(request: ApiRequest, answer: Answer, after: int = -1) -> AsyncIterator[str]:
    def sent(name: str, data: object, position: int | None = None) -> str:
        return server_sent(to_json(data, context={"request": request}).decode(), name, position)

    yield sent("started", {"id": answer.id, "conversation": answer.conversation_id})
    async for event in follow(request.auth, answer.id, after):
        if isinstance(event, ShownClaim):
            yield sent("claim", event, event.position)
        elif isinstance(event, LookedUp):
            yield sent("step", event)
        elif isinstance(event, ShownAnswer):
            yield sent("error", event.error) if event.error else sent("answer", event)
        else:
            yield HEARTBEAT
