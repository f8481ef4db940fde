"""Summarizes a document part by part, or a collection by its documents' openings, and says how much that covers."""

from collections.abc import Generator, Iterator, Sequence
from uuid import UUID

from answers.drafters.drafts import Closest, Draft, Drafted, Notice, Step
from answers.drafters.llm import context, prompts
from answers.drafters.llm.replying import reply
from answers.models import AnswerKind
from answers.understanding.inquiry import Inquiry
from foundation.database.connection import snapshot
from foundation.llm.client import Chat
from retrieval.lookup import passages_at, passages_now_in
from retrieval.passages import ChunkKey, Passage

MOST_PARTS = 12  # Each takes a call to the model.
MOST_DOCUMENTS = 40
OPENING = 2  # Chunks.
_CLAIMS = 24  # In all, roughly.


def of_document(inquiry: Inquiry, document_id: UUID, chat: Chat) -> Draft:
    passages = passages_now_in(document_id)
    covered = yield from _summary(inquiry, passages, chat)
    if covered and len(covered) < len(passages):
        percent = 100 * sum(len(p.text) for p in covered) // sum(len(p.text) for p in passages)
        pages, all_pages = ({page for p in group for page in p.pages} for group in (covered, passages))
        share = f"{percent}% of the text" + (
            f", on {len(pages)} of {len(all_pages)} pages" if all_pages else ""
        )
        yield Notice(f"This summary is partial. It covers {share}.")


def of_collection(inquiry: Inquiry, chat: Chat) -> Draft:
    newest = inquiry.scope.documents.filter(collection__allow_llm=True).order_by("-chunk_set")
    chunk_sets = newest.values_list("chunk_set", flat=True)[:MOST_DOCUMENTS]
    with snapshot():  # A replacement removes the chunks.
        found = passages_at([ChunkKey(one, position) for one in chunk_sets for position in range(OPENING)])
    covered = yield from _summary(inquiry, [found[key] for key in sorted(found)], chat)
    if count := len({passage.document_id for passage in covered}):
        yield Notice(
            f"This overview draws on the openings of {count} of {inquiry.scope.extent.documents} documents."
        )


def _summary(
    inquiry: Inquiry, passages: Sequence[Passage], chat: Chat
) -> Generator[Drafted, None, list[Passage]]:
    """Returns the passages that were read."""
    yield AnswerKind.SUMMARY
    yield from map(Closest, passages[:3])
    room = context.room_beside(prompts.RULES + prompts.summary_task(inquiry.question, _CLAIMS))
    parts = list(_parts([each for each in passages if context.may_be_sent(each, inquiry.scope)], room))
    if len(parts) > MOST_PARTS:
        parts = [parts[n * (len(parts) - 1) // (MOST_PARTS - 1)] for n in range(MOST_PARTS)]
    covered: list[Passage] = []
    for number, part in enumerate(parts, 1):
        yield Step(f"Read part {number} of {len(parts)}")
        task = prompts.summary_task(inquiry.question, min(_CLAIMS // len(parts) + 1, 10))
        written = yield from reply(chat, task, part)
        covered += written.numbered.values() if written.has_claims else ()
    return covered


def _parts(passages: list[Passage], room: int) -> Iterator[list[Passage]]:
    while passages:
        yield (part := context.fitting(passages, room) or passages[:1])
        passages = passages[len(part) :]
