"""Tables drawn as a grid, whose lines say where the cells are."""

from bisect import bisect
from itertools import groupby, pairwise

from ingestion.readers.pdf.content.phrases import Phrase, bounds, rows_of
from ingestion.readers.pdf.content.rules import Rule, Rules, between
from ingestion.readers.pdf.content.sheet import Sheet
from ingestion.readers.pdf.tables.table import (
    Cell,
    Cells,
    PageTable,
    has_values,
    is_bold,
    is_chart,
    join_wrapped,
)
from ingestion.text.blocks import Box

_TOUCH = 3.0  # Points by which lines may miss each other and still meet.
_MOST_CELLS = 20_000  # A finer grid is graph paper or a drawing.


def take_ruled_tables(sheet: Sheet) -> list[PageTable]:
    """Find the grids, and move their text out of the sheet."""
    tables = []
    for grid in _grids(sheet.rules):
        box = _extent(grid)
        xs, ys = _edges(grid.vertical, box[0], box[2]), _edges(grid.horizontal, box[1], box[3])
        if not _could_be_table(grid, xs, ys):
            continue
        inside = [phrase for phrase in sheet.phrases if _holds(box, phrase)]
        if len(inside) < 3:
            continue
        turned = [phrase for phrase in sheet.asides if _holds(box, phrase) and phrase.style.size < 20]
        pieces = {phrase: _cut_at_rules(phrase, grid.vertical) for phrase in inside}
        pieces |= {phrase: [phrase] for phrase in turned}
        table = _table(grid, xs, ys, [piece for cut in pieces.values() for piece in cut])
        if table and not (is_chart(table) or _reaches_outside(table, box, sheet.phrases)):
            used = set(table.phrases)
            sheet.phrases = [
                p for phrase in sheet.phrases for p in pieces.get(phrase, [phrase]) if p not in used
            ]
            sheet.asides = [phrase for phrase in sheet.asides if phrase not in used]
            tables.append(table)
    return tables


def _grids(rules: Rules) -> list[Rules]:
    """Sets of lines that touch, smallest first, so that a table inside a frame is found before it."""
    groups: dict[Rule, tuple[list[Rule], list[Rule]]] = {}
    for upright in rules.vertical:
        group: tuple[list[Rule], list[Rule]] = ([], [upright])
        for rule in between(rules.horizontal, upright.start - _TOUCH, upright.end + _TOUCH):
            if not rule.start - _TOUCH <= upright.at <= rule.end + _TOUCH:
                continue
            other = groups.setdefault(rule, ([rule], []))
            if other is not group:
                small, group = sorted((group, other), key=lambda lines: len(lines[0]))
                group[0].extend(small[0])
                group[1].extend(small[1])
                groups.update(dict.fromkeys(small[0], group))
    distinct = {id(group): group for group in groups.values()}.values()
    grids = [Rules(sorted(across), sorted(down)) for across, down in distinct if len(across) > 1]
    return sorted(grids, key=lambda grid: grid.horizontal[-1].at - grid.horizontal[0].at)


def _extent(grid: Rules) -> Box:
    xs = [x for rule in grid.horizontal for x in rule[1:]]
    ys = [y for rule in grid.vertical for y in rule[1:]]
    return min(xs), min(ys), max(xs), max(ys)


def _holds(box: Box, phrase: Phrase) -> bool:
    return box[1] < phrase.middle < box[3] and box[0] < phrase.centre < box[2]


def _cut_at_rules(phrase: Phrase, vertical: list[Rule]) -> list[Phrase]:
    cuts = [
        rule.at for rule in between(vertical, phrase.x0, phrase.x1) if rule.start < phrase.middle < rule.end
    ]
    if not cuts:
        return [phrase]
    sides = groupby(phrase.tokens, key=lambda token: bisect(cuts, (token.x0 + token.x1) / 2))
    return [phrase.with_tokens(list(tokens)) for _, tokens in sides]


def _edges(rules: list[Rule], low: float, high: float) -> list[float]:
    edges = [low]
    for at in [*(rule.at for rule in rules), high]:
        if at - edges[-1] > 4.5:
            edges.append(at)
    return edges


