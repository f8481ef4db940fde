"""Makes one document of its pages: joins what page and column breaks cut, and builds the blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ingestion.readers.pdf.content.phrases import Style, ends_sentence, may_continue
from ingestion.readers.pdf.document.furniture import Furniture, find_furniture
from ingestion.readers.pdf.document.headings import Look, body_style, heading_look, levels
from ingestion.readers.pdf.document.line_breaks import LineBreaks
from ingestion.readers.pdf.layout import PageLayout, Part
from ingestion.text.blocks import Block, Kind, Reading, Word, table_block, text_block

_MOST_INTERRUPTIONS = 5  # Footnotes, captions and tables between the two halves of a paragraph.


class _Piece(NamedTuple):
    layout: PageLayout
    part: Part


@dataclass(slots=True)
class _Passage:
    """A part with its continuations."""

    kind: Kind
    pieces: list[_Piece]
    look: Look | None = None
    outside_flow: bool = False


def assemble(layouts: Sequence[PageLayout]) -> Reading:
    body = body_style(part for layout in layouts for part in layout.parts)
    furniture = find_furniture(layouts, body.size)
    passages = _joined(_passages(layouts, furniture, body))
    reading = Reading(
        [block for block in _blocks(passages, LineBreaks(layouts)) if block.text],
        pages=[layout.record for layout in layouts],
        notes=furniture.notes,
    )
    for passage in passages:
        if passage.kind is Kind.TABLE and len(passage.pieces) > 1:
            first, last = (passage.pieces[index].layout.record.number for index in (0, -1))
            reading.notes.append(f"Joined a table that runs from page {first} to page {last}.")
    if failed := [record.number for record in reading.pages if record.route == "failed"]:
        reading.warnings.append(
            f"{'Pages' if len(failed) > 1 else 'Page'} {_ranges(failed)} could not be read."
        )
    return reading


def _ranges(numbers: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), key=lambda item: item[1] - item[0])]
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _passages(layouts: Sequence[PageLayout], furniture: Furniture, body: Style) -> Iterator[_Passage]:
    for page, layout in enumerate(layouts):
        # Sizes that OCR estimated compare only within their page. And a page may have a larger body of its own.
        own = body_style(layout.parts)
        prose = sum(len(part.text) for part in layout.parts if abs(part.style.size - own.size) < 0.5)
        usual = own if layout.scanned or (own.size > body.size and prose > 300) else body
        for index, part in enumerate(layout.parts):
            if (page, index) in furniture.dropped:
                continue
            running = (page, index) in furniture.kept_once
            look = heading_look(part, usual, layout.scanned)
            if running and part.style.size < 1.14 * usual.size:
                look = None
            yield _Passage(
                Kind.HEADING if look else part.kind, [_Piece(layout, part)], look, running or part.aside
            )


def _joined(passages: Iterator[_Passage]) -> list[_Passage]:
    result: list[_Passage] = []
    for passage in passages:
        if start := _start_of(passage, result[-_MOST_INTERRUPTIONS - 1 :]):
            start.pieces += passage.pieces
        else:
            result.append(passage)
    return result


def _start_of(passage: _Passage, earlier: list[_Passage]) -> _Passage | None:
    """The passage that this one carries on, if there is one."""
    piece, interrupted = passage.pieces[0], False
    if passage.outside_flow or passage.kind not in (Kind.PARAGRAPH, Kind.TABLE):
        return None
    for other in reversed(earlier):
        last = other.pieces[-1]
        if other.outside_flow:
            continue
        if other.kind is Kind.HEADING or piece.layout.record.number - last.layout.record.number > 1:
            return None
        if passage.kind is Kind.TABLE:
            return other if _continues_table(other.pieces[0], last, piece) else None
        if (
            other.kind in (Kind.PARAGRAPH, Kind.LIST)
            and abs(last.part.style.size - piece.part.style.size) < 0.6
        ):
            return other if _continues_text(last, piece, interrupted) else None
        interrupted = True
    return None


def _continues_text(before: _Piece, after: _Piece, interrupted: bool) -> bool:
    upper, lower = before.part, after.part
    broken = before.layout is not after.layout or (
        lower.box[1] < upper.box[3] and lower.box[0] > upper.box[2]
    )
    if ends_sentence(upper.text):
        return False
    if not (broken or interrupted):
        return upper.fills_last_line and may_continue(lower.text) and 0 < lower.box[1] - upper.box[3] < 0.008
    if may_continue(lower.text):
        return upper.fills_last_line or upper.lines > 1 or upper.text.count(" ") > 4
    return (
        upper.fills_last_line and upper.lines > 1 and not interrupted and upper.style[1:] == lower.style[1:]
    )


def _continues_table(first: _Piece, before: _Piece, after: _Piece) -> bool:
    upper, lower = before.part.grid, after.part.grid
    if not (upper and lower) or before.layout is after.layout or len(upper.columns) != len(lower.columns):
        return False
    if _repeated_rows(first.part, after.part):
        return True
    lined_up = all(
        a[0] < b[1] + 0.02 and b[0] < a[1] + 0.02 for a, b in zip(upper.columns, lower.columns, strict=True)
    )
    return lined_up and not lower.sure_of_header


def _repeated_rows(first: Part, later: Part) -> int:
    """How many rows at the top of the later part only repeat the header."""
    count = max(first.grid.header_rows, 1) if first.grid else 0
    return count if _first_rows(first, count) == _first_rows(later, count) else 0


def _first_rows(table: Part, count: int) -> list[list[list[str]]]:
    words = table.text.split(" ")
    return [
        [words[start:end] for start, end in row] for row in (table.grid.rows[:count] if table.grid else ())
    ]


def _blocks(passages: list[_Passage], breaks: LineBreaks) -> Iterator[Block]:
    level_of = levels(passage.look for passage in passages if passage.look)
    for kind, group in groupby(passages, key=lambda passage: passage.kind):
        if kind is Kind.LIST:
            yield from _lists(list(group), breaks)
            continue
        for passage in group:
            if kind is Kind.TABLE:
                yield _table(passage.pieces, breaks)
            else:
                words = _words(passage) if kind is Kind.CODE else breaks.undone(_words(passage))
                yield text_block(kind, words, level_of[passage.look] if passage.look else 0)


def _words(passage: _Passage) -> list[Word]:
    return [word for layout, part in passage.pieces for word in layout.words(part)]


def _lists(items: list[_Passage], breaks: LineBreaks) -> Iterator[Block]:
    """One list a page, so that a contract of numbered clauses does not become a single block."""
    for _, on_page in groupby(items, key=lambda item: item.pieces[0].layout.record.number):
        yield text_block(Kind.LIST, [word for item in on_page for word in breaks.undone(_words(item))])


def _table(pieces: list[_Piece], breaks: LineBreaks) -> Block:
    first = pieces[0].part
    header_rows = first.grid.header_rows if first.grid else 0
    rows: list[list[list[Word]]] = []
    for layout, part in pieces:
        words = layout.words(part)
        skipped = _repeated_rows(first, part) if rows else 0
        for row in part.grid.rows[skipped:] if part.grid else ():
            rows.append([_closed_up(breaks.undone(words[start:end])) for start, end in row])
    return table_block(rows, header_rows)


def _closed_up(cell: list[Word]) -> list[Word]:
    """Signs that are set apart to keep the digits in line go back to their number: "$(1,577)", "4.2%"."""
    for index in range(len(cell) - 1):
        text, following = cell[index].text, cell[index + 1].text
        opens = text in ("$", "€", "£", "¥", "(", "$(") and following.lstrip("(.")[:1].isdigit()
        if opens or (following in (")", "%", ")%", "%)") and text.rstrip(")")[-1:].isdigit()):
            cell[index] = cell[index]._replace(after="")
    return cell
