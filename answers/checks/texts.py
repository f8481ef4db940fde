"""The sentences of a text or a file that someone wants checked."""

import functools
import re
from pathlib import Path

from answers.sentences import sentences_of
from foundation.api import storable
from foundation.errors import InvalidRequest
from ingestion.pipeline.reading import Request, read
from ingestion.sandbox.pool import Children
from ingestion.text.blocks import as_markdown
from retrieval.text.lines import MARKER

LONGEST_TEXT = 100_000  # Characters.
MOST_SENTENCES = 500
_WRAPPED = re.compile(r"(?<=[^\s.!?:|])[ \t]*\n[ \t]*(?=[a-z])")  # As mail programs break lines.
_NO_STATEMENT = re.compile(r"\s*(?:#+ |```|[|\-: ]*$)")
_DECORATION = re.compile(r"\*\*|\s*\[\d{1,3}\]|^\s*>+")


def sentences_in(text: str) -> list[str]:
    if len(text) > LONGEST_TEXT:
        raise InvalidRequest(f"This text has over {LONGEST_TEXT:,} characters. Check it in parts.")
    lines = (
        _DECORATION.sub("", line)
        for line in _WRAPPED.sub(" ", storable(text).replace("\r\n", "\n")).split("\n")
    )
    bodies = (
        line[marker.end() :] if (marker := MARKER.match(line)) else line
        for line in lines
        if not _NO_STATEMENT.match(line)
    )
    sentences = [sentence for body in bodies for sentence in sentences_of(body.strip())]
    sentences = [sentence for sentence in sentences if any(map(str.isalnum, sentence))]
    if not sentences:
        raise InvalidRequest("There is no sentence to check. Give some text, or a file that has some.")
    if len(sentences) > MOST_SENTENCES:
        raise InvalidRequest(f"This text has over {MOST_SENTENCES} sentences. Check it in parts.")
    return sentences


def text_of(file: Path, name: str) -> str:
    """The file is read as an upload is, and is not kept."""
    return as_markdown(read(Request(file, name), _children()).blocks)


@functools.cache
def _children() -> Children:
    return Children(1)
