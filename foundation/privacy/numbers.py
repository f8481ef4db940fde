"""Finds e-mail addresses and phone, card, bank and ID numbers, and leaves figures alone.

A number counts if it has a checksum or a shape of its own, or if a label before it or above it says what it is.
"""

from collections.abc import Iterator

import regex

from foundation.privacy.findings import IDENTIFIER, Finding
from foundation.privacy.recognizers import recognizers

SURE = 0.5  # Presidio gives less to patterns that any long number fits.
WINDOW_CHARS = 2000
LONGEST_VALUE = 260
LABEL_REACH = 60
FEWEST_DIGITS = 6

_NUMBER = r"[ -]?(?:numbers?|no|nr|num|id|#)"
_LABELS = {
    "phone": r"(?:tele|cell|smart)?phones?|tel|fax|mobile?|call|dial|whatsapp|t[eé]l[eé][fp]h?on\w*|handy|m[oó]vil"
    r"|celular|rufnummer|тел|телефон\w*",
    "card": rf"(?:credit|debit|payment) card|card(?:{_NUMBER})?|kreditkarte\w*|tarjeta|carte bancaire",
    "bank": rf"(?:bank|checking|savings|current) account|account(?:{_NUMBER})?|acct|a/c|routing|sort code|iban|bsb"
    r"|konto\w*|cuenta|compte|сч[её]т\w?",
    "id": r"passport|ssn|social (?:security|insurance)|national (?:insurance|id\w*)|identity|identification"
    rf"|(?:tax\w*|personal|employee|staff|patient|student|member|customer){_NUMBER}|id[ -](?:number|no|card)"
    r"|driv\w+'?s? licen[cs]e|nhs|medicare|aadhaar|pesel|personnummer|bsn|cpf|dni|\w*ausweis\w*|reisepass\w*"
    r"|steuer-?(?:id|nummer)\w*|pasaporte|passeport|паспорт\w*|снилс|инн",
}
_UNSPACED_LABELS = {
    "phone": "电话|電話|手机|携帯|전화|هاتف",
    "bank": "账号|帐号|口座|계좌",
    "id": "身份证|护照|旅券|جواز",
}
_LABEL = regex.compile(
    "|".join(
        rf"(?P<{kind}>\b(?:{words})(?!\w)|{_UNSPACED_LABELS.get(kind, '(?!)')})"
        for kind, words in _LABELS.items()
    ),
    regex.I,
)
# What may stand between a label and its number: "Call Ann on", but not "Mobile subscribers reached".
_LINK = regex.compile(
    r"(?:[^|]*(?:[:#是：は]|\b(?:is|was|on|at|numbers?|no|nr|ist|unter|lautet|es|est|al|au)))?\P{L}*", regex.I
)
_MEASURE = regex.compile(
    r"\b(?:balance|total|amount|sales|revenue|costs?|limit|count|volume|users|subscribers)\b", regex.I
)
_CLAUSE_END = regex.compile(r"\w{5}[.!?]\s|\n\n|\|\n|\|.*\|")
_DATE = r"\d{4}([./-])\d\d?\1\d\d?|\d\d?([./-])\d\d?\2\d{4}"
_YEARS = r"(?:19|20)\d\d(?:\W(?:19|20)?\d\d)+"
_AMOUNT = r"\+?(?:\d+\.\d+(?: [\d.]+)*|[1-9]\d{0,2}(?:\.\d{3})+)"
_FIGURE = regex.compile(rf"(?:{_DATE})(?: \d\d?)?|{_YEARS}|{_AMOUNT}")
_BEFORE_AMOUNT = regex.compile(r"(?:\p{Sc} ?|\b(?:USD|EUR|GBP|CHF) )\Z")
_AFTER_AMOUNT = regex.compile(r"(?:,\d\d?)? ?(?:[%\p{Sc}]|(?:USD|EUR|GBP|CHF)\b)")
_THOUSANDS = regex.compile(r"(?<=\d,)\d{3} ")  # The end of one figure, and the next in its row.
_INTERNATIONAL = regex.compile(r"\+ ?\(?[1-9](?:\D{0,2}\d){8}")
_NATIONAL = regex.compile(r"\(?0[1-9](?:\D{0,2}\d){7}")  # No figure starts with a zero.
_NORTH_AMERICAN = regex.compile(
    r"(?<![\w.-])(?:1[.-])?(?:\(\d{3}\) ?\d{3}[\p{Pd}. ]|[2-9]\d\d([\p{Pd}.])\d{3}\1)\d{4}(?![\p{Pd}.]?\d)"
    r"|(?<![\d,.]|\d )[2-9]\d\d \d{3} \d{4}(?![ ,.]?\d)"  # With spaces alone, unless it is in a row of figures.
)
_HAS_CANDIDATE = regex.compile(r"@|\d(?:[^\d,|\n]{0,2}\d){3}")


