"""How likely each place is to answer. Each model errs where another does not, so their signals are weighed."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from django.conf import settings

from answers.drafters.local import reading
from answers.gate.figures import codes_in, has_code
from answers.understanding.clauses import asking_clause, has_interrogative, is_formal
from answers.understanding.findings import Findings
from answers.understanding.meanings import vectors_of
from foundation.inference.weights import fitted_weights
from retrieval.passages import Passage
from retrieval.ranking.keyword import share_in, words_in
from retrieval.ranking.rerank import FOR_OPENING, SCORE_WEIGHT, logits_of
from retrieval.text.lines import Line
from retrieval.text.places import SHORTEST, Place, places_in

WEIGHTS = fitted_weights(__file__)
PASSAGES = 6
MOST_SCORED, MOST_ROWS = 12, 2
MOST_READ, MOST_MARKED = 5, 2
FEW_WORDS = 10
REACH, HOPELESS = 2.5, -3.5  # Logits. A place that is further behind the first, or lower, is not read.
# A logit. A place on another kind of the thing that is asked about is near the question in every other way.
LEAST_OF_A_NEIGHBOUR = 0.5

Signals = dict[str, float]


@dataclass
class Candidate:
    place: Place
    signals: Signals
    stage: str  # Which weights apply: "unread", "read" or "multilingual".
    pointed_at: Line | None = None  # The sentence in which the reader finds the answer, and its words.
    marked: str = ""
    sureness: float = 0  # The reader's logit for those words.
    asks_for_a_fact: bool = False  # In a formal question, and not for a yes or a no.

    @property
    def logit(self) -> float:
        """That it answers."""
        weights = WEIGHTS[self.stage]
        return weights["bias"] + sum(weights.get(name, 0) * value for name, value in self.signals.items())

    @property
    def manner(self) -> str:
        """Of the question. Each has its own threshold."""
        if self.stage != "read":
            return self.stage
        return "follow_up" if self.signals["follow_up"] else "formal" if self.asks_for_a_fact else "casual"

    @property
    def is_plain(self) -> bool:
        """Whether one fact is asked for. Where there is no reader, all questions count as that."""
        return self.manner in ("formal", "multilingual")

    @property
    def is_good_enough(self) -> bool:
        least = WEIGHTS["least"].get(self.manner, math.inf)
        may_be_a_neighbour = self.signals["missing_modifier"] and self.signals.get("would_answer", 0) < 0
        return self.logit >= (max(least, LEAST_OF_A_NEIGHBOUR) if may_be_a_neighbour else least)


def candidates_for(findings: Findings, passages: Sequence[Passage]) -> list[Candidate]:
    """The likeliest first. In English, the best few are read more closely, and only those are left."""
    ranked = _by_logit(unread_candidates(findings, passages))
    if not ranked or ranked[0].stage != "unread":
        return ranked
    least = max(ranked[0].logit - REACH, HOPELESS)
    if not (best := [each for each in ranked[:MOST_READ] if each.logit > least]):
        return ranked
    _read(findings, best)
    # A formal question is the kind that the reader learned on. For others, it only marks words.
    if best[0].signals["formal"]:
        for candidate, margin in zip(best, _point(findings, best, in_whole_passages=True), strict=True):
            candidate.signals["reader"] = margin
    elif any(each.is_good_enough for each in best):
        _point(findings, _by_logit(best)[:MOST_MARKED], in_whole_passages=False)
    return _by_logit(best)


def unread_candidates(findings: Findings, passages: Sequence[Passage]) -> list[Candidate]:
    is_english = all(results.reranker == settings.RERANKER for results in findings.searches)
    model = settings.RERANKER if is_english else settings.MULTILINGUAL_RERANKER
    candidates = _likely_places(findings, passages[:PASSAGES], "unread" if is_english else "multilingual")
    texts = [candidate.place.prose for candidate in candidates]
    for name, results in {"reranker": findings.alone, "reranker_in_context": findings.in_context}.items():
        for candidate, logit in zip(candidates, logits_of(model, results.query, texts), strict=True):
            candidate.signals[name] = logit
    if is_english:
        _compare_meanings(findings, candidates)
    return candidates


def _by_logit(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.logit)


def _likely_places(findings: Findings, passages: Sequence[Passage], stage: str) -> list[Candidate]:
    """By what takes no model. A question with a code or a name is answered only from where that stands."""
    codes, candidates = codes_in(findings.alone.query), []
    for passage in (passage for passage in passages if not _lacks_a_name(passage, findings)):
        of_passage = _of_passage(passage, findings)
        for index, place in enumerate(places_in(passage)):
            around = place.prose if place.is_row else _whole(passage)
            if all(has_code(code, f"{passage.document} {around}") for code in codes):
                words = [share_in(place.prose, passage.language, each.words) for each in findings.searches]
                signals = {
                    "words": sum(words) / len(words),
                    "row": place.is_row,
                    "first": not index,  # A section opens with its main point.
                    "size": math.log(max(place.size / SHORTEST, 1)),
                }
                candidates.append(Candidate(place, of_passage | signals, stage))

    def promise(candidate: Candidate) -> float:
        """Weighed as in search, so that most of these places have been reranked already."""
        signals = candidate.signals
        return signals["words"] + FOR_OPENING * signals["first"] + SCORE_WEIGHT * signals["lead"]

    rows = heapq.nlargest(MOST_ROWS, (each for each in candidates if each.place.is_row), promise)
    return heapq.nlargest(
        MOST_SCORED, [*(each for each in candidates if not each.place.is_row), *rows], promise
    )


def _lacks_a_name(passage: Passage, findings: Findings) -> bool:
    """A party or a product is often named only once in its document."""
    asked = findings.alone
    held = words_in(f"{passage.document} {_whole(passage)}", passage.language, asked.words)
    # The first word has its capital anyway.
    names = (w for w in asked.words if w.named_in is not None and not asked.query.startswith(f"{w.text} "))
    is_named = passage.document_id in asked.named_documents
    return not is_named and any(
        name not in held and passage.chunk_set_id not in (name.named_in or ()) for name in names
    )


def _of_passage(passage: Passage, findings: Findings) -> Signals:
    asked, held = findings.alone, words_in(_whole(passage), passage.language, findings.alone.words)
    missing = [word for word in asked.words if word not in held]
    is_named = passage.document_id in findings.in_context.named_documents
    names = [w for w in missing if w.text[0].isupper() and not (is_named or asked.query.startswith(w.text))]
    return {
        "lead": max(
            found.score - results.passages[0].score
            for results in findings.searches
            for found in results.passages
            if found.key == passage.key
        ),
        "rarest_missing": max((word.rarity for word in missing), default=0),
        "missing_name": max((word.rarity for word in names), default=0),
        "missing_figure": any(word.text[-1].isdigit() for word in missing),
        # Such as "guest" for "guest parking", where the passage has "parking".
        "missing_modifier": any(
            first in missing and second in held and f"{first.text} {second.text}" in asked.query
            for first, second in pairwise(asked.words)
        ),
        "follow_up": findings.alone is not findings.in_context,
    }


def _compare_meanings(findings: Findings, candidates: list[Candidate]) -> None:
    """A casual question is often near its answer only in meaning. A formal one has its words."""
    question = findings.alone.query
    formal = findings.alone is findings.in_context and is_formal(question)
    texts = [candidate.place.prose for candidate in candidates]
    alone, in_context, *vectors = vectors_of([question, findings.in_context.query, *texts])
    # Where all is near the question, as in reports on one subject, to be near says less.
    usual = sum(float(vector @ in_context) for vector in vectors) / (len(vectors) or 1)
    for candidate, vector in zip(candidates, vectors, strict=True):
        candidate.signals |= {
            "cosine": float(vector @ alone) * (not formal),
            "cosine_in_context": float(vector @ in_context),
            "usual_cosine": usual,
            "formal": formal,
            # A long question has more conditions than the models attend to.
            "formal_length": math.log(max(len(question.split()) / FEW_WORDS, 1)) * formal,
        }


def _read(findings: Findings, candidates: list[Candidate]) -> None:
    question, in_context = findings.alone.query, findings.in_context.query
    places = [candidate.place for candidate in candidates]
    logits = {
        "holds": reading.holds_answer(asking_clause(question), places),
        "holds_in_context": reading.holds_answer(in_context, places),
        "would_answer": map(max, *(reading.would_answer(each, places) for each in (question, in_context))),
    }
    for candidate, *own in zip(candidates, *logits.values(), strict=True):
        candidate.stage = "read"
        candidate.asks_for_a_fact = bool(candidate.signals["formal"]) and has_interrogative(question)
        candidate.signals |= dict(zip(logits, own, strict=True), reader=0)


def _point(findings: Findings, candidates: list[Candidate], in_whole_passages: bool) -> list[float]:
    """Returns how sure the reader is of each."""
    pointed = reading.pointed_at(findings.alone.query, [each.place for each in candidates], in_whole_passages)
    for candidate, (line, found) in zip(candidates, pointed, strict=True):
        if found.margin > 0:
            candidate.pointed_at, (candidate.sureness, candidate.marked) = line, found
    return [found.margin for _, found in pointed]


def _whole(passage: Passage) -> str:
    return f"{passage.title} {passage.section} {passage.text}"
