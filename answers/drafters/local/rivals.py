"""Where several documents answer: which is the newest, which says something else, and which are compared."""

import datetime
from collections.abc import Sequence
from pathlib import PurePath
from uuid import UUID

from answers.drafters.local.scoring import Candidate, unread_candidates
from answers.gate.figures import figures_in
from answers.sentences import subject_terms
from answers.understanding.findings import Findings
from answers.understanding.meanings import asks_for_the_newest
from ingestion.index.names import years_in
from ingestion.index.terms import terms_of
from ingestion.text.caveats import EARLIER
from ingestion.text.dates import dates_in, readings
from retrieval.passages import Passage
from retrieval.question.query import subject_words
from retrieval.search import Results

THEY_DIFFER = "The sources differ. Each is shown with its date, where it has one."
MOST_SIDES = 4
SAME_SENTENCE = 0.5  # The share of words that two wordings of one statement have in common.
# The reranker's logit. Its best match for "the current status" is often an old document with those very words.
STILL_ABOUT_IT = 1.0


def without_earlier_messages(ranked: list[Candidate]) -> list[Candidate]:
    """What a mail quotes from its history gives way to what the mail itself says of the subject."""
    newer = [
        each for each in ranked if not any(f"[{EARLIER}" in line.excerpt.text for line in each.place.lines)
    ]
    return newer if newer and newer[0].is_good_enough else ranked


def newest(
    question: str, best: Candidate, findings: Findings, passages: Sequence[Passage]
) -> Candidate | None:
    """If the question asks for that, the best place of the newest document that speaks of the same subject."""
    if not (_date_of(best.place.passage) and asks_for_the_newest(question)):
        return None
    alike = [
        each
        for each in unread_candidates(findings, passages)
        if each.signals["reranker"] > STILL_ABOUT_IT and each.signals["words"]
    ]
    alike.sort(key=lambda each: -each.logit)
    never = datetime.date.min
    return max([best, *alike], key=lambda each: _date_of(each.place.passage) or never)


def _date_of(passage: Passage) -> datetime.date | None:
    """Minutes and reports often have theirs only in their title or their file's name."""
    name = f"{passage.title} {passage.document}".replace("_", " ")
    written = (
        day for date in dates_in(name) for day in readings(name[date.start : date.end], months=True).values()
    )
    return passage.date or next(written, None)


def that_disagrees(best: Candidate, others: list[Candidate], asked: Results) -> Candidate | None:
    """Another document's like sentence with another figure, unless the question picks one by name or year."""
    ours, named, years = best.place.passage, set(asked.named_documents), set(years_in(asked.query))
    for other in others:
        theirs = other.place.passage
        is_picked = (ours.document_id in named) != (theirs.document_id in named)
        if theirs.document_id != ours.document_id and not (is_picked or years) and _differ(best, other):
            return other
    return None


def sides_of(question: str, passages: Sequence[Passage]) -> tuple[list[UUID], str]:
    """Documents with like titles that the question tells apart, and its words that are left beside those titles."""
    asked = set(terms_of(question, ""))
    titles = {
        p.document_id: set(terms_of(p.title or PurePath(p.document).stem.replace("-", " "), ""))
        for p in passages
    }
    named = {
        document: title
        for document, title in titles.items()
        for other in titles.values()
        if title & other and title - other and other - title and title ^ other <= asked
    }
    in_titles = set().union(*named.values())
    known = {term for p in passages if p.document_id in named for term in terms_of(p.text, "")} - in_titles
    point = " ".join(word for word in subject_words(question) if known.intersection(terms_of(word, "")))
    return list(named)[:MOST_SIDES], point


def _differ(best: Candidate, other: Candidate) -> bool:
    if not (best.pointed_at and other.pointed_at):
        return False
    ours, theirs = ({figure.value for figure in figures_in(each.marked, "en")} for each in (best, other))
    one, two = (
        {t for t in subject_terms(x.meaning, "en") if t.isalpha()}
        for x in (best.pointed_at, other.pointed_at)
    )
    return bool(ours and theirs) and ours != theirs and len(one & two) >= SAME_SENTENCE * len(one | two)