def _drawn(rules: list[Rule], edges: list[float], across: list[float]) -> list[list[bool]]:
    """For each edge, whether a line runs along it beside each cell."""
    middles = [(low + high) / 2 for low, high in pairwise(across)]
    near = [between(rules, edge - 0.1, edge + 4.5) for edge in edges]
    return [[any(rule.start <= middle <= rule.end for rule in found) for middle in middles] for found in near]


def _empty_cells(grid: Rules, xs: list[float], ys: list[float]) -> list[Cells]:
    walls, floors = _drawn(grid.vertical, xs, ys), _drawn(grid.horizontal, ys, xs)
    rows: list[Cells] = []
    for r in range(len(ys) - 1):
        starts = [c for c in range(len(xs) - 1) if c == 0 or walls[c][r]]
        row: Cells = []
        for start, end in pairwise([*starts, len(xs) - 1]):
            above = rows[-1][start] if rows and not any(floors[r][start:end]) else None
            if above is None or [c for c, cell in enumerate(rows[-1]) if cell is above] != [
                *range(start, end)
            ]:
                above = []
            row += [above] * (end - start)
        rows.append(row)
    return rows


def _could_be_table(grid: Rules, xs: list[float], ys: list[float]) -> bool:
    if len(xs) < 3 or len(ys) < 3 or len(xs) * len(ys) > _MOST_CELLS:
        return False
    inner_walls = between(grid.vertical, xs[1] - 1, xs[-1] - 1)
    return sum(wall.end - wall.start for wall in inner_walls) > 0.3 * (ys[-1] - ys[0])


def _table(grid: Rules, xs: list[float], ys: list[float], phrases: list[Phrase]) -> PageTable | None:
    rows = _empty_cells(grid, xs, ys)
    for line in rows_of(phrases):
        for phrase in line:
            row = rows[bisect(ys, phrase.middle, 1, len(ys) - 1) - 1]
            row[bisect(xs, phrase.centre, 1, len(xs) - 1) - 1].append(phrase)
    if _is_drawing(rows):
        return None
    rows = _without_captions(_without_filler(rows))
    if len(rows) < 2 or len(rows[0]) < 2:
        return None
    cells = _distinct([cell for row in rows for cell in row])
    if sum(map(_holds_columns, cells)) > max(1, 0.1 * len(cells)) or sum(map(_gaps_in, cells)) > len(cells):
        return None  # Not all its columns are ruled, so it is left to be found by alignment.
    rows = _with_unruled_rows(rows)
    if max(len(cell) for row in rows for cell in row) > 30 and len(cells) < 7:
        return None  # The frames of a page's columns.
    return _with_header(rows)


def _distinct(cells: Cells) -> Cells:
    return list({id(cell): cell for cell in cells if cell}.values())


def _is_drawing(rows: list[Cells]) -> bool:
    """The bars and gridlines of a chart make a grid too, but an irregular and mostly empty one."""
    cells = {id(cell): cell for row in rows for cell in row}.values()
    filled = sum(map(bool, cells))
    full_rows = [row for row in rows if len(_distinct(row)) > 1]
    if filled < 3 or not full_rows:
        return True
    headed = len(_distinct(full_rows[0])) >= 0.6 * len({id(cell) for cell in full_rows[0]})
    return filled < (0.15 if headed else 0.4) * len(cells)


def _without_filler(rows: list[Cells]) -> list[Cells]:
    """Drop each row and column that holds nothing but what its neighbour holds."""
    for _ in range(2):
        kept: list[Cells] = []
        for row in rows:
            if kept and all(not cell or cell is other for cell, other in zip(row, kept[-1], strict=True)):
                continue
            if kept and all(not other or cell is other for cell, other in zip(row, kept[-1], strict=True)):
                kept.pop()
            if any(row):
                kept.append(row)
        rows = [list(column) for column in zip(*kept, strict=True)]
    return rows


def _without_captions(rows: list[Cells]) -> list[Cells]:
    """A title or note inside the frame is left to be read as a paragraph."""
    inner = [index for index, row in enumerate(rows) if not (row[0] and row[0] is row[-1])]
    return _without_filler(rows[inner[0] : inner[-1] + 1]) if inner else []


