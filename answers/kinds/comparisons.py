"""Searches each side of a comparison by itself, so that a long document cannot crowd out a short one."""

import re
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from answers.gate.verdicts import Passed
from answers.inquiry import Inquiry
from answers.kinds.named_things import things_in
from answers.llm import context
from answers.llm.drafter import draft_from_search
from answers.models import AnswerKind
from ingestion.index.terms import terms_of
from retrieval.question.query import parse_query

MOST_SIDES = 4
_LONGEST_SIDE = 8  # Words.
_LONGEST = 300  # Characters. A longer question asks for more than a comparison.
_IN = "(?:in|of|for|between|under|across|at)"
_ON = r"(?: (?:on|in terms of|regarding|by|in|for) (?P<topic>.+))?"
_FORMS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        rf"(?:please )?(?:compare|contrast) (?P<topic>.+?) {_IN} (?P<sides>.+)",
        rf"(?:please )?(?:compare|contrast) (?P<sides>.+?){_ON}",
        r"what(?: is|'s| are) the differences? in (?P<topic>.+?) between (?P<sides>.+)",
        rf"what(?: is|'s| are) the differences? between (?P<topic>the .+?) {_IN} (?P<sides>.+)",
        rf"what(?: is|'s| are) the differences? between (?P<sides>.+?){_ON}",
        rf"how (?:do|does) (?P<topic>.+?) (?:differ|compare) {_IN} (?P<sides>.+)",
        rf"how (?:do|does) (?P<topic>.+?) {_IN} (?P<sides>.+?)(?: differ| compare)",
        rf"how (?:do|does) (?P<sides>.+?)(?: differ| compare){_ON}",
        rf"how (?:do|does) (?P<topic>.+?) {_IN} (?P<sides>.+ (?:compare|differ) .+)",
        r"which (?:\w+ )?(?:has|have|gives|offers) (?:the |a )?(?:\w+er|more|less) (?P<topic>.+?)[,:] (?P<sides>.+)",
        rf"(?:what(?: is|'s| are) )?(?P<topic>.+?)(?: {_IN}|:) (?P<sides>.+ (?:vs\.?|versus) .+)",
    )
]
_BETWEEN = re.compile(
    r",? (?:and|or|(?:compare |differ )?(?:with|to|from)|against|vs\.?|versus) |, ", re.IGNORECASE
)


@dataclass(frozen=True)
class Comparison:
    topic: str  # May be empty.
    sides: tuple[str, ...]

    def about(self, side: str) -> str:
        """The question for one side."""
        return (
            f"What is the {self.topic.removeprefix('the ')}{side and ' of '}{side}?" if self.topic else side
        )


def comparison_in(question: str) -> Comparison | None:
    asked = parse_query(question).asked.rstrip("?.! ")
    for form in _FORMS if len(asked) <= _LONGEST else ():
        if match := form.fullmatch(asked):
            sides = [
                re.sub(rf"^(?:that |those )?{_IN} ", "", side) for side in _BETWEEN.split(match["sides"])
            ]
            short = all(0 < len(side.split()) <= _LONGEST_SIDE for side in sides)
            if short and 2 <= len(sides) <= MOST_SIDES:
                return Comparison(match["topic"] or "", tuple(sides))
    return None


def compare(inquiry: Inquiry) -> bool:
    if not (comparison := comparison_in(inquiry.question)):
        return False
    answered = _by_model(inquiry, comparison) if inquiry.chat else _side_by_side(inquiry, comparison)
    if answered:
        inquiry.writer.answer.kind = AnswerKind.COMPARISON
    return answered


def _by_model(inquiry: Inquiry, comparison: Comparison) -> bool:
    sides = [
        context.worth_reading(q, inquiry.search(q).passages) for q in map(comparison.about, comparison.sides)
    ]
    in_turn = {passage.chunk_id: passage for passage in chain(*zip_longest(*sides)) if passage}
    if not in_turn:
        return False
    draft_from_search(inquiry, list(in_turn.values()))
    cited = {excerpt.passage.document_id for claim in inquiry.writer.shown for excerpt in claim.excerpts}
    _say_what_is_missing(inquiry, [any(p.document_id in cited for p in side) for side in sides])
    return True


def _side_by_side(inquiry: Inquiry, comparison: Comparison) -> bool:
    """One extracted claim for each side. One sentence of prose may itself tell two ideas apart, though."""
    if not comparison.topic:
        if not all(things_in(f"of {side}") for side in comparison.sides):
            return False
        found = [inquiry.search(side).passages[:1] for side in comparison.sides]
        inquiry.writer.nearest = [*chain(*found)] or inquiry.writer.nearest
        inquiry.needs_llm("A comparison that names no point to compare")
        return True
    claims = [_extracted(inquiry, comparison, side)[:1] for side in comparison.sides]
    inquiry.writer.show(chain(*claims))
    _say_what_is_missing(inquiry, [bool(side) for side in claims])
    return any(claims)


def _extracted(inquiry: Inquiry, comparison: Comparison, side: str) -> list[Passed]:
    """A side that is a file's name or title is answered from that file, whose sentences need not repeat it."""
    question = comparison.about(side)
    results, terms = inquiry.search(question), set(terms_of(side.removeprefix("the "), "en"))
    if named := [p for p in results.passages if terms <= set(terms_of(f"{p.title} {p.document}", "en"))]:
        return inquiry.extract(comparison.about(""), replace(results, passages=named))
    return inquiry.extract(question, results)


def _say_what_is_missing(inquiry: Inquiry, found: list[bool]) -> None:
    if inquiry.writer.shown and not all(found):
        missing = ", ".join(str(number) for number, side in enumerate(found, 1) if not side)
        inquiry.writer.notice(
            f"This comparison is incomplete: nothing was found for side {missing} of {len(found)}."
        )
