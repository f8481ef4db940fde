"""The one tokenizer of keyword search, for documents and questions alike."""

import functools
import hashlib
import re
import threading
import unicodedata
from collections.abc import Iterable

import regex
import Stemmer

LONGEST_TERM = 64

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LETTERS = rf"[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+"
# A word keeps the marks that join an identifier (AB-1234.5, R&D) or a number (1,577).
_JOINED = r"{0}(?:(?:[-_./&'’]|(?<=\d),(?=\d)){0})*"
_WORD = regex.compile(rf"{_JOINED.format(_LETTERS)}|[{_UNSPACED}]+", regex.V1)
_ASCII_WORD = re.compile(_JOINED.format("[A-Za-z0-9]++"))  # The same for such text, in a third of the time.
_IS_UNSPACED = regex.compile(f"[{_UNSPACED}]").match
_PIECE = regex.compile(r"[\p{L}\p{M}]+|\d+")
_NUMBER = regex.compile(r"\d+(?:[.,]\d+)*")
_THOUSANDS = regex.compile(r",(?=\d{3}(?!\d))")
# Accents, and the vowel signs of Hebrew and Arabic: people leave them out when they type.
_OPTIONAL_MARKS = regex.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
_stemming = threading.Lock()  # A stemmer keeps state.


def words_of(text: str) -> list[str]:
    """The words as they are written."""
    return _ASCII_WORD.findall(text) if text.isascii() else _WORD.findall(unicodedata.normalize("NFKC", text))


def terms_of(text: str, language: str) -> list[str]:
    return [term for word in words_of(text) for term in word_terms(word, language)]


@functools.lru_cache(maxsize=100_000)
def word_terms(word: str, language: str) -> tuple[str, ...]:
    """A stem; or an identifier, first whole and then in parts; or the characters and pairs of unspaced text."""
    word = word.casefold().removesuffix("'s").removesuffix("’s")
    if _IS_UNSPACED(word):
        return (*(word[at : at + 2] for at in range(len(word) - 1)), *word)
    if not word.isascii():
        word = "".join(str(unicodedata.decimal(character, character)) for character in word)
    if _NUMBER.fullmatch(word):
        return (_THOUSANDS.sub("", word).replace(",", ".")[:LONGEST_TERM],)
    pieces = _PIECE.findall(word)
    whole = [_stem("".join(pieces), language)] if len(pieces) > 1 else []
    parts = [_stem(piece, language) for piece in pieces if not whole or len(piece) > 1 or piece.isdigit()]
    return tuple(term for term in (*whole, *parts) if term)


def main_terms(word: str, languages: Iterable[str]) -> set[str]:
    """The term that stands for the whole word, in each language that it may be in."""
    return {term for language in languages for term in word_terms(word, language)[:1]}


def is_unspaced(word: str) -> bool:
    return bool(_IS_UNSPACED(word))


def term_hash(term: str) -> int:
    return int.from_bytes(hashlib.blake2b(term.encode(), digest_size=8).digest(), "little", signed=True)


def _stem(word: str, language: str) -> str:
    word = word[:LONGEST_TERM]
    # Latin words among another script are mostly English names and terms.
    stemmer = _stemmer("en" if not language or (word.isascii() and language in _OTHER_SCRIPTS) else language)
    if stemmer and not any(map(str.isdigit, word)):
        with _stemming:
            word = stemmer.stemWord(word)
    return word if word.isascii() else _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word))


_OTHER_SCRIPTS = {"ar", "bg", "el", "fa", "he", "hi", "hy", "ja", "ko", "ne", "ru", "ta", "th", "uk", "zh"}


@functools.cache
def _stemmer(language: str) -> Stemmer.Stemmer | None:
    try:
        return Stemmer.Stemmer(language, 0)
    except KeyError:
        return None
