"""Makes claims of the source's own lines, laid out as the source has them."""

import re
from collections.abc import Iterator, Sequence

from answers.claims import Claim, Layout
from ingestion.text.blocks import Kind
from ingestion.text.chunking import SECTION_SEPARATOR, last_heading
from retrieval.lookup import passages_of
from retrieval.passages import Passage
from retrieval.text.excerpts import joined
from retrieval.text.lines import MARKER, Line, headings_of, lines_of

REACH = 25  # Chunks on either side, for a list that runs over several.
LONGEST_WARNING = 200  # Characters.
MOST_LINES_BETWEEN = 6  # Two steps.
_NUMBERED_HEADING = re.compile(r"(?:[^\W\d]+ )?(\d{1,2})[.):]? ")  # Such as "Step 2: Rinse".


def claims_of(lines: Sequence[Line], marked: str = "", with_heading: bool = False) -> Iterator[Claim]:
    """Sentences that follow each other make one claim, and all that stand together share one quote."""
    quotes = list(joined(line.excerpt for line in lines))
    needs_heading = (
        with_heading or lines[0].kind is not Kind.PARAGRAPH or any(line.kind is Kind.LIST for line in lines)
    )
    for heading in headings_of(lines[0].passage)[-1:] if needs_heading else ():
        yield Claim(heading, layout=Layout.HEADING, quote=quotes[0])
    for run in _runs(lines):
        first, last = run[0].excerpt, run[-1].excerpt
        quote = next(q for q in quotes if q.passage == first.passage and q.start <= first.start < q.end)
        text = run[0].meaning if run[0].cells else first.passage.text[first.start : last.end]
        layout = Layout.ITEM if run[0].starts_row and MARKER.match(text) else Layout.PARAGRAPH
        yield Claim(text, layout=layout, marked=marked * (marked in text), quote=quote)


def whole_list(line: Line) -> tuple[list[Line], bool]:
    """The list that an item is in, however many chunks it spans, and whether it may go on beyond that."""
    found = line.passage
    by_offset = {
        x.excerpt.offset: x for p in [*_near(found), found] if p.section == found.section for x in lines_of(p)
    }
    lines = [by_offset[offset] for offset in sorted(by_offset)]
    at = lines.index(line)
    run = next((run for run in _steps(lines) if at in run), None) or _block_around(lines, at)
    is_cut = (
        abs(lines[run[-1]].passage.position - found.position) >= REACH or (number_of(lines[run[0]]) or 1) > 1
    )
    if not number_of(lines[run.start]):
        return lines[run.start : run.stop], is_cut
    # A warning stands right before or after its steps.
    before, after = lines[: run.start][-1:], lines[run.stop :][:1]
    beside = [each for each in (*before, *after) if each.kind is Kind.PARAGRAPH and not number_of(each)]
    warnings = [
        each
        for each in beside
        if len(each.excerpt.text) < LONGEST_WARNING and (each in before or not each.leads_on)
    ]
    return [*warnings, *lines[run.start : run.stop]], is_cut or any(map(number_of, after))


def task_of(found: Passage) -> str:
    """Its section, or the one above if its own heading is numbered as a step."""
    is_a_step = _NUMBERED_HEADING.match(last_heading(found.section))
    return found.section.rpartition(SECTION_SEPARATOR)[0] if is_a_step else found.section


def numbered_sections(found: Passage, task: str) -> list[Passage]:
    """Steps that are written as headings, around or under this passage: each one's start."""
    starts: dict[int, Passage] = {}
    for passage in _near(found):
        parent, _, heading = passage.section.rpartition(SECTION_SEPARATOR)
        if parent == task and (number := _NUMBERED_HEADING.match(heading)):
            starts.setdefault(int(number[1]), passage)
    are_steps = len(starts) > 1 and list(starts) == list(range(1, len(starts) + 1))
    return list(starts.values()) * are_steps


def number_of(line: Line) -> int | None:
    marker = MARKER.match(line.excerpt.text) if line.starts_row else None
    return int(marker["number"]) if marker and marker["number"] else None


def _near(found: Passage) -> list[Passage]:
    return passages_of(found.chunk_set_id, range(found.position - REACH, found.position + REACH + 1))


def _steps(lines: list[Line]) -> Iterator[range]:
    """What stands between two steps belongs to the first."""
    runs: list[list[int]] = []
    for index, line in enumerate(lines):
        if (number := number_of(line)) is not None:
            last = runs[-1][-1] if runs else None
            if (
                last is not None
                and number_of(lines[last]) == number - 1
                and sum(x.starts_row for x in lines[last:index]) <= MOST_LINES_BETWEEN + 1
            ):
                runs[-1].append(index)
            else:
                runs.append([index])
    for run in runs:
        end = next((at for at in range(run[-1] + 1, len(lines)) if lines[at].starts_row), len(lines))
        if len(run) > 1:
            yield range(run[0], end)


def _block_around(lines: list[Line], at: int) -> range:
    others = [index for index, line in enumerate(lines) if line.kind is not Kind.LIST]
    return range(
        max((i for i in others if i < at), default=-1) + 1,
        min((i for i in others if i > at), default=len(lines)),
    )


def _runs(lines: Sequence[Line]) -> list[list[Line]]:
    runs: list[list[Line]] = []
    for line in lines:
        if runs and not line.starts_row and len(list(joined([runs[-1][-1].excerpt, line.excerpt]))) == 1:
            runs[-1].append(line)
        else:
            runs.append([line])
    return runs
