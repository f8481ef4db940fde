"""Quotes the amendments of what an answer cites, which a long original or a filter could keep out of sight."""

from collections.abc import Sequence

from answers.claims import Passed
from answers.drafters.drafts import Draft, Given, Notice
from answers.drafters.local.quoting import claims_of
from answers.understanding.inquiry import Inquiry
from retrieval.ideas import Idea
from retrieval.question.query import parse_query
from retrieval.ranking.rerank import logits_of
from retrieval.search import search
from retrieval.text.places import places_in

NOTICE = "An amendment speaks to this too. Where it differs from the document that it amends, read it first."
BEARS_ON_IT = 0.0  # The reranker's logit, for the question or for the quote.


def draft(inquiry: Inquiry, shown: Sequence[Passed]) -> Draft:
    quotes = [quote for claim in shown for quote in claim.excerpts]
    cited = {quote.passage.document_id for quote in quotes}
    if not cited:
        return
    amendments = inquiry.scope.amendments_of(cited)
    in_force = set(amendments.documents.values_list("id", flat=True))
    if in_force & cited:
        yield Notice(NOTICE)
    if not in_force - cited:
        return
    quoted = " ".join(dict.fromkeys(quote.text for quote in quotes))[:400]
    results = search(
        amendments.only(in_force - cited), f"{inquiry.subject} {quoted}", 3, inquiry.ideas - {Idea.REWRITING}
    )
    places = [place for passage in results.passages for place in places_in(passage)]
    texts = [place.prose for place in places]
    logits = map(max, *(logits_of(results.reranker, asked, texts) for asked in (inquiry.in_context, quoted)))
    # One that only says which words it replaces is about nothing, but it quotes those words.
    scored = {
        place: logit if not any(words in quoted for words in parse_query(place.prose).phrases) else 100
        for place, logit in zip(places, logits, strict=True)
    }
    for document_id in in_force - cited:
        own = [place for place in places if place.passage.document_id == document_id]
        if (best := max(own, key=scored.__getitem__, default=None)) and scored[best] > BEARS_ON_IT:
            yield Given([best.passage])
            yield from claims_of(best.introduced)
            yield Notice(NOTICE)
