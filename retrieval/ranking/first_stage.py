"""Finds the candidates for a question and orders them, without the reranker."""

import re
from dataclasses import dataclass, replace
from itertools import chain
from uuid import UUID

from ingestion.index.names import years_in
from retrieval.ideas import Idea
from retrieval.lookup import keys_on_pages, passages_at
from retrieval.passages import ChunkKey, Passage
from retrieval.question import typos
from retrieval.question.query import Query
from retrieval.ranking.closeness import closeness, has_phrase
from retrieval.ranking.fusion import Fusion, Scores, nearness
from retrieval.ranking.keyword import KeywordSearch, SubjectWord
from retrieval.ranking.naming import Naming, naming_in
from retrieval.ranking.variety import by_score, collapsed, first_distinct
from retrieval.scope import Scope
from retrieval.trace import Trace
from retrieval.vectors.questions import vector_searches
from retrieval.vectors.search import VectorSearch

HITS = 50  # From each search.
HITS_IN_NAMED = 100  # These cost the same in a corpus of any size.
GLANCED_AT, KEPT = 120, 24
MOST_NAMED_DOCUMENTS = 10
# A word that has chosen the document says little about which of its passages is wanted.
NAME_DISCOUNT, YEAR_DISCOUNT = 0.7, 0.9
EXACT_BONUS = 2.0
PAGE_BONUS = 0.8
RARE_IDENTIFIER = 10  # Chunks. One that more have is a subject, and is left to the ordinary ranking.


@dataclass
class Candidates:
    passages: list[Passage]  # Best first.
    named_documents: list[UUID]
    wording: str  # The question for models to read, with its typos mended.
    words: list[SubjectWord]


