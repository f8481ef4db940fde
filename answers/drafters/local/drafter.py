"""Answers from a table, or with the place that answers, or declines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain

from answers import tables
from answers.claims import Claim
from answers.drafters.drafts import Closest, Draft, Drafted, Given, Notice
from answers.drafters.local import rivals
from answers.drafters.local.places import Place, size_of
from answers.drafters.local.quoting import claims_of, number_of, whole_list
from answers.drafters.local.scoring import WEIGHTS, Candidate, candidates_for, weight_of, words_in
from answers.lines import Line, as_prose
from answers.models import AnswerKind
from answers.understanding.findings import Findings, find
from answers.understanding.inquiry import Inquiry
from ingestion.text.blocks import Kind
from retrieval.passages import Passage
from retrieval.ranking.keyword import SubjectWord
from retrieval.search import Results

LONGEST = 780  # Characters of an answer, unless it gives steps.
ANOTHER_PART = 0.25  # The share of a question that one place leaves for another to answer.


def draft(inquiry: Inquiry, findings: Findings, passages: Sequence[Passage], notice: str = "") -> Draft:
    """`notice` goes with an answer, if there is one."""
    computed = tables.answer_locally(findings.alone.query, passages)
    if computed and (computed.claims or not inquiry.turns):
        drafted: list[Drafted] = [
            *computed.claims,
            *map(Notice, computed.notices),
            *map(Closest, computed.nearest),
        ]
        drafted += [AnswerKind.TALLY] * any(claim.calculation for claim in computed.claims)
    else:
        drafted = list(from_places(inquiry, findings, passages, candidates_for(findings, passages)))
        if not any(isinstance(each, Claim) for each in drafted):
            drafted += _side_by_side(inquiry, passages)
    yield from drafted
    if notice and not all(isinstance(each, Closest) for each in drafted):
        yield Notice(notice)


def from_places(
    inquiry: Inquiry, findings: Findings, passages: Sequence[Passage], ranked: list[Candidate]
) -> Draft:
    asked = findings.alone
    for candidate in ranked:
        first, last = candidate.place.lines[0].excerpt, candidate.place.lines[-1].excerpt
        yield Closest(first.passage, first.passage.text[first.start : last.end])
    ranked = rivals.without_earlier_messages(ranked)
    if not ranked or not ranked[0].is_good_enough:
        return
    others = [candidate for candidate in ranked[1:] if candidate.logit > WEIGHTS["choice"]["adds"]]
    if newest := rivals.newest(inquiry.question, ranked[0], findings, passages):
        # Its heading has the date where its details lack one.
        yield from (AnswerKind.NEWEST, *_quoted([newest], asked, not newest.place.passage.date))
    elif rival := rivals.that_disagrees(ranked[0], others, asked):
        yield from (AnswerKind.DISAGREEMENT, *_quoted([ranked[0], rival], asked), Notice(rivals.THEY_DIFFER))
    else:
        yield from _with_what_adds(ranked[0], others, asked)


def _side_by_side(inquiry: Inquiry, passages: Sequence[Passage]) -> Draft:
    """No one place answers for two documents of a kind, so each is asked by itself."""
    sides, point = rivals.sides_of(inquiry.subject, passages)
    answers = []
    for document_id in sides if point else ():
        findings = find(replace(inquiry, subject=point, scope=inquiry.scope.only([document_id]), turns=()))
        for best in candidates_for(findings, findings.passages)[:1]:
            answers += [list(_quoted([best], findings.alone))] * best.is_good_enough
    if answers:
        yield from (AnswerKind.COMPARISON, *chain(*answers))
    if 0 < len(answers) < len(sides):
        yield Notice(
            f"Only {len(answers)} of the {len(sides)} documents that the question names had an answer."
        )


def _with_what_adds(best: Candidate, others: list[Candidate], asked: Results) -> Draft:
    """A plain fact takes one place, unless the question has another part. Other questions take what is as likely."""
    if whole := _whole_list(best, asked):
        yield from whole
        return
    chosen = [best]
    for other in others:
        lacking = _words(other.place, asked).difference(*(_words(each.place, asked) for each in chosen))
        is_as_likely = not best.is_plain and other.logit > best.logit - WEIGHTS["choice"]["as_likely"]
        adds = is_as_likely or weight_of(lacking, asked) >= ANOTHER_PART
        is_new = all(other.place.lines[-1].meaning not in each.place.prose for each in chosen)
        if adds and is_new and sum(each.place.size for each in [*chosen, other]) <= LONGEST:
            chosen.append(other)
    if len({each.place.passage.document_id for each in chosen} & set(asked.named_documents)) > 1:
        yield AnswerKind.COMPARISON
    yield from _quoted(chosen, asked)


def _whole_list(best: Candidate, asked: Results) -> list[Drafted]:
    """A list that is asked for by its heading or introduction is given whole, and so are steps."""
    items = [line for line in best.place.lines if line.kind is Kind.LIST or number_of(line)]
    if not items or len(_enough(best, asked)) < len(best.place.introduced):
        return []
    lines, is_cut = whole_list(items[0])
    are_steps = any(map(number_of, lines))
    opening = as_prose([best.place.heading, items[0].intro.meaning if items[0].intro else ""])
    is_named = set(words_in(opening, items[0].passage.language, asked)) >= _words(best.place, asked)
    is_shown_anyway = set(lines) <= set(best.place.lines) and not are_steps
    if is_shown_anyway or not (is_named or size_of(lines) <= LONGEST - best.place.size // 2):
        return []
    intro = [items[0].intro] if items[0].intro and items[0].intro.leads_on else []
    shown = _in_order([*best.place.introduced, *intro, *lines])
    return [
        AnswerKind.PROCEDURE if are_steps else AnswerKind.LIST,
        Given(list({line.passage: None for line in shown})),
        *claims_of(shown),
        *[Notice("This list may have more items than are shown. Open the source to see.")] * is_cut,
    ]


def _quoted(chosen: list[Candidate], asked: Results, with_heading: bool = False) -> Iterator[Drafted]:
    """The best passage first, and the places of each in its own order."""
    for passage in dict.fromkeys(candidate.place.passage for candidate in chosen):
        own = [candidate for candidate in chosen if candidate.place.passage == passage]
        yield Given([passage])
        yield from claims_of(
            _in_order([line for each in own for line in _enough(each, asked)]), own[0].marked, with_heading
        )


def _enough(candidate: Candidate, asked: Results) -> Sequence[Line]:
    """The one sentence, where the reader is sure of a plain fact and the rest has no more of the question."""
    line, place = candidate.pointed_at, candidate.place
    if not (line and candidate.is_plain and candidate.signals["reader"] >= WEIGHTS["choice"]["sure"]):
        return place.introduced
    alone = Place((line,))
    is_a_mere_item = line.kind is Kind.LIST and not (line.starts_row and words_in(line.meaning, "en", asked))
    is_enough = not (line.leads_on or is_a_mere_item) and _words(alone, asked) == _words(place, asked)
    return alone.introduced if is_enough else place.introduced


def _words(place: Place, asked: Results) -> set[SubjectWord]:
    return set(words_in(place.prose, place.passage.language, asked))


def _in_order(lines: list[Line]) -> list[Line]:
    return sorted(
        {line.excerpt.offset: line for line in lines}.values(), key=lambda line: line.excerpt.offset
    )
