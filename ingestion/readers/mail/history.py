"""Finds the earlier messages that a mail quotes, and marks each sentence of them with their date."""

import re
from itertools import groupby

from ingestion.readers.common.outline import Entry, Outline
from ingestion.readers.textual.plain import text_outline
from ingestion.text.blocks import Kind
from ingestion.text.caveats import EARLIER, marked

_QUOTE_MARKS = re.compile(r"(?: {0,3}>)* ?")
# A date is kept as it is written, in any language.
_DATE = re.compile(
    r"\b\d{1,4}[./-]\d{1,2}[./-]\d{2,4}\b|\d{4}\s?[年년]\s?\d{1,2}\s?[月월]\s?\d{1,2}\s?[日일]"
    r"|\b\d{1,2}\.? (?:de )?[^\W\d]{3,12}\.?,? (?:de )?\d{4}|\b[^\W\d]{3,12}\.? \d{1,2}(?:st|nd|rd|th)?,? \d{4}"
)
# Outlook quotes nothing. It sets the old message under its header lines, in the language of its menus.
_FROM = re.compile(
    r"\W*(from|von|de|van|da|od|från|fra|lähettäjä|от|差出人|发件人|寄件者|보낸 사람) ?[:：]", re.I
)
_SUBJECT = re.compile(
    r"\W*(subject|betreff|objet|asunto|oggetto|onderwerp|assunto|temat|předmět|ämne|emne|aihe|тема|件名|主题|主旨|제목)"
    r" ?[:：]",
    re.I,
)
_HEADER_LINES = 8
_LONGEST_INTRODUCTION = 300


def quoted_outline(text: str) -> Outline:
    """Of a mail in plain text, where ">" starts each quoted line."""
    outline, lines = (
        Outline(),
        ((found[0], line) for line in text.splitlines() if (found := _QUOTE_MARKS.match(line))),
    )
    for depth, stretch in groupby(lines, lambda item: item[0].count(">")):
        own = [(marks, line) for marks, line in stretch]
        is_quote = depth and not all(re.match(r">=?\s?\d", line) for _, line in own)  # Else: more than.
        unmarked = (line.removeprefix(marks) if is_quote else line for marks, line in own)
        outline.quote(text_outline("\n".join(unmarked)), depth if is_quote else 0)
    return outline


def mark_history(body: Outline) -> None:
    lines = [
        (entry, row, line) for entry in body.entries for row in entry.rows for line in row[0].split("\n")
    ]
    dates: dict[int, str] = {}  # Of the earlier message that is being read, by its depth.
    written: dict[int, tuple[list[str], list[str]]] = {}
    for index, (entry, row, line) in enumerate(lines):
        ahead = [text for _, _, text in lines[index : index + _HEADER_LINES]]
        if _FROM.match(line) and any(map(_SUBJECT.match, ahead)):
            dates[entry.quoted] = _date_in(" ".join(ahead))
        elif line.rstrip().endswith((":", "：")) and len(line) < _LONGEST_INTRODUCTION:
            before = lines[index - 1][2] if index and lines[index - 1][1] is row else ""  # It may be wrapped.
            if index + 1 < len(lines) and (depth := lines[index + 1][0].quoted):
                # Apple Mail sets its "On Monday, Ann wrote:" inside the quote.
                is_first = not index or lines[index - 1][0].quoted < entry.quoted
                if depth > entry.quoted or is_first:
                    dates[depth] = _date_in(line) or _date_in(f"{before} {line}") or dates.get(depth, "")
        if (entry.quoted or 0 in dates) and _takes_a_mark(entry, row):
            line = marked(line, ", ".join(filter(None, (EARLIER, dates.get(entry.quoted)))))
        written.setdefault(id(row), (row, []))[1].append(line)
    for row, own in written.values():
        row[0] = "\n".join(own)


def _takes_a_mark(entry: Entry, row: list[str]) -> bool:
    """Each row of a table has one, in its first cell."""
    return entry.kind is not Kind.TABLE or not any(row is each for each in entry.rows[: entry.header_rows])


def _date_in(text: str) -> str:
    found = _DATE.search(text)
    return found[0] if found else ""
