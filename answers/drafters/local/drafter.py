"""Answers from a table, or with the place that answers, or declines."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from answers import tables
from answers.claims import Claim
from answers.drafters.drafts import Closest, Draft, Drafted, Given, Notice
from answers.drafters.local import rivals
from answers.drafters.local.quoting import claims_of, number_of, numbered_sections, task_of, whole_list
from answers.drafters.local.scoring import WEIGHTS, Candidate, candidates_for
from answers.models import AnswerKind
from answers.understanding.findings import Findings, find, find_by_part
from answers.understanding.inquiry import Inquiry
from ingestion.text.blocks import Kind
from retrieval.passages import Passage
from retrieval.ranking.keyword import SubjectWord, share_in, share_of, words_in
from retrieval.search import Results
from retrieval.text.lines import Line, as_prose
from retrieval.text.places import Place, places_in, size_of

LONGEST, LONGEST_FACT = 780, 380  # Characters of an answer, unless it gives steps.
ANOTHER_PART = 0.25  # The share of a question that one place leaves for another to answer.
SURE = 2.0  # The reader's logit from which a plain fact gets one sentence. No measure rewards that brevity.
CLOSE = 0.25  # The cosine from which a place is worth marking in a NOT FOUND.
A_PART_IS_OPEN = "No passage could be confirmed for one part of the question."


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
        drafted = list(from_places(inquiry, findings, passages, rankings_for(inquiry, findings, passages)))
        if not any(isinstance(each, Claim) for each in drafted):
            drafted += _side_by_side(inquiry, passages)
    yield from drafted
    if notice and not all(isinstance(each, Closest) for each in drafted):
        yield Notice(notice)


def rankings_for(inquiry: Inquiry, findings: Findings, passages: Sequence[Passage]) -> list[list[Candidate]]:
    """One for each part of the question."""
    left_to_the_llm = {passage.key for passage in findings.passages} - {passage.key for passage in passages}
    return [
        candidates_for(part, [passage for passage in part.passages if passage.key not in left_to_the_llm])
        for part in find_by_part(inquiry, findings)
    ]


def from_places(
    inquiry: Inquiry, findings: Findings, passages: Sequence[Passage], rankings: list[list[Candidate]]
) -> Draft:
    asked = findings.alone
    for candidate in sorted(chain(*rankings), key=lambda each: -each.logit):
        first, last = candidate.place.lines[0].excerpt, candidate.place.lines[-1].excerpt
        is_close = candidate.signals.get("cosine_in_context", 1) > CLOSE
        yield Closest(first.passage, first.passage.text[first.start : last.end] * is_close)
    rankings = [rivals.without_earlier_messages(ranked) for ranked in rankings]
    if not any(ranked and ranked[0].is_good_enough for ranked in rankings):
        return
    likely = [
        own
        for ranked in rankings
        if (own := [each for each in ranked if each.logit > WEIGHTS["choice"]["adds"] or each.is_good_enough])
    ]
    best, *others = likely[0]
    if len(rankings) > 1:
        # A place is not cut down to one part's sentence, since the rest may answer another part.
        yield from _with_what_adds([[replace(each, sureness=0) for each in own] for own in likely], asked)
        yield from [Notice(A_PART_IS_OPEN)] * (len(likely) < len(rankings))
    elif newest := rivals.newest(inquiry.question, best, findings, passages):
        # Its heading has the date where its details lack one.
        yield from (AnswerKind.NEWEST, *_quoted([newest], asked, not newest.place.passage.date))
    elif rival := rivals.that_disagrees(best, others, asked):
        yield from (AnswerKind.DISAGREEMENT, *_quoted([best, rival], asked), Notice(rivals.THEY_DIFFER))
    else:
        whole = _whole_list(best, asked) or _all_steps(best, asked)
        yield from whole if whole and _needs_no_other(whole, best, others) else _with_what_adds(likely, asked)


def _side_by_side(inquiry: Inquiry, passages: Sequence[Passage]) -> Draft:
    """No one place answers for two documents of a kind, so each is asked by itself."""
    sides, point = rivals.sides_of(inquiry.subject, passages)
    answers = []
    for document_id in sides if point else ():
        findings = find(Inquiry(point, inquiry.scope.only([document_id]), ideas=inquiry.ideas, subject=point))
        for best in candidates_for(findings, findings.passages)[:1]:
            answers += [list(_quoted([best], findings.alone))] * best.is_good_enough
    if answers:
        yield from (AnswerKind.COMPARISON, *chain(*answers))
    if 0 < len(answers) < len(sides):
        yield Notice(
            f"Only {len(answers)} of the {len(sides)} documents that the question names had an answer."
        )


def _with_what_adds(rankings: list[list[Candidate]], asked: Results) -> Draft:
    """The parts take turns. A plain fact takes one place, and other questions take what is as likely."""
    chosen: list[Candidate] = []
    for turn in zip_longest(*rankings):
        for (best, *_), other in zip(rankings, turn, strict=True):
            if other and (not chosen or _adds(other, best, chosen, asked)):
                chosen.append(other)
    if len({each.place.passage.document_id for each in chosen} & set(asked.named_documents)) > 1:
        yield AnswerKind.COMPARISON
    yield from _quoted(chosen, asked)


def _adds(other: Candidate, best: Candidate, chosen: list[Candidate], asked: Results) -> bool:
    lacking = _words(other.place, asked).difference(*(_words(each.place, asked) for each in chosen))
    is_as_likely = not best.is_plain and other.logit > best.logit - WEIGHTS["choice"]["as_likely"]
    is_new = all(other.place.lines[-1].meaning not in each.place.prose for each in chosen)
    is_one_fact = best.is_plain and other is not best and len(asked.named_documents) < 2
    fits = sum(each.place.size for each in [*chosen, other]) <= (LONGEST_FACT if is_one_fact else LONGEST)
    return is_new and fits and (is_as_likely or share_of(lacking, asked.words) >= ANOTHER_PART)


def _whole_list(best: Candidate, asked: Results) -> list[Drafted]:
    """A list that is asked for by its heading or introduction is given whole, and so are steps."""
    items = [line for line in best.place.lines if line.kind is Kind.LIST or number_of(line)]
    if not items or len(_enough(best, asked)) < len(best.place.introduced):
        return []
    lines, is_cut = whole_list(items[0])
    are_steps = any(map(number_of, lines))
    opening = as_prose([best.place.heading, items[0].intro.meaning if items[0].intro else ""])
    is_named = set(words_in(opening, items[0].passage.language, asked.words)) >= _words(best.place, asked)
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


def _all_steps(best: Candidate, asked: Results) -> list[Drafted]:
    """Of a task whose steps are headings, if the question names the task and nothing narrower."""
    passage = best.place.passage
    task = task_of(passage)
    is_named = share_in(f"{passage.title} {task}", passage.language, asked.words) > 1 - ANOTHER_PART
    steps = numbered_sections(passage, task) if is_named else []
    places = [list(places_in(step)) for step in steps]
    if not (steps and all(places)):
        return []
    return [
        AnswerKind.PROCEDURE,
        Given(steps),
        *(claim for own in places for claim in claims_of(own[0].introduced, with_heading=True)),
        *[Notice("Only the start of each step is shown. Open it to read on.")]
        * any(own[1:] for own in places),
    ]


def _needs_no_other(whole: list[Drafted], best: Candidate, others: list[Candidate]) -> bool:
    """A whole list leaves no room for a place outside it, so none may be nearly as likely."""
    shown = " ".join(each.text for each in whole if isinstance(each, Claim))
    outside = (other for other in others if other.place.lines[-1].meaning not in shown)
    return all(other.logit < best.logit - WEIGHTS["choice"]["nearly"] for other in outside)


def _quoted(chosen: list[Candidate], asked: Results, with_heading: bool = False) -> Iterator[Drafted]:
    """The best passage first, and the places of each in its own order."""
    for passage in dict.fromkeys(candidate.place.passage for candidate in chosen):
        own = [candidate for candidate in chosen if candidate.place.passage == passage]
        yield Given([passage])
        yield from claims_of(
            _in_order([line for each in own for line in _enough(each, asked)]), own[0].marked, with_heading
        )


def _enough(candidate: Candidate, asked: Results) -> Sequence[Line]:
    """The one sentence, where the reader is sure of it and the rest has no more of the question."""
    line, place = candidate.pointed_at, candidate.place
    if not (line and candidate.sureness >= (SURE if candidate.is_plain else WEIGHTS["choice"]["surer"])):
        return place.introduced
    alone = Place((line,))
    is_a_mere_item = line.kind is Kind.LIST and not (
        line.starts_row and words_in(line.meaning, "en", asked.words)
    )
    is_enough = not (line.leads_on or is_a_mere_item) and _words(alone, asked) == _words(place, asked)
    return alone.introduced if is_enough else place.introduced


def _words(place: Place, asked: Results) -> set[SubjectWord]:
    return set(words_in(place.prose, place.passage.language, asked.words))


def _in_order(lines: list[Line]) -> list[Line]:
    return sorted(
        {line.excerpt.offset: line for line in lines}.values(), key=lambda line: line.excerpt.offset
    )
