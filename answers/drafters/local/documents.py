"""Lists the documents on a subject, each with its sentence that is most about it."""

from dataclasses import replace

from answers.claims import Layout
from answers.drafters.drafts import Draft, Given, Notice
from answers.drafters.local.quoting import claims_of
from answers.models import AnswerKind
from retrieval.ranking.keyword import share_in
from retrieval.ranking.rerank import logits_of
from retrieval.search import Results
from retrieval.text.places import Place, places_in

MOST_DOCUMENTS = 15
ABOUT_IT = -2.0  # The reranker's logit.


def draft(results: Results) -> Draft:
    yield AnswerKind.DOCUMENTS
    places: dict[object, list[Place]] = {}
    for passage in (each for found in results.passages for each in (found, *found.copies)):
        places.setdefault(passage.document_id, []).extend(places_in(passage))
    best = [
        max(own, key=lambda place: share_in(place.prose, place.passage.language, results.words))
        for own in list(filter(None, places.values()))[:MOST_DOCUMENTS]
    ]
    logits = logits_of(results.reranker, results.query, [place.prose for place in best])
    listed = [
        place
        for place, logit in sorted(zip(best, logits, strict=True), key=lambda pair: -pair[1])
        if logit > ABOUT_IT or share_in(place.prose, place.passage.language, results.words) == 1
    ]
    for place in listed:
        line = max(place.lines, key=lambda line: share_in(line.meaning, line.passage.language, results.words))
        yield Given([place.passage])
        yield from (replace(claim, layout=Layout.PARAGRAPH) for claim in list(claims_of([line]))[-1:])
    if len(listed) == MOST_DOCUMENTS:
        yield Notice(f"These are the {MOST_DOCUMENTS} closest documents. The search page finds more.")
