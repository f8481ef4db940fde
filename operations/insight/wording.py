"""What may be shown of questions that nobody reported."""

from collections import Counter, defaultdict
from collections.abc import Iterable

import regex

from ingestion.index.terms import word_terms
from ingestion.text.function_words import FUNCTION_WORDS

FEWEST_PEOPLE = 3
BLANK = "…"
# Scripts without spaces go by character. An address or a number with punctuation inside is one word.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[\w--[{_UNSPACED}]]+"
_WORD = regex.compile(rf"(?V1)[{_UNSPACED}]|{_LETTERS}(?:[.@/'’-]{_LETTERS})*|\p{{So}}")
_BLANKS = regex.compile(rf"{BLANK}(?:[\s,]*{BLANK})+")


def shared_wording(questions: Iterable[tuple[int, str]]) -> str:
    """From questions that are alike, each with its asker. Empty if too few people asked.

    Alike questions can still differ in a name or an illness, so a word that only one person used is blanked.
    """
    asked = list(dict.fromkeys(questions))
    stems: dict[int, set[str]] = defaultdict(set)
    for person, text in asked:
        stems[person].update(map(_stem, _WORD.findall(text)))
    if len(stems) < FEWEST_PEOPLE:
        return ""
    users = Counter(stem for own in stems.values() for stem in own)

    def kept(word: regex.Match) -> str:
        could_be_a_name = word.start() and not word[0].islower() and word[0] != "I"
        is_grammar = word[0].lower() in FUNCTION_WORDS and not could_be_a_name
        return word[0] if is_grammar or users[_stem(word[0])] > 1 else BLANK

    choices = [_WORD.sub(kept, text) for _, text in asked]
    return _BLANKS.sub(BLANK, min(choices, key=lambda text: (text.count(BLANK), -len(text), text)))


def _stem(word: str) -> str:
    word = word.casefold()
    return next(iter(word_terms(word, "en")), word) if word.isascii() and word.isalpha() else word
