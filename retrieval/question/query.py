"""A question, parsed once."""

import re
from dataclasses import dataclass

from ingestion.index.terms import words_of
from ingestion.text.cleaning import clean_line, clean_lines
from ingestion.text.function_words import FUNCTION_WORDS
from ingestion.text.identifiers import identifiers_in
from ingestion.text.language import detect_language
from ingestion.text.sentences import sentence_spans

LONGEST_QUESTION = 4000
MOST_WORDS = 60
MOST_EXACT = 5
READ_WHOLE = 20  # Words.
FEWEST_ASKED = 3  # Subject words. A question with fewer leans on the sentences around it.

_FIRST_PAGES = {"cover": 1, "front": 1, "title": 1, "first": 1, "second": 2, "third": 3}
PAGE = re.compile(
    rf"\b(?:page|slide|p\.) ?\(?(?P<number>\d{{1,5}})\b\)?|\b(?P<word>{'|'.join(_FIRST_PAGES)}) (?:page|slide)\b",
    re.IGNORECASE | re.ASCII,
)
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]{2}")
_AFTER_QUESTION = re.compile(r"(?<=\?) ?(?=[^\W\d]+ )")
_QUOTED = re.compile(r'["“„«`「]([^"“”„«»`「」]{2,200})["”“»`」]')


@dataclass(frozen=True)
class Query:
    asked: str  # The question itself.
    hints: str = ""  # What else the asker said. It is searched too, but the reranker does not read it.
    phrases: tuple[str, ...] = ()  # In quotation marks.
    identifiers: tuple[str, ...] = ()
    language: str = ""
    pages: tuple[int, ...] = ()  # That it names, as in "on page 3".

    @property
    def is_english(self) -> bool:
        """A few words may have no certain language. Their script still tells if an English model can read them."""
        return self.language == "en" or not (self.language or _OTHER_SCRIPT.search(self.asked))

    @property
    def text(self) -> str:
        return f"{self.asked} {self.hints}".strip()


def is_set_in_capitals(word: str, text: str) -> bool:
    """That keeps "IT" and "US" from being taken for pronouns."""
    return word[1:].isupper() and not text.isupper()


def subject_words(text: str) -> list[str]:
    words = words_of(text)
    kept = [word for word in words if word.casefold() not in FUNCTION_WORDS or is_set_in_capitals(word, text)]
    return (kept or words)[:MOST_WORDS]


def parse_query(question: str, shorten: bool = True) -> Query:
    question = clean_lines(question)
    asked, hints = _asked_and_hints(question) if shorten else (question, "")
    phrases = tuple(filter(words_of, _QUOTED.findall(question)))[:MOST_EXACT]
    identifiers = tuple(identifiers_in(question))[:MOST_EXACT]
    return Query(
        clean_line(asked), hints, phrases, identifiers, detect_language(question), _pages_in(question)
    )


def _pages_in(question: str) -> tuple[int, ...]:
    named = (match["number"] or _FIRST_PAGES[match["word"].lower()] for match in PAGE.finditer(question))
    return tuple(map(int, named))[:MOST_EXACT]


def _asked_and_hints(question: str) -> tuple[str, str]:
    """A long message is read by its sentences that end in a question mark. A short one is read whole."""
    # People often leave out the space or the capital after a question mark.
    pieces = _AFTER_QUESTION.split(question)
    sentences = [piece[start:end] for piece in pieces for start, end in sentence_spans(piece)]
    asked = " ".join(sentence for sentence in sentences if sentence.endswith("?"))
    if len(words_of(question)) <= READ_WHOLE or len(subject_words(asked)) < FEWEST_ASKED:
        return question, ""
    return asked, " ".join(sentence for sentence in sentences if not sentence.endswith("?"))