class FirstStage:
    def __init__(self, scope: Scope, query: Query, limit: int, ideas: frozenset[Idea], trace: Trace) -> None:
        self.scope, self.query, self.ideas, self.trace = scope, query, ideas, trace
        self.hits, self.kept = max(HITS, 2 * limit), max(KEPT, 2 * limit)

    def run(self) -> Candidates:
        timed = self.trace.timed
        with timed("keyword"):
            self.keyword = KeywordSearch(self.scope, self.query)
            mended = (
                typos.mended(self.scope, self.query, self.keyword.unknown_words())
                if Idea.TYPOS in self.ideas
                else {}
            )
            self.keyword.add_guesses(mended.values())
            wording = re.sub(r"\w+", lambda word: mended.get(word[0], word[0]), self.query.asked)
        with timed("naming"):
            wanted = Idea.NAMING in self.ideas
            self.naming = naming_in(self.scope, self.query, self.keyword.postings) if wanted else Naming()
            self.keyword.discount({word: NAME_DISCOUNT * sure for word, sure in self.naming.words.items()})
            named = self.named_sets()
        with timed("vector"):
            searches = self.vector_searches(f"{wording} {self.query.hints}".strip(), named)
            nearest = [self.vector_hits(search, named) for search in searches]
        with timed("keyword"):
            keys = {key for hits in nearest for key in hits}
            self.keyword.complete_for([*named, *(key.chunk_set for key in keys)])
            if named:
                self.narrow_to(named)
            exact, on_pages = self.exact_hits(), self.on_named_pages(named)
            keys |= {*self.keyword_hits(named), *on_pages, *chain(*exact.values())}
        with timed("vector"):
            vector: Scores = {}
            for search, hits in zip(searches, nearest, strict=True):
                vector |= nearness(hits | search.cosines(list(keys - hits.keys())))
            self.trace.note("vector", vector)
        with timed("fusion"):
            passages = self.fused(keys, vector, exact, on_pages)
        named_documents = list(dict.fromkeys(p.document_id for p in passages if p.chunk_set_id in named))
        return Candidates(passages, named_documents, wording, self.keyword.subject_of(wording))

    def named_sets(self) -> list[int]:
        """The documents that are searched on their own too, so that others cannot crowd them out."""
        least = max(0.75 * max(self.naming.affinities.values(), default=0), 0.2)
        named = [chunk_set for chunk_set, affinity in self.naming.affinities.items() if affinity >= least]
        return named if len(named) <= MOST_NAMED_DOCUMENTS else []

    def narrow_to(self, named: list[int]) -> None:
        sure = max(self.naming.affinities.values())
        self.keyword.narrow_to(named, sure)
        self.keyword.discount(dict.fromkeys(self.naming.periods, YEAR_DISCOUNT * sure))

    def vector_searches(self, text: str, named: list[int]) -> list[VectorSearch]:
        """A name draws the vector to wherever its document speaks of itself, so the rest has a say of its own."""
        subject = self.naming.subject_of(text) if named else ""
        texts = [text, subject] if subject not in ("", text) else [text]
        searches = vector_searches(self.scope, texts, self.query.is_english, self.trace)
        return list(searches) if Idea.VECTOR in self.ideas else []

    def vector_hits(self, search: VectorSearch, named: list[int]) -> Scores:
        return search.nearest(self.hits) | (search.nearest_exactly(HITS_IN_NAMED, named) if named else {})

    def keyword_hits(self, named: list[int]) -> Scores:
        if Idea.KEYWORD not in self.ideas:
            return {}
        return self.keyword.best(self.hits) | self.keyword.best(HITS_IN_NAMED, named)

    def exact_hits(self) -> dict[str, Scores]:
        if Idea.EXACT not in self.ideas:
            return {}
        identifiers = {
            word: self.keyword.best_with(word, RARE_IDENTIFIER + 1) for word in self.query.identifiers
        }
        rare = {word: hits for word, hits in identifiers.items() if len(hits) <= RARE_IDENTIFIER}
        return rare | {phrase: self.keyword.best_with(phrase, self.hits) for phrase in self.query.phrases}

    def on_named_pages(self, named: list[int]) -> list[ChunkKey]:
        """Every document has a page 3, so that counts only where it is clear whose is meant."""
        chunk_sets = self.scope.extent.chunk_sets if self.scope.extent.documents == 1 else named
        wanted = Idea.PAGES in self.ideas and self.query.pages and chunk_sets
        return keys_on_pages(chunk_sets or [], self.query.pages) if wanted else []

    def fused(
        self, keys: set[ChunkKey], vector: Scores, exact: dict[str, Scores], on_pages: list[ChunkKey]
    ) -> list[Passage]:
        keyword = {key: self.keyword.score_of(key) * (Idea.KEYWORD in self.ideas) for key in keys}
        self.trace.note("keyword", {key: score for key, score in keyword.items() if score})
        self.trace.terms = {term: self.keyword.weights[term] for term in self.keyword.postings}
        fusion = Fusion(keyword, self.keyword.full_score, vector, bool(years_in(self.query.text)))
        fusion.note_names(self.naming.affinities, max(self.naming.proper_names.values(), default=0))
        certain = [*list(self.trace.rankings["vector"])[:5], *on_pages, *chain(*exact.values())]
        passages = self.read_best(fusion, certain)
        self.trace.signals = fusion.signals_of(passages.values())
        scores = {key: score + PAGE_BONUS * (key in on_pages) for key, score in fusion.scores().items()}
        for phrase, hits in exact.items():
            for key in hits.keys() & passages.keys():
                scores[key] += EXACT_BONUS * has_phrase(passages[key], phrase)
        self.trace.note("fused", scores)
        ranked = by_score(replace(passage, score=scores[key]) for key, passage in passages.items())
        return collapsed(ranked) if Idea.VARIETY in self.ideas else ranked

    def read_best(self, fusion: Fusion, certain: list[ChunkKey]) -> dict[ChunkKey, Passage]:
        """Tells fusion what only the text can: at a glance for many, and word by word for the best of those."""
        likeliest = list(fusion.scores())[: max(GLANCED_AT, self.kept)]
        loaded = passages_at(list({*likeliest, *certain}))
        fusion.note_tables([loaded[key] for key in likeliest[:KEPT] if key in loaded])
        if Idea.SUBSTANCE in self.ideas:
            fusion.note_substance(loaded.values())
        best = first_distinct((loaded[key] for key in fusion.scores() if key in loaded), self.kept)
        passages = {key: loaded[key] for key in [*(p.key for p in best), *certain] if key in loaded}
        if {Idea.CLOSENESS, Idea.KEYWORD} <= self.ideas:
            for key, passage in passages.items():
                fusion.note_closeness(key, closeness(self.query, self.trace.terms, passage))
        return passages
