"""Puts loose lines of text into paragraphs, and those into reading order."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from ingestion.ocr.scan import Line, Paragraph
from ingestion.ocr.words import bounds


@dataclass(slots=True)
class _Piece:
    """Measured in page heights, both ways."""

    words: Line
    left: float
    top: float
    right: float
    bottom: float
    height: float  # Of the letters: less than the box's, where the line slopes.

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def in_paragraphs(lines: list[Line], aspect: float) -> list[Paragraph]:
    """`aspect` is the page's width over its height."""
    pieces = [_piece(line, aspect) for line in lines]
    upright = [
        piece
        for piece in pieces
        if len(piece.words) > 2 and piece.bottom - piece.top > 2 * (piece.right - piece.left)
    ]
    if len(upright) * 2 > len(pieces):  # Vertical writing runs from right to left.
        return [[piece.words for piece in sorted(pieces, key=lambda piece: -piece.right)]]
    return [paragraph for column in _columns(pieces) for paragraph in _paragraphs(_rows(column, aspect))]


def _piece(words: Line, aspect: float) -> _Piece:
    left, top, right, bottom = bounds(words)
    return _Piece(
        words, left * aspect, top, right * aspect, bottom, median(w.box[3] - w.box[1] for w in words)
    )


def _columns(pieces: list[_Piece]) -> list[list[_Piece]]:
    """Cut at a gutter if there is one; else into bands, keeping together those that share a gutter."""
    if len(sides := _side_by_side(pieces)) > 1:
        return [column for side in sides for column in _columns(side)]
    runs: list[list[_Piece]] = []
    for band in _bands(pieces):
        if runs and _has_gutter(runs[-1]) and _has_gutter(runs[-1] + band):
            runs[-1] += band
        else:
            runs.append(band)
    columns: list[list[_Piece]] = [[]]
    for run in runs:
        if len(_side_by_side(run)) > 1:
            columns += [*_columns(run), []]
        else:
            columns[-1] += run
    return [column for column in columns if column]


def _strips(pieces: list[_Piece]) -> list[list[_Piece]]:
    """The groups between which white runs from top to bottom."""
    strips: list[list[_Piece]] = []
    edge = -1.0
    for piece in sorted(pieces, key=lambda piece: piece.left):
        if piece.left > edge + piece.height / 4:
            strips.append([])
        strips[-1].append(piece)
        edge = max(edge, piece.right)
    return strips


def _has_gutter(pieces: list[_Piece]) -> bool:
    return len(_strips(pieces)) > 1


def _side_by_side(pieces: list[_Piece]) -> list[list[_Piece]]:
    """Columns of running text. The short cells of a table, and a list's numbers, stay in their rows."""
    sides: list[list[_Piece]] = [[]]
    for strip in _strips(pieces):
        if _is_prose(strip) and any(map(_is_prose, _strips(sides[-1]))):
            sides.append([])
        sides[-1] += strip
    return sides


def _is_prose(strip: list[_Piece]) -> bool:
    return len(strip) > 1 and median(len(piece.words) for piece in strip) >= 3


def _bands(pieces: list[_Piece]) -> list[list[_Piece]]:
    """Pieces on one level."""
    bands: list[list[_Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.middle):
        if not bands or piece.middle - bands[-1][0].middle > min(piece.height, bands[-1][0].height) / 2:
            bands.append([])
        bands[-1].append(piece)
    return bands


def _rows(column: list[_Piece], aspect: float) -> list[_Piece]:
    bands = (sorted(band, key=lambda piece: piece.left) for band in _bands(column))
    return [_piece([word for piece in band for word in piece.words], aspect) for band in bands]


def _paragraphs(rows: list[_Piece]) -> list[Paragraph]:
    steps = [below.middle - above.middle for above, below in pairwise(rows)]
    paragraphs = [[rows[0].words]]
    usual = median(steps or [0])
    for above, row, step in zip(rows, rows[1:], steps, strict=False):
        small, large = sorted((above.height, row.height))
        apart = step > min(1.4 * usual, 2.2 * small) or large > 1.6 * small
        indented = row.left > above.left + small / 2 and row.right > above.right + small
        if apart or indented:
            paragraphs.append([])
        paragraphs[-1].append(row.words)
    return paragraphs
