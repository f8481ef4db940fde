"""The words that the asker meant, where a finger slipped."""

import functools
import json
import math
import string
from collections.abc import Iterator

from django.conf import settings
from rapidfuzz import process
from rapidfuzz.distance import OSA
from spellchecker import SpellChecker

from foundation.inference.spec import TOKENIZER_FILE, Role
from foundation.inference.store import compiled_folder
from ingestion.index.terms import is_unspaced, main_terms
from retrieval.postings import read_postings
from retrieval.question.query import Query
from retrieval.scope import Scope

TYPO_LENGTHS = range(4, 25)
ANY_SPELLING_FROM, TWO_SLIPS_FROM = 5, 9  # Letters. A shorter word is as near to too many others.
MOST_TYPOS = 3
ONE_SLIP = 0.001  # The chance of it.
IN_THE_DOCUMENTS = 8  # How much likelier such a word is meant than another.
FEWEST_USES = 1000  # A rarer word is as likely to be a term that the dictionary lacks.
VOWELS = set("aeiouy")
CYRILLIC = "".join(map(chr, range(ord("а"), ord("я") + 1)))


def mended(scope: Scope, query: Query, unknown_words: list[str]) -> dict[str, str]:
    """The likeliest word for each misspelled one that no document has.

    A word of the dictionary is no slip, however like another it is: "maternity" is not "paternity".
    """
    slips = [
        word
        for word in unknown_words
        if word.isalpha() and len(word) in TYPO_LENGTHS and not is_unspaced(word)
        if word.casefold() not in common_words() and word.casefold() not in _uses()
    ]
    spellings = {word: _spellings(word.casefold()) for word in slips[:MOST_TYPOS]}
    terms = {each: main_terms(each, scope.languages) for own in spellings.values() for each in own}
    found = read_postings(scope, set().union(*terms.values()))

    def likelihood(word: str, spelling: str) -> float:
        """A word that the documents lack still tells the models what is meant. A name is only ever theirs."""
        uses = _uses().get(spelling, 0)  # Counted in speech, which is why only their root counts here.
        chance = _chance_of_slip(word.casefold(), spelling)
        # Nonsense can share a stem with a word of the documents, and two names can be much alike.
        is_a_word = uses or not query.is_english or (spelling in terms[spelling] and chance >= ONE_SLIP)
        if is_a_word and terms[spelling] & found.keys():
            return IN_THE_DOCUMENTS * math.sqrt(uses or 1) * chance
        # Most short terms of a trade are a word with one more letter.
        is_plain_slip = chance >= ONE_SLIP and len(spelling) >= min(len(word), ANY_SPELLING_FROM)
        is_plausible = query.is_english and word.islower() and uses >= FEWEST_USES and is_plain_slip
        return is_plausible * math.sqrt(uses) * chance

    best = {
        word: max((likelihood(word, each), each) for each in own) for word, own in spellings.items() if own
    }
    return {word: spelling for word, (chance, spelling) in best.items() if chance}


def load_dictionaries() -> None:
    common_words()
    _uses()


@functools.cache
def common_words() -> frozenset[str]:
    """The whole words that the English reader's tokenizer knows. Few names are among them."""
    tokenizer = json.loads((compiled_folder(Role.READER, settings.READER) / TOKENIZER_FILE).read_bytes())
    starts = (token.removeprefix("Ġ") for token in tokenizer["model"]["vocab"] if token.startswith("Ġ"))
    return frozenset(word.lower() for word in starts if word.isalpha())


@functools.cache
def _uses() -> dict[str, int]:
    """Every English word, with how often it is used. Only a rare word needs it."""
    return SpellChecker().word_frequency.dictionary


def _chance_of_slip(typed: str, meant: str) -> float:
    """A letter is more often left out, added or swapped than replaced, unless by one that sounds alike."""
    slips = OSA.distance(typed, meant)
    is_replaced = len(typed) == len(meant) and sorted(typed) != sorted(meant)
    are_vowels = all({one, other} <= VOWELS for one, other in zip(typed, meant, strict=False) if one != other)
    return ONE_SLIP ** (slips + (is_replaced and not are_vowels) / 2 + (typed[0] != meant[0]) / 2)


def _spellings(word: str) -> set[str]:
    near = set(_one_slip_from(word))
    if len(word) < ANY_SPELLING_FROM:
        return near & common_words()
    two_slips = process.extract(word, common_words(), scorer=OSA.distance, score_cutoff=2)
    return near | {spelling for spelling, *_ in two_slips if len(word) >= TWO_SLIPS_FROM}


def _one_slip_from(word: str) -> Iterator[str]:
    letters = sorted({*word, *(CYRILLIC if word[0] in CYRILLIC else string.ascii_lowercase)})
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in letters:
            yield before + letter + after
            yield before + letter + after[1:]
