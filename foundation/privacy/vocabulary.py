"""The tagger, and what is known about words without running it."""

import functools

from django.conf import settings
from stop_words import get_stop_words

from foundation.inference.runtime import LocalModel, local_model
from foundation.inference.spec import Role

ENGLISH = "en"
_LANGUAGES = (ENGLISH, "de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv", "uk")
# The library's English list also has every country code, and so "de", "es" and "la".
_SHORT_ENGLISH = "am an as at be by do he if in is it me my no of on or so to up us we"


def tagger() -> LocalModel:
    return local_model(Role.TAGGER, settings.NAME_TAGGER)


def is_common(word: str) -> bool:
    """The tagger's vocabulary keeps case, so its lower-case entries are a list of ordinary English words."""
    return word.lower() in _vocabulary()


def is_proper_noun(word: str) -> bool:
    return len(word) > 2 and word.capitalize() in _vocabulary() and not is_common(word)


@functools.cache
def _vocabulary() -> set[str]:
    return set(filter(str.isascii, tagger().vocabulary()))


@functools.cache
def stop_words() -> dict[str, set[str]]:
    words = {code: set(get_stop_words(code)) for code in _LANGUAGES}
    return words | {ENGLISH: {word for word in words[ENGLISH] if len(word) > 2} | set(_SHORT_ENGLISH.split())}


def language_of(words: list[str]) -> str:
    """By its function words. The detector for documents is unsure of a short question. A tie goes to English."""
    # A capital past the first word may be a name: Ben is a function word in Dutch, and Mia in Italian.
    lower = [
        word.lower() for index, word in enumerate(words) if len(word) > 1 and (not index or word.islower())
    ]
    counts = {code: sum(word in listed for word in lower) for code, listed in stop_words().items()}
    if sum(map(str.isascii, words)) * 2 >= len(words):
        counts[ENGLISH] = max(counts[ENGLISH], 1)  # One such word can be chance.
    return max(counts, key=counts.__getitem__)
