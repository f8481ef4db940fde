"""Searches the amendments of what an answer cites, which a long original or a filter could keep out of sight."""

from uuid import UUID

from answers.inquiry import Inquiry
from answers.llm.drafter import draft_from_search
from retrieval.ideas import Idea
from retrieval.search import search

NOTICE = "An amendment speaks to this too. Where it differs from the document that it amends, read it first."


def add_amendments(inquiry: Inquiry) -> None:
    writer = inquiry.writer
    amendments = inquiry.scope.amendments_of(_cited(inquiry))
    in_force = set(amendments.documents.values_list("id", flat=True))
    if unread := in_force - _cited(inquiry):
        with writer.timed("amendments"):
            # An amendment that has nothing on the subject is no reason to reword the question.
            results = search(
                amendments.only(unread), inquiry.question, ideas=inquiry.ideas - {Idea.REWRITING}
            )
        if inquiry.chat:
            draft_from_search(inquiry, results.passages)
        else:
            writer.show(inquiry.extract(inquiry.question, results))
    if in_force & _cited(inquiry):
        writer.notice(NOTICE)


def _cited(inquiry: Inquiry) -> set[UUID]:
    return {excerpt.passage.document_id for claim in inquiry.writer.shown for excerpt in claim.excerpts}
