"""What a question asks for, as far as its grammar tells."""

import re
from dataclasses import dataclass

from answers.gate.negation import has_opposites, is_negated
from answers.gate.number_words import number_words_in
from answers.gate.words import is_function_word
from ingestion.index.names import years_in
from ingestion.index.terms import word_terms, words_of
from retrieval.question.query import PAGE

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
    r"\b(?:difference|gap|sum|ratio|average|combined|altogether|collectively|in all|to total)\b"
    r"|(?:(?<=\bpercent )|(?<=\bpercentage ))(?:change|increase|decrease)\b|\bgrowth(?= rate)"
    r"|(?<=\bhow many )(?:more|fewer) \w+|(?<=\bhow much )(?:more|less|\w+er)\b",
    re.IGNORECASE,
)
_SUPERLATIVE = re.compile(
    r"\b(?:best|worst|(?:high|low|larg|small|bigg|long|short|great)est)\b", re.IGNORECASE
)
_RANKS = re.compile(
    r"\b(?:\w{1,9}est|worst|most|least|top|only|main|first|record|m(?:ax|in)\w*)\b", re.IGNORECASE
)
_ORDINAL = re.compile(r"\b(first|second|third|fourth|fifth|last) (\w+)")
_POINTS_AT_THE_SOURCE = re.compile(
    r",? ?\b(?:according(?: to)?|based on|(?:as )?(?:\w+ed )?in|from|of) (?:this|the) "
    r"(?:document|file|report|paper|article|presentation|slides?)(?=[,?.]|$),?",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"(?:\b(?:if|unless)|(?<= )when)\b[^,]*", re.IGNORECASE)
_YES_OR_NO = re.compile(r"(?:is|are|was|were|do|does|did|has|have|can|may|must|should|will)\b", re.IGNORECASE)
_WHAT_IS = re.compile(r"what(?: is| are|['’]s)\b", re.IGNORECASE)
_HOW = re.compile(r"how\b", re.IGNORECASE)
_ASKS_FOR_A_FACT = re.compile(r"\b(?:what|which|who\w*|when|where|why|how)\b|\?", re.IGNORECASE)
_SAYS_ABOUT = re.compile(
    r"what (?:do|does|did) .+ say (?:about|on) |(?:how (?:do|does) .+ )?define |tell me about ",
    re.IGNORECASE,
)
_SHORT_FOR_NUMBER = re.compile(r"(?<=\w )no\.?(?= (?:of|for|on) |\??$)", re.IGNORECASE)
_FISCAL = re.compile(r"\b[FC]Y ?(?=\d{4})")


@dataclass(frozen=True)
class Question:
    text: str

    @classmethod
    def of(cls, query: str) -> "Question":
        """Without the words that say where to look, as in "What does the lease say about pets?"."""
        query = _FISCAL.sub("", _POINTS_AT_THE_SOURCE.sub("", query)).strip() or query
        query = _SHORT_FOR_NUMBER.sub("number", query)
        opening = _SAYS_ABOUT.match(query)
        return cls(query[opening.end() :].rstrip("?. ") if opening else query)

    @property
    def is_topic(self) -> bool:
        return not (_ASKS_FOR_A_FACT.search(self.text) or _YES_OR_NO.match(self.text))

    @property
    def wants_definition(self) -> bool:
        return bool(_WHAT_IS.match(self.text))

    @property
    def has_short_answer(self) -> bool:
        """A topic or a question of yes or no is answered by a sentence, and not by a few of its words."""
        return not (self.is_topic or _YES_OR_NO.match(self.text))

    @property
    def may_want_list(self) -> bool:
        return not (
            self.wants_number or self.wants_time or _YES_OR_NO.match(self.text) or _HOW.match(self.text)
        )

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
    def form(self) -> tuple[bool, ...]:
        """ "When is it paid?" and "How much is paid?" have one subject, and differ in this."""
        return self.wants_number, self.wants_time, self.wants_explanation, self.is_negated

    @property
    def years(self) -> set[str]:
        return set(years_in(self.text))

    @property
    def subject(self) -> str:
        return PAGE.sub("", self.text)

    def terms(self, language: str) -> set[str]:
        return subject_terms(self.subject, language)

    def share_in(self, text: str, language: str) -> float:
        """How much of the question's subject the text has."""
        asked = self.terms(language)
        return len(asked & subject_terms(text, language)) / max(len(asked), 1)

    def needs_calculation(self, statement: str) -> bool:
        """A difference or a ratio can be quoted only from a source that states it."""
        return any(cue.casefold() not in statement.casefold() for cue in _CALCULATION.findall(self.text))

    def is_settled_by(self, lead: str) -> bool:
        """Whether what follows these words must be the answer, as after "a notice period of"."""
        topic = re.sub(r"^the ", "", _WHAT_IS.sub("", self.text, 1).strip("? ").casefold())
        return self.wants_definition and bool(
            re.search(rf"\b{re.escape(topic)} (?:is|are|of) \Z", lead.casefold())
        )

    def is_about_another(self, statement: str) -> bool:
        """A sentence on the minimum does not give the maximum, nor one on the first quarter the second."""
        asked, stated = (set(_ORDINAL.findall(text.casefold())) for text in (self.text, statement))
        other_place = any(noun == theirs for _, noun in asked - stated for _, theirs in stated - asked)
        return other_place or has_opposites(self.text, statement)

    def needs_ranking(self, statement: str) -> bool:
        """Nor does a sentence say which is highest, unless it ranks something."""
        return bool(_SUPERLATIVE.search(self.text)) and not _RANKS.search(statement)


def subject_terms(text: str, language: str) -> set[str]:
    """Stems and numbers, without the words of grammar."""
    words = [word for word in words_of(_FISCAL.sub("", text)) if not is_function_word(word, language)]
    return {term for word in words for term in word_terms(word, language)}


def has_number(text: str) -> bool:
    return any(map(str.isnumeric, text)) or any(number_words_in(text, "en"))
