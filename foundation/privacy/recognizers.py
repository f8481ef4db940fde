"""Presidio's recognizers, used one by one. Its engine would need a spaCy model, and adds nothing to them here."""

import functools
import sys
import threading
from typing import Any, NamedTuple

_OPTIONAL_IMPORTS = ("torch", "transformers")
_importing = threading.Lock()
# Each has a checksum or a shape that a figure does not have by chance.
_NATIONAL_IDS = (
    "DeSocialSecurityRecognizer",
    "EsNieRecognizer",
    "EsNifRecognizer",
    "FiPersonalIdentityCodeRecognizer",
    "ItFiscalCodeRecognizer",
    "SgFinRecognizer",
    "UkDrivingLicenceRecognizer",
    "UkNinoRecognizer",
    "UsItinRecognizer",
    "UsSsnRecognizer",
)
# Presidio's own pattern also takes a row of figures, and lacks Mastercard's 2-series and 19-digit numbers.
_CARD = (
    r"(?<!\d[.-]?)(?=[3-6]|2[2-7])"
    r"(?:\d{14,19}|\d{4}([ -])\d{4}\1\d{4}\1\d{4}|\d{4}([ -])\d{6}\2\d{4,5})(?!\.?\d)"
)
# Bounded, and without the "|" and "=" that Presidio's own pattern takes from a table or a link.
_EMAIL = r"(?<![\w%+-])\w[\w.%+'-]{0,63}@[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}\.\p{L}[\w-]{1,62}"


class Recognizers(NamedTuple):
    by_pattern: list[tuple[str, Any]]  # With the kind that each finds.
    phone: Any


def recognizers() -> Recognizers:
    with _importing:
        return _build()


@functools.cache
def _build() -> Recognizers:
    presidio = _import_presidio()
    predefined = presidio.predefined_recognizers
    # EmailRecognizer checks the domain against a list that it downloads, and passes internal domains.
    email = presidio.PatternRecognizer("EMAIL_ADDRESS", patterns=[presidio.Pattern("email", _EMAIL, 1)])
    card = predefined.CreditCardRecognizer(patterns=[presidio.Pattern("card", _CARD, 0.3)])
    ids = [("id", getattr(predefined, name)()) for name in _NATIONAL_IDS]
    # Its other patterns fit most words, and search the rest of the text from each.
    ids.append(("id", predefined.InPanRecognizer(patterns=predefined.InPanRecognizer.PATTERNS[:1])))
    by_pattern = [("email", email), ("bank", predefined.IbanRecognizer()), ("card", card), *ids]
    return Recognizers(by_pattern, predefined.PhoneRecognizer())


def _import_presidio() -> Any:
    """Presidio and spaCy import torch wherever it is installed: ten times the time and memory, for nothing."""
    hidden = [name for name in _OPTIONAL_IMPORTS if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import presidio_analyzer.predefined_recognizers
    finally:
        for name in hidden:
            del sys.modules[name]
    return presidio_analyzer
