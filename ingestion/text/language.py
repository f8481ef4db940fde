"""Tells the language of a document or a question."""

import re
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

_SURE, _LIKELY = 0.7, 0.3
_SAMPLE_CHARACTERS = 8000
_SHORT_TEXT = 300
_PLAIN_WORD = re.compile(r"(?<![\w-])[^\W\d_]{2,}(?![\w-]*\d)")
# Rare in documents, and so like a common language that they would take its short questions.
_LOOK_ALIKES = {"an", "eo", "fy", "gl", "la", "lb", "nn", "oc", "vo", "wa"}


def detect_language(text: str) -> str:
    """The ISO 639-1 code, or "" when unsure."""
    text = text[:_SAMPLE_CHARACTERS]
    language, probability = _identifier().classify(text)
    if probability < _SURE or len(language) != 2:
        return ""
    if language != "en" and len(text) < _SHORT_TEXT and _rests_on_names(text, language):
        return ""
    return str(language)


def detect_table_language(table: str) -> str:
    """From its words, each counted once. Figures, codes and repeated values would drown them out."""
    (language, probability), (of_header, _) = (
        _identifier().classify(" ".join(dict.fromkeys(_PLAIN_WORD.findall(text.lower()))))
        for text in (table[:_SAMPLE_CHARACTERS], table.partition("\n")[0])
    )
    # Its cells may be people's names, so any other language than English needs the header to agree.
    if language == of_header and probability >= _SURE and len(language) == 2:
        return str(language)
    return "en" if of_header == "en" or (language == "en" and probability >= _LIKELY) else ""


def _rests_on_names(text: str, language: str) -> bool:
    """A French name does not make "Société Générale revenue" French: the other words must agree."""
    words = text.split()
    common = [word for word in words if word.islower() or not word[0].isupper()]
    if text.isupper() or len(common) == len(words):
        return False
    odds = dict(_identifier().rank(" ".join(common)))
    return odds[language] <= max(odds["en"], _LIKELY)


@cache
def _identifier() -> "LanguageIdentifier":
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Three-letter labels are dialects, except "zxx", which takes numbers and codes.
    known = [label for label in identifier.labels if len(label) == 2 and label not in _LOOK_ALIKES]
    identifier.set_languages([*known, "zxx"])
    identifier._full_model = None  # 28 MB in each process, kept only to change the languages again.
    return identifier
