"""Finds e-mail addresses and phone, card, bank and ID numbers, and leaves figures alone.

A number counts if it has a checksum or a shape of its own, or if a label before it says what it is.
"""

from collections.abc import Callable, Iterator

import phonenumbers
import regex
from stdnum import get_cc_module, iban, luhn

from foundation.privacy.findings import IDENTIFIER, Finding, identity
from foundation.privacy.labels import IMPERSONAL, LABEL_REACH, number_label

FEWEST_DIGITS = 6
SHORTEST_IBAN = 15
# Where a number without a country code is looked up. Elsewhere it needs a label.
PHONE_REGIONS = ("GB", "DE", "FR", "NL", "CH", "AT", "SE", "AU", "IN", "IL", "ZA", "JP")


def _valid_in(country: str, name: str) -> Callable[[str], bool]:
    return get_cc_module(country, name).is_valid  # type: ignore[union-attr]


# Each has a checksum or a shape that a figure does not have by chance.
_SHAPES: list[tuple[str, str, Callable[[str], bool]]] = [
    (
        "card",
        r"(?=[3-6]|2[2-7])(?:\d{14,19}|\d{4}([ -])\d{4}\1\d{4}\1\d{4}|\d{4}([ -])\d{6}\2\d{4,5})",
        lambda number: luhn.is_valid(identity(number)),
    ),
    ("id", r"\d{3}-\d\d-\d{4}", _valid_in("us", "tin")),
    ("id", r"(?:\d{8}|[XYZ]-?\d{7})-?[A-Z]", _valid_in("es", "nif")),
    ("id", r"\d{6}[-+A-FU-Y]\d{3}[\dA-Y]", _valid_in("fi", "hetu")),
    ("id", r"[A-Z]{6}[\dL-V]{2}[A-Z][\dL-V]{2}[A-Z][\dL-V]{3}[A-Z]", _valid_in("it", "codicefiscale")),
    ("id", r"[A-Z]{5}\d{4}[A-Z]", _valid_in("in", "pan")),
    ("id", r"\d{3}\.\d{3}\.\d{3}-\d\d", _valid_in("br", "cpf")),
    ("id", r"[12] \d\d \d\d \d[\dAB] \d{3} \d{3} \d\d", _valid_in("fr", "nir")),
    ("id", r"756\.\d{4}\.\d{4}\.\d\d", _valid_in("ch", "ssn")),
    ("id", r"[A-CEGHJ-PR-TW-Z]{2}( ?)\d\d\1\d\d\1\d\d\1[A-D]", bool),  # British National Insurance.
    ("id", r"[A-Z9]{5}\d[0156]\d[0-3]\d\d[A-Z9]{2}[A-Z\d]{3}", bool),  # British driving licence.
    ("id", r"\d\d ?[0-3]\d[01]\d{3} ?[A-Z] ?\d{3}", bool),  # German pension insurance.
    ("id", r"[STFGM]\d{7}[A-Z]", bool),  # Singapore.
    ("phone", r"(?:1[.-])?(?:\(\d{3}\) ?\d{3}[\p{Pd}. ]|[2-9]\d\d([\p{Pd}.])\d{3}\1)\d{4}", bool),
    ("phone", r"(?<!,|\d )[2-9]\d\d \d{3} \d{4}(?![ ,]\d)", bool),  # Unless it is in a row of figures.
]
_BY_SHAPE = [
    (
        kind,
        regex.compile(rf"(?<![A-Za-z\d]|[A-Z\d][.-])(?:{shape})(?![A-Za-z\d]|\.\d|\p{{Pd}}[A-Z\d])"),
        check,
    )
    for kind, shape, check in _SHAPES
]
_EMAIL = regex.compile(r"(?<![\w%+-])\w[\w.%+'-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}\.\p{L}[\w-]{1,62}")
_IBAN = regex.compile(r"(?<![A-Za-z\d])[A-Z]{2}\d\d(?:[ \xa0-]?[A-Z\d]){11,30}")
_DATE = r"\d{4}([./-])\d\d?\1\d\d?|\d\d?([./-])\d\d?\2\d{4}"
_YEARS = r"(?:19|20)\d\d(?:\W(?:19|20)?\d\d)+"
_AMOUNT = r"\+?(?:\d+\.\d+(?: [\d.]+)*|[1-9]\d{0,2}(?:\.\d{3})+)"
_FIGURE = regex.compile(rf"(?:{_DATE})(?: \d\d?)?|{_YEARS}|{_AMOUNT}")
_BEFORE_AMOUNT = regex.compile(r"(?:\p{Sc} ?|\b(?:USD|EUR|GBP|CHF) )\Z")
_AFTER_AMOUNT = regex.compile(r"(?:,\d\d?)? ?(?:[%\p{Sc}]|(?:USD|EUR|GBP|CHF)\b)")
_THOUSANDS = regex.compile(r"(?<=\d,)\d{3} ")  # The end of one figure, and the next in its row.
_INTERNATIONAL = regex.compile(r"\+ ?\(?[1-9](?:\D{0,2}\d){8}")
_NATIONAL = regex.compile(r"\(?0[1-9](?:\D{0,2}\d){7}")  # No figure starts with a zero.
_HAS_CANDIDATE = regex.compile(r"\d(?:[^\d,|\n]{0,2}\d){3}")


def find_numbers(text: str) -> Iterator[Finding]:
    if "@" in text:
        yield from (Finding(match.start(), match.end(), "email") for match in _EMAIL.finditer(text))
    if not _HAS_CANDIDATE.search(text):
        return
    yield from _ibans(text)
    for kind, shape, check in _BY_SHAPE:
        for match in shape.finditer(text):
            if check(match[0]) and number_label(_before(match)) != IMPERSONAL:
                yield Finding(match.start(), match.end(), kind)
    for match in identifiers(text):
        label = number_label(_before(match)) or ("phone" if _is_phone(match[0]) else IMPERSONAL)
        if label != IMPERSONAL:
            yield Finding(match.start(), match.end(), label)


def identifiers(text: str) -> Iterator[regex.Match]:
    """The long numbers that are no amounts, dates or years."""
    for match in IDENTIFIER.finditer(text):
        if sum(map(str.isdigit, match[0])) >= FEWEST_DIGITS and not _is_figure(match):
            yield match


def _ibans(text: str) -> Iterator[Finding]:
    """The shape also takes capitals that follow the number, such as "BIC"."""
    for match in _IBAN.finditer(text, overlapped=True):
        for length in range(len(match[0]), SHORTEST_IBAN - 1, -1):
            if match[0][length - 1].isalnum() and iban.is_valid(
                identity(match[0][:length]), check_country=False
            ):
                yield Finding(match.start(), match.start() + length, "bank")
                break


def _before(match: regex.Match) -> str:
    return match.string[max(match.start() - LABEL_REACH, 0) : match.start()]


def _is_figure(match: regex.Match) -> bool:
    amount = _BEFORE_AMOUNT.search(_before(match)) or _AFTER_AMOUNT.match(match.string, match.end())
    thousands = _THOUSANDS.match(match.string, match.start())
    return bool(amount or thousands or _FIGURE.fullmatch(match[0]))


def _is_phone(value: str) -> bool:
    """Nearly any digits are a number somewhere, so they must also be grouped as they are there."""
    if not _NATIONAL.match(value):
        return bool(_INTERNATIONAL.match(value))
    grouped = phonenumbers.Leniency.STRICT_GROUPING
    return any(phonenumbers.PhoneNumberMatcher(value, region, grouped).has_next() for region in PHONE_REGIONS)
