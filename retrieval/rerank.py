"""Has a cross-encoder read the few passages that could still come first."""

import hashlib
import threading
from dataclasses import replace

from cachetools import LRUCache
from django.conf import settings

from ingestion.blocks import Kind
from ingestion.index.embedders import is_english
from ingestion.index.texts import model_text
from rag_project.foundation.inference.runtime import relevance
from rag_project.foundation.inference.spec import Role
from rag_project.foundation.inference.store import is_compiled
from retrieval.first_stage import Candidates
from retrieval.fusion import by_score, varied
from retrieval.passages import Passage
from retrieval.query import Query

FEWEST, MOST = 4, 10
REACH = 0.5  # A passage that is further behind the first cannot catch up.
NEAREST_KEPT = 2  # A question in other words than its answer finds it by vector alone.
# What a logit counts beside the fused score. Rerankers learned on prose, and judge tables poorly.
PROSE_WEIGHT, TABLE_WEIGHT = 0.1, 0.01

_logits: LRUCache[bytes, float] = LRUCache(20_000)  # By hash, so it keeps no text.
_logits_lock = threading.Lock()


def rerank(query: Query, candidates: Candidates) -> list[Passage]:
    shortlist = _shortlist(candidates)
    english = query.is_english and all(is_english(passage.language) for passage in shortlist)
    model = settings.RERANKER if english else settings.MULTILINGUAL_RERANKER
    # The worker fetches the multilingual one with the first text that needs it. No question waits for that.
    if not shortlist or not (english or is_compiled(Role.RERANKER, model)):
        return candidates.passages
    logits = _relevance(model, " ".join([query.asked, *candidates.spelled_out]), shortlist)
    tabular = sum(map(_is_table, shortlist[:FEWEST])) / len(shortlist[:FEWEST])
    weight = TABLE_WEIGHT + (PROSE_WEIGHT - TABLE_WEIGHT) * (1 - tabular) ** 4
    read = {
        passage.key: replace(passage, relevance=logit, score=passage.score + weight * (logit - min(logits)))
        for passage, logit in zip(shortlist, logits, strict=True)
    }
    return by_score(read.get(passage.key, passage) for passage in candidates.passages)


def clear_cache() -> None:
    with _logits_lock:
        _logits.clear()


def _shortlist(candidates: Candidates) -> list[Passage]:
    ranked = varied(candidates.passages, penalty=0.05)
    close = [passage.key for passage in ranked[:MOST] if passage.score >= ranked[0].score - REACH]
    keys = [*(passage.key for passage in ranked[:FEWEST]), *candidates.nearest[:NEAREST_KEPT], *close]
    chosen = list(dict.fromkeys(keys))[:MOST]
    return [passage for passage in candidates.passages if passage.key in chosen]


def _is_table(passage: Passage) -> bool:
    return 2 * sum(part.end - part.start for part in passage.parts if part.kind is Kind.TABLE) > len(
        passage.text
    )


def _relevance(model: str, question: str, passages: list[Passage]) -> list[float]:
    texts = [model_text(p.title, p.section, p.text, p.parts) for p in passages]
    hashes = [hashlib.sha256(repr((model, question, text)).encode()).digest() for text in texts]
    with _logits_lock:
        logits = {key: _logits[key] for key in hashes if key in _logits}
    new = {key: text for key, text in zip(hashes, texts, strict=True) if key not in logits}
    logits |= zip(new, relevance(model, question, list(new.values())), strict=True)
    with _logits_lock:
        _logits.update(logits)
    return [logits[key] for key in hashes]
