"""Reads a model's Markdown as it arrives: sentences, lists and tables, each with the passages that it names."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from answers.claims import Claim, Grid, Layout
from answers.sentences import YES_OR_NO, sentences_of
from retrieval.passages import Passage
from retrieval.text.lines import MARKER

_NUMBERS = r"[\[【]\^?(?i:passages? )?\d{1,3}(?:\s*[,;–-]\s*\d{1,3})*[\]】]"
_CITATION = re.compile(rf"\s*{_NUMBERS}")
_CITED_AFTER_THE_STOP = re.compile(rf"([.!?。！？:]+[\"”’)]*)((?:\s*{_NUMBERS})+)\.?")
_CITED_REPLY = re.compile(rf"^\**(Yes|No)\**(?:\s*{_NUMBERS})*\.\**")
_UNFINISHED = re.compile(r"[\[【][^\]】]*\Z")
_COMMAND = re.compile(r"[-*\s`]*(?P<verb>SEARCH|READ|SUMMARIZE|QUERY|MISSING)\**:\**\s*(?P<rest>.*)")
_NOT_FOUND = re.compile(r"\W*(?:NOT FOUND\b|(?i:not found)\W*\Z)")
# Our prompt's word for what the model was given. A remark on what that lacks is no claim about the documents.
_WHAT_IT_LACKS = re.compile(r"(?i)(?:\w+,? ){1,3}passages? (?:\w+ )?(?:do(?:es)? ?n[o'’]t|(?:has|have) no)\b")
_HEADING = re.compile(r"#+ +(.*)|\*\*([^*]+)\*\*:?")
_BOLD = re.compile(r"\*\*(.+?)\*\*")
_EMPHASIS = re.compile(r"\*\*|`|(?<![\w*])\*(?=\w)|(?<=\w)\*(?![\w*])")


class Command(NamedTuple):
    verb: str
    rest: str


class ProseReader:
    def __init__(self, passages: Mapping[int, Passage]) -> None:
        self._passages = passages
        self._lead_in = ""
        self._has_items = False  # A lead-in ends with its list.
        self._reply = ""  # A "Yes." on a line of its own, which waits for the next.
        self._rows: list[str] = []
        self._query: list[str] = []  # It may take several lines.
        self._given = 0  # Sentences of the line that is still being written.
        self._declined = False

    def read(self, pieces: Iterable[str]) -> Iterator[Claim | Grid | Command]:
        """A sentence is given once the next has begun, since its passage's number may follow its stop."""
        line = ""
        for piece in pieces:
            *finished, line = (line + piece).split("\n")
            for text in finished:
                yield from self._finished(text.strip())
            if not (self._rows or self._query or self._declined or _is_no_prose(line.strip())):
                yield from self._sentences(line.strip(), finished=False)
        yield from self._finished(line.strip())
        yield from self._finished("")
        if self._query:
            yield Command("QUERY", re.sub(r"```\w*|`", "", "\n".join(self._query)).strip())

    def _finished(self, line: str) -> Iterator[Claim | Grid | Command]:
        command = _COMMAND.match(line)
        if self._rows and not line.startswith("|"):
            yield self._grid()
        if self._query or (command and command["verb"] == "QUERY"):
            self._query.append(command["rest"] if command else line)
        elif command:
            yield Command(command["verb"], command["rest"].strip(" `"))
        elif self._declined or _NOT_FOUND.match(line):
            self._declined = True  # What follows only explains that.
        elif line.startswith("|"):
            self._rows.append(line)
        elif (heading := _HEADING.fullmatch(line)) and not _plain(line).endswith("."):
            self._lead_in = _plain(heading[1] or heading[2]).rstrip(":") + ":"
            self._has_items = False
        elif line and not line.startswith(("```", "---")):
            yield from self._sentences(line, finished=True)
        self._given = 0

    def _sentences(self, line: str, finished: bool) -> Iterator[Claim | Command]:
        marker = MARKER.match(line)
        body = _CITED_AFTER_THE_STOP.sub(r"\2\1", line[marker.end() if marker else 0 :])
        sentences = sentences_of(self._reply + _CITED_REPLY.sub(r"\1.", body))
        # A passage's number that is still being written is no sentence yet.
        sentences = [each for each in sentences if re.search(r"\w", _UNFINISHED.sub("", _plain(each)))]
        if finished:
            is_bare = len(sentences) == 1 and YES_OR_NO.fullmatch(_plain(sentences[0]))
            self._reply = f"{_plain(sentences.pop()).rstrip('.')}. " if is_bare else ""
        for index, sentence in enumerate(sentences if finished else sentences[:-1]):
            if index < self._given:
                continue
            self._given += 1
            if _WHAT_IT_LACKS.match(sentence):
                yield Command("MISSING", _plain(sentence))
            elif index == len(sentences) - 1 and _plain(sentence).endswith(":"):
                self._lead_in, self._has_items = _plain(sentence), False
            elif marker and not index:
                bullet = f"{marker['number']}. " if marker["number"] else "- "
                self._has_items = True
                yield self._claim(bullet + sentence, Layout.ITEM, self._lead_in)
            else:
                if self._has_items and not marker:
                    self._lead_in = ""
                yield self._claim(
                    sentence, Layout.RUN_ON if index else Layout.PARAGRAPH, self._lead_in * (not index)
                )
                self._lead_in = self._lead_in if marker else ""

    def _claim(self, text: str, layout: Layout = Layout.RUN_ON, lead_in: str = "") -> Claim:
        bold = _BOLD.search(text)
        return Claim(
            _plain(text), self._cited(text), layout, _plain(bold[1]) if bold else "", lead_in=lead_in
        )

    def _grid(self) -> Grid:
        rows = [row for row in self._rows if set(row) - set("|-: ")]
        self._rows, self._lead_in = [], ""
        cells = [
            [
                _plain(cell)
                for cell in _CITATION.sub("", row).strip().removeprefix("|").removesuffix("|").split("|")
            ]
            for row in rows
        ]
        return Grid(cells, [self._cited(row) for row in rows])

    def _cited(self, text: str) -> tuple[Passage, ...]:
        numbers = (int(number) for mark in _CITATION.findall(text) for number in re.findall(r"\d+", mark))
        return tuple(self._passages[number] for number in dict.fromkeys(numbers) if number in self._passages)


def _is_no_prose(line: str) -> bool:
    return line.startswith(("|", "#")) or bool(_COMMAND.match(line) or _NOT_FOUND.match(line))


def _plain(text: str) -> str:
    return " ".join(_EMPHASIS.sub("", _CITATION.sub("", text)).split())
