"""Scores the search for one question, and tells where its evidence was lost."""

import time
from collections.abc import Sequence

import pydantic
from django.contrib.auth.models import User

from evaluation.errors import FAULTS_OF_ONE_CALL
from evaluation.golden.cases import Case, Place
from evaluation.models import Loss
from evaluation.scores.scoring import DEPTH, TOP, holds_any
from ingestion.models import Collection, Document
from retrieval.ideas import ALL_IDEAS, Idea
from retrieval.lookup import passages_of
from retrieval.passages import Passage
from retrieval.scope import Scope
from retrieval.search import Results, clear_caches, search
from retrieval.trace import Trace

STAGES = ("keyword", "vector", "fused", "rerank", "final")


class Searched(pydantic.BaseModel):
    rank: int | None = None  # Of the first passage that holds evidence, if it is among ten.
    hits_in_top: int = 0
    seconds: float | None = None
    lost_in: Loss | None = None  # For a miss.
    stage_ranks: dict[str, int] = {}  # For a miss: the evidence's best rank in each stage that had it.
    error: str = ""

    @property
    def stages(self) -> list[tuple[str, int]]:
        """In the order of the search, which the database does not keep."""
        return [(stage, self.stage_ranks[stage]) for stage in STAGES if stage in self.stage_ranks]


def ideas_without(names: Sequence[str]) -> frozenset[Idea]:
    return frozenset(idea for idea in ALL_IDEAS if idea not in names)


def cold_search(
    user: User, collection: Collection, case: Case, ideas: frozenset[Idea]
) -> tuple[Results, float]:
    """The results, and the seconds that they took with nothing cached."""
    clear_caches()
    started = time.perf_counter()
    results = search(case.scope(user, collection), case.question, DEPTH, ideas)
    return results, time.perf_counter() - started


def score_search(user: User, collection: Collection, case: Case, ideas: frozenset[Idea]) -> Searched:
    try:
        results, seconds = cold_search(user, collection, case, ideas)
    except FAULTS_OF_ONE_CALL as error:  # The question had to be translated.
        return Searched(error=error.message)
    return scored(case, results, case.scope(user, collection), seconds)


def scored(case: Case, results: Results, scope: Scope, seconds: float) -> Searched:
    hits = [rank for rank, passage in enumerate(results.passages, 1) if holds_any(passage, case.evidence)]
    searched = Searched(
        rank=min(hits, default=None), hits_in_top=sum(rank <= TOP for rank in hits), seconds=round(seconds, 4)
    )
    if not searched.hits_in_top:
        holders = passages_holding(case.evidence)
        searched.stage_ranks = _best_ranks(holders, results.trace)
        searched.lost_in = _loss(holders, scope, searched.stage_ranks)
    return searched


def passages_holding(evidence: Sequence[Place]) -> list[Passage]:
    """Every live chunk that would count as a hit."""
    documents = Document.objects.filter(id__in=[place.document_id for place in evidence])
    chunk_sets = filter(None, documents.values_list("chunk_set", flat=True))
    return [p for chunk_set in chunk_sets for p in passages_of(chunk_set) if holds_any(p, evidence)]


def _best_ranks(holders: list[Passage], trace: Trace) -> dict[str, int]:
    keys = {passage.key for passage in holders}
    ranks = {
        stage: next((rank for rank, key in enumerate(trace.rankings.get(stage, ()), 1) if key in keys), 0)
        for stage in STAGES
    }
    return {stage: rank for stage, rank in ranks.items() if rank}


def _loss(holders: list[Passage], scope: Scope, ranks: dict[str, int]) -> Loss:
    if not holders:
        return Loss.READING
    if not scope.documents.filter(id__in={passage.document_id for passage in holders}).exists():
        return Loss.FILTER
    # A passage that led after fusion can only have been overtaken in the last step.
    return Loss.RERANK if "rerank" in ranks or ranks.get("fused", DEPTH) <= TOP else Loss.SHORTLIST
