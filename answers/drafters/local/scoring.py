"""How likely each place is to answer. Each model errs where another does not, so their signals are weighed."""

import heapq
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.conf import settings

from answers.drafters.local.places import Place, places_in
from answers.gate.figures import codes_in, has_code
from answers.lines import Line, as_prose, lines_of
from answers.understanding.findings import Findings
from foundation.inference.weights import fitted_weights
from ingestion.index.terms import terms_of
from ingestion.text.blocks import Kind
from ingestion.text.function_words import FUNCTION_WORDS
from retrieval.passages import Passage
from retrieval.question.query import subject_words
from retrieval.ranking.keyword import SubjectWord
from retrieval.ranking.reader import answers_in
from retrieval.ranking.rerank import logits_of
from retrieval.search import Results

WEIGHTS = fitted_weights(__file__)
PASSAGES = 6
MOST_SCORED, MOST_ROWS = 10, 2
MOST_READ = 3
FEW_WORDS = 8
REACH, HOPELESS = 3.0, -5.0  # Logits. A place that is further behind the first, or lower, is not read.
# The reader learned on questions with an interrogative and no "I" or "you". Only there is its doubt worth much.
_INTERROGATIVE = re.compile(
    r"\b(?:what|whom?|when|where|which|how (?:many|much|long|often))\b", re.IGNORECASE
)
_PERSONAL = re.compile(r"\b(?:i|im|my|me|we|our|you)\b", re.IGNORECASE)
_BETWEEN_PARTS = re.compile(rf"\? (?=\w)| and (?=(?:{'|'.join(FUNCTION_WORDS - {'a', 'an', 'the'})})\b)")
_BETWEEN_CLAUSES = re.compile(rf"[,.;!] |{_BETWEEN_PARTS.pattern}")

Signals = dict[str, float]


@dataclass
class Candidate:
    place: Place
    signals: Signals
    stage: str  # Which weights apply: "unread", "read", "plain" or "multilingual".
    pointed_at: Line | None = None  # The sentence in which the reader finds the answer, and its words.
    marked: str = ""

    @property
    def logit(self) -> float:
        """That it answers."""
        weights = WEIGHTS[self.stage]
        return weights["bias"] + sum(weights.get(name, 0) * value for name, value in self.signals.items())

    @property
    def is_plain(self) -> bool:
        """Whether a plain fact is asked for. Where there is no reader, all questions count as that."""
        return self.stage != "read"

    @property
    def is_good_enough(self) -> bool:
        kind = self.stage
        if kind == "read":
            is_formal = self.signals["formal_length"] > math.log(FEW_WORDS)
            kind = "follow_up" if self.signals["follow_up"] else "formal" if is_formal else "casual"
        return self.logit >= WEIGHTS["least"].get(kind, math.inf)


def candidates_for(findings: Findings, passages: Sequence[Passage]) -> list[Candidate]:
    """The likeliest first. In English, the best few are read more closely, and only those are left."""
    ranked = _by_logit(unread_candidates(findings, passages))
    if not ranked or ranked[0].stage != "unread" or ranked[0].logit < HOPELESS:
        return ranked
    best = [each for each in ranked[:MOST_READ] if each.logit > ranked[0].logit - REACH]
    _read(findings, best)
    return _by_logit(best)


def unread_candidates(findings: Findings, passages: Sequence[Passage]) -> list[Candidate]:
    is_english = all(results.reranker == settings.RERANKER for results in findings.searches)
    model = settings.RERANKER if is_english else settings.MULTILINGUAL_RERANKER
    candidates = _likely_places(findings, passages[:PASSAGES], "unread" if is_english else "multilingual")
    texts = [candidate.place.prose for candidate in candidates]
    for name, results in {"reranker": findings.alone, "reranker_in_context": findings.in_context}.items():
        for candidate, logit in zip(candidates, logits_of(model, results.query, texts), strict=True):
            candidate.signals[name] = logit
    return candidates


def words_in(text: str, language: str, results: Results) -> list[SubjectWord]:
    """Those of the question's that the text has."""
    terms = set(terms_of(text, language))
    return [word for word in results.words if word.terms & terms]


def share_of(text: str, language: str, results: Results) -> float:
    return weight_of(words_in(text, language, results), results)


def weight_of(words: Iterable[SubjectWord], results: Results) -> float:
    return sum(word.rarity for word in words) / (sum(word.rarity for word in results.words) or 1)


