"""The words that carry a sentence's meaning, and those of them that are names."""

import re
import unicodedata

from ingestion.index.terms import word_terms, words_of
from retrieval.question import grammar

# English grammar, and the words with which any answer points at its source.
FUNCTION_WORDS = grammar.FUNCTION_WORDS | frozenset(
    """above across additionally after again against all almost along already although altogether always
    another anyone anything approximately around because before below besides cannot currently down
    either else even ever every everyone everything except few finally first further furthermore get
    gets got having hers however including instead itself just last least less like may meanwhile
    might more moreover most must nearly neither never next no nobody none nor not nothing now off
    once one only onto other others otherwise over overall own per roughly same several shall since
    someone something still therefore though through throughout thus together too toward towards
    under unless unlike until up upon via whatever whenever whereas whether without yes yet don't
    doesn't didn't isn't aren't wasn't weren't can't won't mustn't shouldn't hasn't haven't document
    passage source text table says said states stated shows lists listed mentions based""".split()  # noqa: SIM905
)
_SHORTEST_FOREIGN_WORD = 4  # With no list of a language's small words, length tells them.
_SENTENCE_START = re.compile(r"(?:^|[.!?:\n|]\s*)[\s\"'“‘«„¿¡(•*-]*\Z")
_WORD = re.compile(r"[^\W\d_]+(?:[&.][^\W\d_]+)*")


def squeezed(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def content_terms(text: str, language: str) -> set[str]:
    """Stems, without numbers and the words of grammar."""
    terms: set[str] = set()
    for index, word in enumerate(words_of(text)):
        if len(word) == 1 and word.isupper() and word != "I" and (index or word != "A"):
            terms.add(word)  # As in "plan B".
        elif not is_function_word(word, language):
            found = word_terms(word, language)
            parts = found[1:] if "-" in word and not any(map(str.isdigit, word)) else found
            terms.update(term for term in parts if len(term) > 1 and any(map(str.isalpha, term)))
    return terms


def is_function_word(word: str, language: str = "en") -> bool:
    if len(word) > 1 and word.isupper() and len(word) <= 3:  # US, IT and WHO are names.
        return False
    if language == "en":
        return word.casefold().replace("’", "'").removesuffix("'s") in FUNCTION_WORDS
    return len(word) < _SHORTEST_FOREIGN_WORD and word[-1].islower()


def capitalised_words(text: str) -> list[tuple[str, bool]]:
    """Each word with a capital, and whether it could owe that only to opening a sentence."""
    return [
        (match[0], _opens_sentence(text, match))
        for match in _WORD.finditer(text)
        if match[0] != "I" and any(map(str.isupper, match[0]))
    ]


def names_in(text: str) -> set[str]:
    return {word for word, opens in capitalised_words(text) if not opens}


def _opens_sentence(text: str, word: re.Match[str]) -> bool:
    plain = len(word[0]) == 1 or word[0][1:].islower()
    return plain and bool(_SENTENCE_START.search(text, max(word.start() - 8, 0), word.start()))