def _gaps_in(cell: Cell) -> int:
    return sum(
        right.numeric and right.x0 > left.x1 and right.y0 < left.middle for left, right in pairwise(cell)
    )


def _holds_columns(cell: Cell) -> bool:
    return len(cell) > 1 and _gaps_in(cell) >= len(cell) / 3


def _with_unruled_rows(rows: list[Cells]) -> list[Cells]:
    """Many grids have no lines between their rows of numbers."""
    result: list[Cells] = []
    for _, group in groupby(
        enumerate(rows), key=lambda item: id(item[1][0]) if len(item[1][0]) > 2 else item[0]
    ):
        band = [row for _, row in group]
        if not any(map(_stacks_rows, band)):
            result += [part for row in band for part in _sub_rows(row)]
            continue
        column_of = {phrase: c for row in band for c, cell in reversed([*enumerate(row)]) for phrase in cell}
        lines = [
            [[phrase for phrase in line if column_of[phrase] == c] for c in range(len(band[0]))]
            for line in rows_of(column_of)
        ]
        result += join_wrapped(lines, Rules())
    return result


def _sub_rows(row: Cells) -> list[Cells]:
    """Several labels, each with its numbers, beside first cells that hold for all of them."""
    count = max(map(len, row))
    stacks = [cell for cell in _distinct(row) if len(cell) == count]
    values = sum(all(phrase.is_value for phrase in cell) for cell in stacks)
    if count < 2 or not 1 < values < len(stacks) or any(1 < len(cell) < count for cell in row):
        return [row]
    return [[[cell[line]] if len(cell) == count else cell for cell in row] for line in range(count)]


def _stacks_rows(row: Cells) -> bool:
    cells = _distinct(row)
    stacks = [cell for cell in cells if sum(phrase.is_value for phrase in cell) > max(1, len(cell) / 2)]
    if stacks and len(cells) > 1:
        return 2 * len(stacks) >= len(cells) - 1 and len(cells[0]) > 1
    # Without numbers: equally many short lines in each cell, and none that carries on a sentence.
    counts = {len(cell) for cell in cells}
    fresh = not any(phrase.text[0].islower() for phrase in cells[0])
    return len(cells) > 1 and len(counts) == 1 and min(counts) > 3 and fresh


def _with_header(rows: list[Cells]) -> PageTable:
    count = 1
    while count < min(len(rows) - 1, 4) and _heads_further(rows[count - 1], rows[count]):
        count += 1
    if has_values(rows[0]) and rows[0][0] and not (is_bold(rows[0]) and not is_bold(rows[1])):
        return PageTable(rows, 0, sure_of_header=False)
    typed = 2 * sum(map(has_values, rows[count:])) > len(rows) - count
    sure = typed or count > 1 or (is_bold(rows[0]) and not is_bold(rows[-1]))
    return PageTable(rows, count if sure or len(rows[0]) > 2 else 0, sure)


def _heads_further(upper: Cells, lower: Cells) -> bool:
    """A header goes on below a cell that spans several columns, if the next row divides it."""
    divided = any(
        a and a is b and c is not d for (a, b), (c, d) in zip(pairwise(upper), pairwise(lower), strict=True)
    )
    return divided and (not has_values(lower) or not lower[0] or lower[0] is upper[0])


def _reaches_outside(table: PageTable, box: Box, phrases: list[Phrase]) -> bool:
    """Where only the numbers are boxed, the table is found by alignment, with its labels and headings."""
    if not table.header_rows and has_values(table.rows[0]):
        above = [
            p for p in phrases if 0 < box[1] - p.middle < 1.5 * p.style.size and box[0] < p.centre < box[2]
        ]
        if len(above) >= max(2, len(table.rows[0]) - 1):
            return True
    firsts = [row[0][0] for row in table.rows if row[0] and row[0][0].is_value]
    if len(firsts) < len(table.rows) / 2:
        return False
    _, top, _, bottom = bounds(firsts)
    beside = [p for p in phrases if p.x1 < box[0] + _TOUCH and top < p.middle < bottom and p.ems < 20]
    return sum(any(abs(p.y1 - first.y1) < 1.5 for p in beside) for first in firsts) > 0.8 * len(firsts)
