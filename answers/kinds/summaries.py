"""Summarises a whole document part by part, and says how much of it that covered."""

import re
from collections.abc import Sequence

from answers.gate.words import content_terms
from answers.inquiry import Inquiry
from answers.kinds.follow_ups import history
from answers.llm import context, prompts
from answers.llm.drafter import draft, draft_from_search
from answers.models import AnswerKind
from ingestion.index.terms import terms_of
from retrieval.lookup import passages_of
from retrieval.passages import Passage

MOST_PARTS = 12  # Each takes a call to the model.
_CLAIMS = 24  # In all, roughly.
_REQUEST = re.compile(
    r"(?:(?:please|can you|could you|briefly),? )*"
    r"(?:summari[sz]e|sum up|tl;?dr|(?:(?:give|write)(?: me)? )?(?:an? )?(?:\w+ )?(?:summary|overview)(?= of|\W*$)"
    r"|what are the (?:key|main) (?:points|facts|takeaways)|what is (?=th\w+ \w+ about\W*$)"
    r"|fasse\b|résume[rz]?\b|resum(?:e (?:el|este|la|esta)|en de|ir)\b|riassumi\b|总结)(?P<subject>.*)",
    re.IGNORECASE | re.DOTALL,
)
_THIS = re.compile(r"(?i)\b(?:this|dieses|diesen?|est[ea]|ce|cette|quest[oa]) \w+|这\w+")
_ANY_DOCUMENT = content_terms(
    "file report paper pdf whole entire briefly short key main points facts sentences words bullet zusammen "
    "dokument documento das el le",
    "en",
)


def summarise(inquiry: Inquiry) -> bool:
    if not (request := _REQUEST.match(inquiry.question)):
        return False
    inquiry.writer.answer.kind = AnswerKind.SUMMARY
    subject = content_terms(_THIS.sub("", request["subject"]), "en") - _ANY_DOCUMENT
    found = inquiry.search(request["subject"].strip()).passages if subject else []
    chunk_set_id = _document_named(subject, found) if subject else _document_at_hand(inquiry)
    if chunk_set_id is None and not subject:
        inquiry.writer.notice("Name the document to summarize, or limit the question to one document.")
    elif not inquiry.chat:
        inquiry.writer.nearest = (
            passages_of(chunk_set_id, range(3)) if chunk_set_id else inquiry.writer.nearest
        )
        inquiry.needs_llm("A summary")
    elif chunk_set_id:
        _summarise_document(inquiry, passages_of(chunk_set_id))
    else:
        draft_from_search(inquiry, found)
        if inquiry.writer.shown:
            inquiry.writer.notice(
                "This summary covers the best passages on the subject, and no whole document."
            )
    return True


def _document_named(subject: set[str], found: Sequence[Passage]) -> int | None:
    for passage in found:
        name = re.sub("[_.-]", " ", passage.document)
        if {term.casefold() for term in subject} <= set(terms_of(f"{passage.title} {name}", "en")):
            return passage.chunk_set_id
    return None


def _document_at_hand(inquiry: Inquiry) -> int | None:
    """The only one in scope, or else the one that the last answer cited."""
    scope = inquiry.scope
    # A chosen document brings its amendments into the scope, but it is still the one that is meant.
    documents = (scope.only(scope.chosen) if scope.chosen else scope).documents
    if inquiry.follows_up and (turns := history(inquiry)) and turns[-1].answer_sources:
        cited = documents.filter(chunk_set__in=turns[-1].answer_sources)
        documents = cited if cited.exists() else documents
    ids = list(documents.values_list("chunk_set", flat=True)[:2])
    return ids[0] if len(ids) == 1 else None


def _summarise_document(inquiry: Inquiry, passages: list[Passage]) -> None:
    writer = inquiry.writer
    writer.nearest = passages
    parts = _parts(passages, context.room_beside(prompts.summary_text(inquiry.question, _CLAIMS)))
    chosen = (
        parts
        if len(parts) <= MOST_PARTS
        else [parts[n * (len(parts) - 1) // (MOST_PARTS - 1)] for n in range(MOST_PARTS)]
    )
    covered: list[Passage] = []
    for part in chosen:
        before = len(writer.shown)
        given = draft(
            inquiry, prompts.summary_text(inquiry.question, min(_CLAIMS // len(chosen) + 1, 10)), part
        )
        covered += given if len(writer.shown) > before else []
    if covered and len(covered) < len(passages):
        writer.notice(f"This summary is partial. It covers {_share(covered, passages)}.")


def _parts(passages: list[Passage], room: int) -> list[list[Passage]]:
    parts: list[list[Passage]] = []
    left = 0
    for passage in passages:
        size = context.size_of(passage)
        if size > left:
            parts.append([])
            left = room
        parts[-1].append(passage)
        left -= size
    return parts


def _share(covered: list[Passage], passages: list[Passage]) -> str:
    percent = 100 * sum(len(p.text) for p in covered) // sum(len(p.text) for p in passages)
    pages, all_pages = (
        {page for passage in group for page in passage.pages} for group in (covered, passages)
    )
    return f"{percent}% of the text" + (f", on {len(pages)} of {len(all_pages)} pages" if all_pages else "")
