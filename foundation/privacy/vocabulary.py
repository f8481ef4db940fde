"""The tagger, and what is known about words without running it."""

import functools

from django.conf import settings
from stop_words import get_stop_words

from foundation.inference.runtime import LocalModel, local_model
from foundation.inference.spec import Role

ENGLISH = "en"
# Text in any other is read as English is, which masks the most.
OTHER_LANGUAGES = ("de", "es", "fr", "it", "nl", "pl", "pt", "ru", "sv", "uk")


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
def stop_words(language: str) -> set[str]:
    return set(get_stop_words(language))
