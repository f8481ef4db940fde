"""Gives a procedure whole: every step in order, with its warnings, however many chunks it spans."""

import re
from collections.abc import Iterator

from answers.gate.words import content_terms
from answers.inquiry import Inquiry
from answers.kinds.lines import REACH, Line, lines_around, lists_in, show_lines
from answers.models import AnswerKind
from ingestion.text.blocks import Kind
from ingestion.text.chunking import last_heading
from retrieval.passages import Passage
from retrieval.search import Results

_MOST_LINES_BETWEEN = 6  # Two steps.
_ASKS_HOW = re.compile(
    r"(?i)\bhow (?:to|(?:do|can|should|would) (?:I|we|you|one))\b|\bwalk me through\b|\bstep[ -]by[ -]step\b"
    r"|^(?:(?:what|which) (?:is|are)|list|give|show)?(?: me)?(?: all)?(?: the)? ?(?:\w+ )?"
    r"(?:steps|procedure|instructions)\b"
)
_FORM_OF_THE_QUESTION = content_terms("steps procedure instructions walk give show list", "en")
_WARNING = re.compile(
    r"(?i)\W*(?:warnings?|cautions?|danger|important|notes?|notice|attention|safety|do not|don't|never)\b|⚠"
)


def give_procedure(inquiry: Inquiry, results: Results) -> bool:
    if not _ASKS_HOW.search(results.query):
        return False
    asked = content_terms(results.query, "en") - _FORM_OF_THE_QUESTION
    for found in results.more_relevant_than(0)[:2]:
        lines = lines_around(found)
        if steps := _steps_asked_for(lines, found, asked):
            inquiry.writer.answer.kind = AnswerKind.PROCEDURE
            show_lines(inquiry, [lines[index] for index in sorted({*steps, *_warnings(lines, steps)})])
            if _is_incomplete(lines, steps, found):
                inquiry.writer.notice(
                    "This procedure may have more steps than are shown. Open the source to see."
                )
            return True
    return False


def _steps_asked_for(lines: list[Line], found: Passage, asked: set[str]) -> range | None:
    """The list in or beside the passage whose heading and opening words best fit the question."""

    def fit(run: range) -> tuple[int, int]:
        first, lead = lines[run.start], lines[max(run.start - 1, 0)]
        opening = f"{last_heading(first.section)} {lead.text}"
        everything = " ".join([first.passage.title, first.section, opening, *(lines[i].text for i in run)])
        return len(content_terms(opening, "en") & asked), len(content_terms(everything, "en") & asked)

    def is_near(run: range) -> bool:
        first, last = lines[run.start], lines[run[-1]]
        reach = 2 * found.section.startswith(first.section)
        return first.passage.position - reach <= found.position <= last.passage.position + reach

    runs = [*filter(is_near, _numbered_runs(lines))] or [*filter(is_near, lists_in(lines))]
    best = max(runs, key=fit, default=None)
    return best if best and fit(best)[0] and 2 * fit(best)[1] >= len(asked) else None


def _numbered_runs(lines: list[Line]) -> list[range]:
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


def _end_of_step(lines: list[Line], last: int) -> int:
    """A step that is a heading has its text under it."""
    end = last + 1
    while lines[last].kind == Kind.HEADING and end < len(lines) and lines[end].kind != Kind.HEADING:
        end += 1
    return end


def _warnings(lines: list[Line], steps: range) -> Iterator[int]:
    """Those of the same section, or under a heading of their own beside it, up to the next procedure."""
    section = lines[steps.start].section
    for outwards in (range(steps.start - 1, -1, -1), range(steps.stop, len(lines))):
        for index in outwards:
            line = lines[index]
            in_warnings = _WARNING.match(last_heading(line.passage.section))
            if not in_warnings and (line.passage.section != section or line.number is not None):
                break
            # The word WARNING often stands on a line of its own, above its text.
            announced = index > 0 and _WARNING.fullmatch(lines[index - 1].text.rstrip(":! "))
            if line.kind != Kind.HEADING and (in_warnings or announced or _WARNING.match(line.text)):
                yield index


def _is_incomplete(lines: list[Line], steps: range, found: Passage) -> bool:
    first, last = lines[steps.start], lines[steps[-1]]
    goes_on = next(
        (
            line.number
            for line in lines[steps.stop :]
            if line.number and line.passage.section == last.passage.section
        ),
        0,
    )
    return (first.number or 0) > 1 or goes_on > 1 or abs(last.passage.position - found.position) >= REACH
