"""The tagger, and what is known about words without running it."""

import functools
import importlib

from django.conf import settings

from foundation.inference.runtime import LocalModel, local_model
from foundation.inference.spec import Role
from foundation.privacy.recognizers import recognizers

ENGLISH = "en"
_LANGUAGES = (ENGLISH, "de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv", "uk")


def tagger() -> LocalModel:
    return local_model(Role.TAGGER, settings.NAME_TAGGER)


def is_common(word: str) -> bool:
    """The tagger's vocabulary keeps case, so its lower-case entries are a list of ordinary English words."""
    return _is_one_token(word.lower())


def is_proper_noun(word: str) -> bool:
    return len(word) > 2 and _is_one_token(word.capitalize()) and not is_common(word)


@functools.lru_cache(50_000)
def _is_one_token(word: str) -> bool:
    return word.isascii() and len(tagger().windows(word)[0]) == 3  # With the two that frame every input.


@functools.cache
def stop_words() -> dict[str, set[str]]:
    recognizers()  # Imports spaCy without torch.
    return {code: importlib.import_module(f"spacy.lang.{code}.stop_words").STOP_WORDS for code in _LANGUAGES}


def language_of(words: list[str]) -> str:
    """By its function words, which works on a single question. A tie goes to English."""
    # A capital past the first word may be a name: Ben is a function word in Dutch, and Mia in Italian.
    lower = [
        word.lower() for index, word in enumerate(words) if len(word) > 1 and (not index or word.islower())
    ]
    counts = {code: sum(word in listed for word in lower) for code, listed in stop_words().items()}
    if sum(map(str.isascii, words)) * 2 >= len(words):
        counts[ENGLISH] = max(counts[ENGLISH], 1)  # One such word can be chance.
    return max(counts, key=counts.__getitem__)