def _by_logit(candidates: list[Candidate]) -> list[Candidate]:
    return sorted(candidates, key=lambda candidate: -candidate.logit)


def _likely_places(findings: Findings, passages: Sequence[Passage], stage: str) -> list[Candidate]:
    """By what takes no model. A question with a code or a name is answered only from where that stands."""
    codes, candidates = codes_in(findings.alone.query), []
    for passage in (passage for passage in passages if not _lacks_a_name(passage, findings)):
        of_passage = _of_passage(passage, findings)
        for place in places_in(passage):
            around = place.prose if place.is_row else _whole(passage)
            if all(has_code(code, f"{passage.document} {around}") for code in codes):
                words = [share_of(place.prose, passage.language, each) for each in findings.searches]
                signals = of_passage | {"words": sum(words) / len(words), "row": place.is_row}
                candidates.append(Candidate(place, signals, stage))

    def promise(candidate: Candidate) -> float:
        return candidate.signals["words"] + 1.5 * candidate.signals["lead"]

    rows = heapq.nlargest(MOST_ROWS, (each for each in candidates if each.place.is_row), promise)
    return heapq.nlargest(
        MOST_SCORED, [*(each for each in candidates if not each.place.is_row), *rows], promise
    )


def _lacks_a_name(passage: Passage, findings: Findings) -> bool:
    """A party or a product is often named only once in its document."""
    asked = findings.alone
    held = words_in(f"{passage.document} {_whole(passage)}", passage.language, asked)
    # The first word has its capital anyway.
    names = (w for w in asked.words if w.named_in is not None and not asked.query.startswith(f"{w.text} "))
    is_named = passage.document_id in asked.named_documents
    return not is_named and any(
        name not in held and passage.chunk_set_id not in (name.named_in or ()) for name in names
    )


def _of_passage(passage: Passage, findings: Findings) -> Signals:
    asked, held = findings.alone, words_in(_whole(passage), passage.language, findings.alone)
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
        "follow_up": findings.alone is not findings.in_context,
    }


def _read(findings: Findings, candidates: list[Candidate]) -> None:
    question, texts = findings.alone.query, [candidate.place.prose for candidate in candidates]
    is_personal = bool(_PERSONAL.search(question))
    stands_alone = not _BETWEEN_PARTS.search(question) and findings.searches[0] is findings.alone
    is_plain = stands_alone and not is_personal and bool(_INTERROGATIVE.search(question))
    # What people say around their question puts a reranker off, so it reads each clause by itself too.
    clauses = [clause for clause in _BETWEEN_CLAUSES.split(question) if len(subject_words(clause)) > 1]
    by_clause = [logits_of(settings.RERANKER, clause, texts) for clause in [question, *clauses[-3:]]]
    logits = logits_of(settings.PLACE_RERANKER, findings.in_context.query, texts)
    _point(question, candidates, in_whole_passages=is_plain)
    for index, candidate in enumerate(candidates):
        candidate.stage = "plain" if is_plain else "read"
        candidate.signals |= {
            "place_reranker": logits[index],
            "clause": max(own[index] for own in by_clause) - by_clause[0][index],
            "personal": is_personal,
            # A long and formal question has more conditions than the models attend to.
            "formal_length": math.log(len(question.split())) * (not is_personal),
        }


def _point(question: str, candidates: list[Candidate], in_whole_passages: bool) -> None:
    """The reader is surer with more around a place, and takes longer."""
    read = [
        [line for line in lines_of(place.passage) if line.kind not in (Kind.HEADING, Kind.TABLE)]
        if in_whole_passages and not place.is_row
        else place.introduced
        for place in (candidate.place for candidate in candidates)
    ]
    texts = [
        [candidate.place.heading, *(as_prose([line.meaning]) for line in lines)]
        for candidate, lines in zip(candidates, read, strict=True)
    ]
    for candidate, lines, found in zip(candidates, read, answers_in(question, texts), strict=True):
        by_line = dict(zip(lines, found[1:], strict=True))
        line = max(candidate.place.lines, key=by_line.__getitem__)
        candidate.signals["reader"] = by_line[line].margin
        if by_line[line].margin > 0:
            candidate.pointed_at, candidate.marked = line, by_line[line].words


def _whole(passage: Passage) -> str:
    return f"{passage.title} {passage.section} {passage.text}"
