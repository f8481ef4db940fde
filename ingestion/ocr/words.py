"""What both engines and the corrections need to know about words and their boxes."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ingestion.ocr.scan import Line, Paragraph
from ingestion.text.blocks import Box, Word

SURE = 80  # From this confidence up, a word is nearly always right.

# Thai, Lao, Myanmar, Khmer, kana, Han and their punctuation. Korean has spaces.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff9f"
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
# A word, or where there are no spaces one ideograph or kana, so that a quote's highlight can end anywhere.
TOKEN = re.compile("[\u3001-\u30ff\u3400-\u9fff]|[^\\s\u3001-\u30ff\u3400-\u9fff]+")


def words_in(paragraphs: Iterable[Paragraph]) -> Iterator[Word]:
    return (word for lines in paragraphs for line in lines for word in line)


def text_of(line: Line) -> str:
    return "".join(word.text + word.after for word in line).rstrip()


def bounds(words: Iterable[Word]) -> Box:
    lefts, tops, rights, bottoms = zip(*(word.box for word in words), strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def is_unspaced(character: str) -> bool:
    return bool(_UNSPACED_CHARACTER.match(character))


def closed_up(lines: Paragraph) -> Paragraph:
    """In a script without spaces, none is put between words, or at the end of a line."""
    words = list(words_in([lines]))
    if sum(is_unspaced(word.text[0]) for word in words) * 3 < len(words):
        return lines
    joins = (is_unspaced(word.text[-1]) or is_unspaced(then.text[0]) for word, then in pairwise(words))
    return [[word._replace(after="") if next(joins, False) else word for word in line] for line in lines]
