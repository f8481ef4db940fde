"""Finds postal addresses and dates of birth."""

from collections.abc import Iterator

import regex

from foundation.privacy import labels
from foundation.privacy.findings import Finding

_NAME = r"\p{Lu}[\p{L}'’-]{0,30}+\.?"
_NAMES = rf"{_NAME}(?: (?:\p{{Ll}}{{1,3}} ){{0,2}}{_NAME}){{0,3}}"
_HOUSE = r"\d{1,5}[A-Za-z]?(?:[/–-]\d{1,4})?\b"
# The three ways to write a street: "12 Mill Road", "Mühlenweg 12" and "12 rue du Moulin" or "Via Roma 12".
_ENGLISH = (
    r"Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Drive|Dr|Boulevard|Blvd|Court|Ct|Place|Pl|Square|Way|Close|Crescent"
    r"|Terrace|Gardens|Grove|Hill|Row|Walk|Mews|Circle|Parkway|Pkwy|Highway|Hwy|Trail|Plaza"
)
_GERMANIC = (
    r"stra(?:ß|ss)e|str\.|weg|platz|gasse|allee|damm|ufer|straat|laan|gracht|plein|gatan|vägen|vej|gade|katu"
)
_LEADING = (
    r"rue|avenue|av\.|boulevard|bd|chemin|impasse|allée|quai|calle|c/|avenida|avda\.|plaza|paseo|(?-i:Via)|viale"
    r"|piazza|corso|rua|ul\.|ulica|ул\.|улица|проспект|пр-т|переулок"
)
_NAMED_STREET = rf"(?i:{_LEADING}) (?:\p{{Ll}}{{1,5}}[ '’]){{0,2}}{_NAMES}"
_STREET = regex.compile(
    rf"(?<![\w.,$])(?:{_HOUSE},? (?:(?:{_NAME}|\d{{1,3}}(?:st|nd|rd|th)) ){{1,4}}(?:{_ENGLISH}|{_ENGLISH.upper()})\b"
    rf"(?: [NS]?[EW]?\b)?(?<! )"
    rf"|(?:\p{{Lu}}[\p{{L}}-]{{2,30}}(?:{_GERMANIC})|{_NAME} (?=\p{{Lu}})(?i:{_GERMANIC})) ?{_HOUSE}"
    rf"|{_HOUSE},? {_NAMED_STREET}(?<!\.)|{_NAMED_STREET},? (?:(?:д\.|n[º°.]) ?)?{_HOUSE}"
    r"|(?i:P\.? ?O\.? Box|Postfach) \d+)"
    r"(?:\.?,? (?i:apt|apartment|suite|flat|unit|кв)\.? ?#?\d+\w?)?"
)
# Before the town, or after it as in the United States, Britain and Canada.
_POSTCODE_FIRST = r"\d{4} ?[A-Z]{2}|\d\d-\d{3}|\d{3} \d\d|\d{4,6}"
_POSTCODE_LAST = r"\d{4,6}(?:-\d{4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d"
_TOWN = regex.compile(
    rf"\.?[,\s]{{1,3}}((?:{_POSTCODE_FIRST}) {_NAME}(?<!\.)|(?:{_NAMES}[,\s]{{1,3}}){{1,3}}(?:{_POSTCODE_LAST})\b)"
)
_AFTER_LABEL = regex.compile(
    r"(?::\s*| \| )((?=[^|\n;]{0,60}\d)(?=[^|\n;]{0,60}\p{L}{3})[^|\n;@]{1,120})(?<![ .])"
)
_IS_CODE = regex.compile(r"\S+(?:\s*$|://)|\S*[\d][.:]\d|0x")  # Such as a network's or a register's address.
_MONTH = r"\p{L}{3,10}\.?"
_DAY = r"[0-3]?\d(?:st|nd|rd|th|er|\.)?"
DATE = regex.compile(
    r"(?<!\d)(?:\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-] ?\d\d?[./-] ?(?:\d\d){1,2}|\d{4}[年년] ?\d\d?[月월] ?\d\d?[日일]"
    rf"|{_DAY}[ -](?:(?:of|de) )?{_MONTH},?[ -](?:de )?\d{{4}}|{_MONTH} {_DAY},? \d{{4}})(?!\d)"
)
_BEFORE_BIRTH_DATE = regex.compile(r"\.?[^\d.;!?\n]{0,40}\n{0,2}")


def find_particulars(text: str) -> Iterator[Finding]:
    """A street and its town are found apart, so that each is known again by itself."""
    for street in _STREET.finditer(text):
        yield Finding(street.start(), street.end(), "address")
        if town := _TOWN.match(text, street.end()):
            yield Finding(town.start(1), town.end(1), "address")
    for label in labels.ADDRESS.finditer(text):
        if (value := _AFTER_LABEL.match(text, label.end())) and is_postal(value[1]):
            yield Finding(value.start(1), value.end(1), "address")
    for label in labels.BIRTH.finditer(text):
        date = DATE.search(text, label.end(), label.end() + 2 * labels.LABEL_REACH)
        if date and _BEFORE_BIRTH_DATE.fullmatch(text, label.end(), date.start()):
            yield Finding(date.start(), date.end(), "birth")


def is_postal(value: str) -> bool:
    """For what a label calls an address."""
    return any(map(str.isalpha, value)) and "@" not in value and not _IS_CODE.match(value)