def find_numbers(text: str) -> Iterator[Finding]:
    start, header = 0, list[str]()
    for line in text.split("\n"):
        header = (header or line.split("|")) if line.startswith("|") else []
        if _HAS_CANDIDATE.search(line):
            yield from _by_pattern(line, start)
            for phone in _NORTH_AMERICAN.finditer(line):
                yield Finding(start + phone.start(), start + phone.end(), "phone")
            yield from _by_shape_or_label(text, start, start + len(line), header)
        start += len(line) + 1


def _by_pattern(line: str, offset: int) -> Iterator[Finding]:
    """In overlapping windows, because Presidio's time grows with the square of its results."""
    for start in range(0, len(line), WINDOW_CHARS):
        lead = min(start, LONGEST_VALUE)
        window, base = line[start - lead : start + WINDOW_CHARS + LONGEST_VALUE], offset + start - lead
        for kind, recognizer in recognizers().by_pattern:
            for result in recognizer.analyze(window, recognizer.supported_entities):
                inside = lead <= result.start < lead + WINDOW_CHARS
                if inside and result.score >= SURE and _stands_out(window[result.start : result.end], kind):
                    yield Finding(base + result.start, base + result.end, kind)


def _stands_out(value: str, kind: str) -> bool:
    """Presidio's ID patterns ignore case and take loose separators, so "of 12 34 56 a" or 120 45 3300 fit."""
    return kind != "id" or value.isupper() or value.count("-") == 2


def _by_shape_or_label(text: str, start: int, end: int, header: list[str]) -> Iterator[Finding]:
    column, counted = 0, start
    for match in IDENTIFIER.finditer(text, start, end):
        column, counted = column + text.count("|", counted, match.start()), match.start()
        before = text[max(match.start() - LABEL_REACH, 0) : match.start()]
        if sum(map(str.isdigit, match[0])) < FEWEST_DIGITS or _is_figure(match, before):
            continue
        above = header[column] if column < len(header) else ""
        if kind := _labelled(before) or _labelled(above) or ("phone" if _is_phone(match[0]) else None):
            yield Finding(match.start(), match.end(), kind)


def _is_figure(match: regex.Match, before: str) -> bool:
    amount = _BEFORE_AMOUNT.search(before) or _AFTER_AMOUNT.match(match.string, match.end())
    thousands = _THOUSANDS.match(match.string, match.start())
    return bool(amount or thousands or _FIGURE.fullmatch(match[0]))


def _labelled(words: str) -> str | None:
    """The kind that the last label names, if the words after it lead to its number."""
    for label in list(_LABEL.finditer(words))[-1:]:
        rest = words[label.end() :]
        if _LINK.fullmatch(rest) and not (_MEASURE.search(rest) or _CLAUSE_END.search(words, label.start())):
            return label.lastgroup
    return None


def _is_phone(value: str) -> bool:
    if _NATIONAL.match(value):
        return bool(recognizers().phone.analyze(value, ["PHONE_NUMBER"]))
    return bool(_INTERNATIONAL.match(value))
