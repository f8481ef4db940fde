"""Has the reranker read short places of the likeliest passages. It judges those better than whole chunks."""

import heapq
from collections.abc import Iterator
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
from retrieval.lookup import excerpts_behind
from retrieval.passages import ChunkKey, Passage
from retrieval.question.query import Query
from retrieval.ranking.first_stage import Candidates
from retrieval.ranking.keyword import share_in
from retrieval.ranking.variety import by_score
from retrieval.text.lines import as_prose, headings_of
from retrieval.text.places import places_in

PASSAGES, FIRST_FEW = 10, 3
FEWEST_PLACES, MOST_PLACES = 4, 12  # Among tables, and in prose.
# A place's promise is its share of the question's words, with its passage's score and these.
SCORE_WEIGHT, FOR_OPENING, FOR_EACH_BETTER = 1.5, 0.2, -0.3
WEIGHTS = fitted_weights(__file__)  # What a logit counts beside the fused score.

memo: Memo[float] = Memo(20_000)


def rerank(query: Query, candidates: Candidates) -> list[Passage]:
    """A passage is as relevant as its best place."""
    passages = candidates.passages
    # Rerankers learned on prose, and judge tables poorly.
    prose = (1 - sum(passage.has_table for passage in passages[:FIRST_FEW]) / FIRST_FEW) ** 2
    count = round(FEWEST_PLACES + (MOST_PLACES - FEWEST_PLACES) * prose)
    chosen = heapq.nlargest(count, _places_of(candidates), key=lambda each: each[0])
    read = list({passage.key: passage for _, passage, _ in chosen}.values())
    model = reranker_for(query, read)
    # The worker fetches the multilingual one with the first text that needs it. No question waits for that.
    if not read or not (model == settings.RERANKER or is_compiled(Role.RERANKER, model)):
        return passages
    draw_on(excerpts_behind(read))  # A reranker on a server gets the texts masked.
    logits = logits_of(model, candidates.wording, [text for *_, text in chosen])
    best: dict[ChunkKey, float] = {}
    for (_, passage, _), logit in zip(chosen, logits, strict=True):
        best[passage.key] = max(logit, best.get(passage.key, logit))
    weight, least = WEIGHTS["logit"] * prose, min(best.values())
    return by_score(
        replace(p, relevance=best.get(p.key), score=p.score + weight * (best.get(p.key, least) - least))
        for p in passages
    )


def reranker_for(query: Query, passages: list[Passage]) -> str:
    is_all_english = query.is_english and all(is_english(passage.language) for passage in passages)
    return settings.RERANKER if is_all_english else settings.MULTILINGUAL_RERANKER


def logits_of(model: str, question: str, texts: list[str]) -> list[float]:
    return memo.get((model, question, bool(remote.get())), texts, partial(relevance, model, question))


def _places_of(candidates: Candidates) -> Iterator[tuple[float, Passage, str]]:
    """Each with its promise. A passage of mere headings or of unlabelled rows is read whole."""
    for passage in candidates.passages[:PASSAGES]:
        texts = [place.prose for place in places_in(passage)]
        texts = texts or [as_prose([*headings_of(passage), passage.text])]
        shares = {text: share_in(text, passage.language, candidates.words) for text in texts}
        shares[texts[0]] += FOR_OPENING
        for better, text in enumerate(sorted(shares, key=lambda each: -shares[each])):
            yield shares[text] + SCORE_WEIGHT * passage.score + FOR_EACH_BETTER * better, passage, text
