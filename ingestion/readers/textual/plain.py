"""Plain text: paragraphs, lists and marked headings."""

import re
import unicodedata
from itertools import pairwise
from pathlib import Path

from ingestion.readers.common.decoding import decode
from ingestion.readers.common.outline import Outline
from ingestion.text.blocks import Kind, Reading, text_block

_ITEM = re.compile(r"\s*([-*+•◦▪–]|\(?(\d{1,3}|[a-z])[.)]|\d{1,3}(\.\d{1,3})+\.?)\s")
# A key and its value, a line of a log or of markup, or aligned columns.
_RECORD = re.compile(r"\s*([^\s:=]+( [^\s:=]+){0,3} ?(:\s|=|：)|[\[<{|]|.{0,24}\d:\d\d|.*\w(\t|   ))")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_HASHED_HEADING = re.compile(r"(#{1,6}) (.{0,100}[^.])")
_SENTENCE_END = re.compile(r"[.!?:。！？؟।][\"'”’)]*$")
_NARROWEST_WRAP, _WIDEST_WRAP = 30, 200


def read(path: Path) -> Reading:
    return Reading(text_outline(decode(path.read_bytes())).blocks())


def read_code(path: Path) -> Reading:
    """Source code and configuration keep their lines and their indentation."""
    return Reading([text_block(Kind.CODE, "\n".join(decode(path.read_bytes()).splitlines()))])


def text_outline(text: str) -> Outline:
    outline = Outline()
    for paragraph in re.split(r"\n{2,}", "\n".join(line.rstrip() for line in text.splitlines())):
        lines = paragraph.strip("\n").split("\n")
        if len(lines) > 1 and _UNDERLINE.fullmatch(lines[1]) and abs(len(lines[0]) - len(lines[1])) < 10:
            outline.add(lines[0], Kind.HEADING, 1 if lines[1][0] == "=" else 2)
            lines = lines[2:]
        elif len(lines) == 1 and (heading := _HASHED_HEADING.fullmatch(lines[0])):
            outline.add(heading[2], Kind.HEADING, len(heading[1]))
            continue
        joined = "".join(line + gap for line, gap in zip(lines, [*line_gaps(lines), ""], strict=False))
        is_list = len(lines) > 1 and all(map(_ITEM.match, joined.split("\n")))
        outline.add(joined, Kind.LIST if is_list else Kind.PARAGRAPH)
    return outline


def line_gaps(lines: list[str]) -> list[str]:
    """What belongs between each line and the next: a line break, unless a margin alone put it there."""
    if len(lines) < 2 or not _is_prose(lines):
        return ["\n"] * (len(lines) - 1)
    margin = max(map(_width, lines))
    return [_gap(line, following.lstrip(), margin) for line, following in pairwise(lines)]


def _is_prose(lines: list[str]) -> bool:
    if sum(1 for line in lines if _RECORD.match(line[:200])) * 2 > len(lines):
        return False
    ends = [bool(_SENTENCE_END.search(line[-5:])) for line in lines]
    return any(ends) and not all(ends[:-1])


def _gap(line: str, following: str, margin: int) -> str:
    if not line or not following or _ITEM.match(following):
        return "\n"
    was_full = _width(line) + len(following.split(" ", 1)[0][:30]) >= 0.8 * margin
    is_wrapped = _NARROWEST_WRAP <= margin <= _WIDEST_WRAP and was_full
    runs_on = following[0].islower() and not _SENTENCE_END.search(line[-5:])
    if not (is_wrapped or runs_on):
        return "\n"
    return "" if _is_unspaced(line[-1]) and _is_unspaced(following[0]) else " "


def _width(line: str) -> int:
    return len(line) * (2 if line and _is_unspaced(line[-1]) else 1)


def _is_unspaced(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF" and not "가" <= character <= "힣"
