"""Finds another document that answers the same question differently, so that both are shown."""

from collections.abc import Iterator
from dataclasses import dataclass

from answers.claims import Claim, Quote
from answers.gate.cells import cells_of
from answers.gate.evidence import language_of
from answers.gate.figures import mentions_in
from answers.gate.negation import is_negated
from answers.gate.statements import Statement, statement_of
from answers.gate.verdicts import Excerpt
from answers.gate.words import content_terms
from answers.inquiry import Inquiry
from answers.models import AnswerKind
from ingestion.index.names import years_in
from ingestion.text.blocks import Kind
from ingestion.text.sentences import sentence_spans
from retrieval.passages import Passage
from retrieval.search import Results

NOTICE = "The sources differ. Each is shown with its date, where it has one."
_NEARLY_AS_RELEVANT = 4.0  # In the reranker's logits.
_SAME_SENTENCE = 0.75  # The share of words that two wordings of one sentence have in common.


@dataclass(frozen=True)
class _Saying:
    claim: Claim
    statement: Statement
    negated: bool


def add_disagreement(inquiry: Inquiry, results: Results) -> None:
    writer = inquiry.writer
    main = max(writer.shown, key=lambda claim: bool(claim.marked), default=None)
    if not main or main.calculation:
        return
    first = main.excerpts[0]
    ours = _saying(first.passage, _text_of(first), first.text, first.start)
    asked = content_terms(results.query, language_of(first.passage))
    cited = {excerpt.passage.document_id for claim in writer.shown for excerpt in claim.excerpts}
    for passage in _rivals(first.passage, results):
        if theirs := next((saying for saying in _sayings(passage) if _differ(ours, saying, asked)), None):
            if passage.document_id not in cited:
                cited.add(passage.document_id)
                writer.show(inquiry.check([theirs.claim], [passage]))
            writer.answer.kind = AnswerKind.DISAGREEMENT
            writer.notice(NOTICE)


def _rivals(own: Passage, results: Results) -> list[Passage]:
    """Good passages of other documents, unless the question picks out this document by name or by year."""
    named, years = set(results.named_documents), set(years_in(results.query))
    least = max((own.relevance or 0) - _NEARLY_AS_RELEVANT, 0)
    return [
        passage
        for passage in results.passages
        if passage.document_id != own.document_id
        and passage.language == own.language
        and (passage.relevance or 0) > least
        and (own.document_id not in named or passage.document_id in named)
        and years & _years_of(own) <= _years_of(passage)
    ]


def _years_of(passage: Passage) -> set[str]:
    return set(years_in(f"{passage.document} {passage.title} {passage.date or ''}"))


def _text_of(excerpt: Excerpt) -> str:
    return excerpt.cell.with_labels if excerpt.cell else excerpt.text


def _sayings(passage: Passage) -> Iterator[_Saying]:
    for part in passage.parts:
        text = passage.text[part.start : part.end]
        for start, end in sentence_spans(text) if part.kind in (Kind.PARAGRAPH, Kind.LIST) else ():
            yield _saying(passage, text[start:end], text[start:end], part.start + start)
    for cell in cells_of(passage):
        if cell.row_label:
            yield _saying(passage, cell.with_labels, passage.text[cell.start : cell.end], cell.start)


def _saying(passage: Passage, text: str, quote: str, start: int) -> _Saying:
    language = language_of(passage)
    statement = statement_of(text, mentions_in(text, language), language)
    return _Saying(
        Claim(text, (Quote(passage.chunk_id, quote, start),)), statement, is_negated(text, language)
    )


def _differ(ours: _Saying, theirs: _Saying, asked: set[str]) -> bool:
    one, other = ours.statement, theirs.statement
    if one.names != other.names or (one.years and other.years and one.years != other.years):
        return False  # They speak of different things.
    reworded = len(one.terms & other.terms) >= _SAME_SENTENCE * len(one.terms | other.terms) > 0
    if reworded and ours.negated != theirs.negated:
        return True
    shared = one.terms & asked
    if not (reworded or (len(shared) >= 2 and shared <= other.terms)):
        return False
    values = [{(figure.unit, figure.magnitude) for figure in statement.figures} for statement in (one, other)]
    only_ours, only_theirs = ({unit for unit, _ in a - b} for a, b in (values, values[::-1]))
    return bool(only_ours & only_theirs)
