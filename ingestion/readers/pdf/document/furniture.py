"""Finds running headers and footers, page numbers and watermarks, by their place and their repetition."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ingestion.readers.pdf.layout import PageLayout, Part

_NUMBER = re.compile(r"(?<![\w,.])(?:\d{1,4}|(?=[ivxl])l?x{0,3}(?:ix|iv|v?i{0,3}))(?![\w]|[,.]\d)")
_ONLY_A_PAGE_NUMBER = re.compile(
    r"\W*(?:(?:page|seite|página|pagina|p|[a-z]-|第)\W*)?#(?:\W*\w{0,3}\W*\d+)?[\W页頁]*"
)
_EDGE = 0.15  # Of the page's height.
_MARGIN = 0.09
_DEEPEST = 4  # Parts from the top or bottom of a page.


class _Sighting(NamedTuple):
    page: int  # An index into the layouts.
    position: int  # An index into its parts.
    part: Part


class _Key(NamedTuple):
    """What stays the same from page to page."""

    text: str  # With "#" for a number that counts the pages.
    offset: int | None  # That number, less the page's place in the file.
    side: str


@dataclass(slots=True)
class Furniture:
    dropped: set[tuple[int, int]] = field(default_factory=set)  # Indexes of the page and of the part.
    kept_once: set[tuple[int, int]] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)


def find_furniture(layouts: Sequence[PageLayout], body_size: float) -> Furniture:
    sightings: defaultdict[_Key, list[_Sighting]] = defaultdict(list)
    for page, layout in enumerate(layouts):
        for index, side in _candidates(layout):
            part = layout.parts[index]
            for key in _keys(part, side, layout.record.number, body_size):
                sightings[key].append(_Sighting(page, index, part))
    running = {key: kept for key, seen in sightings.items() if (kept := _repeated(key, seen, len(layouts)))}
    found = {(page, index) for seen in running.values() for page, index, _ in seen}
    furniture, numbered = Furniture(), 0
    for key, seen in running.items():
        bare = key.offset is not None and _ONLY_A_PAGE_NUMBER.fullmatch(key.text)
        seen = [
            one for one in seen if bare or key.side == "watermark" or _is_outermost(one, key, layouts, found)
        ]
        places = [one[:2] for one in seen if one[:2] not in furniture.dropped]
        if bare:
            furniture.dropped.update(places)
            numbered += len(places)
        elif len(places) > 1:
            _drop(furniture, key.side, seen[0].part.text, places)
    if numbered:
        furniture.notes.append(f"Dropped {numbered} page numbers.")
    return furniture


def _drop(furniture: Furniture, side: str, text: str, places: list[tuple[int, int]]) -> None:
    note = f"Dropped the {side} “{text[:80]}” from {len(places)} pages"
    if side != "watermark":  # A header may be the only place that names the company, product or chapter.
        furniture.kept_once.add(places[0])
        places = places[1:]
        note = f"Kept the {side} “{text[:80]}” once, and dropped its repeats ({len(places)})"
    furniture.dropped.update(places)
    furniture.notes.append(note + ".")


def _candidates(layout: PageLayout) -> Iterator[tuple[int, str]]:
    flow = sorted((part.box[1], index) for index, part in enumerate(layout.parts) if not part.aside)
    for rank, (_, index) in enumerate(flow):
        part = layout.parts[index]
        if part.lines > 3 or len(part.text) > 250 or (part.grid and part.box[1] < 1 - _EDGE):
            continue
        if rank < _DEEPEST and part.box[3] < _EDGE:
            yield index, "header"
        elif rank >= len(flow) - _DEEPEST and part.box[1] > 1 - _EDGE:
            yield index, "footer"
        elif rank == len(flow) - 1 and len(part.text) < 60:
            yield index, "footer"  # A printed web page has its number wherever its text ends.
    for index, part in enumerate(layout.parts):
        if part.aside and part.style.size >= 20:
            yield index, "watermark"
        elif part.aside and (part.box[2] < _EDGE or part.box[0] > 1 - _EDGE):
            yield index, "margin text"


def _keys(part: Part, side: str, number: int, body_size: float) -> Iterator[_Key]:
    text = part.text.casefold()
    adrift = side == "footer" and part.box[1] <= 1 - _EDGE
    if not adrift and not text.startswith("("):  # "(in millions)" belongs to the table under it.
        yield _Key(text, None, side)
    for match in _NUMBER.finditer(text):
        before, after = text[: match.start()], text[match.end() :]
        offset = (int(match[0]) if match[0].isdecimal() else _roman(match[0])) - number
        # "Invoice 7" on page 7 is content. A page number stands alone, or beside a title in small print.
        marginal = part.box[3] < _MARGIN or side == "footer"
        titled = marginal and part.style.size <= 1.05 * body_size and len(text.split()) > 2 and offset < 500
        placed = not before or not after or re.search(r"(?:page|seite|[|–—·•-]) ?$", before)
        if (titled and placed) or _ONLY_A_PAGE_NUMBER.fullmatch(f"{before}#{after}"):
            yield _Key(f"{before}#{after}", offset, side)


def _roman(text: str) -> int:
    values = [{"i": 1, "v": 5, "x": 10, "l": 50}[letter] for letter in text]
    return sum(-a if a < b else a for a, b in zip(values, [*values[1:], 0], strict=True))


def _repeated(key: _Key, seen: list[_Sighting], page_count: int) -> list[_Sighting]:
    """The sightings that count as furniture."""
    if len(seen) < 2:
        return []
    if key.offset is not None:
        at_edge = all(not _EDGE < one.part.box[1] < 1 - _EDGE for one in seen)
        return seen if at_edge or len(seen) > 7 or _ONLY_A_PAGE_NUMBER.fullmatch(key.text) else []
    if key.side == "watermark":
        return seen if len({one.page for one in seen}) >= max(2, page_count / 3) else []
    level = sorted(one.part.box[1] for one in seen)[len(seen) // 2]
    seen = [one for one in seen if abs(one.part.box[1] - level) < 0.03]
    pages = {one.page for one in seen}
    marginal = not _MARGIN < level < 1 - _MARGIN
    needed = max(2, min(3 if marginal else 6, page_count * (0.5 if marginal else 0.8)))
    in_runs = [
        one for one in seen if not pages.isdisjoint((one.page - 2, one.page - 1, one.page + 1, one.page + 2))
    ]
    return in_runs if len({one.page for one in in_runs}) >= needed else []


def _is_outermost(
    one: _Sighting, key: _Key, layouts: Sequence[PageLayout], found: set[tuple[int, int]]
) -> bool:
    """The page has other text, and none of that lies between this part and the page's edge."""
    others = [
        part.box
        for index, part in enumerate(layouts[one.page].parts)
        if (one.page, index) not in found and not part.aside
    ]
    _, top, _, bottom = one.part.box
    if key.side == "header":
        return bool(others) and all(box[3] > top for box in others)
    return bool(others) and (key.side != "footer" or all(box[1] < bottom for box in others))
