"""What a question asks for, as far as its grammar tells."""

import re
from dataclasses import dataclass

from answers.gate.negation import is_negated
from answers.gate.number_words import number_words_in
from answers.gate.words import is_function_word
from ingestion.index.names import years_in
from ingestion.index.terms import word_terms, words_of
from retrieval.query import PAGE

_WANTS_NUMBER = re.compile(
    r"\b(?:how (?:many|much|old|far|tall|heavy)|(?:what|which) (?:is |was )?(?:the )?(?:percent\w*|amount)"
    r"|wie ?(?:viele?n?|alt|hoch)|combien|cuánt[oa]s?|quant[aeio]s?|hoeveel|скольк\w+|كم)\b|多少|いくつ|いくら",
    re.IGNORECASE,
)
_WANTS_TIME = re.compile(
    r"^(?:when|quand|quando|когда)\b|\b(?:what year|which year|wann|welchem jahr|quelle année|cuándo|qué año"
    r"|wanneer|каком году|متى|أي (?:عام|سنة))\b|何时|什么时候|哪一?年|いつ",
    re.IGNORECASE,
)
_WANTS_EXPLANATION = re.compile(r"\bwhy\b|\bhow (?:do|does|did|can|is|are|should|to)\b", re.IGNORECASE)
_CALCULATION = re.compile(
    r"\b(?:difference|gap|sum|ratio|average|combined|altogether)\b|\bpercent\w* (?:change|increase|decrease)\b"
    r"|(?<=\bhow m[au][nc][yh] )(?:more|less|fewer|\w+er)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"(?:\b(?:if|unless)|(?<= )when)\b[^,]*", re.IGNORECASE)
_FISCAL = re.compile(r"\b[FC]Y ?(?=\d{4})")


@dataclass(frozen=True)
class Question:
    text: str

    @property
    def wants_number(self) -> bool:
        return bool(_WANTS_NUMBER.search(self.text))

    @property
    def wants_time(self) -> bool:
        return bool(_WANTS_TIME.search(self.text))

    @property
    def wants_explanation(self) -> bool:
        return bool(_WANTS_EXPLANATION.search(self.text))

    @property
    def is_negated(self) -> bool:
        """Outside a condition: "What if I don't pay?" may well be answered without a "not"."""
        return is_negated(_CONDITION.sub("", self.text), "en")

    @property
    def years(self) -> set[str]:
        return set(years_in(self.text))

    def terms(self, language: str) -> set[str]:
        return subject_terms(PAGE.sub("", self.text), language)

    def share_in(self, text: str, language: str) -> float:
        """How much of the question's subject the text has."""
        asked = self.terms(language)
        return len(asked & subject_terms(text, language)) / max(len(asked), 1)

    def needs_calculation(self, statement: str) -> bool:
        """A difference or a ratio can be quoted only from a source that states it."""
        asked = subject_terms(" ".join(_CALCULATION.findall(self.text)), "en")
        return not asked <= subject_terms(statement, "en")


def subject_terms(text: str, language: str) -> set[str]:
    """Stems and numbers, without the words of grammar."""
    words = [word for word in words_of(_FISCAL.sub("", text)) if not is_function_word(word, language)]
    return {term for word in words for term in word_terms(word, language)}


def has_number(text: str) -> bool:
    return any(map(str.isnumeric, text)) or any(number_words_in(text, "en"))
