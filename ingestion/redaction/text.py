"""Removes personal data from blocks, and says where it stood on their pages."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import regex

from foundation.privacy.findings import NAME, WORD, Finding, merged
from foundation.privacy.known import KnownData
from foundation.privacy.scripts import unreadable_prose
from foundation.privacy.vocabulary import is_common
from ingestion.text.blocks import Block, Box, Properties, Raw, Reading
from ingestion.text.pipe_tables import parse_rows

MARK = "█████"  # No words, so that a search finds nothing by it; one length, so that it tells nothing.
# Of a document's characters. Up to this, sentences in which names cannot be told are removed whole.
MOST_REMOVED_WHOLE = 0.1
NAMES_REMAIN = (
    "Viewers cannot see this document. It is written in a script without capitals, in which names cannot be "
    "told from other words and so cannot be redacted."
)
_INSIDE_LINE_OR_CELL = re.compile(r"[^\s|](?:[^\n|]*[^\s|])?")
_WORD_OF_A_FILE_NAME = regex.compile(r"\p{Lu}?\p{Ll}[\p{Ll}\p{M}]*|[\p{Lu}\p{M}]+(?!\p{Ll})|\d{6,}")
_EXTENSION = re.compile(r"\.[A-Za-z\d]{1,4}(?![A-Za-z\d.])(?=$|[/ ])")
_FILE_NAME = re.compile(
    r"(?<![\w/-])[\w/-]++\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|csv|eml|msg|zip|jpe?g|png|tiff?)\b",
    re.I,
)

Span = tuple[int, int]


@dataclass(frozen=True)
class Redaction:
    """What was done to a reading."""

    blackouts: dict[int, list[Box]]  # By page.
    names: dict[str, bool]  # As `KnownData` has them.
    names_remain: bool


def redact_reading(reading: Reading) -> tuple[Reading, Redaction]:
    known = KnownData(_names_in_file_names(reading.blocks))
    texts = [block.text for block in reading.blocks]
    unreadable = sum(found.end - found.start for text in texts for found in unreadable_prose(text))
    names_remain = unreadable > MOST_REMOVED_WHOLE * sum(map(len, texts))
    known.locate([reading.properties.title, reading.properties.author])
    blocks, blackouts = redact(reading.blocks, known, whole_sentences=not names_remain)
    properties = Properties(title=redact_text(reading.properties.title, known), date=reading.properties.date)
    redacted = replace(
        reading,
        blocks=_with_redacted_places(blocks, known),
        properties=properties,
        notes=[redact_text(note, known) for note in reading.notes],
        warnings=[NAMES_REMAIN] * names_remain + [redact_text(text, known) for text in reading.warnings],
    )
    return redacted, Redaction(blackouts, known.names, names_remain)


def redact(
    blocks: list[Block], known: KnownData, whole_sentences: bool = True
) -> tuple[list[Block], dict[int, list[Box]]]:
    """The blocks without personal data, and each page's boxes to black out. What is found once goes everywhere."""
    redacted: list[Block] = []
    blackouts: dict[int, list[Box]] = {}
    for block, findings in zip(blocks, known.locate([block.text for block in blocks]), strict=True):
        findings = merged([*findings, *(unreadable_prose(block.text) if whole_sentences else ())])
        if spans := _spans(block.text, findings):
            for word in block.words[_touched(block.words, spans)]:
                blackouts.setdefault(int(word["page"]), []).append(tuple(word["box"].tolist()))
            text = _marked(block.text, spans)
            block = replace(block, text=text, words=_moved(block.words, spans), raw=_raw_left(block, text))
        redacted.append(block)
    return redacted, blackouts


def redact_text(text: str, known: KnownData, more: tuple[Finding, ...] = ()) -> str:
    return _marked(text, _spans(text, merged([*known.locate([text])[0], *unreadable_prose(text), *more])))


