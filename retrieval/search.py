"""A question in, ranked passages out."""

from dataclasses import dataclass, field, replace
from uuid import UUID

from django.conf import settings

from ingestion.index.terms import terms_of
from ingestion.index.texts import model_text
from rag_project.foundation.inference.runtime import relevance
from rag_project.foundation.llm.usage import Usage
from retrieval.keyword import bm25, rarity
from retrieval.lookup import passages_at
from retrieval.passages import Passage
from retrieval.postings import read_postings
from retrieval.scope import Scope
from retrieval.vector import nearest, query_vector


@dataclass
class Results:
    passages: list[Passage]
    query: str  # The question, cut down to what it asks.
    named_documents: list[UUID] = field(default_factory=list)
    timings: dict[str, float] = field(default_factory=dict)
    notice: str = ""  # Why nothing can match, where there is a known cause.
    usage: Usage | None = None  # What rewriting the question took.


def search(scope: Scope, query: str, limit: int = 10) -> Results:
    postings = read_postings(scope, [t for language in scope.languages for t in terms_of(query, language)])
    weights = {term: rarity(found.chunk_frequency, scope.extent.chunks) for term, found in postings.items()}
    rankings = [bm25(postings, weights, scope.extent).best(50)]
    for embedder in {c.embedder for c in scope.collections if c.embedder}:
        rankings.append(nearest(scope, embedder, query_vector(embedder.name, query), 50))
    fused: dict = {}
    for ranking in rankings:
        for rank, key in enumerate(ranking):
            fused[key] = fused.get(key, 0) + 1 / (20 + rank)
    found = list(passages_at(sorted(fused, key=lambda key: -fused[key])[: max(limit, 10)]).values())
    foreign = any(p.language not in ("", "en") for p in found)
    texts = [model_text(p.title, p.section, p.text, p.parts) for p in found]
    logits = relevance(settings.MULTILINGUAL_RERANKER if foreign else settings.RERANKER, query, texts)
    ranked = [replace(p, score=logit, relevance=logit) for p, logit in zip(found, logits, strict=True)]
    return Results(sorted(ranked, key=lambda p: -p.score)[:limit], query)
