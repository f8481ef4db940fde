"""The grammar of an English question: which of its clauses ask, and whether it is about the asker."""

import re

from ingestion.index.terms import words_of
from ingestion.text.function_words import FUNCTION_WORDS

MOST_PARTS = 3
FEWEST_FORMAL_WORDS, MOST_KEYWORDS = 5, 9
MOST_FORMAL_WORDS = 20
_INTERROGATIVE = r"(?:wh(?:at|o|om|ose|en|ere|ich|y)|how)(?:['’]?s)?\b"
# A clause asks if it opens with an interrogative, which may follow a preposition, or with a verb before its subject.
_OPENING = (
    rf"(?:(?:by|for|from|in|on|to|until|with) )?{_INTERROGATIVE}"
    r"|(?:am|is|are|was|were|do|does|did|can|could|will|would|should|must|may) "
)
_ASKS = re.compile(_OPENING, re.IGNORECASE)
_BETWEEN_PARTS = re.compile(rf"(?:\?|[,?]? and) (?={_OPENING})", re.IGNORECASE)
_BETWEEN_CLAUSES = re.compile(r"[,.;:!?]+ ")
_PERSONAL = re.compile(r"\b(?:i|im|my|me|we|our|you)\b", re.IGNORECASE)


def parts_of(question: str) -> list[str]:
    """The several things that it asks, or else the question itself."""
    parts = _BETWEEN_PARTS.split(question)
    return parts if len(parts) <= MOST_PARTS and all(map(_asking_clauses, parts)) else [question]


def is_one_task(message: str) -> bool:
    """A long, formal one asks for an analysis, which answers to its parts do not give."""
    return is_formal(message) and len(message.split()) > MOST_FORMAL_WORDS


def asking_clause(question: str) -> str:
    """Without what people say around it."""
    return (_asking_clauses(question) or [question])[-1]


def is_formal(question: str) -> bool:
    """A whole sentence with no "I" or "you". Who asks so mostly wants one exact fact, and knows its terms."""
    fewest = (
        FEWEST_FORMAL_WORDS if has_interrogative(question) or _ASKS.match(question) else MOST_KEYWORDS + 1
    )
    return len(question.split()) >= fewest and not _PERSONAL.search(question)


def has_interrogative(question: str) -> bool:
    return bool(re.search(rf"\b{_INTERROGATIVE}", question, re.IGNORECASE))


def _asking_clauses(text: str) -> list[str]:
    return [
        clause
        for clause in _BETWEEN_CLAUSES.split(text)
        if _ASKS.match(clause) and {word.casefold() for word in words_of(clause)} - FUNCTION_WORDS
    ]
