"""Words that the asker meant and did not type, taken from the documents in scope alone."""

import functools
import json
import string
from collections import Counter
from collections.abc import Iterator

from django.conf import settings
from rapidfuzz import process
from rapidfuzz.distance import OSA, Indel

from foundation.inference.spec import TOKENIZER_FILE, Role
from foundation.inference.store import compiled_folder
from ingestion.index.abbreviations import short_form
from ingestion.index.terms import is_unspaced, main_terms
from ingestion.models import Abbreviation
from retrieval.postings import read_postings
from retrieval.question.query import Query, subject_words
from retrieval.scope import Scope

DEFINITIONS_READ = 200
TYPO_LENGTHS = range(4, 25)
ANY_SPELLING_FROM, TWO_SLIPS_FROM = 5, 9  # Letters. A shorter word is as near to too many others.
MOST_TYPOS = 3
CYRILLIC = "".join(map(chr, range(ord("а"), ord("я") + 1)))


def spelled_out(scope: Scope, query: Query) -> list[str]:
    """What the question's abbreviations most often stand for."""
    words = subject_words(query.text)
    # In a question typed without capitals, any short word may be one.
    shorts = {
        short_form(w) for w in words if sum(map(str.isupper, w)) > 1 or (query.text.islower() and len(w) < 6)
    }
    if not shorts:
        return []
    definitions = Abbreviation.objects.filter(
        short__in=shorts, chunk_set__in=scope.documents.values("chunk_set")
    )
    counts = Counter(
        (short, long.casefold())
        for short, long in definitions.values_list("short", "long")[:DEFINITIONS_READ]
    )
    commonest = dict(pair for pair, _ in reversed(counts.most_common()))
    return [long for long in commonest.values() if long not in query.text.casefold()]


def mended(scope: Scope, unknown_words: list[str]) -> dict[str, str]:
    """For each misspelled word that no document has, the nearest one that some do.

    A word of the dictionary is no slip, however like another it is: "maternity" is not "paternity".
    """
    dictionary = ordinary_words()
    slips = [
        word
        for word in unknown_words
        if word.isalpha() and len(word) in TYPO_LENGTHS and not is_unspaced(word)
        if word.casefold() not in dictionary
    ]
    spellings = {word: _spellings(word.casefold(), dictionary) for word in slips[:MOST_TYPOS]}
    terms = {each: main_terms(each, scope.languages) for own in spellings.values() for each in own}
    found = read_postings(scope, set().union(*terms.values()))
    frequency = {
        spelling: max(found[term].frequency for term in known)
        for spelling, own in terms.items()
        if (known := own & found.keys())
    }

    def likelihood(word: str, spelling: str) -> tuple[object, ...]:
        """A letter is more often left out or doubled than replaced."""
        distances = (-measure.distance(spelling, word.casefold()) for measure in (OSA, Indel))
        return next(distances), spelling in dictionary, next(distances), frequency[spelling], spelling

    return {
        word: max(known, key=functools.partial(likelihood, word))
        for word, own in spellings.items()
        if (known := own & frequency.keys())
    }


@functools.cache
def ordinary_words() -> frozenset[str]:
    """The whole words that the English reader's tokenizer knows serve as a dictionary."""
    tokenizer = json.loads((compiled_folder(Role.READER, settings.READER) / TOKENIZER_FILE).read_bytes())
    starts = (token.removeprefix("Ġ") for token in tokenizer["model"]["vocab"] if token.startswith("Ġ"))
    return frozenset(word.lower() for word in starts if word.isalpha())


def _spellings(word: str, dictionary: frozenset[str]) -> set[str]:
    near = set(_one_slip_from(word))
    if len(word) < ANY_SPELLING_FROM:
        return near & dictionary
    two_slips = process.extract(word, dictionary, scorer=OSA.distance, score_cutoff=2)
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
