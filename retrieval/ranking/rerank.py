"""Has models read the few passages that could still come first."""

from dataclasses import replace
from functools import partial

from django.conf import settings

from foundation.inference.memo import Memo
from foundation.inference.runtime import relevance, remote
from foundation.inference.spec import Role
from foundation.inference.store import is_compiled
from foundation.inference.weights import fitted_weights
from foundation.remote_models.permission import draw_on
from ingestion.index.embedders import is_english
from ingestion.index.texts import model_text
from ingestion.text.chunking import last_heading
from retrieval.lookup import excerpts_behind
from retrieval.passages import Passage
from retrieval.question.query import Query
from retrieval.ranking.first_stage import Candidates
from retrieval.ranking.fusion import by_score, spread_out
from retrieval.ranking.reader import answers_in

FEWEST, MOST = 3, 8
REACH = 0.5  # A passage that is further behind the first cannot catch up.
NEAREST_KEPT = 2  # A question in other words than its answer finds it by vector alone.
# What a logit counts beside the fused score. Rerankers learned on prose, and judge tables poorly.
WEIGHTS = fitted_weights(__file__)
CLOSE_CALL = 0.6  # The reader decides between passages that are nearer to the first than this.
MOST_READ = 3

memo: Memo[float] = Memo(20_000)


def rerank(query: Query, candidates: Candidates) -> list[Passage]:
    shortlist = _shortlist(candidates)
    model = reranker_for(query, shortlist)
    # The worker fetches the multilingual one with the first text that needs it. No question waits for that.
    if not shortlist or not (model == settings.RERANKER or is_compiled(Role.RERANKER, model)):
        return candidates.passages
    texts = [model_text(p.title, p.section, p.text, p.parts) for p in shortlist]
    draw_on(excerpts_behind(shortlist))  # A reranker on a server gets the texts masked.
    logits = logits_of(model, candidates.wording, texts)
    tabular = sum(passage.has_table for passage in shortlist[:FEWEST]) / len(shortlist[:FEWEST])
    weight = WEIGHTS["tables"] + (WEIGHTS["prose"] - WEIGHTS["tables"]) * (1 - tabular) ** 4
    judged = {
        passage.key: replace(passage, relevance=logit, score=passage.score + weight * (logit - min(logits)))
        for passage, logit in zip(shortlist, logits, strict=True)
    }
    return by_score(judged.get(passage.key, passage) for passage in candidates.passages)


def reranker_for(query: Query, passages: list[Passage]) -> str:
    return settings.RERANKER if _all_english(query, passages) else settings.MULTILINGUAL_RERANKER


def logits_of(model: str, question: str, texts: list[str]) -> list[float]:
    return memo.get((model, question, bool(remote.get())), texts, partial(relevance, model, question))


def settle_close_call(query: Query, ranked: list[Passage]) -> list[Passage]:
    """A reranker finds what is about the question. The reader can tell which of those answers it."""
    close = [passage for passage in ranked[:MOST_READ] if passage.score > ranked[0].score - CLOSE_CALL]
    if len(close) < 2 or not _all_english(query, close) or any(passage.has_table for passage in close):
        return ranked
    texts = [
        [last_heading(p.section or p.title), *(p.text[slice(*span)] for span in p.sentences)] for p in close
    ]
    margins = {
        p.key: max(found).margin for p, found in zip(close, answers_in(query.asked, texts), strict=True)
    }
    least = min(margins.values(), default=0)
    return by_score(
        replace(p, score=p.score + WEIGHTS["reader"] * (margins.get(p.key, least) - least)) for p in ranked
    )


def _all_english(query: Query, passages: list[Passage]) -> bool:
    return query.is_english and all(is_english(passage.language) for passage in passages)


def _shortlist(candidates: Candidates) -> list[Passage]:
    ranked = spread_out(candidates.passages, penalty=0.05)
    close = [passage.key for passage in ranked[:MOST] if passage.score >= ranked[0].score - REACH]
    keys = [*(passage.key for passage in ranked[:FEWEST]), *candidates.nearest[:NEAREST_KEPT], *close]
    chosen = list(dict.fromkeys(keys))[:MOST]
    return [passage for passage in candidates.passages if passage.key in chosen]
