"""Which drafter answers: the LLM from what it may read, and the local one from the rest."""

from collections.abc import Iterator
from itertools import chain
from uuid import UUID

from answers.drafters.drafts import Closest, Draft, Drafted, Notice
from answers.drafters.llm import drafter as llm
from answers.drafters.llm import summaries
from answers.drafters.llm.context import may_be_sent
from answers.drafters.local import documents
from answers.drafters.local import drafter as local
from answers.models import AnswerKind
from answers.sentences import subject_terms
from answers.understanding.findings import Findings
from answers.understanding.inquiry import Inquiry
from answers.understanding.intents import Intent
from foundation.llm import client
from foundation.llm.client import Chat
from foundation.llm.errors import EmptyReply, ReplyAtLimit
from retrieval.lookup import passages_now_in
from retrieval.passages import Passage

GREETING = (
    "Ask about your documents in your own words: for a fact, a rule, the steps of a task or a figure from a "
    "table, or which documents there are on a subject. Each answer comes with quotes."
)
UNSENT = f"This was answered without the LLM. {client.UNMASKABLE}"
UNWRITTEN = "The LLM wrote no usable sentence, so this was answered without it."
WITHHELD = "Some passages may not be sent to the LLM. What they say is given in their own words."


def drafts_for(inquiry: Inquiry, findings: Findings, chat: Chat | None) -> Iterator[Draft]:
    if inquiry.intent is Intent.GREETING:
        yield iter([AnswerKind.GREETING, Notice(GREETING)])
    elif inquiry.intent is Intent.DOCUMENTS:
        yield documents.draft(findings.alone)
    elif inquiry.intent is Intent.SUMMARY and (summary := _summary(inquiry, findings, chat)):
        yield summary
    elif not chat or not client.can_send(inquiry.in_context):
        yield local.draft(inquiry, findings, findings.passages, UNSENT if chat else "")
    else:
        sent = [passage for passage in findings.passages if may_be_sent(passage, inquiry.scope)]
        withheld = [passage for passage in findings.passages if passage not in sent]
        if sent or (not withheld and inquiry.scope.extent.documents):
            yield _by_llm(inquiry, findings, sent, chat)
        if withheld:
            yield local.draft(inquiry, findings, withheld, WITHHELD)


def _by_llm(inquiry: Inquiry, findings: Findings, passages: list[Passage], chat: Chat) -> Draft:
    """A small model may write nothing, or ramble on to its limit without finishing a sentence."""
    try:
        yield from llm.draft(inquiry, passages, chat)
    except (EmptyReply, ReplyAtLimit):
        yield from local.draft(inquiry, findings, passages, UNWRITTEN)


def _summary(inquiry: Inquiry, findings: Findings, chat: Chat | None) -> Draft | None:
    """None for the summary of a subject, which is an ordinary question."""
    is_at_hand = not inquiry.subject
    document_id = _document_at_hand(inquiry) if is_at_hand else _document_named(inquiry, findings)
    if not (document_id or is_at_hand):
        return None
    opening = passages_now_in(document_id, 3) if document_id else []
    if chat and not document_id:
        return summaries.of_collection(inquiry, chat)
    if chat and document_id and all(may_be_sent(passage, inquiry.scope) for passage in opening):
        return summaries.of_document(inquiry, document_id, chat)
    cause = "this may not be sent to it" if client.is_configured() else "none is set up"
    drafted: list[Drafted] = [AnswerKind.SUMMARY, Notice(f"A summary needs an LLM, and {cause}.")]
    return chain(drafted, map(Closest, opening))


def _document_named(inquiry: Inquiry, findings: Findings) -> UUID | None:
    for passage in findings.alone.passages:
        name = subject_terms(f"{passage.title} {passage.document}", passage.language)
        if subject_terms(inquiry.subject, passage.language) <= name:
            return passage.document_id
    return None


def _document_at_hand(inquiry: Inquiry) -> UUID | None:
    """The only one in scope, or else the one that the last answer cited."""
    scope = inquiry.scope
    # A chosen document brings its amendments into the scope, but it is still the one that is meant.
    in_scope = (scope.only(scope.chosen) if scope.chosen else scope).documents
    cited = [
        c.document_id for turn in inquiry.turns[-1:] if not isinstance(turn, str) for c in turn.citations
    ]
    ids = in_scope.values_list("id", flat=True)
    found = list(ids.filter(id__in=cited)[:2]) or list(ids[:2])
    return found[0] if len(found) == 1 else None