def redact_file_name(name: str, known: KnownData, is_in_text: Callable[[str], bool]) -> str:
    """No tagger reads "jlind_2024". So a word stays only if the redacted text has it, or it is an ordinary one."""
    extensions = {extension.start() + 1 for extension in _EXTENSION.finditer(name)}
    doubtful = tuple(
        Finding(word.start(), word.end(), NAME)
        for word in _WORD_OF_A_FILE_NAME.finditer(name)
        if len(word[0]) > 1 and word.start() not in extensions
        if word[0].casefold() in known.names or not (_is_ordinary(word[0]) or is_in_text(word[0]))
    )
    return redact_text(name, known, doubtful)


def _is_ordinary(word: str) -> bool:
    return word.isalpha() and is_common(word)


def _names_in_file_names(blocks: list[Block]) -> dict[str, bool]:
    """The odd words in the names of attachments, members and sheets that stand nowhere else in the text."""
    text = "\n".join(block.text for block in blocks)
    places = {name for block in blocks for name in (block.place.member, block.place.sheet) if name}
    names = _FILE_NAME.findall(text)
    odd = {word.casefold() for name in [*places, *names] for word in WORD.findall(_EXTENSION.sub("", name))}
    odd = {word for word in odd if len(word) > 1 and not is_common(word)}
    if odd and places:
        text = regex.sub(r"\L<places>", " ", text, places=places)
    elsewhere = (word[0].casefold() for word in WORD.finditer(_FILE_NAME.sub(" ", text))) if odd else ()
    return dict.fromkeys(odd.difference(elsewhere), False)


def _with_redacted_places(blocks: list[Block], known: KnownData) -> list[Block]:
    clean = cache(lambda name: name and redact_text(name, known))
    places = (replace(b.place, member=clean(b.place.member), sheet=clean(b.place.sheet)) for b in blocks)
    return [replace(block, place=place) for block, place in zip(blocks, places, strict=True)]


def _raw_left(block: Block, redacted: str) -> dict[tuple[int, int], Raw]:
    """A sheet's own value for a cell would bring back what was taken from its text."""
    rows = parse_rows(redacted) if block.raw else []
    return {
        (row, column): raw
        for (row, column), raw in block.raw.items()
        if MARK not in rows[row].cells[column].text
    }


def _spans(text: str, findings: list[Finding]) -> list[Span]:
    """One for a whole name, and none across the end of a line or a cell."""
    spans: list[Span] = []
    for finding in findings:
        for part in _INSIDE_LINE_OR_CELL.finditer(text, finding.start, finding.end):
            joins = spans and text[spans[-1][1] : part.start()] in ("", " ", "-", "'", "’")
            spans.append((spans.pop()[0] if joins else part.start(), part.end()))
    return spans


def _marked(text: str, spans: list[Span]) -> str:
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return MARK.join(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def _touched(words: np.ndarray, spans: list[Span]) -> np.ndarray:
    starts, ends = np.array(spans).T
    return np.searchsorted(ends, words["start"], "right") < np.searchsorted(starts, words["end"], "left")


def _moved(words: np.ndarray, spans: list[Span]) -> np.ndarray:
    """The words at their new offsets. The first word of a span stands for its mark, and the others go."""
    starts, ends = np.array(spans).T
    shifts = np.concatenate([[0], np.cumsum(len(MARK) - (ends - starts))])
    marks = np.append(starts + shifts[:-1], np.iinfo(np.int64).max)
    done = np.searchsorted(ends, words["start"], "right")  # Spans that end before the word starts.
    begun = np.searchsorted(starts, words["end"], "left")  # Spans that start before the word ends.
    new_starts = np.minimum(words["start"] + shifts[done], marks[done])
    new_ends = np.maximum(words["end"] + shifts[begun], np.append(0, marks[:-1] + len(MARK))[begun])
    new_starts[1:] = np.maximum(new_starts[1:], new_ends[:-1])
    moved = words.copy()
    moved["start"], moved["end"] = new_starts, new_ends
    return moved[new_starts < new_ends]
