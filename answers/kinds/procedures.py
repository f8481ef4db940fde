"""Gives a procedure whole: every step in order, with its warnings, however many chunks it spans."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from answers.claims import Claim, Quote
from answers.gate.words import content_terms
from answers.inquiry import Inquiry
from answers.models import AnswerKind
from ingestion.blocks import Kind
from ingestion.chunking import SECTION_SEPARATOR
from retrieval.lookup import passages_of
from retrieval.passages import Passage
from retrieval.search import Results

_REACH = 25  # Chunks on either side of the one that was found.
_MOST_LINES_BETWEEN = 6  # Two steps.
_ASKS_HOW = re.compile(
    r"(?i)\bhow (?:to|(?:do|can|should|would) (?:I|we|you|one))\b|\bwalk me through\b|\bstep[ -]by[ -]step\b"
    r"|^(?:(?:what|which) (?:is|are)|list|give|show)?(?: me)?(?: all)?(?: the)? ?(?:\w+ )?"
    r"(?:steps|procedure|instructions)\b"
)
_FORM_OF_THE_QUESTION = content_terms("steps procedure instructions walk give show list", "en")
_NUMBERED = re.compile(r"(?i)(?:step )?\(?(\d{1,3})(?:[.):]|(?<=step \d)|(?<=step \d\d))(?:\s|$)")
_WARNING = re.compile(
    r"(?i)\W*(?:warnings?|cautions?|danger|important|notes?|notice|attention|safety|do not|don't|never)\b|⚠"
)


@dataclass(frozen=True)
class _Line:
    passage: Passage
    start: int
    text: str
    kind: Kind

    @property
    def section(self) -> str:
        """That of the procedure, where each step has a heading of its own."""
        is_step = self.kind == Kind.HEADING and self.number is not None
        return self.passage.section.rpartition(SECTION_SEPARATOR)[0] if is_step else self.passage.section

    @property
    def number(self) -> int | None:
        return int(match[1]) if (match := _NUMBERED.match(self.text)) else None


def give_procedure(inquiry: Inquiry, results: Results) -> bool:
    if not _ASKS_HOW.search(results.query):
        return False
    asked = content_terms(results.query, "en") - _FORM_OF_THE_QUESTION
    for found in results.more_relevant_than(0)[:2]:
        around = passages_of(found.chunk_set_id, range(found.position - _REACH, found.position + _REACH + 1))
        lines = list(_lines(around))
        if steps := _steps_asked_for(lines, found, asked):
            chosen = [lines[index] for index in sorted({*steps, *_warnings(lines, steps)})]
            claims = [
                Claim(line.text, (Quote(line.passage.chunk_id, line.text, line.start),)) for line in chosen
            ]
            inquiry.writer.answer.kind = AnswerKind.PROCEDURE
            inquiry.writer.show(inquiry.check(claims, list(dict.fromkeys(line.passage for line in chosen))))
            if _is_incomplete(lines, steps, found):
                inquiry.writer.notice(
                    "This procedure may have more steps than are shown. Open the source to see."
                )
            return True
    return False


def _lines(passages: list[Passage]) -> Iterator[_Line]:
    """Each line of the document once, though chunks overlap."""
    reached = 0
    for passage in passages:
        for part in passage.parts:
            unseen = part.start + max(reached - part.offset, 0)
            for line in (
                re.compile(r"\S.*").finditer(passage.text, unseen, part.end)
                if part.kind != Kind.TABLE
                else ()
            ):
                yield _Line(passage, line.start(), line[0], part.kind)
            reached = max(reached, part.offset + part.end - part.start)


def _steps_asked_for(lines: list[_Line], found: Passage, asked: set[str]) -> range | None:
    """The list in or beside the passage whose heading and opening words best fit the question."""

    def fit(run: range) -> tuple[int, int]:
        first, lead = lines[run.start], lines[max(run.start - 1, 0)]
        opening = f"{_last_heading(first.section)} {lead.text}"
        everything = " ".join([first.passage.title, first.section, opening, *(lines[i].text for i in run)])
        return len(content_terms(opening, "en") & asked), len(content_terms(everything, "en") & asked)

    def is_near(run: range) -> bool:
        first, last = lines[run.start], lines[run[-1]]
        reach = 2 * found.section.startswith(first.section)
        return first.passage.position - reach <= found.position <= last.passage.position + reach

    runs = [*filter(is_near, _numbered_runs(lines))] or [*filter(is_near, _plain_lists(lines))]
    best = max(runs, key=fit, default=None)
    return best if best and fit(best)[0] and 2 * fit(best)[1] >= len(asked) else None


def _last_heading(section: str) -> str:
    return section.rpartition(SECTION_SEPARATOR)[2]


def _numbered_runs(lines: list[_Line]) -> list[range]:
    """What stands between two steps belongs to the first. Numbered headings are no steps, unless they say so."""
    runs: list[list[int]] = []
    for index, line in enumerate(lines):
        if line.number is None or (line.kind == Kind.HEADING and not line.text.lower().startswith("step")):
            continue
        last = runs[-1][-1] if runs else None
        if (
            last is not None
            and lines[last].number == line.number - 1
            and index - last <= _MOST_LINES_BETWEEN + 1
        ):
            runs[-1].append(index)
        else:
            runs.append([index])
    return [range(run[0], _end_of_step(lines, run[-1])) for run in runs if len(run) > 1]


def _end_of_step(lines: list[_Line], last: int) -> int:
    """A step that is a heading has its text under it."""
    end = last + 1
    while lines[last].kind == Kind.HEADING and end < len(lines) and lines[end].kind != Kind.HEADING:
        end += 1
    return end


def _plain_lists(lines: list[_Line]) -> list[range]:
    groups = groupby(range(len(lines)), lambda index: lines[index].kind == Kind.LIST)
    runs = [list(indexes) for is_list, indexes in groups if is_list]
    return [range(run[0], run[-1] + 1) for run in runs if len(run) > 1]


def _warnings(lines: list[_Line], steps: range) -> Iterator[int]:
    """Those of the same section, or under a heading of their own beside it, up to the next procedure."""
    section = lines[steps.start].section
    for outwards in (range(steps.start - 1, -1, -1), range(steps.stop, len(lines))):
        for index in outwards:
            line = lines[index]
            in_warnings = _WARNING.match(_last_heading(line.passage.section))
            if not in_warnings and (line.passage.section != section or line.number is not None):
                break
            # The word WARNING often stands on a line of its own, above its text.
            announced = index > 0 and _WARNING.fullmatch(lines[index - 1].text.rstrip(":! "))
            if line.kind != Kind.HEADING and (in_warnings or announced or _WARNING.match(line.text)):
                yield index


def _is_incomplete(lines: list[_Line], steps: range, found: Passage) -> bool:
    first, last = lines[steps.start], lines[steps[-1]]
    goes_on = next(
        (
            line.number
            for line in lines[steps.stop :]
            if line.number and line.passage.section == last.passage.section
        ),
        0,
    )
    return (first.number or 0) > 1 or goes_on > 1 or abs(last.passage.position - found.position) >= _REACH
