"""Cuts a question down to what it asks."""

import re
from dataclasses import dataclass

from ingestion.index.terms import words_of
from ingestion.text.cleaning import clean_line, clean_lines
from ingestion.text.language import detect_language
from ingestion.text.sentences import sentence_spans
from retrieval.question.grammar import ABOUT_THE_REPLY, FUNCTION_WORDS, INSTRUCTION_WORDS, QUESTION_WORD

LONGEST_QUESTION = 4000
MOST_WORDS = 60
MOST_EXACT = 5

_FIRST_PAGES = {"cover": 1, "front": 1, "title": 1, "first": 1, "second": 2, "third": 3}
PAGE = re.compile(
    rf"\b(?:page|slide|p\.) ?\(?(?P<number>\d{{1,5}})\b\)?|\b(?P<word>{'|'.join(_FIRST_PAGES)}) (?:page|slide)\b",
    re.IGNORECASE | re.ASCII,
)
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024f]{2}")
_AFTER_QUESTION = re.compile(r"(?<=\?) ?(?=[^\W\d]+ )")
_AFTER_LEAD_IN = re.compile(rf"(?::|,) (?=(?:{QUESTION_WORD}))", re.IGNORECASE)
_ASIDE_ON_FORM = re.compile(r" ?\((?:in|as|round\w*|answer) [^()]*\)", re.IGNORECASE)
_QUOTED = re.compile(r'["“„«`「]([^"“”„«»`「」]{2,200})["”“»`」]')
# Letters and digits together, or digits that marks join: X200, AB-1234, 4.2.1, but not 1,577, 2nd or FY2024.
_IDENTIFIER = re.compile(
    r"(?!\d+(?:st|nd|rd|th|s)$|[a-z]{0,2}(?:19|20)\d\d(?:\D|$)|\d+-[a-z]+$)"
    r"(?:(?=.*[a-z])(?=.*\d).{4,}|\d+(?:[-./]\d+){2,}|\d{5,})",
    re.IGNORECASE | re.ASCII,
)


@dataclass(frozen=True)
class Query:
    asked: str  # The question itself.
    hints: str = ""  # What else the asker said about its subject, such as where to look.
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


def subject_words(text: str) -> list[str]:
    """Capitals keep "IT" and "US" from being taken for pronouns."""
    words = words_of(text)
    kept = [
        w for w in words if w.casefold() not in FUNCTION_WORDS or (w[1:].isupper() and not text.isupper())
    ]
    return (kept or words)[:MOST_WORDS]


def parse_query(question: str, shorten: bool = True) -> Query:
    question = clean_lines(question)
    asked, asides = _asked_and_asides(question) if shorten else (question, "")
    filler = INSTRUCTION_WORDS | FUNCTION_WORDS
    hints = " ".join(word for word in words_of(asides) if word.casefold() not in filler)
    words = (re.sub("['’]s$", "", word) for word in words_of(f"{asked} {asides}"))
    identifiers = tuple(filter(_IDENTIFIER.fullmatch, words))[:MOST_EXACT]
    phrases = tuple(filter(words_of, _QUOTED.findall(f"{asked} {asides}")))[:MOST_EXACT]
    return Query(
        clean_line(asked), hints, phrases, identifiers, detect_language(question), _pages_in(question)
    )


def _pages_in(question: str) -> tuple[int, ...]:
    named = (match["number"] or _FIRST_PAGES[match["word"].lower()] for match in PAGE.finditer(question))
    return tuple(map(int, named))[:MOST_EXACT]


def _asked_and_asides(question: str) -> tuple[str, str]:
    # People often leave out the space or the capital after a question mark.
    pieces = _AFTER_QUESTION.split(question)
    sentences = [piece[start:end] for piece in pieces for start, end in sentence_spans(piece)]
    questions = [sentence for sentence in sentences if sentence.endswith("?") and words_of(sentence)]
    others = [s for s in sentences if s not in questions and not ABOUT_THE_REPLY.match(s)]
    if not questions:
        return " ".join(others) or question, ""
    lead_in, questions[0] = _split_lead_in(questions[0])
    return _ASIDE_ON_FORM.sub("", " ".join(questions)), " ".join([lead_in, *others])


def _split_lead_in(sentence: str) -> tuple[str, str]:
    """The words "Using the table, what is…?" open with an instruction. "In 2020, what is…?" does not."""
    for cut in reversed(list(_AFTER_LEAD_IN.finditer(sentence))):
        lead_in = sentence[: cut.start()]
        instructs = INSTRUCTION_WORDS.intersection(words_of(lead_in.casefold()))
        if instructs and not re.match(rf"(?!when \w+ing){QUESTION_WORD}", lead_in, re.IGNORECASE):
            return lead_in, sentence[cut.end() :]
    return "", sentence
