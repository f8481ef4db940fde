"""One search, stage by stage."""

from dataclasses import dataclass
from itertools import islice

from django.contrib.auth.models import User

from evaluation.golden.cases import Case
from evaluation.scores.scoring import DEPTH, holds_any
from evaluation.scores.searching import STAGES, Searched, cold_search, passages_holding, scored
from ingestion.models import Collection
from ingestion.viewer.locations import viewer_url
from retrieval.ideas import Idea
from retrieval.lookup import passages_at
from retrieval.passages import ChunkKey, Passage
from retrieval.search import Results


@dataclass(frozen=True)
class InspectedPassage:
    passage: Passage
    standings: list[tuple[int, float] | None]  # Its rank and score in each of `STAGES` that had it.
    is_evidence: bool

    @property
    def url(self) -> str:
        return viewer_url(self.passage.chunk_set_id, *self.passage.span)


@dataclass(frozen=True)
class Inspection:
    results: Results
    seconds: float
    rows: list[
        InspectedPassage
    ]  # The results, then the best of each earlier stage, then evidence that none of them has.
    searched: Searched | None  # Where the evidence is known.

    @property
    def milliseconds(self) -> dict[str, float]:
        return {
            stage: 1000 * took for stage, took in (self.results.timings | {"total": self.seconds}).items()
        }

    @property
    def terms(self) -> list[tuple[str, float]]:
        return sorted(self.results.trace.terms.items(), key=lambda item: -item[1])

    @property
    def named_documents(self) -> list[str]:
        named = (row.passage for row in self.rows if row.passage.document_id in self.results.named_documents)
        return list(dict.fromkeys(passage.document for passage in named))


def inspect(user: User, collection: Collection, case: Case, ideas: frozenset[Idea]) -> Inspection:
    results, seconds = cold_search(user, collection, case, ideas)
    rankings = [results.trace.rankings.get(stage, {}) for stage in STAGES]
    standings = [{key: (rank, r[key]) for rank, key in enumerate(r, 1)} for r in rankings]
    keys: list[ChunkKey] = [key for ranking in reversed(rankings) for key in islice(ranking, DEPTH)]
    keys += [passage.key for passage in passages_holding(case.evidence)[:DEPTH]]
    passages = passages_at(list(set(keys)))
    rows = [
        InspectedPassage(
            passages[key], [stage.get(key) for stage in standings], holds_any(passages[key], case.evidence)
        )
        for key in dict.fromkeys(keys)
        if key in passages
    ]
    searched = scored(case, results, case.scope(user, collection), seconds) if case.evidence else None
    return Inspection(results, seconds, rows, searched)
